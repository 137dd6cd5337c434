//! Makes one scene of another. The engine needs no case for any of it.

mod assembly;
mod delaunay;
mod draft;
mod explode;
mod glob;
mod matches;
mod materials;
mod meshes;
mod parts;
mod patches;
mod round;
mod section;
mod select;
mod treatment;
mod zoom;

pub(crate) use assembly::Assembly;
pub(crate) use matches::{Matches, Patterns, RuleSet};
pub(crate) use meshes::instances;
pub(crate) use parts::PartRule;
pub(crate) use section::{CuttingPlane, Section, Way, ways};
pub use section::{Plane, SectionOptions};
pub use select::{Selection, SilhouetteOptions};
pub(crate) use treatment::{Finish, Treatment};
pub(crate) use zoom::{Sight, Zooms};
