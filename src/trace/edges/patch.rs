//! A quick proof that a patch of surface does not cut through itself.
//!
//! If every face is turned the same way along some direction, then seen along it the number of
//! faces over a point is the winding number of the patch's outline. Where that never passes one,
//! no two faces overlap (after Volino and Magnenat-Thalmann, 1994).

use std::ops::Range;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{DVec2, Vec3A};

use crate::base::geom::lanes::{Mask, WIDTH, Wide, wide};
use crate::base::geom::tolerance::LEAST_TURN;
use crate::base::geom::triangle;
use crate::scene::surface::Surface;

/// Leaves whose normals choose the direction.
const SAMPLES: usize = 8;
/// Comparisons for each edge of the outline, past which searching the faces is as quick.
const EFFORT: usize = 48;

/// True only if no two faces in these leaves meet, other than as neighbours.
pub(super) fn is_simple_patch(surface: &Surface, leaves: Range<usize>) -> bool {
    let Some(direction) = wide!(simd => common_direction(simd, surface, leaves.clone())) else {
        return false;
    };
    // An odd turn, so that the straight outlines of made things do not run square to the sweep.
    let (x, y) = direction.as_dvec3().normalize().any_orthonormal_pair();
    let x = x * 0.8317 + y * 0.5552;
    let y = direction.as_dvec3().cross(x);

    let faces = (leaves.start * WIDTH) as u32..(leaves.end * WIDTH) as u32;
    let mut outline = Vec::new();
    for face in faces.clone() {
        let links = &surface.links[face as usize];
        let within = |side: usize| faces.contains(&links.next[side].face());
        if within(0) & within(1) & within(2) & links.is_plain() {
            continue;
        }
        for side in
            (0..3).filter(|&side| !within(side) || !links.is_pair(side) || links.is_flipped(side))
        {
            let ends = triangle::ends(surface.corners(face), side).map(|end| end.as_dvec3());
            let [a, b] = ends.map(|end| DVec2::new(end.dot(x), end.dot(y)));
            let (left, right, step) = if a.x < b.x { (a, b, 1) } else { (b, a, -1) };
            outline.push(Rim {
                left,
                right,
                step,
                below: 0,
            });
        }
    }
    winds_at_most_once(outline)
}

#[inline(always)]
fn common_direction<S: Simd>(simd: S, surface: &Surface, leaves: Range<usize>) -> Option<Vec3A> {
    let leaves = &surface.leaves[leaves];
    let stride = leaves.len().div_ceil(SAMPLES);
    let mut sum = Vec3A::ZERO;
    for leaf in leaves.iter().skip(stride / 2).step_by(stride) {
        let (normal, _) = leaf.shapes(simd, surface.to_unit);
        sum += normal.store().get(0).normalize_or_zero();
    }
    let direction = sum.try_normalize()?;
    // A few from all over first, since a patch that fails usually fails widely.
    for step in [stride, 1] {
        for leaf in leaves.iter().step_by(step) {
            let (normal, _) = leaf.shapes(simd, surface.to_unit);
            let along = normal.dot(Wide::splat(simd, direction));
            let least = normal.dot(normal) * f32x8::splat(simd, LEAST_TURN * LEAST_TURN);
            if Mask::of((along * along.abs()).simd_le(least)).0 != 0 {
                return None;
            }
        }
    }
    Some(direction)
}

/// An edge of the outline.
struct Rim {
    left: DVec2,
    right: DVec2,
    /// What the winding number gains in crossing it upwards.
    step: i32,
    /// The winding number just under its middle.
    below: i32,
}

impl Rim {
    fn height(&self, point: DVec2) -> f64 {
        (self.right - self.left).perp_dot(point - self.left)
    }

    fn straddles(&self, other: &Self) -> bool {
        other.height(self.left) * other.height(self.right) <= 0.0
    }

    fn shares_an_end(&self, other: &Self) -> bool {
        [self.left, self.right]
            .iter()
            .any(|end| [other.left, other.right].contains(end))
    }

    /// Its share of the winding number under the middle of `other`; none if it runs through that.
    fn under(&self, other: &Self) -> Option<i32> {
        let middle = other.left.midpoint(other.right);
        if middle.x < self.left.x || middle.x >= self.right.x {
            return Some(0);
        }
        let height = self.height(middle);
        (height != 0.0).then_some(if height > 0.0 { self.step } else { 0 })
    }
}

fn winds_at_most_once(mut outline: Vec<Rim>) -> bool {
    outline.sort_unstable_by(|a, b| a.left.x.total_cmp(&b.left.x));
    let mut effort = EFFORT * outline.len();
    let mut later = &mut outline[..];
    while let Some(rim) = later.split_off_first_mut() {
        let right = rim.right.x;
        for other in later.iter_mut().take_while(|other| other.left.x <= right) {
            let crosses = rim.straddles(other) && other.straddles(rim) && !rim.shares_an_end(other);
            let (Some(here), Some(there)) = (other.under(rim), rim.under(other)) else {
                return false;
            };
            if crosses || effort == 0 {
                return false;
            }
            (rim.below, other.below, effort) = (rim.below + here, other.below + there, effort - 1);
        }
        if rim.left.x == right || rim.below + rim.step.max(0) != 1 {
            return false;
        }
    }
    true
}
