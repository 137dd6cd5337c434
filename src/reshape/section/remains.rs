//! Makes meshes of what a section leaves of a solid.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};

use super::split::{Blade, Face, Split};
use super::{Caps, Fate};
use crate::base::geom::triangle;
use crate::base::order::sort_by_key;
use crate::reshape::draft::Draft;
use crate::scene::origin::Origin;
use crate::scene::{Cut, Geometry, Material, Object, Part};

/// Builds one object's part of the split of a solid.
struct Builder<'a> {
    split: &'a Split<'a>,
    object: &'a Object,
    source: &'a Geometry,
    /// Where its own lie among those of all the pieces.
    vertices: Range<usize>,
    first_triangle: u32,
    draft: Draft<'a>,
    planes: Vec<u8>,
    /// For each material, how many faces it has left along the cut.
    rim: BTreeMap<u32, usize>,
    is_whole: bool,
}

/// What becomes of each of the `pieces` that were joined and split. The caps go whole to one: an
/// opaque piece if there is any, with the most faces left along the cut.
pub(super) fn remains(
    split: &Split,
    blades: &[Blade],
    pieces: &[&Object],
    materials: &[Material],
) -> Vec<Fate> {
    let all = (1 << blades.len()) - 1;
    let (mut builders, mut first_vertex, mut first_triangle) = (Vec::new(), 0, 0);
    for object in pieces {
        let mut builder = Builder::new(split, object, first_vertex, first_triangle);
        builder.faces(all);
        builder.lines(all);
        first_vertex = builder.vertices.end;
        first_triangle += builder.source.triangles.len() as u32;
        builders.push(builder);
    }
    let is_opaque = |material: &u32| !materials[*material as usize].see_through;
    let owner = (0..builders.len()).max_by_key(|&index| {
        let Builder { object, rim, .. } = &builders[index];
        let is_opaque = !object.see_through && rim.keys().any(is_opaque);
        (is_opaque, rim.values().sum::<usize>())
    });
    // A cap closes what goes, and so is needed just where that does.
    let caps = split
        .faces
        .iter()
        .filter(|it| it.cap.is_some() && it.gone == all);
    let caps = Vec::from_iter(caps);
    let fate = |(index, builder): (usize, Builder)| {
        // The one that most of the cut faces have, and glass only if there is no other.
        let most = builder.rim.iter().max_by_key(|it| (is_opaque(it.0), it.1));
        let material = most.map(|it| *it.0);
        let caps = if owner == Some(index) { &caps[..] } else { &[] };
        builder.finish(blades, caps, material)
    };
    builders.into_iter().enumerate().map(fate).collect()
}

impl Caps {
    fn add(&mut self, faces: &[&Face], place: impl Fn(u32) -> DVec3) {
        let mut sides = Vec::new();
        for face in faces {
            self.area += triangle::area(face.corners.map(&place));
            sides.extend(triangle::sides(face.corners).map(|[a, b]| [a.min(b), a.max(b)]));
        }
        sort_by_key(&mut sides, |&it| it);
        let single = sides.chunk_by(|a, b| a == b).filter(|it| it.len() == 1);
        self.outline.extend(single.map(|it| it[0].map(&place)));
    }
}

impl<'a> Builder<'a> {
    fn new(split: &'a Split, object: &'a Object, first_vertex: usize, first_triangle: u32) -> Self {
        let source = &object.mesh.geometry;
        let vertices = first_vertex..first_vertex + source.positions.len();
        let draft = Draft::new(&object.mesh, &split.positions[vertices.clone()]);
        Self {
            split,
            object,
            source,
            planes: split.planes[vertices.clone()].to_vec(),
            vertices,
            first_triangle,
            draft,
            rim: BTreeMap::new(),
            is_whole: true,
        }
    }

    /// The number in its own mesh of a vertex of the split, if it has one.
    fn own(&self, vertex: u32) -> Option<u32> {
        (self.vertices.contains(&(vertex as usize))).then(|| vertex - self.vertices.start as u32)
    }

