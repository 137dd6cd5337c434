//! Where two triangles cut through or touch each other.

use glam::DVec3;

use crate::geom::Span;
use crate::geom::tolerance::FLUSH;

pub(super) struct Meeting {
    pub ends: [DVec3; 2],
    /// For each triangle, its side that lies in the other's plane, if one does.
    pub along: [Option<u8>; 2],
}

/// Triangles that are `joined` at a vertex meet only if each goes clean through the other's plane:
/// on a smooth surface, such neighbours are often within the tolerance of touching.
#[inline]
pub(super) fn meet(triangles: [[DVec3; 3]; 2], tolerance: f64, joined: bool) -> Option<Meeting> {
    let normal = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).try_normalize();
    let chord = |own: usize, normal: DVec3| {
        let base = triangles[1 - own][0];
        let snap = |height: f64| {
            if height.abs() <= tolerance {
                0.0
            } else {
                height
            }
        };
        let height = |k: usize| snap(normal.dot(triangles[own][k] - base));
        let heights = [height(0), height(1), height(2)];
        let (above, below) = (
            heights.iter().any(|&h| h > 0.0),
            heights.iter().any(|&h| h < 0.0),
        );
        if above && below {
            return Some((heights, None));
        }
        let along = (0..3).find(|&side| heights[side] == 0.0 && heights[(side + 1) % 3] == 0.0)?;
        (!joined && (above || below)).then_some((heights, Some(along as u8)))
    };
    let second = normal(&triangles[1])?;
    let of_first = chord(0, second)?;
    let normals = [normal(&triangles[0])?, second];
    let chords = [of_first, chord(1, normals[0])?];
    let along = [chords[0].1, chords[1].1];
    if along != [None; 2] && normals[0].cross(normals[1]).length_squared() < FLUSH * FLUSH {
        return None;
    }

    // An edge that lies in a face is known exactly, so it is the one to cut down.
    let own = usize::from(along[0].is_none() && along[1].is_some());
    let (corners, heights) = (&triangles[own], chords[own].0);
    let mut ends = (0..3).filter_map(|k| {
        let (here, next) = (heights[k], heights[(k + 1) % 3]);
        let crossing = || corners[k].lerp(corners[(k + 1) % 3], here / (here - next));
        if here == 0.0 {
            Some(corners[k])
        } else {
            (here * next < 0.0).then(crossing)
        }
    });
    let (a, b) = (ends.next()?, ends.next()?);

    let (other, mut inside) = (&triangles[1 - own], Span::WHOLE);
    for k in 0..3 {
        let inward = normals[1 - own].cross(other[(k + 1) % 3] - other[k]);
        let depths = [inward.dot(a - other[k]), inward.dot(b - other[k])];
        let least = depths[0].min(depths[1]);
        if least < 0.0 && least * least > tolerance * tolerance * inward.length_squared() {
            inside = inside.overlap(Span::WHOLE.where_positive(depths)?)?;
        }
    }
    let ends = [a.lerp(b, inside.from), a.lerp(b, inside.to)];
    (ends[0].distance_squared(ends[1]) > tolerance * tolerance).then_some(Meeting { ends, along })
}
