//! Orientations, as the matrix whose columns point right, up and back. y is up.

use glam::{DMat3, DVec3};

use crate::base::geom::tolerance::PARALLEL_AXES;

/// Looking from an azimuth and an elevation, in degrees, with the horizon level.
pub(crate) fn from_angles([azimuth, elevation]: [f64; 2]) -> DMat3 {
    let ((east, south), (rise, run)) = (sin_cos(azimuth), sin_cos(elevation));
    let back = DVec3::new(east * run, rise, south * run);
    let right = DVec3::new(south, 0.0, -east);
    DMat3::from_cols(right, back.cross(right), back)
}

/// Looking against `back`, unless either direction is zero or the two are parallel.
pub(super) fn looking(back: DVec3, up: DVec3) -> Option<DMat3> {
    let back = back.try_normalize()?;
    let right = up.try_normalize()?.cross(back);
    (right.length() > PARALLEL_AXES).then(|| {
        let right = right.normalize();
        DMat3::from_cols(right, back.cross(right), back)
    })
}

/// A turn about a unit axis, in degrees.
pub(super) fn turn(axis: DVec3, degrees: f64) -> DMat3 {
    let (sin, cos) = sin_cos(degrees);
    let turned = |v: DVec3| {
        let along = axis * axis.dot(v);
        along + (v - along) * cos + axis.cross(v) * sin
    };
    DMat3::from_cols(turned(DVec3::X), turned(DVec3::Y), turned(DVec3::Z))
}

/// Exact at right angles, so that a face that a side view sees edge-on is exactly edge-on.
fn sin_cos(degrees: f64) -> (f64, f64) {
    let degrees = degrees.rem_euclid(360.0);
    let (sin, cos) = degrees.to_radians().sin_cos();
    if degrees % 90.0 == 0.0 {
        (sin.round(), cos.round())
    } else {
        (sin, cos)
    }
}
