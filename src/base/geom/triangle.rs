//! The arithmetic of one triangle, given by its corners.

use std::ops::{Add, Mul};

use glam::{DVec3, Vec3};

/// Each from its corner to the next.
pub(crate) fn sides<T: Copy>([a, b, c]: [T; 3]) -> [[T; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// As long as twice the area.
#[inline]
pub(crate) fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

pub(crate) fn area(corners: [DVec3; 3]) -> f64 {
    normal(corners).length() / 2.0
}

/// Six times the volume between it and the origin: negative if it faces the origin.
#[inline]
pub(crate) fn volume(corners: [DVec3; 3]) -> f64 {
    normal(corners).dot(corners[0])
}

/// The sum of the corners' values, by barycentric weights.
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
