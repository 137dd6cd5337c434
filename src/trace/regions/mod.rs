//! Areas: shade, cast shadows, cel fills and hatching.
//!
//! Every visible stretch knows what is seen on its two sides, so an area is the rings of the
//! stretches across which that changes.

mod clip;
mod coats;
mod colors;
mod darkness;
mod hatch;
mod marks;
mod rings;
mod section;
mod spots;

use std::collections::BTreeMap;
use std::f64::consts::PI;

use rayon::prelude::*;

use crate::base::layer::{Layer, Layers};
use crate::base::stroke::Stroke;
use crate::raster::Buffer;
use crate::raster::cel::{Painted, Swatch};
use crate::scene::{Camera, Rgb, Scene, Tint};
use crate::trace::boundary::{area, is_speck, shapes};
use crate::trace::edges::{Field, ShadingTerm, color_edges};
use crate::trace::plan::{Plan, Shading};
use crate::trace::stages::{
    Casters, Illumination, LitSides, camera_pass, grade, light_surfaces, moved_casters,
};
use crate::trace::tracing::{Area, Paint, TooManyMarks};
use crate::visibility::{
    Batches, Beside, Frustum, Line, Stretch, ViewBvh, ViewOrigin, Want, World,
};
use colors::Color;
pub(crate) use colors::FaceColors;
use rings::{Rings, polygons, rings};
pub(crate) use spots::spots;

/// The N·L up to which the lightest hatching reaches.
const DIMLY_LIT: f64 = 0.45;
/// The N·L that the bands of `fill` divide evenly.
const BRIGHT: f64 = 0.9;
/// The N·H above which a surface mirrors the light.
const GLEAM: f64 = 0.985;
/// How far each level of hatching is turned from the first, in half turns.
const CROSSINGS: [f64; 8] = [0.0, 0.5, 0.25, 0.75, 0.125, 0.625, 0.375, 0.875];

pub(crate) struct Regions<'a> {
    pub scene: &'a Scene,
    pub world: &'a World,
    pub camera: &'a Camera,
    pub bvh: &'a ViewBvh<'a>,
    pub plan: &'a Plan,
    pub lit: Option<&'a Illumination<'a>>,
    /// The visible lines and the frame, with what is seen beside them and whether that is lit.
    pub outlines: &'a Batches<Stretch<'a>>,
}

impl<'a> Regions<'a> {
    pub fn shade(&self) -> Vec<Area> {
        self.area(Layer::Shade, self.outlines, |beside| {
            beside.face.is_some() && !beside.lit
        })
    }

    pub fn cast(&self, lit: &Illumination) -> Vec<Area> {
        let moved = moved_casters(self.scene, lit, self.plan.shadow_bias);
        let casters = Casters::new(lit, moved.as_ref());
        let lines = casters.outlines(&Frustum::new(self.camera));
        let mut stretches = self.outlines_and(&lines, None);
        casters.shade(&ViewOrigin::of_camera(self.camera), &mut stretches);
        self.area(Layer::Cast, &stretches, |beside| beside.cast)
    }

