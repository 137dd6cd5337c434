//! Eight points at a time. Everything here is inlined into the caller, which `wide!` compiles once
//! for each instruction set and picks at run time.

use std::ops::Sub;

use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::{Affine3A, Vec3A};

pub(crate) const WIDTH: usize = 8;

/// Evaluates an expression with the widest instructions that this processor has. Each copy is slow
/// to compile, so there are only three on x86.
macro_rules! wide {
    ($simd:ident => $body:expr) => {
        'widest: {
            #[cfg(target_arch = "x86_64")]
            if let Some(level) = $crate::base::geom::lanes::level() {
                if let Some($simd) = level.as_avx512() {
                    break 'widest $crate::base::geom::lanes::wide!($simd, $body);
                } else if let Some($simd) = level.as_avx2() {
                    break 'widest $crate::base::geom::lanes::wide!($simd, $body);
                }
            }
            let $simd = $crate::base::geom::lanes::baseline();
            break 'widest $crate::base::geom::lanes::wide!($simd, $body);
        }
    };
    ($simd:ident, $body:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use wide;

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn level() -> Option<fearless_simd::Level> {
    #[cfg(test)]
    if PORTABLE.get() {
        return None;
    }
    Some(fearless_simd::Level::new())
}

/// What every processor of this kind has. Unit tests get plain arithmetic, to hold the rest against.
#[inline(always)]
pub(crate) fn baseline() -> impl Simd {
    #[cfg(all(target_arch = "x86_64", not(test)))]
    return (fearless_simd::Level::baseline().as_sse2()).expect("x86-64 has SSE2");
    #[cfg(all(target_arch = "aarch64", not(test)))]
    return (fearless_simd::Level::baseline().as_neon()).expect("AArch64 has Neon");
    #[cfg(any(test, not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
    fearless_simd::Fallback::new()
}

/// Eight points in memory, by coordinate. A lane that is not in use holds NaN, which fails every
/// comparison.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Points(pub [[f32; WIDTH]; 3]);

impl Points {
    pub const UNUSED: Self = Self([[f32::NAN; WIDTH]; 3]);

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3A {
        let lane = lane % WIDTH;
        Vec3A::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, point: Vec3A) {
        [self.0[0][lane], self.0[1][lane], self.0[2][lane]] = point.to_array();
    }

    /// One of the points, in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, lane: usize) -> Wide<S> {
        let ([x, y, z], lane) = (&self.0, lane % WIDTH);
        Wide(
            f32x8::splat(simd, x[lane]),
            f32x8::splat(simd, y[lane]),
            f32x8::splat(simd, z[lane]),
        )
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        let [x, y, z] = &self.0;
        Wide(
            f32x8::load_array_ref(simd, x),
            f32x8::load_array_ref(simd, y),
            f32x8::load_array_ref(simd, z),
        )
    }
}

/// Eight vectors in registers.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S: Simd>(pub f32x8<S>, pub f32x8<S>, pub f32x8<S>);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub fn splat(simd: S, v: Vec3A) -> Self {
        Self(
            f32x8::splat(simd, v.x),
            f32x8::splat(simd, v.y),
            f32x8::splat(simd, v.z),
        )
    }

    #[inline(always)]
    pub fn store(self) -> Points {
        Points([self.0.to_array(), self.1.to_array(), self.2.to_array()])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    /// It may round differently from one processor to the next, so it is for filters only.
    #[inline(always)]
    pub fn rough_dot(self, other: Self) -> f32x8<S> {
        self.0
            .mul_add(other.0, self.1.mul_add(other.1, self.2 * other.2))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self(
            self.1 * other.2 - self.2 * other.1,
            self.2 * other.0 - self.0 * other.2,
            self.0 * other.1 - self.1 * other.0,
        )
    }

    #[inline(always)]
    pub fn scaled(self, by: f32x8<S>) -> Self {
        Self(self.0 * by, self.1 * by, self.2 * by)
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(
            self.0.min(other.0),
            self.1.min(other.1),
            self.2.min(other.2),
        )
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(
            self.0.max(other.0),
            self.1.max(other.1),
            self.2.max(other.2),
        )
    }

    /// `gradient · self + offset`.
    #[inline(always)]
    pub fn affine(self, gradient: &[f32; 3], offset: f32x8<S>) -> f32x8<S> {
        (self.0 * gradient[0] + self.1 * gradient[1]) + (self.2 * gradient[2] + offset)
    }

    /// It may round differently from one processor to the next, so it is only for filters that
    /// have no say in the order of a search.
    #[inline(always)]
    pub fn rough_affine(self, gradient: &[f32; 3], offset: f32x8<S>) -> f32x8<S> {
        self.0.mul_add(
            gradient[0],
            self.1
                .mul_add(gradient[1], self.2.mul_add(gradient[2], offset)),
        )
    }

    #[inline(always)]
    pub fn transformed(self, by: &Affine3A) -> Self {
        let (m, t) = (&by.matrix3, by.translation);
        Self(
            self.0 * m.x_axis.x + self.1 * m.y_axis.x + self.2 * m.z_axis.x + t.x,
            self.0 * m.x_axis.y + self.1 * m.y_axis.y + self.2 * m.z_axis.y + t.y,
            self.0 * m.x_axis.z + self.1 * m.y_axis.z + self.2 * m.z_axis.z + t.z,
        )
    }

    /// The lanes in which no coordinate exceeds that of `other`.
    #[inline(always)]
    pub fn all_below(self, other: Self) -> Mask {
        Mask::of(self.0.simd_le(other.0) & self.1.simd_le(other.1) & self.2.simd_le(other.2))
    }
}

impl<S: Simd> Sub for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

/// A set of lanes, which iterates over their numbers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mask(pub u32);

impl Mask {
    #[inline(always)]
    pub fn of<S: Simd>(mask: fearless_simd::mask32x8<S>) -> Self {
        Self(mask.to_bitmask() as u32)
    }
}

impl Iterator for Mask {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize % WIDTH;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// The numbers of the lanes of one group, among those of all.
#[inline(always)]
pub(crate) fn numbered<S: Simd>(simd: S, group: u32) -> u32x8<S> {
    u32x8::load_array_ref(simd, &[0, 1, 2, 3, 4, 5, 6, 7]) + group * WIDTH as u32
}

#[cfg(test)]
thread_local! {
    /// Has this thread use plain arithmetic.
    pub(crate) static PORTABLE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}
