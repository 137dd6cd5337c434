//! Darkness: one value for each visible point, from 0 (paper) to 1 (ink), and the marks that print it.
//!
//! What changes gently comes from the samples of the buffer. Where the light and the surface end is
//! known exactly, and is looked up for each mark.

mod corners;
mod course;
mod dots;
mod flats;
mod flow;
mod hatch;
mod isolines;
mod light;
mod local;
mod scatter;
mod slices;
mod streamlines;

use glam::Vec2;

use super::Buffer;
use super::grid::Grid;
use super::relief::Relief;
use crate::base::geom::{Cells, Image, Point, Zone};
use crate::base::stroke::Stroke;
use crate::scene::View;
use light::Lighting;

pub(crate) use dots::{Dots, Screen};
pub use hatch::HatchFollows;
pub(crate) use hatch::{Grading, Hatching};
pub(crate) use light::Steering;

/// A shadow on the ground.
const GROUND: f32 = 0.56;
/// Marks keep clear of a line, so that it survives: it is blurred by so many of the page's units, and
/// they keep to where that leaves less than the second, from this darkness on.
const HALO: (f32, f32, f32) = (1.3, 0.42, 0.5);
/// In solid black a line shows as one white line beside it: so many units off, and of this share of a halo.
/// One that is shorter than the last, at its full weight, does not show.
const RIM_LIGHT: (f64, f64, f64) = (1.7, 0.78, 24.0);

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
    /// 1 on a line of the drawing, and falling off from it.
    inked: Cells<f32>,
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
        drawn: &[Stroke],
        printing: Printing,
    ) -> Self {
        let (
            lighting,
            Printing {
                steering,
                is_flat,
                unit,
                labelled,
            },
        ) = (Lighting::new(buffer, view), printing);
        let (values, ground) = match is_flat {
            true => (
                flats::flat_values(buffer, &lighting, &outlines.shade, steering),
                flats::BLACK_SHADOW,
            ),
            false => (lighting.graded(steering), GROUND),
        };
        let mut inked = Cells::new(view.camera.frame.inset(8.0 * unit), unit);
        let width = f64::from(HALO.0) * std::f64::consts::TAU.sqrt() * inked.side();
        for stroke in drawn {
            let stress = f64::from(stroke.stress.mean().min(1.0));
            if !is_flat {
                inked.cover(&stroke.points, stroke.closed, stress * width);
            } else if stress * stroke.length() > RIM_LIGHT.2 * unit {
                for run in rim_light(stroke, RIM_LIGHT.0 * unit, &outlines.objects) {
                    inked.cover(&run, false, RIM_LIGHT.1 * width);
                }
            }
        }
        inked.values = inked.values.blurred_by(HALO.0);
        Self {
            buffer,
            outlines,
            relief: buffer.relief(),
            values,
            ground: steering.darkness(Vec2::splat(ground), 1.0).x,
            black: steering.black,
            inked,
            unit,
            labelled,
        }
    }

    /// Whether a mark of this darkness would bury a line of the drawing.
    #[inline]
    fn buries(&self, point: Point, darkness: f32) -> bool {
        darkness > HALO.2
            && self.grid().camera.frame.contains(point)
            && self.inked.between(point) > HALO.1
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

/// The stretches of a line that have an object on both sides, moved to the side that is more to the upper left.
fn rim_light(stroke: &Stroke, by: f64, objects: &Zone) -> Vec<Vec<Point>> {
    let points = Vec::from_iter(stroke.walk(2.0 * by));
    let last = points.len() - 1;
    let side = (points[last] - points[0])
        .turn_90()
        .dot((-0.6, -0.8).into())
        .signum();
    let moved = |k: usize| {
        let way = points[last.min(k + 1)] - points[k.saturating_sub(1)];
        let arm = way.turn_90() * (side * by / way.length().max(f64::MIN_POSITIVE));
        [-4.0, 4.0]
            .iter()
            .all(|&it| objects.contains(points[k] + arm * it))
            .then_some(points[k] + arm)
    };
    let moved = Vec::from_iter((0..=last).map(moved));
    let runs = moved.split(Option::is_none).filter(|run| run.len() > 3);
    runs.map(|run| run.iter().flatten().copied().collect())
        .collect()
}

/// The share of the paper that ink covers to print a darkness. The lights are left bare, and even
/// the darks let the lines of the model show.
#[inline]
fn coverage(darkness: f32) -> f32 {
    const BARE: f32 = 0.11;
    let share = ((darkness - BARE) / (1.0 - BARE)).max(0.0);
    share * (0.7 - 0.06 * share)
}
