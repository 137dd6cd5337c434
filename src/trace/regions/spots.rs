//! A point well inside what shows of each object, for a leader to end on.

use kurbo::{Line, ParamCurveNearest};
use rayon::prelude::*;

use super::rings::{Rings, rings};
use crate::base::geom::{Point, polyline};
use crate::scene::Camera;
use crate::trace::clock::Counted;
use crate::trace::tracing::Spot;
use crate::visibility::{Batches, Stretch, World};

/// How many level lines are tried across an object, and how many of their widest spans.
const ROWS: usize = 16;
const SPANS: usize = 32;

impl Counted for Spot {}

pub(crate) fn spots(world: &World, camera: &Camera, outlines: &Batches<Stretch>) -> Vec<Spot> {
    let shown = rings(camera, outlines, |beside| world.object(beside.face));
    let spot = |(object, rings): (u32, Rings)| {
        let (clearance, at) = innermost(&rings)?;
        Some(Spot {
            object,
            at,
            clearance,
        })
    };
    shown.into_par_iter().filter_map(spot).collect()
}

fn innermost(rings: &Rings) -> Option<(f64, Point)> {
    let sides = || rings.iter().flat_map(|ring| polyline::sides(ring, true));
    let heights = || rings.iter().flatten().map(|point| point.y);
    let (top, bottom) = (heights().reduce(f64::min)?, heights().reduce(f64::max)?);
    let mut spans = Vec::new();
    for row in 0..ROWS {
        let y = top + (bottom - top) * (row as f64 + 0.5) / ROWS as f64;
        let crossing = sides().filter(|[a, b]| (a.y < y) != (b.y < y));
        let mut xs: Vec<f64> = crossing
            .map(|[a, b]| a.lerp(b, (y - a.y) / (b.y - a.y)).x)
            .collect();
        xs.sort_by(f64::total_cmp);
        let span = |pair: &[f64]| (pair[1] - pair[0], Point::new(pair[0].midpoint(pair[1]), y));
        spans.extend(xs.chunks_exact(2).map(span));
    }
    spans.sort_by(|a, b| b.0.total_cmp(&a.0));
    let clearance = |at: Point| {
        let squares = sides().map(|[a, b]| Line::new(a, b).nearest(at, 0.0).distance_sq);
        squares.fold(f64::INFINITY, f64::min).sqrt()
    };
    let tried = spans
        .into_iter()
        .take(SPANS)
        .map(|(_, at)| (clearance(at), at));
    tried.max_by(|a, b| a.0.total_cmp(&b.0))
}
