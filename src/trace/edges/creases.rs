//! Which edges of each body are creases.

use std::sync::Arc;

use glam::{Affine3A, DMat3};

use super::forms::{forms, has_forms};
use super::sharp::{face_normals, sharp_sides};
use crate::base::geom::tolerance::EVEN_SCALE;
use crate::base::parallel;
use crate::scene::forms::{FormRule, Forms};
use crate::visibility::{Body, World};

/// For each face of each body, a bit for each sharp side; and the forms that were found with them.
pub(crate) struct Creases {
    /// None for a body for which those of its forms hold.
    sharp: Vec<Option<Arc<Vec<u8>>>>,
    forms: Vec<Option<Arc<Forms>>>,
}

impl Creases {
    /// Instances share a table, unless an uneven scale bends their angles.
    pub fn new(world: &World, rule: FormRule) -> Self {
        let has_forms = |body: &Body| has_forms(&body.place.mesh, rule);
        let forms = world.per_mesh(has_forms, |body| forms(&body.place.mesh, rule));
        let table = |body: &Body, bend: Option<Affine3A>| {
            let normals = face_normals(&body.surface, bend);
            let mut sharp = sharp_sides(&body.surface, &normals, rule.angle);
            let is_read = !rule.by_angle || body.place.mesh.origin.is_some();
            if let Some(forms) = forms[body.index as usize].as_ref().filter(|_| is_read) {
                for (bits, (own, smooth)) in sharp
                    .iter_mut()
                    .zip(forms.sharp.0.iter().zip(&forms.smooth.0))
                {
                    *bits = *bits & !smooth | own;
                }
            }
            Arc::new(sharp)
        };
        let is_plain = |body: &Body| is_even(body) && !has_forms(body);
        let mut sharp = world.per_mesh(is_plain, |body| table(body, None));
        let bodies = world.bodies.iter().zip(&mut sharp);
        parallel::each(bodies.filter(|it| !is_even(it.0)), |(body, sharp)| {
            let m = body.to_local.matrix3.transpose();
            let largest = m.abs().to_cols_array().into_iter().fold(0.0, f64::max);
            let bend = Affine3A::from_mat3((m / largest).as_mat3());
            *sharp = Some(table(body, Some(bend)));
        });
        Self { sharp, forms }
    }

    #[inline]
    pub fn of(&self, body: &Body) -> &[u8] {
        let own = self.sharp[body.index as usize].as_deref();
        own.unwrap_or_else(|| &self.forms(body).expect("it has one or the other").sharp.0)
    }

    pub(super) fn forms(&self, body: &Body) -> Option<&Forms> {
        self.forms[body.index as usize].as_deref()
    }
}

fn is_even(body: &Body) -> bool {
    let gram = body.place.to_world.matrix3.transpose() * body.place.to_world.matrix3;
    (gram / gram.x_axis.x).abs_diff_eq(DMat3::IDENTITY, EVEN_SCALE)
}
