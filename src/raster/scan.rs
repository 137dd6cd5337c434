//! Finds the samples of eight faces at once.
//!
//! Faces are scanned in homogeneous coordinates (Olano and Greer, 1997), so one that passes behind
//! the eye needs no clipping. Nothing here is fused, so every processor gives the same bits.

use fearless_simd::{f64x8, prelude::*};
use glam::DAffine3;

use super::grid::Grid;
use crate::base::geom::lanes::{Mask, Points, WIDTH};
use crate::scene::surface::Leaf;

type Triple<S> = [f64x8<S>; 3];

/// Visits each sample of each face in `lanes`, with that lane, the sample's index and how near it is.
#[inline(always)]
pub(super) fn scan<S: Simd>(
    simd: S,
    grid: &Grid,
    to_grid: &DAffine3,
    leaf: &Leaf,
    lanes: Mask,
    mut visit: impl FnMut(usize, usize, f64),
) {
    let (camera, one) = (&grid.camera, f64x8::splat(simd, 1.0));
    let [a, b, c] = [
        placed(simd, to_grid, &leaf.0[0]),
        placed(simd, to_grid, &leaf.0[1]),
        placed(simd, to_grid, &leaf.0[2]),
    ];
    let depths = [a[2], b[2], c[2]];
    let ([nearest, farthest], zero) = (extremes(depths), f64x8::splat(simd, 0.0));
    let [a, b, c] = match camera.perspective {
        true => [a, b, c],
        false => [[a[0], a[1], one], [b[0], b[1], one], [c[0], c[1], one]],
    };
    let is_ahead = extremes([a[2], b[2], c[2]])[0].simd_gt(0.0);
    let mut reach = [[zero; 2]; 2];
    for (axis, count) in grid.size().into_iter().enumerate() {
        let [low, high] = extremes([a[axis] / a[2], b[axis] / b[2], c[axis] / c[2]]);
        let last = f64x8::splat(simd, (count - 1) as f64);
        reach[axis] = [
            is_ahead.select(low.ceil().max(zero), zero),
            is_ahead.select(high.floor().min(last), last),
        ];
    }
    let [[first, last], [mut y, bottom]] = reach;
    let is_shown = farthest.simd_ge(camera.near) & nearest.simd_le(camera.far);
    let mut lanes =
        lanes.0 & (is_shown & first.simd_le(last) & y.simd_le(bottom)).to_bitmask() as u32;
    if lanes == 0 {
        return;
    }

    // As `buffer::shares` has them.
    let mut shares = [cross(b, c), cross(c, a), cross(a, b)];
    let volume = a[0] * shares[0][0] + a[1] * shares[0][1] + a[2] * shares[0][2];
    for term in shares.as_flattened_mut() {
        *term *= one.copysign(volume);
    }
    let ([p, q, r], mut nearness, mut per_x) = (shares, [zero; 3], [zero; 3]);
    for k in 0..3 {
        let sum = match camera.perspective {
            true => p[k] + q[k] + r[k],
            false => -(p[k] * depths[0] + q[k] * depths[1] + r[k] * depths[2]),
        };
        (nearness[k], per_x[k]) = (sum / volume.abs(), -one / shares[k][0]);
    }
    let slopes = nearness[0].to_array();
    while lanes != 0 {
        // Neighbours get the same crossing on the edge that they share, so no sample is missed.
        let (mut left, mut right) = (first, last);
        for ([across, down, offset], per_x) in shares.into_iter().zip(per_x) {
            let at_zero = down * y + offset;
            let is_beyond = across.simd_eq(0.0) & at_zero.simd_lt(0.0);
            left = (across.simd_gt(0.0)).select(left.max(at_zero * per_x), left);
            right = (across.simd_lt(0.0)).select(right.min(at_zero * per_x), right);
            right = is_beyond.select(-one, right);
        }
        let (left, right) = (left.ceil().max(first), right.floor().min(last));
        let met = Mask(lanes & left.simd_le(right).to_bitmask() as u32);
        let rows = [left, right, y, nearness[1] * y + nearness[2]];
        let [left, right, row, at_zero] = [
            rows[0].to_array(),
            rows[1].to_array(),
            rows[2].to_array(),
            rows[3].to_array(),
        ];
        for lane in met {
            let start = row[lane] as u32 as usize * grid.width;
            for x in left[lane] as u32..right[lane] as u32 + 1 {
                visit(
                    lane,
                    start + x as usize,
                    slopes[lane] * f64::from(x) + at_zero[lane],
                );
            }
        }
        y += one;
        lanes &= y.simd_le(bottom).to_bitmask() as u32;
    }
}

#[inline(always)]
fn placed<S: Simd>(simd: S, by: &DAffine3, points: &Points) -> Triple<S> {
    let mut from = [f64x8::splat(simd, 0.0); 3];
    for (wide, narrow) in from.iter_mut().zip(&points.0) {
        let values: [f64; WIDTH] = std::array::from_fn(|lane| narrow[lane].into());
        *wide = f64x8::load_array_ref(simd, &values);
    }
    let (mut to, m) = (from, &by.matrix3);
    for (k, to) in to.iter_mut().enumerate() {
        *to = from[0] * m.x_axis[k]
            + from[1] * m.y_axis[k]
            + from[2] * m.z_axis[k]
            + by.translation[k];
    }
    to
}

#[inline(always)]
fn cross<S: Simd>(a: Triple<S>, b: Triple<S>) -> Triple<S> {
    [
        a[1] * b[2] - b[1] * a[2],
        a[2] * b[0] - b[2] * a[0],
        a[0] * b[1] - b[0] * a[1],
    ]
}

#[inline(always)]
fn extremes<S: Simd>([a, b, c]: Triple<S>) -> [f64x8<S>; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}
