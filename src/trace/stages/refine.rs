//! Cuts stretches where something about their sides changes.

use crate::base::geom::{Span, Spans};
use crate::base::parallel;
use crate::visibility::{Batches, BySide, LineSide, Slicer, Stretch, ViewBvh};

/// `find` adds the spans of a stretch along which something holds on one side, or gives up, and
/// `mark` records that on the pieces.
pub(super) fn refine(
    stretches: &mut Batches<Stretch>,
    bvh: &ViewBvh,
    find: impl Fn(&mut Slicer, &Stretch, LineSide, &mut Spans) -> Option<()> + Sync,
    mark: impl Fn(&mut Stretch, LineSide) + Sync,
) {
    parallel::each(stretches, |stretches| {
        let (mut slicer, mut spans) = (Slicer::new(bvh), BySide::<Spans>::default());
        let (mut cuts, mut more) = (Vec::new(), Vec::new());
        for stretch in stretches.iter_mut() {
            cuts.clear();
            for side in LineSide::BOTH {
                spans[side].clear();
                find(&mut slicer, stretch, side, &mut spans[side]);
                cuts.extend(spans[side].iter().flat_map(|span| [span.from, span.to]));
            }
            cuts.retain(|&t| t > 0.0 && t < 1.0);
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
                let holds = |&side: &LineSide| spans[side].contains(span.at(0.5));
                (LineSide::BOTH.into_iter().filter(holds)).for_each(|side| mark(&mut piece, side));
                if index == 0 {
                    *stretch = piece
                } else {
                    more.push(piece)
                }
            }
        }
        stretches.append(&mut more);
    });
}
