//! Where two triangles cut through or touch each other.

use glam::DVec3;

use crate::base::geom::tolerance::FLUSH;
use crate::base::geom::triangle;
use crate::scene::surface::Crossing;

/// Triangles that are `joined` at a vertex meet only if each goes clean through the other's plane:
/// on a smooth surface, such neighbours are often within the tolerance of touching.
#[inline(always)]
pub(super) fn meet(
    faces: [u32; 2],
    triangles: &[[DVec3; 3]; 2],
    tolerance: f64,
    joined: bool,
) -> Option<Crossing> {
    let [first, second] = triangles;
    let normals = [triangle::normal(*first), triangle::normal(*second)];
    let areas = [normals[0].length_squared(), normals[1].length_squared()];
    let squared = tolerance * tolerance;
    let heights = [
        heights(first, second[0], normals[1], squared * areas[1]),
        heights(second, first[0], normals[0], squared * areas[0]),
    ];
    let along = [contact(heights[0], joined)?, contact(heights[1], joined)?];
    if along != [None; 2]
        && normals[0].cross(normals[1]).length_squared() < FLUSH * FLUSH * areas[0] * areas[1]
    {
        return None;
    }

    // An edge that lies in a face is known exactly, so it is the one to cut down.
    let own = usize::from(along[0].is_none() && along[1].is_some());
    let [a, b] = chord(&triangles[own], heights[own], along[own]);
    let (other, mut from, mut to) = (&triangles[1 - own], 0.0_f64, 1.0_f64);
    for (start, end) in [(0, 1), (1, 2), (2, 0)] {
        let inward = normals[1 - own].cross(other[end] - other[start]);
        let (p, q) = (inward.dot(a - other[start]), inward.dot(b - other[start]));
        let (least, zero) = (p.min(q), p / (p - q));
        let leaves = (least < 0.0) & (least * least > squared * inward.length_squared());
        from = from.max(if leaves & (p <= q) { zero.abs() } else { 0.0 });
        to = to.min(if leaves & (p > q) { zero } else { 1.0 });
    }
    let ends = [a.lerp(b, from), a.lerp(b, to)];
    let is_long = from < to && ends[0].distance_squared(ends[1]) > squared;
    is_long.then_some(Crossing { ends, faces, along })
}

/// Those whose squares are within `none` are 0.
#[inline(always)]
fn heights(corners: &[DVec3; 3], base: DVec3, normal: DVec3, none: f64) -> [f64; 3] {
    let height = |k: usize| {
        let height = normal.dot(corners[k] - base);
        if height * height <= none { 0.0 } else { height }
    };
    [height(0), height(1), height(2)]
}

/// If a triangle meets a plane in a segment, its side that lies there, if any.
#[inline(always)]
fn contact([a, b, c]: [f64; 3], joined: bool) -> Option<Option<u8>> {
    let (above, below) = (a.max(b).max(c) > 0.0, a.min(b).min(c) < 0.0);
    if above & below {
        return Some(None);
    }
    let side = [[a, b], [b, c], [c, a]]
        .iter()
        .position(|&ends| ends == [0.0; 2])?;
    (!joined && (above || below)).then_some(Some(side as u8))
}

/// That segment.
#[inline(always)]
fn chord(corners: &[DVec3; 3], heights: [f64; 3], along: Option<u8>) -> [DVec3; 2] {
    if let Some(side) = along {
        return triangle::ends(*corners, side.into());
    }
    // The corner that is alone on its side, with one in the plane counted as below.
    let [a, b, c] = [heights[0] > 0.0, heights[1] > 0.0, heights[2] > 0.0];
    let lone = usize::from(a == c) + 2 * usize::from(a == b);
    let crossing =
        |k: usize| corners[k].lerp(corners[lone], heights[k] / (heights[k] - heights[lone]));
    [crossing((lone + 1) % 3), crossing((lone + 2) % 3)]
}
