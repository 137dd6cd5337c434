//! A mesh that is being made of another, and keeps track of where its pieces come from.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use crate::scene::origin::Origin;
use crate::scene::{Geometry, Mesh};

pub(super) struct Draft<'s> {
    source: &'s Arc<Mesh>,
    pub geometry: Geometry,
    pub origin: Origin,
}

impl<'s> Draft<'s> {
    /// It starts with the source's vertices at these `positions`.
    pub fn new(source: &'s Arc<Mesh>, positions: &[Vec3]) -> Self {
        Self {
            source,
            geometry: Geometry {
                positions: positions.to_vec(),
                parts: source.geometry.parts.clone(),
                attributes: source.geometry.attributes.clone(),
                is_cut: source.geometry.is_cut,
                ..Geometry::default()
            },
            origin: Origin {
                blends: Vec::new(),
                sources: Vec::new(),
                recut: BTreeMap::new(),
                strays: Vec::new(),
            },
        }
    }

    /// Adds a vertex for a point of a source triangle, with the attributes there if there is one.
    pub fn vertex(&mut self, triangle: u32, at: Vec3, position: Vec3) -> u32 {
        if let Some(&corners) = self.source.geometry.triangles.get(triangle as usize) {
            self.geometry.attributes.push_blend(corners, at);
        }
        self.origin.blends.push(at);
        self.geometry.positions.push(position);
        self.geometry.positions.len() as u32 - 1
    }

    /// They come in the order of their sources.
    pub fn triangle(&mut self, corners: [u32; 3], source: u32) {
        self.geometry.triangles.push(corners);
        self.origin.sources.push(source);
    }

    pub fn finish(mut self) -> Mesh {
        let sources = &self.origin.sources;
        for part in &mut self.geometry.parts {
            part.first_triangle = sources.partition_point(|&it| it < part.first_triangle) as u32;
        }
        let mut mesh = Mesh::new(self.geometry);
        mesh.origin = Some((self.source.clone(), self.origin));
        mesh
    }
}
