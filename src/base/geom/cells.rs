//! A value for each small square of the page, such as the ink that has been laid there.

use glam::Vec2;
use kurbo::Rect;

use super::{Image, Point, polyline};

/// However small the cells are asked to be, there are no more than this along a side.
const MOST_CELLS: f64 = 6000.0;

/// Points beyond the frame count as on its edge.
#[derive(Clone)]
pub(crate) struct Cells<T> {
    pub values: Image<T>,
    origin: Point,
    per_px: f64,
}

impl<T: Copy + Default + Send + Sync> Cells<T> {
    pub fn new(frame: Rect, side: f64) -> Self {
        let per_px = side.recip().min(MOST_CELLS / frame.size().max_side());
        let [width, height] =
            [frame.width(), frame.height()].map(|px| ((px * per_px) as usize + 1).max(2));
        Self {
            values: Image::new(width, height),
            origin: frame.origin(),
            per_px,
        }
    }

    /// Of one cell, in pixels.
    pub fn side(&self) -> f64 {
        self.per_px.recip()
    }

    #[inline]
    pub(super) fn place(&self, point: Point) -> (usize, usize) {
        let (at, Image { width, height, .. }) = ((point - self.origin) * self.per_px, &self.values);
        (
            (at.x as u32 as usize).min(width - 1),
            (at.y as u32 as usize).min(height - 1),
        )
    }

    #[inline]
    pub fn get(&self, point: Point) -> T {
        let (x, y) = self.place(point);
        self.values.get(x, y)
    }

    #[inline]
    pub fn at(&mut self, point: Point) -> &mut T {
        let (x, y) = self.place(point);
        self.values.get_mut(x, y)
    }

    /// The cells that lie within `reach` cells of a point's own.
    pub fn around(&self, point: Point, reach: usize) -> impl Iterator<Item = T> {
        let ((x, y), values) = (self.place(point), &self.values);
        let rows = y.saturating_sub(reach)..(y + reach + 1).min(values.height);
        rows.flat_map(move |row| {
            let across = (reach * (reach + 1) - row.abs_diff(y).pow(2)).isqrt();
            let columns = x.saturating_sub(across)..(x + across + 1).min(values.width);
            values.row(row)[columns].iter().copied()
        })
    }
}

impl Cells<f32> {
    /// Adds to each cell the share of it that a line of this width covers.
    pub fn cover(&mut self, points: &[Point], closed: bool, width: f64) {
        let (step, share) = (self.side() / 2.0, width * self.per_px * self.per_px);
        polyline::walk(points, closed, step).reduce(|a, b| {
            // Over the four cells round it, or a line near an axis would go in steps.
            let corner = a.midpoint(b) - kurbo::Vec2::splat(self.side() / 2.0);
            let at = (corner - self.origin) * self.per_px;
            let (beyond, ink) = (at - at.floor(), a.distance(b) * share);
            for (x, across) in [(0.0, 1.0 - beyond.x), (self.side(), beyond.x)] {
                for (y, down) in [(0.0, 1.0 - beyond.y), (self.side(), beyond.y)] {
                    *self.at(corner + (x, y)) += (ink * across * down) as f32;
                }
            }
            b
        });
    }

    /// Over the nine cells round a point.
    pub fn mean(&self, point: Point) -> f32 {
        self.around(point, 1).sum::<f32>() / 9.0
    }

    /// The value between the middles of cells.
    pub fn between(&self, point: Point) -> f32 {
        let at = (point - self.origin) * self.per_px;
        let last = Vec2::new(self.values.width as f32, self.values.height as f32) - 1.01;
        self.values.at((Vec2::new(at.x as f32, at.y as f32) - 0.5)
            .max(Vec2::ZERO)
            .min(last))
    }
}
