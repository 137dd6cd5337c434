//! The way of a beam that leaves material as it is drawn: each ring moved into the waste.
//!
//! `cavalier_contours` moves lines and arcs, and trims what then crosses. It goes round each corner on
//! an arc, and leaves out in silence what the beam cannot enter. Both are seen to here.

use std::f64::consts::PI;

use cavalier_contours::polyline::{PlineOffsetOptions, PlineSource, PlineSourceMut, Polyline};

use super::arcs::{Arc, Circles, ring};
use super::sides::{Side, flattened, sides_of};
use super::tolerance::{COINCIDENT, CUT_SAG, SAME_CUT};
use super::walls::{Narrow, Walls, Waste};
use super::{Point, polyline};
use crate::base::order::Extremes;
use crate::base::parallel;

/// In half kerfs, as in PDF. Round a spike under 11.5°, the beam goes on an arc.
const MITRE_LIMIT: f64 = 10.0;
/// What the beam leaves of a notch is as deep as the V of its walls, and of a cusp twice that. What is
/// this many times as deep is a slot.
const DEEPEST_NOTCH: f64 = 3.0;
/// In pixels. A loop is lost where two crossings lie about so far apart, and then the next is tried.
const SAME_CROSSING: [f64; 3] = [1e-7, 1e-5, 1e-9];

/// For rings as [`Walls`] has them, the middle of the beam; or the narrowest place that it does not fit.
pub(crate) fn offset(
    rings: &[&[Point]],
    circles: &Circles,
    kerf: f64,
) -> Result<Vec<Vec<Side>>, Narrow> {
    let fitted = parallel::map(rings, |points| match circles.arc(&ring(points)) {
        Some(circle) => vec![whole(circle)],
        None => sides_of(points, true, circles),
    });
    let walls = Walls::new(parallel::map(&fitted, |it| flattened(it)));
    let moved = parallel::map(fitted.iter().enumerate(), |(ring, sides)| {
        let necks = Vec::from_iter(walls.necks(ring, kerf + SAME_CUT));
        let narrowest = necks.iter().least_by(|it| it.width);
        if let Some(&neck) = narrowest.filter(|it| it.width < kerf - 2.0 * CUT_SAG) {
            return Err(neck);
        }
        // A slot as wide as the beam is cut, and rounding must not close it.
        let slots = necks.iter().filter(|it| it.kind == Waste::Slot);
        let width = slots.map(|it| it.width - SAME_CUT).fold(kerf, f64::min);
        cut(&walls, ring, sides, width / 2.0)
    });
    let faults = moved.iter().filter_map(|it| it.as_ref().err());
    match faults.least_by(|it| it.width) {
        Some(&narrow) => Err(narrow),
        None => moved.into_iter().collect(),
    }
}

fn whole(circle: Arc) -> Side {
    let at = circle.centre + (circle.radius, 0.0);
    Side {
        from: at,
        to: at,
        arc: Some(circle),
    }
}

fn cut(walls: &Walls, ring: usize, sides: &[Side], by: f64) -> Result<Vec<Side>, Narrow> {
    let tried = |by: f64| {
        let [round] = <[_; 1]>::try_from(parallel_to(sides, by)).ok()?;
        // A file would hold nothing of a smaller one.
        (polyline::bounds(&flattened(&round)).size().max_side() > 1.5 * CUT_SAG)
            .then_some((round, by))
    };
    let Some((round, by)) = tried(by).or_else(|| tried(by - CUT_SAG.min(by / 2.0))) else {
        return Err(too_small(&walls.rings[ring], sides, by));
    };
    let slots = (0..round.len()).filter_map(|k| slot_beyond(walls, ring, around(&round, k), by));
    match slots.least_by(|it| it.width) {
        Some(slot) => Err(slot),
        None => Ok(merged(mitred(round, walls, by))),
    }
}

