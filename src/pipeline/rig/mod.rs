//! From the options and the scene to each picture's view: finds the camera and the light, and fits
//! the model to the page.

pub(super) mod axes;
mod blank;
mod cloud;
mod find;
mod fit;
mod framing;
mod lens;
mod options;
mod sight;
mod sun;
mod survey;

pub(crate) use blank::why_unseen;
pub use options::{CameraOptions, LightOptions, LightSource, Target, Viewpoint};
pub(crate) use survey::{Progress, Rig, RigOptions, Survey};
