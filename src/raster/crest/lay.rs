//! Lays lines on the page one by one, and leaves out what would double an earlier one.

use std::f32::consts::PI;

use glam::Vec2;

use crate::base::geom::{Cells, Junctions, relax};
use crate::base::layer::Layer;
use crate::base::order::Extremes;
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::raster::grid::{Grid, as_place, as_point, cells};

/// A line that runs beside another for less than this is only crossing it or touching it.
const TOUCH: usize = 12;
/// What is left of a line that mostly doubles another has to be this long.
const SHORTEST_REST: usize = 16;
/// The farthest that an end runs on, and the cosine (35°) within which it aims at a contour's end.
const FARTHEST: f32 = 20.0;
const AIMED: f32 = 0.82;
/// A line within so many samples of such an end is bent towards it, over so many times the gap.
const LEAD: (f32, f32) = (8.0, 5.0);
/// The claim from which ink counts as a line, and the share of a clearance over which a claim fades.
const FIRM: u8 = 127;
const FRINGE: f32 = 0.3;
/// Near enough to miss no sample.
const STEP: f32 = 0.5;

/// How a kind of line is laid. Lengths are in samples.
#[derive(Clone, Copy)]
pub struct Pen {
    /// It may not run this near beside another.
    pub clearance: f32,
    /// How far smoothing may move it, and over about what length.
    pub slack: f32,
    pub smoothing: f32,
    /// An end runs on by up to this much, to meet a line that it points at.
    pub run_on: f32,
}

/// With points about a sample apart.
pub struct Line {
    pub points: Vec<Vec2>,
    pub closed: bool,
    /// How nearly each end met another line: 1 if it touched, and 0 if it could not have run on to one.
    pub meets: [f32; 2],
}

#[derive(Clone, Copy, Default)]
struct Ink {
    /// Its directions, told apart in eight steps, one to a bit.
    ways: u8,
    /// How firmly it keeps other lines away, up to 255.
    claim: u8,
    /// Whether it is a line of the geometry.
    is_edge: bool,
}

pub struct Sheet {
    ink: Cells<Ink>,
    /// Where contours and edges end, and the way that each would go on.
    ends: Junctions,
    headings: Vec<Vec2>,
}

impl Sheet {
    /// With those of `drawn` that tell of the form. The other layers are the light's, or unseen.
    pub fn new(grid: &Grid, drawn: &[Stroke]) -> Self {
        let mut sheet = Self {
            ink: cells(grid.size(), 1.0, 0.0),
            ends: Junctions::new(FARTHEST.into(), drawn.len()),
            headings: Vec::new(),
        };
        let tells_of_form = |it: &&Stroke| it.layer.rank() < Layer::LightContour.rank();
        for stroke in drawn.iter().filter(tells_of_form) {
            let mut points = Vec::from_iter(stroke.points.iter().map(|&it| grid.place(it)));
            sheet.add(&points, stroke.closed);
            for _ in 0..2 * usize::from(
                matches!(stroke.layer, Layer::Contour | Layer::Crease | Layer::Bevel)
                    && !stroke.closed,
            ) {
                if let Some(&behind) = points.iter().find(|it| it.distance(points[0]) > 4.0) {
                    sheet.ends.add(as_point(points[0]));
                    sheet.headings.push((points[0] - behind).normalize());
                }
                points.reverse();
            }
        }
        parallel::each(sheet.ink.values.bands(), |rows| {
            rows.flat_map(|it| it.1)
                .for_each(|ink| ink.is_edge = ink.claim > 0)
        });
        sheet
    }

    pub fn is_edge_between(&self, from: Vec2, to: Vec2) -> bool {
        let steps = (from.distance(to) / STEP) as usize + 1;
        (0..=steps).any(|k| self.at(from.lerp(to, k as f32 / steps as f32)).is_edge)
    }

    pub fn add(&mut self, points: &[Vec2], closed: bool) {
        self.add_faint(points, closed, |_| 1.0);
    }

