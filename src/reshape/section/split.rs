//! Parts the triangles and lines of a mesh along planes.

use std::cell::OnceCell;
use std::collections::HashMap;

use glam::{DVec3, Vec3};

use crate::base::geom::{Bounds, Partition};
use crate::reshape::meshes::bits;
use crate::scene::Geometry;
use crate::scene::surface::Surface;

/// A plane in a mesh's own space. Heights above it are in the world's units.
#[derive(Clone, Copy)]
pub(super) struct Blade {
    pub slope: DVec3,
    pub offset: f64,
    /// A vertex that is no higher or lower than this lies in the plane.
    pub tolerance: f64,
}

impl Blade {
    pub fn height(&self, position: DVec3) -> f64 {
        self.slope.dot(position) + self.offset
    }

    pub fn side(&self, position: Vec3) -> Side {
        match self.height(position.as_dvec3()) {
            height if height > self.tolerance => Side::Gone,
            height if height < -self.tolerance => Side::Kept,
            _ => Side::Flush,
        }
    }
}

/// As bits, so that those of a face's corners add up.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Flush = 0,
    Kept = 1,
    Gone = 2,
}

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [u32; 3],
    /// The triangle that it is a piece of, unless it is a cap's.
    pub source: u32,
    /// A bit for each plane that has it on the side that goes.
    pub gone: u8,
    /// The plane whose cap it belongs to.
    pub cap: Option<u8>,
    /// How many solids it closes: more than one for a cap where they overlap.
    /// Negative if it is wound against their faces.
    pub solids: i8,
}

impl Face {
    /// It closes what its own plane and the earlier ones part off.
    pub fn cap(corners: [u32; 3], plane: usize, solids: i8) -> Self {
        Self {
            corners,
            source: u32::MAX,
            gone: (2 << plane) - 1,
            cap: Some(plane as u8),
            solids,
        }
    }
}

/// A mesh as it is being cut. It has all its pieces still, on both sides.
pub(super) struct Split<'g> {
    whole: &'g Geometry,
    pub bounds: Bounds,
    wound_alike: OnceCell<Vec<bool>>,
    /// The mesh's own, and then one for each blend.
    pub positions: Vec<Vec3>,
    /// Two earlier vertices, and a share of the way from the first to the second.
    blends: Vec<([u32; 2], f32)>,
    /// For each position, a bit for each plane that it lies on.
    pub planes: Vec<u8>,
    /// In the order of their sources, and then the caps.
    pub faces: Vec<Face>,
    /// With the same bits as a face.
    pub lines: Vec<([u32; 2], u8)>,
    /// Some of its cut closes no solid.
    pub is_open: bool,
}

impl<'g> Split<'g> {
    pub fn new(whole: &'g Geometry, bounds: Bounds) -> Self {
        let face = |(&corners, source)| Face {
            corners,
            source,
            gone: 0,
            cap: None,
            solids: 1,
        };
        Self {
            whole,
            bounds,
            wound_alike: OnceCell::new(),
            positions: whole.positions.clone(),
            blends: Vec::new(),
            planes: vec![0; whole.positions.len()],
            faces: whole.triangles.iter().zip(0..).map(face).collect(),
            lines: whole.lines.iter().map(|&ends| (ends, 0)).collect(),
            is_open: false,
        }
    }

    /// A new vertex, on the planes that both its ends lie on.
    pub fn between(&mut self, ends: [u32; 2], share: f64) -> u32 {
        let [a, b] = ends.map(|end| self.positions[end as usize].as_dvec3());
        self.positions.push((a + (b - a) * share).as_vec3());
        (self.planes).push(self.planes[ends[0] as usize] & self.planes[ends[1] as usize]);
        self.blends.push((ends, share as f32));
        self.positions.len() as u32 - 1
    }

    /// What a new vertex was made of.
    fn blend(&self, vertex: u32) -> Option<([u32; 2], f32)> {
        let added = (vertex as usize).checked_sub(self.whole.positions.len())?;
        Some(self.blends[added])
    }

    /// A vertex of the whole mesh that this one is, or was made of.
    pub fn source_vertex(&self, mut vertex: u32) -> u32 {
        while let Some(([from, _], _)) = self.blend(vertex) {
            vertex = from;
        }
        vertex
    }

    /// Where a vertex lies on a triangle of the whole mesh.
    pub fn weights(&self, vertex: u32, triangle: u32) -> Vec3 {
        let Some((ends, share)) = self.blend(vertex) else {
            let corners = self.whole.triangles[triangle as usize];
            return Vec3::AXES[corners.iter().position(|&it| it == vertex).unwrap_or(0)];
        };
        let [from, to] = ends.map(|end| self.weights(end, triangle));
        from.lerp(to, share)
    }

