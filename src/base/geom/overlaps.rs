//! Finds where segments on the page run along earlier ones.
//!
//! A segment is held against what was kept of those before it, not against all of them: a fan of
//! close lines then thins out, and does not vanish. Threads share the page in bands.

use std::ops::Range;

use kurbo::{Rect, Vec2};

use super::{Point, Span, Spans};
use crate::base::order::sort_by_key;
use crate::base::parallel;

/// Cells along the frame's long side, and rows of them in a band.
const CELLS: f64 = 400.0;
const ROWS: usize = 8;
/// Runs in one task.
const BATCH: usize = 2048;
const NONE: u32 = u32::MAX;

/// When two segments are one.
#[derive(Clone, Copy)]
pub(crate) struct Likeness {
    /// In pixels.
    pub distance: f64,
    /// Of the widest angle between them.
    pub sine: f32,
    /// They also have to point the same way.
    pub directed: bool,
}

/// A segment, and a number that those it can run along share.
pub(crate) type Run = ([Point; 2], u32);

/// Calls `keep`, in order, with each part of each run that lies along no earlier one.
pub(crate) fn uncovered(
    runs: &[Run],
    frame: Rect,
    likeness: Likeness,
    mut keep: impl FnMut(usize, Span),
) {
    let cell = frame.width().max(frame.height()) / CELLS;
    let page = Page {
        origin: frame.origin(),
        cell,
        per_cell: 1.0 / cell,
        columns: (frame.width() / cell) as usize + 1,
        likeness,
    };
    let mut bands = vec![Vec::new(); (frame.height() / cell) as usize / ROWS + 1];
    let last = bands.len() - 1;
    for (index, ([a, b], _)) in runs.iter().enumerate() {
        let [top, bottom] = [
            a.y.min(b.y) - likeness.distance,
            a.y.max(b.y) + likeness.distance,
        ]
        .map(|y| (page.row(y) / ROWS).min(last));
        bands[top..=bottom]
            .iter_mut()
            .for_each(|band| band.push(index as u32));
    }
    let search = |(band, members): (usize, &Vec<u32>)| {
        Grid::default().search(&page, band * ROWS, members, runs)
    };
    let cuts = parallel::map(bands.iter().enumerate(), search);
    let left = |first: usize| {
        what_is_left(
            runs,
            first..runs.len().min(first + BATCH),
            &cuts,
            likeness.distance,
        )
    };
    let left = parallel::map((0..runs.len()).step_by(BATCH), left);
    (left.into_iter().flatten()).for_each(|(index, span)| keep(index, span));
}

/// The parts of some of the runs that no band has cut. The cuts of each band are in the order of the runs.
fn what_is_left(
    runs: &[Run],
    some: Range<usize>,
    bands: &[Vec<(u32, Span)>],
    gap: f64,
) -> Vec<(usize, Span)> {
    let mut cuts = Vec::new();
    for band in bands {
        let [from, to] =
            [some.start, some.end].map(|end| band.partition_point(|it| (it.0 as usize) < end));
        cuts.extend(&band[from..to]);
    }
    sort_by_key(&mut cuts, |&(index, _): &(u32, Span)| index);
    let (mut cuts, mut left) = (cuts.iter().peekable(), Spans::default());
    let mut parts = Vec::with_capacity(some.len());
    for index in some {
        let [a, b] = runs[index].0;
        left.reset(Span::WHOLE);
        while let Some((_, cut)) = cuts.next_if(|cut| cut.0 as usize == index) {
            left.remove(*cut, gap / a.distance(b));
        }
        parts.extend(left.iter().map(|&span| (index, span)));
    }
    parts
}

struct Page {
    origin: Point,
    cell: f64,
    per_cell: f64,
    columns: usize,
    likeness: Likeness,
}

impl Page {
    fn row(&self, y: f64) -> usize {
        ((y - self.origin.y) * self.per_cell) as u32 as usize
    }

    fn column(&self, x: f64) -> usize {
        (((x - self.origin.x) * self.per_cell) as u32 as usize).min(self.columns - 1)
    }

    /// Visits the cells, of the band from row `first`, that come within `reach` of a segment.
    #[inline]
    fn cells(&self, first: usize, [a, b]: [Point; 2], reach: f64, mut visit: impl FnMut(usize)) {
        let (top, bottom) = (
            self.row(a.y.min(b.y) - reach),
            self.row(a.y.max(b.y) + reach),
        );
        for row in top.max(first)..(bottom + 1).min(first + ROWS) {
            let (mut from, mut to) = (a.x, b.x);
            if top != bottom && (a.x - b.x).abs() > self.cell && a.y != b.y {
                let x_at = |y: f64| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
                let y = self.origin.y + row as f64 * self.cell;
                (from, to) = (x_at(y - reach), x_at(y + self.cell + reach));
            }
            let start = (row - first) * self.columns;
            (start + self.column(from.min(to) - reach)
                ..start + self.column(from.max(to) + reach) + 1)
                .for_each(&mut visit);
        }
    }
}