    /// With the claim, from 0 to 1, that it has from each point on.
    pub fn add_faint(&mut self, points: &[Vec2], closed: bool, claim: impl Fn(usize) -> f32) {
        let points = points.iter().chain(points.first().filter(|_| closed));
        for (k, (&from, &to)) in points.clone().zip(points.skip(1)).enumerate() {
            let (own, steps) = (
                direction(to - from),
                (from.distance(to) / STEP) as usize + 1,
            );
            let (mut last, claim) = (from, (claim(k) * 255.0) as u8);
            for at in (1..=steps)
                .filter(|_| claim > 0)
                .map(|k| from.lerp(to, k as f32 / steps as f32))
            {
                // With no diagonal step, for a probe to slip through.
                for at in [at, at.with_y(std::mem::replace(&mut last, at).y)] {
                    let ink = self.ink.at(as_point(at));
                    ink.ways |= own | own.rotate_left(1) | own.rotate_right(1);
                    ink.claim = ink.claim.max(claim);
                }
            }
        }
    }

    /// Whether any line passes within so many samples.
    pub fn is_inked(&self, at: Vec2, reach: usize) -> bool {
        self.ink
            .around(as_point(at), reach)
            .any(|it| it.claim > FIRM)
    }

    /// For each point of a line, from 0 to 1, how plainly another runs beside it.
    pub fn doubled(&self, points: &[Vec2], clearance: f32) -> Vec<f32> {
        let beside = |k: usize| {
            let way = heading(points, k);
            let (own, aside) = (direction(way), way.perp());
            let reach = (clearance * (1.0 + FRINGE)) as i32;
            let claim = |by: i32| {
                let ink = self.at(points[k] + aside * by as f32);
                let nearness = 0.5 + (1.0 - by.abs() as f32 / clearance) / (2.0 * FRINGE);
                if ink.ways & own == 0 {
                    0.0
                } else {
                    f32::from(ink.claim) / 255.0 * nearness.min(1.0)
                }
            };
            (-reach..=reach).map(claim).fold(0.0, f32::max)
        };
        (0..points.len()).map(beside).collect()
    }

    /// For each point of a line, from 0 to 1, how firm a line it meets on the way to the next.
    pub fn crossed(&self, points: &[Vec2]) -> Vec<f32> {
        let claim = |k: usize| {
            let halfway = points[k].midpoint(points[(k + 1).min(points.len() - 1)]);
            let way = direction(heading(points, k));
            let across = [points[k], halfway]
                .map(|it| self.at(it))
                .map(|it| if it.ways & way == 0 { it.claim } else { 0 });
            f32::from(across[0].max(across[1])) / 255.0
        };
        (0..points.len()).map(claim).collect()
    }

    /// How far ahead the firmest line lies that crosses a way, and how firm it is, from 0 to 1.
    pub fn ahead(&self, from: Vec2, way: Vec2, reach: f32) -> Option<(f32, f32)> {
        let own = direction(way);
        let met = (0..=(reach / STEP) as usize).filter_map(|k| {
            let ink = self.at(from + way * (k as f32 * STEP));
            (ink.claim > 0 && (k > 4 || ink.ways & own == 0))
                .then(|| (k as f32 * STEP, f32::from(ink.claim) / 255.0))
        });
        met.least_by(|it| -it.1 * (reach - it.0))
    }

    /// All of a line, smoothed, and run on to what it meets.
    pub fn whole(&self, points: &[Vec2], closed: bool, pen: Pen) -> Line {
        let mut points = smoothed(points, closed, pen);
        if !closed {
            self.lead_into_ends(&mut points);
        }
        self.met(points, closed, pen)
    }

    /// Bends a line that passes near the end of a contour, the same way, so that the two are one stroke.
    fn lead_into_ends(&self, points: &mut [Vec2]) {
        let mut near = Vec::new();
        for &at in points.iter().step_by(FARTHEST as usize / 2) {
            self.ends.near(as_point(at), |k| near.push(k as usize));
        }
        near.sort_unstable();
        near.dedup();
        for end in near {
            let to = as_place(self.ends.points[end]);
            let Some(k) = (0..points.len()).least_by(|&k| points[k].distance_squared(to)) else {
                continue;
            };
            let way = heading(points, k);
            let (gap, aim) = (to - points[k], way.dot(self.headings[end]).abs());
            let pull = (3.0 * (1.0 - gap.length() / LEAD.0)).clamp(0.0, 1.0)
                * (2.0 * (aim - AIMED) / (1.0 - AIMED)).clamp(0.0, 1.0);
            let (shift, over) = (
                gap.reject_from_normalized(way) * pull,
                LEAD.1 * (2.0 + gap.length()),
            );
            for (j, point) in points.iter_mut().enumerate().filter(|_| pull > 0.0) {
                *point += shift
                    * (1.0 - (j.abs_diff(k) as f32 / over).powi(2))
                        .max(0.0)
                        .powi(2);
            }
        }
    }

