//! Turns glTF scenes into line drawings, with exact hidden lines and cast shadows.

mod edges;
mod geom;
mod import;
mod layer;
mod output;
mod pipeline;
mod plan;
mod regions;
mod scene;
mod stages;
mod strokes;
mod tracing;
mod view;
mod visibility;

pub use import::{Entry, ImportError, ImportOptions, Info, Model, ObjectInfo, Pose};
pub use layer::Layer;
pub use output::{Color, Drawing, Format, Length, PageSize, Style, StyleError};
pub use plan::{Lighting, Shading};
pub use scene::Scene;
pub use tracing::StageReport;
