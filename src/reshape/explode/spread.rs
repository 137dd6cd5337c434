//! How far each unit goes.

use glam::DVec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{Envelope, RTree};

use super::Move;
use super::order::Step;
use super::unit::{Extent, Unit};
use crate::base::geom::tolerance::{PARALLEL_AXES, SLIGHT};

/// A unit that has passed so many others and is still not clear goes beyond them all.
const MOST_PASSED: usize = 48;

/// Puts the units back in the reverse order, each as near as leaves a `gap` between their boxes.
pub(super) fn spread(units: &[Unit], steps: &[Step], gap: f64) -> Vec<Move> {
    let mut moves = vec![Move::default(); units.len()];
    let (mut placed, mut all) = (
        RTree::<GeomWithData<Rectangle<[f64; 3]>, usize>>::new(),
        Extent::EMPTY,
    );
    for step in steps.iter().rev() {
        let (unit, way) = (&units[step.unit], step.way);
        let carried = step.host.map_or(DVec3::ZERO, |host| moves[host].offset);
        let aside = carried.reject_from_normalized(way);
        let start = unit.apart.moved(aside).grown(gap);
        let place = |other: usize| units[other].apart.moved(moves[other].offset);

        let passing = step
            .rest
            .iter()
            .filter_map(|&other| exit(start, way, place(other)));
        let mut distance = passing.fold(carried.dot(way).max(0.0), f64::max);
        for passed in 0.. {
            let offset = aside + way * distance;
            // A row of bolts that never touched stays a row, however close it is.
            let is_abreast = |other: usize| {
                moves[other].offset.distance(offset) < SLIGHT * gap
                    && offset != DVec3::ZERO
                    && !step.rest.contains(&other)
                    && !unit
                        .apart
                        .envelope()
                        .intersects(&units[other].apart.envelope())
            };
            let room = unit.apart.moved(offset).grown(gap * (1.0 - SLIGHT));
            let near = placed
                .locate_in_envelope_intersecting(room.envelope())
                .map(|it| it.data);
            let exits = near
                .filter(|&it| !is_abreast(it))
                .filter_map(|it| exit(start, way, place(it)));
            match exits.reduce(f64::max) {
                Some(_) if passed == MOST_PASSED => {
                    distance = exit(start, way, all).unwrap_or(distance)
                }
                Some(beyond) if beyond > distance => {
                    distance = beyond;
                    continue;
                }
                _ => {}
            }
            break;
        }
        let (offset, own) = (aside + way * distance, way * distance);
        moves[step.unit] = Move { offset, own };
        let there = unit.apart.moved(offset);
        all = all.union(there);
        placed.insert(GeomWithData::new(
            Rectangle::from_aabb(there.envelope()),
            step.unit,
        ));
    }
    moves
}

/// How far along its way a box leaves another behind, if it ever meets it.
fn exit(moving: Extent, way: DVec3, other: Extent) -> Option<f64> {
    let (mut enter, mut leave) = (f64::NEG_INFINITY, f64::INFINITY);
    for axis in 0..3 {
        let (from, to) = (
            other.least[axis] - moving.most[axis],
            other.most[axis] - moving.least[axis],
        );
        if way[axis].abs() > PARALLEL_AXES {
            let (a, b) = (from / way[axis], to / way[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if from.max(-to) > -SLIGHT * (to - from) {
            return None;
        }
    }
    (enter < leave).then_some(leave)
}
