//! Follows a strip from section to section, for as long as it lasts.

use std::collections::HashMap;

use glam::DVec3;

use super::section::{Section, Station};
use super::walk::{Ground, Spot};
use crate::scene::forms::Trace;
use crate::scene::surface::Edge;
use crate::trace::edges::forms::facets::Sides;

/// A line goes on while its strip is this strong, in radians (15°).
const FADING: f64 = 0.26;
/// From one station to the next, a strip grows wider by this factor at most.
const WIDENING: f64 = 2.5;
/// The cosine by which the way between two knots may climb, over something that lies between them.
const STEEPEST: f64 = 0.75;
/// The cosine of the sharpest corner that a line takes from one station to the next.
const SHARPEST_CORNER: f64 = 0.6;
/// The cosine within which faces are in one plane, and a strip in them goes straight on (1°).
const COPLANAR: f64 = 0.99985;
/// How many faces a step looks ahead for its plane to end.
const LOOK_AHEAD: usize = 16;
/// A line's own last steps are not in its way.
const RECENT: u32 = 3;

/// A point of a line.
#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub spot: Spot,
    pub normal: DVec3,
    pub width: f64,
    pub breadth: f64,
    pub turn: f64,
    /// The line leaves it or arrives along an edge.
    pub on_rail: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Free,
    /// At a crease or a border.
    Wall,
    /// At its own start.
    Closed,
}

pub(super) struct Track {
    pub knots: Vec<Knot>,
    pub ends: [End; 2],
    pub stations: Vec<Station>,
    /// The edges that bend in its strip.
    pub edges: Vec<Edge>,
    /// What tells it from other tracks.
    pub number: u32,
}

/// A piece of a track as it was first laid.
struct Claim {
    ends: [DVec3; 2],
    normal: DVec3,
    track: u32,
    /// From the seed, and negative behind it.
    step: i32,
}

pub(super) struct Tracer<'g> {
    ground: &'g Ground<'g>,
    section: Section<'g>,
    claims: HashMap<u32, Vec<Claim>>,
    /// For each track, whether others end at it.
    kept: Vec<bool>,
    /// The edges in the strips of all tracks, and of those that are kept.
    tried: Sides,
    covered: Sides,
    pieces: Vec<Trace>,
}

impl Knot {
    fn of(station: &Station, spot: Spot) -> Self {
        Self {
            spot,
            normal: station.normal,
            width: station.width,
            breadth: station.breadth,
            turn: station.turn,
            on_rail: station.rail.is_some(),
        }
    }

    /// The normal along which the way to another is straight.
    pub fn normal_to(&self, other: &Self) -> DVec3 {
        let facing = self.normal.dot(other.normal).signum();
        (self.normal + other.normal * facing).normalize()
    }
}

impl Track {
    pub fn length(&self) -> f64 {
        let step = |pair: &[Knot]| pair[0].spot.point.distance(pair[1].spot.point);
        self.knots.windows(2).map(step).sum()
    }
}

impl<'g> Tracer<'g> {
    pub fn new(ground: &'g Ground<'g>) -> Self {
        Self {
            ground,
            section: Section::new(ground),
            claims: HashMap::new(),
            kept: Vec::new(),
            tried: Sides::none(ground.facets.surface),
            covered: Sides::none(ground.facets.surface),
            pieces: Vec::new(),
        }
    }

    pub fn has_tried(&self, edge: Edge) -> bool {
        self.tried.has(edge)
    }

    pub fn across(&mut self, edge: Edge) -> Option<Station> {
        self.section.across(edge)
    }

    /// Makes later tracks end where they meet this one.
    pub fn keep(&mut self, track: &Track) {
        self.kept[track.number as usize] = true;
        for &edge in &track.edges {
            self.covered.set(self.ground.facets.surface, edge, true);
        }
    }

    /// The track through the station that [`across`](Self::across) last gave, unless its strip has
    /// been followed before.
    pub fn trace(&mut self, seed: Station) -> Option<Track> {
        if self.is_in(&self.tried) || self.met(&seed, |_| true).is_some() {
            return None;
        }
        let mut track = Track {
            knots: vec![Knot::of(&seed, seed.spot)],
            ends: [End::Closed; 2],
            stations: Vec::new(),
            edges: Vec::new(),
            number: self.kept.len() as u32,
        };
        self.kept.push(false);
        self.record(&mut track, seed);
        track.ends[0] = self.follow(&mut track, seed, 1);
        if track.ends[0] != End::Closed {
            track.knots.reverse();
            let axis = -seed.axis;
            track.ends[1] = self.follow(&mut track, Station { axis, ..seed }, -1);
        }
        for &edge in &track.edges {
            self.tried.set(self.ground.facets.surface, edge, true);
        }
        Some(track)
    }

