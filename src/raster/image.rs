//! An image, and its blur.

use std::ops::{Add, Mul};

use glam::Vec2;
use rayon::prelude::*;

use super::SIGMA;
use super::grid::Grid;

/// Rows in one thread's share.
const BAND: usize = 32;

pub struct Image<T = f32> {
    pub width: usize,
    pub height: usize,
    values: Vec<T>,
}

impl<T: Copy + Default + Send + Sync> Image<T> {
    pub fn new(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            values: vec![T::default(); width * height],
        }
    }

    pub fn bands(&mut self, rows: usize) -> rayon::slice::ChunksMut<'_, T> {
        self.values.par_chunks_mut(rows * self.width)
    }

    #[inline]
    pub fn get(&self, x: usize, y: usize) -> T {
        self.values[y * self.width + x]
    }

    pub fn get_mut(&mut self, x: usize, y: usize) -> &mut T {
        &mut self.values[y * self.width + x]
    }

    /// Each value of a row, with the one below it.
    pub fn two_rows(&mut self, y: usize) -> impl Iterator<Item = (&mut T, &mut T)> {
        let (own, below) = self.values[y * self.width..].split_at_mut(self.width);
        own.iter_mut().zip(below)
    }

    pub fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.width..][..self.width]
    }
}

impl Image {
    /// The value between samples.
    pub fn at(&self, at: Vec2) -> f32 {
        let (x, y) = (at.x as usize, at.y as usize);
        let along = |y| self.get(x, y) + (self.get(x + 1, y) - self.get(x, y)) * (at.x - x as f32);
        along(y) + (along(y + 1) - along(y)) * (at.y - y as f32)
    }

    /// The image, which lies on `own`, as it is on another grid. It has to be blurred already.
    pub fn resampled(self, own: &Grid, other: &Grid) -> Self {
        let nearest =
            |x: usize, y: usize| own.nearest(other.on_page(Vec2::new(x as f32, y as f32)));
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

    pub fn blurred(self) -> Self {
        self.blurred_by(SIGMA)
    }
}

impl<T> Image<T>
where
    T: Copy + Default + Send + Sync + Add<Output = T> + Mul<f32, Output = T>,
{
    /// A Gaussian blur. What lies within three `sigma` of the rim is left without meaning.
    pub fn blurred_by(&self, sigma: f32) -> Self {
        let reach = (3.0 * sigma) as usize;
        let bell = (0..=reach).map(|i| (-0.5 * (i as f32 / sigma).powi(2)).exp());
        let total = 2.0 * bell.clone().sum::<f32>() - 1.0;
        let weights: Vec<f32> = bell.map(|weight| weight / total).collect();
        let (width, height) = (self.width, self.height);
        let mut blurred = Self::new(width, height);
        blurred.bands(BAND).enumerate().for_each(|(band, rows)| {
            let mut down = vec![T::default(); width];
            for (y, out) in (band * BAND..).zip(rows.chunks_mut(width)) {
                if (reach..height - reach).contains(&y) {
                    let above = &self.values[(y - reach) * width..];
                    convolve(above, width, &weights, &mut down);
                    convolve(&down, 1, &weights, &mut out[reach..width - reach]);
                }
            }
        });
        blurred
    }
}

/// Each output is the weighted sum of the values that start at its own index and lie `stride` apart.
fn convolve<T>(values: &[T], stride: usize, weights: &[f32], out: &mut [T])
where
    T: Copy + Add<Output = T> + Mul<f32, Output = T>,
{
    let (reach, tap) = (weights.len() - 1, |i: usize| &values[i * stride..]);
    for (out, &middle) in out.iter_mut().zip(tap(reach)) {
        *out = middle * weights[0];
    }
    for (i, &weight) in weights.iter().enumerate().skip(1) {
        for ((out, &before), &after) in out.iter_mut().zip(tap(reach - i)).zip(tap(reach + i)) {
            *out = *out + (before + after) * weight;
        }
    }
}
