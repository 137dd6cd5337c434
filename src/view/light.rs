//! The one light of a picture.

use glam::DVec3;

/// Directions are of unit length.
#[derive(Clone, Copy)]
pub(crate) enum Light {
    Sun {
        towards: DVec3,
    },
    Lamp {
        at: DVec3,
    },
    /// It shines along `axis`, out to `half_angle` radians from it.
    Spot {
        at: DVec3,
        axis: DVec3,
        half_angle: f64,
    },
}
