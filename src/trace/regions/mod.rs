//! Areas: shade, cast shadows, cel fills and hatching.
//!
//! Every visible stretch knows what is seen on its two sides, so an area is the rings of the
//! stretches across which that changes.

mod clip;
mod coats;
mod colors;
mod darkness;
mod glass;
mod hatch;
mod loupe;
mod marks;
mod material;
mod rings;
mod section;
mod spots;

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::ops::Range;

use kurbo::Rect;

use crate::base::geom::{Zone, polyline};
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::raster::Buffer;
use crate::raster::cel::{Painted, Swatch};
use crate::scene::Scene;
use crate::trace::boundary::{Ring, area, is_speck, shapes};
use crate::trace::brief::Brief;
use crate::trace::edges::{Field, ShadingTerm, color_edges};
use crate::trace::needs::LitSides;
use crate::trace::stages::{Casters, Illumination, Observer, grade, light_surfaces, moved_casters};
use crate::trace::tracing::{Area, Paint, TooManyMarks};
use crate::visibility::{Batches, Beside, Frustum, Line, Stretch, ViewOrigin};
use colors::Color;
use hatch::Ruling;
use rings::polygons;

pub(crate) use colors::FaceColors;
pub(super) use glass::{glaze, panes};
pub(crate) use loupe::keep_within;
pub(super) use spots::spots;

/// The N·L up to which the lightest hatching reaches.
const DIMLY_LIT: f64 = 0.45;
/// The N·L that the bands of `fill` divide evenly.
const BRIGHT: f64 = 0.9;
/// The N·H above which a surface mirrors the light.
const GLEAM: f64 = 0.985;
/// In square units: a smaller patch of one band within another is a blemish.
const ISLAND: f64 = 400.0;
/// How far each level of hatching is turned from the first, in half turns.
const CROSSINGS: [f64; 8] = [0.0, 0.5, 0.25, 0.75, 0.125, 0.625, 0.375, 0.875];

