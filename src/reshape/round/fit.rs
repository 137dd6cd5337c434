//! The curved surface fitted to one mesh, and how finely each of its edges is cut.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Vec3, Vec3A};

use super::BATCH;
use super::curve::{self, Handles, eye_of_needle};
use super::normals::{Kind, Normals, turned, vector};
use super::patch::{self, Grid, Patch, bulge};
use crate::base::geom::tolerance::OFF_ROUND;
use crate::base::geom::triangle::weighted;
use crate::base::order::sort_by_value;
use crate::base::parallel;
use crate::reshape::zoom::Zoom;
use crate::scene::Mesh;
use crate::scene::surface::{Edge, Surface};

const MOST_SEGMENTS: f32 = 64.0;
/// The long sides of a needle are cut alike once a segment sags by this share of a piece's width.
const TWISTING: f32 = 0.04;
/// A piece of a face has folded if its cosine to the normals is less than this (45°), and less
/// than the face's own.
const FOLDED: f32 = 0.7;
/// A curve that keeps less of its bulge than this is made straight.
const LEAST_KEPT: f32 = 0.2;
const NONE: u32 = u32::MAX;

/// Lengths are those of the mesh at about unit size.
pub(super) struct Fit {
    pub mesh: Arc<Mesh>,
    pub surface: Arc<Surface>,
    pub normals: Normals,
    curves: Vec<Curve>,
    /// For each side of each face.
    curve_of: Vec<[u32; 3]>,
}

struct Curve {
    /// The side that it runs along, from start to end.
    side: Edge,
    handles: Handles,
    /// The share of its bulge that it keeps.
    kept: f32,
    /// Pixels for each unit of length.
    zoom: f32,
    segments: u32,
    /// How far it lies from its chord, and a measure of that which falls with the square of the cuts.
    sag: [f32; 2],
}

impl Curve {
    fn sag(handles: Handles, chord: Vec3A) -> [f32; 2] {
        let along = chord.normalize();
        let [a, b] = handles.map(|h| h.reject_from_normalized(along));
        let sags = [0.25, 0.5, 0.75].map(|t| bulge([a, b], t).length());
        // The second derivative, over six, in the middle of a segment at either end.
        let bend = |near: Vec3A, far: Vec3A| (0.5 * far - 1.5 * near).length();
        let bend = bend(a, b).max(bend(b, a));
        [sags[0].max(sags[1]).max(sags[2]), 0.75 * bend]
    }
}

impl Fit {
    pub fn new(mesh: &Arc<Mesh>, zoom: &Zoom) -> Self {
        let (surface, read, normals) = (mesh.surface().clone(), mesh.read(), Normals::new(mesh));
        let curve = |side: Edge| {
            let leads = surface.links[side.face() as usize].leads(side.face(), side.side());
            let handles = leads.then(|| curve::handles(&surface, &read, &normals, side))??;
            let corners = surface.corners(side.face());
            let zoom = zoom.near([corners[side.side()], corners[(side.side() + 1) % 3]]);
            let curve = Curve {
                side,
                handles,
                kept: 1.0,
                zoom: zoom / surface.to_unit,
                segments: 1,
                sag: Curve::sag(handles, vector(&surface, side)),
            };
            // One that is far too slight to show may still have to follow a neighbour.
            (curve.sag[0] * curve.zoom > OFF_ROUND / 16.0).then_some(curve)
        };
        let of_face = |face: usize| Edge::all(face as u32).into_iter().filter_map(curve);
        let curves = parallel::gather(surface.faces().len(), BATCH, of_face);
        let mut curve_of = vec![[NONE; 3]; surface.faces().len()];
        for (index, curve) in (0..).zip(&curves) {
            for side in [curve.side, surface.next(curve.side)] {
                curve_of[side.face() as usize][side.side()] = index;
            }
        }
        Self {
            mesh: mesh.clone(),
            surface,
            normals,
            curves,
            curve_of,
        }
    }

    fn curve(&self, side: Edge) -> Option<&Curve> {
        (self.curves).get(self.curve_of[side.face() as usize][side.side()] as usize)
    }

