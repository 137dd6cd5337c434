//! Drops the points that a polyline can do without (Douglas and Peucker, 1973).

use super::Point;

/// Longer runs are halved first, which bounds the method's quadratic worst case.
const LONGEST_RUN: usize = 256;

/// The points that a line keeps if it may move by `tolerance`, both ends among them.
pub(crate) fn simplified(points: &[Point], tolerance: f64) -> Vec<Point> {
    Vec::from_iter(simplify(points, tolerance).into_iter().map(|k| points[k]))
}

/// Their indices.
pub(crate) fn simplify(points: &[Point], tolerance: f64) -> Vec<usize> {
    let mut kept = vec![0];
    split(points, tolerance, 0, points.len() - 1, &mut kept);
    kept
}

fn split(points: &[Point], tolerance: f64, first: usize, last: usize, kept: &mut Vec<usize>) {
    let (start, along) = (points[first], points[last] - points[first]);
    let per_length = 1.0 / along.hypot2().max(f64::MIN_POSITIVE);
    let (mut farthest, mut most) = (first, tolerance * tolerance);
    for (index, &point) in points.iter().enumerate().take(last).skip(first + 1) {
        let offset = point - start;
        let stray = (offset - along * (offset.dot(along) * per_length).clamp(0.0, 1.0)).hypot2();
        if stray > most {
            (farthest, most) = (index, stray);
        }
    }
    if farthest == first {
        return kept.push(last);
    }
    let margin = if last - first > LONGEST_RUN {
        (last - first) / 8
    } else {
        0
    };
    let middle = farthest.clamp(first + margin, last - margin);
    split(points, tolerance, first, middle, kept);
    split(points, tolerance, middle, last, kept);
}
