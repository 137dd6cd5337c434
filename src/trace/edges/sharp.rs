//! Which sides of a surface's faces turn by more than an angle.

use fearless_simd::{f32x8, prelude::*};
use glam::{Affine3A, Vec3A};

use crate::base::geom::lanes::{WIDTH, wide};
use crate::base::geom::tolerance::LEAST_BEND;
use crate::base::geom::triangle;
use crate::base::parallel;
use crate::scene::surface::{LEAVES_A_TASK, Surface};

/// Each face's unit normal, not a number if it has none. `bend` turns the mesh's normals into the
/// scene's.
pub(super) fn face_normals(surface: &Surface, bend: Option<Affine3A>) -> Vec<Vec3A> {
    let normals_of = |leaf: usize| -> [Vec3A; WIDTH] {
        let points = wide!(simd => {
            let (normal, _) = surface.leaves[leaf].shapes(simd, surface.to_unit);
            let normal = match &bend {
                Some(bend) => normal.transformed(bend),
                None => normal,
            };
            normal.scaled(f32x8::splat(simd, 1.0) / normal.dot(normal).sqrt()).store()
        });
        std::array::from_fn(|lane| points.get(lane))
    };
    let leaves = parallel::tabulate(surface.leaves.len(), LEAVES_A_TASK, normals_of);
    let mut normals = leaves.into_flattened();
    for sliver in &surface.slivers {
        normals[sliver.face as usize] =
            normals[sliver.stand_in as usize] * if sliver.flipped { -1.0 } else { 1.0 };
    }
    normals
}

/// For each face, a bit for each side that turns by more than `angle`, or has three faces or more.
pub(super) fn sharp_sides(surface: &Surface, normals: &[Vec3A], angle: f64) -> Vec<u8> {
    const TASK: usize = LEAVES_A_TASK * WIDTH;
    let cosine = (angle.cos() as f32).min(LEAST_BEND);
    let sides = |face: usize| {
        let (links, own) = (&surface.links[face], normals[face]);
        let agreement = |side: usize| own.dot(normals[links.next[side].face() as usize]);
        if links.is_plain() {
            return triangle::side_bits(|side| agreement(side) < cosine);
        }
        triangle::side_bits(|side| {
            let winding = if links.is_flipped(side) { -1.0 } else { 1.0 };
            links.is_many(side) || links.is_pair(side) && agreement(side) * winding < cosine
        })
    };
    let mut sharp = vec![0; surface.links.len()];
    parallel::each(sharp.chunks_mut(TASK).enumerate(), |(task, sharp)| {
        for (bits, face) in sharp.iter_mut().zip(task * TASK..) {
            *bits = sides(face);
        }
    });
    sharp
}
