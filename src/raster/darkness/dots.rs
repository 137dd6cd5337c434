//! Darkness as dots: stipple, or the screentones and solid blacks of manga.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use glam::FloatExt;
use kurbo::{Rect, Vec2};

use super::flats::TONES;
use super::halos::Halos;
use super::scatter::{SIDE, TILE};
use super::{Darkness, coverage};
use crate::base::geom::{Border, Point, borders, polyline, relax, simplified};
use crate::base::layer::Layer;
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::raster::grid::as_place;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Screen {
    /// Blue noise.
    Stipple,
    /// A square grid at 45°, whose dots grow with the darkness.
    Tones,
}

#[derive(Clone, Copy)]
pub(crate) struct Dots {
    pub screen: Screen,
    /// In pixels: from dot to dot where they lie closest.
    pub spacing: f64,
    /// They are touches of a pen: all of one size, and with no solid black.
    pub touches: bool,
}

/// A darkness, and the share of the paper that a screen covers there: bare, the three tones, and all but solid.
const SCREEN: [(f32, f32); 5] = [
    (0.17, 0.0),
    (TONES[0].1, 0.12),
    (TONES[1].1, 0.34),
    (TONES[2].1, 0.47),
    (0.89, 0.95),
];
/// Its dots come in so many sizes up to their spacing, and none of the first few would print.
const GRADES: (f64, f64) = (32.0, 5.0);
/// In the page's units: a smaller black, or hole in one, is a speck.
const LEAST_BLACK: f64 = 14.0;
/// In samples: how far its border may be moved, to take out their steps.
const STAIRS: f64 = 0.6;
/// The coverage at which stipple has all its dots, and how many sizes they come in.
const DENSEST: f64 = 0.72;
const SIZES: f64 = 7.0;
/// The darkness from which stipple would bury a line.
const BURIES: f32 = 0.5;
/// In pixels: a dot is a line this long, so that every program and pen draws it.
const TOUCH: f64 = 0.1;

