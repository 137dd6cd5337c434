//! Makes tracks into lines that a person would draw: smooth, and meeting at corners.

use glam::DVec3;

use super::trace::{End, Knot, Track};
use super::walk::{Ground, Spot};
use crate::base::geom::tree::Tree;
use crate::base::geom::{Bounds, Partition};
use crate::base::order::sort_by_key;

/// Taubin's two steps, which smooth a curve without shrinking it, and how often they are taken.
const SMOOTHING: [f64; 2] = [0.5, -0.52];
const ROUNDS: usize = 16;
/// A fold that turns by more than this (50°) is sharp, and its line stays on it.
const SHARP: f64 = 0.87;
/// A knot is smoothed if its neighbours are within this many widths of its strip.
const CLOSE: f64 = 2.5;
/// Corners sharper than this cosine (7°) are cut.
const SMOOTH: f64 = 0.9925;
/// A free end reaches this many widths for another line.
const REACH: f64 = 1.8;
/// It reaches only ahead, within this cosine.
const AHEAD: f64 = 0.35;

/// The gap between two dashes is at most so many times as long as either, and this share of the
/// mesh's size; they are in line within this cosine, and the way over it is at most this much longer.
const DASH: (f64, f64) = (2.5, 0.05);
const IN_LINE: f64 = 0.95;
const LEVEL: f64 = 1.02;

/// The knot moved over the surface to beneath `target`, as far as it can go.
fn moved(ground: &Ground, knot: &Knot, target: DVec3, normal: DVec3) -> Knot {
    let (Ok(spot) | Err(spot)) = ground.shift(&knot.spot, target - knot.spot.point, normal);
    Knot { spot, ..*knot }
}

/// Sections scatter by a part of the strip's width. A `crisp` line along edges is left on them.
pub(super) fn smooth(ground: &Ground, track: &mut Track, crisp: bool) {
    let knots = &mut track.knots;
    let is_free = |three: &[Knot]| {
        let leeway = |knot: &Knot| match crisp || knot.turn > SHARP && knot.width == 0.0 {
            true => knot.width,
            false => 2.0 * knot.breadth,
        };
        let close = |other: &Knot| {
            let leeway = leeway(&three[1]).max(leeway(other));
            other.spot.point.distance(three[1].spot.point) < CLOSE * leeway
        };
        !(crisp && three.iter().all(|knot| knot.on_rail)) && close(&three[0]) && close(&three[2])
    };
    let free: Vec<bool> = knots.windows(3).map(is_free).collect();
    if !free.contains(&true) {
        return;
    }
    let mut points: Vec<DVec3> = knots.iter().map(|knot| knot.spot.point).collect();
    for share in SMOOTHING.into_iter().cycle().take(2 * ROUNDS) {
        let mut before = points[0];
        for (index, &free) in (1..).zip(&free) {
            let (here, after) = (points[index], points[index + 1]);
            // The foot on the chord, so that knots do not slide along the line.
            let [back, on] = [before, after].map(|other| other.distance(here));
            let mean = before.lerp(after, back / (back + on).max(f64::MIN_POSITIVE));
            before = here;
            if free {
                points[index] += (mean - here) * share;
            }
        }
    }
    for (index, _) in (1..).zip(&free).filter(|(_, free)| **free) {
        knots[index] = moved(ground, &knots[index], points[index], knots[index].normal);
        knots[index].on_rail = false;
    }
    // Chaikin's corner cutting, so that no polygon shows.
    for _ in 0..2 {
        let mut cut = vec![knots[0]];
        for three in knots.windows(3) {
            let (knot, here) = (&three[1], three[1].spot.point);
            let [back, on] = [0, 2].map(|other| three[other].spot.point - here);
            if is_free(three) && -back.normalize().dot(on.normalize()) < SMOOTH {
                cut.extend(
                    [back, on].map(|way| moved(ground, knot, here + way / 4.0, knot.normal)),
                );
            } else {
                cut.push(*knot);
            }
        }
        cut.push(knots[knots.len() - 1]);
        *knots = cut;
    }
}

