//! From the page's pixels to the file's millimetres, in which y runs up.

use crate::base::geom::Point;
use crate::draw::marks::Drawing;
use crate::draw::style::PX_PER_MM;

#[derive(Clone, Copy)]
pub struct Space {
    origin: Point,
    pub page: kurbo::Size,
    px_per_mm: f64,
}

impl Space {
    pub fn of(drawing: &Drawing) -> Self {
        Self {
            origin: drawing.origin,
            page: drawing.page.size(),
            px_per_mm: PX_PER_MM * drawing.page.density(),
        }
    }

    pub fn length(self, px: f64) -> f64 {
        px / self.px_per_mm
    }

    pub fn place(self, point: Point) -> [f64; 2] {
        [point.x - self.origin.x, self.origin.y - point.y].map(|px| self.length(px))
    }

    /// The page's lower left and upper right.
    pub fn corners(self) -> [[f64; 2]; 2] {
        [(0.0, self.page.height), (self.page.width, 0.0)].map(|it| self.place(it.into()))
    }
}
