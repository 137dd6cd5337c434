//! Lit and shaded, for lines that were found on the page and have no face to ask.

use super::Regions;
use crate::base::geom::{Point, Zone};
use crate::base::stroke::Stroke;
use crate::trace::plan::Lighting;

/// In the page's units: how finely a line is followed, and the shortest part that it is cut into.
const STEP: f64 = 0.25;
const SHORTEST: f64 = 1.5;

/// A point of a stroke, with its depth.
#[derive(Clone, Copy)]
struct Station {
    point: Point,
    depth: f32,
    is_corner: bool,
}

impl Regions<'_> {
    /// Cuts strokes at the edge of `shade`, and keeps the parts that the lighting asks for.
    pub fn by_light(&self, strokes: Vec<Stroke>) -> Vec<Stroke> {
        let (plan, step) = (self.plan, STEP * self.plan.unit);
        let shade = self.shade();
        let shade = Zone::new(
            shade.iter().flat_map(|it| &it.rings),
            self.camera.frame,
            step,
        );
        let mut parts = Vec::new();
        for stroke in &strokes {
            let stations = stations(stroke, step);
            let is_lit = |pair: &[Station]| !shade.contains(pair[0].point.midpoint(pair[1].point));
            let lit: Vec<bool> = stations.windows(2).map(is_lit).collect();
            // Each run is the index of its last station, and whether it is lit.
            let (mut runs, mut end) = (Vec::<(usize, bool)>::new(), 0);
            for run in lit.chunk_by(|a, b| a == b) {
                let (from, to) = (stations[end].point, stations[end + run.len()].point);
                let is_short = from.distance(to) < SHORTEST * plan.unit
                    && run.len() as f64 * STEP < 2.0 * SHORTEST;
                end += run.len();
                match runs.last_mut() {
                    Some(last) if is_short || last.1 == run[0] => last.0 = end,
                    _ => runs.push((end, run[0])),
                }
            }
            let (closed, mut start) = (stroke.closed && runs.len() == 1, 0);
            for (end, lit) in runs {
                let first = std::mem::replace(&mut start, end);
                let kept = (first..end + usize::from(!closed))
                    .filter(|&k| k == first || k == end || stations[k].is_corner);
                let (points, depths) = kept.map(|k| (stations[k].point, stations[k].depth)).unzip();
                parts.extend(plan.lighting.keeps(lit).then(|| Stroke {
                    lit: (plan.lighting == Lighting::Split || plan.label_lighting).then_some(lit),
                    points,
                    depths,
                    weights: Vec::new(),
                    closed,
                    ..*stroke
                }));
            }
        }
        parts
    }
}

/// At most `step` apart. A closed stroke ends where it starts.
fn stations(stroke: &Stroke, step: f64) -> Vec<Station> {
    let count = stroke.points.len();
    let corner = |k: usize| Station {
        point: stroke.points[k % count],
        depth: stroke.depths[k % count],
        is_corner: true,
    };
    let mut stations = vec![corner(0)];
    for k in 1..count + usize::from(stroke.closed) {
        let (from, to) = (corner(k - 1), corner(k));
        let steps = (from.point.distance(to.point) / step).ceil();
        stations.extend(
            (1..steps as usize)
                .map(|k| k as f64 / steps)
                .map(|t| Station {
                    point: from.point.lerp(to.point, t),
                    depth: from.depth + (to.depth - from.depth) * t as f32,
                    is_corner: false,
                }),
        );
        stations.push(to);
    }
    stations
}
