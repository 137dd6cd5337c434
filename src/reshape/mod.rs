//! Makes one scene of another. The engine needs no case for any of it.

mod glob;
mod select;

pub use select::{Selection, SilhouetteOptions};
