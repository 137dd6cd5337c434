//! Which side of each face a viewpoint is on.

use fearless_simd::{f32x8, prelude::*};
use glam::Vec3A;

use crate::base::geom::Aspect;
use crate::base::geom::lanes::{Mask, WIDTH, Wide, wide};
use crate::base::parallel;
use crate::scene::surface::{LEAVES_A_TASK, Leaf};
use crate::visibility::{Body, ViewOrigin};

/// Two bits for each of two viewpoints: in front of the face, behind it, or with neither, edge-on.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Facing(pub u8);

impl Facing {
    /// As if the face were wound the other way.
    #[inline]
    pub fn flipped(self, flip: bool) -> Self {
        if flip {
            Self((self.0 & 0b0101) << 1 | self.0 >> 1 & 0b0101)
        } else {
            self
        }
    }

    /// For the union of an edge's faces, all taken the same way along it: whether they lie on one
    /// side of it.
    #[inline]
    pub fn one_sided(self, viewpoint: usize) -> bool {
        matches!(self.0 >> (2 * viewpoint) & 0b11, 0b01 | 0b10)
    }
}

pub(super) fn facings(body: &Body, viewpoints: [Option<&ViewOrigin>; 2]) -> Vec<[Facing; WIDTH]> {
    let surface = &*body.surface;
    // About its middle, so that a viewpoint near a mesh far from its origin is not rounded away.
    let (scale, middle) = (f64::from(surface.to_unit), surface.bounds.centre());
    let local = viewpoints.map(|viewpoint| {
        let ViewOrigin { v, w } = *viewpoint?;
        let v = if w == 0.0 {
            body.to_local.transform_vector3(v).normalize()
        } else {
            (body.to_local.transform_point3(v) - middle.as_dvec3()) * scale
        };
        Some((v.as_vec3a(), (w * scale) as f32))
    });
    let [x, y, z] = [0, 1, 2].map(|k| body.place.to_world.matrix3.col(k).length_squared());
    let tolerance = body.place.tolerance * scale / x.max(y).max(z).sqrt();

    let mut facings = vec![[Facing::default(); WIDTH]; surface.leaves.len()];
    let leaves = surface.leaves.chunks(LEAVES_A_TASK);
    let tasks = facings.chunks_mut(LEAVES_A_TASK).zip(leaves);
    parallel::each(tasks, |(facings, leaves)| {
        wide!(simd => for (facings, leaf) in facings.iter_mut().zip(leaves) {
            *facings = of_leaf(simd, leaf, middle, surface.to_unit, tolerance, &local);
        });
    });
    let faces = facings.as_flattened_mut();
    for sliver in &surface.slivers {
        faces[sliver.face as usize] = faces[sliver.stand_in as usize].flipped(sliver.flipped);
    }
    facings
}

#[inline(always)]
fn of_leaf<S: Simd>(
    simd: S,
    leaf: &Leaf,
    middle: Vec3A,
    to_unit: f32,
    tolerance: f64,
    viewpoints: &[Option<(Vec3A, f32)>; 2],
) -> [Facing; WIDTH] {
    let (normal, longest) = leaf.shapes(simd, to_unit);
    let corner = leaf.0[0].load(simd) - Wide::splat(simd, middle);
    let mut bits = 0;
    for (index, viewpoint) in viewpoints.iter().enumerate() {
        let &Some((v, w)) = viewpoint else { continue };
        let towards = Wide::splat(simd, v) - corner.scaled(f32x8::splat(simd, w));
        let height = normal.dot(towards);
        let aspect = Aspect {
            height,
            area: normal.dot(normal),
            reach: towards.dot(towards),
            longest,
        };
        let clear = aspect.clearance(tolerance, w != 0.0).simd_gt(0.0);
        let front = Mask::of(clear & height.simd_gt(0.0));
        let back = Mask::of(clear & height.simd_lt(0.0));
        bits |= (spread(front) | spread(back) << 1) << (2 * index);
    }
    bits.to_le_bytes().map(Facing)
}

/// Each lane's bit, in a byte of its own.
#[inline(always)]
fn spread(mask: Mask) -> u64 {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let picked = (u64::from(mask.0 as u8) * ONES) & 0x8040_2010_0804_0201;
    ((picked + 0x7f * ONES) >> 7) & ONES
}
