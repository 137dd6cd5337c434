//! Carries what was found on a mesh over to one that was made from it, rounded or cut.

use glam::{DMat3, DVec3, Vec3};
use rayon::prelude::*;

use super::facets::Sides;
use super::{FACES_A_TASK, along};
use crate::scene::Mesh;
use crate::scene::forms::{Bevel, FormRule, Forms, Trace};
use crate::scene::origin::{Leg, Origin};
use crate::scene::surface::Edge;
use crate::trace::edges::sharp::{face_normals, sharp_sides};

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
        let axes = DMat3::from_cols(b - a, c - a, (b - a).cross(c - a).try_normalize()?).inverse();
        let ends = leg.ends.map(|end| {
            let DVec3 { x, y, .. } = axes * (end - a);
            let mut at = Vec3::new((1.0 - x - y) as f32, x as f32, y as f32);
            leg.side
                .into_iter()
                .for_each(|side| at[(side + 2) % 3] = 0.0);
            at
        });
        Some(Trace { face, ends })
    };
    let legs = |trace: &Trace| {
        let triangle = source.faces()[trace.face as usize].source;
        origin.follow(&coarse.geometry, &mesh.geometry, triangle, trace.ends)
    };
    let edges = |bits: &[u8]| -> Vec<Edge> {
        let each = bits.par_iter().enumerate().with_min_len(FACES_A_TASK);
        let set = each.flat_map_iter(|(face, &bits)| {
            let sides = (0..3).filter(move |side| bits >> side & 1 != 0);
            sides.map(move |side| Edge::new(face as u32, side))
        });
        let edge = |leg: Leg| Some(Edge::new(face_of[leg.triangle as usize]?, leg.side?));
        set.flat_map_iter(|it| legs(&along(it)).into_iter().filter_map(edge))
            .collect()
    };

    // Only new faces, and edges with three faces or more, go by their angle.
    let mut sharp = Sides(sharp_sides(
        surface,
        &face_normals(surface, None),
        rule.angle,
    ));
    let is_new = |face: u32| origin.source(surface.faces()[face as usize].source) == Origin::NEW;
    for ((face, links), bits) in (0..)
        .zip(&surface.links)
        .zip(&mut sharp.0)
        .filter(|it| *it.1 != 0)
    {
        for side in 0..3 {
            if links.is_pair(side) && !is_new(face) && !is_new(links.next[side].face()) {
                *bits &= !(1 << side);
            }
        }
    }
    let mut settled = Sides::none(surface);
    for (from, to) in [(&found.sharp, &mut sharp), (&found.settled, &mut settled)] {
        let paired = |edge: &Edge| surface.links[edge.face() as usize].is_pair(edge.side());
        (edges(from).into_iter().filter(paired)).for_each(|edge| to.set(surface, edge, true));
    }
    let traces = |trace: &Trace| legs(trace).into_iter().filter_map(place);
    let bevels = |bevel: &Bevel| {
        let bevel = *bevel;
        traces(&bevel.trace).map(move |trace| Bevel { trace, ..bevel })
    };
    Forms {
        sharp: sharp.0,
        settled: settled.0,
        bevels: found.bevels.par_iter().flat_map_iter(bevels).collect(),
        tangents: found.tangents.par_iter().flat_map_iter(traces).collect(),
    }
}