    /// Whether a face's winding can be believed: no two neighbours in its shell disagree.
    pub fn is_wound_alike(&self, face: usize) -> bool {
        let all = (self.wound_alike).get_or_init(|| wound_alike(self.whole, self.bounds));
        all.get(self.faces[face].source as usize) != Some(&false)
    }

    /// The same for the pieces of triangles that repeat each other, and for no others.
    pub fn identity(&self, face: usize) -> [[u32; 3]; 3] {
        let face = &self.faces[face];
        let source = self.whole.triangles.get(face.source as usize);
        let corners = source.unwrap_or(&face.corners);
        let mut identity = corners.map(|it| bits(self.positions[it as usize]));
        identity.sort_unstable();
        identity
    }

    /// Leaves nothing that crosses the plane of this number. Gives the faces that have an edge in
    /// it, each with its side.
    pub fn part(&mut self, plane: usize, blade: &Blade) -> Vec<(usize, Side)> {
        let bit = 1 << plane;
        let mut sides: Vec<Side> = self.positions.iter().map(|&it| blade.side(it)).collect();
        for vertex in (0..sides.len()).filter(|&vertex| sides[vertex] == Side::Flush) {
            let position = self.positions[vertex].as_dvec3();
            let off = blade.slope * (blade.height(position) / blade.slope.length_squared());
            self.positions[vertex] = (position - off).as_vec3();
            self.planes[vertex] |= bit;
        }
        let mut crossings = HashMap::new();
        // Always from the kept end, so that edges which are split in the file get the same point.
        let mut crossing = |this: &mut Self, sides: &mut Vec<Side>, [a, b]: [u32; 2]| {
            let ends = match (sides[a as usize], sides[b as usize]) {
                (Side::Kept, Side::Gone) => [a, b],
                (Side::Gone, Side::Kept) => [b, a],
                _ => return None,
            };
            Some(*crossings.entry(ends).or_insert_with(|| {
                let [low, high] =
                    ends.map(|it| blade.height(this.positions[it as usize].as_dvec3()));
                let vertex = this.between(ends, low / (low - high));
                this.planes[vertex as usize] |= bit;
                sides.push(Side::Flush);
                vertex
            }))
        };

        let faces = std::mem::take(&mut self.faces);
        self.faces.reserve(faces.len() + faces.len() / 8);
        let (mut touching, mut pieces) = (Vec::new(), Vec::new());
        for face in faces {
            pieces.push(face.corners);
            while let Some(corners @ [a, b, c]) = pieces.pop() {
                let own = corners.map(|vertex| sides[vertex as usize]);
                let side = match own[0] as u8 | own[1] as u8 | own[2] as u8 {
                    0 => Side::Flush,
                    1 => Side::Kept,
                    2 => Side::Gone,
                    _ => {
                        let halve = |[a, b, c]: [u32; 3]| {
                            let new = crossing(self, &mut sides, [a, b])?;
                            Some([[new, b, c], [a, new, c]])
                        };
                        let turns = [corners, [b, c, a], [c, a, b]];
                        pieces.extend(turns.into_iter().find_map(halve).into_iter().flatten());
                        continue;
                    }
                };
                if own.iter().filter(|&&side| side == Side::Flush).count() > 1 {
                    touching.push((self.faces.len(), side));
                }
                let mut piece = Face { corners, ..face };
                piece.gone |= if side == Side::Gone { bit } else { 0 };
                self.faces.push(piece);
            }
        }
        for ([a, b], gone) in std::mem::take(&mut self.lines) {
            let halves = crossing(self, &mut sides, [a, b]).map(|new| vec![[a, new], [new, b]]);
            for ends in halves.unwrap_or(vec![[a, b]]) {
                let goes = ends.iter().any(|&end| sides[end as usize] == Side::Gone);
                self.lines.push((ends, gone | if goes { bit } else { 0 }));
            }
        }
        touching
    }
}

/// For each triangle, whether all those of its shell are wound one way.
fn wound_alike(geometry: &Geometry, bounds: Bounds) -> Vec<bool> {
    let (surface, count) = (Surface::new(geometry, bounds), geometry.triangles.len());
    let (faces, mut shells, mut flipped) = (surface.faces(), Partition::new(count), Vec::new());
    for (face, links) in faces.iter().zip(&surface.links).filter(|it| it.0.is_used()) {
        for side in (0..3).filter(|&side| links.is_pair(side)) {
            shells.join(face.source, faces[links.next[side].face() as usize].source);
            flipped.extend(links.is_flipped(side).then_some(face.source));
        }
    }
    let (shells, mut is_alike) = (shells.into_groups(), vec![true; count]);
    (flipped.iter()).for_each(|&it| is_alike[shells[it as usize] as usize] = false);
    shells.iter().map(|&it| is_alike[it as usize]).collect()
}