    /// Cuts each curve finely enough to lie within `tolerance` pixels.
    pub fn divide(&mut self, tolerance: f32) {
        let surface = &*self.surface;
        let cut = |curve: &mut Curve| {
            let ([sag, bound], allowed) = (curve.sag, tolerance / curve.zoom);
            curve.segments = match sag > allowed {
                true => (bound / allowed).sqrt().ceil().clamp(2.0, MOST_SEGMENTS) as u32,
                false => 1,
            };
            (sag, curve.segments)
        };
        let sags: Vec<_> = self.curves.iter_mut().map(cut).collect();
        // Rows are even only between sides that are cut alike, and in a needle uneven ones fold.
        let mut todo = self.split_faces();
        while let Some(face) = todo.pop() {
            if !self.is_curved(face) {
                continue;
            }
            let (segments, eye) = (self.segments(face), eye_of_needle(surface, face));
            let finest = (0..3).max_by_key(|&side| segments[side]).unwrap_or(0);
            let others = [1, 2].map(|by| (finest + by) % 3);
            let next = others[usize::from(segments[others[1]] > segments[others[0]])];
            let long = eye.iter().map(|eye| [(eye + 1) % 3, (eye + 2) % 3]);
            let pairs = long.flat_map(|[a, b]| [(a, b, eye), (b, a, eye)]);
            for (side, model, eye) in pairs.chain([(next, finest, None)]) {
                let index = self.curve_of[face as usize][side] as usize;
                let (Some(&(sag, needed)), wanted) = (sags.get(index), segments[model]) else {
                    continue;
                };
                let follows = match eye {
                    Some(eye) => {
                        let width = vector(surface, Edge::new(face, eye)).length();
                        sag / segments[side].pow(2) as f32 > TWISTING * width / segments[eye] as f32
                    }
                    None => needed > 1 && wanted <= needed + needed.div_ceil(4),
                };
                let curve = &mut self.curves[index];
                if follows && wanted > curve.segments {
                    curve.segments = wanted;
                    todo.extend([curve.side.face(), surface.next(curve.side).face()]);
                }
            }
        }
    }

    pub fn segments(&self, face: u32) -> [u32; 3] {
        (self.curve_of[face as usize])
            .map(|i| self.curves.get(i as usize).map_or(1, |c| c.segments))
    }

    pub fn is_curved(&self, face: u32) -> bool {
        self.normals.kinds[face as usize] == Kind::Curved
    }

    /// The triangle of the mesh that a face is.
    pub fn source(&self, face: u32) -> u32 {
        self.surface.faces()[face as usize].source
    }

    /// The mesh's own vertex at the start of a side.
    pub fn vertex(&self, side: Edge) -> u32 {
        self.mesh.geometry.triangles[self.source(side.face()) as usize][side.side()]
    }

    pub fn is_split(&self, face: u32) -> bool {
        self.segments(face) != [1; 3]
    }

    pub fn split_faces(&self) -> Vec<u32> {
        let faces = 0..self.curve_of.len() as u32;
        faces.filter(|&face| self.is_split(face)).collect()
    }

    /// At most how many triangles refining adds.
    pub fn added(&self) -> usize {
        let added = |face| patch::pieces(self.segments(face), self.is_curved(face)) - 1;
        self.split_faces().into_iter().map(added).sum()
    }

    /// Pixels for each unit of length, on a face that has or had a curved side.
    pub fn zoom(&self, face: u32) -> f32 {
        let zooms = Edge::all(face)
            .into_iter()
            .filter_map(|side| Some(self.curve(side)?.zoom));
        zooms.fold(0.0, f32::max)
    }

    /// A bound on how far a face may move, however much of that it keeps.
    pub fn reach(&self, face: u32) -> f32 {
        let handles = Edge::all(face)
            .into_iter()
            .filter_map(|side| Some(self.curve(side)?.handles));
        handles.flatten().map(Vec3A::length).fold(0.0, f32::max)
    }

    pub fn handles(&self, face: u32) -> [Handles; 3] {
        [0, 1, 2].map(|side| {
            let side = Edge::new(face, side);
            let Some(curve) = self.curve(side).filter(|curve| curve.segments > 1) else {
                return [Vec3A::ZERO; 2];
            };
            let [a, b] = curve.handles.map(|handle| handle * curve.kept);
            if curve.side == side { [a, b] } else { [b, a] }
        })
    }

    /// With its first corner at the origin.
    pub fn patch(&self, face: u32) -> Patch {
        let corners = self.surface.corners(face);
        Patch {
            corners: corners.map(|corner| (corner - corners[0]) * self.surface.to_unit),
            handles: self.handles(face),
        }
    }

