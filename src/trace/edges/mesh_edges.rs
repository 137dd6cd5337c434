//! The edges of meshes that are lines: contours, borders, creases and the rest.

use glam::DVec3;

use super::cut::{kinds_in_plane, sides_in_plane};
use super::facing::{Facing, facings};
use super::{Creases, FACES_A_BATCH, from_bodies};
use crate::base::layer::{Layer, Layers};
use crate::scene::surface::{Edge, Surface};
use crate::visibility::{Batches, FaceId, Frustum, Line, ViewOrigin, World};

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
    let kinds_in = |index: u32| {
        let place = &world.bodies[index as usize].place;
        let shows = |light| {
            query
                .frustum
                .may_show(place.extent.0, place.extent.1, light)
        };
        match query.light {
            _ if shows(None) => query.kinds,
            Some(light) if shows(Some(light)) => query.kinds & Layers::of(&[Layer::LightContour]),
            _ => Layers::NONE,
        }
    };
    let prepare = |index: u32| {
        let kinds = kinds_in(index);
        let viewpoints = [kinds.has(Layer::Contour).then_some(query.eye), query.light];
        (!kinds.is_empty()).then(|| (kinds, facings(&world.bodies[index as usize], viewpoints)))
    };
    let mut lines = from_bodies(world, prepare, |index, (wanted, facings), faces, lines| {
        let body = &world.bodies[index as usize];
        let (surface, facings) = (&*body.surface, facings.as_flattened());
        let creases = query.creases.map(|creases| creases.of(index));
        let cut = body.place.mesh.cut.as_ref();
        for face in faces {
            let (links, own) = (&surface.links[face as usize], facings[face as usize]);
            let sharp = creases.map_or(0, |creases| creases[face as usize]);
            let flush = cut.map_or(0, |cut| sides_in_plane(cut, surface, face));
            let turn = |side: usize| facings[links.next[side].face() as usize].0 ^ own.0;
            if (turn(0) | turn(1) | turn(2) | sharp | flush == 0) & links.is_plain() {
                continue;
            }
            let notable = |side: usize| {
                u8::from(
                    ((turn(side) != 0) | ((sharp | flush) >> side & 1 != 0) | !links.is_plain())
                        & links.leads(face, side),
                )
            };
            for side in crate::base::geom::lanes::Mask(
                (notable(0) | notable(1) << 1 | notable(2) << 2).into(),
            ) {
                let edge = Edge::new(face, side);
                let mut kinds = kinds_of(surface, facings, edge, sharp >> side & 1 != 0);
                if let Some(cut) = cut.filter(|_| flush >> side & 1 != 0) {
                    kinds = kinds_in_plane(cut, surface, edge, kinds);
                }
                let kinds = kinds & *wanted;
                if !kinds.is_empty() {
                    let corners = surface.corners(face);
                    let place = |corner: usize| {
                        body.place
                            .to_world
                            .transform_point3(corners[corner % 3].as_dvec3())
                    };
                    lines.push(Line {
                        ends: [place(side), place(side + 1)],
                        faces: [face, links.next[side].face()].map(|face| FaceId {
                            body: index,
                            index: surface.stand_in(face),
                        }),
                        tolerance: body.place.tolerance as f32,
                        kinds: if body.is_ground() {
                            Layers::NONE
                        } else {
                            kinds
                        },
                    });
                }
            }
        }
    });
    let loose = (0..world.bodies.len() as u32)
        .filter(|&index| query.kinds.has(Layer::Loose) && kinds_in(index).has(Layer::Loose));
    let loose: Vec<Line> = loose.flat_map(|index| loose_lines(world, index)).collect();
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
    let one = |layer: Layer, is: bool| {
        if is {
            Layers::NONE.with(layer)
        } else {
            Layers::NONE
        }
    };
    one(Layer::Contour, sides.one_sided(0) && !links.is_border(side))
        | one(Layer::Border, links.is_border(side))
        | one(Layer::Crease, sharp)
        | one(Layer::Material, links.parts_materials(side))
        | one(Layer::LightContour, sides.one_sided(1))
}

fn loose_lines(world: &World, index: u32) -> impl Iterator<Item = Line> {
    let place = &world.bodies[index as usize].place;
    let geometry = &place.mesh.geometry;
    let at = |vertex: u32| -> DVec3 {
        place
            .to_world
            .transform_point3(geometry.positions[vertex as usize].as_dvec3())
    };
    geometry.lines.iter().map(move |ends| Line {
        ends: ends.map(at),
        faces: [FaceId::none_of(index); 2],
        tolerance: place.tolerance as f32,
        kinds: Layers::of(&[Layer::Loose]),
    })
}
