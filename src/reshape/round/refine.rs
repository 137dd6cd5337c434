//! Builds the refined mesh from a fit.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Vec3;

use super::fit::{Fit, halved};
use super::light;
use super::normals::turned;
use super::patch::{Grid, along};
use super::recut::{self, Area, Place};
use crate::base::order::sort_by_key;
use crate::reshape::draft::Draft;
use crate::reshape::meshes::bits;
use crate::scene::Mesh;
use crate::scene::origin::{Recut, Rim};
use crate::scene::surface::Edge;

/// `None` if the mesh stays as it is.
pub(super) fn refine(mut fit: Fit) -> Option<Arc<Mesh>> {
    let areas = loop {
        match recut::areas(&fit) {
            Ok(areas) => break areas,
            Err(culprits) => fit.hold(halved(culprits)),
        };
    };
    let (fit, added) = (&fit, fit.added());
    if added == 0 {
        return None;
    }
    let mut draft = Draft::new(&fit.mesh, &fit.mesh.geometry.positions);
    let count = fit.mesh.geometry.triangles.len() + added;
    draft.geometry.triangles.reserve_exact(count);
    draft.origin.sources.reserve_exact(count);
    let mut builder = Builder { fit, draft };
    builder.triangles(&areas);
    builder.lines();
    let mut draft = builder.draft;
    draft.origin.strays = light::strays(fit, &draft.geometry, &draft.origin);
    Some(Arc::new(draft.finish()))
}

struct Builder<'f> {
    fit: &'f Fit,
    draft: Draft<'f>,
}

impl Builder<'_> {
    /// Those that are empty or repeat another have no face, and are left out.
    fn triangles(&mut self, areas: &[Area]) {
        let (fit, given) = (self.fit, &self.fit.mesh.geometry.triangles);
        let mut face_of = Vec::from_iter((0..given.len() as u32).map(|it| fit.surface.face_of(it)));
        let (mut made, mut known) = (Vec::new(), HashMap::new());
        for (index, area) in areas.iter().enumerate() {
            for &face in &area.faces {
                face_of[fit.source(face) as usize] = None;
            }
            for (number, &(face, places)) in area.triangles.iter().enumerate() {
                let corners = places.map(|p| *known.entry(p).or_insert_with(|| self.on_side(p)));
                made.push((fit.source(face), index, number, corners));
            }
        }
        sort_by_key(&mut made, |made| made.0);

        let mut numbers: Vec<Vec<u32>> = areas.iter().map(|a| vec![0; a.triangles.len()]).collect();
        let mut made = made.into_iter().peekable();
        let (mut grid, mut vertices) = (Grid::default(), Vec::new());
        for (source, face) in (0..).zip(face_of) {
            while let Some((_, area, number, corners)) = made.next_if(|made| made.0 == source) {
                numbers[area][number] = self.draft.geometry.triangles.len() as u32;
                self.draft.triangle(corners, source);
            }
            match face {
                Some(face) if fit.is_split(face) => self.split(face, &mut grid, &mut vertices),
                Some(_) => self.draft.triangle(given[source as usize], source),
                None => {}
            }
        }
        (areas.iter().zip(&numbers)).for_each(|(area, numbers)| self.recut(area, numbers));
    }

    fn split(&mut self, face: u32, grid: &mut Grid, vertices: &mut Vec<u32>) {
        let fit = self.fit;
        fit.cut(face, grid);
        vertices.clear();
        for (side, segments) in Edge::all(face).into_iter().zip(fit.segments(face)) {
            vertices.extend((0..segments).map(|step| self.on_side((side, step))));
        }
        let (patch, origin) = (fit.patch(face), fit.surface.corners(face)[0]);
        for &at in &grid.points[vertices.len()..] {
            let position = origin + patch.point(at) / fit.surface.to_unit;
            vertices.push(self.add(face, at, position.into()));
        }
        for piece in &grid.triangles {
            let corners = piece.map(|i| vertices[i as usize]);
            self.draft.triangle(corners, fit.source(face));
        }
    }

    fn on_side(&mut self, (side, step): Place) -> u32 {
        if step == 0 {
            return self.fit.vertex(side);
        }
        let position = self.fit.on_side(side, step);
        self.add(side.face(), self.along((side, step)), position)
    }

    fn along(&self, (side, step): Place) -> Vec3 {
        let segments = self.fit.segments(side.face())[side.side()];
        along(side.side(), step, segments)
    }

    fn add(&mut self, face: u32, at: Vec3, position: Vec3) -> u32 {
        // Next to the largest number there is, a bulge overflows.
        let position = position.clamp(Vec3::MIN, Vec3::MAX);
        self.draft.vertex(self.fit.source(face), at, position)
    }

    /// `numbers` are those of the area's triangles in the refined mesh.
    fn recut(&mut self, area: &Area, numbers: &[u32]) {
        let mut rims = HashMap::<u32, Vec<Rim>>::new();
        for &((edge, step), (number, side)) in &area.rim {
            let at = [step, step + 1].map(|step| self.along((edge, step)));
            let (rim, triangle) = (rims.entry(edge.face()).or_default(), numbers[number]);
            rim.push(Rim { triangle, side, at });
        }
        for &face in &area.faces {
            let (stand_in, rim) = (numbers[0], rims.remove(&face).unwrap_or_default());
            (self.draft.origin.recut).insert(self.fit.source(face), Recut { stand_in, rim });
        }
    }

    /// A loose line that lies along an edge bends with it, and its repeats are dropped.
    fn lines(&mut self) {
        let (fit, source) = (self.fit, &self.fit.mesh.geometry);
        if source.lines.is_empty() {
            return;
        }
        let key = |ends: [u32; 2]| ends.map(|end| bits(source.positions[end as usize]));
        let mut curved = HashMap::new();
        for side in fit.split_faces().into_iter().flat_map(Edge::all) {
            curved.insert(key([fit.vertex(side), fit.vertex(turned(side, 1))]), side);
        }
        let (mut lines, mut seen) = (Vec::with_capacity(source.lines.len()), HashSet::new());
        for &[a, b] in &source.lines {
            let side = |ends: [u32; 2]| Some((ends, *curved.get(&key(ends))?));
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
        self.draft.geometry.lines = lines;
    }
}