/// The loops at a distance from the sides, which go round each corner that juts out on an arc.
fn parallel_to(sides: &[Side], by: f64) -> Vec<Vec<Side>> {
    if let [Side { arc: Some(arc), .. }] = *sides {
        let radius = arc.radius - by * arc.sweep.signum();
        return Vec::from_iter((radius > 0.0).then(|| vec![whole(Arc { radius, ..arc })]));
    }
    let mut line = Polyline::new_closed();
    for side in sides {
        // It takes no arc of more than a half turn.
        let sweep = side.arc.map_or(0.0, |arc| arc.sweep);
        let count = 1 + usize::from(sweep.abs() > PI);
        for at in side.steps(count) {
            line.add(at.x, at.y, (sweep / count as f64 / 4.0).tan());
        }
    }
    let sides = |line: &Polyline| {
        let line = line
            .remove_repeat_pos(SAME_CUT)
            .unwrap_or_else(|| line.clone());
        let sides = (line.iter_segments())
            .map(|(a, b)| Side::bulging(Point::new(a.x, a.y), Point::new(b.x, b.y), a.bulge));
        (line.is_closed() && line.vertex_count() > 1).then(|| sides.collect())
    };
    let mut loops = Vec::new();
    for near in SAME_CROSSING {
        let options = PlineOffsetOptions {
            pos_equal_eps: near,
            offset_dist_eps: 10.0 * near,
            ..Default::default()
        };
        loops = Vec::from_iter(
            line.parallel_offset_opt(by, &options)
                .iter()
                .filter_map(sides),
        );
        if loops.len() == 1 {
            break;
        }
    }
    loops
}

/// Where a ring that has no one way round it is too narrow. Its width is that of the widest beam that has.
fn too_small(points: &[Point], sides: &[Side], by: f64) -> Narrow {
    let (mut fits, mut fails) = (0.0, by);
    let mut last = points.to_vec();
    while fails - fits > SAME_CUT / 10.0 {
        let middle = fits.midpoint(fails);
        match &parallel_to(sides, middle)[..] {
            [only] => (fits, last) = (middle, flattened(only)),
            _ => fails = middle,
        }
    }
    let loops = parallel_to(sides, fails)
        .into_iter()
        .map(|it| flattened(&it));
    let cut_off = loops.least_by(|it| polyline::length(it, true));
    Narrow {
        kind: if cut_off.is_some() {
            Waste::Slot
        } else {
            Waste::Hole
        },
        at: polyline::bounds(&cut_off.unwrap_or(last)).center(),
        width: fits + fails,
    }
}

/// A side, between the one before it and the one after.
fn around(sides: &[Side], k: usize) -> [Side; 3] {
    [sides.len() - 1, 0, 1].map(|by| sides[(k + by) % sides.len()])
}

/// Where the beam turns back at the start of a side, it touches two walls. Gives the slot between
/// them, unless they close as a notch does.
fn slot_beyond(walls: &Walls, ring: usize, [last, side, _]: [Side; 3], by: f64) -> Option<Narrow> {
    let ways = [last, side].map(|it| it.abreast(side.from).1);
    let [left, met] = ways.map(|way| side.from - way.turn_90() * by);
    let width = Some(left.distance(met)).filter(|&it| it > COINCIDENT)?;
    let foot = |at| {
        walls
            .near
            .nearest(at, COINCIDENT)
            .filter(|it| it.line == ring)
    };
    let (points, first, end) = (&walls.rings[ring], foot(left)?.side, foot(met)?.side);
    let missed = (1..=(end + points.len() - first) % points.len())
        .map(|k| points[(first + k) % points.len()].distance(side.from));
    let notch = 2.0 * by / (ways[0] + ways[1]).hypot();
    (missed.fold(0.0, f64::max) > DEEPEST_NOTCH * notch).then_some(Narrow {
        kind: Waste::Slot,
        at: left.midpoint(met),
        width,
    })
}

