//! Cuts stretches where something about their sides changes.

use rayon::prelude::*;

use super::BATCHES_A_TASK;
use crate::base::geom::{Span, Spans};
use crate::visibility::{Batches, BySide, LineSide, Stretch};

/// `find` adds the spans of a stretch along which something holds on one side, and `mark` records
/// that on the pieces. `scratch` makes what `find` reuses.
pub(super) fn refine<'l, T>(
    stretches: &mut Batches<Stretch<'l>>,
    scratch: impl Fn() -> T + Sync + Send,
    find: impl Fn(&mut T, &Stretch, LineSide, &mut Spans) + Sync,
    mark: impl Fn(&mut Stretch, LineSide) + Sync,
) {
    let start = || (scratch(), BySide::default(), Vec::new(), Vec::new());
    stretches
        .par_iter_mut()
        .with_max_len(BATCHES_A_TASK)
        .for_each_init(
            start,
            |(scratch, spans, cuts, more): &mut (T, BySide<Spans>, Vec<f64>, Vec<Stretch<'l>>),
             stretches| {
                for stretch in stretches.iter_mut() {
                    for side in LineSide::BOTH {
                        spans[side].clear();
                        find(scratch, stretch, side, &mut spans[side]);
                    }
                    cuts.clear();
                    cuts.extend(
                        spans
                            .0
                            .iter()
                            .flat_map(|spans| spans.iter().flat_map(|span| [span.from, span.to]))
                            .filter(|&t| t > 0.0 && t < 1.0),
                    );
                    cuts.extend([0.0, 1.0]);
                    cuts.sort_unstable_by(f64::total_cmp);
                    cuts.dedup();
                    let whole = *stretch;
                    for (index, ends) in cuts.windows(2).enumerate() {
                        let span = Span::new(ends[0], ends[1]);
                        let mut piece = if span == Span::WHOLE {
                            whole
                        } else {
                            whole.part(span)
                        };
                        LineSide::BOTH
                            .into_iter()
                            .filter(|&side| spans[side].contains(span.at(0.5)))
                            .for_each(|side| mark(&mut piece, side));
                        if index == 0 {
                            *stretch = piece
                        } else {
                            more.push(piece)
                        }
                    }
                }
                stretches.append(more);
            },
        );
}