    fn record(&self, track: &mut Track, station: Station) {
        let most = (self.section.edges()).fold(0.0, |most, (_, turn)| turn.max(most));
        let bent = self.section.edges().filter(|edge| edge.1 > 0.2 * most);
        track.edges.extend(bent.map(|(edge, _)| edge));
        track.stations.push(station);
    }

    /// Whether most of the last strip's turn is at these edges.
    fn is_in(&self, edges: &Sides) -> bool {
        let signed = |(edge, turn): (Edge, f64)| if edges.has(edge) { turn } else { -turn };
        let bent = self.section.edges().filter(|edge| edge.1 > 0.0);
        bent.map(signed).sum::<f64>() > 0.0
    }

    /// A claim that crosses the last strip.
    fn met(&self, station: &Station, counts: impl Fn(&Claim) -> bool) -> Option<&Claim> {
        let (surface, middle) = (self.ground.facets.surface, station.spot.point);
        let faces = (self.section.edges()).flat_map(|(edge, _)| [edge, surface.next(edge)]);
        let mut claims = (faces.filter_map(|edge| self.claims.get(&edge.face()))).flatten();
        claims.find(|claim| {
            let [a, b] = claim.ends.map(|end| (end - middle).dot(station.axis));
            let crossing = claim.ends[0].lerp(claim.ends[1], a / (a - b));
            a * b <= 0.0
                && claim.normal.dot(station.normal) > 0.5
                && crossing.distance(middle) < 0.6 * station.width + 0.05 * station.breadth
                && counts(claim)
        })
    }

    /// Adds a knot, if there is a way to it.
    fn extend(&mut self, track: &mut Track, knot: Knot, step: i32) -> bool {
        let last = track.knots[track.knots.len() - 1];
        let (ground, normal) = (self.ground, last.normal_to(&knot));
        self.pieces.clear();
        if !(self.ground).connect([&last.spot, &knot.spot], normal, &mut self.pieces) {
            return false;
        }
        let ends = |piece: &Trace| (piece.ends).map(|at| ground.point(piece.face, at.as_dvec3()));
        let chord = knot.spot.point - last.spot.point;
        let climbs = |[from, to]: [DVec3; 2]| {
            let (way, length) = (to - from, chord.length());
            way.length() > 0.1 * length && way.dot(chord) < STEEPEST * way.length() * length
        };
        if self.pieces.iter().map(ends).any(climbs) {
            return false;
        }
        for piece in &self.pieces {
            self.claims.entry(piece.face).or_default().push(Claim {
                ends: ends(piece),
                normal,
                track: track.number,
                step,
            });
        }
        track.knots.push(knot);
        true
    }

    fn follow(&mut self, track: &mut Track, mut station: Station, way: i32) -> End {
        let (ground, seed) = (self.ground, station);
        // No strip has more stations than that, and a track that circles ends at its own claims.
        for count in 1..ground.facets.normals.len() as i32 + 64 {
            let (step, corner) = (count * way, self.straight_on(&station));
            let from = corner.unwrap_or(station.spot);
            if corner.is_some() && !self.extend(track, Knot::of(&station, from), step) {
                break;
            }
            let Some(next) = self.next(&station, &from, corner.is_some()) else {
                let reach = station.width.max(0.1 * station.breadth);
                let wall = ground.wall(&from, station.axis, station.normal, reach);
                if wall.is_some_and(|wall| self.extend(track, Knot::of(&station, wall), step)) {
                    return End::Wall;
                }
                break;
            };
            let own = |claim: &Claim| claim.track == track.number;
            let counts = |claim: &Claim| match own(claim) {
                true => claim.step.abs_diff(step) > RECENT,
                false => self.kept[claim.track as usize],
            };
            if let Some(claim) = self.met(&next, counts) {
                let home = own(claim) && way > 0 && claim.step <= RECENT as i32;
                if home && self.close(track, &seed) {
                    return End::Closed;
                }
                break;
            }
            // Along edges, the vertices are knots enough.
            let on_course = next.rail.is_some_and(|rail| {
                let near = |end: &DVec3| end.distance(from.point) < 1e-4 * next.breadth;
                ground.facets.ends(rail).iter().any(near)
            });
            if self.is_in(&self.covered)
                || !on_course && !self.extend(track, Knot::of(&next, next.spot), step)
            {
                break;
            }
            self.record(track, next);
            station = next;
        }
        End::Free
    }

