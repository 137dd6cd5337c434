//! The dark of corners: how much of the sky the surfaces nearby hide from each point.

use glam::Vec2;

use crate::base::geom::Image;
use crate::raster::relief::Relief;

/// It is found at every so many samples, and blurred by so many of those.
const STEP: usize = 4;
const SIGMA: f32 = 1.2;
const RIM: usize = 5;
/// How far a point looks, in samples, and in how many ways.
const REACH: f32 = 170.0;
const TAPS: usize = 20;
/// The sine of the least rise that counts, so that gentle folds stay clean.
const BIAS: f32 = 0.15;
/// The foot of a wall then comes to about two thirds.
const GAIN: f32 = 3.2;

pub(super) struct Corners(Image);

impl Corners {
    pub fn new(relief: &Relief) -> Self {
        let grid = &relief.grid;
        let tap = |index: usize| {
            let turn = Vec2::from_angle(2.399_963 * index as f32);
            (turn * REACH * (index as f32 + 1.0) / TAPS as f32)
                .round()
                .to_array()
                .map(|it| it as isize)
        };
        let taps: [_; TAPS] = std::array::from_fn(tap);
        let at =
            |x: usize, y: usize| (x < grid.width && y < grid.height).then(|| relief.at(x, y))?;
        let hidden = |x: usize, y: usize| {
            let (place, normal) = at(x, y)?;
            let far = 2.0 * REACH * grid.sample_size(-place.z);
            let hides = |tap: &[isize; 2]| {
                let (x, y) = (x.checked_add_signed(tap[0])?, y.checked_add_signed(tap[1])?);
                let way = at(x, y)?.0 - place;
                let distance = way.length();
                Some(
                    (way.dot(normal) / distance - BIAS).max(0.0)
                        * (1.0 - (distance / far).powi(2)).max(0.0),
                )
            };
            Some((taps.iter().filter_map(hides).sum::<f32>() * GAIN / TAPS as f32).min(1.0))
        };
        let size = grid.size().map(|side| side / STEP + 2 * RIM);
        let image = Image::from_fn(
            size,
            || (),
            |(), x, y| hidden(x.checked_sub(RIM)? * STEP, y.checked_sub(RIM)? * STEP),
        );
        Self(image.blurred_by(SIGMA))
    }

    /// From 0, in the open, to 1.
    #[inline]
    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.0
            .at(Vec2::new(x as f32, y as f32) / STEP as f32 + RIM as f32)
    }
}
