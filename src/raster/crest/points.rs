//! The points at which a line may pass.

use glam::{Vec2, Vec4};

use crate::base::geom::Image;

#[derive(Clone, Copy)]
pub struct Crest {
    pub at: Vec2,
    /// Of unit length, either way across the line.
    pub normal: Vec2,
    /// 1 where it is just plain enough for a long line.
    pub strength: f32,
    /// How the colour changes along the normal, for an edge. For a line or a groove, how it differs
    /// from what lies on both sides. One of them is of unit length, and the other zero.
    pub step: Vec4,
    pub ridge: Vec4,
    /// Of a painted line, a groove with two sides, or a fold.
    pub width: f32,
    /// How many times softer it is than a sharp one: by an image's magnification, or a fold's breadth.
    pub softness: f32,
    /// The usual strength of a texture round about.
    pub unrest: f32,
}

impl Crest {
    /// One of a fold or a valley. Those with another `sign` lie on other lines.
    pub fn of_form(at: Vec2, normal: Vec2, strength: f32, sign: f32) -> Self {
        Self {
            at,
            normal,
            strength,
            step: Vec4::ZERO,
            ridge: Vec4::X * sign,
            width: 0.0,
            softness: 1.0,
            unrest: 0.0,
        }
    }

    /// From -1 to 1: whether the two can lie on one line.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.step.dot(other.step) * self.normal.dot(other.normal).signum()
            + self.ridge.dot(other.ridge)
    }
}

/// Crests, at most one to a sample.
pub struct Crests {
    pub all: Vec<Crest>,
    /// One more than the index of each sample's crest.
    cells: Image<u32>,
}

impl Crests {
    pub fn new(crests: impl IntoIterator<Item = Crest>, [width, height]: [usize; 2]) -> Self {
        let (mut all, mut cells) = (Vec::new(), Image::new(width, height));
        for crest in crests {
            let cell = cells.get_mut((crest.at.x + 0.5) as usize, (crest.at.y + 0.5) as usize);
            if *cell == 0 {
                all.push(crest);
                *cell = all.len() as u32;
            }
        }
        Self { all, cells }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.cells.width, self.cells.height]
    }

    /// The greatest strength at a place or next to it.
    pub fn strength_near(&self, at: Vec2) -> f32 {
        self.near(at, 1)
            .map(|k| self.all[k].strength)
            .fold(0.0, f32::max)
    }

    /// The indices of those within so many samples of a place, each way.
    pub fn near(&self, at: Vec2, reach: usize) -> impl Iterator<Item = usize> {
        let span = |at: f32, size: usize| {
            let middle = ((at + 0.5) as usize).min(size - 1);
            middle.saturating_sub(reach)..(middle + reach + 1).min(size)
        };
        let (columns, rows) = (span(at.x, self.cells.width), span(at.y, self.cells.height));
        let cells = rows.flat_map(move |y| &self.cells.row(y)[columns.clone()]);
        cells.filter_map(|cell| (*cell as usize).checked_sub(1))
    }
}

/// The greater eigenvalue of a symmetric tensor.
#[inline]
pub fn greater([xx, xy, yy]: [f32; 3]) -> f32 {
    (xx + yy) / 2.0 + ((xx - yy) * (xx - yy) / 4.0 + xy * xy).sqrt()
}

/// Its unit eigenvector, either way.
#[inline]
pub fn across(tensor @ [xx, xy, yy]: [f32; 3]) -> Option<Vec2> {
    match greater(tensor) {
        greater if xx > yy => Vec2::new(greater - yy, xy),
        greater => Vec2::new(xy, greater - xx),
    }
    .try_normalize()
}

/// Where three values a step apart peak, in steps from the middle one, if that is the greatest.
#[inline]
pub fn peak([before, here, after]: [f32; 3]) -> Option<f32> {
    (here > before && here >= after).then(|| (before - after) / (before + after - 2.0 * here) / 2.0)
}
