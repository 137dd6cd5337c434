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

    /// Whether any that was added within reach of a point passes. Some more are tried.
    #[inline]
    pub fn any_near(&self, point: Point, reach: f64, mut passes: impl FnMut(&T) -> bool) -> bool {
        let (left, top) = self.latest.place(point - (reach, reach));
        let (right, bottom) = self.latest.place(point + (reach, reach));
        for y in top..bottom + 1 {
            for mut link in self.latest.values.row(y)[left..right + 1].iter().copied() {
                while let Some((item, earlier)) = self.entries.get((link as usize).wrapping_sub(1))
                {
                    if passes(item) {
                        return true;
                    }
                    link = *earlier;
                }
            }
        }
        false
    }

    #[inline]
    pub fn each_near(&self, point: Point, reach: f64, mut visit: impl FnMut(&T)) {
        self.any_near(point, reach, |item| {
            visit(item);
            false
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(256))]

        #[test]
        fn each_within_reach_is_visited_once(
            points in prop::collection::vec((-5.0..25.0, -5.0..25.0), 1..60),
        ) {
            let points = Vec::from_iter(points.into_iter().map(Point::from));
            let mut buckets = Buckets::new(Rect::new(0.0, 0.0, 20.0, 20.0), 4.0);
            points.iter().enumerate().for_each(|(k, &it)| buckets.add(it, k));
            let mut visits = vec![0; points.len()];
            buckets.each_near(points[0], 4.0, |&k| visits[k] += 1);
            for (point, visits) in points.iter().zip(visits) {
                prop_assert!(visits == 1 || visits == 0 && point.distance(points[0]) > 4.0);
            }
        }
    }
}
