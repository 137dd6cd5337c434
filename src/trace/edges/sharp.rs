//! Which sides of a surface's faces turn by more than an angle.

use fearless_simd::{f32x8, prelude::*};
use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

use crate::base::geom::lanes::{WIDTH, wide};
use crate::base::geom::tolerance::LEAST_BEND;
use crate::scene::surface::{LEAVES_A_TASK, Leaf, Links, Surface};

/// Each face's unit normal, not a number if it has none. `bend` turns the mesh's normals into the
/// scene's.
pub(super) fn face_normals(surface: &Surface, bend: Option<Affine3A>) -> Vec<Vec3A> {
    let normals_of = |leaf: &Leaf| -> [Vec3A; WIDTH] {
        let points = wide!(simd => {
            let (normal, _) = leaf.shapes(simd, surface.to_unit);
            let normal = match &bend {
                Some(bend) => normal.transformed(bend),
                None => normal,
            };
            normal.scaled(f32x8::splat(simd, 1.0) / normal.dot(normal).sqrt()).store()
        });
        std::array::from_fn(|lane| points.get(lane))
    };
    let small = surface.leaves.len() <= LEAVES_A_TASK;
    let normals: Vec<_> = if small {
        surface.leaves.iter().map(normals_of).collect()
    } else {
        surface
            .leaves
            .par_iter()
            .with_min_len(LEAVES_A_TASK)
            .map(normals_of)
            .collect()
    };
    let mut normals = normals.into_flattened();
    for sliver in &surface.slivers {
        normals[sliver.face as usize] =
            normals[sliver.stand_in as usize] * if sliver.flipped { -1.0 } else { 1.0 };
    }
    normals
}

/// For each face, a bit for each side that turns by more than `angle`, or has three faces or more.
pub(super) fn sharp_sides(surface: &Surface, normals: &[Vec3A], angle: f64) -> Vec<u8> {
    let cosine = (angle.cos() as f32).min(LEAST_BEND);
    let small = surface.leaves.len() <= LEAVES_A_TASK;
    let sides = |(links, own): (&Links, &Vec3A)| {
        let agreement = |side: usize| own.dot(normals[links.next[side].face() as usize]);
        let bits = |sharp: &dyn Fn(usize) -> bool| {
            u8::from(sharp(0)) | u8::from(sharp(1)) << 1 | u8::from(sharp(2)) << 2
        };
        if links.is_plain() {
            return bits(&|side| agreement(side) < cosine);
        }
        bits(&|side| {
            let agreement = if links.is_flipped(side) {
                -agreement(side)
            } else {
                agreement(side)
            };
            links.is_many(side) || links.is_pair(side) && agreement < cosine
        })
    };
    if small {
        surface.links.iter().zip(normals).map(sides).collect()
    } else {
        surface
            .links
            .par_iter()
            .zip(normals)
            .with_min_len(LEAVES_A_TASK * WIDTH)
            .map(sides)
            .collect()
    }
}
