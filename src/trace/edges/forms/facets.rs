//! A mesh's faces with their directions, and what the file's normals say of them.

use glam::{DVec3, Vec3, Vec3A};

use super::FACES_A_TASK;
use crate::base::geom::lanes::Mask;
use crate::base::geom::tolerance::SAME_NORMAL;
use crate::base::geom::triangle;
use crate::base::parallel;
use crate::scene::Geometry;
use crate::scene::surface::{Edge, Surface};

pub(crate) struct Facets<'m> {
    pub surface: &'m Surface,
    pub geometry: &'m Geometry,
    /// For each face, of unit length; not a number if it has no direction.
    pub normals: Vec<Vec3A>,
    /// The diagonal of the mesh's box.
    pub size: f64,
}

/// How the normals of a face lean across one of its sides, towards the far corner, in radians.
/// Where the surface is convex, `far` is the greater.
#[derive(Clone, Copy)]
pub(crate) struct Lean {
    pub near: f32,
    pub far: f32,
    /// From the side to the far corner.
    pub width: f64,
}

impl Facets<'_> {
    /// Whether an edge has two faces, and this one stands for both.
    #[inline]
    pub fn leads(&self, edge: Edge) -> bool {
        let links = &self.surface.links[edge.face() as usize];
        links.is_pair(edge.side()) && links.next[edge.side()].face() > edge.face()
    }

    /// The edges that a face [`leads`](Self::leads).
    #[inline]
    pub fn pairs(&self, face: u32) -> impl Iterator<Item = Edge> {
        let edges = (0..3).map(move |side| Edge::new(face, side));
        edges.filter(|&edge| self.leads(edge))
    }

    /// All that `work` gives for the edges that have two faces.
    pub fn at_pairs<T: Send>(&self, work: impl Fn(Edge) -> Option<T> + Sync) -> Vec<T> {
        let of_face = |face: usize| self.pairs(face as u32).filter_map(&work);
        parallel::gather(self.normals.len(), FACES_A_TASK, of_face)
    }

    #[inline]
    pub fn corners(&self, face: u32) -> [DVec3; 3] {
        let [a, b, c] = self.surface.corners(face);
        [a.as_dvec3(), b.as_dvec3(), c.as_dvec3()]
    }

    #[inline]
    pub fn ends(&self, edge: Edge) -> [DVec3; 2] {
        triangle::ends(self.corners(edge.face()), edge.side())
    }

    pub fn length(&self, edge: Edge) -> f64 {
        let [start, end] = self.ends(edge);
        start.distance(end)
    }

    /// The welded vertices at an edge's ends.
    #[inline]
    pub fn vertices(&self, edge: Edge) -> [u32; 2] {
        let vertices = self.surface.faces()[edge.face() as usize].vertices;
        triangle::ends(vertices, edge.side())
    }

    /// -1 if the faces of an edge are wound opposite ways, and otherwise 1.
    #[inline]
    pub fn winding(&self, edge: Edge) -> f32 {
        let is_flipped = self.surface.links[edge.face() as usize].is_flipped(edge.side());
        if is_flipped { -1.0 } else { 1.0 }
    }

    /// The cosine of the angle by which the surface turns at an edge.
    #[inline]
    pub fn agreement(&self, edge: Edge) -> f32 {
        let other = self.surface.next(edge).face();
        self.normals[edge.face() as usize].dot(self.normals[other as usize]) * self.winding(edge)
    }

    /// That angle, positive where the surface is convex on the side that the edge's face looks to.
    pub fn dihedral(&self, edge: Edge) -> f32 {
        let [start, end] = self.ends(edge);
        let other = self.normals[self.surface.next(edge).face() as usize] * self.winding(edge);
        let own = self.normals[edge.face() as usize];
        let sine = own.cross(other).dot((end - start).normalize().as_vec3a());
        sine.atan2(own.dot(other))
    }

    /// The indices of a face's vertices in the file, before welding.
    #[inline]
    pub fn indices(&self, face: u32) -> [u32; 3] {
        self.geometry.triangles[self.surface.faces()[face as usize].source as usize]
    }

    /// The file's normals at a face's corners, on the side that the face looks to.
    pub fn given(&self, face: u32) -> Option<[Vec3A; 3]> {
        let normal = |vertex: u32| {
            let normal = *self.geometry.normals.get(vertex as usize)?;
            (normal != Vec3::ZERO).then(|| Vec3A::from(normal))
        };
        let [a, b, c] = self.indices(face);
        let [a, b, c] = [normal(a)?, normal(b)?, normal(c)?];
        let reversed = (a + b + c).dot(self.normals[face as usize]) < 0.0;
        Some(if reversed { [-a, -b, -c] } else { [a, b, c] })
    }

    /// Whether the normals are one at either end at least: a cone's tip has one for each face.
    /// None if a face has none.
    pub fn shares_normals(&self, edge: Edge) -> Option<bool> {
        let (other, winding) = (self.surface.next(edge), self.winding(edge));
        let (ours, theirs) = (self.given(edge.face())?, self.given(other.face())?);
        let shared = |end: usize| {
            let their_end = if winding < 0.0 { end } else { 1 - end };
            let cosine = ours[(edge.side() + end) % 3].dot(theirs[(other.side() + their_end) % 3]);
            cosine * winding >= SAME_NORMAL
        };
        Some(shared(0) || shared(1))
    }

    /// For both faces of an edge, as seen from the side that the first looks to.
    pub fn leans(&self, edge: Edge) -> Option<[Lean; 2]> {
        let lean = |edge: Edge, sign: f32| {
            let (corners, given) = (self.corners(edge.face()), self.given(edge.face())?);
            let [a, b, c] = [0, 1, 2].map(|k| (edge.side() + k) % 3);
            let (along, apex) = (corners[b] - corners[a], corners[c] - corners[a]);
            let foot = apex.dot(along) / along.length_squared();
            let inwards = apex - along * foot;
            let across = inwards.try_normalize()?.as_vec3a() * sign;
            Some(Lean {
                near: given[a].lerp(given[b], foot as f32).dot(across),
                far: given[c].dot(across),
                width: inwards.length(),
            })
        };
        Some([
            lean(edge, 1.0)?,
            lean(self.surface.next(edge), self.winding(edge))?,
        ])
    }
}

/// All that `work` gives for the sides whose bits are set.
pub(super) fn at_sides<I: IntoIterator<Item: Send>>(
    bits: &[u8],
    work: impl Fn(Edge) -> I + Sync,
) -> Vec<I::Item> {
    parallel::gather(bits.len(), FACES_A_TASK, |face| {
        let edges = Mask(bits[face].into()).map(move |side| Edge::new(face as u32, side));
        edges.flat_map(&work)
    })
}

/// For each face, a bit for each side.
#[derive(Clone)]
pub(crate) struct Sides(pub Vec<u8>);

impl Sides {
    pub fn none(surface: &Surface) -> Self {
        Self(vec![0; surface.links.len()])
    }

    #[inline]
    pub fn has(&self, edge: Edge) -> bool {
        self.0[edge.face() as usize] >> edge.side() & 1 != 0
    }

    /// Sets or clears the bits of both faces of an edge.
    #[inline]
    pub fn set(&mut self, surface: &Surface, edge: Edge, on: bool) {
        for edge in [edge, surface.next(edge)] {
            let bits = &mut self.0[edge.face() as usize];
            *bits = *bits & !(1 << edge.side()) | u8::from(on) << edge.side();
        }
    }
}
