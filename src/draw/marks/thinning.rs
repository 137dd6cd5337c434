//! Draws once the lines that a pen cannot tell apart, so that they neither clot nor tear the paper.

use std::borrow::Cow;

use kurbo::Rect;

use crate::base::geom::Cells;
use crate::base::layer::Layer;
use crate::base::order::{rank, sort_by_key};
use crate::base::stroke::{Station, Stroke};

/// A line keeps this share of the pen's width from ink that is laid.
const APART: f64 = 0.75;
/// That is so many cells, and on average half of the line's own. A step is the side of a cell.
const ROOM: usize = 2;
/// In steps: a shorter gap is only a crossing, and is drawn through; and a shorter piece is a stub.
const CROSSING: usize = 10;
const STUB: usize = 8;

/// The longest strokes go first, and those of the model before all others. Hatching and dots are
/// spaced for the pen already, whose width is in pixels.
pub(super) fn thin_for_pen(strokes: &[Stroke], frame: Rect, pen: f64) -> Cow<'_, [Stroke]> {
    if pen == 0.0 {
        return strokes.into();
    }
    let is_spaced = |it: &&Stroke| it.depths.is_empty();
    let (spaced, mut lines): (Vec<_>, Vec<_>) = strokes.iter().partition(is_spaced);
    let is_late = |it: &Stroke| it.layer.rank() >= Layer::LightContour.rank();
    sort_by_key(&mut lines, |it| (is_late(it), rank(-it.length())));
    let mut paper = Paper {
        ink: Cells::new(frame, APART * pen / (ROOM as f64 + 0.5)),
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
        let stations = stroke.stations(self.ink.side());
        // A rope's outline runs back along itself, so its own ink counts too, all but the latest.
        self.clock += CROSSING as u32 + 1;
        let start = self.clock;
        let mut try_lay = |&Station { point, .. }: &Station| {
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
        for (station, &is_drawn) in stations.iter().zip(&drawn) {
            let cell = self.ink.at(station.point);
            *cell = if is_drawn {
                start
            } else {
                *cell * u32::from(*cell <= start)
            };
        }
        if !drawn.contains(&false) {
            return vec![stroke.clone()];
        }
        let mut are_drawn = drawn.into_iter();
        let runs = stations.split(|_| are_drawn.next() == Some(false));
        Vec::from_iter(runs.filter(|run| run.len() > 1).map(|run| stroke.part(run)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_left_out_within_three_quarters_of_a_pen_give_or_take_half_a_cell() {
        let line = |y: f64| Stroke {
            depths: vec![1.0; 2],
            ..Stroke::flat(Layer::Contour, vec![(10.0, y).into(), (90.0, y).into()])
        };
        let frame = Rect::new(0.0, 0.0, 100.0, 100.0);
        for y in (0..20).map(|k| 50.0 + 0.1 * f64::from(k)) {
            let kept = |pens: f64| thin_for_pen(&[line(y), line(y + 4.0 * pens)], frame, 4.0).len();
            assert_eq!([0.59, 0.91].map(kept), [1, 2], "{y}");
        }
    }
}
