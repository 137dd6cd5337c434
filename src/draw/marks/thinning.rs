//! Draws once the lines that a pen cannot tell apart, so that they neither clot nor tear the paper.

use std::borrow::Cow;
use std::cmp::Reverse;

use kurbo::Rect;

use crate::base::geom::{Cells, Point, polyline, simplify};
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;

/// A pen is so many steps wide, and a line keeps so many of them from ink that is laid.
const STEPS: f64 = 3.0;
const ROOM: usize = 2;
/// In steps: a shorter gap is only a crossing, and is drawn through; and a shorter piece is a stub.
const CROSSING: usize = 9;
const STUB: usize = 7;

/// The longest strokes go first, and those of the model before all others. Hatching and dots are
/// spaced for the pen already, whose width is in pixels.
pub(super) fn thin_for_pen(strokes: &[Stroke], frame: Rect, pen: f64) -> Cow<'_, [Stroke]> {
    if pen == 0.0 {
        return strokes.into();
    }
    let is_spaced = |it: &&Stroke| it.depths.is_empty();
    let (spaced, mut lines): (Vec<_>, Vec<_>) = strokes.iter().partition(is_spaced);
    let length = |it: &Stroke| polyline::length(&it.points, it.closed).to_bits();
    lines.sort_by_cached_key(|it| {
        (
            it.layer.rank() >= Layer::LightContour.rank(),
            Reverse(length(it)),
        )
    });
    let mut paper = Paper {
        ink: Cells::new(frame, pen / STEPS),
        clock: 0,
    };
    let kept = lines.into_iter().flat_map(|stroke| paper.lay(stroke));
    kept.chain(spaced.into_iter().cloned()).collect()
}

struct Paper {
    /// When each cell was inked, counted in steps; 0 if it is bare.
    ink: Cells<u32>,
    clock: u32,
}

impl Paper {
    fn lay(&mut self, stroke: &Stroke) -> Vec<Stroke> {
        let (count, mut stations) = (
            stroke.points.len(),
            vec![(stroke.points[0], stroke.depths[0])],
        );
        for (index, side) in polyline::sides(&stroke.points, stroke.closed).enumerate() {
            let points = polyline::walk(&side, false, self.ink.side()).skip(1);
            stations.extend(points.map(|point| (point, stroke.depths[(index + 1) % count])));
        }
        // A rope's outline runs back along itself, so its own ink counts too, all but the latest.
        self.clock += CROSSING as u32 + 1;
        let start = self.clock;
        let mut try_lay = |&(point, _): &(Point, f32)| {
            self.clock += 1;
            let is_free = !(self.ink.around(point, ROOM))
                .any(|when| when != 0 && when + (CROSSING as u32) < self.clock);
            if is_free {
                *self.ink.at(point) = self.clock;
            }
            is_free
        };
        let mut drawn: Vec<bool> = stations.iter().map(&mut try_lay).collect();
        let all = drawn.len();
        for (state, least) in [(false, CROSSING), (true, STUB)] {
            let is_empty = !drawn.contains(&true);
            let short =
                |run: &&mut [bool]| run[0] == state && run.len() < least.min(all) && !is_empty;
            (drawn.chunk_by_mut(|a, b| a == b).filter(short)).for_each(|run| run.fill(!state));
        }
        for (&(point, _), &is_drawn) in stations.iter().zip(&drawn) {
            let cell = self.ink.at(point);
            *cell = if is_drawn {
                start
            } else {
                *cell * u32::from(*cell <= start)
            };
        }
        if !drawn.contains(&false) {
            return vec![stroke.clone()];
        }
        let marked: Vec<_> = stations.into_iter().zip(drawn).collect();
        let piece = |run: &[((Point, f32), bool)]| {
            let (points, mut kept) = (Vec::from_iter(run.iter().map(|it| it.0.0)), Vec::new());
            simplify(&points, &mut kept);
            Stroke {
                points: kept.iter().map(|&k| points[k]).collect(),
                depths: kept.iter().map(|&k| run[k].0.1).collect(),
                weights: Vec::new(),
                closed: false,
                ..*stroke
            }
        };
        marked
            .split(|it| !it.1)
            .filter(|run| run.len() > 1)
            .map(piece)
            .collect()
    }
}
