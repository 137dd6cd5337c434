//! A grey image, and its blur.

use glam::Vec2;
use rayon::prelude::*;

use super::SIGMA;
use super::grid::Grid;

/// How far the blur reaches.
const REACH: usize = (3.0 * SIGMA) as usize;
/// Rows in one thread's share.
const BAND: usize = 32;

pub struct Image {
    pub width: usize,
    pub height: usize,
    values: Vec<f32>,
}

impl Image {
    pub fn new(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            values: vec![0.0; width * height],
        }
    }

    pub fn bands(&mut self, rows: usize) -> rayon::slice::ChunksMut<'_, f32> {
        self.values.par_chunks_mut(rows * self.width)
    }

    pub fn get(&self, x: usize, y: usize) -> f32 {
        self.values[y * self.width + x]
    }

    /// The value between samples.
    pub fn at(&self, at: Vec2) -> f32 {
        let (x, y) = (at.x as usize, at.y as usize);
        let along = |y| self.get(x, y) + (self.get(x + 1, y) - self.get(x, y)) * (at.x - x as f32);
        along(y) + (along(y + 1) - along(y)) * (at.y - y as f32)
    }

    /// The image, which lies on `own`, as it is on another grid. It has to be blurred already.
    pub fn resampled(self, own: &Grid, other: &Grid) -> Self {
        let nearest =
            |x: usize, y: usize| own.nearest(other.to_page(Vec2::new(x as f32, y as f32)));
        let columns: Vec<usize> = (0..other.width).map(|x| nearest(x, 0).0).collect();
        let mut values = Vec::with_capacity(other.width * other.height);
        for y in (0..other.height).map(|y| nearest(0, y).1) {
            values.extend(columns.iter().map(|&x| self.get(x, y)));
        }
        Self {
            width: other.width,
            height: other.height,
            values,
        }
    }

    /// A Gaussian blur. What lies within its reach of the rim is left without meaning.
    pub fn blurred(self) -> Self {
        let bell: [f32; REACH + 1] =
            std::array::from_fn(|i| (-0.5 * (i as f32 / SIGMA).powi(2)).exp());
        let weights = bell.map(|weight| weight / (2.0 * bell.iter().sum::<f32>() - bell[0]));
        let (width, height) = (self.width, self.height);
        let mut blurred = Self::new(width, height);
        blurred.bands(BAND).enumerate().for_each(|(band, rows)| {
            let mut down = vec![0.0; width];
            for (y, out) in (band * BAND..).zip(rows.chunks_mut(width)) {
                if (REACH..height - REACH).contains(&y) {
                    convolve(
                        &self.values[(y - REACH) * width..],
                        width,
                        &weights,
                        &mut down,
                    );
                    convolve(&down, 1, &weights, &mut out[REACH..width - REACH]);
                }
            }
        });
        blurred
    }
}

/// Each output is the weighted sum of the values that start at its own index and lie `stride` apart.
fn convolve(values: &[f32], stride: usize, weights: &[f32; REACH + 1], out: &mut [f32]) {
    let tap = |i: usize| &values[i * stride..];
    for (out, middle) in out.iter_mut().zip(tap(REACH)) {
        *out = weights[0] * middle;
    }
    for (i, weight) in weights.iter().enumerate().skip(1) {
        for ((out, before), after) in out.iter_mut().zip(tap(REACH - i)).zip(tap(REACH + i)) {
            *out += weight * (before + after);
        }
    }
}
