//! Finds the circular arcs that a polyline stands for.

use std::f64::consts::TAU;

use kurbo::Vec2;

use super::Point;
use super::tolerance::{COARSEST_STEP, MOST_MOVED, OFF_ARC};
use crate::base::order::sort_by_value;

/// Any three points lie on a circle, so an arc has at least this many steps.
const LEAST_STEPS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Arc {
    pub centre: Point,
    pub radius: f64,
    /// In radians, from +x towards +y.
    pub sweep: f64,
}

/// Circles about one centre that lines on the page may stand for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Circle {
    pub centre: Point,
    /// Any, if it has none.
    pub radius: Option<f64>,
    /// How far the steps of such a line may lie inside it.
    pub sag: f64,
}

/// Those that a drawing is known to have.
#[derive(Default)]
pub(crate) struct Circles {
    /// From the left.
    all: Vec<Circle>,
    sag: f64,
}

impl Circles {
    pub fn new(mut all: Vec<Circle>) -> Self {
        sort_by_value(&mut all, |it| it.centre.x);
        Self {
            sag: all.iter().map(|it| it.sag).fold(0.0, f64::max),
            all,
        }
    }

    /// The arc through these points, if it is part of one of them, or as good as smooth already.
    pub fn arc(&self, points: &[Point]) -> Option<Arc> {
        let arc = arc_through(points, self.sag.max(MOST_MOVED))?;
        // The shorter an arc, the less its points say of its centre.
        let reach = 2.0 * OFF_ARC / (1.0 - (arc.sweep / 2.0).cos()).min(1.0);
        let later = &self.all[self
            .all
            .partition_point(|it| it.centre.x < arc.centre.x - reach)..];
        let near = later
            .iter()
            .take_while(|it| it.centre.x <= arc.centre.x + reach);
        let mut near = near.filter(|it| (it.centre.y - arc.centre.y).abs() <= reach);
        let known = near.find_map(|it| {
            arc_about(
                points,
                it.centre,
                it.radius.unwrap_or(points[0].distance(it.centre)),
                it.sag,
            )
        });
        known.or_else(|| arc_about(points, arc.centre, arc.radius, MOST_MOVED))
    }
}

/// The arc from the first of these points to the last, if it passes through them all and bulges by
/// at most `sag` between them. Where the last is the first, it is a circle.
pub(crate) fn arc_through(points: &[Point], sag: f64) -> Option<Arc> {
    let steps = points
        .len()
        .checked_sub(1)
        .filter(|&steps| steps >= LEAST_STEPS)?;
    let (first, last) = (points[0], points[steps]);
    let centre = if first == last {
        centre_of_ring(&points[1..])
    } else {
        centre_between(first, last, points)
    };
    let radius = match first == last {
        true => {
            points[1..]
                .iter()
                .map(|it| it.distance(centre))
                .sum::<f64>()
                / steps as f64
        }
        false => first.distance(centre),
    };
    arc_about(points, centre, radius, sag)
}

/// The angle from one direction to another, from +x towards +y.
pub(crate) fn turn(from: Vec2, to: Vec2) -> f64 {
    from.cross(to).atan2(from.dot(to))
}

fn arc_about(points: &[Point], centre: Point, radius: f64, sag: f64) -> Option<Arc> {
    let mut sweep = 0.0;
    for step in points.windows(2) {
        let (from, to) = (step[0] - centre, step[1] - centre);
        let turn = turn(from, to);
        let fits = [from, to]
            .iter()
            .all(|it| (it.hypot() - radius).abs() <= OFF_ARC)
            && turn.abs() <= COARSEST_STEP
            && turn * sweep >= 0.0
            && radius - from.lerp(to, 0.5).hypot() <= sag + OFF_ARC;
        if !fits {
            return None;
        }
        sweep += turn;
    }
    // What hardly bends is as well a line, and its centre would be far off the page.
    let bends = radius * (1.0 - (sweep / 2.0).cos()) > OFF_ARC;
    (bends && sweep.abs() < TAU + 1e-6).then_some(Arc {
        centre,
        radius,
        sweep,
    })
}

/// By least squares (Kåsa, 1976).
fn centre_of_ring(points: &[Point]) -> Point {
    let mean = points.iter().map(|it| it.to_vec2()).sum::<Vec2>() / points.len() as f64;
    let (mut xx, mut xy, mut yy, mut pull) = (0.0, 0.0, 0.0, Vec2::ZERO);
    for offset in points.iter().map(|it| it.to_vec2() - mean) {
        xx += offset.x * offset.x;
        xy += offset.x * offset.y;
        yy += offset.y * offset.y;
        pull += offset * offset.hypot2() / 2.0;
    }
    let solved = Vec2::new(yy * pull.x - xy * pull.y, xx * pull.y - xy * pull.x);
    (mean + solved / (xx * yy - xy * xy)).to_point()
}

/// The same, among the centres that are equally far from both ends.
fn centre_between(first: Point, last: Point, points: &[Point]) -> Point {
    let (middle, across) = (first.midpoint(last), (last - first).turn_90());
    let (mut pull, mut weight) = (0.0, 0.0);
    for &point in points {
        let height = (point - middle).dot(across);
        pull += height * (point - first).dot(point - last) / 2.0;
        weight += height * height;
    }
    middle + across * (pull / weight)
}

/// Parts a polyline into arcs and straight steps: the index that each ends at, and its arc.
pub(crate) fn arcs_and_lines(points: &[Point], circles: &Circles) -> Vec<(usize, Option<Arc>)> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    while start + 1 < points.len() {
        let rest = &points[start..];
        let arc = |steps: usize| {
            circles
                .arc(rest.get(..=steps)?)
                .filter(|_| rest[0] != rest[steps])
        };
        // Doubles its reach and then halves it, so that a long arc costs little more than its length.
        let (mut steps, mut found, mut stride, mut grows) = (LEAST_STEPS - 1, None, 1, true);
        while stride > 0 {
            match arc(steps + stride) {
                Some(longer) => (steps, found) = (steps + stride, Some(longer)),
                None => grows = false,
            }
            stride = if grows { stride * 2 } else { stride / 2 };
        }
        start += if found.is_some() { steps } else { 1 };
        pieces.push((start, found));
    }
    pieces
}

/// A loop's points with the first said again at the end, less a first that lies on a straight side.
pub(crate) fn ring(points: &[Point]) -> Vec<Point> {
    let mut ring = points.to_vec();
    if let [first, next, _, .., last] = *points {
        let (side, offset) = (next - last, first - last);
        let is_between = (0.0..side.hypot2()).contains(&side.dot(offset));
        if is_between && side.cross(offset).abs() < OFF_ARC / 4.0 * side.hypot() {
            ring.remove(0);
        }
    }
    ring.extend(ring.first().copied());
    ring
}

/// The points of a line, which end where they began if it is closed.
pub(crate) fn unrolled(points: &[Point], closed: bool) -> Vec<Point> {
    match closed {
        true => ring(points),
        false => points.to_vec(),
    }
}

/// The same ring, from another of its points.
pub(crate) fn restart(ring: &mut Vec<Point>, at: usize) {
    ring.pop();
    ring.rotate_left(at);
    ring.push(ring[0]);
}
