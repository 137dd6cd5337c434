//! The flat colours of a scene.
//!
//! A material with one colour keeps it. Where colours vary from triangle to triangle, near ones
//! become one, so that a textured surface is a few calm shapes and not a mosaic.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use color::{Oklab, OpaqueColor};
use glam::Vec3A;
use rayon::prelude::*;

use crate::scene::surface::Surface;
use crate::scene::{Geometry, Rgb, Scene};
use crate::visibility::{Body, FaceId, World};

/// Colours of one material nearer than this in Oklab become one. Lightness counts for half,
/// since textures often have shading painted in.
const ALIKE: f32 = 0.05;
/// The two halves of a quad are one colour unless they are farther apart than this.
const ALIKE_IN_QUAD: f32 = 0.12;
/// A mesh has at most this many colours. Past that, each takes the nearest.
const MOST_COLORS: usize = 256;

pub(super) struct FaceColors {
    meshes: Vec<MeshColors>,
    mesh_of: Vec<u32>,
}

struct MeshColors {
    colors: Vec<Rgb>,
    /// For each face, its place in `colors`.
    faces: Vec<u8>,
}

impl FaceColors {
    pub fn new(scene: &Scene, world: &World) -> Self {
        let (mut distinct, mut numbers) = (Vec::new(), HashMap::new());
        let number = |body: &Body| {
            *numbers
                .entry(Arc::as_ptr(&body.surface))
                .or_insert_with(|| {
                    distinct.push((body.place.mesh.clone(), body.surface.clone()));
                    distinct.len() as u32 - 1
                })
        };
        let mesh_of = world.bodies.iter().map(number).collect();
        let meshes = distinct
            .par_iter()
            .map(|(mesh, surface)| MeshColors::new(scene, &mesh.geometry, surface))
            .collect();
        Self { meshes, mesh_of }
    }

    pub fn color(&self, face: FaceId) -> Rgb {
        let mesh = &self.meshes[self.mesh_of[face.body as usize] as usize];
        mesh.colors[usize::from(mesh.faces[face.index as usize])]
    }

    /// A body's colour numbers by face, unless it has just one.
    pub fn varied(&self, body: u32) -> Option<&[u8]> {
        let mesh = &self.meshes[self.mesh_of[body as usize] as usize];
        (mesh.colors.len() > 1).then_some(&mesh.faces)
    }

    /// The colour that covers most of a body.
    pub fn main_color(&self, body: u32) -> Option<Rgb> {
        self.meshes[self.mesh_of[body as usize] as usize]
            .colors
            .first()
            .copied()
    }
}

impl MeshColors {
    fn new(scene: &Scene, geometry: &Geometry, surface: &Surface) -> Self {
        let own = |face: u32| {
            let source = surface.faces()[face as usize].source;
            let material = geometry.material(source);
            let factor = || {
                scene
                    .materials
                    .get(material as usize)
                    .map_or([u8::MAX; 3], |material| material.color)
            };
            (
                material,
                geometry
                    .colors
                    .get(source as usize)
                    .copied()
                    .unwrap_or_else(factor),
            )
        };
        // A gradient would otherwise show up the diagonal of each quad.
        let mate = |face: u32| {
            let corners = surface.corners(face);
            let length = |side: &usize| corners[*side].distance_squared(corners[(side + 1) % 3]);
            let longest = (0..3)
                .max_by(|a, b| length(a).total_cmp(&length(b)))
                .unwrap_or(0);
            surface.links[face as usize].next[longest].face()
        };
        let given = |face: u32| {
            let (material, color) = own(face);
            if geometry.colors.is_empty() {
                return (material, color);
            }
            let other = mate(face);
            let (their_material, theirs) = own(other);
            let joins = color != theirs
                && material == their_material
                && mate(other) == face
                && oklab(color).distance(oklab(theirs)) < ALIKE_IN_QUAD;
            (
                material,
                if joins {
                    [0, 1, 2].map(|k| color[k].midpoint(theirs[k]))
                } else {
                    color
                },
            )
        };
        // Colours are counted in coarse bins, by area.
        let bin = |(material, color): (u32, Rgb)| (material, color.map(|channel| channel >> 3));
        let used = || {
            surface
                .faces()
                .iter()
                .zip(0..)
                .filter(|(face, _)| face.is_used())
        };
        let mut bins: BTreeMap<(u32, Rgb), Swatch> = BTreeMap::new();
        let mut keys = vec![Default::default(); surface.faces().len()];
        for (_, index) in used() {
            let [a, b, c] = surface
                .corners(index)
                .map(|corner| corner * surface.to_unit);
            let (color, area) = (
                given(index),
                f64::from((b - a).cross(c - a).length()).max(f64::MIN_POSITIVE.sqrt()),
            );
            keys[index as usize] = bin(color);
            bins.entry(bin(color)).or_default().add(&Swatch {
                sum: glam::DVec3::from(color.1.map(f64::from)) * area,
                area,
            });
        }
        let mut order: Vec<_> = bins.into_iter().collect();
        order.sort_by(|a, b| b.1.area.total_cmp(&a.1.area));

        let (mut groups, mut group_of) = (Vec::<(u32, Vec3A, Swatch)>::new(), BTreeMap::new());
        for (key, swatch) in order {
            let (place, full) = (oklab(swatch.color()), groups.len() == MOST_COLORS);
            let candidates = groups
                .iter()
                .enumerate()
                .filter(|(_, group)| full || group.0 == key.0);
            let nearest = candidates
                .map(|(index, group)| (index, group.1.distance(place)))
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let index = nearest
                .filter(|&(_, distance)| full || distance < ALIKE)
                .map_or(groups.len(), |(index, _)| index);
            if index == groups.len() {
                groups.push((key.0, place, Swatch::default()));
            }
            groups[index].2.add(&swatch);
            group_of.insert(key, index as u8);
        }
        let mut faces = vec![0; surface.faces().len()];
        if groups.len() > 1 {
            used().for_each(|(_, index)| faces[index as usize] = group_of[&keys[index as usize]]);
        }
        Self {
            colors: groups.iter().map(|group| group.2.color()).collect(),
            faces,
        }
    }
}

/// Colours summed by the area that they cover.
#[derive(Default)]
struct Swatch {
    sum: glam::DVec3,
    area: f64,
}

impl Swatch {
    fn add(&mut self, other: &Self) {
        self.sum += other.sum;
        self.area += other.area;
    }

    fn color(&self) -> Rgb {
        (self.sum / self.area)
            .to_array()
            .map(|channel| channel.round() as u8)
    }
}

/// Oklab (Ottosson, 2020), with lightness halved.
fn oklab([r, g, b]: Rgb) -> Vec3A {
    let lab = OpaqueColor::from_rgb8(r, g, b).convert::<Oklab>();
    Vec3A::from(lab.components) * Vec3A::new(0.5, 1.0, 1.0)
}
