//! The cuts of the surface with parallel planes.
//!
//! The planes stand at multiples of a power of two in the scene, so they hold still whatever the
//! camera does. Where they would crowd on the page, every second one is left out.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3A};

use super::course::Course;
use super::isolines::{self, Passage};
use crate::base::geom::Point;
use crate::base::parallel;
use crate::raster::relief::Relief;

/// In spacings: the least distance between two cuts on the page.
const CLOSEST: f64 = 0.7;
/// The least slope of a surface against the planes that brings them closer together.
const SHALLOWEST: f64 = 0.5;
/// A cut starts to fade at this share of the crowding at which it is left out.
const FADES: f64 = 0.7;

pub(super) struct Slices<'r> {
    relief: &'r Relief,
    spacing: f64,
    /// The planes' normal in the camera's space, and the height of the eye along it.
    axis: Vec3A,
    eye: f64,
    /// Planes are counted in this much of the scene.
    grain: f64,
}

impl<'r> Slices<'r> {
    /// The planes lean by `angle` from level as seen from the front, and a little towards it, so
    /// that no floor or wall lies along them.
    pub fn new(relief: &'r Relief, spacing: f64, angle: f64) -> Self {
        let (grid, axis) = (
            &relief.grid,
            DVec3::new(-angle.sin(), angle.cos(), 0.4).normalize(),
        );
        let nearest = grid.camera.pixel_at(grid.camera.eye) * spacing * CLOSEST * SHALLOWEST;
        Self {
            relief,
            spacing,
            axis: (grid.turn() * axis).as_vec3a(),
            eye: grid.camera.eye.dot(axis),
            grain: nearest.log2().floor().exp2(),
        }
    }

    /// How many grains the surface climbs over a pixel.
    #[inline]
    fn slope(&self, (place, normal): (Vec3A, Vec3A)) -> f64 {
        let (camera, eye) = (&self.relief.grid.camera, self.relief.to_eye(place));
        let climb = self.axis - normal * (self.axis.dot(eye) / normal.dot(eye).max(0.05));
        let depth = if camera.perspective { -place.z } else { 1.0 };
        f64::from(climb.truncate().length() * depth) / camera.focal / self.grain
    }

    /// How many grains apart the cuts have to lie here, at least.
    #[inline]
    fn closest(&self, sample: (Vec3A, Vec3A)) -> f64 {
        let camera = &self.relief.grid.camera;
        let depth = if camera.perspective {
            f64::from(-sample.0.z)
        } else {
            1.0
        };
        let slope = self
            .slope(sample)
            .max(SHALLOWEST * depth / camera.focal / self.grain);
        slope * self.spacing * CLOSEST
    }

    /// For the cut of this number at a point: the width of the strip that it stands for, in pixels, and
    /// how many planes are skipped for each. Before one is left out, it hands its strip to its neighbours.
    pub fn pitch(&self, point: Point, number: i64) -> Option<(f64, u64)> {
        let (x, y) = self.relief.nearest(point)?;
        let sample = self.relief.at(x, y)?;
        let closest = self.closest(sample);
        let stride = stride(closest);
        let handed = ((closest / stride as f64 - FADES) / (1.0 - FADES)).max(0.0);
        let share = match number.trailing_zeros().cmp(&stride.trailing_zeros()) {
            Ordering::Less => 0.0,
            Ordering::Equal => 1.0 - handed,
            Ordering::Greater => 1.0 + handed,
        };
        let pitch = (share * stride as f64 / self.slope(sample)).min(3.0 * CLOSEST * self.spacing);
        Some((pitch, stride))
    }

    pub fn courses(&self) -> Vec<Course> {
        let grid = &self.relief.grid;
        let row = |y: usize| {
            let mut found = Vec::new();
            (0..grid.width - 1).for_each(|x| _ = self.cut(x, y, &mut found));
            found
        };
        let mut planes = BTreeMap::<i64, Vec<Passage>>::new();
        for (number, passage) in parallel::flat_map(0..grid.height - 1, row) {
            planes.entry(number).or_default().push(passage);
        }
        parallel::flat_map(planes, |(number, passages)| {
            isolines::link(passages)
                .into_iter()
                .map(move |points| Course {
                    points,
                    number,
                    rooms: Vec::new(),
                })
        })
    }

    fn cut(&self, x: usize, y: usize, found: &mut Vec<(i64, Passage)>) -> Option<()> {
        let (relief, corners) = (self.relief, isolines::corners(x, y));
        let at = |k: usize| relief.at(corners[k].0, corners[k].1);
        let samples = [at(0)?, at(1)?, at(2)?, at(3)?];
        if !(relief.joins(samples[0], samples[2]) && relief.joins(samples[1], samples[3])) {
            return None;
        }
        let heights = samples.map(|it| (self.eye + f64::from(it.0.dot(self.axis))) / self.grain);
        let stride = stride(self.closest(samples[0])) as f64;
        let [low, high] = [f64::min, f64::max]
            .map(|pick| pick(pick(heights[0], heights[1]), pick(heights[2], heights[3])) / stride);
        let grid = &relief.grid;
        for plane in (low.ceil() as i64..=high.floor() as i64).take(2) {
            let level = plane as f64 * stride;
            let cross = |above: usize, below: usize| {
                let [a, b] = [above, below]
                    .map(|k| grid.on_page(Vec2::new(corners[k].0 as f32, corners[k].1 as f32)));
                a.lerp(
                    b,
                    (heights[above] - level) / (heights[above] - heights[below]),
                )
            };
            let passages =
                isolines::passages((x, y), grid.width, heights.map(|it| it > level), cross);
            found.extend(passages.map(|passage| (level as i64, passage)));
        }
        Some(())
    }
}

/// From one plane that is drawn to the next, in grains.
#[inline]
fn stride(closest: f64) -> u64 {
    (closest.ceil().min(1e15) as u64).next_power_of_two()
}
