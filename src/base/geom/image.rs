//! An image, and its blur.

use std::iter::Zip;
use std::ops::{Add, Mul, Range, RangeFrom};
use std::slice::ChunksMut;

use glam::Vec2;

use crate::base::parallel;

/// Rows in one thread's share.
const BAND: usize = 32;

#[derive(Clone)]
pub(crate) struct Image<T = f32> {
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

    /// With the value that `find` gives each sample, if any. Each band of rows has its own `memory`.
    pub fn from_fn<M>(
        [width, height]: [usize; 2],
        memory: impl Fn() -> M + Sync,
        find: impl Fn(&mut M, usize, usize) -> Option<T> + Sync,
    ) -> Self {
        let mut image = Self::new(width, height);
        parallel::each(image.bands(), |rows| {
            let mut memory = memory();
            for (y, row) in rows {
                for (x, value) in row.iter_mut().enumerate() {
                    if let Some(found) = find(&mut memory, x, y) {
                        *value = found;
                    }
                }
            }
        });
        image
    }

    /// Its rows with their numbers, in shares for the threads.
    pub fn bands(&mut self) -> impl Iterator<Item = Zip<RangeFrom<usize>, ChunksMut<'_, T>>> {
        let width = self.width;
        let bands = self.values.chunks_mut(BAND * width).enumerate();
        bands.map(move |(band, rows)| (band * BAND..).zip(rows.chunks_mut(width)))
    }

    #[inline]
    pub fn get(&self, x: usize, y: usize) -> T {
        self.values[y * self.width + x]
    }

    #[inline]
    pub fn get_mut(&mut self, x: usize, y: usize) -> &mut T {
        &mut self.values[y * self.width + x]
    }

    /// Row after row.
    pub fn all_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// The value at the sample nearest a place.
    #[inline]
    pub fn nearest(&self, at: Vec2) -> T {
        self.get((at.x + 0.5) as u32 as usize, (at.y + 0.5) as u32 as usize)
    }

    /// Sets that sample, and those within `reach` of it each way.
    pub fn stamp(&mut self, at: Vec2, reach: usize, value: T) {
        let (x, y) = ((at.x + 0.5) as usize, (at.y + 0.5) as usize);
        for row in y - reach..=y + reach {
            self.values[row * self.width + x - reach..][..=2 * reach].fill(value);
        }
    }

    /// Each value of a row, with the one below it.
    pub fn two_rows(&mut self, y: usize) -> impl Iterator<Item = (&mut T, &mut T)> {
        let (own, below) = self.values[y * self.width..].split_at_mut(self.width);
        own.iter_mut().zip(below)
    }

    #[inline]
    pub fn row(&self, y: usize) -> &[T] {
        &self.values[y * self.width..][..self.width]
    }
}

impl Image {
    /// The columns of a row at which the square of nine samples, so far apart, passes a test. One with no
    /// branch takes several columns at once.
    #[inline]
    pub fn passing(
        &self,
        y: usize,
        columns: Range<usize>,
        spacing: usize,
        passes: impl Fn([[f32; 3]; 3]) -> bool,
    ) -> impl Iterator<Item = usize> {
        let mut passed = vec![false; columns.len()];
        let from = |x: usize, y: usize| &self.row(y)[x..][..columns.len()];
        let row = |y: usize| {
            let x = columns.start;
            (from(x - spacing, y), from(x, y), from(x + spacing, y))
        };
        let ((a, b, c), (d, e, f), (g, h, i)) = (row(y - spacing), row(y), row(y + spacing));
        for (k, passed) in passed.iter_mut().enumerate() {
            *passed = passes([[a[k], b[k], c[k]], [d[k], e[k], f[k]], [g[k], h[k], i[k]]]);
        }
        columns.zip(passed).filter(|it| it.1).map(|it| it.0)
    }

    /// The value between samples.
    #[inline]
    pub fn at(&self, at: Vec2) -> f32 {
        // Casts to and from 64 bits take several times as long.
        let (x, y) = (at.x as u32, at.y as u32);
        let square = &self.values[y as usize * self.width + x as usize..][..self.width + 2];
        let along = |k: usize| square[k] + (square[k + 1] - square[k]) * (at.x - x as f32);
        along(0) + (along(self.width) - along(0)) * (at.y - y as f32)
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
        parallel::each(blurred.bands(), |rows| {
            let mut down = vec![T::default(); width];
            for (y, out) in rows {
                if y >= reach && y + reach < height && width > 2 * reach {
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
