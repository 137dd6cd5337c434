//! What makes a stroke look drawn: overshoot, wobble, changing width, dashes and motifs.

use kurbo::{Rect, Vec2};

use super::dash::dashes;
use super::hand::Hand;
use super::mark::Mark;
use super::motif::bend;
use super::smooth::smooth;
use super::swelling::settled;
use super::track::{Station, Track};
use crate::base::geom::tolerance::ON_FRAME;
use crate::base::geom::{Noise, Point};
use crate::base::layer::Layer;
use crate::base::parallel;
use crate::base::stroke::{Stress, Stroke};
use crate::draw::style::Motif;
use crate::scene::Rgb;
use crate::trace::Anchors;

/// The most points that dashes, motifs or sampling may add to a layer. Past it they grow coarser,
/// so that no value in a style can exhaust the memory.
const MAX_ADDED_POINTS: f64 = 2e6;
/// In pixels: the finest pattern or sampling that can be seen.
const FINEST: f64 = 0.5;
const SAMPLES_PER_WAVE: f64 = 8.0;
const SAMPLES_PER_TAPER: f64 = 3.0;
/// A tapered end keeps this share of the width, so that it still reaches the line that it meets.
const TIP: f64 = 0.15;
/// The cosine of the least turn that is a corner: 40 degrees.
const CORNER: f64 = 0.766;
/// A side overshoots by no more than this share of its length, so that small details stay legible.
const MAX_OVERSHOOT: f64 = 0.15;
/// Each pass after the first is this much lighter, and strays this much further.
const RESTATED_WEIGHT: f64 = 0.45;
const RESTATED_WOBBLE: f64 = 2.2;

/// The depths between which lines thin.
#[derive(Clone, Copy)]
pub(super) struct DepthRange {
    near: f32,
    far: f32,
}

impl DepthRange {
    /// The range of most of the model's lines. The outliers are left out, since a floor or a
    /// shadow may reach the horizon.
    pub fn of(strokes: &[Stroke]) -> Option<Self> {
        const OUTLIERS: usize = 20;
        let lines = strokes
            .iter()
            .filter(|stroke| stroke.layer != Layer::Shadow);
        let mut depths: Vec<f32> = lines.flat_map(|stroke| &stroke.depths).copied().collect();
        let (last, cut) = (depths.len().checked_sub(1)?, depths.len() / OUTLIERS);
        let near = *depths.select_nth_unstable_by(cut, f32::total_cmp).1;
        let far = *depths.select_nth_unstable_by(last - cut, f32::total_cmp).1;
        // A flat thing that faces the camera has a range of mere rounding.
        let far = far.max(near + near.abs() * 0.01);
        (far > near).then_some(Self { near, far })
    }

    fn share(self, depth: f32) -> f64 {
        ((depth - self.near) / (self.far - self.near))
            .clamp(0.0, 1.0)
            .into()
    }
}

/// A layer's look, with lengths in pixels. `docs/styles.md` says what each does.
#[derive(Clone)]
pub(super) struct Character<'a> {
    pub width: f64,
    /// An even number of lengths.
    pub dashes: Vec<f64>,
    pub min_length: f64,
    pub smoothing: f64,
    pub taper: f64,
    pub thinning: f64,
    pub weight: f64,
    /// Weight takes no line below this share of its width.
    pub lightest: f32,
    pub is_opaque: bool,
    pub pressure: f64,
    pub wobble: f64,
    pub wavelength: f64,
    pub overshoot: f64,
    pub passes: u8,
    pub motif: Option<&'a Motif>,
    pub motif_length: f64,
    /// A plotter's pen has one width, and cannot be left to make its own dashes.
    pub plotted: bool,
    pub seed: u64,
    pub frame: Rect,
    pub depths: Option<DepthRange>,
    pub anchors: Option<&'a Anchors>,
    /// The strokes have widths of their own.
    pub swells: bool,
}

