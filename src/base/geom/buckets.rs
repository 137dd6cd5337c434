//! Lists of things, by the square of the page that they are in.

use kurbo::Rect;

use super::{Cells, Point};

pub(crate) struct Buckets<T> {
    /// For each square, one more than the index of its latest entry.
    latest: Cells<u32>,
    /// Each with the same for the one before it.
    entries: Vec<(T, u32)>,
}

impl<T> Buckets<T> {
    pub fn new(frame: Rect, side: f64) -> Self {
        Self {
            latest: Cells::new(frame, side),
            entries: Vec::new(),
        }
    }

    pub fn add(&mut self, point: Point, item: T) {
        let earlier = std::mem::replace(self.latest.at(point), self.entries.len() as u32 + 1);
        self.entries.push((item, earlier));
    }

    /// All that were added within a square's side of a point, and some more.
    #[inline]
    pub fn near(&self, point: Point) -> impl Iterator<Item = &T> {
        let entry = |link: u32| self.entries.get((link as usize).wrapping_sub(1));
        let list = move |link| std::iter::successors(entry(link), move |it| entry(it.1));
        self.latest.around(point, 1).flat_map(list).map(|it| &it.0)
    }
}
