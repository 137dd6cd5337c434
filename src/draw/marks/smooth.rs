//! Rounds the gentle corners that facets leave in a curve.

use std::collections::HashMap;

use crate::base::geom::Point;
use crate::base::geom::tolerance::CORNER_SAG;
use crate::base::geom::tolerance::RING_GRID;

/// The cosine of the sharpest turn that is taken for a facet: 55 degrees.
const FACET: f64 = 0.574;
const MAX_PIECES: f64 = 12.0;

/// A point of a line, and a weight that is blended along with it.
type Weighted = (Point, f64);

/// Cuts corners by up to `depth`. A closed line does not repeat its first point.
pub(super) fn smooth(line: &[Weighted], closed: bool, depth: f64) -> Vec<Weighted> {
    let mut smoothed = Vec::with_capacity(line.len());
    for i in 0..line.len() {
        if closed || (1..line.len() - 1).contains(&i) {
            push_corner(&mut smoothed, corner(line, i), depth);
        } else {
            smoothed.push(line[i]);
        }
    }
    smoothed
}

/// Smooths rings that share their borders, so that they still do. The points at which three
/// shapes meet stay where they are.
pub(super) fn smooth_rings(rings: Vec<&mut Vec<Point>>, depth: f64) {
    let key = |point: Point| [point.x, point.y].map(|px| (px * RING_GRID).round() as i32);
    // For each point, its two neighbours, as long as all its rings agree on them.
    let mut neighbours = HashMap::new();
    for ring in &rings {
        for i in 0..ring.len() {
            let [a, b, c] = corner(ring, i).map(key);
            let pair = Some((a.min(c), a.max(c)));
            let known = neighbours.entry(b).or_insert(pair);
            *known = known.filter(|_| *known == pair);
        }
    }
    for ring in rings {
        let mut smoothed = Vec::with_capacity(ring.len());
        for i in 0..ring.len() {
            let depth = neighbours[&key(ring[i])].map_or(0.0, |_| depth);
            push_corner(
                &mut smoothed,
                corner(ring, i).map(|point| (point, 0.0)),
                depth,
            );
        }
        *ring = smoothed.into_iter().map(|(point, _)| point).collect();
    }
}

fn corner<T: Copy>(ring: &[T], i: usize) -> [T; 3] {
    [i + ring.len() - 1, i, i + 1].map(|i| ring[i % ring.len()])
}

/// Puts a parabola in the corner's place. It takes up to half of each side, so that in a fine
/// polygon the parabolas meet, and it is the same curve from either direction.
fn push_corner(out: &mut Vec<Weighted>, [a, b, c]: [Weighted; 3], depth: f64) {
    let (before, after) = (b.0 - a.0, c.0 - b.0);
    let cos = before.dot(after) / (before.length() * after.length());
    let cut_per_reach = ((1.0 - cos) / 8.0).max(0.0).sqrt();
    let cut = depth.min(cut_per_reach * before.length().min(after.length()) / 2.0);
    if !(cos > FACET && cut > CORNER_SAG) {
        return out.push(b);
    }
    let lerp = |p: Weighted, q: Weighted, t: f64| (p.0.lerp(q.0, t), p.1 + (q.1 - p.1) * t);
    let towards = |end: Weighted| {
        lerp(
            b,
            end,
            (depth / cut_per_reach / b.0.distance(end.0)).min(0.5),
        )
    };
    let (from, to) = (towards(a), towards(c));
    let pieces = (cut / CORNER_SAG).sqrt().ceil().min(MAX_PIECES);
    out.extend((0..=pieces as u32).map(|i| {
        let t = f64::from(i) / pieces;
        lerp(lerp(from, b, t), lerp(b, to, t), t)
    }));
}