    /// The first direction reaches farthest into the light, and each later one crosses less of it.
    pub fn hatch(&self, lit: &Illumination) -> Result<Vec<Stroke>, TooManyMarks> {
        let hatching = self.plan.hatch;
        let levels = steps(hatching.levels, DIMLY_LIT).skip(1);
        let field = (hatching.levels > 1).then(|| self.field(&lit.light, ShadingTerm::Diffuse));
        let graded = |level| field.iter().map(move |field| (field, level));
        let lines: Batches<Line> = levels
            .clone()
            .flat_map(graded)
            .flat_map(|(field, level)| field.level_lines(level, &lit.light, Layers::NONE))
            .collect();
        let mut stretches = self.outlines_and(&lines, Some(lit));
        levels.flat_map(graded).for_each(|(field, level)| {
            grade(lit, field, level, &mut stretches, |beside| {
                beside.level += 1
            })
        });
        let direction = |index: u8| {
            let dark = |beside: &Beside| {
                beside.face.is_some() && (!beside.lit || beside.level < hatching.levels - 1 - index)
            };
            let angle = hatching.angle + PI * CROSSINGS[usize::from(index) % CROSSINGS.len()];
            let areas = self.area(Layer::Hatch, &stretches, dark);
            areas.into_iter().map(move |area| (area, angle))
        };
        let levels: Vec<_> = (0..hatching.levels)
            .into_par_iter()
            .flat_map_iter(direction)
            .collect();
        let counts = levels
            .iter()
            .map(|(area, angle)| hatch::count(&area.rings, hatching.spacing, *angle));
        TooManyMarks::check(counts.sum(), hatching.spacing)?;
        let strokes = levels
            .par_iter()
            .flat_map_iter(|(Area { object, rings, .. }, angle)| {
                let strokes = hatch::hatch(rings, hatching.spacing, *angle).into_iter();
                strokes.map(|stroke| Stroke {
                    object: *object,
                    ..stroke
                })
            });
        Ok(strokes.collect())
    }

    /// Band 0 is what is not lit. With `tone_sun`, it is also what faces away from that.
    pub fn fill<'b, 's: 'b>(
        &self,
        colors: &FaceColors,
        buffer: impl FnOnce() -> Option<&'b Buffer<'s>>,
        tone_sun: Option<ViewOrigin>,
    ) -> Vec<Area> {
        let bands = self.plan.bands;
        let mut lines = color_edges(self.world, |body| colors.varied(body));
        let first = usize::from(tone_sun.is_none());
        let levels = steps(bands.count, BRIGHT)
            .take(usize::from(bands.count) - 1)
            .skip(first);
        let fields = self.lit.map(|lit| {
            let sun = tone_sun.unwrap_or(lit.light);
            let diffuse = (levels.len() > 0).then(|| self.field(&sun, ShadingTerm::Diffuse));
            (
                lit,
                diffuse,
                bands
                    .specular
                    .then(|| self.field(&sun, ShadingTerm::Glossy)),
            )
        });
        if let Some((lit, diffuse, glossy)) = &fields {
            let graded = diffuse
                .iter()
                .flat_map(|field| levels.clone().map(move |level| (field, level)));
            for (field, level) in graded.chain(glossy.iter().map(|field| (field, GLEAM))) {
                lines.extend(field.level_lines(level, &lit.light, Layers::NONE));
            }
        }
        let mut stretches = self.outlines_and(&lines, self.lit);
        if let Some((lit, diffuse, glossy)) = &fields {
            if let Some(field) = diffuse {
                levels.clone().for_each(|level| {
                    grade(lit, field, level, &mut stretches, |beside| {
                        beside.level += 1
                    })
                });
            }
            glossy.iter().for_each(|field| {
                grade(lit, field, GLEAM, &mut stretches, |beside| {
                    beside.specular = true
                })
            });
        }
        let label = |beside: &Beside| {
            let Some(object) = self.world.object(beside.face) else {
                // The ground is the paper, so only its shade needs paint.
                return (beside.face.is_some() && !beside.lit).then_some((None, Color::Paper, 0));
            };
            let color = colors.color(beside.face);
            let band = match beside {
                _ if matches!(color, Color::Flat(Swatch { glows: true, .. })) => bands.count - 1,
                _ if self.lit.is_none() => bands.count - 1,
                Beside { lit: false, .. } => 0,
                Beside { specular: true, .. } => bands.count,
                Beside { level, .. } => level + first as u8,
            };
            Some((self.plan.by_object.then_some(object), color, band))
        };
        let area = |object, swatch: Option<Swatch>, band, rings| Area {
            layer: Layer::Fill,
            object,
            paint: Some(Paint {
                color: swatch.map(|swatch| swatch.color),
                band: if swatch.is_some_and(|it| it.glows) {
                    bands.count - 1
                } else {
                    band
                },
                tint: None,
            }),
            rings,
        };
        let (mut areas, mut painted) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for ((object, color, band), rings) in rings(self.camera, &stretches, label) {
            match color {
                Color::Paper => areas.push(area(object, None, band, rings)),
                Color::Flat(swatch) => areas.push(area(object, Some(swatch), band, rings)),
                Color::Painted(material) => {
                    let bands = painted.entry(Painted { object, material });
                    bands.or_default().push((band, rings));
                }
            }
        }
        if let Some(buffer) = (!painted.is_empty()).then(buffer).flatten() {
            buffer.paint();
            areas.par_extend(painted.par_iter().flat_map_iter(|(&painted, bands)| {
                let pieces = colors.coats.paint(buffer, painted, bands).into_iter();
                pieces.map(move |(swatch, band, rings)| {
                    area(painted.object, Some(swatch), band, rings)
                })
            }));
        }
        areas
    }

    /// Tints the areas of `fill` that lie behind these panes.
    pub fn glaze(&self, areas: Vec<Area>, panes: Panes) -> Vec<Area> {
        clip::glaze(areas, panes, self.plan.bands.count - 1)
    }

    fn field(&self, light: &ViewOrigin, term: ShadingTerm) -> Field<'a> {
        Field::new(
            self.world,
            &ViewOrigin::of_camera(self.camera),
            light,
            term,
            self.plan.shading == Shading::Smooth,
        )
    }

    /// The outlines, and what the camera sees of some more lines.
    fn outlines_and<'l>(
        &self,
        lines: &'l [Vec<Line>],
        lit: Option<&Illumination>,
    ) -> Batches<Stretch<'l>>
    where
        'a: 'l,
    {
        let mut stretches =
            camera_pass(self.bvh, self.camera, lines, Want::Beside, Layers::NONE).visible;
        if let Some(lit) = lit {
            stretches = light_surfaces(lit, stretches, LitSides::Both);
        }
        stretches.extend(self.outlines.iter().cloned());
        stretches
    }

    fn area(
        &self,
        layer: Layer,
        stretches: &Batches<Stretch>,
        inside: impl Fn(&Beside) -> bool + Sync,
    ) -> Vec<Area> {
        let label = |beside: &Beside| {
            let object = || self.world.object(beside.face);
            inside(beside).then(|| object().filter(|_| !self.plan.rules.is_empty()))
        };
        let mut found = shapes(self.camera, stretches, label, |_| Some(()));
        for (_, rings) in found.iter_mut().filter(|_| !self.plan.exact) {
            rings.retain(|ring| !is_speck(ring, area(ring) < 0.0, self.plan.unit));
        }
        polygons(found)
            .into_iter()
            .map(|(object, rings)| Area {
                layer,
                object,
                paint: None,
                rings,
            })
            .collect()
    }
}

