//! Puts the way of the beam in place of the strokes that run round the material.

use kurbo::{Line, ParamCurveNearest, Rect};

use crate::base::geom::arcs::Circles;
use crate::base::geom::sides::Loops;
use crate::base::geom::tolerance::ON_OUTLINE;
use crate::base::geom::{Narrow, Nearby, Point, offset, polyline};
use crate::base::order::{sort_by_key, sort_by_value};
use crate::base::parallel;
use crate::base::stroke::{Stress, Stroke};
use crate::trace::Tracing;

/// In pixels: how often a ring is tried for ink.
const STEP: f64 = 2.0;

/// What became of the rings of a tracing.
pub(crate) struct Moved {
    /// The box of each that was moved.
    pub cuts: Vec<Rect>,
    /// How many are drawn only in part, and stay.
    pub open: usize,
}

/// Each cut is one stroke, like the one that had most of it. `loops` gets its sides.
pub(crate) fn allow_for_kerf(
    tracing: &mut Tracing,
    kerf: f64,
    circles: &Circles,
    loops: &mut Loops,
) -> Result<Moved, Narrow> {
    // Hatching and dots have no depth, and lie along an outline only by chance.
    let strokes = std::mem::take(&mut tracing.strokes).into_iter();
    let (flat, lines): (Vec<_>, Vec<_>) = strokes.partition(|it| it.depths.is_empty());
    let ink = Nearby::new(lines.iter().map(|it| (&it.points[..], it.closed)));
    let inks = parallel::map(&tracing.material, |ring| inked_by(ring, &ink));
    let open = inks.iter().flatten().filter(|it| !it.1).count();
    let closed = (tracing.material.iter().zip(inks))
        .filter_map(|(ring, ink)| Some((&ring[..], &lines[ink.filter(|it| it.1)?.0])));
    let (rings, likes): (Vec<_>, Vec<_>) = closed.unzip();

    let cut = |(like, sides)| Stroke {
        closed: true,
        ..in_place_of(like, (loops.add(sides), Vec::new()))
    };
    let cuts = Vec::from_iter(
        likes
            .into_iter()
            .zip(offset(&rings, circles, kerf)?)
            .map(cut),
    );
    let bounds = cuts.iter().map(|it| polyline::bounds(&it.points)).collect();
    let rings = Nearby::new(rings.into_iter().map(|it| (it, true)));
    let rest = parallel::flat_map(lines, |it| apart_from(it, &rings));
    tracing.strokes = rest.into_iter().chain(flat).chain(cuts).collect();
    Ok(Moved { cuts: bounds, open })
}

/// The line that runs along most of a ring, and whether all of the ring has one.
fn inked_by(ring: &[Point], ink: &Nearby) -> Option<(usize, bool)> {
    let line = |at| Some(ink.nearest(at, ON_OUTLINE)?.line);
    let mut lines = Vec::from_iter(polyline::walk(ring, true, STEP).map(line));
    // A line that only ends on a ring is not along it.
    if !lines.windows(2).any(|it| it[0].is_some() && it[0] == it[1]) {
        return None;
    }
    sort_by_key(&mut lines, |&it| it);
    let runs = lines.chunk_by(PartialEq::eq);
    let most = runs.max_by_key(|it| (it[0].is_some(), it.len()))?;
    Some((most[0]?, lines[0].is_some()))
}

/// The parts of a stroke that do not run along any ring.
fn apart_from(stroke: Stroke, rings: &Nearby) -> Vec<Stroke> {
    // Places on it, counted in its steps. It can leave a ring only where one of them turns.
    let mut stops = vec![0.0];
    for (step, [a, b]) in polyline::sides(&stroke.points, stroke.closed).enumerate() {
        let corners = rings.corners(Rect::from_points(a, b).inset(ON_OUTLINE));
        let feet = corners.map(|at| Line::new(a, b).nearest(at, 0.0));
        let feet = feet.filter(|it| it.distance_sq < ON_OUTLINE * ON_OUTLINE);
        stops.extend(feet.map(|it| it.t).chain([1.0]).map(|t| step as f64 + t));
    }
    sort_by_value(&mut stops, |&it| it);
    stops.dedup();
    let at = |stop: f64| -> (Point, f32) {
        let [a, b] = [0, 1].map(|k| (stop as usize + k) % stroke.points.len());
        let (t, depths) = (stop.fract(), &stroke.depths);
        let depth = depths[a] + (depths[b] - depths[a]) * t as f32;
        (stroke.points[a].lerp(stroke.points[b], t), depth)
    };
    let is_apart = |&a: &f64, &b: &f64| {
        let is_on = |&stop: &f64| rings.reaches(at(stop).0, ON_OUTLINE);
        ![a, a.midpoint(b), b].iter().all(is_on)
    };
    let runs = Vec::from_iter(stops.chunk_by(is_apart));
    if runs.len() == 1 {
        return vec![stroke];
    }
    let part = |run: &[f64]| in_place_of(&stroke, run.iter().copied().map(at).unzip());
    Vec::from_iter(runs.into_iter().filter(|run| run.len() > 1).map(part))
}

fn in_place_of(stroke: &Stroke, (points, depths): (Vec<Point>, Vec<f32>)) -> Stroke {
    Stroke {
        points,
        depths,
        weights: Vec::new(),
        stress: Stress::default(),
        closed: false,
        ..*stroke
    }
}