pub(super) struct Regions<'a> {
    pub scene: &'a Scene,
    pub observer: &'a Observer<'a>,
    pub brief: &'a Brief,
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

    /// Whether a point is in `shade`, by rows so far apart.
    fn shade_zone(&self, pitch: f64) -> Zone {
        let (shade, frame) = (self.shade(), self.observer.camera.frame);
        Zone::new(shade.iter().flat_map(|area| &area.rings), frame, pitch)
    }

    pub fn cast(&self, lit: &Illumination) -> Vec<Area> {
        let moved = moved_casters(self.scene, lit, self.brief.shadow_bias);
        let casters = Casters::new(lit, moved.as_ref());
        let lines = casters.outlines(&Frustum::new(self.observer.camera));
        let mut stretches = self.outlines_and(&lines, None);
        casters.shade(&self.observer.eye, &mut stretches);
        self.area(Layer::Cast, &stretches, |beside| beside.cast)
    }

    /// The first direction reaches farthest into the light, and each later one crosses less of it.
    pub fn hatch(&self, lit: &Illumination) -> Result<Vec<Stroke>, TooManyMarks> {
        let (hatching, mut lines) = (self.brief.hatch, Vec::new());
        let field = (hatching.levels > 1).then(|| self.field(&lit.light, ShadingTerm::Diffuse));
        let stretches = self.graded(
            &mut lines,
            &levels(&field, steps(hatching.levels, DIMLY_LIT).skip(1)),
        );
        let direction = |index: u8| {
            let dark = |beside: &Beside| {
                beside.face.is_some() && (!beside.lit || beside.level < hatching.levels - 1 - index)
            };
            let angle = hatching.angle + PI * CROSSINGS[usize::from(index) % CROSSINGS.len()];
            let areas = self.area(Layer::Hatch, &stretches, dark);
            areas.into_iter().map(move |area| Ruling {
                area,
                spacing: hatching.spacing,
                angle,
                is_staggered: false,
                material: None,
            })
        };
        let rulings = parallel::flat_map(0..hatching.levels, direction);
        hatch::rule(&rulings, hatching.spacing)
    }

    /// Band 0 is what is not lit. With `tone_sun`, it is also what faces away from that.
    pub fn fill<'b, 's: 'b>(
        &self,
        colors: &FaceColors,
        buffer: impl FnOnce() -> Option<&'b Buffer<'s>>,
    ) -> Vec<Area> {
        let (bands, view) = (self.brief.bands, &self.observer.staging.view);
        let tone_sun = view.tone_sun.map(ViewOrigin::direction);
        let mut lines = color_edges(self.observer.world, |body| colors.varied(body));
        let first = usize::from(tone_sun.is_none());
        let steps = steps(bands.count, BRIGHT)
            .take(usize::from(bands.count) - 1)
            .skip(first);
        let sun = self.lit.map(|lit| tone_sun.unwrap_or(lit.light));
        let field = |term, is_used: bool| Some(self.field(&sun.filter(|_| is_used)?, term));
        let diffuse = field(ShadingTerm::Diffuse, steps.len() > 0);
        let glossy = field(ShadingTerm::Glossy, bands.specular);
        let mut levels = levels(&diffuse, steps);
        let gleam: fn(&mut Beside) = |beside| beside.specular = true;
        levels.extend(glossy.iter().map(|field| (field, GLEAM, gleam)));
        let stretches = self.graded(&mut lines, &levels);
        let label = |beside: &Beside| {
            let Some(object) = self.observer.world.object(beside.face) else {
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
            Some((self.brief.by_object.then_some(object), color, band))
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
        let mut found = shapes(self.observer.camera, &stretches, label, |_| Some(()));
        if !self.brief.exact {
            drop_islands(&mut found, 0..bands.count, self.brief.unit);
        }
        for ((object, color, band), rings) in polygons(found) {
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
            areas.extend(parallel::flat_map(&painted, |(&painted, bands)| {
                let pieces = colors.coats.paint(buffer, painted, bands).into_iter();
                pieces.map(move |(swatch, band, rings)| {
                    area(painted.object, Some(swatch), band, rings)
                })
            }));
        }
        areas
    }

    fn field(&self, light: &ViewOrigin, term: ShadingTerm) -> Field<'a> {
        Field::new(
            self.observer.world,
            &self.observer.eye,
            light,
            term,
            self.brief,
        )
    }

    /// The outlines, these lines and those of the levels, with each lit side raised by the levels that it passes.
    fn graded<'l>(&self, lines: &'l mut Batches<Line>, levels: &[Level]) -> Batches<Stretch<'l>>
    where
        'a: 'l,
    {
        let each = || {
            self.lit
                .into_iter()
                .flat_map(|lit| levels.iter().map(move |it| (lit, it)))
        };
        for (lit, &(field, level, _)) in each() {
            lines.extend(field.level_lines(level, &lit.light, Layers::NONE));
        }
        let mut stretches = self.outlines_and(lines, self.lit);
        each().for_each(|(lit, &(field, level, raise))| {
            grade(lit, field, level, &mut stretches, raise)
        });
        stretches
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
        let mut stretches = self.observer.visible(lines);
        if let Some(lit) = lit {
            light_surfaces(lit, &mut stretches, LitSides::Both);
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
            let object = || self.observer.world.object(beside.face);
            inside(beside).then(|| object().filter(|_| !self.brief.rules.is_empty()))
        };
        let mut found = shapes(self.observer.camera, stretches, label, |_| Some(()));
        for (_, rings) in found.iter_mut().filter(|_| !self.brief.exact) {
            rings.retain(|ring| !is_speck(ring, area(ring) < 0.0, self.brief.unit));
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

/// The rings of one band of colour, whose number is the last of its label.
type Band<'r, A, B> = ((A, B, u8), Vec<Ring<'r>>);

/// Takes out each small patch of one of these bands that lies within another, with the hole that it fills.
fn drop_islands<A: Ord + Copy, B: Ord + Copy>(
    found: &mut [Band<A, B>],
    bands: Range<u8>,
    unit: f64,
) {
    let key = |&(a, b, band): &(A, B, u8), ring: &Ring| {
        let Rect { x0, y0, x1, y1 } = polyline::bounds(ring.iter().flat_map(|it| &it.ends));
        let is_small = bands.contains(&band) && area(ring).abs() < ISLAND * unit * unit;
        is_small.then(|| (a, b, [x0, y0, x1, y1].map(f64::to_bits)))
    };
    let mut counts = BTreeMap::<_, u32>::new();
    for (label, rings) in found.iter() {
        rings
            .iter()
            .filter_map(|it| key(label, it))
            .for_each(|it| *counts.entry(it).or_default() += 1);
    }
    for (label, rings) in found {
        rings.retain(|ring| key(label, ring).is_none_or(|it| counts[&it] != 2));
    }
}

/// A value of a field, and what passing it does to a side.
type Level<'f> = (&'f Field<'f>, f64, fn(&mut Beside));

/// Each of these values raises a side by one.
fn levels<'f>(field: &'f Option<Field>, values: impl Iterator<Item = f64>) -> Vec<Level<'f>> {
    let raise: fn(&mut Beside) = |beside| beside.level += 1;
    let level = |value| Some((field.as_ref()?, value, raise));
    values.filter_map(level).collect()
}

/// `count` even steps from 0 to `top`.
fn steps(count: u8, top: f64) -> impl ExactSizeIterator<Item = f64> + Clone {
    (0..count).map(move |step| top * f64::from(step) / f64::from(count.max(2) - 1))
}
