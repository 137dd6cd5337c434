//! A value that is spread over each smooth surface, and never past its edges. It changes so gently that
//! a few samples hold it.

use glam::{Vec2, Vec4};

use crate::base::geom::{Image, Partition};
use crate::base::parallel;
use crate::raster::relief::Relief;

/// It is kept at every so many samples.
const STEP: usize = 4;

pub(super) struct Broad<'r> {
    relief: &'r Relief,
    values: Image<Vec4>,
    /// Whether it spreads to the next, across and down.
    links: Image<[bool; 2]>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    /// In samples of the buffer: its own, and that of the largest that it borders on.
    pub area: f32,
    pub beside: f32,
    pub mean: Vec4,
}

impl Patch {
    fn add(&mut self, value: Vec4) {
        self.area += (STEP * STEP) as f32;
        self.mean += (value - self.mean) * (STEP * STEP) as f32 / self.area;
    }
}

impl<'r> Broad<'r> {
    /// `own` gives the value at a sample of the buffer, and whether it spreads.
    pub fn new<M>(
        relief: &'r Relief,
        memory: impl Fn() -> M + Sync,
        own: impl Fn(&mut M, usize, usize) -> Option<(Vec4, bool)> + Sync,
    ) -> Self {
        let size = relief.grid.size().map(|it| it.div_ceil(STEP));
        let given = Image::from_fn(size, memory, |memory, x, y| own(memory, x * STEP, y * STEP));
        let spreads = |x: usize, y: usize| x < size[0] && y < size[1] && given.get(x, y).1;
        let link = |x: usize, y: usize, right: usize, down: usize| {
            let at = |k: usize| relief.at(x * STEP + k * right, y * STEP + k * down);
            let step = |here, k| at(k).filter(|&next| relief.joins(here, next));
            spreads(x + right, y + down)
                && at(0)
                    .and_then(|first| (1..=STEP).try_fold(first, step))
                    .is_some()
        };
        let links = |(): &mut (), x, y| spreads(x, y).then(|| [link(x, y, 1, 0), link(x, y, 0, 1)]);
        Self {
            relief,
            values: Image::from_fn(size, || (), |(), x, y| Some(given.get(x, y).0)),
            links: Image::from_fn(size, || (), links),
        }
    }

    /// Each part by its own reach, in samples: a recursive filter that stops at edges (Gastal and
    /// Oliveira, 2011), both ways along each axis.
    pub fn spread(&mut self, reach: Vec4) {
        let (share, links) = ((-(STEP as f32) / reach).exp(), &self.links);
        let pass = |from: Vec4, to: &mut Vec4, is_linked: bool| {
            if is_linked {
                *to += (from - *to) * share;
            }
        };
        parallel::each(self.values.bands(), |rows| {
            for (y, row) in rows {
                let (links, pairs) = (links.row(y), 1..row.len());
                pairs
                    .clone()
                    .for_each(|x| pass(row[x - 1], &mut row[x], links[x - 1][0]));
                pairs
                    .rev()
                    .for_each(|x| pass(row[x], &mut row[x - 1], links[x - 1][0]));
            }
        });
        for y in 0..links.height - 1 {
            let pairs = self.values.two_rows(y).zip(links.row(y));
            pairs.for_each(|((own, below), it)| pass(*own, below, it[1]));
        }
        for y in (0..links.height - 1).rev() {
            let pairs = self.values.two_rows(y).zip(links.row(y));
            pairs.for_each(|((own, below), it)| pass(*below, own, it[1]));
        }
    }

    /// Gives each value anew, from itself and its sample of the buffer.
    pub fn change(&mut self, to: impl Fn(Vec4, usize, usize) -> Vec4) {
        for (y, row) in self.values.bands().flatten() {
            for (x, value) in row.iter_mut().enumerate() {
                *value = to(*value, x * STEP, y * STEP);
            }
        }
    }

    /// Gives each value anew, from itself and its *patch*: all that is linked to it and on the same `side`.
    pub fn by_patch<T: From<Vec4> + Into<Vec4>>(
        &mut self,
        side: impl Fn(T) -> bool,
        to: impl Fn(T, &Patch) -> T,
    ) {
        let (width, count) = (self.links.width, self.links.width * self.links.height);
        let (values, mut partition, mut borders) =
            (self.values.all_mut(), Partition::new(count), Vec::new());
        for (own, links) in (0..self.links.height)
            .flat_map(|y| self.links.row(y))
            .enumerate()
        {
            for (next, _) in [own + 1, own + width]
                .into_iter()
                .zip(links)
                .filter(|it| *it.1)
            {
                match side(values[own].into()) == side(values[next].into()) {
                    true => partition.join(own as u32, next as u32),
                    false => borders.extend([[own, next], [next, own]]),
                }
            }
        }
        let (groups, mut patches) = (partition.into_groups(), vec![Patch::default(); count]);
        for (&value, &group) in values.iter().zip(&groups) {
            patches[group as usize].add(value);
        }
        for [own, next] in borders.into_iter().map(|it| it.map(|k| groups[k] as usize)) {
            patches[own].beside = patches[own].beside.max(patches[next].area);
        }
        for (value, &group) in values.iter_mut().zip(&groups) {
            *value = to((*value).into(), &patches[group as usize]).into();
        }
    }

    /// At a sample of the buffer, from those round it that lie on its surface. A sliver may have none.
    #[inline]
    pub fn at(&self, x: usize, y: usize) -> Option<Vec4> {
        let (relief, left, top) = (self.relief, x / STEP, y / STEP);
        let here = relief.at(x, y)?;
        let is_near = |x: usize, y: usize| {
            x < self.links.width
                && y < self.links.height
                && relief
                    .at(x * STEP, y * STEP)
                    .is_some_and(|it| relief.joins(here, it))
        };
        let is_whole = self.links.get(left, top) == [true; 2]
            && self.links.get(left + 1, top)[1]
            && self.links.get(left, top + 1)[0];
        let beyond = Vec2::new((x % STEP) as f32, (y % STEP) as f32) / STEP as f32;
        let (mut sum, mut total) = (Vec4::ZERO, 0.0);
        for (x, across) in [(left, 1.0 - beyond.x), (left + 1, beyond.x)] {
            for (y, down) in [(top, 1.0 - beyond.y), (top + 1, beyond.y)] {
                if is_whole || is_near(x, y) {
                    // One with no share of its own may be the only one.
                    let share = across * down + 1e-4;
                    (sum, total) = (sum + self.values.get(x, y) * share, total + share);
                }
            }
        }
        (total > 0.0).then(|| sum / total)
    }
}
