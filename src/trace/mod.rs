//! From a scene and a view to a tracing, which knows no colour or width of a line.

mod areas;
mod boundary;
mod bridges;
mod brief;
mod clock;
mod edges;
mod materials;
mod needs;
mod pipeline;
mod prepared;
mod regions;
mod sampled;
mod stages;
mod strokes;
mod tracing;

pub use crate::raster::darkness::HatchFollows;
pub(crate) use crate::raster::darkness::{Dots, Grading, Hatching, Screen, Steering};
pub(crate) use brief::{Bands, Brief, CutPattern, Details, SectionHatching};
pub use brief::{Lighting, Seams, Shading};
pub(crate) use clock::OnStage;
pub(crate) use pipeline::trace;
pub(crate) use prepared::Store;
pub(crate) use regions::keep_within;
#[cfg(test)]
pub(crate) use tracing::Paint;
pub use tracing::StageReport;
pub(crate) use tracing::{Anchors, Area, Spot, TooManyMarks, Tracing};
