//! Judges each edge of a mesh that has no normals, by how the surface goes on to either side of it.

use std::collections::HashMap;

use glam::Vec3A;

use crate::base::geom::Partition;
use crate::base::geom::tolerance::COPLANAR;
use crate::base::parallel;
use crate::scene::surface::{Edge, Surface};

/// In radians: an edge that turns by more (a little under 40°) is sharp, so an octagon stays one.
const SHARP: f32 = 0.69;
/// In radians: an edge that turns by less (2°) is never a crease.
const SLIGHT: f32 = 0.035;
/// In radians: the first edge of a fillet turns by at least this, as in a right angle of 180 steps.
const FINEST: f32 = 0.004;
/// A face has this many times the area of a triangle of the fillet beside it.
const BROAD: f32 = 3.8;
/// An edge is a step of a curve if the surface beside it turns by this share as much.
const ALIKE: f32 = 1.0 / 3.0;
/// The most edges that are crossed to see how the surface goes on.
const STEPS: usize = 24;
/// The cosine (45°) of the sharpest turn of a crease that meets no other.
const STEADY: f32 = 0.7;
/// Where along an edge a walk starts. From the very middle, it would often run into a vertex.
const OFF_MIDDLE: f32 = 0.41;
const FACES_A_TASK: usize = 4096;

pub struct Faces<'s> {
    pub surface: &'s Surface,
    /// Of unit length, or zero for a face that has no direction.
    pub normals: Vec<Vec3A>,
}

/// Where a walk across the surface passes an edge.
#[derive(Clone, Copy)]
struct Bend {
    distance: f32,
    /// In radians, along the walk. Infinite where the surface ends, or has a sharp edge.
    angle: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    Flat,
    Smooth,
    /// The edge's own face is flat or straight across it, and a fillet starts on the other side.
    Tangent,
    /// Shallow, but with nothing like it on either side.
    Crease,
    Sharp,
}

impl<'s> Faces<'s> {
    pub fn new(surface: &'s Surface) -> Self {
        let mut faces = Self {
            surface,
            normals: Vec::new(),
        };
        let normal = |face: u32| faces.area(surface.stand_in(face)).normalize_or_zero();
        faces.normals = faces.each(normal);
        faces
    }

    fn each<T: Send>(&self, work: impl Fn(u32) -> T + Sync) -> Vec<T> {
        let count = self.surface.links.len();
        parallel::tabulate(count, FACES_A_TASK, |face| work(face as u32))
    }

    pub fn corners(&self, face: u32) -> [Vec3A; 3] {
        self.surface
            .corners(face)
            .map(|it| it * self.surface.to_unit)
    }

    /// As a vector along its normal, twice as long.
    pub fn area(&self, face: u32) -> Vec3A {
        let [a, b, c] = self.corners(face);
        let is_used = self.surface.faces()[face as usize].is_used();
        if is_used {
            (b - a).cross(c - a)
        } else {
            Vec3A::ZERO
        }
    }

    /// The normals of an edge's two faces, on one side of the surface, unless it is sharp.
    fn across(&self, edge: Edge) -> Option<[Vec3A; 2]> {
        let links = &self.surface.links[edge.face() as usize];
        let [own, other] =
            [edge, links.next[edge.side()]].map(|it| self.normals[it.face() as usize]);
        let other = if links.is_flipped(edge.side()) {
            -other
        } else {
            other
        };
        (links.is_pair(edge.side()) && own.dot(other) > SHARP.cos()).then_some([own, other])
    }

    /// Walks from about the middle of an edge into its face, square to the edge.
    fn walk(&self, mut edge: Edge) -> impl Iterator<Item = Bend> {
        let corners = self.corners(edge.face());
        let [from, to] = [0, 1].map(|k| corners[(edge.side() + k) % 3]);
        let (start, axis) = (from.lerp(to, OFF_MIDDLE), (to - from).normalize_or_zero());
        let (mut at, mut distance, mut ended) = (start, 0.0, false);
        let step = move || {
            if ended {
                return None;
            }
            let corners = self.corners(edge.face());
            let [a, b, c] = [0, 1, 2].map(|k| (edge.side() + k) % 3);
            let height = |k: usize| (corners[k] - start).dot(axis);
            let (side, end) = if (height(a) > 0.0) == (height(c) > 0.0) {
                (b, b)
            } else {
                (c, a)
            };
            let share = height(end) / (height(end) - height(c));
            let next =
                corners[end].lerp(corners[c], if share > 0.0 { share.min(1.0) } else { 0.0 });
            distance += std::mem::replace(&mut at, next).distance(next);
            let exit = Edge::new(edge.face(), side);
            let angle = self.across(exit).map_or(f32::INFINITY, |[own, other]| {
                own.cross(other).dot(axis).abs()
            });
            (edge, ended) = (self.surface.next(exit), angle.is_infinite());
            Some(Bend { distance, angle })
        };
        std::iter::from_fn(step).take(STEPS)
    }

    fn bends(&self, edge: Edge) -> impl Iterator<Item = Bend> {
        self.walk(edge).filter(|bend| bend.angle > COPLANAR)
    }

    /// Whether the surface goes on turning beyond an edge's face, by steps like this `angle`.
    fn curves_on(&self, edge: Edge, angle: f32, is_facet: bool) -> bool {
        let mut bends = self.bends(edge).take_while(|bend| bend.angle.is_finite());
        let (first, second) = (bends.next(), bends.next());
        // A half step and then a whole one, after a long way, start a fillet beyond a flat face.
        let is_flat = is_facet
            && first.zip(second).is_some_and(|(first, second)| {
                second.distance < 1.4 * first.distance && second.angle > 1.5 * first.angle
            });
        let mut bends = first.into_iter().chain(second).chain(bends).take(3);
        !is_flat && bends.any(|bend| bend.angle > ALIKE * angle)
    }

