//! Where the scene is seen from and lit from.

pub(crate) mod axes;
mod blank;
mod camera;
mod cloud;
mod find;
mod fit;
mod framing;
mod lens;
mod light;
mod options;
mod rig;
pub(crate) mod scale;
mod sight;

pub(crate) use blank::why_unseen;
pub(crate) use camera::Camera;
pub(crate) use light::Light;
pub use options::{CameraOptions, LightOptions, LightSource, Side, Target, Viewpoint};
pub(crate) use rig::{Progress, Rig, RigOptions, Survey};

/// Everything about one picture's point of view, in world space.
#[derive(Clone)]
pub(crate) struct View {
    pub camera: Camera,
    pub light: Option<Light>,
    /// The height of the endless ground plane, if there is one.
    pub ground: Option<f64>,
    /// The direction towards the sun that shades bands and tone lines, if not the light.
    pub tone_sun: Option<glam::DVec3>,
}
