//! What is kept of a reading, and the mesh that it is asked with.

use std::sync::OnceLock;

use glam::Vec3A;

use super::digits::Precision;
use super::edges::{Edges, edges};
use super::face::{Face, Given};
use super::faces::faces;
use super::facets::Facets;
use super::joints::soft_edges;
use super::shape::Kind;
use crate::base::geom::tolerance::MOST_SAG;
use crate::scene::Geometry;
use crate::scene::surface::{Edge, Sides, Surface};

pub(crate) struct Reading {
    pub(super) faces: Vec<Face>,
    /// The face of each facet.
    pub(super) numbers: Vec<u32>,
    pub(super) edges: Edges,
    pub(super) normals: Vec<Vec3A>,
    pub(super) precision: Precision,
    /// For each welded vertex, from all the facets round it; zero where they are not one sheet.
    pub(super) means: OnceLock<Vec<Vec3A>>,
}

/// A reading beside its mesh.
#[derive(Clone, Copy)]
pub(crate) struct Read<'m> {
    pub(super) facets: Facets<'m>,
    pub(super) reading: &'m Reading,
}

impl Reading {
    pub fn new(surface: &Surface, geometry: &Geometry) -> Self {
        let (normals, precision) = (surface.facets(), Precision::of(geometry, &surface.bounds));
        let facets = &Facets::new(surface, geometry, &normals, precision);
        let soft = soft_edges(facets);
        let (mut faces, mut numbers) = faces(facets, &soft);
        Self {
            edges: edges(facets, &soft, &mut faces, &mut numbers),
            faces,
            numbers,
            normals,
            precision,
            means: OnceLock::new(),
        }
    }

    pub fn of<'m>(&'m self, surface: &'m Surface, geometry: &'m Geometry) -> Read<'m> {
        Read {
            facets: Facets::new(surface, geometry, &self.normals, self.precision),
            reading: self,
        }
    }
}

impl<'m> Read<'m> {
    pub fn faces(&self) -> &'m [Face] {
        &self.reading.faces
    }

    /// That of the face of a facet which is in use.
    #[inline]
    pub fn number(&self, facet: u32) -> u32 {
        self.reading.numbers[facet as usize]
    }

    #[inline]
    pub fn face(&self, facet: u32) -> &'m Face {
        &self.reading.faces[self.number(facet) as usize]
    }

    /// A facet's own unit normal, or zero.
    pub fn facet(&self, facet: u32) -> Vec3A {
        self.facets.normal(facet)
    }

    pub fn is_vague(&self, facet: u32) -> bool {
        self.facets.is_vague(facet)
    }

    pub fn sharp(&self) -> &'m Sides {
        &self.reading.edges.sharp
    }

    pub fn ragged(&self) -> &'m [Edge] {
        &self.reading.edges.ragged.edges
    }

    /// The size of the finest thing that it shows, if it is a scan.
    pub fn grain(&self) -> Option<f32> {
        self.reading.edges.ragged.grain
    }

    pub fn tangents(&self) -> &'m [Edge] {
        &self.reading.edges.tangents
    }

    /// Whether a face is drawn as the curved shape that was fitted to it, and not as its facets.
    pub fn is_round(&self, face: &Face) -> bool {
        face.kind().is_some_and(|kind| kind != Kind::Plane)
            && match face.given {
                Given::Nothing => face.sag <= MOST_SAG * self.facets.size,
                given => given >= Given::Smooth,
            }
    }

    /// The same for one facet. What a cut has left of one stays where it is.
    pub fn is_fitted(&self, facet: u32) -> bool {
        let (face, slack) = (self.face(facet), 2.0 * self.reading.precision.tolerance);
        (face.shape.as_ref().filter(|_| self.is_round(face))).is_some_and(|shape| {
            (self.facets.corners(facet).iter()).all(|&it| shape.height(it).abs() <= slack)
        })
    }
}
