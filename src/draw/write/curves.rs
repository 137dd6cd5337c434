//! A polyline as the lines, arcs and Bézier curves that it stands for.

use kurbo::simplify::SimplifyBezPath;
use kurbo::{
    BezPath, ParamCurve, ParamCurveExtrema, ParamCurveNearest, PathEl, PathSeg, Vec2,
    fit_to_bezpath,
};

use crate::base::geom::Point;
use crate::base::geom::arcs::{Arc, arc_through, restart, turn, unrolled};
use crate::base::geom::tolerance::{COARSEST_STEP, OFF_CURVE, SAME_PLACE};
use crate::draw::marks::Drawing;

/// The most steps that are fitted at once, which bounds the time of a fit.
const LONGEST_RUN: usize = 256;
/// In radians. SVG finds an arc's centre from its ends, which it cannot do well for a half turn.
const WIDEST_ARC: f64 = 1.6;
/// `kurbo` measures its error at a few places only, so it is asked for this share of what is allowed.
const SAFETY: f64 = 0.85;
/// A fitted curve is checked at the ends of so many steps.
const CHECKS: u8 = 16;

/// Each ends at its last point.
#[derive(Clone, Copy, Debug)]
pub(super) enum Piece {
    Move(Point),
    Line(Point),
    Arc(Arc, Point),
    Cubic([Point; 3]),
}

pub(super) fn fit(points: &[Point], closed: bool, drawing: &Drawing) -> Vec<Piece> {
    let mut pieces = match drawing.cuts.sides(points, closed) {
        Some(sides) => {
            let mut pieces = vec![Piece::Move(sides[0].from)];
            for side in sides {
                match side.arc {
                    Some(arc) => push_arc(&mut pieces, arc, side.from, side.to),
                    None => pieces.push(Piece::Line(side.to)),
                }
            }
            pieces
        }
        None => through(points, closed, drawing.sag),
    };
    if closed && matches!(pieces.last(), Some(Piece::Line(_))) {
        pieces.pop();
    }
    pieces
}

/// No curve bulges by more than `sag` between two of the points.
fn through(points: &[Point], closed: bool, sag: f64) -> Vec<Piece> {
    let mut points = unrolled(points, closed);
    points.dedup_by(|a, b| a.distance(*b) < SAME_PLACE);
    let Some(last) = points.len().checked_sub(1) else {
        return Vec::new();
    };
    let mut seam = None;
    if closed && last > 2 {
        let way = |k: usize| tangent([points[k - 1], points[k], points[k % last + 1]], sag);
        match (1..=last).find(|&k| way(k).is_none()) {
            Some(corner) => restart(&mut points, corner % last),
            None => seam = way(last),
        }
    }
    let inner = points
        .windows(3)
        .map(|it| tangent([it[0], it[1], it[2]], sag));
    let ways: Vec<_> = [seam].into_iter().chain(inner).chain([seam]).collect();
    let (mut pieces, mut start) = (vec![Piece::Move(points[0])], 0);
    for end in (1..=last).filter(|&k| k == last || ways[k].is_none()) {
        let (points, ways) = (&points[start..=end], &ways[start..=end]);
        if let Some(arc) = arc_through(points, sag) {
            push_arc(&mut pieces, arc, points[0], points[end - start]);
        } else {
            push_curves(&mut pieces, points, ways);
        }
        start = end;
    }
    pieces
}

/// The direction of the circle through three points, at the middle one, unless that is a corner or
/// the end of a straight line.
fn tangent([before, at, after]: [Point; 3], sag: f64) -> Option<Vec2> {
    let (a, b) = (at - before, after - at);
    let way = (a * b.hypot2() + b * a.hypot2()).normalize();
    // An arc that leaves its chord at some angle bulges by a quarter of that, times the chord.
    let bulge = a.cross(way).abs().max(b.cross(way).abs()) / 4.0;
    (turn(a, b).abs() <= COARSEST_STEP && bulge <= sag).then_some(way)
}

