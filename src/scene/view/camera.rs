//! A camera placed in the scene and on the page.

use glam::{DMat4, DVec3, DVec4};
use kurbo::{Rect, Vec2};

use crate::base::geom::Point;
use crate::base::geom::tolerance::EDGE_ON_PLANE;

/// `right`, `up` and `back` are orthonormal, and the camera looks along `-back`.
#[derive(Clone, Copy)]
pub(crate) struct Camera {
    pub eye: DVec3,
    pub right: DVec3,
    pub up: DVec3,
    pub back: DVec3,
    pub perspective: bool,
    /// Pixels for each scene unit; in perspective, at a depth of 1.
    pub focal: f64,
    /// Where the camera's axis meets the page.
    pub centre: Point,
    /// The part of the page that is drawn on.
    pub frame: Rect,
    /// The nearest depth that is seen: finite, and positive in perspective.
    pub near: f64,
    /// The farthest depth that is seen, which may be infinite.
    pub far: f64,
}

impl Camera {
    /// How far ahead of the eye a point lies.
    pub fn depth(&self, point: DVec3) -> f64 {
        (self.eye - point).dot(self.back)
    }

    /// Whether it looks along an axis, in parallel, so that lengths across it are true.
    pub fn is_square_on(&self) -> bool {
        let is_along = |axis: &DVec3| self.back.cross(*axis).length() < EDGE_ON_PLANE;
        !self.perspective && DVec3::AXES.iter().any(is_along)
    }

    /// A direction of the world, along the page's axes. It is not scaled, and has no perspective.
    pub fn on_page(&self, way: DVec3) -> Vec2 {
        Vec2::new(way.dot(self.right), -way.dot(self.up))
    }

    /// How long a pixel is in the scene, at a point.
    pub fn pixel_at(&self, point: DVec3) -> f64 {
        match self.perspective {
            true => self.depth(point).max(self.near) / self.focal,
            false => self.focal.recip(),
        }
    }

    /// Where a point ahead of the camera falls on the page.
    pub fn project(&self, point: DVec3) -> Point {
        let offset = point - self.eye;
        let scale = if self.perspective {
            self.focal / self.depth(point)
        } else {
            self.focal
        };
        Point::new(
            self.centre.x + offset.dot(self.right) * scale,
            self.centre.y - offset.dot(self.up) * scale,
        )
    }

    /// The same as a matrix, to `(x w, y w, depth, w)`.
    pub fn matrix(&self) -> DMat4 {
        let along = |axis: DVec3| axis.extend(-axis.dot(self.eye));
        let depth = along(-self.back);
        let w = if self.perspective { depth } else { DVec4::W };
        let x = along(self.right) * self.focal + w * self.centre.x;
        let y = along(-self.up) * self.focal + w * self.centre.y;
        DMat4::from_cols(x, y, depth, w).transpose()
    }

    /// The point at `depth` that falls on `pixel`.
    pub fn unproject(&self, pixel: Point, depth: f64) -> DVec3 {
        let scale = if self.perspective { depth } else { 1.0 } / self.focal;
        let across = self.right * (pixel.x - self.centre.x) - self.up * (pixel.y - self.centre.y);
        self.eye + across * scale - self.back * depth
    }
}
