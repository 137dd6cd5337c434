//! Makes one scene of another. The engine needs no case for any of it.

mod delaunay;
mod draft;
mod explode;
mod glob;
mod matches;
mod materials;
mod meshes;
mod round;
mod section;
mod select;
mod treatment;
mod zoom;

pub(crate) use explode::Explosion;
pub(crate) use matches::{Matches, Patterns, RuleSet};
pub(crate) use meshes::instances;
pub(crate) use section::{CuttingPlane, Section};
pub use section::{Plane, SectionOptions};
pub use select::{Selection, SilhouetteOptions};
pub(crate) use treatment::{Finish, Treatment};
pub(crate) use zoom::{Sight, Zooms};
