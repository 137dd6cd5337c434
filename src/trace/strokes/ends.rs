//! Which ends of strokes meet no other.

use kurbo::Rect;

use crate::base::geom::Cells;
use crate::base::stroke::Stroke;

/// In place of a stroke's number.
const SEVERAL: u32 = u32::MAX;

/// For each stroke, its first and its last. One at the frame is not free, nor is one with a stroke that
/// `counts` in the next cell of this `side`.
pub(super) fn free_ends<'s>(
    strokes: impl Iterator<Item = &'s Stroke> + Clone,
    counts: impl Fn(&Stroke) -> bool,
    frame: Rect,
    side: f64,
) -> Vec<[bool; 2]> {
    let mut ink = Cells::<u32>::new(frame, side);
    for (stroke, number) in strokes.clone().zip(1..).filter(|it| counts(it.0)) {
        for point in stroke.walk(ink.side()) {
            let cell = ink.at(point);
            *cell = if [0, number].contains(cell) {
                number
            } else {
                SEVERAL
            };
        }
    }
    let free = |(stroke, number): (&Stroke, u32)| {
        [stroke.points[0], stroke.points[stroke.points.len() - 1]].map(|end| {
            let is_alone = || ink.around(end, 1).all(|it| [0, number].contains(&it));
            !stroke.closed && frame.inset(-side / 2.0).contains(end) && is_alone()
        })
    };
    strokes.zip(1..).map(free).collect()
}
