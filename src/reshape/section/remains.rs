//! Makes a mesh of what a section leaves of another.

use std::collections::{BTreeMap, HashMap};

use glam::{DVec3, Vec2, Vec3};

use super::Caps;
use super::split::{Blade, Face, Split};
use crate::scene::origin::{Blend, Origin};
use crate::scene::{Cut, Geometry, Material, Mesh, Object, Part, blend};

struct Builder<'a> {
    split: &'a Split<'a>,
    geometry: Geometry,
    blends: Vec<Blend>,
    sources: Vec<u32>,
    planes: Vec<u8>,
}

/// `None` if nothing of it goes.
pub(super) fn remains(
    split: &Split,
    blades: &[Blade],
    object: &Object,
    materials: &[Material],
) -> Option<(Mesh, Caps)> {
    let (whole, all) = (split.whole, (1 << blades.len()) - 1);
    let faces = || split.faces.iter().filter(|face| face.cap.is_none());
    let stays = |gone: u8| gone != all;
    if split.faces.iter().all(|it| stays(it.gone)) && split.lines.iter().all(|it| stays(it.1)) {
        return None;
    }
    let mut builder = Builder::new(split);
    builder.pieces(faces().filter(|face| stays(face.gone)));
    for &(ends, _) in split.lines.iter().filter(|line| stays(line.1)) {
        let ends = ends.map(|end| builder.loose(end, Vec3::ZERO));
        builder.geometry.lines.push(ends);
    }
    let part = |&part: &Part| Part {
        first_triangle: (builder.sources).partition_point(|&it| it < part.first_triangle) as u32,
        ..part
    };
    let mut parts: Vec<Part> = whole.parts.iter().map(part).collect();
    parts.extend(builder.cap_material(materials).map(|material| Part {
        first_triangle: builder.sources.len() as u32,
        material,
    }));

    let (mut caps, mut found) = (Vec::new(), Caps::default());
    for (plane, blade) in (0..).zip(blades) {
        // A cap closes what goes, and so is needed just where that does.
        let own = (split.faces.iter()).filter(|face| face.cap == Some(plane) && face.gone == all);
        let (own, first): (Vec<_>, _) = (own.collect(), builder.sources.len() as u32);
        builder.cap(&own, blade.slope.normalize().as_vec3());
        caps.push(first..builder.sources.len() as u32);
        found.add(&own, |vertex| {
            (object.to_world).transform_point3(split.positions[vertex as usize].as_dvec3())
        });
    }
    let perimeter: f64 = found.outline.iter().map(|[a, b]| a.distance(*b)).sum();
    let mut mesh = Mesh::new(Geometry {
        parts,
        ..builder.geometry
    });
    mesh.cut = Some(Cut {
        caps,
        planes: builder.planes,
        thickness: 2.0 * found.area / perimeter.max(f64::MIN_POSITIVE),
        way: 0,
    });
    let origin = Origin {
        blends: builder.blends,
        sources: builder.sources,
        recut: BTreeMap::new(),
    };
    mesh.origin = Some((object.mesh.clone(), origin));
    Some((mesh, found))
}

impl Caps {
    fn add(&mut self, faces: &[&Face], place: impl Fn(u32) -> DVec3) {
        let mut sides = Vec::new();
        for &&Face { corners, .. } in faces {
            let [a, b, c] = corners.map(&place);
            self.area += (b - a).cross(c - a).length() / 2.0;
            let [a, b, c] = corners;
            sides.extend([[a, b], [b, c], [c, a]].map(|[a, b]| [a.min(b), a.max(b)]));
        }
        sides.sort_unstable();
        let single = sides.chunk_by(|a, b| a == b).filter(|it| it.len() == 1);
        self.outline.extend(single.map(|it| it[0].map(&place)));
    }
}

impl<'a> Builder<'a> {
    /// With the vertices of the whole mesh, as an [`Origin`] needs them.
    fn new(split: &'a Split) -> Self {
        let (whole, count) = (split.whole, split.whole.positions.len());
        Self {
            split,
            geometry: Geometry {
                positions: split.positions[..count].to_vec(),
                normals: whole.normals.clone(),
                strays: whole.strays.clone(),
                attributes: whole.attributes.clone(),
                is_cut: whole.is_cut,
                ..Geometry::default()
            },
            blends: Vec::new(),
            sources: Vec::new(),
            planes: split.planes[..count].to_vec(),
        }
    }