fn push_arc(pieces: &mut Vec<Piece>, arc: Arc, from: Point, to: Point) {
    let count = (arc.sweep.abs() / WIDEST_ARC).ceil() as u32;
    let part = Arc {
        sweep: arc.sweep / f64::from(count),
        ..arc
    };
    let start = (from - arc.centre).atan2();
    let at = |k: u32| arc.centre + Vec2::from_angle(start + part.sweep * f64::from(k)) * arc.radius;
    let ends = (1..count).map(at).chain([to]);
    pieces.extend(ends.map(|end| Piece::Arc(part, end)));
}

/// Lays a smooth curve through the points, and has `kurbo` fit fewer curves to that.
fn push_curves(pieces: &mut Vec<Piece>, points: &[Point], ways: &[Option<Vec2>]) {
    if let [_, end] = *points {
        return pieces.push(Piece::Line(end));
    }
    for first in (0..points.len() - 1).step_by(LONGEST_RUN) {
        let last = (first + LONGEST_RUN).min(points.len() - 1);
        let mut smooth = BezPath::new();
        smooth.move_to(points[first]);
        for k in first..last {
            let (start, end) = (points[k], points[k + 1]);
            let chord = end - start;
            // At a corner, a step is an arc of a circle.
            let mirrored = |way: Option<Vec2>| {
                way.map_or(chord.normalize(), |way| {
                    chord * (2.0 * way.dot(chord) / chord.hypot2()) - way
                })
            };
            let from = ways[k].unwrap_or_else(|| mirrored(ways[k + 1]));
            let to = ways[k + 1].unwrap_or_else(|| mirrored(ways[k]));
            let arm = chord.hypot() / 3.0;
            smooth.curve_to(start + from * arm, end - to * arm, end);
        }
        push_fewer(pieces, &Vec::from_iter(smooth.segments()));
    }
}

/// `kurbo` may overshoot along a straight stretch, where it does not look. Then each half is fitted.
fn push_fewer(pieces: &mut Vec<Piece>, smooth: &[PathSeg]) {
    let path = BezPath::from_path_segments(smooth.iter().copied());
    let fitted = fit_to_bezpath(&SimplifyBezPath::new(&path), OFF_CURVE * SAFETY);
    let is_fewer = fitted.is_finite() && fitted.elements().len() <= path.elements().len();
    let is_better = is_fewer && stays_near(&fitted, smooth);
    if is_fewer && !is_better && smooth.len() > 1 {
        let halves = smooth.chunks(smooth.len().div_ceil(2));
        return halves.for_each(|half| push_fewer(pieces, half));
    }
    let best = if is_better { fitted } else { path };
    pieces.extend(best.iter().filter_map(|it| match it {
        PathEl::CurveTo(a, b, c) => Some(Piece::Cubic([a, b, c])),
        PathEl::LineTo(end) => Some(Piece::Line(end)),
        _ => None,
    }));
}

fn stays_near(fitted: &BezPath, smooth: &[PathSeg]) -> bool {
    let room = |it: &PathSeg| it.bounding_box().inflate(OFF_CURVE, OFF_CURVE);
    let rooms = Vec::from_iter(smooth.iter().map(room));
    let is_near = |point: Point| {
        let mut near = smooth.iter().zip(&rooms).filter(|it| it.1.contains(point));
        near.any(|it| it.0.nearest(point, OFF_CURVE / 100.0).distance_sq <= OFF_CURVE.powi(2))
    };
    let is_along =
        |it: PathSeg| (1..CHECKS).all(|k| is_near(it.eval(f64::from(k) / f64::from(CHECKS))));
    fitted.segments().all(is_along)
}

/// For a format that has no arcs: the curves for one that ends at `end`.
pub(super) fn arc_as_cubics(arc: Arc, end: Point) -> impl Iterator<Item = [Point; 3]> {
    let start = (end - arc.centre).atan2() - arc.sweep;
    let arc = kurbo::Arc::new(arc.centre, (arc.radius, arc.radius), start, arc.sweep, 0.0);
    arc.append_iter(OFF_CURVE / 8.0)
        .filter_map(|element| match element {
            PathEl::CurveTo(a, b, c) => Some([a, b, c]),
            _ => None,
        })
}