impl Darkness<'_> {
    /// With the rings round the solid blacks that go with them. Both keep clear of what is `drawn`.
    pub fn dots(&self, dots: Dots, drawn: &[Stroke]) -> (Vec<Stroke>, Vec<Vec<Point>>) {
        let Dots {
            screen,
            spacing,
            touches,
        } = dots;
        // Beside a fold it would look like a vein, or scratch a solid black.
        let shown = drawn.iter().filter(|it| it.layer != Layer::Fold);
        let halos = || Halos::new(shown, &self.outlines.objects, self.bounds, self.unit);
        if screen == Screen::Stipple {
            let (halos, _) = parallel::join(halos, || TILE.len());
            return (self.stipple(spacing, touches, &halos), Vec::new());
        }
        let halos = &halos();
        let blacks = || {
            if touches {
                Vec::new()
            } else {
                self.blacks(halos)
            }
        };
        parallel::join(|| self.screentones(spacing, touches, halos), blacks)
    }

    /// Dots grow in number first, and in size less quickly.
    fn stipple(&self, spacing: f64, touches: bool, halos: &Halos) -> Vec<Stroke> {
        let (frame, side) = (self.grid().camera.frame, SIDE as f64 * spacing);
        let [columns, rows] = [frame.width(), frame.height()].map(|it| (it / side).ceil() as usize);
        let corner = |k: usize| {
            frame.origin() + Vec2::new((k % columns) as f64, (k / columns) as f64) * side
        };
        let is_used = |&corner: &Point| {
            self.bounds
                .overlaps(Rect::from_origin_size(corner, (side, side)))
        };
        let tile = |corner: Point| {
            TILE.iter().enumerate().filter_map(move |(rank, at)| {
                let point = corner + Vec2::new(at.x.into(), at.y.into()) * spacing;
                let darkness = Some(self.at(point))
                    .filter(|&it| it > 0.0 && (it <= BURIES || !halos.contain(point)))?;
                let cover = f64::from(coverage(darkness)) / DENSEST;
                let share = if touches {
                    cover
                } else {
                    cover.sqrt().min(3.5 * cover)
                };
                let size = (4.0 / PI * DENSEST * cover / share.min(1.0))
                    .sqrt()
                    .max(0.45);
                ((rank as f64 + 0.5) < share * TILE.len() as f64).then_some(())?;
                self.dot(point, (size * SIZES).round() / SIZES * spacing, touches)
            })
        };
        parallel::flat_map((0..columns * rows).map(corner).filter(is_used), tile)
    }

    fn screentones(&self, spacing: f64, touches: bool, halos: &Halos) -> Vec<Stroke> {
        let (frame, step) = (self.grid().camera.frame, spacing * FRAC_1_SQRT_2);
        let row = |row: usize| {
            let columns = (row % 2..(frame.width() / step) as usize).step_by(2);
            columns.filter_map(move |column| {
                let point =
                    frame.origin() + Vec2::new(column as f64 + 0.5, row as f64 + 0.5) * step;
                let darkness = Some(self.at(point)).filter(|&it| {
                    touches || it <= self.black || it < self.black + 0.04 && !halos.contain(point)
                })?;
                if touches {
                    // A pen has one size of dot, so its lighter tones are coarser screens.
                    let tone = TONES.iter().rposition(|tone| darkness > tone.0)?;
                    let is_even = row.is_multiple_of(2);
                    [is_even && (row + column).is_multiple_of(4), is_even, true][tone]
                        .then_some(())?;
                }
                let size = ((4.0 / PI * f64::from(screened(darkness))).sqrt() * GRADES.0).round();
                (size >= GRADES.1).then(|| self.dot(point, spacing * size / GRADES.0, touches))?
            })
        };
        parallel::flat_map(0..(frame.height() / step) as usize, row)
    }

    /// Nothing, if it would reach out of the surface that it is on.
    fn dot(&self, point: Point, size: f64, touches: bool) -> Option<Stroke> {
        let zone = Some(&self.outlines.objects).filter(|it| it.contains(point));
        let zone = zone.unwrap_or(&self.outlines.shade);
        let rim = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(Vec2::from);
        rim.iter()
            .all(|&way| zone.contains(point + way * size / 2.0))
            .then_some(())?;
        let start = ((point.to_vec2() / TOUCH).round() * TOUCH).to_point();
        let (object, material) = self.owner(point);
        Some(Stroke {
            object,
            material,
            weights: if touches {
                Vec::new()
            } else {
                vec![size as f32]
            },
            ..Stroke::flat(Layer::Dots, vec![start, start + (TOUCH, 0.0)])
        })
    }

    fn blacks(&self, halos: &Halos) -> Vec<Vec<Point>> {
        let (grid, width) = (self.grid(), self.grid().width);
        let place =
            |k: usize| grid.on_page(glam::Vec2::new((k % width) as f32, (k / width) as f32));
        let is_black = |point| self.at(point) > self.black && !halos.contain(point);
        let row = |y: usize| {
            (0..width).map(move |x| {
                let values = self.values.get(x, y);
                let point = grid.on_page(glam::Vec2::new(x as f32, y as f32));
                let may_be =
                    values.max_element() > self.black || values.y == 0.0 && self.is_shaded(point);
                u8::from(may_be && is_black(point))
            })
        };
        let labels = parallel::flat_map(0..grid.height, row);
        let crossing = |from: usize, to: usize| {
            // The black end first.
            let mut ends = [1 - labels[from], labels[from]].map(f64::from);
            for _ in 0..4 {
                let middle = ends[0].midpoint(ends[1]);
                ends[usize::from(!is_black(place(from).lerp(place(to), middle)))] = middle;
            }
            ends[0]
        };
        let ring = |Border { mut points, .. }| {
            relax(&mut points, true, 12, |_| STAIRS);
            let points = points.iter().chain(&points[..1]);
            let ring = Vec::from_iter(points.map(|&at| grid.on_page(as_place(at))));
            let is_speck = polyline::area(&ring).abs() < LEAST_BLACK * self.unit * self.unit;
            (!is_speck).then(|| simplified(&ring, 0.15 * self.unit).split_off(1))
        };
        parallel::flat_map(borders(&labels, width, crossing), ring)
    }
}

/// The share of the paper that a screen covers to print a darkness.
fn screened(darkness: f32) -> f32 {
    let k = SCREEN
        .partition_point(|it| it.0 < darkness)
        .clamp(1, SCREEN.len() - 1);
    let (from, to) = (SCREEN[k - 1], SCREEN[k]);
    darkness
        .clamp(from.0, to.0)
        .remap(from.0, to.0, from.1, to.1)
}
