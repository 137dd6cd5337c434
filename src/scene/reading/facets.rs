//! A mesh's triangles with their directions, and what the file's normals say of them.

use glam::{DVec3, Vec3, Vec3A};

use super::digits::Precision;
use super::shape::{Kind, Shape};
use crate::base::geom::tolerance::{COPLANAR, SAME_NORMAL};
use crate::base::geom::triangle;
use crate::base::parallel;
use crate::scene::Geometry;
use crate::scene::surface::{Edge, Surface};

/// Facets in one thread's share of a pass over a mesh.
pub(super) const BATCH: usize = 4096;
/// Where along an edge a walk starts. From the very middle, it would often run into a vertex.
const OFF_MIDDLE: f64 = 0.41;
/// In radians: a normal of the file that is this near a shape's is that shape's.
pub(super) const OWN: f32 = 0.05;
/// An edge is a step of a curve if the surface beside it turns by this share as much.
pub(super) const ALIKE: f32 = 1.0 / 3.0;
/// Curvature jumps where it changes by this share.
const JUMP: f64 = 0.3;
/// The most facets that a walk crosses.
const STEPS: usize = 24;
/// And the most bends that are looked beyond.
const BENDS: usize = 5;

/// A *facet* is what the surface calls a face, and has its number.
#[derive(Clone, Copy)]
pub(super) struct Facets<'m> {
    pub surface: &'m Surface,
    pub geometry: &'m Geometry,
    /// Of unit length, or zero for a facet that has no direction.
    pub normals: &'m [Vec3A],
    /// The diagonal of the mesh's box.
    pub size: f64,
    pub precision: Precision,
}

/// The end of a walk across facets, square to the edge that it started from.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub width: f64,
    /// The side by which it left, unless it was given up.
    pub exit: Option<Edge>,
    /// How the surface turns there about the first edge, as [`Facets::dihedral`] has it.
    pub turn: f32,
}

/// How the normals of a face lean across one of its sides, towards the far corner, in radians.
/// Where the surface is convex, `far` is the greater.
#[derive(Clone, Copy)]
pub(super) struct Lean {
    pub near: f32,
    pub far: f32,
}

impl<'m> Facets<'m> {
    pub fn new(
        surface: &'m Surface,
        geometry: &'m Geometry,
        normals: &'m [Vec3A],
        precision: Precision,
    ) -> Self {
        Self {
            surface,
            geometry,
            normals,
            size: surface.bounds.diagonal(),
            precision,
        }
    }

    /// A shape's normal at a corner of a facet on it, on the side that the facet looks to.
    pub fn on_shape(&self, shape: &Shape, facet: u32, corner: usize) -> Vec3A {
        let mut normal = shape.axis;
        if shape.kind != Kind::Plane {
            let corners = self.corners(facet);
            let mut place = shape.place(corners[corner]);
            if shape.is_tip(&place, self.precision.tolerance) {
                place = shape.place(corners.iter().sum::<DVec3>() / 3.0);
            }
            normal = shape.normal(&place);
        }
        normal.as_vec3a() * normal.as_vec3a().dot(self.normal(facet)).signum()
    }

    /// Whether the file's normals on a facet, if it smooths that at all, are those of a shape.
    pub fn has_own_normals(&self, shape: &Shape, facet: u32) -> bool {
        self.given(facet).is_none_or(|given| {
            let is_own = |k: usize| given[k].distance(self.on_shape(shape, facet, k)) < OWN;
            given[0] == given[1] && given[1] == given[2] || (0..3).all(is_own)
        })
    }

    /// Whether the curvature of a shape jumps at a side of it, to that of the shape beyond, or else of
    /// the way to `apex`.
    pub fn jumps(&self, shape: &Shape, other: Option<&Shape>, beyond: Edge, apex: DVec3) -> bool {
        let [from, to] = self.ends(beyond);
        let (across, own) = (
            (apex - from).reject_from(to - from),
            shape.normal(&shape.place(from)),
        );
        let ours = shape.curvature(from, across);
        // A narrow facet is measured against the shape, since it may run aslant of its bend.
        let bend = match shape.bend().unwrap_or(shape.place(from).at.x) > 4.0 * across.length() {
            true => ours - 2.0 * shape.height(apex) / across.length_squared(),
            false => -2.0 * across.dot(own) / across.length_squared(),
        };
        let theirs = other.map_or(bend, |other| {
            other.curvature(from, across) * other.normal(&other.place(from)).dot(own).signum()
        });
        // A spline along a fillet bends far less than across it, and as it likes.
        let least = shape
            .bend()
            .filter(|_| other.is_none())
            .map_or(0.0, f64::recip);
        (ours - theirs).abs() > JUMP * ours.abs().max(theirs.abs()).max(least)
    }

    /// The corners of the facet beyond an edge that lie at the edge's start and end.
    #[inline]
    pub fn mates(&self, edge: Edge) -> [usize; 2] {
        let side = self.surface.next(edge).side();
        if self.winding(edge) < 0.0 {
            [side, (side + 1) % 3]
        } else {
            [(side + 1) % 3, side]
        }
    }

