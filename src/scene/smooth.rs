//! The normals of the object, on a mesh that may have been rounded or cut since it was read.

use glam::{Vec3, Vec3A};

use super::mesh::Mesh;
use super::origin::Origin;
use super::reading::{Given, Read};
use super::surface::{Corners, Surface};
use crate::base::geom::triangle::{self, weighted};

#[derive(Clone, Copy)]
pub(crate) struct Smooth<'m> {
    mesh: &'m Mesh,
    surface: &'m Surface,
    /// Those of the mesh as the file gave it.
    read: Read<'m>,
    source: &'m Surface,
}

impl Mesh {
    /// Reads the mesh if that is still to do, so ask before a loop that threads share.
    pub fn smooth(&self) -> Smooth<'_> {
        Smooth {
            mesh: self,
            surface: self.surface(),
            read: self.source().read(),
            source: self.source().surface(),
        }
    }
}

impl Smooth<'_> {
    /// Of a face of the surface that is in use.
    pub fn corners(&self, face: u32) -> Corners {
        match self.mesh.origin {
            Some(_) => self.carried(self.mesh, self.surface.faces()[face as usize].source),
            None => self.own(face),
        }
    }

    /// At a point of a face.
    pub fn normal(&self, face: u32, point: Vec3A) -> Option<Vec3A> {
        let [a, b, c] = self
            .surface
            .corners(face)
            .map(|it| (it - point) * self.surface.to_unit);
        let areas = [b.cross(c), c.cross(a), a.cross(b)];
        let shares = areas.map(|area| area.dot(areas[0] + areas[1] + areas[2]).max(0.0));
        weighted(self.corners(face).normals, shares.into()).try_normalize()
    }

    /// A number that the faces of one plane share, if a face lies in one.
    pub fn plane(&self, face: u32) -> Option<u32> {
        match self.facet(face)? {
            Ok(facet) => (self.read.face(facet).is_plane()).then(|| self.read.number(facet)),
            Err(cap) => Some(u32::MAX - cap as u32),
        }
    }

    pub fn is_free_form(&self, face: u32) -> bool {
        matches!(self.facet(face), Some(Ok(facet)) if self.read.face(facet).shape.is_none())
    }

    pub fn grain(&self) -> Option<f32> {
        self.read.grain()
    }

    /// The facet that was read, or else the cap of a section, that a face is part of.
    fn facet(&self, face: u32) -> Option<Result<u32, usize>> {
        let (mut mesh, mut triangle) = (self.mesh, self.surface.faces()[face as usize].source);
        while let Some((source, origin)) = &mesh.origin {
            if let Some(cap) = mesh.cut.as_ref().and_then(|cut| cut.cap(triangle)) {
                return Some(Err(cap));
            }
            (mesh, triangle) = (source, origin.source(triangle));
        }
        match self.mesh.origin {
            Some(_) => self.source.face_of(triangle).map(Ok),
            None => Some(Ok(face)),
        }
    }

    fn own(&self, facet: u32) -> Corners {
        let face = self.read.face(facet);
        Corners {
            normals: self.read.normals(facet),
            strays: [None; 3],
            is_plane: face.is_plane(),
            is_faceted: face.given == Given::Facets,
        }
    }

    fn carried(&self, mesh: &Mesh, triangle: u32) -> Corners {
        let flat = || {
            let corners = mesh.geometry.corners(triangle);
            Corners::flat(triangle::normal(corners).normalize_or_zero().as_vec3a())
        };
        let Some((source, origin)) = &mesh.origin else {
            return self
                .source
                .face_of(triangle)
                .map_or_else(flat, |facet| self.own(facet));
        };
        let from = match origin.source(triangle) {
            Origin::NEW => return flat(),
            from => from,
        };
        let mut corners = self.carried(source, from);
        if !corners.is_plane {
            let places = origin.corners(&source.geometry, &mesh.geometry, triangle);
            let strays = match origin.strays.is_empty() {
                true => corners.strays,
                false => {
                    source.geometry.triangles[from as usize].map(|it| origin.strays[it as usize])
                }
            };
            let stray = |at: Vec3| {
                (0..3)
                    .filter(|&k| at[k] > 0.0)
                    .map(|k| Some(strays[k]? * at[k]))
                    .sum()
            };
            corners.normals = places.map(|at| weighted(corners.normals, at).normalize_or_zero());
            corners.strays = places.map(stray);
        }
        corners
    }
}
