//! One picture's camera and light, placed in the scene and on the page.

mod camera;
mod light;
mod side;

pub(crate) use camera::Camera;
pub(crate) use light::Light;
pub use side::Side;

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
