//! Cuts across a rounded edge, and finds its strip and its middle.
//!
//! A *section* lists the edges that a plane crosses, and the turn of the faces at each. A *strip*
//! is a run of them that turns tightly, between two *shoulders* that hardly turn the same way.
//! The normal is taken on the side where the strip is convex, so a valley is a ridge seen from
//! behind.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::walk::{Exit, Ground, Spot};
use crate::base::order::Extremes;
use crate::scene::surface::Edge;

/// The radius of the widest rounded edge, as a share of the mesh's size.
const WIDEST_RADIUS: f64 = 0.07;
/// A strip that turns by more than this (140°) is half of a rod.
const MOST_TURN: f64 = 2.44;
/// Creases are the facets of a rounded edge if it has this many bends, turns by no more than this
/// (110°), and is no wider than this share of the mesh's size. Two are a chamfer.
const FACETED: (usize, f64, f64) = (3, 1.92, 0.025);
/// The cosine within which the two halves of a strip turn about one axis. Those of a corner do not.
const COHERENT: f64 = 0.8;
/// What it costs a strip to differ in turn from the one before it on its line.
const CHANGE_COST: f64 = 0.7;
/// And to be as wide as the widest radius.
const WIDTH_COST: f64 = 0.25;
/// A walk has seen enough once the surface has turned by this (190°).
const FAR_ROUND: f64 = 3.3;
/// A face that leans further out of the plane than this sine is no longer on the same form.
const STEEPEST_LEAN: f64 = 0.8;
/// Each strip that is tried must turn this many times as tightly as the one before.
const TIGHTER: f64 = 2.2;
/// What a shoulder's turn costs a strip's strength.
const SHOULDER_COST: f64 = 3.0;
/// The edges at the sides of a strip turn by this share of its sharpest one, at least.
const LEAST_SHARE: f64 = 0.15;
/// The line keeps to an edge that has this share of the turn, or is this share of a face from the
/// middle, and whose cosine to the axis is `PARALLEL`.
const DOMINANT: f64 = 0.66;
const NEAR: f64 = 0.06;
const PARALLEL: f64 = 0.9;
/// Once on edges, it leaves them this much less readily.
const LOYALTY: f64 = 0.1;
/// A section is taken again if the strip's axis has a lesser cosine to its plane's normal.
const SQUARE: f64 = 0.97;

/// The middle of a strip.
#[derive(Clone, Copy)]
pub(super) struct Station {
    pub spot: Spot,
    /// Along the strip.
    pub axis: DVec3,
    /// Halfway through the turn.
    pub normal: DVec3,
    /// The edge that the line runs along, of the spot's face.
    pub rail: Option<Edge>,
    /// In radians.
    pub turn: f64,
    /// The turn, less what the shoulders cost.
    pub strength: f64,
    /// Zero where the surface folds at one edge.
    pub width: f64,
    /// The length by which it is judged: its width, or that of the faces at a fold.
    pub breadth: f64,
    /// How far the shoulders turn, either way.
    pub unrest: f64,
    /// How far the faces round it zigzag, on average, in radians.
    pub roughness: f64,
}

/// An edge that a section crosses, from left to right.
#[derive(Clone, Copy)]
struct Bend {
    exit: Exit,
    /// Along the surface, from where the section began.
    distance: f64,
    turn: f64,
    /// Of the faces to the left and right.
    normals: [DVec3; 2],
    widths: [f64; 2],
}

#[derive(Clone, Copy)]
struct Strip {
    first: usize,
    last: usize,
    turn: f64,
    strength: f64,
    width: f64,
    breadth: f64,
    unrest: f64,
}

pub(super) struct Section<'g> {
    ground: &'g Ground<'g>,
    /// The most faces to each side.
    steps: usize,
    bends: Vec<Bend>,
    /// The distances at which walls end it.
    limits: [f64; 2],
    /// The station before this one on its line.
    last: Option<Station>,
    /// The bends of the last strip that was found.
    strip: RangeInclusive<usize>,
}

impl<'g> Section<'g> {
    pub fn new(ground: &'g Ground<'g>) -> Self {
        let faces = ground.facets.normals.len();
        Self {
            ground,
            steps: (faces.isqrt() / 6).clamp(24, 200),
            bends: Vec::new(),
            limits: [0.0; 2],
            last: None,
            strip: 0..=0,
        }
    }