/// The parts of the page where glass is the nearest surface, by its object and its tint.
pub(crate) type Panes = Vec<((Option<u32>, Tint), Rings)>;

/// `outlines` are those of a world in which glass is opaque.
pub(crate) fn panes(
    scene: &Scene,
    world: &World,
    camera: &Camera,
    plan: &Plan,
    outlines: &Batches<Stretch>,
) -> Panes {
    rings(camera, outlines, |beside| {
        let object = world.object(beside.face)?;
        let tint = scene.materials[world.material(beside.face) as usize].tint?;
        Some((plan.by_object.then_some(object), tint))
    })
}

/// The colour that covers most of each of the scene's objects.
pub(crate) fn object_colors(scene: &Scene, world: &World, colors: &FaceColors) -> Vec<Rgb> {
    let mut found = vec![[0; 3]; scene.objects.len()];
    for (body, index) in world.bodies.iter().zip(0..) {
        if let (Some(object), Some(color)) = (body.place.object, colors.main_color(index)) {
            found[object as usize] = color;
        }
    }
    found
}

/// `count` even steps from 0 to `top`.
fn steps(count: u8, top: f64) -> impl ExactSizeIterator<Item = f64> + Clone {
    (0..count).map(move |step| top * f64::from(step) / f64::from(count.max(2) - 1))
}
