//! Makes one scene of another. The engine needs no case for any of it.

mod glob;
mod round;
mod select;

pub(crate) use round::{Rounding, Sight, Zooms};
pub use select::{Selection, SilhouetteOptions};
