//! From a scene and options to a drawing: a still, a sheet of views, or the frames of a sequence.

mod options;
mod render;
mod rig;
mod sequence;
mod setup;
mod views;
mod workload;

pub use options::{Options, PageOptions};
pub use render::{PreparedScene, render};
pub use rig::{CameraOptions, LightOptions, LightSource, Target, Viewpoint};
pub use sequence::{Motion, Sequence};
