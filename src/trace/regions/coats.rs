//! How each material is coloured: plainly, face by face, or from the buffer.

use std::collections::HashMap;

use glam::{Vec3, Vec4};

use super::clip::Stencil;
use super::rings::Rings;
use crate::base::geom::polyline;
use crate::base::order::Extremes;
use crate::base::parallel;
use crate::raster::Buffer;
use crate::raster::cel::{self, Painted, Run, Swatch};
use crate::reshape::instances;
use crate::scene::{Geometry, Scene, Shaded, Shader};

/// Colours are sampled at so many places of a material, or of all of them together.
const SAMPLES: usize = 20_000;
const SAMPLES_IN_ALL: usize = 600_000;
const FEWEST_SAMPLES: usize = 1000;
/// Where a triangle's swatch is sampled: well inside it, clear of the neighbouring one.
const PLACES: [[f32; 3]; 7] = [
    [0.34, 0.33, 0.33],
    [0.6, 0.2, 0.2],
    [0.2, 0.6, 0.2],
    [0.2, 0.2, 0.6],
    [0.1, 0.45, 0.45],
    [0.45, 0.1, 0.45],
    [0.45, 0.45, 0.1],
];

pub(super) struct Coats<'s> {
    shaders: &'s [Shader<'s>],
    /// Those of the materials whose colours do not go by faces.
    palettes: HashMap<u32, cel::Palette>,
}

/// How a run of triangles is coloured.
pub(super) enum Coat {
    Plain(Swatch),
    Faces(Vec<Swatch>),
    /// With the colour that covers most of it.
    Painted(Swatch),
}

impl<'s> Coats<'s> {
    /// Palettes come from the whole scene, so that they do not depend on what is in view.
    pub fn new(scene: &Scene, shaders: &'s [Shader], is_shown: &[bool]) -> Self {
        let mut runs = HashMap::<u32, Vec<Run>>::new();
        for copies in instances(&scene.objects, |it| !it.mesh.geometry.attributes.is_empty()) {
            let geometry = &copies[0].mesh.geometry;
            for (material, triangles) in geometry.runs() {
                if is_shown[material as usize] && shaders[material as usize].has_paint(geometry) {
                    runs.entry(material)
                        .or_default()
                        .push((geometry, triangles));
                }
            }
        }
        let count = (SAMPLES_IN_ALL / shaders.len().max(1)).clamp(FEWEST_SAMPLES, SAMPLES);
        let palette = |(&material, runs): (&u32, &Vec<Run>)| {
            let shader = &shaders[material as usize];
            let is_painted = !cel::goes_by_faces(shader, runs, count);
            is_painted.then(|| (material, cel::Palette::new(shader, runs, count)))
        };
        let palettes = HashMap::from_iter(parallel::flat_map(&runs, palette));
        Self { shaders, palettes }
    }

    pub fn of(&self, geometry: &Geometry, material: u32, triangles: std::ops::Range<u32>) -> Coat {
        let shader = &self.shaders[material as usize];
        match self.palettes.get(&material) {
            _ if !shader.has_paint(geometry) => Coat::Plain(Swatch::of(
                shader.on(geometry, triangles.start).color(Vec3::X),
            )),
            Some(palette) => Coat::Painted(palette.commonest(shader, &(geometry, triangles))),
            None => {
                let of = |k: usize| [typical(&shader.on(geometry, triangles.start + k as u32))];
                Coat::Faces(parallel::gather(triangles.len(), 1024, of))
            }
        }
    }

    /// Parts the bands of light on a painted material by its colours.
    pub fn paint(
        &self,
        buffer: &Buffer,
        painted: Painted,
        bands: &[(u8, Rings)],
    ) -> Vec<(Swatch, u8, Rings)> {
        let within = polyline::bounds(bands.iter().flat_map(|band| &band.1).flatten());
        let regions = cel::regions(buffer, painted, &self.palettes[&painted.material], within);
        if let [(swatch, _)] = regions[..] {
            return bands
                .iter()
                .map(|it| (swatch, it.0, it.1.clone()))
                .collect();
        }
        parallel::flat_map(&regions, |(swatch, rings)| {
            let stencil = Stencil::new(rings);
            parallel::flat_map(bands, |(band, rings)| {
                Some((*swatch, *band, stencil.inside(rings))).filter(|it| !it.2.is_empty())
            })
        })
    }
}

/// The sample nearest the mean of all, so that a palette gives one of its own colours.
fn typical(shaded: &Shaded) -> Swatch {
    let colors = PLACES.map(|at| shaded.color(at.into()));
    let mean = colors.iter().sum::<Vec4>() / colors.len() as f32;
    let nearest = colors.iter().least_by(|it| it.distance_squared(mean));
    Swatch::of(*nearest.unwrap_or(&mean))
}