/// What has been kept in one band.
#[derive(Default)]
struct Grid {
    /// For each cell, the latest of a list of entries.
    latest: Vec<u32>,
    entries: Vec<Entry>,
    kept: Vec<Kept>,
    left: Spans,
}

struct Entry {
    /// That of the kept segment, which rules most of them out.
    direction: [f32; 2],
    kept: u32,
    earlier: u32,
}

struct Kept {
    start: Point,
    direction: Vec2,
    length: f64,
    key: u32,
}

impl Grid {
    /// The parts of these runs that are to go.
    fn search(
        mut self,
        page: &Page,
        first: usize,
        members: &[u32],
        runs: &[Run],
    ) -> Vec<(u32, Span)> {
        if !members.is_empty() {
            self.latest = vec![NONE; ROWS * page.columns];
        }
        let mut cuts = Vec::new();
        for &index in members {
            let ([a, b], key) = runs[index as usize];
            let length = (b - a).hypot2().sqrt();
            if length == 0.0 {
                continue;
            }
            let own = Kept {
                start: a,
                direction: (b - a) / length,
                length,
                key,
            };
            let direction = [own.direction.x as f32, own.direction.y as f32];
            self.left.reset(Span::WHOLE);
            page.cells(first, [a, b], page.likeness.distance, |cell| {
                let mut next = if self.left.is_empty() {
                    NONE
                } else {
                    self.latest[cell]
                };
                while let Some(entry) = self.entries.get(next as usize) {
                    next = entry.earlier;
                    if (entry.direction[0] * direction[1] - entry.direction[1] * direction[0]).abs()
                        <= page.likeness.sine
                        && let Some(cut) = own.along(&self.kept[entry.kept as usize], page.likeness)
                        && self.left.remove(cut, page.likeness.distance / length)
                    {
                        cuts.push((index, cut));
                    }
                }
            });
            for span in self.left.iter() {
                let (ends, kept) = (
                    [a.lerp(b, span.from), a.lerp(b, span.to)],
                    self.kept.len() as u32,
                );
                self.kept.push(Kept {
                    start: ends[0],
                    length: length * span.length(),
                    ..own
                });
                page.cells(first, ends, 0.0, |cell| {
                    let earlier =
                        std::mem::replace(&mut self.latest[cell], self.entries.len() as u32);
                    self.entries.push(Entry {
                        direction,
                        kept,
                        earlier,
                    });
                });
            }
        }
        cuts
    }
}

impl Kept {
    /// The part of this segment that lies along another. One that only follows on has none.
    #[inline]
    fn along(&self, other: &Self, likeness: Likeness) -> Option<Span> {
        let (offset, cosine) = (
            self.start - other.start,
            self.direction.dot(other.direction),
        );
        let start = other.direction.cross(offset);
        let end = start + other.direction.cross(self.direction) * self.length;
        let reach = likeness.distance;
        if start.min(end) >= reach
            || start.max(end) <= -reach
            || self.key != other.key
            || likeness.directed && cosine < 0.0
        {
            return None;
        }
        let from = other.direction.dot(offset);
        let to = from + cosine * self.length;
        let mut shared = Span::WHOLE;
        for limit in [
            [from, to],
            [other.length - from, other.length - to],
            [reach - start, reach - end],
            [reach + start, reach + end],
        ] {
            shared = shared.overlap(Span::WHOLE.where_positive(limit)?)?;
        }
        (shared.length() * self.length > reach.min(self.length.min(other.length) / 2.0))
            .then_some(shared)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(8))]

        /// On a lattice, where many run along each other, and more of them than one task takes.
        #[test]
        fn runs_with_other_numbers_have_no_say(ends in prop::collection::vec((prop::array::uniform4(0..7_u8), 0..4_u32), 2 * BATCH + 5)) {
            let point = |x: u8, y: u8| Point::new(f64::from(x) * 15.0, f64::from(y) * 15.0);
            let runs = Vec::from_iter(ends.iter().map(|&([a, b, c, d], key)| ([point(a, b), point(c, d)], key)));
            let kept = |runs: &[Run], key: u32| {
                let (mut kept, likeness) = (Vec::new(), Likeness { distance: 0.1, sine: 0.1, directed: false });
                uncovered(runs, Rect::new(0.0, 0.0, 100.0, 100.0), likeness, |index, span| {
                    kept.extend((runs[index].1 == key).then_some((runs[index].0, span.from, span.to)));
                });
                kept
            };
            for key in 0..4 {
                let own = Vec::from_iter(runs.iter().copied().filter(|it| it.1 == key));
                let alone = kept(&own, key);
                prop_assert!(!alone.is_empty() && alone.len() < own.len());
                prop_assert_eq!(alone, kept(&runs, key));
            }
        }
    }
}