    /// Whether an edge's face turns far more at another edge. Where the rows of a cone's facets are
    /// out of step, they meet at a slight angle that is only their coarseness.
    fn is_dwarfed(&self, edge: Edge, angle: f32) -> bool {
        let mut others = (0..3).filter_map(|side| self.across(Edge::new(edge.face(), side)));
        others.any(|[own, other]| ALIKE * own.cross(other).length() > angle)
    }

    /// Along one curve, a facet is as wide as its turn. Beside a flat face, the fillet has turned by
    /// a whole step, which is twice the edge's `angle`, in far less than the face's width.
    fn leads(&self, edge: Edge, angle: f32) -> bool {
        let end = self.bends(edge).next().or_else(|| self.walk(edge).last());
        let width = end.map_or(0.0, |bend| bend.distance);
        let near = self.walk(self.surface.next(edge));
        let near = near.take_while(|bend| bend.distance < 0.7 * width && bend.angle.is_finite());
        near.map(|bend| bend.angle).sum::<f32>() > 1.5 * angle
    }

    fn joint(&self, edge: Edge, facet_area: impl Fn(u32) -> f32) -> Joint {
        let Some([own, other]) = self.across(edge) else {
            return Joint::Sharp;
        };
        let angle = own.cross(other).length();
        let sides = [edge, self.surface.next(edge)];
        let is_facet = |face: u32| facet_area(face) > self.area(face).length();
        // On a scan, two triangles lie in one plane now and then, by chance.
        let is_broad = || {
            is_facet(edge.face())
                && facet_area(edge.face()) > BROAD * self.area(sides[1].face()).length()
        };
        if angle <= COPLANAR {
            Joint::Flat
        } else if angle > SLIGHT
            && !sides
                .iter()
                .any(|&it| self.curves_on(it, angle, is_facet(it.face())))
            && !sides.iter().any(|&it| self.is_dwarfed(it, angle))
        {
            Joint::Crease
        } else if angle > FINEST && is_broad() && self.leads(edge, angle) {
            Joint::Tangent
        } else {
            Joint::Smooth
        }
    }

    /// For each face, the first of those that it lies in one plane with.
    pub fn facets(&self) -> Vec<u32> {
        let mut facets = Partition::new(self.normals.len());
        for edge in self.edges() {
            if self
                .across(edge)
                .is_some_and(|[a, b]| a.cross(b).length() <= COPLANAR)
            {
                facets.join(edge.face(), self.surface.next(edge).face());
            }
        }
        facets.into_groups()
    }

    /// Each once for each of its faces.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        let used = (0..)
            .zip(self.surface.faces())
            .filter(|(_, it)| it.is_used());
        used.flat_map(|(face, _)| [0, 1, 2].map(|side| Edge::new(face, side)))
    }

    pub fn ends(&self, edge: Edge) -> [u32; 2] {
        let vertices = self.surface.faces()[edge.face() as usize].vertices;
        [0, 1].map(|k| vertices[(edge.side() + k) % 3])
    }

    /// A crease that was meant runs on to another, or to a sharp edge. Those that stop short or
    /// zigzag are the roughness of a mesh.
    fn drop_loose_creases(&self, joints: &mut [[Joint; 3]]) {
        let joint = |edge: Edge| joints[edge.face() as usize][edge.side()];
        let mut creases = HashMap::<u32, Vec<Edge>>::new();
        let once = |edge: &Edge| *edge < self.surface.next(*edge);
        for edge in self
            .edges()
            .filter(once)
            .filter(|&it| joint(it) == Joint::Crease)
        {
            for end in self.ends(edge) {
                creases.entry(end).or_default().push(edge);
            }
        }
        for edge in self.edges().filter(|&it| joint(it) == Joint::Sharp) {
            for end in self.ends(edge) {
                creases.remove(&end);
            }
        }
        let mut loose: Vec<u32> = creases.keys().copied().collect();
        while let Some(vertex) = loose.pop() {
            let way = |edge: Edge| {
                let corners = self.corners(edge.face());
                let along = corners[(edge.side() + 1) % 3] - corners[edge.side()];
                along.normalize_or_zero()
                    * if self.ends(edge)[0] == vertex {
                        1.0
                    } else {
                        -1.0
                    }
            };
            let edge = match creases.get(&vertex).map(Vec::as_slice) {
                Some(&[edge]) => edge,
                Some(&[a, b]) if -way(a).dot(way(b)) < STEADY => a,
                _ => continue,
            };
            for side in [edge, self.surface.next(edge)] {
                joints[side.face() as usize][side.side()] = Joint::Smooth;
            }
            for end in self.ends(edge) {
                creases
                    .entry(end)
                    .and_modify(|at| at.retain(|&it| it != edge));
                loose.push(end);
            }
        }
    }

    /// For each side of each face. `facet_area` is that of all that lies in one plane with a face.
    pub fn joints(&self, facet_area: impl Fn(u32) -> f32 + Sync) -> Vec<[Joint; 3]> {
        let sides = |face| [0, 1, 2].map(|side| self.joint(Edge::new(face, side), &facet_area));
        let mut joints = self.each(sides);
        self.drop_loose_creases(&mut joints);
        joints
    }
}
