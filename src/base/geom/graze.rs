//! The one test of whether a viewpoint sees a face edge-on.

use std::ops::{Mul, Sub};

use fearless_simd::{f32x8, prelude::*};

use super::tolerance::STEEPEST_GRAZE;

/// A number, or eight side by side.
pub(crate) trait Real: Copy + Mul<Output = Self> + Sub<Output = Self> {
    fn times(self, factor: f64) -> Self;
    fn least(self, other: Self) -> Self;
}

impl Real for f64 {
    fn times(self, factor: f64) -> Self {
        self * factor
    }

    fn least(self, other: Self) -> Self {
        self.min(other)
    }
}

impl<S: Simd> Real for f32x8<S> {
    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        self * factor as f32
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        self.min(other)
    }
}

/// A face as a viewpoint sees it. With n its normal, as long as twice its area, and d the way from
/// one of its corners to the viewpoint:
pub(crate) struct Aspect<T> {
    /// n·d
    pub height: T,
    /// n·n
    pub area: T,
    /// d·d
    pub reach: T,
    /// The square of its longest edge.
    pub longest: T,
}

impl<T: Real> Aspect<T> {
    /// Positive unless the face is edge-on: no higher, as seen, than the tolerance, or within the
    /// tolerance of a viewpoint that is a `point`.
    #[inline(always)]
    pub fn clearance(self, tolerance: f64, point: bool) -> T {
        let (height, squared) = (self.height * self.height, tolerance * tolerance);
        let steepest = self.area.times(STEEPEST_GRAZE * STEEPEST_GRAZE);
        let graze = self.longest.times(squared).least(steepest) * self.reach;
        let touch = self.area.times(if point { squared } else { 0.0 });
        (height - graze).least(height - touch)
    }
}