    /// Adds those that are not `gone`. Each source triangle gets new vertices of its own, since
    /// they are points of it.
    fn faces(&mut self, gone: u8) {
        let (all, first) = (&self.split.faces, self.first_triangle);
        let ends = [first, first + self.source.triangles.len() as u32];
        let [start, end] = ends.map(|end| all.partition_point(|it| it.source < end));
        self.is_whole &= all[start..end].iter().all(|it| it.gone != gone);
        let mut added: Vec<(u32, u32)> = Vec::new();
        for face in all[start..end].iter().filter(|it| it.gone != gone) {
            let triangle = face.source - first;
            if self.draft.origin.sources.last() != Some(&triangle) {
                added.clear();
            }
            let corners = face.corners.map(|vertex| {
                let known = added.iter().find(|it| it.0 == vertex).map(|it| it.1);
                self.own(vertex).or(known).unwrap_or_else(|| {
                    let new = self.on_face(vertex, triangle);
                    added.push((vertex, new));
                    new
                })
            });
            self.draft.triangle(corners, triangle);
            if corners.iter().any(|&it| self.planes[it as usize] != 0) {
                *self.rim.entry(self.source.material(triangle)).or_default() += 1;
            }
        }
    }

    fn lines(&mut self, gone: u8) {
        let split = self.split;
        let source = |line: &([u32; 2], u8)| split.source_vertex(line.0[0]) as usize;
        let [start, end] = [self.vertices.start, self.vertices.end]
            .map(|end| split.lines.partition_point(|it| source(it) < end));
        self.is_whole &= split.lines[start..end].iter().all(|it| it.1 != gone);
        for &(ends, _) in split.lines[start..end].iter().filter(|it| it.1 != gone) {
            let ends = ends.map(|end| self.loose(end));
            self.draft.geometry.lines.push(ends);
        }
    }

    /// Closes it with these caps, of that material.
    fn finish(mut self, blades: &[Blade], caps: &[&Face], material: Option<u32>) -> Fate {
        if self.is_whole && caps.is_empty() {
            return Fate::Whole;
        }
        let (split, to_world) = (self.split, self.object.to_world);
        let place = |it: u32| to_world.transform_point3(split.positions[it as usize].as_dvec3());
        let (mut ranges, mut found) = (Vec::new(), Caps::default());
        let first_triangle = self.draft.origin.sources.len() as u32;
        for plane in 0..blades.len() as u8 {
            let own = Vec::from_iter(caps.iter().copied().filter(|it| it.cap == Some(plane)));
            let mut added = HashMap::new();
            let first = self.draft.origin.sources.len() as u32;
            for face in &own {
                let vertex = |it| *added.entry(it).or_insert_with(|| self.loose(it));
                let corners = face.corners.map(vertex);
                self.draft.triangle(corners, Origin::NEW);
            }
            ranges.push(first..first + own.len() as u32);
            found.add(&own, place);
        }
        let mut mesh = self.draft.finish();
        if mesh.geometry.triangles.is_empty() && mesh.geometry.lines.is_empty() {
            return Fate::Gone;
        }
        mesh.geometry.parts.extend(material.map(|material| Part {
            first_triangle,
            material,
        }));
        let perimeter: f64 = found.outline.iter().map(|[a, b]| a.distance(*b)).sum();
        mesh.cut = Some(Cut {
            caps: ranges,
            planes: self.planes,
            thickness: 2.0 * found.area / perimeter.max(f64::MIN_POSITIVE),
            area: found.area,
            neighbours: Vec::new(),
        });
        found.is_open = split.is_open;
        Fate::Cut(mesh.into(), found)
    }

    fn on_face(&mut self, vertex: u32, triangle: u32) -> u32 {
        let at = self.split.weights(vertex, self.first_triangle + triangle);
        self.push(vertex, triangle, at)
    }

    /// A vertex of a cap or a line. No texture reaches there, and it has the colour of the rim, or
    /// where that is another piece's, of this one's first vertex.
    fn loose(&mut self, vertex: u32) -> u32 {
        let own = self.own(self.split.source_vertex(vertex)).unwrap_or(0);
        let attributes = &mut self.draft.geometry.attributes;
        (attributes.uvs.iter_mut()).for_each(|(_, uvs)| uvs.push(Vec2::NAN));
        (attributes.colors).extend(self.source.attributes.colors.get(own as usize));
        self.push(vertex, Origin::NEW, Vec3::ZERO)
    }

    fn push(&mut self, vertex: u32, triangle: u32, at: Vec3) -> u32 {
        self.planes.push(self.split.planes[vertex as usize]);
        self.draft
            .vertex(triangle, at, self.split.positions[vertex as usize])
    }
}
