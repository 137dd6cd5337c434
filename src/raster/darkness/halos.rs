//! The paper that dots and blacks leave bare beside a line, so that it survives in the dark. It lies on one
//! side: on both, it and the line would blend into the tone round them.

use kurbo::Rect;

use crate::base::geom::{Cells, Point, Zone};
use crate::base::stroke::Stroke;

/// It is blurred by so many of the page's units, and marks keep to where that leaves less than the second.
const HALO: (f32, f32) = (1.3, 0.42);
/// It lies so many units off the line, and is of this strength. A line that is shorter than the last, at its
/// full weight, has none.
const RIM_LIGHT: (f64, f64, f64) = (1.7, 0.78, 24.0);

pub(super) struct Halos {
    bounds: Rect,
    /// 1 on a line, and falling off from it.
    inked: Cells<f32>,
}

impl Halos {
    pub fn new<'s>(
        lines: impl Iterator<Item = &'s Stroke>,
        objects: &Zone,
        bounds: Rect,
        unit: f64,
    ) -> Self {
        // The cells keep their places on the page, wherever the model is.
        let frame = bounds
            .scale_from_origin(unit.recip())
            .expand()
            .inset(8.0)
            .scale_from_origin(unit);
        let mut inked = Cells::new(frame, unit);
        let width = f64::from(HALO.0) * std::f64::consts::TAU.sqrt() * inked.side();
        let is_long =
            |it: &&Stroke| f64::from(it.stress.mean().min(1.0)) * it.length() > RIM_LIGHT.2 * unit;
        for run in lines
            .filter(is_long)
            .flat_map(|it| rim_light(it, RIM_LIGHT.0 * unit, objects))
        {
            inked.cover(&run, false, RIM_LIGHT.1 * width);
        }
        inked.values = inked.values.blurred_by(HALO.0);
        Self { bounds, inked }
    }

    #[inline]
    pub fn contain(&self, point: Point) -> bool {
        self.bounds.contains(point) && self.inked.between(point) > HALO.1
    }
}

/// The stretches of a line that have an object on both sides, moved to the side that is more to the upper left.
fn rim_light(stroke: &Stroke, by: f64, objects: &Zone) -> Vec<Vec<Point>> {
    let points = Vec::from_iter(stroke.walk(2.0 * by));
    let last = points.len() - 1;
    let side = (points[last] - points[0])
        .turn_90()
        .dot((-0.6, -0.8).into())
        .signum();
    let moved = |k: usize| {
        let way = points[last.min(k + 1)] - points[k.saturating_sub(1)];
        let arm = way.turn_90() * (side * by / way.length().max(f64::MIN_POSITIVE));
        [-4.0, 4.0]
            .iter()
            .all(|&it| objects.contains(points[k] + arm * it))
            .then_some(points[k] + arm)
    };
    let moved = Vec::from_iter((0..=last).map(moved));
    let runs = moved.split(Option::is_none).filter(|run| run.len() > 3);
    runs.map(|run| run.iter().flatten().copied().collect())
        .collect()
}
