//! The edges of meshes that are lines: contours, borders, creases and the rest.

use super::cut::{kinds_in_plane, sides_in_plane};
use super::facing::{Facing, facings};
use super::{Creases, FACES_A_BATCH, from_bodies};
use crate::base::geom::lanes::Mask;
use crate::base::geom::triangle;
use crate::base::layer::{Layer, Layers};
use crate::scene::surface::{Edge, Surface};
use crate::visibility::{Batches, Body, Frustum, Line, ViewOrigin, World};

/// Which edges to look for.
pub(crate) struct EdgeQuery<'a> {
    pub kinds: Layers,
    pub frustum: &'a Frustum,
    pub eye: &'a ViewOrigin,
    /// Present if light contours are sought.
    pub light: Option<&'a ViewOrigin>,
    pub creases: Option<&'a Creases>,
}

/// Each line says which of the sought kinds it is. The ground's edges are of none.
pub(crate) fn mesh_edges(world: &World, query: &EdgeQuery) -> Batches<Line> {
    let kinds_in = |body: &Body| {
        let (centre, half) = body.place.extent;
        let shows = |light| query.frustum.may_show((centre, half), light);
        match query.light {
            _ if shows(None) => query.kinds,
            Some(light) if shows(Some(light)) => query.kinds & Layers::of(&[Layer::LightContour]),
            _ => Layers::NONE,
        }
    };
    let prepare = |body: &Body| {
        let kinds = kinds_in(body);
        let viewpoints = [kinds.has(Layer::Contour).then_some(query.eye), query.light];
        (!kinds.is_empty()).then(|| (kinds, facings(body, viewpoints)))
    };
    let mut lines = from_bodies(world, prepare, |body, (wanted, facings), faces, lines| {
        let (surface, facings) = (&*body.surface, facings.as_flattened());
        let creases = query.creases.map(|creases| creases.of(body));
        let cut = body.place.mesh.cut.as_ref();
        for face in faces {
            let (links, own) = (&surface.links[face as usize], facings[face as usize]);
            let sharp = creases.map_or(0, |creases| creases[face as usize]);
            let flush = cut.map_or(0, |cut| sides_in_plane(cut, surface, face));
            let turn = |side: usize| facings[links.next[side].face() as usize].0 ^ own.0;
            if (turn(0) | turn(1) | turn(2) | sharp | flush == 0) & links.is_plain() {
                continue;
            }
            let notable = triangle::side_bits(|side| {
                ((turn(side) != 0) | ((sharp | flush) >> side & 1 != 0) | !links.is_plain())
                    & links.leads(face, side)
            });
            for side in Mask(notable.into()) {
                let edge = Edge::new(face, side);
                let mut kinds = kinds_of(surface, facings, edge, sharp >> side & 1 != 0);
                if let Some(cut) = cut.filter(|_| flush >> side & 1 != 0) {
                    kinds = kinds_in_plane(cut, surface, edge, kinds);
                }
                let kinds = kinds & *wanted;
                if !kinds.is_empty() {
                    let ends = triangle::ends(surface.corners(face), side);
                    let ends = ends.map(|end| body.placed(end.as_dvec3()));
                    let faces = [face, links.next[side].face()].map(|it| surface.stand_in(it));
                    let kinds = if body.is_ground() {
                        Layers::NONE
                    } else {
                        kinds
                    };
                    lines.push(body.line(ends, faces, kinds));
                }
            }
        }
    });
    let shows = |body: &&Body| query.kinds.has(Layer::Loose) && kinds_in(body).has(Layer::Loose);
    let loose = Vec::from_iter(world.bodies.iter().filter(shows).flat_map(loose_lines));
    lines.extend(loose.chunks(FACES_A_BATCH).map(<[Line]>::to_vec));
    lines
}

fn kinds_of(surface: &Surface, facings: &[Facing], edge: Edge, sharp: bool) -> Layers {
    let (links, side) = (&surface.links[edge.face() as usize], edge.side());
    let mut sides = facings[edge.face() as usize];
    if links.is_pair(side) {
        sides.0 |= facings[links.next[side].face() as usize]
            .flipped(!links.is_flipped(side))
            .0;
    } else {
        let start = |edge: Edge| surface.faces()[edge.face() as usize].vertices[edge.side()];
        let mut other = surface.next(edge);
        while other != edge {
            sides.0 |= facings[other.face() as usize]
                .flipped(start(other) != start(edge))
                .0;
            other = surface.next(other);
        }
    }
    let is_border = links.is_border(side);
    those(&[
        (Layer::Contour, sides.one_sided(0) && !is_border),
        (Layer::Border, is_border),
        (Layer::Crease, sharp),
        (Layer::Material, links.parts_materials(side)),
        (Layer::LightContour, sides.one_sided(1)),
    ])
}

/// The layers that are marked true.
#[inline(always)]
pub(super) fn those(layers: &[(Layer, bool)]) -> Layers {
    layers.iter().filter(|it| it.1).map(|it| it.0).collect()
}

fn loose_lines(body: &Body) -> impl Iterator<Item = Line> {
    let geometry = &body.place.mesh.geometry;
    let at = |vertex: u32| body.placed(geometry.positions[vertex as usize].as_dvec3());
    (geometry.lines.iter()).map(move |ends| body.loose_line(ends.map(at), Layer::Loose))
}
