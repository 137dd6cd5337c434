//! A value for each small square of the page.

use kurbo::Rect;

use super::Point;

/// However small the cells are asked to be, there are no more than this along a side.
const MOST_CELLS: f64 = 6000.0;

/// Points beyond the frame count as on its edge.
pub(crate) struct Cells<T> {
    values: Vec<T>,
    origin: Point,
    size: [usize; 2],
    per_px: f64,
}

impl<T: Copy + Default> Cells<T> {
    pub fn new(frame: Rect, side: f64) -> Self {
        let per_px = side.recip().min(MOST_CELLS / frame.size().max_side());
        let size = [frame.width(), frame.height()].map(|px| (px * per_px) as usize + 1);
        Self {
            values: vec![T::default(); size[0] * size[1]],
            origin: frame.origin(),
            size,
            per_px,
        }
    }

    /// Of one cell, in pixels.
    pub fn side(&self) -> f64 {
        self.per_px.recip()
    }

    fn place(&self, point: Point) -> [usize; 2] {
        let at = (point - self.origin) * self.per_px;
        [
            (at.x as usize).min(self.size[0] - 1),
            (at.y as usize).min(self.size[1] - 1),
        ]
    }

    pub fn at(&mut self, point: Point) -> &mut T {
        let [x, y] = self.place(point);
        &mut self.values[y * self.size[0] + x]
    }

    /// The cells that lie within `reach` cells of a point's own.
    pub fn around(&self, point: Point, reach: usize) -> impl Iterator<Item = T> {
        let ([x, y], [width, height]) = (self.place(point), self.size);
        let rows = y.saturating_sub(reach)..(y + reach + 1).min(height);
        rows.flat_map(move |row| {
            let across = (reach * (reach + 1) - row.abs_diff(y).pow(2)).isqrt();
            let columns = x.saturating_sub(across)..(x + across + 1).min(width);
            self.values[row * width..][columns].iter().copied()
        })
    }
}