    /// The strip of any width at the middle of an edge.
    pub fn across(&mut self, edge: Edge) -> Option<Station> {
        let facets = self.ground.facets;
        let ([start, end], up) = (facets.ends(edge), facets.dihedral(edge).signum());
        // Off the very middle, where a regular mesh would have vertices in the plane.
        let spot = self.ground.on_edge(edge, 0.47, up);
        let (axis, near) = ((end - start).normalize(), start.distance(end) * 1e-3);
        self.last = None;
        self.near(&spot, axis, near, 2.0 * WIDEST_RADIUS * facets.size)
    }

    /// The strip that carries on from `last`, within about `near` of a spot ahead of it.
    pub fn after(&mut self, last: &Station, spot: &Spot, near: f64) -> Option<Station> {
        self.last = Some(*last);
        self.near(spot, last.axis, near, 3.0 * last.breadth)
    }

    /// The strip within about `near` of a spot that runs roughly along `axis`. The surface is
    /// looked at as far as `reach`.
    fn near(&mut self, spot: &Spot, axis: DVec3, near: f64, reach: f64) -> Option<Station> {
        let station = self.station(spot, axis, near, reach)?;
        if station.axis.dot(axis) > SQUARE {
            return Some(station);
        }
        let near = station.width.max(station.breadth * 1e-2) / 2.0;
        self.station(&station.spot, station.axis, near, reach)
    }

    /// The edges of the last strip, each with its turn.
    pub fn edges(&self) -> impl Iterator<Item = (Edge, f64)> {
        let bends = self.bends[self.strip.clone()].iter();
        bends.map(|bend| (bend.exit.edge, bend.turn))
    }

    fn station(&mut self, spot: &Spot, axis: DVec3, near: f64, reach: f64) -> Option<Station> {
        self.bends.clear();
        self.limits[0] = self.cut(spot, axis, -1.0, reach);
        self.bends.reverse();
        let right = self.bends.len();
        self.limits[1] = self.cut(spot, axis, 1.0, reach);

        let pull = |bend: &Bend| bend.turn / (1.0 + (bend.distance / near).powi(2));
        let nearby = self.bends.iter().enumerate().filter(|&(index, bend)| {
            bend.distance.abs() < 3.0 * near || index == right || index + 1 == right
        });
        let (anchor, bend) = nearby.most_by(|(_, bend)| pull(bend))?;
        if bend.turn <= 0.0 {
            return None;
        }
        let strip = self.best_strip(anchor)?;
        let [left, right] = [strip.first, strip.last].map(|index| self.bends[index].distance);
        self.strip = strip.first..=strip.last;
        (left < 3.0 * near && right > -3.0 * near).then(|| self.middle(&strip, axis))?
    }

    /// Adds the bends to one side, and returns the distance of the wall there.
    fn cut(&mut self, spot: &Spot, axis: DVec3, way: f64, reach: f64) -> f64 {
        let ground = self.ground;
        let (mut point, mut normal) = (spot.point, ground.normal(spot.face, spot.up));
        let (mut distance, mut turned, start) = (0.0, 0.0_f64, self.bends.len());
        // Which of the two faces of a bend the walk enters.
        let entered = usize::from(way > 0.0);
        for exit in ground.walk(spot, axis * way).take(self.steps) {
            distance += point.distance(exit.point);
            let width = exit.area / exit.length;
            if let Some(last) = self.bends[start..].last_mut() {
                last.widths[entered] = exit.area / last.exit.length;
            }
            if exit.blocked {
                return distance * way;
            }
            let (face, up) = ground.beyond(&exit);
            let next = ground.normal(face, up);
            let leans = [normal.dot(axis), next.dot(axis)];
            let turn = angle(
                normal.cross(next).dot(axis) * way,
                normal.dot(next) - leans[0] * leans[1],
            );
            if leans[1].abs() > STEEPEST_LEAN || turned.abs() > FAR_ROUND {
                break;
            }
            let mut normals = [normal; 2];
            normals[entered] = next;
            self.bends.push(Bend {
                exit,
                distance: distance * way,
                turn,
                normals,
                widths: [width; 2],
            });
            (point, normal, turned) = (exit.point, next, turned + turn);
            if distance > reach && self.bends.len() > start + 3 {
                break;
            }
        }
        f64::INFINITY * way
    }