/// A free end of a track.
#[derive(Clone, Copy)]
struct Tip {
    track: usize,
    end: usize,
    knot: Knot,
    heading: DVec3,
    reach: f64,
}

impl Tip {
    fn all(tracks: &[Track]) -> Vec<Self> {
        let tip = |(track, end): (usize, usize)| {
            let knots = &tracks[track].knots;
            let inwards = |count: usize| knots[[count, knots.len() - 1 - count][end]];
            let knot = inwards(0);
            let behind = (1..knots.len()).map(|count| knot.spot.point - inwards(count).spot.point);
            let behind = behind.reduce(|near, far| match near.length() < knot.width / 2.0 {
                true => far,
                false => near,
            })?;
            (tracks[track].ends[end] == End::Free).then_some(Self {
                track,
                end,
                knot,
                heading: behind.try_normalize()?,
                reach: REACH * knot.width.max(1e-2 * knot.breadth),
            })
        };
        let ends = (0..tracks.len()).flat_map(|track| [(track, 0), (track, 1)]);
        ends.filter_map(tip).collect()
    }

    fn bounds(&self) -> Bounds {
        Bounds::holding(self.knot.spot.point, DVec3::splat(self.reach))
    }

    fn faces(&self, point: DVec3) -> bool {
        let way = point - self.knot.spot.point;
        way.dot(self.heading) >= AHEAD * way.length() || way.length() < 0.2 * self.reach / REACH
    }

    /// Ridges and valleys meet too, and their normals are on opposite sides.
    fn outward(&self) -> DVec3 {
        self.knot.normal * f64::from(self.knot.spot.up)
    }

    /// Carries the track on to a spot, if there is a way.
    fn lead(&self, ground: &Ground, tracks: &mut [Track], to: &Spot) -> bool {
        let (from, track) = (&self.knot.spot, &mut tracks[self.track]);
        let spot = Spot { up: from.up, ..*to };
        let reached = ground.connect([from, &spot], self.knot.normal, &mut Vec::new());
        if reached {
            let at = [0, track.knots.len()][self.end];
            track.knots.insert(at, Knot { spot, ..self.knot });
            track.ends[self.end] = End::Wall;
        }
        reached
    }
}

/// Brings together the free ends that point at one corner, and carries the others on to a line
/// that lies just ahead.
pub(super) fn join(ground: &Ground, tracks: &mut [Track]) {
    bridge(ground, tracks);
    meet_at_corners(ground, tracks);
    let tips = Tip::all(tracks);
    if tips.is_empty() {
        return;
    }
    let spans = (tracks.iter().enumerate()).flat_map(|(index, track)| {
        track
            .knots
            .windows(2)
            .map(move |two| (index, [two[0], two[1]]))
    });
    let spans: Vec<_> = spans.collect();
    let bounds = |(_, knots): &(usize, [Knot; 2])| {
        let [a, b] = knots.map(|knot| knot.spot.point);
        Bounds::holding((a + b) / 2.0, (a - b).abs() / 2.0)
    };
    let (tree, order) = Tree::around(&spans.iter().map(bounds).collect::<Vec<_>>());
    for tip in tips {
        let (point, mut nearest) = (tip.knot.spot.point, None);
        let mut least = tip.reach;
        tree.overlapping(&tip.bounds(), |leaf| {
            let (track, [from, to]) = &spans[order[leaf] as usize];
            let way = to.spot.point - from.spot.point;
            let share = (point - from.spot.point).dot(way) / way.length_squared();
            let foot = from.spot.point + way * share.clamp(0.0, 1.0);
            if *track != tip.track && foot.distance(point) < least && tip.faces(foot) {
                (least, nearest) = (foot.distance(point), Some((from, to, foot)));
            }
        });
        if let Some((from, to, foot)) = nearest {
            let knot = moved(ground, from, foot, from.normal_to(to));
            tip.lead(ground, tracks, &knot.spot);
        }
    }
}

