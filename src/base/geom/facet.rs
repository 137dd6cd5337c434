//! Triangles in space. Side `k` runs from corner `k` to the next.
//!
//! It is all inlined, so that it takes on the instruction set of the loop that calls it.

use glam::{DAffine3, DVec3, Vec3A};

use super::Aspect;

#[inline(always)]
pub(crate) fn placed([a, b, c]: [Vec3A; 3], transform: &DAffine3) -> [DVec3; 3] {
    [
        transform.transform_point3(a.as_dvec3()),
        transform.transform_point3(b.as_dvec3()),
        transform.transform_point3(c.as_dvec3()),
    ]
}

/// As long as twice its area.
#[inline(always)]
pub(crate) fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The square of its longest side.
#[inline(always)]
pub(crate) fn longest([a, b, c]: [DVec3; 3]) -> f64 {
    let longer = a.distance_squared(b).max(b.distance_squared(c));
    longer.max(c.distance_squared(a))
}

/// How it is seen, given its [`normal`] and the way from its first corner to the viewpoint.
#[inline(always)]
pub(crate) fn aspect(corners: [DVec3; 3], normal: DVec3, towards: DVec3) -> Aspect<f64> {
    Aspect {
        height: normal.dot(towards),
        area: normal.length_squared(),
        reach: towards.length_squared(),
        longest: longest(corners),
    }
}

/// Of three things at its corners, those at the ends of a side.
#[inline(always)]
pub(crate) fn ends<T: Copy>(corners: [T; 3], side: usize) -> [T; 2] {
    [corners[side], corners[(side + 1) % 3]]
}

/// A bit for each side of which something holds.
#[inline(always)]
pub(crate) fn side_bits(holds: impl Fn(usize) -> bool) -> u8 {
    u8::from(holds(0)) | u8::from(holds(1)) << 1 | u8::from(holds(2)) << 2
}