    /// Of the runs round a bend that gain most turn for their width, at ever dearer widths, the
    /// strongest.
    fn best_strip(&self, anchor: usize) -> Option<Strip> {
        let (bends, radius) = (&self.bends, WIDEST_RADIUS * self.ground.facets.size);
        let extent = |run: &mut dyn Iterator<Item = usize>, rate: f64| {
            let (mut best, mut most, mut turn) = (anchor, 0.0, 0.0);
            for index in run {
                turn += bends[index].turn;
                let gain = turn - rate * (bends[index].distance - bends[anchor].distance).abs();
                if turn > MOST_TURN {
                    break;
                } else if gain > most {
                    (best, most) = (index, gain);
                }
            }
            best
        };
        let worth = |strip: &Strip| {
            let change = (self.last).map_or(0.0, |last| (strip.turn - last.turn).abs());
            strip.strength - WIDTH_COST * strip.width / radius - CHANGE_COST * change
        };
        let (mut first, mut last, mut rate) = (0, bends.len() - 1, 0.5 / radius);
        let (mut best, mut tried): (Option<Strip>, _) = (None, None);
        while tried != Some((anchor, anchor)) {
            first = extent(&mut (first..anchor).rev(), rate);
            last = extent(&mut (anchor + 1..=last), rate);
            if rate > 1e6 / radius {
                (first, last) = (anchor, anchor);
            }
            rate *= TIGHTER;
            if tried.replace((first, last)) != tried
                && let Some(strip) = self.judge(first, last)
                && strip.width <= radius * strip.turn
                && best.is_none_or(|best| worth(&strip) > worth(&best))
            {
                best = Some(strip);
            }
        }
        best.filter(|strip| strip.strength > 0.0)
    }

    fn judge(&self, mut first: usize, mut last: usize) -> Option<Strip> {
        let bends = &self.bends;
        let sharpest = (bends[first..=last].iter()).fold(0.0, |most, bend| bend.turn.max(most));
        while bends[first].turn < LEAST_SHARE * sharpest {
            first += 1;
        }
        while bends[last].turn < LEAST_SHARE * sharpest {
            last -= 1;
        }
        let run = &bends[first..=last];
        let turn: f64 = run.iter().map(|bend| bend.turn).sum();
        if turn > MOST_TURN || turn <= 0.0 {
            return None;
        }
        // Near a vertex a section crosses wide faces in no distance, and must not take them for a
        // narrow strip.
        let face = |pair: &[Bend]| pair[0].widths[1].min(pair[1].widths[0]);
        let widest = run.windows(2).map(face).fold(0.0, f64::max);
        let width = (bends[last].distance - bends[first].distance).max(widest);
        let fold = first == last;
        if run.iter().any(|bend| self.ground.hard.has(bend.exit.edge)) {
            let bends = run.iter().filter(|bend| bend.turn > LEAST_SHARE * sharpest);
            let narrow = width < FACETED.2 * self.ground.facets.size;
            if bends.count() < FACETED.0 || turn > FACETED.1 || !narrow {
                return None;
            }
        }
        if !fold {
            let middle = (run[0].distance + run[run.len() - 1].distance) / 2.0;
            let half = run.partition_point(|bend| bend.distance < middle).max(1);
            let [left, right] = [&run[..half], &run[half..]].map(turning);
            if left.dot(right) < COHERENT * left.length() * right.length() {
                return None;
            }
        }
        let beside = run[0].widths;
        let narrower = beside[0].min(beside[1]);
        let reach = |side: usize| match fold {
            true => beside[side].min(3.0 * narrower),
            false => (width + widest) / 2.0,
        };
        let shoulder = |side: usize, outside: &mut dyn Iterator<Item = &Bend>| {
            let (from, reach) = (bends[[first, last][side]].distance, reach(side));
            let (mut sum, mut unrest) = (0.0, 0.0_f64);
            for bend in outside {
                let weight = ((1.7 - (bend.distance - from).abs() / reach) / 0.7).min(1.0);
                if weight <= 0.0 {
                    break;
                }
                sum += bend.turn * weight;
                unrest += bend.turn.abs() * weight;
            }
            // What a wall cuts off may have gone on turning.
            let missing = 1.0 - (self.limits[side] - from).abs() / (1.35 * reach);
            let missing = if fold { 0.0 } else { missing.max(0.0) };
            (sum.max(0.0) + 0.67 * turn * missing, unrest)
        };
        let left = shoulder(0, &mut bends[..first].iter().rev());
        let right = shoulder(1, &mut bends[last + 1..].iter());
        // A fold is a facet of something round only if the folds on both sides carry it on.
        let (cost, unrest) = match fold {
            true => (left.0.min(right.0), left.1.min(right.1)),
            false => (left.0.max(right.0), left.1.max(right.1)),
        };
        Some(Strip {
            first,
            last,
            turn,
            strength: turn - SHOULDER_COST * cost,
            width,
            breadth: if fold { narrower } else { width },
            unrest,
        })
    }

