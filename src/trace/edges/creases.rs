//! Which edges of each body are creases.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, DMat3};
use rayon::prelude::*;

use super::forms::forms;
use super::sharp::{face_normals, sharp_sides};
use crate::base::geom::tolerance::EVEN_SCALE;
use crate::scene::forms::{FormRule, Forms};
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
