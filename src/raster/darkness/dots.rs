//! Darkness as dots: stipple, or the screentones and solid blacks of manga.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use kurbo::Vec2;
use rayon::prelude::*;

use super::scatter::{SIDE, TILE};
use super::{Darkness, coverage, isolines};
use crate::base::geom::{Point, polyline, simplify_by};
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Screen {
    /// Blue noise.
    Stipple,
    /// A square grid at 45°, in a few flat tones.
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

/// The darkness from which each screentone is laid, and the share of the paper that it covers.
const TONES: [(f32, f64); 3] = [(0.27, 0.1), (0.5, 0.3), (0.72, 0.5)];
/// The darkness from which a screen gives way to solid black.
const SOLID: f32 = 0.85;
/// In the page's units: a smaller black, or hole in one, is a speck.
const LEAST_BLACK: f64 = 14.0;
/// The coverage at which stipple has all its dots, and how many sizes they come in.
const DENSEST: f64 = 0.72;
const SIZES: f64 = 7.0;
/// In pixels: a dot is a line this long, so that every program and pen draws it.
const TOUCH: f64 = 0.1;

impl Darkness<'_> {
    pub fn dots(&self, dots: Dots) -> Vec<Stroke> {
        match dots.screen {
            Screen::Stipple => self.stipple(dots),
            Screen::Tones => self.screentones(dots),
        }
    }

    /// Dots grow in number first, and in size less quickly.
    fn stipple(
        &self,
        Dots {
            spacing, touches, ..
        }: Dots,
    ) -> Vec<Stroke> {
        let (frame, side) = (self.grid().camera.frame, SIDE as f64 * spacing);
        let [columns, rows] = [frame.width(), frame.height()].map(|it| (it / side).ceil() as usize);
        let tile = |index: usize| {
            let corner = frame.origin()
                + Vec2::new((index % columns) as f64, (index / columns) as f64) * side;
            TILE.iter().enumerate().filter_map(move |(rank, at)| {
                let point = corner + Vec2::new(at.x.into(), at.y.into()) * spacing;
                let cover = f64::from(coverage(self.at(point))) / DENSEST;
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
        (0..columns * rows)
            .into_par_iter()
            .flat_map_iter(tile)
            .collect()
    }

    fn screentones(
        &self,
        Dots {
            spacing, touches, ..
        }: Dots,
    ) -> Vec<Stroke> {
        let (frame, step) = (self.grid().camera.frame, spacing * FRAC_1_SQRT_2);
        let row = |row: usize| {
            let columns = (row % 2..(frame.width() / step) as usize).step_by(2);
            columns.filter_map(move |column| {
                let point =
                    frame.origin() + Vec2::new(column as f64 + 0.5, row as f64 + 0.5) * step;
                let darkness = Some(self.at(point)).filter(|&it| touches || it < SOLID + 0.04)?;
                let tone = TONES.iter().rposition(|tone| darkness > tone.0)?;
                // A pen has one size of dot, so its lighter tones are coarser screens.
                let is_even = row.is_multiple_of(2);
                let is_laid = [is_even && (row + column).is_multiple_of(4), is_even, true][tone];
                (is_laid || !touches).then_some(())?;
                self.dot(point, spacing * (4.0 / PI * TONES[tone].1).sqrt(), touches)
            })
        };
        (0..(frame.height() / step) as usize)
            .into_par_iter()
            .flat_map_iter(row)
            .collect()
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

    /// The rings round the solid blacks that go with these dots.
    pub fn blacks(&self, dots: Dots) -> Vec<Vec<Point>> {
        if dots.screen != Screen::Tones || dots.touches {
            return Vec::new();
        }
        let grid = self.grid();
        let place = |(x, y): (usize, usize)| grid.on_page(glam::Vec2::new(x as f32, y as f32));
        let is_black = |point| self.at(point) > SOLID;
        let row = |y| (0..grid.width).map(|x| is_black(place((x, y)))).collect();
        let black: Vec<Vec<bool>> = (0..grid.height).into_par_iter().map(row).collect();
        let passages = |square: (usize, usize)| {
            let corners = isolines::corners(square.0, square.1);
            let cross = move |inside: usize, outside: usize| {
                let mut ends = [place(corners[inside]), place(corners[outside])];
                for _ in 0..4 {
                    let middle = ends[0].midpoint(ends[1]);
                    ends[usize::from(!is_black(middle))] = middle;
                }
                ends[0]
            };
            isolines::passages(square, grid.width, corners.map(|(x, y)| black[y][x]), cross)
        };
        let rows = (0..grid.height - 1).into_par_iter();
        let found =
            rows.flat_map_iter(|y| (0..grid.width - 1).map(move |x| (x, y)).flat_map(passages));
        let simplified = |ring: Vec<Point>| {
            let mut kept = Vec::new();
            simplify_by(&ring, 0.15 * self.unit, &mut kept);
            let is_speck = polyline::area(&ring).abs() < LEAST_BLACK * self.unit * self.unit;
            (!is_speck).then(|| kept[1..].iter().map(|&k| ring[k]).collect())
        };
        isolines::link(found.collect())
            .into_iter()
            .filter_map(simplified)
            .collect()
    }
}
