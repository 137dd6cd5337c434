//! Lines of several points on the page. A closed one does not repeat its first point.

use super::Point;

pub(crate) fn sides(points: &[Point], closed: bool) -> impl Iterator<Item = [Point; 2]> + Clone {
    let closing = match points {
        [first, .., last] if closed => Some([*last, *first]),
        _ => None,
    };
    points.windows(2).map(|it| [it[0], it[1]]).chain(closing)
}

pub(crate) fn length(points: &[Point], closed: bool) -> f64 {
    sides(points, closed).map(|[a, b]| a.distance(b)).sum()
}

/// Positive for a ring that runs clockwise on the page.
pub(crate) fn area(ring: &[Point]) -> f64 {
    let swept = |[a, b]: [Point; 2]| (a - ring[0]).cross(b - ring[0]);
    sides(ring, false).map(swept).sum::<f64>() / 2.0
}

/// Its points, with more between them so that none is over `step` from the next.
pub(crate) fn walk(points: &[Point], closed: bool, step: f64) -> impl Iterator<Item = Point> {
    let along = move |[a, b]: [Point; 2]| {
        let count = ((b - a).hypot2().sqrt() / step).ceil().max(1.0);
        (1..=count as usize).map(move |k| a.lerp(b, k as f64 / count))
    };
    let first = points.first().copied();
    first
        .into_iter()
        .chain(sides(points, closed).flat_map(along))
}