    pub fn cut(&self, face: u32, grid: &mut Grid) {
        let eye = eye_of_needle(&self.surface, face);
        grid.cut(self.segments(face), eye, self.is_curved(face));
    }

    /// The point after `step` segments of a side, in the mesh's own space. Both faces of an edge
    /// get the very same.
    pub fn on_side(&self, side: Edge, step: u32) -> Vec3 {
        let corner = |edge: Edge| self.surface.corners(edge.face())[edge.side()];
        let Some(curve) = self.curve(side).filter(|_| step > 0) else {
            return corner(side).into();
        };
        let step = match curve.side == side {
            true => step,
            false => curve.segments - step,
        };
        let t = f64::from(step) / f64::from(curve.segments);
        let [start, end] = [curve.side, turned(curve.side, 1)].map(|edge| corner(edge).as_dvec3());
        let offset = bulge(curve.handles, t as f32) * (curve.kept / self.surface.to_unit);
        (start + (end - start) * t + offset.as_dvec3()).as_vec3()
    }

    /// Scales the bulge of these faces' sides. Curved faces that then fold are flattened, and in
    /// turn their neighbours, until none folds. Returns the faces that this changes.
    pub fn hold(&mut self, mut holds: Vec<(u32, f32)>) -> Vec<u32> {
        let mut changed = Vec::new();
        while !holds.is_empty() {
            let faces = self.scale(holds);
            holds = halved(self.folded(&faces, Kind::Curved));
            changed.extend(faces);
        }
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    pub fn unfold(&mut self) {
        self.hold(halved(self.folded(&self.split_faces(), Kind::Curved)));
    }

    /// Each curve keeps the least share that either of its faces has. Returns the faces beside them.
    fn scale(&mut self, mut holds: Vec<(u32, f32)>) -> Vec<u32> {
        let (mut scaled, mut changed) = (HashSet::new(), Vec::new());
        sort_by_value(&mut holds, |&(_, share)| share);
        for (face, share) in holds {
            for index in self.curve_of[face as usize] {
                if let Some(curve) = self.curves.get_mut(index as usize)
                    && curve.segments > 1
                    && scaled.insert(index)
                {
                    curve.kept *= share;
                    if curve.kept < LEAST_KEPT {
                        (curve.kept, curve.segments) = (0.0, 1);
                    }
                    changed.extend([curve.side.face(), self.surface.next(curve.side).face()]);
                }
            }
        }
        changed.sort_unstable();
        changed.dedup();
        changed
    }

    /// Those of these faces, of one kind, that would turn over somewhere.
    pub fn folded(&self, faces: &[u32], kind: Kind) -> Vec<u32> {
        parallel::flat_map(faces.chunks(BATCH), |faces| {
            let (mut grid, mut points) = (Grid::default(), Vec::new());
            faces.iter().copied().filter(move |&face| {
                self.normals.kinds[face as usize] == kind
                    && self.is_split(face)
                    && self.folds(face, &mut grid, &mut points)
            })
        })
    }

    fn folds(&self, face: u32, grid: &mut Grid, points: &mut Vec<Vec3A>) -> bool {
        let (patch, facet) = (self.patch(face), self.normals.facets[face as usize]);
        let normals = self.normals.corners[face as usize].map(|normal| {
            let flat = self.normals.kinds[face as usize] == Kind::Flat || normal == Vec3A::ZERO;
            if flat { facet } else { normal }
        });
        let cosines = normals.iter().map(|normal| normal.dot(facet));
        let least = cosines.fold(FOLDED, f32::min).max(0.1);
        self.cut(face, grid);
        points.clear();
        points.extend(grid.points.iter().map(|&at| patch.point(at)));
        grid.triangles.iter().any(|triangle| {
            let [a, b, c] = triangle.map(|i| points[i as usize]);
            let at: Vec3 = triangle.iter().map(|&i| grid.points[i as usize]).sum();
            let normal = weighted(normals, at);
            (b - a).cross(c - a).normalize_or_zero().dot(normal) <= least * normal.length()
        })
    }
}

/// Holds that leave these faces half their bulge.
pub(super) fn halved(faces: Vec<u32>) -> Vec<(u32, f32)> {
    faces.into_iter().map(|face| (face, 0.5)).collect()
}