    /// Each source triangle gets new vertices of its own, since they are points of it.
    fn pieces(&mut self, faces: impl Iterator<Item = &'a Face>) {
        let count = self.split.whole.positions.len() as u32;
        let mut own: Vec<(u32, u32)> = Vec::new();
        for face in faces {
            if self.sources.last() != Some(&face.source) {
                own.clear();
            }
            let corners = face.corners.map(|vertex| {
                if vertex < count {
                    return vertex;
                }
                let known = own.iter().find(|it| it.0 == vertex).map(|it| it.1);
                known.unwrap_or_else(|| {
                    let new = self.on_face(vertex, face.source);
                    own.push((vertex, new));
                    new
                })
            });
            self.geometry.triangles.push(corners);
            self.sources.push(face.source);
        }
    }

    fn cap(&mut self, faces: &[&Face], normal: Vec3) {
        let mut own = HashMap::new();
        for face in faces {
            let vertex = |it| *own.entry(it).or_insert_with(|| self.loose(it, normal));
            let corners = face.corners.map(vertex);
            self.geometry.triangles.push(corners);
            self.sources.push(Origin::NEW);
        }
    }

    /// The one that most of the cut faces have, and glass only if there is no other.
    fn cap_material(&self, materials: &[Material]) -> Option<u32> {
        let mut counts = BTreeMap::<u32, usize>::new();
        for (corners, &source) in self.geometry.triangles.iter().zip(&self.sources) {
            if corners.iter().any(|&it| self.planes[it as usize] != 0) {
                *counts.entry(self.split.whole.material(source)).or_default() += 1;
            }
        }
        let is_opaque = |material: u32| !materials[material as usize].see_through;
        let most = counts.into_iter().max_by_key(|it| (is_opaque(it.0), it.1));
        most.map(|it| it.0)
    }

    /// Where a vertex of the split lies on a triangle of the whole mesh.
    fn weights(&self, vertex: u32, corners: [u32; 3]) -> Vec3 {
        match self.split.blend(vertex) {
            None => Vec3::AXES[corners.iter().position(|&it| it == vertex).unwrap_or(0)],
            Some((ends, share)) => {
                let [from, to] = ends.map(|end| self.weights(end, corners));
                from.lerp(to, share)
            }
        }
    }

    fn on_face(&mut self, vertex: u32, triangle: u32) -> u32 {
        let whole = self.split.whole;
        let corners = whole.triangles[triangle as usize];
        let at = self.weights(vertex, corners);
        let normal = |corner: u32| *whole.normals.get(corner as usize).unwrap_or(&Vec3::ZERO);
        let stray = |corner: u32| whole.strays.get(corner as usize).copied().flatten();
        let strays = (0..3).filter(|&k| at[k] > 0.0).map(|k| stray(corners[k]));
        let stray = strays.reduce(|a, b| Some(a?.max(b?))).flatten();
        self.geometry.attributes.push_blend(corners, at);
        let normal = blend(corners.map(normal), at).normalize_or_zero();
        self.push(vertex, Blend { triangle, at }, normal, stray)
    }

    /// A vertex of a cap or a line. No texture reaches there, and it has the colour of the rim.
    fn loose(&mut self, vertex: u32, normal: Vec3) -> u32 {
        let (split, attributes) = (self.split, &mut self.geometry.attributes);
        let own = split.source_vertex(vertex);
        (attributes.uvs.iter_mut()).for_each(|(_, uvs)| uvs.push(Vec2::NAN));
        (attributes.colors).extend(split.whole.attributes.colors.get(own as usize));
        let (triangle, at) = (Origin::NEW, Vec3::ZERO);
        self.push(vertex, Blend { triangle, at }, normal, None)
    }

    fn push(&mut self, vertex: u32, blend: Blend, normal: Vec3, stray: Option<f32>) -> u32 {
        let (split, geometry) = (self.split, &mut self.geometry);
        geometry.positions.push(split.positions[vertex as usize]);
        (geometry.normals).extend((!split.whole.normals.is_empty()).then_some(normal));
        (geometry.strays).extend((!split.whole.strays.is_empty()).then_some(stray));
        self.planes.push(split.planes[vertex as usize]);
        self.blends.push(blend);
        geometry.positions.len() as u32 - 1
    }
}
