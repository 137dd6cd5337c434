//! Which units are near enough to hold each other.

use super::unit::Unit;
use crate::base::order::{sort_by_key, sort_by_value};
use crate::base::parallel;

/// The share of its size within which a unit's box has its neighbours.
const NEAR: f64 = 0.01;
/// In a heap, each unit looks at only so many others, and takes only so many larger ones as
/// neighbours. That keeps the work in step with their number.
pub(super) const MOST_SEEN: usize = 256;
pub(super) const MOST_NEIGHBOURS: usize = 12;

/// For each unit, how many are smaller. Of equals, the first counts as the largest.
pub(super) fn ranks(units: &[Unit]) -> Vec<usize> {
    let mut by_size: Vec<usize> = (0..units.len()).rev().collect();
    sort_by_value(&mut by_size, |&unit| units[unit].bulk());
    let mut ranks = vec![0; units.len()];
    (by_size.iter().zip(0..)).for_each(|(&unit, rank)| ranks[unit] = rank);
    ranks
}

/// For each unit, the larger ones whose boxes touch its own.
pub(super) fn larger_neighbours(units: &[Unit], ranks: &[usize]) -> Vec<Vec<usize>> {
    let boxes = Unit::boxes(units);
    let larger = |(index, unit): (usize, &Unit)| {
        let reach = unit.assembled.grown(NEAR * unit.assembled.diagonal());
        let mut near = Vec::from_iter(boxes.meeting(reach).take(MOST_SEEN));
        near.retain(|&it| ranks[it] > ranks[index]);
        // Those next in size, which it sits on, and the largest, which hold them all.
        sort_by_key(&mut near, |&it| ranks[it]);
        if near.len() > MOST_NEIGHBOURS {
            near.drain(MOST_NEIGHBOURS / 2..near.len() - MOST_NEIGHBOURS / 2);
        }
        near
    };
    parallel::map(units.iter().enumerate(), larger)
}

/// For each unit, in order, all whose boxes touch its own.
pub(super) fn neighbours(units: &[Unit], ranks: &[usize]) -> Vec<Vec<usize>> {
    let larger = larger_neighbours(units, ranks);
    let mut all = larger.clone();
    for (index, others) in larger.into_iter().enumerate() {
        others.into_iter().for_each(|other| all[other].push(index));
    }
    all.iter_mut().for_each(|near| near.sort_unstable());
    all
}
