//! Tells quickly whether a point of the page lies within some rings.

use kurbo::Rect;

use super::Point;
use super::polyline::crossings;

/// However close the rows are asked to be, there are no more than this.
const MOST_ROWS: f64 = 20_000.0;

/// Exact along each of its rows. A point is judged by the nearest one, by the even-odd rule.
pub(crate) struct Zone {
    top: f64,
    per_px: f64,
    /// For each row, where the rings cross it, from the left.
    rows: Vec<Vec<f32>>,
    /// Of all that it contains, unless that is nothing.
    pub bounds: Option<Rect>,
}

impl Zone {
    pub fn new<'r>(
        rings: impl IntoIterator<Item = &'r Vec<Point>>,
        frame: Rect,
        pitch: f64,
    ) -> Self {
        let count = (frame.height() / pitch).ceil().min(MOST_ROWS);
        let (per_px, mut rows) = (count / frame.height(), vec![Vec::new(); count as usize]);
        let in_rows = |at: Point| Point::new(at.x, (at.y - frame.y0) * per_px - 0.5);
        let mut bounds = None::<Rect>;
        for (number, x) in crossings(rings, in_rows) {
            if let Some(row) = rows.get_mut(number as usize) {
                row.push(x as f32);
                let [top, bottom] = [number, number + 1].map(|it| frame.y0 + it as f64 / per_px);
                let own = Rect::new(x, top, x, bottom);
                bounds = Some(bounds.map_or(own, |it| it.union(own)));
            }
        }
        Self {
            top: frame.y0,
            per_px,
            rows,
            bounds,
        }
    }

    #[inline]
    pub fn contains(&self, point: Point) -> bool {
        let row = self
            .rows
            .get(((point.y - self.top) * self.per_px) as u32 as usize);
        let is_odd = |row: &Vec<f32>| row.partition_point(|&x| x < point.x as f32) % 2 == 1;
        point.y >= self.top && row.is_some_and(is_odd)
    }
}

#[cfg(test)]
mod tests {
    use kurbo::Shape;
    use proptest::prelude::*;

    use super::*;
    use crate::base::geom::polyline::sides;

    proptest! {
        #![proptest_config(crate::base::seeded(256))]

        #[test]
        fn on_its_rows_it_agrees_with_the_winding_number(
            ring in prop::collection::vec((0.0..50.0, 0.0..50.0), 3..12),
            x in 0.0..50.0,
            row in 0..100,
        ) {
            let ring: Vec<Point> = ring.into_iter().map(Point::from).collect();
            let point = Point::new(x, f64::from(row) / 2.0 + 0.25);
            let lines = sides(&ring, true).map(|[a, b]| kurbo::Line::new(a, b).into());
            let winding = kurbo::BezPath::from_path_segments(lines).winding(point);
            let zone = Zone::new([&ring], Rect::new(0.0, 0.0, 50.0, 50.0), 0.5);
            prop_assert_eq!(zone.contains(point), winding % 2 != 0);
            prop_assert!(!zone.contains(point) || zone.bounds.unwrap().inset(1e-4).contains(point));
        }
    }
}
