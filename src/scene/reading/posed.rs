//! A skinned or morphed mesh is read once, at rest, so that its lines hold still as it moves.

use super::bevel::{Bevel, Bevels, Trace};
use super::digits::Precision;
use super::edges::Edges;
use super::face::{Face, Given};
use super::facets::Facets;
use super::joints::SOFT;
use super::read::{Read, Reading};
use super::shape::Shape;
use crate::base::geom::tolerance::COPLANAR;
use crate::base::geom::triangle;
use crate::scene::Geometry;
use crate::scene::surface::{Edge, Sides, Surface};

/// The same side of the same triangle in another pose, if it has two facets there too.
fn moved(from: &Surface, to: &Surface, edge: Edge) -> Option<Edge> {
    let facet = to.face_of(from.faces()[edge.face() as usize].source)?;
    (to.links[facet as usize].is_pair(edge.side())).then_some(Edge::new(facet, edge.side()))
}

impl Read<'_> {
    /// For the same triangles in another pose. Of the shapes, only the planes that stay flat are kept.
    pub fn posed(&self, surface: &Surface, geometry: &Geometry) -> Reading {
        let (normals, precision) = (surface.facets(), Precision::of(geometry, &surface.bounds));
        let (facets, rest) = (
            Facets::new(surface, geometry, &normals, precision),
            self.facets.surface,
        );
        let mut faces = Vec::from_iter(self.faces().iter().map(|&face| Face {
            shape: None,
            ..face
        }));
        // For what has no area at rest.
        faces.push(Face {
            shape: None,
            sag: 0.0,
            given: Given::Nothing,
        });
        let mut is_flat = Vec::from_iter(self.faces().iter().map(Face::is_plane).chain([false]));
        let (mut numbers, mut sharp) = (vec![u32::MAX; normals.len()], Sides::none(surface));
        for (facet, own) in (0..).zip(surface.faces()).filter(|it| it.1.is_used()) {
            let number = rest
                .face_of(own.source)
                .map_or(faces.len() as u32 - 1, |it| self.number(it));
            let (face, is_flat) = (&mut faces[number as usize], &mut is_flat[number as usize]);
            let normal = facets.normal(facet).as_dvec3();
            let plane = face
                .shape
                .unwrap_or(Shape::plane(facets.corners(facet)[0], normal));
            *is_flat &= plane.axis.cross(normal).length() < (2.0 * COPLANAR).into();
            (face.shape, numbers[facet as usize]) = (is_flat.then_some(plane), number);
            sharp.0[facet as usize] = triangle::side_bits(|side| {
                let edge = Edge::new(facet, side);
                let is_steep = |facets: &Facets, edge| facets.agreement(edge) <= SOFT;
                let is_folded = || {
                    is_steep(&facets, edge)
                        && facets.shares_normals(edge) != Some(true)
                        && !moved(surface, rest, edge).is_some_and(|it| is_steep(&self.facets, it))
                };
                surface.links[facet as usize].is_many(side)
                    || facets.is_pair(edge)
                        && (moved(surface, rest, edge).is_some_and(|it| self.sharp().has(it))
                            || is_folded())
            });
        }
        let carried = |edges: &[Edge]| {
            Vec::from_iter(edges.iter().filter_map(|&it| moved(rest, surface, it)))
        };
        let mut edges = Edges::new(
            &facets,
            sharp,
            carried(self.tangents()),
            carried(&self.reading.edges.joins),
        );
        edges.ragged.edges = carried(self.ragged());
        edges.ragged.grain = self.grain();
        Reading {
            faces,
            numbers,
            edges,
            normals,
            precision,
            means: Default::default(),
        }
    }
}

impl Bevels {
    /// Those of a mesh at `rest`, on the same triangles in another pose.
    pub fn posed(&self, rest: &Read, posed: &Read) -> Self {
        let (from, to) = (rest.facets.surface, posed.facets.surface);
        let piece = |piece: &Bevel| {
            let face = to.face_of(from.faces()[piece.trace.face as usize].source)?;
            let [before, after] = [rest.facet(piece.trace.face), posed.facet(face)]
                .map(|it| glam::Vec3::from(it).normalize_or(glam::Vec3::Z));
            let normal = glam::Quat::from_rotation_arc(before, after) * piece.normal;
            Some(Bevel {
                trace: Trace {
                    face,
                    ..piece.trace
                },
                normal,
                ..*piece
            })
        };
        Self {
            pieces: self.pieces.iter().filter_map(piece).collect(),
            covered: self
                .covered
                .iter()
                .filter_map(|&it| moved(from, to, it))
                .collect(),
        }
    }
}
