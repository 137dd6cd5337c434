//! A material's use of an image, and how that is sampled.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};

use super::image::{Bitmap, Image, Mipmap};
use crate::base::diagnostic::Diagnostic;

/// The most samples that are taken along a footprint that is longer than it is wide.
const MOST_TAPS: f32 = 4.0;
/// Where a texel covers more samples than this, a bilinear filter would show its grid.
const COARSE: f32 = 2.5;

#[derive(Clone)]
pub(crate) struct Texture {
    pub image: Arc<Image>,
    /// Which texture coordinates it takes.
    pub set: usize,
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    /// Its texels are squares when it is magnified.
    pub nearest: bool,
    /// The side of the largest square image that the page can use for it.
    pub side: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

impl Wrap {
    #[inline(always)]
    pub fn apply(self, index: i64, size: usize) -> usize {
        let size = size as i64;
        (match self {
            _ if (0..size).contains(&index) => index,
            Self::Repeat => index.rem_euclid(size),
            Self::Clamp => index.clamp(0, size - 1),
            Self::Mirror => {
                let index = index.rem_euclid(2 * size);
                index.min(2 * size - 1 - index)
            }
        }) as usize
    }
}

/// A texture whose image is decoded. Values are from 0 to 1, as they are stored.
pub(crate) struct Sampler<'t> {
    pub texture: &'t Texture,
    pub levels: Mipmap,
}

/// How much of a texture one sample covers. The default is a single texel, unfiltered.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    level: usize,
    /// How many filtered samples are averaged, and the step from each to the next.
    taps: u8,
    step: Vec2,
    /// How many samples wide a sharp edge of the image comes out.
    pub blur: f32,
}

impl<'t> Sampler<'t> {
    pub fn new(texture: &'t Texture) -> Result<Self, Diagnostic> {
        let levels = texture.image.mipmap(texture.side)?;
        Ok(Self { texture, levels })
    }

    /// That of the largest level, in texels.
    pub fn size(&self) -> Vec2 {
        self.levels[0].size()
    }

    /// `steps` lead to the next sample, across and down, in texture coordinates.
    pub fn footprint(&self, steps: [Vec2; 2]) -> Footprint {
        let [a, b] = steps.map(|step| step * self.size());
        let (step, long) = match (a.length(), b.length()) {
            (a, b) if a > b => (steps[0], a),
            (_, b) => (steps[1], b),
        };
        // A palette is sampled at a point or along a line, and has no edges of its own.
        let area = a.perp_dot(b).abs();
        if !(long > 0.0 && long.is_finite()) || self.texture.nearest && long < 1.0 {
            return Footprint::default();
        }
        let short = (area / long).max(long / MOST_TAPS);
        let level = (short.log2().round().max(0.0) as usize).min(self.levels.len() - 1);
        let taps = (long / (1 << level) as f32).round().clamp(1.0, MOST_TAPS);
        Footprint {
            level,
            taps: taps as u8,
            step: step / taps,
            blur: if area > 0.0 { long.recip() } else { 0.0 },
        }
    }

    /// Whether it is black round a place, which takes less time than to sample it.
    #[inline]
    pub fn is_black_at(&self, at: Vec2, footprint: &Footprint) -> bool {
        let coarser = self.levels.get(footprint.level + 2);
        let texel = |level: &Bitmap| self.filter(level, at * level.size(), |_| [1.0]).truncate();
        footprint.taps > 0 && coarser.is_some_and(|level| texel(level) == glam::Vec3::ZERO)
    }

    #[inline]
    pub fn sample(&self, at: Vec2, footprint: &Footprint) -> Vec4 {
        let level = &*self.levels[footprint.level];
        let size = level.size();
        let sum = match footprint.taps {
            0 => self.filter(level, at * size, |_| [1.0]),
            _ if footprint.blur > COARSE => self.filter(level, at * size - 1.0, |t| {
                [0.5 * (1.0 - t) * (1.0 - t), 0.5 + t - t * t, 0.5 * t * t]
            }),
            taps => {
                let first = at - footprint.step * (f32::from(taps - 1) / 2.0);
                let tap = |k: u8| {
                    let at = (first + footprint.step * f32::from(k)) * size;
                    self.filter(level, at - 0.5, |t| [1.0 - t, t])
                };
                (0..taps).map(tap).sum::<Vec4>() / f32::from(taps)
            }
        };
        sum * (1.0 / 255.0)
    }

    /// Weighs `N` texels each way, from the one that holds `at`, by how far into it that lies.
    #[inline(always)]
    fn filter<const N: usize>(
        &self,
        level: &Bitmap,
        at: Vec2,
        weights: impl Fn(f32) -> [f32; N],
    ) -> Vec4 {
        let split = |at: f32| {
            // A cast costs far less than `floor`.
            let whole = i64::from(at as i32) - i64::from(at < 0.0);
            (whole, weights((at - whole as f32).clamp(0.0, 1.0)))
        };
        let ((x, across), (y, down)) = (split(at.x), split(at.y));
        let [wrap_x, wrap_y] = self.texture.wrap;
        let columns: [usize; N] = std::array::from_fn(|k| wrap_x.apply(x + k as i64, level.width));
        let mut sum = Vec4::ZERO;
        for (y, down) in (y..).zip(down) {
            let row = wrap_y.apply(y, level.height) * level.width;
            for (column, across) in columns.iter().zip(across) {
                let [r, g, b, a] = level.texels[row + column];
                sum += Vec4::new(r.into(), g.into(), b.into(), a.into()) * (across * down);
            }
        }
        sum
    }
}
