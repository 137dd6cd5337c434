//! The one light of a picture.

use glam::DVec3;

/// Directions are of unit length. Nothing farther from a lamp than its `range`, which may be
/// infinite, is lit.
#[derive(Clone, Copy)]
pub(crate) enum Light {
    Sun {
        towards: DVec3,
    },
    Lamp {
        at: DVec3,
        range: f64,
    },
    /// It shines along `axis`, out to `half_angle` radians from it.
    Spot {
        at: DVec3,
        axis: DVec3,
        half_angle: f64,
        range: f64,
    },
}
