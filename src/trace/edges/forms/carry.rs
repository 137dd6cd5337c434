//! Carries what was found on a mesh over to one that was made from it, rounded or cut.

use glam::{DMat3, DVec3, Vec3};

use super::along;
use super::facets::{Sides, at_sides};
use crate::base::geom::triangle;
use crate::base::parallel;
use crate::scene::Mesh;
use crate::scene::forms::{Bevel, FormRule, Forms, Trace};
use crate::scene::origin::{Leg, Origin};
use crate::scene::surface::Edge;
use crate::trace::edges::sharp::{face_normals, sharp_sides};

/// Pieces of line in one thread's share.
const PIECES_A_TASK: usize = 64;

pub(super) fn carry(
    found: &Forms,
    coarse: &Mesh,
    origin: &Origin,
    mesh: &Mesh,
    rule: FormRule,
) -> Forms {
    let (source, surface) = (&*coarse.surface(), &*mesh.surface());
    let mut face_of = vec![None; mesh.geometry.triangles.len()];
    for (index, face) in (0..).zip(surface.faces()).filter(|it| it.1.is_used()) {
        face_of[face.source as usize] = Some(index);
    }
    let place = |leg: Leg| {
        let face = face_of[leg.triangle as usize]?;
        let [a, b, c] = surface.corners(face).map(|corner| corner.as_dvec3());
        let normal = triangle::normal([a, b, c]).try_normalize()?;
        let axes = DMat3::from_cols(b - a, c - a, normal).inverse();
        let ends = leg.ends.map(|end| {
            let DVec3 { x, y, .. } = axes * (end - a);
            let mut at = Vec3::new((1.0 - x - y) as f32, x as f32, y as f32);
            if let Some(side) = leg.side {
                at[(side + 2) % 3] = 0.0;
            }
            at
        });
        Some(Trace { face, ends })
    };
    let legs = |trace: &Trace| {
        let triangle = source.faces()[trace.face as usize].source;
        origin.follow(&coarse.geometry, &mesh.geometry, triangle, trace.ends)
    };

    // Only new faces, and edges with three faces or more, go by their angle.
    let mut sharp = sharp_sides(surface, &face_normals(surface, None), rule.angle);
    let is_new = |face: u32| origin.source(surface.faces()[face as usize].source) == Origin::NEW;
    for (face, bits) in (0..).zip(&mut sharp).filter(|it| *it.1 != 0) {
        let links = &surface.links[face as usize];
        *bits &= triangle::side_bits(|side| {
            !links.is_pair(side) || is_new(face) || is_new(links.next[side].face())
        });
    }
    let edge = |leg: Leg| {
        let (face, side) = (face_of[leg.triangle as usize]?, leg.side?);
        (surface.links[face as usize].is_pair(side)).then_some(Edge::new(face, side))
    };
    let carried = |from: &[u8], mut to: Sides| {
        for edge in at_sides(from, |it| legs(&along(it)).into_iter().filter_map(edge)) {
            to.set(surface, edge, true);
        }
        to.0
    };
    let traces = |trace: &Trace| legs(trace).into_iter().filter_map(place);
    let tangents = |index: usize| traces(&found.tangents[index]);
    let bevels = |index: usize| {
        let bevel = found.bevels[index];
        traces(&bevel.trace).map(move |trace| Bevel { trace, ..bevel })
    };
    Forms {
        sharp: carried(&found.sharp, Sides(sharp)),
        settled: carried(&found.settled, Sides::none(surface)),
        bevels: parallel::gather(found.bevels.len(), PIECES_A_TASK, bevels),
        tangents: parallel::gather(found.tangents.len(), PIECES_A_TASK, tangents),
    }
}