    fn met(&self, mut points: Vec<Vec2>, closed: bool, pen: Pen) -> Line {
        let meets = [(); 2].map(|()| {
            points.reverse();
            if closed {
                0.0
            } else {
                self.run_on(&mut points, pen.run_on.min(FARTHEST))
            }
        });
        Line {
            points,
            closed,
            meets,
        }
    }

    /// The stretches of a line that double nothing, smoothed. They are not yet [added](Self::add).
    pub fn fit(&self, points: &[Vec2], closed: bool, pen: Pen) -> Vec<Line> {
        let mut points = smoothed(points, closed, pen);
        let doubled = self.doubled(&points, pen.clearance).into_iter();
        let mut barred = Vec::from_iter(doubled.map(|it| it > f32::from(FIRM) / 255.0));
        let count = barred.iter().filter(|&&barred| barred).count();
        if closed && count > 0 {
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
        let (mut lines, mut rest) = (Vec::new(), &points[..]);
        for run in barred.chunk_by(|a, b| a == b) {
            let (stretch, is_whole) = (&rest[..run.len()], run.len() == barred.len());
            rest = &rest[run.len()..];
            if !run[0] && (is_whole || run.len() >= SHORTEST_REST) {
                lines.push(self.met(stretch.to_vec(), closed && is_whole, pen));
            }
        }
        lines
    }

    /// Says how nearly the last end meets a line. It carries a contour on if it can.
    fn run_on(&self, points: &mut Vec<Vec2>, reach: f32) -> f32 {
        let end = points[points.len() - 1];
        let way = (end - points[points.len().saturating_sub(5)]).normalize_or_zero();
        let mut aims = Vec::new();
        self.ends.near(as_point(end), |k| {
            let (to, heading) = (
                as_place(self.ends.points[k as usize]),
                self.headings[k as usize],
            );
            let gap = (to - end).normalize_or(way);
            let is_aimed = gap.dot(way).min(-gap.dot(heading)) > AIMED;
            aims.extend((is_aimed && to.distance(end) <= 2.0 * reach).then_some(to));
        });
        let mut ahead = (0..=(reach / STEP) as usize).map(|k| end + way * (k as f32 * STEP));
        let aimed = aims.into_iter().least_by(|it| it.distance(end));
        let Some(met) = aimed.or_else(|| ahead.find(|&at| self.at(at).claim > FIRM)) else {
            return 0.0;
        };
        let steps = end.distance(met).ceil();
        points.extend((1..=steps as usize).map(|k| end.lerp(met, k as f32 / steps)));
        1.0 - end.distance(met) / if aimed.is_some() { 2.0 * reach } else { reach }
    }

    fn at(&self, at: Vec2) -> Ink {
        self.ink.get(as_point(at))
    }
}

pub fn heading(points: &[Vec2], k: usize) -> Vec2 {
    (points[(k + 2).min(points.len() - 1)] - points[k.saturating_sub(2)]).normalize_or(Vec2::X)
}

fn direction(way: Vec2) -> u8 {
    1 << (((way.to_angle() / PI + 2.0) * 8.0 + 0.5) as u32 % 8)
}

/// With the gaps that were bridged filled in, so that points lie about a sample apart.
fn smoothed(points: &[Vec2], closed: bool, pen: Pen) -> Vec<Vec2> {
    let mut even = Vec::with_capacity(points.len());
    for (k, &from) in points.iter().enumerate() {
        let to = points.get(k + 1).or(points.first().filter(|_| closed));
        let to = to.copied().unwrap_or(from);
        let steps = (from.distance(to) as usize).max(1);
        let between = (0..steps).map(|k| from.lerp(to, k as f32 / steps as f32));
        even.extend(between.map(as_point));
    }
    // Each round has a variance of a half. A small loop would shrink.
    let over = pen.smoothing.min(even.len() as f32 / 12.0);
    relax(&mut even, closed, (2.0 * over * over) as usize, |_| {
        pen.slack.into()
    });
    even.into_iter().map(as_place).collect()
}
