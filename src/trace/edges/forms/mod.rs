//! The creases, bevels and tangent edges of a mesh. They are found on the mesh as the file gave it,
//! whatever the view.

mod carry;

use std::sync::Arc;

use super::sharp::{face_normals, sharp_sides};
use crate::base::geom::triangle;
use crate::base::parallel;
use crate::scene::Mesh;
use crate::scene::forms::{FormRule, Forms};
use crate::scene::reading::{Given, Trace};
use crate::scene::surface::Sides;

/// A mesh has none if only angles are asked about.
pub(super) fn has_forms(mesh: &Mesh, rule: FormRule) -> bool {
    rule.bevel || rule.tangent || !rule.by_angle || mesh.origin.is_some()
}

/// The forms of a mesh, found once.
pub(super) fn forms(mesh: &Mesh, rule: FormRule) -> Arc<Forms> {
    mesh.forms(rule, || match &mesh.origin {
        Some((source, origin)) => carry::carry(&forms(source, rule), source, origin, mesh, rule),
        None => find(mesh, rule),
    })
}

fn find(mesh: &Mesh, rule: FormRule) -> Forms {
    let surface = &**mesh.surface();
    let mut sharp = match rule.by_angle {
        true => Sides(sharp_sides(
            surface,
            &face_normals(surface, None),
            rule.angle,
        )),
        false => mesh.read().sharp().clone(),
    };
    let (mut smooth, mut bevels, mut tangents) = (Sides::none(surface), Vec::new(), Vec::new());
    if !rule.by_angle {
        let read = mesh.read();
        let is_curved = Vec::from_iter(
            read.faces()
                .iter()
                .map(|it| !it.is_plane() && (it.shape.is_some() || it.given >= Given::Smooth)),
        );
        let is_curved = |facet: u32| is_curved.get(read.number(facet) as usize) == Some(&true);
        let sides = |facet: usize| match is_curved(facet as u32) {
            true => Sides::ALL,
            false => triangle::side_bits(|side| is_curved(surface.links[facet].next[side].face())),
        };
        smooth = Sides(parallel::tabulate(
            surface.links.len(),
            super::FACES_A_BATCH,
            sides,
        ));
    }
    if !rule.by_angle {
        for &edge in mesh.read().ragged() {
            [&mut sharp, &mut smooth][usize::from(rule.fold)].set(surface, edge, true);
        }
    }
    if rule.bevel {
        bevels.clone_from(&mesh.bevels().pieces);
        for &edge in mesh.bevels().covered.iter().filter(|_| !rule.by_angle) {
            sharp.set(surface, edge, false);
            smooth.set(surface, edge, true);
        }
    }
    if rule.tangent {
        tangents.extend(
            mesh.read()
                .tangents()
                .iter()
                .map(|&edge| Trace::along(edge)),
        );
    }
    Forms {
        sharp,
        smooth,
        bevels,
        tangents,
    }
}
