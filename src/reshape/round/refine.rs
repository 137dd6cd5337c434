//! Builds the refined mesh from a fit.

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::Vec3;

use super::fit::Fit;
use super::flats::sides;
use super::light;
use super::normals::turned;
use super::patch::{Grid, along};
use super::recut::{self, Area, Place};
use crate::scene::origin::{Blend, Origin, Recut, Rim};
use crate::scene::{Geometry, Mesh, Part};

/// `None` if the mesh stays as it is.
pub(super) fn refine(mut fit: Fit) -> Option<Mesh> {
    let areas = loop {
        match recut::areas(&fit) {
            Ok(areas) => break areas,
            Err(culprits) => {
                let changed = fit.hold(culprits.into_iter().map(|face| (face, 0.5)));
                fit.unfold(changed);
            }
        }
    };
    let added = fit.added();
    (added > 0).then(|| Builder::new(&fit, added).build(&areas))
}

struct Builder<'f> {
    fit: &'f Fit,
    source: &'f Geometry,
    positions: Vec<Vec3>,
    blends: Vec<Blend>,
    triangles: Vec<[u32; 3]>,
    sources: Vec<u32>,
}

impl<'f> Builder<'f> {
    fn new(fit: &'f Fit, added: usize) -> Self {
        let source = &fit.mesh.geometry;
        let count = source.triangles.len() + added;
        Self {
            fit,
            source,
            positions: source.positions.clone(),
            blends: Vec::new(),
            triangles: Vec::with_capacity(count),
            sources: Vec::with_capacity(count),
        }
    }

    fn source_of(&self, face: u32) -> u32 {
        self.fit.surface.faces()[face as usize].source
    }

    /// Triangles that are empty or repeat another have no face, and are left out.
    fn build(mut self, areas: &[Area]) -> Mesh {
        let mut face_of = vec![None; self.source.triangles.len()];
        for (index, face) in (0..)
            .zip(self.fit.surface.faces())
            .filter(|(_, face)| face.is_used())
        {
            face_of[face.source as usize] = Some(index);
        }
        let (mut made, mut known) = (Vec::new(), HashMap::new());
        for (index, area) in areas.iter().enumerate() {
            for &face in &area.faces {
                face_of[self.source_of(face) as usize] = None;
            }
            for (number, &(face, places)) in area.triangles.iter().enumerate() {
                let corners = places.map(|p| *known.entry(p).or_insert_with(|| self.on_side(p)));
                made.push((self.source_of(face), index, number, corners));
            }
        }
        made.sort_unstable();

        let mut numbers: Vec<Vec<u32>> = areas.iter().map(|a| vec![0; a.triangles.len()]).collect();
        let (mut made, mut grid, mut vertices) =
            (made.into_iter().peekable(), Grid::default(), Vec::new());
        for (source, face) in (0..).zip(face_of) {
            while let Some((_, area, number, corners)) = made.next_if(|made| made.0 == source) {
                numbers[area][number] = self.triangles.len() as u32;
                self.triangles.push(corners);
            }
            match face {
                Some(face) if self.fit.is_split(face) => self.split(face, &mut grid, &mut vertices),
                Some(_) => self.triangles.push(self.source.triangles[source as usize]),
                None => {}
            }
            self.sources.resize(self.triangles.len(), source);
        }
        let recut = areas
            .iter()
            .zip(&numbers)
            .flat_map(|(area, numbers)| self.recut(area, numbers));
        let recut = recut.collect();
        self.finish(recut)
    }

    fn split(&mut self, face: u32, grid: &mut Grid, vertices: &mut Vec<u32>) {
        let fit = self.fit;
        fit.cut(face, grid);
        vertices.clear();
        for (side, segments) in sides(face).zip(fit.segments(face)) {
            vertices.extend((0..segments).map(|step| self.on_side((side, step))));
        }
        let (patch, origin) = (fit.patch(face), fit.surface.corners(face)[0]);
        for &at in &grid.points[vertices.len()..] {
            let position = origin + (patch.base(at) + patch.offset(at)) / fit.surface.to_unit;
            vertices.push(self.add(face, at, position.into()));
        }
        let pieces = grid.triangles.iter();
        self.triangles
            .extend(pieces.map(|piece| piece.map(|i| vertices[i as usize])));
    }