impl Character<'_> {
    /// Coarsens whatever would add too many points to these strokes.
    pub fn bounded<'s>(mut self, strokes: impl Iterator<Item = &'s Stroke> + Clone) -> Self {
        self.swells = strokes
            .clone()
            .take(1)
            .any(|stroke| !stroke.weights.is_empty());
        if self.is_plain() && self.dashes.is_empty() {
            return self;
        }

        let mut ink = strokes.map(Stroke::length).sum::<f64>() * f64::from(self.passes);
        let finest = (ink / MAX_ADDED_POINTS).max(FINEST);
        self.wavelength = self.wavelength.max(finest * SAMPLES_PER_WAVE);
        // Any steeper and the line is a scribble, many times its own length.
        self.wobble = self.wobble.min(self.wavelength / 2.0);
        if self.taper > 0.0 {
            self.taper = self.taper.max(finest * SAMPLES_PER_TAPER);
        }
        if let Some(motif) = self.motif {
            let least = ink / MAX_ADDED_POINTS * motif.point_count() as f64;
            self.motif_length = self.motif_length.max(least).max(FINEST);
            ink = 0.0;
            self.dashes.clear();
        }
        let period: f64 = self.dashes.iter().sum();
        let least = (2.0 * ink / MAX_ADDED_POINTS).max(FINEST) * self.dashes.len() as f64;
        if period < least {
            let total = period.max(f64::MIN_POSITIVE);
            self.dashes
                .iter_mut()
                .for_each(|dash| *dash = *dash / total * least);
        }
        if self.dashes.iter().all(|&dash| dash == 0.0) {
            self.dashes.clear();
        }
        self
    }

    fn is_shaped(&self) -> bool {
        let varies = self.taper > 0.0 || self.thinning > 0.0 || self.pressure > 0.0;
        (varies || self.swells || self.passes > 1) && !self.plotted
    }

    fn cuts_dashes(&self) -> bool {
        !self.dashes.is_empty() && (self.plotted || self.is_shaped())
    }

    fn is_plain(&self) -> bool {
        let moves = self.smoothing + self.wobble + self.overshoot > 0.0 || self.motif.is_some();
        !(moves || self.passes > 1 || self.is_shaped() || self.cuts_dashes())
    }

    /// The dashes that [`Self::draw`] leaves to the renderer.
    pub fn uncut_dashes(&self) -> &[f64] {
        if self.cuts_dashes() {
            &[]
        } else {
            &self.dashes
        }
    }

    pub fn draw(&self, strokes: &[&Stroke], color: Rgb) -> Vec<Mark> {
        let kept = (strokes.iter())
            .filter(|it| self.min_length == 0.0 || it.length() >= self.min_length)
            .filter(|it| self.weight == 0.0 || it.stress.mean() > 0.0);
        if self.is_plain() {
            return parallel::map(kept, |it| Mark {
                stress: self.stroked(it),
                ..Mark::along(it, it.points.clone(), color)
            });
        }
        let noise = |pass: u8| Noise(self.seed).fork(pass.into());
        let hand = |pass| Hand::new(noise(pass), self.wavelength, self.anchors);
        let hands: Vec<_> = (0..self.passes).map(hand).collect();
        parallel::flat_map(kept, |stroke| self.marks(stroke, &hands, color))
    }

    fn stress(&self, stroke: &Stroke) -> Stress {
        let shares = stroke.stress.0.iter().filter(|_| self.weight > 0.0);
        Stress(
            shares
                .map(|it| (1.0 + self.weight as f32 * (it - 1.0)).max(self.lightest))
                .collect(),
        )
    }

    /// That of a line that is not shaped. A swelling has to lie unseen on one whole line.
    fn stroked(&self, stroke: &Stroke) -> Stress {
        let is_whole = self.dashes.is_empty() && self.motif.is_none() && self.overshoot == 0.0;
        settled(self.stress(stroke), self.width, is_whole && self.is_opaque)
    }

    /// Until [`Self::by_hand`] weighs it, a track carries the stroke's own weights, or else its depths.
    fn marks(&self, stroke: &Stroke, hands: &[Hand], color: Rgb) -> Vec<Mark> {
        let carried = |i: usize| match (stroke.weights.get(i), stroke.depths.get(i)) {
            (Some(&weight), _) => f64::from(weight) / self.width,
            (_, Some(&depth)) => hands[0].evened(depth.into()),
            _ => 1.0,
        };
        let mut weighted: Vec<_> = stroke
            .points
            .iter()
            .copied()
            .zip((0..).map(carried))
            .collect();
        if self.smoothing > 0.0 {
            weighted = smooth(&weighted, stroke.closed, self.smoothing);
        }
        weighted.extend(weighted.first().copied().filter(|_| stroke.closed));
        let Some(track) = Track::new(weighted, stroke.closed) else {
            return Vec::new();
        };
        let mut marks = Vec::new();
        let mut add = |track: &Track| marks.push(self.mark(track, stroke, color));
        let (stress, length) = (self.stress(stroke), track.length());
        for (start, side) in self.sides(track) {
            // Round a loop, the last side may run on past the start.
            let stress = |along: f64| {
                stress.at((start + along) / length % (1.0 + f64::from(u8::from(!stroke.closed))))
            };
            // Going over a small detail again would only blot it.
            let passes = if side.length() > self.wavelength / 2.0 {
                self.passes
            } else {
                1
            };
            for (pass, hand) in hands.iter().enumerate().take(passes.into()) {
                let line = self.overshot(&side, |end| hand.at(stroke, end).x);
                let line = line.as_ref().unwrap_or(&side);
                let Some(line) = self.by_hand(line, stroke, &stress, hand, pass > 0) else {
                    continue;
                };
                if let Some(motif) = self.motif {
                    bend(motif, &line, self.motif_length)
                        .iter()
                        .for_each(&mut add);
                } else if self.cuts_dashes() {
                    let cut = |(from, to)| Track::new(line.between(from, to), false);
                    dashes(&self.dashes, &line)
                        .filter_map(cut)
                        .for_each(|dash| add(&dash));
                } else {
                    add(&line);
                }
            }
        }
        marks
    }

    /// Parts a track at the corners that overshoot. A corner must turn both at its vertex and over
    /// a stretch on either side, so that neither a jagged line nor a tight curve has any. Each side
    /// comes after how far along it starts.
    fn sides(&self, track: Track) -> Vec<(f64, Track)> {
        if self.overshoot == 0.0 {
            return vec![(0.0, track)];
        }
        let (length, room) = (track.length(), 2.0 * self.overshoot);
        let mut cuts: Vec<f64> = if track.closed { Vec::new() } else { vec![0.0] };
        for station in &track.stations[..track.stations.len() - 1] {
            let along = station.along;
            let turns = |reach: f64| {
                track
                    .heading(along - reach, along)
                    .dot(track.heading(along, along + reach))
                    < CORNER
            };
            let end = if track.closed {
                length + cuts.first().unwrap_or(&along)
            } else {
                length
            };
            let spaced = cuts.last().is_none_or(|last| along - last >= room) && end - along >= room;
            if spaced && turns(FINEST) && turns(room) {
                cuts.push(along);
            }
        }
        let Some(&first) = cuts.first() else {
            return vec![(0.0, track)];
        };
        cuts.push(first + length);
        cuts.windows(2)
            .filter_map(|cut| Some((cut[0], Track::new(track.between(cut[0], cut[1]), false)?)))
            .collect()
    }

    /// Carries an open track on past its ends, as far as the frame allows.
    fn overshot(&self, track: &Track, chance: impl Fn(Station) -> f64) -> Option<Track> {
        if self.overshoot == 0.0 || track.closed {
            return None;
        }
        let (length, [first, last]) = (track.length(), track.ends());
        let most = self.overshoot.min(length * MAX_OVERSHOOT);
        let beyond = |end: Station, heading: Vec2| {
            let reach = most * (0.7 + 0.3 * chance(end));
            (
                end.point + heading * reach.min(self.room(end.point)),
                end.weight,
            )
        };
        let before = beyond(first, track.heading(most, 0.0));
        let after = beyond(last, track.heading(length - most, length));
        Track::new(
            [before]
                .into_iter()
                .chain(track.between(0.0, length))
                .chain([after]),
            false,
        )
    }

    /// The distance to the nearest side of the frame.
    fn room(&self, point: Point) -> f64 {
        let Rect { x0, y0, x1, y1 } = self.frame;
        (point.x - x0)
            .min(x1 - point.x)
            .min(point.y - y0)
            .min(y1 - point.y)
            .max(0.0)
    }

    /// Adds wobble, pressure and taper.
    fn by_hand(
        &self,
        track: &Track,
        stroke: &Stroke,
        stress: &dyn Fn(f64) -> f32,
        hand: &Hand,
        restated: bool,
    ) -> Option<Track> {
        let length = track.length();
        let (pressure, taper) = if self.plotted {
            (0.0, 0.0)
        } else {
            (self.pressure, self.taper)
        };
        let taper = if track.closed {
            0.0
        } else {
            taper.min(length / 2.0)
        };
        let mut step = f64::INFINITY;
        if self.wobble > 0.0 || pressure > 0.0 {
            step = self.wavelength / SAMPLES_PER_WAVE;
        }
        if taper > 0.0 {
            step = step.min(taper / SAMPLES_PER_TAPER).max(FINEST);
        }
        if self.weight > 0.0 && self.is_shaped() && stroke.stress.0.len() > 1 {
            step = step
                .min(2.0 * stroke.length() / stroke.stress.0.len() as f64)
                .max(FINEST);
        }
        // A hand is steadier over a short stroke.
        let wobble = self.wobble * (length / self.wavelength).min(1.0);
        let (wobble, weight) = if restated {
            (wobble * RESTATED_WOBBLE, RESTATED_WEIGHT)
        } else {
            (wobble, 1.0)
        };
        let free = track
            .ends()
            .map(|end| taper > 0.0 && self.room(end.point) > ON_FRAME);
        let drawn = track.refined(step).map(|station| {
            let along = station.along;
            let mut weight = weight
                * f64::from(stress(along))
                * match self.depths {
                    _ if stroke.depths.is_empty() => station.weight,
                    Some(range) => {
                        1.0 - self.thinning * range.share(hand.evened(station.weight) as f32)
                    }
                    None => 1.0,
                };
            for (free, from_end) in free.into_iter().zip([along, length - along]) {
                if free && from_end < taper {
                    weight *= 1.0 - (1.0 - TIP) * (1.0 - from_end / taper).powi(2);
                }
            }
            if pressure == 0.0 && wobble == 0.0 {
                return (station.point, weight);
            }
            // The offset is a vector and not a distance along the normal, so corners cannot tear.
            let stray = hand.at(stroke, station);
            (
                station.point + Vec2::new(stray.x, stray.y) * wobble,
                weight * (1.0 + pressure * stray.z),
            )
        });
        Track::new(drawn, track.closed)
    }

    fn mark(&self, track: &Track, stroke: &Stroke, color: Rgb) -> Mark {
        let stations = &track.stations[..track.stations.len() - usize::from(track.closed)];
        let shaped = if self.is_shaped() { stations } else { &[] };
        let points = stations
            .iter()
            .map(|station| within(self.frame, station.point));
        Mark {
            widths: shaped
                .iter()
                .map(|station| (station.weight * self.width) as f32)
                .collect(),
            closed: track.closed,
            stress: if self.is_shaped() {
                Stress::default()
            } else {
                self.stroked(stroke)
            },
            ..Mark::along(stroke, points.collect(), color)
        }
    }
}

/// The nearest point inside the frame.
pub(super) fn within(frame: Rect, point: Point) -> Point {
    Point::new(
        point.x.clamp(frame.x0, frame.x1),
        point.y.clamp(frame.y0, frame.y1),
    )
}
