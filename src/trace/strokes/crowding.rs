//! Thins hidden lines where they crowd so that they cannot be told apart, the deepest first.
//! Lengths are in the page's units.

use kurbo::Rect;

use crate::base::geom::Cells;
use crate::base::layer::Layer;
use crate::base::order::{rank, sort_by_key};
use crate::base::stroke::Stroke;
use crate::trace::brief::Brief;

/// Ink is counted in squares of this side, nine at a time.
const SQUARE: f64 = 12.0;
/// Lines crowd where they lie closer than this on average.
const CROWDED: f64 = 5.0;
/// There a line needs this much room from nearer ones, along half its length.
const ROOM: usize = 3;

/// Says whether it left any out. The others give way to those that the brief keeps.
pub(crate) fn thin_hidden(strokes: &mut Vec<Stroke>, frame: Rect, brief: &Brief) -> bool {
    let depth = |it: &Stroke| it.depths.iter().sum::<f32>() / it.depths.len() as f32;
    let may_go = |it: &Stroke| {
        let rules = brief.rules.of(it.object, it.material);
        brief.thins_hidden.contains(&rules)
    };
    let mut hidden: Vec<_> = (strokes.iter().enumerate())
        .filter(|(_, it)| it.layer == Layer::Hidden)
        .map(|(index, it)| (may_go(it), depth(it), index))
        .collect();
    if !hidden.iter().any(|it| it.0) {
        return false;
    }
    sort_by_key(&mut hidden, |it| (it.0, rank(it.1.into())));

    let mut density = Cells::<f32>::new(frame, SQUARE * brief.unit);
    let mut laid = Cells::new(frame, brief.unit);
    let step = laid.side();
    let walk = |index: usize| strokes[index].walk(step);
    for stroke in hidden.iter().map(|it| &strokes[it.2]) {
        density.cover(&stroke.points, stroke.closed, brief.unit);
    }
    let mut are_lost = vec![false; strokes.len()];
    for (may_go, _, index) in hidden {
        let is_lost = |point| {
            f64::from(density.mean(point)) * CROWDED > 1.0
                && laid.around(point, ROOM).any(|inked: bool| inked)
        };
        let votes = walk(index).map(|point| if is_lost(point) { -1 } else { 1 });
        are_lost[index] = may_go && votes.sum::<i64>() < 0;
        if !are_lost[index] {
            walk(index).for_each(|point| *laid.at(point) = true);
        }
    }
    let mut verdicts = are_lost.iter();
    strokes.retain(|_| verdicts.next() == Some(&false));
    are_lost.contains(&true)
}