    fn on_side(&mut self, (side, step): Place) -> u32 {
        if step == 0 {
            return self.source.triangles[self.source_of(side.face()) as usize][side.side()];
        }
        self.add(
            side.face(),
            self.along((side, step)),
            self.fit.on_side(side, step),
        )
    }

    fn along(&self, (side, step): Place) -> Vec3 {
        along(
            side.side(),
            step,
            self.fit.segments(side.face())[side.side()],
        )
    }

    fn add(&mut self, face: u32, at: Vec3, position: Vec3) -> u32 {
        let triangle = self.source_of(face);
        self.blends.push(Blend { triangle, at });
        // Next to the largest number there is, a bulge overflows.
        self.positions.push(position.clamp(Vec3::MIN, Vec3::MAX));
        self.positions.len() as u32 - 1
    }

    /// `numbers` are those of the area's triangles in the refined mesh.
    fn recut(&self, area: &Area, numbers: &[u32]) -> BTreeMap<u32, Recut> {
        let blank = || Recut {
            stand_in: numbers[0],
            rim: Vec::new(),
        };
        let faces = area.faces.iter();
        let mut recut: BTreeMap<_, _> =
            faces.map(|&face| (self.source_of(face), blank())).collect();
        for &((edge, step), number, side) in &area.rim {
            recut
                .entry(self.source_of(edge.face()))
                .or_insert_with(blank)
                .rim
                .push(Rim {
                    triangle: numbers[number],
                    side,
                    at: [step, step + 1].map(|step| self.along((edge, step))),
                });
        }
        recut
    }

    /// A loose line that lies along an edge bends with it, and its repeats are dropped.
    fn lines(&mut self) -> Vec<[u32; 2]> {
        let (fit, source) = (self.fit, self.source);
        if source.lines.is_empty() {
            return Vec::new();
        }
        let key = |ends: [Vec3; 2]| ends.map(|end| (end + 0.0).to_array().map(f32::to_bits));
        let mut curved = HashMap::new();
        for side in fit.split_faces().into_iter().flat_map(sides) {
            curved.insert(
                key([side, turned(side, 1)].map(|end| fit.on_side(end, 0))),
                side,
            );
        }
        let mut lines = Vec::with_capacity(source.lines.len());
        let mut seen = HashSet::new();
        for &[a, b] in &source.lines {
            let side = |ends: [u32; 2]| {
                Some((
                    ends,
                    *curved.get(&key(ends.map(|v| source.positions[v as usize])))?,
                ))
            };
            let Some(([mut from, end], side)) = side([a, b]).or_else(|| side([b, a])) else {
                lines.push([a, b]);
                continue;
            };
            if !seen.insert(side) {
                continue;
            }
            for step in 1..fit.segments(side.face())[side.side()] {
                let to = self.on_side((side, step));
                lines.push([std::mem::replace(&mut from, to), to]);
            }
            lines.push([from, end]);
        }
        lines
    }

    fn finish(mut self, recut: BTreeMap<u32, Recut>) -> Mesh {
        let (lines, source) = (self.lines(), self.source);
        let part = |&part: &Part| Part {
            first_triangle: self.sources.partition_point(|&s| s < part.first_triangle) as u32,
            ..part
        };
        let mut attributes = source.attributes.clone();
        for blend in &self.blends {
            attributes.push_blend(source.triangles[blend.triangle as usize], blend.at);
        }
        let mut geometry = Geometry {
            positions: self.positions,
            normals: light::normals(self.fit, &self.blends),
            strays: Vec::new(),
            triangles: self.triangles,
            parts: source.parts.iter().map(part).collect(),
            attributes,
            is_cut: false,
            lines,
        };
        geometry.strays = light::strays(self.fit, &geometry, &self.sources, &self.blends);
        let mut mesh = Mesh::new(geometry);
        let origin = Origin {
            blends: self.blends,
            sources: self.sources,
            recut,
        };
        mesh.origin = Some((self.fit.mesh.clone(), origin));
        mesh
    }
}
