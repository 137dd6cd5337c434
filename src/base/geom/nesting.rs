//! Which lines lie inside which loops.

use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::Point;
use super::polyline::{area, bounds, sides};
use crate::base::order::sort_by_value;

/// Visits each loop, from the smallest, with the smaller loops and the open lines inside it. A line is
/// its points and whether it is closed, and lies where the middle of its middle step does.
pub(crate) fn nesting(lines: &[(&[Point], bool)], mut visit: impl FnMut(usize, &[usize])) {
    let mut loops = Vec::from_iter((0..lines.len()).filter(|&k| lines[k].1));
    if loops.is_empty() {
        return;
    }
    sort_by_value(&mut loops, |&k| area(lines[k].0).abs());
    let middle = |(k, (points, _)): (usize, &(&[Point], bool))| {
        let half = points.len() / 2;
        let at = points.get(half)?.midpoint(points[half.saturating_sub(1)]);
        Some(GeomWithData::new([at.x, at.y], k))
    };
    let tree = RTree::bulk_load(lines.iter().enumerate().filter_map(middle).collect());
    let mut is_smaller = Vec::from_iter(lines.iter().map(|it| !it.1));
    for own in loops {
        let (ring, frame) = (lines[own].0, bounds(lines[own].0));
        let frame = AABB::from_corners([frame.x0, frame.y0], [frame.x1, frame.y1]);
        let mut near = Vec::from_iter(
            tree.locate_in_envelope(frame)
                .filter(|it| is_smaller[it.data]),
        );
        // Each side meets only the rows that it spans, so a long outline costs little for each hole.
        sort_by_value(&mut near, |it| it.geom()[1]);
        let mut is_inside = vec![false; near.len()];
        for [a, b] in sides(ring, true) {
            let row = |y: f64| near.partition_point(|it| it.geom()[1] < y);
            for k in row(a.y.min(b.y))..row(a.y.max(b.y)) {
                let [x, y] = *near[k].geom();
                is_inside[k] ^= a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y) < x;
            }
        }
        let inside = near.iter().zip(is_inside).filter(|it| it.1);
        visit(own, &Vec::from_iter(inside.map(|it| it.0.data)));
        is_smaller[own] = true;
    }
}
