//! Darkness: one value for each visible point, from 0 (paper) to 1 (ink), and the marks that print it.
//!
//! What changes gently comes from the samples of the buffer. Where the light and the surface end is
//! known exactly, and is looked up for each mark.

mod areas;
mod broad;
mod corners;
mod course;
mod dots;
mod flats;
mod flow;
mod halos;
mod hatch;
mod isolines;
mod light;
mod local;
mod scatter;
mod slices;
mod streamlines;

use glam::Vec2;
use kurbo::Rect;

use super::Buffer;
use super::grid::Grid;
use super::relief::Relief;
use crate::base::geom::{Image, Point, Zone};
use crate::scene::View;
use light::Lighting;

pub(crate) use dots::{Dots, Screen};
pub use hatch::HatchFollows;
pub(crate) use hatch::{Grading, Hatching};
pub(crate) use light::Steering;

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
    ground: f32,
    black: f32,
    /// The part of the frame that is not bare.
    bounds: Rect,
    /// The page's unit.
    unit: f64,
    /// Whether each mark is to know its object and material.
    labelled: bool,
}

/// What is asked of darkness.
pub(crate) struct Printing {
    pub steering: Steering,
    /// It is for screentones, and not to be graded.
    pub is_flat: bool,
    pub unit: f64,
    pub labelled: bool,
}

impl<'a> Darkness<'a> {
    pub fn new(
        buffer: &'a Buffer<'a>,
        view: &View,
        outlines: Outlines,
        printing: Printing,
    ) -> Self {
        let Printing {
            steering,
            is_flat,
            unit,
            labelled,
        } = printing;
        let lighting = Lighting::new(buffer, view);
        let (values, ground) = match is_flat {
            true => (
                flats::flat_values(buffer, &lighting, &outlines.shade, steering),
                flats::BLACK_SHADOW,
            ),
            false => (lighting.graded(steering), GROUND),
        };
        let zones = outlines
            .objects
            .bounds
            .into_iter()
            .chain(outlines.shade.bounds);
        let bounds = zones
            .reduce(|a, b| a.union(b))
            .map_or(Rect::ZERO, |it| it.intersect(view.camera.frame));
        Self {
            buffer,
            outlines,
            relief: buffer.relief(),
            values,
            ground: steering.darkness(Vec2::splat(ground), 1.0).x,
            black: steering.black,
            bounds,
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
            return if is_shaded { self.ground } else { 0.0 };
        }
        // Between the samples that see something.
        let last = Vec2::new(self.values.width as f32, self.values.height as f32) - 2.0;
        let at = self.grid().place(point).clamp(Vec2::ZERO, last);
        let (x, y) = (at.x as u32, at.y as u32);
        let (x, y, beyond) = (x as usize, y as usize, at - Vec2::new(x as f32, y as f32));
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
    share * (0.7 - 0.06 * share)
}
