//! Lines of several points on the page. A closed one does not repeat its first point.

use kurbo::Rect;

use super::Point;
use crate::base::order::rank;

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

/// An empty rectangle if there are none.
pub(crate) fn bounds<'p>(points: impl IntoIterator<Item = &'p Point>) -> Rect {
    let boxes = points.into_iter().map(|&it| Rect::from_points(it, it));
    boxes.reduce(|a, b| a.union(b)).unwrap_or_default()
}

/// Where rings cross each level line at a whole y, once `placed`: that y and the x, in order. By the
/// even-odd rule, each pair of them bounds a span that is inside.
pub(crate) fn crossings<'r>(
    rings: impl IntoIterator<Item = &'r Vec<Point>>,
    placed: impl Fn(Point) -> Point,
) -> Vec<(i64, f64)> {
    let mut found = Vec::new();
    for side in rings.into_iter().flat_map(|ring| sides(ring, true)) {
        let [a, b] = side.map(&placed);
        let rows = a.y.min(b.y).ceil() as i64..a.y.max(b.y).ceil() as i64;
        found.extend(rows.map(|row| (row, a.x + (b.x - a.x) * (row as f64 - a.y) / (b.y - a.y))));
    }
    found.sort_unstable_by_key(|&(row, x)| (row, rank(x)));
    found
}

/// Its points, with more between them so that none is over `step` from the next.
pub(crate) fn walk(points: &[Point], closed: bool, step: f64) -> impl Iterator<Item = Point> {
    let along = move |[a, b]: [Point; 2]| {
        let count = ((b - a).hypot2().sqrt() / step).ceil().max(1.0);
        (0..count as u32).map(move |k| a.lerp(b, f64::from(k + 1) / count))
    };
    let first = points.first().copied();
    first
        .into_iter()
        .chain(sides(points, closed).flat_map(along))
}
