//! Follows the floors of an image's valleys, from the deepest down, and keeps those worth a line.

use glam::Vec2;

use super::SIGMA;
use super::grid::{MARGIN, as_place, as_point};
use super::valley::Valley;
use crate::base::geom::{Cells, Image, relax};
use crate::base::order::sort_by_value;
use crate::base::parallel;

/// From one point of a line to the next, and between the places where a start is sought.
const STEP: f32 = SIGMA;
/// A valley at which a line starts curves this many times more across than along.
const ELONGATION: f32 = 2.0;
/// And its banks rise by this many times its curvature; those of a parabola rise by 4.5 times it.
const LOWEST_BANK: f32 = 1.5;
/// The lower bank also rises by this share of the higher.
const LOPSIDED: f32 = 0.2;
/// Every spoke of a round pit is a valley by its curvatures, but a blunt one.
const BLUNTEST: f32 = 3.0 * SIGMA;
/// The cosine of the sharpest turn in one step.
const SHARPEST_TURN: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// How many steps a line runs straight on in search of a floor that it has lost.
const LONGEST_GAP: usize = 3;
/// In σ: lines stop this near a geometric line, and only repeat it if most of them is this near.
const CLEARANCE: usize = 3;
const ECHO: usize = 5;
const MOST: f32 = 0.7;
/// The fewest steps in a line, if it is this many times as strong as a start must be. A fainter one
/// has to be longer in proportion, or it is a crumb.
const SHORTEST: usize = 16;
const BOLD: f32 = 2.0;
/// A hook is a turn of more than 35° between two arms, within some steps of a line's end.
const HOOK_TURN: f32 = 0.82;
const HOOK_ARM: usize = 3;
const LONGEST_HOOK: usize = 9;
/// Each round of smoothing has a variance of half a step squared.
const SMOOTHING: usize = 32;

/// Which valleys get a line.
#[derive(Clone, Copy)]
pub struct Rules {
    /// The curvature at which a line starts, and the lesser one down to which it goes on. With one
    /// threshold for both, lines break up.
    pub start: f32,
    pub keep: f32,
    /// The lightest floor.
    pub lightest: f32,
}

impl Rules {
    pub fn with_detail(self, detail: f32) -> Self {
        Self {
            start: self.start / detail,
            keep: self.keep / detail,
            ..self
        }
    }
}

pub struct Line {
    pub points: Vec<Vec2>,
    pub closed: bool,
}

impl Line {
    /// Cuts the hooks off its ends, where a fading valley has led it astray.
    fn trim(&mut self) {
        if self.closed {
            return;
        }
        for _ in 0..2 {
            let is_hook = |bend: &[Vec2]| {
                let heading =
                    |from: usize| (bend[from + HOOK_ARM] - bend[from]).normalize_or_zero();
                heading(0).dot(heading(HOOK_ARM)) < HOOK_TURN
            };
            let mut bends = self
                .points
                .windows(2 * HOOK_ARM + 1)
                .enumerate()
                .rev()
                .take(LONGEST_HOOK);
            if let Some((before, _)) = bends.rfind(|(_, bend)| is_hook(bend)) {
                self.points.truncate(before + HOOK_ARM + 1);
            }
            self.points.reverse();
        }
    }

    /// As many points, without the jitter of the mesh. The ends stay.
    pub fn smoothed(&self) -> impl Iterator<Item = Vec2> {
        let mut points = Vec::from_iter(self.points.iter().copied().map(as_point));
        relax(&mut points, self.closed, SMOOTHING - 1, |_| f64::INFINITY);
        points.into_iter().map(as_place)
    }
}

/// `is_surface` is false for the background, and outside what the grid holds.
pub fn lines(
    image: &Image,
    ink: &Cells<bool>,
    rules: Rules,
    is_surface: &(dyn Fn(Vec2) -> bool + Sync),
) -> Vec<Line> {
    let mut walker = Walker {
        image,
        ink,
        rules,
        is_surface,
        taken: Image::new(image.width, image.height),
    };
    let mut lines = Vec::new();
    for (at, valley) in walker.starts() {
        if walker.is_taken(at) {
            continue;
        }
        let mut line = walker.line(at, valley.direction);
        line.trim();
        let is_echo = |at: &&Vec2| walker.is_by_ink(**at, ECHO);
        let echoes = || line.points.iter().filter(is_echo).count();
        let weight = |&at: &Vec2| {
            Valley::at(image, at, 0.0).map_or(0.0, |it| (it.across / rules.start).min(BOLD))
        };
        let is_crumb = line.points.iter().map(weight).sum::<f32>() < BOLD * SHORTEST as f32;
        if !is_crumb && (echoes() as f32) < MOST * line.points.len() as f32 {
            lines.push(line);
        }
    }
    lines
}

