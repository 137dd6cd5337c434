//! Thins hidden lines where they crowd so that they cannot be told apart, the deepest first.
//! Lengths are in the page's units.

use kurbo::Rect;

use super::Piece;
use crate::geom::Cells;
use crate::layer::Layer;

/// Ink is counted in squares of this side, nine at a time.
const SQUARE: f64 = 12.0;
/// Lines crowd where they lie closer than this on average.
const CROWDED: f64 = 5.0;
/// There a line needs this much room from nearer ones, along half its length.
const ROOM: usize = 3;

pub(super) fn thin_hidden(pieces: &mut Vec<Piece>, frame: Rect, unit: f64) {
    let is_hidden = |piece: &Piece| piece.stroke.layer == Layer::Hidden;
    let (hidden, seen): (Vec<_>, Vec<_>) = pieces.drain(..).partition(is_hidden);
    *pieces = seen;
    if hidden.is_empty() {
        return;
    }
    let (mut density, mut laid) = (
        Cells::<f32>::new(frame, SQUARE * unit),
        Cells::new(frame, unit),
    );
    let step = laid.side();
    for piece in &hidden {
        let share = piece.length / piece.walk(step).count() as f64 / (9.0 * SQUARE * SQUARE);
        (piece.walk(step)).for_each(|point| *density.at(point) += share as f32);
    }
    let depth = |it: &Piece| it.stroke.depths.iter().sum::<f32>() / it.stroke.depths.len() as f32;
    let mut hidden: Vec<_> = hidden.into_iter().map(|it| (depth(&it), it)).collect();
    hidden.sort_by(|a, b| a.0.total_cmp(&b.0));
    hidden.retain(|(_, piece)| {
        let is_lost = |point| {
            f64::from(density.around(point, 1).sum::<f32>()) * CROWDED > 1.0
                && laid.around(point, ROOM).any(|inked: bool| inked)
        };
        let votes = piece
            .walk(step)
            .map(|point| if is_lost(point) { -1 } else { 1 });
        let is_kept = votes.sum::<i64>() >= 0;
        if is_kept {
            piece.walk(step).for_each(|point| *laid.at(point) = true);
        }
        is_kept
    });
    pieces.extend(hidden.into_iter().map(|(_, piece)| piece));
}
