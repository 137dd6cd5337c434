//! Which edges are sharp.

use std::collections::HashMap;
use std::sync::Arc;

use fearless_simd::{f32x8, prelude::*};
use glam::{Affine3A, DMat3, Vec3A};
use rayon::prelude::*;

use super::forms::forms;
use crate::geom::lanes::{WIDTH, wide};
use crate::geom::tolerance::{EVEN_SCALE, LEAST_BEND};
use crate::scene::forms::{FormRule, Forms};
use crate::scene::surface::{LEAVES_A_TASK, Leaf, Links, Surface};
use crate::visibility::{Body, World};

/// For each face of each body, a bit for each sharp side; and the forms that were found with them.
pub(crate) struct Creases {
    tables: Vec<Table>,
    table_of: Vec<u32>,
}

struct Table {
    /// Empty if those of the forms hold.
    sharp: Vec<u8>,
    forms: Option<Arc<Forms>>,
}

impl Creases {
    /// Instances share a table, unless an uneven scale bends their angles.
    pub fn new(world: &World, rule: FormRule) -> Self {
        let (mut jobs, mut meshes, mut shared) = (Vec::new(), Vec::new(), HashMap::new());
        let mut assign = |body: &'_ Body, index: usize| {
            let (mesh, even) = shared.entry(Arc::as_ptr(&body.surface)).or_insert_with(|| {
                meshes.push(index);
                (meshes.len() - 1, None)
            });
            let mut add = |uneven: bool| {
                jobs.push((index, *mesh, uneven));
                jobs.len() as u32 - 1
            };
            if is_even(&body.place.to_world.matrix3) {
                *even.get_or_insert_with(|| add(false))
            } else {
                add(true)
            }
        };
        let table_of = world
            .bodies
            .iter()
            .zip(0..)
            .map(|(body, index)| assign(body, index))
            .collect();
        let forms_of = |index: usize| forms(&world.bodies[index].place.mesh, rule);
        let found: Vec<_> = meshes.into_par_iter().map(forms_of).collect();
        let table = |(index, mesh, uneven): (usize, usize, bool)| {
            let (body, forms) = (&world.bodies[index], found[mesh].clone());
            if forms.is_some() && !uneven {
                let sharp = Vec::new();
                return Table { sharp, forms };
            }
            let m = body.to_local.matrix3.transpose();
            let largest = m
                .to_cols_array()
                .into_iter()
                .map(f64::abs)
                .fold(0.0, f64::max);
            let bend = uneven.then(|| Affine3A::from_mat3((m / largest).as_mat3()));
            let normals = face_normals(&body.surface, bend);
            let mut sharp = sharp_sides(&body.surface, &normals, rule.angle);
            if let Some(forms) = &forms {
                let found = forms.sharp.iter().zip(&forms.settled);
                for (bits, (own, settled)) in sharp.iter_mut().zip(found) {
                    *bits = *bits & !settled | own & settled;
                }
            }
            Table { sharp, forms }
        };
        Self {
            tables: jobs.into_par_iter().map(table).collect(),
            table_of,
        }
    }

    pub fn of(&self, body: u32) -> &[u8] {
        let table = &self.tables[self.table_of[body as usize] as usize];
        match &table.forms {
            Some(forms) if table.sharp.is_empty() => &forms.sharp,
            _ => &table.sharp,
        }
    }

    pub(super) fn forms(&self, body: u32) -> Option<&Forms> {
        let table = &self.tables[self.table_of[body as usize] as usize];
        table.forms.as_deref()
    }
}

fn is_even(m: &DMat3) -> bool {
    let gram = m.transpose() * *m;
    (gram / gram.x_axis.x).abs_diff_eq(DMat3::IDENTITY, EVEN_SCALE)
}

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