    /// It goes on over the sides that `is_open`.
    pub fn walk(&self, mut edge: Edge, is_open: &mut dyn FnMut(Edge) -> bool) -> Walk {
        let [from, to] = self.ends(edge);
        let (start, axis) = (from.lerp(to, OFF_MIDDLE), (to - from).normalize_or_zero());
        let (mut at, mut exit) = (start, None);
        for _ in 0..STEPS {
            let corners = self.corners(edge.face());
            let [a, b, c] = [0, 1, 2].map(|k| (edge.side() + k) % 3);
            let height = |k: usize| (corners[k] - start).dot(axis);
            let is_beside_first = (height(a) > 0.0) == (height(c) > 0.0);
            let (side, end) = if is_beside_first { (b, b) } else { (c, a) };
            let share = height(end) / (height(end) - height(c));
            at = corners[end].lerp(corners[c], if share > 0.0 { share.min(1.0) } else { 0.0 });
            let side = Edge::new(edge.face(), side);
            if !is_open(side) {
                exit = Some(side);
                break;
            }
            edge = self.surface.next(side);
        }
        let turn = |exit: Edge| {
            let [from, to] = self.ends(exit);
            self.dihedral(exit) * (to - from).normalize_or_zero().dot(axis).abs() as f32
        };
        Walk {
            width: at.distance(start),
            exit,
            turn: exit.map_or(0.0, turn),
        }
    }

    /// How far behind a side the surface has turned on by `share` times as much as there, or else has
    /// no more soft edges, and whether it is the first. Infinite if neither comes soon.
    pub fn onward(
        &self,
        mut side: Edge,
        is_soft: &dyn Fn(Edge) -> bool,
        share: f32,
    ) -> (f64, bool) {
        let (first, mut turned, mut distance) = (self.dihedral(side), 0.0, 0.0);
        for _ in 0..BENDS {
            let walk = self.walk_flat(side);
            let Some(exit) = walk.exit else { break };
            (turned, distance) = (turned + walk.turn / first, distance + walk.width);
            if turned > share || !is_soft(exit) {
                return (distance, is_soft(exit));
            }
            side = self.surface.next(exit);
        }
        (f64::INFINITY, false)
    }

    /// To the next bend.
    pub fn walk_flat(&self, edge: Edge) -> Walk {
        self.walk(edge, &mut |side| self.is_pair(side) && self.is_level(side))
    }

    #[inline]
    pub fn is_pair(&self, edge: Edge) -> bool {
        self.surface.links[edge.face() as usize].is_pair(edge.side())
    }

    /// Whether the surface all but lies in one plane across an edge.
    #[inline]
    pub fn is_level(&self, edge: Edge) -> bool {
        let (own, other) = (self.normal(edge.face()), self.normal(self.beyond(edge)));
        own.distance_squared(other * self.winding(edge)) < COPLANAR * COPLANAR
    }

    #[inline]
    pub fn normal(&self, facet: u32) -> Vec3A {
        self.normals[facet as usize]
    }

    /// In radians: by how much the rounding of its corners can tilt a facet.
    pub fn slack(&self, facet: u32) -> f32 {
        let corners = self.corners(facet);
        (self.precision.noise * triangle::longest(corners).sqrt() / triangle::area(corners)) as f32
    }

    /// Whether it is so small that coarse numbers have left it no direction to speak of.
    pub fn is_vague(&self, facet: u32) -> bool {
        self.precision.is_coarse(self.size) && self.slack(facet) > 0.1
    }

    /// The facet across a side.
    #[inline]
    pub fn beyond(&self, edge: Edge) -> u32 {
        self.surface.next(edge).face()
    }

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

    /// All that `work` gives for the edges that have two facets, but for those of facets that are `dull`.
    pub fn at_pairs<T: Send>(
        &self,
        is_dull: impl Fn(u32) -> bool + Sync,
        work: impl Fn(Edge) -> Option<T> + Sync,
    ) -> Vec<T> {
        let count = self.normals.len() as u32;
        parallel::flat_map((0..count).step_by(BATCH), |first| {
            let facets = (first..count.min(first + BATCH as u32)).filter(|&it| !is_dull(it));
            facets.flat_map(|it| self.pairs(it)).filter_map(&work)
        })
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

    /// The corner across from a side.
    pub fn apex(&self, side: Edge) -> DVec3 {
        self.corners(side.face())[(side.side() + 2) % 3]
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

    /// The least of that over a facet's sides, or -1 where one is not between two facets alike.
    #[inline]
    pub fn least_agreement(&self, facet: u32) -> f32 {
        let (links, own) = (&self.surface.links[facet as usize], self.normal(facet));
        let agreement = |side: usize| own.dot(self.normal(links.next[side].face()));
        if links.is_plain() && links.next[0].face() != facet {
            agreement(0).min(agreement(1)).min(agreement(2))
        } else {
            -1.0
        }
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
        if self.geometry.normals.is_empty() {
            return None;
        }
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
        let (ours, mates) = (triangle::ends(ours, edge.side()), self.mates(edge));
        let shared = |end: usize| ours[end].dot(theirs[mates[end]]) * winding >= SAME_NORMAL;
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
            })
        };
        Some([
            lean(edge, 1.0)?,
            lean(self.surface.next(edge), self.winding(edge))?,
        ])
    }
}
