//! Carries what was found on a mesh over to one that was made from it, rounded or cut.

use glam::{DMat3, DVec3, Vec3};

use crate::base::geom::triangle;
use crate::base::parallel;
use crate::scene::Mesh;
use crate::scene::forms::{FormRule, Forms};
use crate::scene::origin::{Leg, Origin};
use crate::scene::reading::{Bevel, Trace};
use crate::scene::surface::{Edge, Face, Links, Sides};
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
    let (source, surface) = (&**coarse.surface(), &**mesh.surface());
    let place = |leg: Leg| {
        let face = surface.face_of(leg.triangle)?;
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
    let normals = face_normals(surface, None);
    let mut sharp = sharp_sides(surface, &normals, rule.angle);
    let is_new = |face: u32| origin.source(surface.faces()[face as usize].source) == Origin::NEW;
    for (face, bits) in (0..).zip(&mut sharp).filter(|it| *it.1 != 0) {
        let links = &surface.links[face as usize];
        *bits &= triangle::side_bits(|side| match links.is_pair(side) {
            true => is_new(face) || is_new(links.next[side].face()),
            false => {
                rule.by_angle
                    || !surface.is_doubled(Edge::new(face, side), &normals, rule.angle.cos() as f32)
            }
        });
    }
    let edge = |leg: Leg| {
        let (face, side) = (surface.face_of(leg.triangle)?, leg.side?);
        (surface.links[face as usize].is_pair(side)).then_some(Edge::new(face, side))
    };
    let mut sharp = Sides(sharp);
    for edge in found
        .sharp
        .gather(|it| legs(&Trace::along(it)).into_iter().filter_map(edge))
    {
        sharp.set(surface, edge, true);
    }
    // A piece of a facet is as smooth as all of that was.
    let is_smooth = |face: &Face| {
        let from = face
            .is_used()
            .then(|| source.face_of(origin.source(face.source)))
            .flatten();
        from.is_some_and(|it| found.smooth.has_all(it))
    };
    let smooth = Vec::from_iter(surface.faces().iter().map(is_smooth));
    let sides = |(own, links): (&bool, &Links)| {
        triangle::side_bits(|side| *own || smooth[links.next[side].face() as usize])
    };

    let traces = |trace: &Trace| legs(trace).into_iter().filter_map(place);
    let tangents = |index: usize| traces(&found.tangents[index]);
    let bevels = |index: usize| {
        let bevel = found.bevels[index];
        traces(&bevel.trace).map(move |trace| Bevel { trace, ..bevel })
    };
    Forms {
        sharp,
        smooth: Sides(smooth.iter().zip(&surface.links).map(sides).collect()),
        bevels: parallel::gather(found.bevels.len(), PIECES_A_TASK, bevels),
        tangents: parallel::gather(found.tangents.len(), PIECES_A_TASK, tangents),
    }
}
