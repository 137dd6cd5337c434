//! Lays marks on the page, the weightiest first, and leaves out what would double a line.

use std::f32::consts::PI;

use glam::Vec2;

use super::choose::{Kind, Mark};
use crate::base::geom::{Cells, relax};
use crate::raster::grid::{as_place, as_point, cells};

/// In samples, how far from a line another may not run beside it: for paint, and for a groove,
/// which is broad and often follows an edge.
const FROM_GEOMETRY: [f32; 2] = [4.0, 9.0];
const FROM_EDGE: [f32; 2] = [5.0, 8.0];
const FROM_LINE: [f32; 2] = [4.0, 7.0];
const FROM_GROOVE: [f32; 2] = [5.0, 7.0];
const FROM_LETTER: [f32; 2] = [2.0, 6.0];
/// A line that runs beside another for less than this is only crossing it or touching it.
const TOUCH: usize = 12;
/// What is left of a line that mostly doubles another has to be this long.
const SHORTEST_REST: usize = 16;
/// An end runs on by up to so many samples, to meet a line that it points at.
const RUN_ON: usize = 5;
const SMOOTHING: usize = 16;
const SLACK: f64 = 0.45;
const GROOVE_SLACK: f64 = 0.9;
const SOFT_SLACK: f64 = 4.0;
const SOFT_SMOOTHING: usize = 160;

/// Directions are told apart in eight steps, one to a bit.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// Those in which paint may not run here, and those in which a groove may not.
    barred: [u8; 2],
    inked: bool,
}

pub struct Sheet(Cells<Cell>);

impl Sheet {
    pub fn new(size: [usize; 2]) -> Self {
        Self(cells(size, 1.0, 0.0))
    }

    pub fn add_geometry(&mut self, points: &[Vec2], closed: bool) {
        self.ink(points, closed, FROM_GEOMETRY);
    }

    /// The stretches of a mark that double nothing, each with whether it is closed.
    pub fn lay(&mut self, mark: Mark) -> Vec<(Vec<Vec2>, bool)> {
        let widened = |by: [f32; 2], width: f32| by.map(|by| by + width / 2.0);
        let (slot, clearance, slack) = match mark.kind {
            Kind::Edge => (0, FROM_EDGE, SLACK),
            Kind::Line(width) => (0, widened(FROM_LINE, width), SLACK),
            Kind::Groove(width) => (1, widened(FROM_GROOVE, width), GROOVE_SLACK),
            Kind::Soft => (1, widened(FROM_GROOVE, SOFT_SLACK as f32), SOFT_SLACK),
            Kind::Letter => {
                self.ink(&mark.points, true, FROM_LETTER);
                return vec![(smoothed(&mark.points, true, 0.0), true)];
            }
            Kind::Dot => {
                let is_free = self.cell(mark.points[0]).barred[0] == 0;
                return Vec::from_iter(is_free.then_some((mark.points, false)));
            }
        };
        let mut points = smoothed(&mark.points, mark.closed, slack);
        let is_barred = |k: usize| {
            let way = points[(k + 2).min(points.len() - 1)] - points[k.saturating_sub(2)];
            self.cell(points[k]).barred[slot] & direction(way) != 0
        };
        let mut barred: Vec<bool> = (0..points.len()).map(is_barred).collect();
        let count = barred.iter().filter(|&&barred| barred).count();
        if mark.closed && count > 0 {
            let first = (0..barred.len())
                .find(|&k| barred[k] && !barred[(k + barred.len() - 1) % barred.len()]);
            points.rotate_left(first.unwrap_or(0));
            barred.rotate_left(first.unwrap_or(0));
        }
        if 2 * count < barred.len() {
            let runs = barred.chunk_by_mut(|a, b| a == b);
            runs.filter(|run| run.len() < TOUCH)
                .for_each(|run| run.fill(false));
        }
        let (mut laid, mut rest) = (Vec::new(), &points[..]);
        for run in barred.chunk_by(|a, b| a == b) {
            let (stretch, is_whole) = (&rest[..run.len()], run.len() == barred.len());
            rest = &rest[run.len()..];
            if !run[0] && (is_whole || run.len() >= SHORTEST_REST) {
                let (mut stretch, closed) = (stretch.to_vec(), mark.closed && is_whole);
                for _ in 0..if closed { 0 } else { 2 } {
                    self.run_on(&mut stretch);
                    stretch.reverse();
                }
                laid.push((stretch, closed));
            }
        }
        (laid.iter()).for_each(|(points, closed)| self.ink(points, *closed, clearance));
        laid
    }

    fn run_on(&self, points: &mut Vec<Vec2>) {
        let end = points[points.len() - 1];
        let way = (end - points[points.len().saturating_sub(5)]).normalize_or_zero();
        let mut ahead = (0..=2 * RUN_ON).map(|step| end + way * (step as f32 / 2.0));
        let met = ahead.find(|&at| self.cell(at).inked);
        points.extend(met.filter(|&at| at != end));
    }

    fn cell(&self, at: Vec2) -> Cell {
        self.0.get(as_point(at))
    }

    fn ink(&mut self, points: &[Vec2], closed: bool, clearance: [f32; 2]) {
        /// Near enough to miss no sample.
        const STEP: f32 = 0.7;
        let points = points.iter().chain(points.first().filter(|_| closed));
        let reach = (clearance[0].max(clearance[1]) / STEP) as i32;
        for (&from, &to) in points.clone().zip(points.skip(1)) {
            let (normal, own) = ((to - from).normalize_or_zero().perp(), direction(to - from));
            let alike = own | own.rotate_left(1) | own.rotate_right(1);
            let steps = (from.distance(to) / STEP) as usize + 1;
            for middle in (0..steps).map(|k| from.lerp(to, k as f32 / steps as f32)) {
                for aside in (-reach..=reach).map(|k| k as f32 * STEP) {
                    let cell = self.0.at(as_point(middle + normal * aside));
                    cell.inked |= aside == 0.0;
                    for (barred, clearance) in cell.barred.iter_mut().zip(clearance) {
                        *barred |= if aside.abs() <= clearance { alike } else { 0 };
                    }
                }
            }
        }
    }
}

fn direction(way: Vec2) -> u8 {
    1 << (((way.to_angle() / PI + 2.0) * 8.0 + 0.5) as u32 % 8)
}

/// With the gaps that were bridged filled in, so that points lie about a sample apart.
fn smoothed(points: &[Vec2], closed: bool, slack: f64) -> Vec<Vec2> {
    let mut even = Vec::with_capacity(points.len());
    for (k, &from) in points.iter().enumerate() {
        let to = points.get(k + 1).or(points.first().filter(|_| closed));
        let to = to.copied().unwrap_or(from);
        let steps = (from.distance(to) as usize).max(1);
        let between = (0..steps).map(|k| from.lerp(to, k as f32 / steps as f32));
        even.extend(between.map(as_point));
    }
    // A small loop would shrink.
    let rounds = match slack {
        0.0 => 0,
        SOFT_SLACK => SOFT_SMOOTHING.min(even.len()),
        _ => SMOOTHING.min(even.len() / 6),
    };
    relax(&mut even, closed, rounds, |_| slack);
    even.into_iter().map(as_place).collect()
}