struct Walker<'a> {
    image: &'a Image,
    rules: Rules,
    ink: &'a Cells<bool>,
    is_surface: &'a (dyn Fn(Vec2) -> bool + Sync),
    /// The samples that a line has passed near.
    taken: Image<bool>,
}

impl Walker<'_> {
    /// Places on the floors of strong valleys, the strongest first.
    fn starts(&self) -> Vec<(Vec2, Valley)> {
        let Self { image, rules, .. } = *self;
        let start = |x: usize, y: usize| {
            let valley = Valley::at_sample(image, x, y, rules.start)?;
            let at = Vec2::new(x as f32, y as f32) + valley.to_floor;
            let is_floor = valley.to_floor.length() <= STEP / 2.0
                && valley.across > ELONGATION * valley.along.abs();
            let is_start = is_floor
                && valley.bluntness < BLUNTEST
                && valley.value <= rules.lightest
                && self.is_open(at);
            (is_start && self.has_banks(at, &valley)).then_some((at, valley))
        };
        let spaced = |size: usize| (MARGIN..size - MARGIN).step_by(STEP as usize);
        let row = |y| spaced(image.width).filter_map(move |x| start(x, y));
        let mut starts = parallel::flat_map(spaced(image.height), row);
        sort_by_value(&mut starts, |start| -start.1.across);
        starts
    }

    /// At the foot of a step the quadratic has a floor but the form has none.
    fn has_banks(&self, floor: Vec2, valley: &Valley) -> bool {
        let banks = valley.banks(floor);
        banks.into_iter().all(self.is_surface) && {
            let [a, b] = banks.map(|bank| self.image.at(bank) - self.image.at(floor));
            a.min(b) > (LOWEST_BANK * valley.across).max(LOPSIDED * a.max(b))
        }
    }

    fn line(&mut self, start: Vec2, direction: Vec2) -> Line {
        let (mut points, mut closed) = (vec![start], false);
        for direction in [direction, -direction] {
            points.reverse();
            closed = self.extend(&mut points, direction);
            if closed {
                break;
            }
        }
        points.iter().for_each(|&at| self.take(at));
        Line { points, closed }
    }

    /// Adds points for as long as there is a floor, and says whether it led back to the first.
    fn extend(&mut self, points: &mut Vec<Vec2>, mut direction: Vec2) -> bool {
        // The line takes the samples this many steps behind its head, and so cannot circle for ever.
        const LAG: usize = 4;
        let (first, mut gap) = (points.len(), 0);
        while gap <= LONGEST_GAP {
            let ahead = points[points.len() - 1] + direction * STEP;
            if points.len() > SHORTEST && ahead.distance(points[0]) < 1.5 * STEP {
                return true;
            }
            if !self.is_open(ahead) || points.len() >= first + LAG && self.is_taken(ahead) {
                break;
            }
            if let Some((at, onwards)) = self.floor(ahead, direction) {
                points.push(at);
                (direction, gap) = (onwards, 0);
            } else {
                points.push(ahead);
                gap += 1;
            }
            if points.len() >= first + 2 * LAG {
                self.take(points[points.len() - LAG]);
            }
        }
        points.truncate(points.len() - gap);
        false
    }

    /// The floor near a place and the way along it, if it goes on much as the line came.
    fn floor(&self, near: Vec2, direction: Vec2) -> Option<(Vec2, Vec2)> {
        let valley = Valley::at(self.image, near, self.rules.keep)?;
        let (at, cosine) = (near + valley.to_floor, valley.direction.dot(direction));
        let goes_on =
            cosine.abs() >= SHARPEST_TURN && valley.to_floor.length() <= STEP * SHARPEST_TURN;
        let is_valley = valley.across > valley.along.abs() && valley.value <= self.rules.lightest;
        (goes_on && is_valley && self.is_open(at)).then(|| (at, valley.direction * cosine.signum()))
    }

    fn is_open(&self, at: Vec2) -> bool {
        (self.is_surface)(at) && !self.is_by_ink(at, CLEARANCE)
    }

    /// Whether a line passes within so many σ.
    fn is_by_ink(&self, at: Vec2, sigmas: usize) -> bool {
        self.ink.around(as_point(at), sigmas).any(|inked| inked)
    }

    fn is_taken(&self, at: Vec2) -> bool {
        self.taken.nearest(at)
    }

    fn take(&mut self, at: Vec2) {
        self.taken.stamp(at, SIGMA as usize, true);
    }
}
