//! A point well inside what shows of each object, for a leader to end on.

use kurbo::{Line, ParamCurveNearest};

use super::rings::{Rings, rings};
use crate::base::geom::{Point, polyline};
use crate::base::order::{Extremes, sort_by_value};
use crate::base::parallel;
use crate::trace::clock::Counted;
use crate::trace::stages::Observer;
use crate::trace::tracing::Spot;
use crate::visibility::{Batches, Stretch};

/// How many level lines are tried across an object, and how many of their widest spans.
const ROWS: usize = 16;
const SPANS: usize = 32;

impl Counted for Spot {}

pub(in crate::trace) fn spots(observer: &Observer, outlines: &Batches<Stretch>) -> Vec<Spot> {
    let shown = rings(observer.camera, outlines, |it| {
        observer.world.object(it.face)
    });
    let spot = |(object, rings): (u32, Rings)| {
        let (clearance, at) = innermost(&rings)?;
        Some(Spot {
            object,
            at,
            clearance,
        })
    };
    parallel::flat_map(shown, spot)
}

fn innermost(rings: &Rings) -> Option<(f64, Point)> {
    let sides = || rings.iter().flat_map(|ring| polyline::sides(ring, true));
    let bounds = polyline::bounds(rings.iter().flatten());
    let pitch = bounds.height() / ROWS as f64;
    let crossings = polyline::crossings(rings, |at| {
        Point::new(at.x, (at.y - bounds.y0) / pitch - 0.5)
    });
    let span = |&[(row, from), (_, to)]: &[(i64, f64); 2]| {
        (
            to - from,
            Point::new(from.midpoint(to), bounds.y0 + (row as f64 + 0.5) * pitch),
        )
    };
    let mut spans = Vec::from_iter(crossings.as_chunks().0.iter().map(span));
    sort_by_value(&mut spans, |span| -span.0);
    let clearance = |at: Point| {
        let squares = sides().map(|[a, b]| Line::new(a, b).nearest(at, 0.0).distance_sq);
        squares.fold(f64::INFINITY, f64::min).sqrt()
    };
    let tried = spans.iter().take(SPANS).map(|it| (clearance(it.1), it.1));
    tried.most_by(|it| it.0)
}
