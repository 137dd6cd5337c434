//! Darkness: one value for each visible point, from 0 (paper) to 1 (ink), and the marks that print it.
//!
//! What changes gently comes from the samples of the buffer. Where the light and the surface end is
//! known exactly, and is looked up for each mark.

mod corners;
mod course;
mod dots;
mod flow;
mod hatch;
mod isolines;
mod scatter;
mod slices;
mod streamlines;

use glam::{Vec2, Vec3A};

use super::Buffer;
use super::grid::Grid;
use super::relief::Relief;
use crate::base::geom::{Image, Point, Zone};
use crate::scene::{Light, View};

pub(crate) use dots::{Dots, Screen};
pub use hatch::HatchFollows;
pub(crate) use hatch::{Grading, Hatching};

/// Towards the soft light of the sky and the viewer, in the camera's space.
const FILL: Vec3A = Vec3A::new(-0.3, 0.8, 0.52);
/// The darkness with no light at all, and what the fill light and the direct one take from it.
const UNLIT: f32 = 0.9;
const FILL_LIGHT: f32 = 0.5;
const DIRECT_LIGHT: f32 = 0.6;
/// The share of the light that the deepest corner loses, and that a black material does.
const CORNER: f32 = 0.6;
const BLACK: f32 = 0.5;
/// In sRGB: a lighter material counts as white.
const WHITE: f32 = 0.78;
/// A shadow on the ground.
const GROUND: f32 = 0.56;

/// What is known exactly.
pub(crate) struct Outlines {
    /// The visible surface that is not lit, the ground's too.
    pub shade: Zone,
    /// Where an object is seen.
    pub objects: Zone,
    /// The lines at which a surface ends or breaks.
    pub edges: Vec<[Point; 2]>,
}

pub(crate) struct Darkness<'a> {
    buffer: &'a Buffer<'a>,
    outlines: Outlines,
    relief: &'a Relief,
    /// In the light, and in shade.
    values: Image<Vec2>,
    /// The page's unit.
    unit: f64,
    /// Whether each mark is to know its object and material.
    labelled: bool,
}

impl<'a> Darkness<'a> {
    pub fn new(
        buffer: &'a Buffer<'a>,
        view: &View,
        outlines: Outlines,
        unit: f64,
        labelled: bool,
    ) -> Self {
        let (paint, relief) = (buffer.paint(), buffer.relief());
        let (grid, corners) = (&buffer.raster.grid, corners::Corners::new(relief));
        let (light, reach) = match (view.tone_sun, view.light) {
            (Some(towards), _) | (_, Some(Light::Sun { towards })) => (towards, 0.0),
            (_, Some(Light::Lamp { at, .. } | Light::Spot { at, .. })) => {
                (at - view.camera.eye, 1.0)
            }
            (None, None) => (view.camera.back, 0.0),
        };
        let light = (grid.turn() * light).as_vec3a();
        let value = |(): &mut (), x, y| {
            let (place, normal) = relief.at(x, y)?;
            let facing = normal
                .dot((light - place * reach).normalize_or_zero())
                .max(0.0);
            let shade = UNLIT - FILL_LIGHT * (0.5 + 0.5 * normal.dot(FILL)).powi(2);
            // Eyes make more of the first light than of the last.
            let lit = shade - DIRECT_LIGHT * (facing + facing.sqrt()) / 2.0;
            let color = paint.colors.get(x, y);
            let kept = (1.0 - CORNER * corners.at(x, y))
                * (1.0 - BLACK * (1.0 - color.x / WHITE).max(0.0));
            let own = if color.w > 0.0 {
                Vec2::ZERO
            } else {
                Vec2::new(lit.max(0.0), shade)
            };
            Some(1.0 - (1.0 - own) * kept)
        };
        let values = Image::from_fn(grid.size(), || (), value);
        Self {
            buffer,
            outlines,
            relief,
            values,
            unit,
            labelled,
        }
    }

    fn grid(&self) -> &Grid {
        &self.buffer.raster.grid
    }

    #[inline]
    fn is_shaded(&self, point: Point) -> bool {
        self.outlines.shade.contains(point)
    }

    /// The darkness at a point, which is 0 where nothing is seen.
    #[inline]
    fn at(&self, point: Point) -> f32 {
        let is_shaded = self.is_shaded(point);
        if !self.outlines.objects.contains(point) {
            return if is_shaded { GROUND } else { 0.0 };
        }
        // Between the samples that see something.
        let last = Vec2::new(self.values.width as f32, self.values.height as f32) - 2.0;
        let at = self.grid().place(point).clamp(Vec2::ZERO, last);
        let (x, y, beyond) = (at.x as usize, at.y as usize, at.fract());
        let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
        for (x, across) in [(x, 1.0 - beyond.x), (x + 1, beyond.x)] {
            for (y, down) in [(y, 1.0 - beyond.y), (y + 1, beyond.y)] {
                let value = self.values.get(x, y);
                let weight = across * down * f32::from(value.y > 0.0);
                (sum, total) = (sum + value[usize::from(is_shaded)] * weight, total + weight);
            }
        }
        sum / total
    }

    /// The object and the material at a point, if marks are to know them.
    fn owner(&self, point: Point) -> (Option<u32>, Option<u32>) {
        let raster = &self.buffer.raster;
        let is_asked = self.labelled && self.outlines.objects.contains(point);
        let sample = is_asked.then(|| raster.seen_at(point)).flatten();
        sample.map(|it| raster.owner(it.id)).unzip()
    }
}

/// The share of the paper that ink covers to print a darkness. The lights are left bare, and even
/// the darks let the lines of the model show.
#[inline]
fn coverage(darkness: f32) -> f32 {
    const BARE: f32 = 0.11;
    let share = ((darkness - BARE) / (1.0 - BARE)).max(0.0);
    share * (0.6 + 0.17 * share)
}
