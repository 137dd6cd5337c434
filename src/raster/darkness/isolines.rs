//! Lines through a grid of samples, square by square (marching squares).

use crate::base::geom::{Joints, Point};
use crate::base::order::sort_by_key;

/// A line's way through one square, with the greater values on one side. It enters and leaves by
/// the sides that have these numbers.
#[derive(Clone, Copy)]
pub(super) struct Passage {
    pub sides: [u32; 2],
    pub points: [Point; 2],
}

/// The corners of the square at (x, y), going round it.
pub(super) fn corners(x: usize, y: usize) -> [(usize, usize); 4] {
    [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]
}

/// The passages through a square whose corners are `inside` or not. `cross` finds the place between
/// a corner that is and one that is not.
pub(super) fn passages(
    (x, y): (usize, usize),
    width: usize,
    inside: [bool; 4],
    cross: impl Fn(usize, usize) -> Point,
) -> impl Iterator<Item = Passage> {
    let number = move |side: usize| {
        let (x, y) = [(x, y), (x + 1, y), (x, y + 1), (x, y)][side];
        (2 * (y * width + x) + side % 2) as u32
    };
    let entries = (0..4).filter(move |&side| !inside[side] && inside[(side + 1) % 4]);
    entries.filter_map(move |entry| {
        let exit = (1..4)
            .map(|step| (entry + step) % 4)
            .find(|side| !inside[(side + 1) % 4])?;
        Some(Passage {
            sides: [number(entry), number(exit)],
            points: [cross((entry + 1) % 4, entry), cross(exit, (exit + 1) % 4)],
        })
    })
}

/// The lines that the passages make. One that closes ends with its first point again.
pub(super) fn link(mut passages: Vec<Passage>) -> Vec<Vec<Point>> {
    sort_by_key(&mut passages, |it| it.sides[0]);
    let (sides, mut lines) = (
        Vec::from_iter(passages.iter().map(|it| it.sides)),
        Vec::new(),
    );
    Joints::head_to_tail(&sides).chains(|entries, _| {
        let exits = entries.iter().map(|end| passages[end / 2].points[1]);
        lines.push(
            [passages[entries[0] / 2].points[0]]
                .into_iter()
                .chain(exits)
                .collect(),
        )
    });
    lines
}
