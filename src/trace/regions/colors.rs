//! The flat colours of a scene.
//!
//! A material with one colour keeps it. Where colours vary from triangle to triangle, near ones
//! become one, so that a gradient is a few calm shapes and not a mosaic.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use color::{Oklab, OpaqueColor};
use glam::Vec3A;

use super::coats::{Coat, Coats};
use crate::base::order::{Extremes, sort_by_value};
use crate::raster::cel;
use crate::scene::surface::Surface;
use crate::scene::{Geometry, Rgb, Scene, Shader};
use crate::visibility::{Body, FaceId, World};

/// Colours of one material nearer than this in Oklab become one. Lightness counts for half,
/// since textures often have shading painted in.
const ALIKE: f32 = 0.05;
/// The two halves of a quad are one colour unless they are farther apart than this.
const ALIKE_IN_QUAD: f32 = 0.12;
/// A mesh has at most this many colours. Past that, each takes the nearest.
const MOST_COLORS: usize = 256;

/// A flat colour, or a material whose colours come from the buffer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Color {
    /// That of the ground.
    Paper,
    Flat(cel::Swatch),
    Painted(u32),
}

pub(crate) struct FaceColors<'s> {
    pub(super) coats: Coats<'s>,
    /// For each body.
    bodies: Vec<Arc<MeshColors>>,
}

struct MeshColors {
    /// Each with the one colour that stands for it.
    colors: Vec<(Color, Rgb)>,
    /// For each face, its place in `colors`.
    faces: Vec<u8>,
}

impl<'s> FaceColors<'s> {
    pub fn new(scene: &Scene, world: &World, shaders: &'s [Shader]) -> Self {
        let mut is_shown = vec![false; shaders.len()];
        let parts = world
            .bodies
            .iter()
            .flat_map(|body| &body.place.mesh.geometry.parts);
        parts.for_each(|part| is_shown[part.material as usize] = true);
        let coats = Coats::new(scene, shaders, &is_shown);
        let colors = |body: &Body| {
            Arc::new(MeshColors::new(
                &coats,
                &body.place.mesh.geometry,
                &body.surface,
            ))
        };
        let bodies = world
            .per_mesh(|_| true, colors)
            .into_iter()
            .flatten()
            .collect();
        Self { coats, bodies }
    }

    pub(super) fn color(&self, face: FaceId) -> Color {
        let mesh = &self.bodies[face.body as usize];
        mesh.colors[usize::from(mesh.faces[face.index as usize])].0
    }

    /// A body's colour numbers by face, unless it has just one.
    pub fn varied(&self, body: u32) -> Option<&[u8]> {
        let mesh = &self.bodies[body as usize];
        (mesh.colors.len() > 1).then_some(&mesh.faces)
    }

    /// The colour that covers most of each of the scene's objects.
    pub fn of_objects(&self, scene: &Scene, world: &World) -> Vec<Rgb> {
        let mut found = vec![[0; 3]; scene.objects.len()];
        for (body, mesh) in world.bodies.iter().zip(&self.bodies) {
            if let Some((object, color)) = body.place.object.zip(mesh.colors.first()) {
                found[object as usize] = color.1;
            }
        }
        found
    }
}

impl MeshColors {
    fn new(coats: &Coats, geometry: &Geometry, surface: &Surface) -> Self {
        let runs = geometry
            .runs()
            .map(|(material, run)| (run.start, material, coats.of(geometry, material, run)));
        let runs: Vec<_> = runs.collect();
        let goes_by_faces = runs.iter().any(|run| matches!(run.2, Coat::Faces(_)));
        let own = |face: u32| {
            let source = surface.faces()[face as usize].source;
            let (first, material, coat) = &runs[runs.partition_point(|run| run.0 <= source) - 1];
            let swatch = match coat {
                Coat::Plain(swatch) | Coat::Painted(swatch) => *swatch,
                Coat::Faces(swatches) => swatches[(source - first) as usize],
            };
            let kind = Kind {
                material: *material,
                is_painted: matches!(coat, Coat::Painted(_)),
                glows: swatch.glows,
            };
            (kind, swatch.color)
        };
        // A gradient would otherwise show up the diagonal of each quad.
        let mate = |face: u32| {
            let corners = surface.corners(face);
            let length = |side: &usize| corners[*side].distance_squared(corners[(side + 1) % 3]);
            let longest = (0..3).most_by(length).unwrap_or(0);
            surface.links[face as usize].next[longest].face()
        };
        let given = |face: u32| {
            let (material, color) = own(face);
            if !goes_by_faces {
                return (material, color);
            }
            let other = mate(face);
            let (their_material, theirs) = own(other);
            let joins = color != theirs
                && material == their_material
                && mate(other) == face
                && oklab(color).distance(oklab(theirs)) < ALIKE_IN_QUAD;
            let mean = [0, 1, 2].map(|k| color[k].midpoint(theirs[k]));
            (material, if joins { mean } else { color })
        };
        // Colours are counted in coarse bins, by area.
        let bin = |(material, color): (Kind, Rgb)| (material, color.map(|channel| channel >> 3));
        let used = || (surface.faces().iter().zip(0..)).filter(|(face, _)| face.is_used());
        let mut bins: BTreeMap<(Kind, Rgb), Swatch> = BTreeMap::new();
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
        sort_by_value(&mut order, |bin| -bin.1.area);

        let (mut groups, mut group_of) = (Vec::<(Kind, Vec3A, Swatch)>::new(), HashMap::new());
        for (key, swatch) in order {
            let (place, full) = (oklab(swatch.color()), groups.len() == MOST_COLORS);
            let candidates = groups
                .iter()
                .enumerate()
                .filter(|(_, group)| full || group.0 == key.0);
            let nearest = candidates
                .map(|(index, group)| (index, group.1.distance(place)))
                .least_by(|it| it.1);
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
            colors: groups
                .iter()
                .map(|group| group.0.of(group.2.color()))
                .collect(),
            faces,
        }
    }
}

/// Only colours of one kind can become one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Kind {
    material: u32,
    is_painted: bool,
    glows: bool,
}

impl Kind {
    fn of(self, color: Rgb) -> (Color, Rgb) {
        let glows = self.glows;
        match self.is_painted {
            true => (Color::Painted(self.material), color),
            false => (Color::Flat(cel::Swatch { color, glows }), color),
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