/// Runs the sides on to meet at each corner, so that a hexagon stays one. Either way the beam leaves
/// the corner sharp, so the arc stays wherever a mitre would stray far, or towards another wall.
fn mitred(mut sides: Vec<Side>, walls: &Walls, by: f64) -> Vec<Side> {
    let is_corner = |it: &Side| {
        (it.arc).is_some_and(|arc| arc.sweep < 0.0 && (arc.radius - by).abs() < SAME_CUT)
    };
    let (count, mut gone) = (sides.len(), vec![false; sides.len()]);
    for k in 0..count {
        let [before, corner, after] = around(&sides, k);
        if is_corner(&corner)
            && !is_corner(&before)
            && !is_corner(&after)
            && let Some(tip) = mitre([before, corner, after], walls, by)
        {
            sides[(k + count - 1) % count] = before.between(before.from, tip);
            sides[(k + 1) % count] = after.between(tip, after.to);
            gone[k] = true;
        }
    }
    let kept = sides.into_iter().zip(gone).filter(|it| !it.1);
    kept.map(|it| it.0).collect()
}

fn mitre([before, corner, after]: [Side; 3], walls: &Walls, by: f64) -> Option<Point> {
    // Newton's method: where their tangents cross. For two lines, that is it.
    let crossing = |near: [Point; 2]| {
        let ((a, along), (b, on)) = (before.abreast(near[0]), after.abreast(near[1]));
        a + along * ((b - a).cross(on) / along.cross(on))
    };
    let is_on_both = |&tip: &Point| {
        let is_on = |side: Side| side.abreast(tip).0.distance(tip) < SAME_CUT / 100.0;
        is_on(before) && is_on(after)
    };
    let middle = corner.from.midpoint(corner.to);
    if corner.from.distance(corner.to) < CUT_SAG.min(by / 10.0) {
        return Some(middle);
    }
    let first = crossing([corner.from, corner.to]);
    let mut tips = std::iter::successors(Some(first), |&tip| Some(crossing([tip; 2]))).take(8);
    let tip = tips.find(is_on_both)?;
    let is_ahead = (tip - corner.from).dot(corner.abreast(corner.from).1) > 0.0
        && (corner.to - tip).dot(corner.abreast(corner.to).1) > 0.0;
    let reach = |at: Point| corner.arc.map_or(0.0, |arc| at.distance(arc.centre));
    // Nearer to its own corner than to any other wall, it can cross no other cut either.
    let is_clear = || {
        let added = [
            before.between(corner.from, tip),
            after.between(tip, corner.to),
        ];
        let points = [flattened(&added), vec![corner.to]].concat();
        let is_free = |at| !walls.near.reaches(at, reach(at) - 2.0 * CUT_SAG);
        polyline::walk(&points, false, by / 8.0).all(is_free)
    };
    let is_slight = reach(tip) < by + CUT_SAG;
    (is_ahead && reach(tip) < MITRE_LIMIT * by && (is_slight || is_clear())).then_some(tip)
}

/// Makes one of each two sides that carry on along one line or circle.
fn merged(mut sides: Vec<Side>) -> Vec<Side> {
    let is_straight = |side: &Side, to: Point| {
        let foot = side.between(side.from, to).abreast(side.to).0;
        foot.distance(side.to) < SAME_CUT && (side.to - side.from).dot(to - side.to) > 0.0
    };
    let join = |next: &mut Side, side: &mut Side| match (side.arc, next.arc) {
        (Some(arc), Some(more)) if arc.centre.distance(more.centre) < SAME_CUT => {
            let sweep = arc.sweep + more.sweep;
            (side.to, side.arc) = (next.to, Some(Arc { sweep, ..arc }));
            true
        }
        (None, None) if is_straight(side, next.to) => {
            side.to = next.to;
            true
        }
        _ => false,
    };
    sides.dedup_by(join);
    if let [first, .., last] = &mut sides[..]
        && join(first, last)
    {
        sides.remove(0);
    }
    sides
}

#[cfg(test)]
mod tests;
