//! Cuts a tracing to the circle of a detail.

use kurbo::{Circle, PathEl, Shape};

use super::clip::Stencil;
use crate::base::geom::Span;
use crate::base::stroke::Stroke;
use crate::trace::tracing::Tracing;

/// In pixels: how far the sides of the stencil lie from the circle.
const SAG: f64 = 0.03;

pub(crate) fn keep_within(tracing: &mut Tracing, rim: Circle) {
    let mut ring = Vec::new();
    kurbo::flatten(rim.path_elements(SAG), SAG, |it: PathEl| {
        ring.extend(it.end_point())
    });
    let stencil = Stencil::new([&ring]);
    for area in &mut tracing.areas {
        area.rings = stencil.inside(&area.rings);
    }
    tracing.areas.retain(|it| !it.rings.is_empty());
    let strokes = std::mem::take(&mut tracing.strokes);
    tracing.strokes = strokes.into_iter().flat_map(|it| parts(it, rim)).collect();
}

fn parts(stroke: Stroke, rim: Circle) -> Vec<Stroke> {
    if stroke
        .points
        .iter()
        .all(|it| it.distance(rim.center) <= rim.radius)
    {
        return vec![stroke];
    }
    let (count, mut runs) = (stroke.points.len(), Vec::<Vec<(usize, f64)>>::new());
    for side in 0..count - usize::from(!stroke.closed) {
        let (from, way) = (
            stroke.points[side] - rim.center,
            stroke.points[(side + 1) % count] - stroke.points[side],
        );
        let nearest = -from.dot(way) / way.hypot2();
        let half =
            ((rim.radius * rim.radius - (from + way * nearest).hypot2()) / way.hypot2()).sqrt();
        let Some(span) = Span::new(nearest - half, nearest + half)
            .overlap(Span::WHOLE)
            .filter(|_| half > 0.0)
        else {
            continue;
        };
        match runs
            .last_mut()
            .filter(|it| span.from == 0.0 && it.last() == Some(&(side.wrapping_sub(1), 1.0)))
        {
            Some(run) => run.push((side, span.to)),
            None => runs.push(vec![(side, span.from), (side, span.to)]),
        }
    }
    let part = |run: &Vec<(usize, f64)>| {
        let at = |values: &[f32]| {
            let between = |&(k, t): &(usize, f64)| {
                values[k] + (values[(k + 1) % count] - values[k]) * t as f32
            };
            Vec::from_iter(run.iter().filter(|_| values.len() == count).map(between))
        };
        Stroke {
            points: run
                .iter()
                .map(|&(k, t)| stroke.points[k].lerp(stroke.points[(k + 1) % count], t))
                .collect(),
            depths: at(&stroke.depths),
            weights: at(&stroke.weights),
            ..stroke.part(&[])
        }
    };
    runs.iter().map(part).collect()
}
