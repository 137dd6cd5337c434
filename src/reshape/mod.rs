//! Makes one scene of another. The engine needs no case for any of it.

mod glob;
mod materials;
mod round;
mod select;
mod treatment;
mod zoom;

pub use select::{Selection, SilhouetteOptions};
pub(crate) use treatment::Treatment;
pub(crate) use zoom::{Sight, Zooms};
