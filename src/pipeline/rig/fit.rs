//! Finds where a camera must stand, and how it must zoom, to hold a model.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use kurbo::{Size, Vec2};

use super::cloud::{Bounds, Cloud, greater};
use crate::scene::Light;

/// The blank border of a fitted view, as a share of the frame's short side.
const BORDER: f64 = 0.045;
/// A perspective camera keeps this share of the model's depth clear ahead of it, which matters only
/// for a wide lens, or a needle that points at it.
const CLEARANCE: f64 = 0.25;

/// A model as one frame's camera faces it.
pub(super) struct Pose<'c> {
    pub cloud: &'c Cloud,
    pub axes: DMat3,
    pub origin: DVec3,
    pub shadow: Option<GroundShadow>,
}

/// The shadow on the ground, as far as a picture makes room for it.
#[derive(Clone, Copy)]
pub(super) struct GroundShadow {
    pub light: Light,
    pub height: f64,
    /// A low light casts a shadow without end, so it counts only this far from its caster.
    pub reach: f64,
}

/// What every frame of a sequence shares.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    /// The eye, from a pose's origin along its axes.
    pub eye: DVec3,
    pub focal: f64,
    /// From the middle of the frame to the camera's axis.
    pub shift: Vec2,
}

/// Backs away until every pose is in the frame. If `aimed`, the origin stays in its middle.
pub(super) fn perspective(poses: &[Pose], frame: Size, focal: f64, aimed: bool) -> Fit {
    // Each side of the view is a plane, which is pushed in until it touches a vertex.
    let slope = inside_border(frame) / 2.0 / focal;
    let walls = Bounds(greatest(poses, |p| {
        let (high, low) = (slope * p.z + p.xy(), slope * p.z - p.xy());
        [high.x, high.y, p.z, low.x, low.y, -p.z]
    }))
    .or(DVec3::ZERO);
    let (middle, half) = middle_and_half(walls, aimed);
    let depth = walls.max().z - walls.min().z;
    let distance = (half / slope).max_element();
    let eye = middle.extend(distance.max(walls.max().z + CLEARANCE * depth));

    // Only one pair of sides touches. A shift of the lens evens out the room at the other.
    let mut shift = DVec2::ZERO;
    if !aimed {
        let project = |p: DVec3| ((p - eye).xy() * focal / (eye.z - p.z)).extend(0.0);
        let picture = Bounds(greatest(poses, |p| Bounds::measure(project(p))));
        shift = picture.or(DVec3::ZERO).centre().xy();
    }
    let shift = Vec2::new(-shift.x, shift.y);
    Fit { eye, focal, shift }
}

/// Fits again, for a camera that will be [turned upright](super::Camera::upright). `to_level` takes
/// a direction from the poses' axes into those that it will then have.
pub(super) fn upright(
    poses: &[Pose],
    frame: Size,
    mut fit: Fit,
    to_level: DMat3,
    aimed: bool,
) -> Fit {
    let back = to_level.z_axis;
    let model = Bounds(greatest(poses, |p| Bounds::measure(to_level * p))).or(DVec3::ZERO);
    let clear = model.max().z + CLEARANCE * (model.max().z - model.min().z);
    fit.eye.z += (clear - (to_level * fit.eye).z).max(0.0) / back.z;
    // From where the tilted axis falls, at a focal length of 1.
    let project = |p: DVec3| {
        let offset = to_level * (p - fit.eye);
        (back.y * DVec2::Y - offset.xy() * back.z / offset.z).extend(0.0)
    };
    let picture = Bounds(greatest(poses, |p| Bounds::measure(project(p)))).or(DVec3::ZERO);
    let (middle, half) = middle_and_half(picture, aimed);
    let focal = (inside_border(frame) / 2.0 / half).min_element();
    if focal.is_finite() {
        (fit.focal, fit.shift) = (focal, Vec2::new(-middle.x, middle.y) * focal);
    }
    fit
}

/// Zooms until every pose is in the frame, from well outside the model. Also gives the greatest
/// `focal` at which they would fit with no border.
pub(super) fn orthographic(poses: &[Pose], frame: Size, aimed: bool) -> (Fit, f64) {
    let bounds = Bounds(greatest(poses, Bounds::measure)).or(DVec3::ZERO);
    let (middle, half) = middle_and_half(bounds, aimed);
    // A line seen end-on has no extent to go by.
    let extent = if half == DVec2::ZERO {
        DVec2::splat(bounds.size())
    } else {
        2.0 * half.abs()
    };
    let fit = Fit {
        eye: middle.extend(bounds.max().z + 2.0 * bounds.size()),
        focal: (inside_border(frame) / extent).min_element(),
        shift: Vec2::ZERO,
    };
    let limit = DVec2::new(frame.width, frame.height) / extent;
    (fit, limit.min_element())
}

fn inside_border(frame: Size) -> DVec2 {
    DVec2::new(frame.width, frame.height) - 2.0 * BORDER * frame.min_side()
}

/// The middle of a box across the view, or else the origin, and how far the box reaches from it.
fn middle_and_half(bounds: Bounds, aimed: bool) -> (DVec2, DVec2) {
    let (min, max) = (bounds.min().xy(), bounds.max().xy());
    let middle = if aimed {
        DVec2::ZERO
    } else {
        min.midpoint(max)
    };
    (middle, (max - middle).max(middle - min))
}

/// The greatest of `measure` over all vertices and their shadows, each in its pose's axes.
fn greatest(poses: &[Pose], measure: impl Fn(DVec3) -> [f64; 6] + Sync) -> [f64; 6] {
    let each = poses.iter().map(|pose| {
        let to_camera = pose.axes.transpose();
        let measure = |p: DVec3| measure(to_camera * (p - pose.origin));
        match pose.shadow {
            None => pose.cloud.greatest(measure),
            Some(shadow) => (pose.cloud).greatest(|p| greater(measure(p), measure(shadow.of(p)))),
        }
    });
    each.fold(Bounds::EMPTY.0, greater)
}

impl GroundShadow {
    /// Where a point's shadow lands, or the point itself if that is nowhere on the ground.
    fn of(self, point: DVec3) -> DVec3 {
        let ray = match self.light {
            Light::Sun { towards } => -towards,
            Light::Lamp { at, range } | Light::Spot { at, range, .. } => {
                if point.distance(at) > range {
                    return point;
                }
                point - at
            }
        };
        if ray.y >= 0.0 {
            return point;
        }
        let run = ray.with_y(0.0) * ((self.height - point.y) / ray.y);
        point.with_y(self.height) + run.clamp_length_max(self.reach)
    }
}
