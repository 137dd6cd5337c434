//! Lines through a grid of samples, square by square (marching squares).

use crate::base::geom::Point;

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
    passages.sort_unstable_by_key(|it| it.sides[0]);
    let after = |it: &Passage| {
        passages
            .binary_search_by_key(&it.sides[1], |next| next.sides[0])
            .ok()
    };
    let next: Vec<Option<usize>> = passages.iter().map(after).collect();
    let (mut is_first, mut used) = (vec![true; next.len()], vec![false; next.len()]);
    next.iter()
        .flatten()
        .for_each(|&index| is_first[index] = false);
    let mut lines = Vec::new();
    for start in (0..next.len())
        .filter(|&it| is_first[it])
        .chain(0..next.len())
    {
        let way = std::iter::successors(Some(start), |&at| next[at]);
        let way = way.take_while(|&at| !std::mem::replace(&mut used[at], true));
        let mut points: Vec<Point> = way.map(|at| passages[at].points[1]).collect();
        if !points.is_empty() {
            points.insert(0, passages[start].points[0]);
            lines.push(points);
        }
    }
    lines
}
