//! From a scene and a view to a tracing, which knows no colour or width of a line.

mod boundary;
mod bridges;
mod clock;
mod edges;
mod job;
mod materials;
mod needs;
mod pipeline;
mod plan;
mod prepared;
mod regions;
mod stages;
mod strokes;
mod tracing;

pub use crate::raster::darkness::HatchFollows;
pub(crate) use crate::raster::darkness::{Dots, Grading, Hatching, Screen};
pub(crate) use clock::OnStage;
pub(crate) use pipeline::trace;
pub(crate) use plan::{Bands, Plan, SectionHatching, Tone};
pub use plan::{Lighting, Seams, Shading};
pub(crate) use prepared::Store;
#[cfg(test)]
pub(crate) use tracing::Paint;
pub use tracing::StageReport;
pub(crate) use tracing::{Anchors, Area, Spot, TooManyMarks, Tracing};
