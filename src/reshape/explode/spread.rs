//! How far each unit goes.

use glam::DVec3;

use super::Move;
use super::order::Step;
use super::unit::Unit;
use crate::base::geom::tolerance::{PARALLEL_AXES, SLIGHT};
use crate::base::geom::{Extent, Extents};

/// A unit that has passed so many others and is still not clear goes beyond them all.
const MOST_PASSED: usize = 48;

/// Puts the units back in the reverse order, each as near as leaves a `gap` between their boxes.
pub(super) fn spread(units: &[Unit], steps: &[Step], gap: f64) -> Vec<Move> {
    let mut moves = vec![Move::default(); units.len()];
    let (mut placed, mut all) = (Extents::default(), Extent::EMPTY);
    for step in steps.iter().rev() {
        let (unit, way) = (&units[step.unit], step.way);
        let carried = step.host.map_or(DVec3::ZERO, |host| moves[host].offset);
        let aside = carried.reject_from_normalized(way);
        let start = unit.apart.moved(aside).grown(gap);
        let place = |other: usize| units[other].apart.moved(moves[other].offset);
        let passing = |other: usize| exit(start, way, place(other));

        let beyond_rest = step.rest.iter().copied().filter_map(passing);
        let mut distance = beyond_rest.fold(carried.dot(way).max(0.0), f64::max);
        for passed in 0..=MOST_PASSED {
            let offset = aside + way * distance;
            // A row of bolts that never touched stays a row, however close it is.
            let is_abreast = |other: usize| {
                moves[other].offset.distance(offset) < SLIGHT * gap
                    && offset != DVec3::ZERO
                    && !step.rest.contains(&other)
                    && unit.apart.intersection(units[other].apart).is_empty()
            };
            let room = unit.apart.moved(offset).grown(gap * (1.0 - SLIGHT));
            let near = placed.meeting(room).filter(|&it| !is_abreast(it));
            distance = match near.filter_map(passing).reduce(f64::max) {
                Some(_) if passed == MOST_PASSED => exit(start, way, all).unwrap_or(distance),
                Some(beyond) if beyond > distance => beyond,
                _ => break,
            };
        }
        let (offset, own) = (aside + way * distance, way * distance);
        moves[step.unit] = Move { offset, own };
        let there = unit.apart.moved(offset);
        all = all.union(there);
        placed.insert(step.unit, there);
    }
    moves
}

/// How far along its way a box leaves another behind, if it ever meets it.
fn exit(moving: Extent, way: DVec3, other: Extent) -> Option<f64> {
    let (mut enter, mut leave) = (f64::NEG_INFINITY, f64::INFINITY);
    for axis in 0..3 {
        let from = other.least[axis] - moving.most[axis];
        let to = other.most[axis] - moving.least[axis];
        if way[axis].abs() > PARALLEL_AXES {
            let (a, b) = (from / way[axis], to / way[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if from.max(-to) > -SLIGHT * (to - from) {
            return None;
        }
    }
    (enter < leave).then_some(leave)
}
