//! The arithmetic of one triangle, given by its corners. Side `k` runs from corner `k` to the next.
//!
//! What is inlined takes on the instruction set of the loop that calls it.

use std::ops::{Add, Mul, Sub};

use glam::{DAffine3, DVec3, Vec3, Vec3A};

use super::Aspect;

/// Each from its corner to the next.
pub(crate) fn sides<T: Copy>([a, b, c]: [T; 3]) -> [[T; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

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

pub(crate) fn area(corners: [DVec3; 3]) -> f64 {
    normal(corners).length() / 2.0
}

/// Six times the volume between it and the origin: negative if it faces the origin.
#[inline]
pub(crate) fn volume(corners: [DVec3; 3]) -> f64 {
    normal(corners).dot(corners[0])
}

/// By barycentric weights. What the corners agree on comes out exactly.
#[inline(always)]
pub(crate) fn blend<T>([a, b, c]: [T; 3], weights: Vec3) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    a + (b - a) * weights.y + (c - a) * weights.z
}

/// The same, where the two triangles on a side have to agree exactly on each point of it.
#[inline]
pub(crate) fn weighted<T: Add<Output = T> + Mul<f32, Output = T>>(
    [a, b, c]: [T; 3],
    by: Vec3,
) -> T {
    a * by.x + b * by.y + c * by.z
}

/// If the line through a point passes through the triangle: after how many times its `way`, and
/// whether from the front (Möller and Trumbore, 1997).
pub(crate) fn crossing([a, b, c]: [DVec3; 3], from: DVec3, way: DVec3) -> Option<(f64, bool)> {
    let (normal, turn) = (normal([a, b, c]), (from - a).cross(way));
    let facing = -way.dot(normal);
    let (u, v) = ((c - a).dot(turn) / facing, -(b - a).dot(turn) / facing);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| ((from - a).dot(normal) / facing, facing > 0.0))
}