    fn middle(&self, strip: &Strip, plane: DVec3) -> Option<Station> {
        let (ground, run) = (self.ground, &self.bends[strip.first..=strip.last]);
        let mut axis = turning(run).try_normalize()?;
        let normal = (run[0].normals[0] + run[run.len() - 1].normals[1]).try_normalize()?;
        let moment: f64 = run.iter().map(|bend| bend.turn * bend.distance).sum();
        let centre = (moment / strip.turn).clamp(run[0].distance, run[run.len() - 1].distance);

        let direction = |bend: &Bend| {
            let [start, end] = ground.facets.ends(bend.exit.edge);
            (end - start) / bend.exit.length
        };
        let loyalty = (self.last).map_or(0.0, |last| LOYALTY * f64::from(last.rail.is_some()));
        let is_rail = |bend: &&Bend| {
            let near = (NEAR + loyalty) * bend.widths[0].min(bend.widths[1]);
            let central = (bend.distance - centre).abs() <= near
                && bend.turn * run.len() as f64 > strip.turn / 2.0;
            (central
                || bend.turn > (DOMINANT - loyalty) * strip.turn && bend.turn < 1.2 * strip.turn)
                && direction(bend).dot(axis).abs() > PARALLEL
        };
        let rail = run.iter().filter(is_rail).most_by(|bend| bend.turn);
        let after = run.partition_point(|bend| bend.distance < centre);
        let spot = match (rail, after.checked_sub(1)) {
            (Some(rail), _) => {
                axis = direction(rail) * direction(rail).dot(axis).signum();
                ground.before(&rail.exit)
            }
            (None, None) => ground.before(&run[0].exit),
            (None, Some(before)) => self.between(&run[before], &run[after], centre),
        };
        (axis.dot(plane) > 0.0).then_some(Station {
            spot,
            axis,
            normal,
            rail: rail.map(|bend| bend.exit.edge),
            turn: strip.turn,
            strength: strip.strength,
            width: strip.width,
            breadth: strip.breadth,
            unrest: strip.unrest,
            roughness: self.roughness(strip),
        })
    }

    /// That of the smoother side, where the bends beside a strip turn this way and that.
    fn roughness(&self, strip: &Strip) -> f64 {
        const BENDS: usize = 8;
        let zigzag = |bends: &[Bend]| {
            let back = |two: &[Bend]| (-two[0].turn * two[1].turn).max(0.0).sqrt();
            bends.windows(2).map(back).sum::<f64>() / (BENDS - 1) as f64
        };
        let (left, right) = (&self.bends[..strip.first], &self.bends[strip.last + 1..]);
        zigzag(&left[left.len().saturating_sub(BENDS)..])
            .min(zigzag(&right[..right.len().min(BENDS)]))
    }

    /// The spot at a distance between two neighbouring bends.
    fn between(&self, left: &Bend, right: &Bend, distance: f64) -> Spot {
        let (ground, share) = (
            self.ground,
            (distance - left.distance) / (right.distance - left.distance),
        );
        // Each was crossed on the way out from where the section began.
        match [left, right].map(|bend| bend.distance.is_sign_negative()) {
            [false, _] => ground.between(&left.exit, &right.exit, share),
            [true, true] => ground.between(&right.exit, &left.exit, 1.0 - share),
            [true, false] => {
                let [from, to] = [left, right].map(|bend| ground.before(&bend.exit));
                ground.spot(from.face, from.at.lerp(to.at, share), from.up)
            }
        }
    }
}

/// Most bends are slight, and there three terms of the series are within 0.00001.
#[inline]
fn angle(sine: f64, cosine: f64) -> f64 {
    if 4.0 * sine.abs() >= cosine {
        return sine.atan2(cosine);
    }
    let tangent = sine / cosine;
    tangent * (1.0 - tangent * tangent * (1.0 / 3.0 - tangent * tangent / 5.0))
}

/// Along the axis about which the faces turn over some bends.
fn turning(bends: &[Bend]) -> DVec3 {
    let turning = |bend: &Bend| bend.normals[0].cross(bend.normals[1]);
    bends.iter().map(turning).sum()
}