/// Where two strips lie close, sections may find now one and now both, and a line comes in dashes.
/// Joins ends that point straight at each other over level ground.
fn bridge(ground: &Ground, tracks: &mut [Track]) {
    let mut tips = Tip::all(tracks);
    for tip in &mut tips {
        tip.reach = (DASH.0 * tracks[tip.track].length()).min(DASH.1 * ground.facets.size);
    }
    if tips.is_empty() {
        return;
    }
    let (tree, order) = Tree::around(&tips.iter().map(Tip::bounds).collect::<Vec<_>>());
    for tip in &tips {
        let is_free = |tracks: &[Track], tip: &Tip| tracks[tip.track].ends[tip.end] == End::Free;
        let (mut nearest, mut least) = (None, tip.reach);
        tree.overlapping(&tip.bounds(), |leaf| {
            let other = &tips[order[leaf] as usize];
            let way = other.knot.spot.point - tip.knot.spot.point;
            let in_line =
                way.dot(tip.heading).min(-way.dot(other.heading)) > IN_LINE * way.length();
            let is_alike = tip.knot.normal.dot(other.knot.normal) > IN_LINE;
            if in_line
                && is_alike
                && way.length() < least.min(other.reach)
                && is_free(tracks, other)
            {
                (nearest, least) = (Some(other), way.length());
            }
        });
        let Some(other) = nearest.filter(|_| is_free(tracks, tip)) else {
            continue;
        };
        let (spots, mut pieces) = ([&tip.knot.spot, &other.knot.spot], Vec::new());
        ground.connect(spots, tip.knot.normal, &mut pieces);
        let ends = pieces
            .iter()
            .map(|it| it.ends.map(|at| ground.point(it.face, at.as_dvec3())));
        let is_level = ends.map(|[a, b]| a.distance(b)).sum::<f64>() < LEVEL * least;
        if is_level && tip.lead(ground, tracks, spots[1]) {
            tracks[other.track].ends[other.end] = End::Wall;
        }
    }
}

fn meet_at_corners(ground: &Ground, tracks: &mut [Track]) {
    let tips = Tip::all(tracks);
    if tips.is_empty() {
        return;
    }
    let (tree, order) = Tree::around(&tips.iter().map(Tip::bounds).collect::<Vec<_>>());
    let mut corners = Partition::new(tips.len());
    for (tip, index) in tips.iter().zip(0..) {
        tree.overlapping(&tip.bounds(), |leaf| {
            let other = &tips[order[leaf] as usize];
            let [here, there] = [tip, other].map(|tip| tip.knot.spot.point);
            if here.distance(there) < tip.reach.max(other.reach)
                && tip.faces(there)
                && other.faces(here)
            {
                corners.join(index, order[leaf]);
            }
        });
    }
    let mut tips: Vec<(u32, Tip)> = corners.into_groups().into_iter().zip(tips).collect();
    sort_by_key(&mut tips, |(corner, _)| *corner);
    for tips in tips.chunk_by(|a, b| a.0 == b.0) {
        let tips: Vec<Tip> = tips.iter().map(|(_, tip)| *tip).collect();
        if !(2..=4).contains(&tips.len()) {
            continue;
        }
        // The point nearest to all their headings, drawn a little towards their mean in case they
        // are parallel.
        let (origin, mut weights, mut sum) =
            (tips[0].knot.spot.point, glam::DMat3::ZERO, DVec3::ZERO);
        for tip in &tips {
            let h = tip.heading;
            let weight =
                glam::DMat3::IDENTITY * 1.02 - glam::DMat3::from_cols(h * h.x, h * h.y, h * h.z);
            weights += weight;
            sum += weight * (tip.knot.spot.point - origin);
        }
        let first = &tips[0].knot;
        let outward = tips.iter().map(Tip::outward).sum::<DVec3>();
        let normal = (outward * f64::from(first.spot.up)).normalize_or(first.normal);
        let corner = moved(ground, first, origin + weights.inverse() * sum, normal);
        for tip in &tips {
            tip.lead(ground, tracks, &corner.spot);
        }
    }
}