    /// Ends a track at its first knot, which it may have passed.
    fn close(&mut self, track: &mut Track, seed: &Station) -> bool {
        let passed = |knot: &&Knot| (knot.spot.point - seed.spot.point).dot(seed.axis) >= 0.0;
        let last = track.knots.iter().rev().take(2 * RECENT as usize);
        let count = track.knots.len() - last.take_while(passed).count();
        track.knots.truncate(count.max(1));
        count > 2 && self.extend(track, track.knots[0], 0)
    }

    /// How far a line goes straight on: to the end of its edge, or over long faces in one plane.
    fn straight_on(&mut self, station: &Station) -> Option<Spot> {
        let (ground, spot) = (self.ground, &station.spot);
        if let Some(rail) = station.rail {
            let [start, end] = ground.facets.ends(rail);
            let forwards = (end - start).dot(station.axis) > 0.0;
            return Some(ground.on_edge(rail, f64::from(forwards), spot.up));
        }
        let end = self.end_of_plane(station)?;
        let mut distance = end.point.distance(spot.point);
        if distance < 1.2 * station.breadth {
            return None;
        }
        // The plane may outlast the strip, so a section near its end must agree.
        distance -= 0.6 * station.breadth;
        for attempt in 0..4 {
            let far = ground.shift(spot, station.axis * distance, station.normal);
            let far = far.ok()?;
            let there = self.section.after(station, &far, station.width / 2.0);
            if let Some(there) = there.filter(|there| {
                carries_on(station, there)
                    && there.spot.point.distance(far.point) < 0.3 * station.width
            }) {
                let end = self.end_of_plane(&there).filter(|end| {
                    attempt == 0 && end.point.distance(there.spot.point) < 1.5 * station.breadth
                });
                return Some(end.unwrap_or(there.spot));
            }
            distance /= 2.0;
        }
        None
    }

    fn end_of_plane(&self, station: &Station) -> Option<Spot> {
        let (ground, spot) = (self.ground, &station.spot);
        let normal = ground.normal(spot.face, spot.up);
        let exits = ground.walk(spot, station.normal.cross(station.axis));
        let (_, last) = exits.enumerate().find(|(count, exit)| {
            let (face, up) = ground.beyond(exit);
            exit.blocked || ground.normal(face, up).dot(normal) < COPLANAR || *count == LOOK_AHEAD
        })?;
        Some(ground.before(&last))
    }

    /// The station a step ahead of `from`, which is a `corner` if it ends a straight stretch.
    fn next(&mut self, last: &Station, from: &Spot, corner: bool) -> Option<Station> {
        let ground = self.ground;
        let rail = (last.rail).map_or(f64::INFINITY, |rail| ground.facets.length(rail));
        let stride = (0.4 * last.breadth).min(0.4 * rail);
        // A second try steps over a flaw in the mesh.
        [(stride, 1.0), (stride * 2.2, 2.0)]
            .into_iter()
            .find_map(|(stride, doubt)| {
                let spot = ground.shift(from, last.axis * stride, last.normal).ok()?;
                let near = stride.max(0.5 * last.width) * if corner { 0.7 } else { 0.5 };
                let next = self.section.after(last, &spot, near)?;
                let way = next.spot.point - from.point;
                let (dip, moved) = (next.normal.dot(last.axis).abs(), way.length());
                // Where the surface turns as much along the strip as across it, that is a corner.
                let curving = dip * last.width.max(next.width) / moved;
                let is_ridge = dip < 0.2
                    || curving < 0.55 * last.turn.max(next.turn)
                    || corner && last.width < moved / 4.0;
                let ahead = way.dot(last.axis).min(way.dot(next.axis)) > SHARPEST_CORNER * moved;
                (next.strength > FADING * doubt && carries_on(last, &next) && ahead && is_ridge)
                    .then_some(next)
            })
    }
}

fn carries_on(last: &Station, next: &Station) -> bool {
    next.axis.dot(last.axis) > SHARPEST_CORNER
        && next.normal.dot(last.normal) > SHARPEST_CORNER
        && next.width < WIDENING * last.breadth
}
