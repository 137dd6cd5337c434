//! How far each unit goes.

use glam::DVec3;

use super::order::Step;
use super::unit::{Move, Unit, exit};
use crate::base::geom::tolerance::SLIGHT;
use crate::base::geom::{Extent, Extents};

/// A unit that has passed so many others and is still not clear goes beyond them all.
const MOST_PASSED: usize = 48;

/// Puts the units back in the reverse order, each as near as leaves a `gap` between their boxes.
/// Those with no step are there from the start, where a rule has them or where they were.
pub(super) fn spread(units: &mut [Unit], steps: &[Step], gap: f64) {
    let ruled = |it: &Unit| {
        it.shift.map(|offset| Move {
            offset,
            own: offset,
        })
    };
    let mut moves = Vec::from_iter(units.iter().map(|it| ruled(it).unwrap_or_default()));
    let mut is_fixed = vec![true; units.len()];
    steps.iter().for_each(|it| is_fixed[it.unit] = false);
    let fixed = (0..units.len()).filter(|&it| is_fixed[it]);
    let fixed = fixed.map(|it| (it, units[it].apart.moved(moves[it].offset)));
    let mut all = (fixed.clone().map(|it| it.1)).fold(Extent::EMPTY, Extent::union);
    let mut placed = Extents::new(fixed);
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
        let distance = distance.min(step.most);
        let (offset, own) = (aside + way * distance, way * distance);
        moves[step.unit] = Move { offset, own };
        let there = unit.apart.moved(offset);
        all = all.union(there);
        placed.insert(step.unit, there);
    }
    (units.iter_mut().zip(moves)).for_each(|(unit, found)| unit.moved = found);
}
