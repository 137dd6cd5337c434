//! From a scene and options to a drawing: a still, a sheet of views, or the frames of a sequence.
//! `steps.rs` has the one way that all of them take.

mod annotate;
mod brief;
mod circles;
mod compose;
mod cuts;
mod options;
mod plan;
mod render;
mod rig;
mod sequence;
mod shots;
mod steps;
mod subject;
mod timeline;
mod workload;

pub use options::{Options, PageOptions};
pub use render::{PreparedScene, render};
pub use rig::{CameraOptions, LightOptions, LightSource, Target, Viewpoint};
pub use sequence::Sequence;
pub use timeline::Motion;
