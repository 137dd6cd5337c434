//! The shape of an image about one place, from a quadratic fitted to nine samples.

use glam::Vec2;

use super::crest::across;
use super::grid::SIGMA;
use crate::base::geom::Image;

/// From one of the nine samples to the next.
const SPACING: usize = (1.5 * SIGMA) as usize;

/// Curvatures are multiplied by σ², so that they are in grey levels.
#[derive(Clone, Copy)]
pub struct Valley {
    /// The greater principal curvature, and the other.
    pub across: f32,
    pub along: f32,
    /// Of unit length, either way along the floor.
    pub direction: Vec2,
    /// From the place to the nearest point of the floor.
    pub to_floor: Vec2,
    /// The radius of the level line where it crosses the floor: small in a narrow valley, and the
    /// distance from the centre in a round pit.
    pub bluntness: f32,
    pub value: f32,
}

impl Valley {
    #[inline]
    pub fn at_sample(image: &Image, x: usize, y: usize, least: f32) -> Option<Self> {
        let row = |y: usize| {
            let row = &image.row(y)[x - SPACING..][..=2 * SPACING];
            [row[0], row[SPACING], row[2 * SPACING]]
        };
        Self::fit([row(y - SPACING), row(y), row(y + SPACING)], least)
    }

    /// The places 3σ to either side of a point of the floor.
    pub fn banks(&self, floor: Vec2) -> [Vec2; 2] {
        [-3.0, 3.0].map(|sigmas| floor + self.direction.perp() * sigmas * SIGMA)
    }

    /// `None` unless it curves upwards by more than `least`. On a 3×3 grid the least-squares matrix
    /// comes down to sums of rows and of columns.
    #[inline]
    fn fit([[a, b, c], [d, e, f], [g, h, i]]: [[f32; 3]; 3], least: f32) -> Option<Self> {
        let (left, centre, right) = (a + d + g, b + e + h, c + f + i);
        let (top, middle, bottom) = (a + b + c, d + e + f, g + h + i);
        let (xx, yy) = (
            (left + right - 2.0 * centre) / 3.0,
            (top + bottom - 2.0 * middle) / 3.0,
        );
        let xy = (a + i - c - g) / 4.0;
        let (mean, half) = ((xx + yy) / 2.0, (xx - yy) / 2.0);
        let spread = (half * half + xy * xy).sqrt();
        let scale = (SIGMA / SPACING as f32).powi(2);
        if (mean + spread) * scale <= least {
            return None;
        }
        let normal = across([xx, xy, yy])?;
        let slope = Vec2::new(right - left, bottom - top) / 6.0;
        Some(Self {
            across: (mean + spread) * scale,
            along: (mean - spread) * scale,
            direction: normal.perp(),
            to_floor: normal * (-slope.dot(normal) / (mean + spread) * SPACING as f32),
            bluntness: slope.perp_dot(normal).abs() / (mean + spread) * SPACING as f32,
            value: e,
        })
    }
}
