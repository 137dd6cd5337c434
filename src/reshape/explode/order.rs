//! The order in which units come off, and the way that each goes.

use std::collections::BTreeSet;

use glam::DVec3;

use super::blocking::blocking;
use super::unit::Unit;
use crate::base::geom::Extents;
use crate::base::order::{sort_by_key, sort_by_value};
use crate::base::parallel;
use crate::scene::Scene;

/// The share of its size within which a unit's box has its neighbours.
const NEAR: f64 = 0.01;
/// In a heap, each unit looks at only so many others, and takes only so many larger ones as
/// neighbours. That keeps the work in step with their number.
const MOST_SEEN: usize = 256;
const MOST_NEIGHBOURS: usize = 12;
/// Where nothing else decides, a unit goes up, or else towards the front view.
const RATHER: DVec3 = DVec3::new(0.2, 1.0, 0.5);

/// One unit comes off.
pub(super) struct Step {
    pub unit: usize,
    pub way: DVec3,
    /// Its neighbours that are still there.
    pub rest: Vec<usize>,
    /// The one of those that it sat on or in, and so follows.
    pub host: Option<usize>,
}

/// What is in one unit's way. Way 2k is along its axis k, and way 2k + 1 against it.
struct Hold {
    /// Each neighbour, in order, with how much it blocks each way.
    neighbours: Vec<(usize, Vec<f64>)>,
    /// For each way, how many of those that are still there block it, and how much in all.
    blocked: Vec<(u32, f64)>,
}

/// How readily a unit comes off, the readiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ease {
    /// It lifts off a seat.
    Lifts,
    Slides,
    /// It has to pass through something, as a screw through its thread: how much, in hundredths.
    Forced(u32),
}

/// Of the units that come off most readily, the smallest is always next. The largest stays,
/// and is last.
pub(super) fn take_apart(scene: &Scene, units: &[Unit]) -> Vec<Step> {
    let mut by_size: Vec<usize> = (0..units.len()).rev().collect();
    sort_by_value(&mut by_size, |&unit| units[unit].bulk() as f32);
    let mut ranks = vec![0; units.len()];
    (by_size.iter().zip(0..)).for_each(|(&unit, rank)| ranks[unit] = rank);
    let base = by_size[units.len() - 1];

    let hold = |(index, near): (usize, Vec<usize>)| {
        let unit = &units[index];
        let axes = if index == base { &[] } else { &unit.axes[..] };
        let shares = |other: usize| {
            let along = |&axis: &DVec3| blocking(scene, unit, &units[other], axis);
            (other, axes.iter().flat_map(along).collect())
        };
        Hold::new(parallel::map(near, shares), 2 * axes.len())
    };
    let mut holds = parallel::map(neighbours(units, &ranks).into_iter().enumerate(), hold);
    let key = |holds: &[Hold], unit: usize| (holds[unit].ease(), ranks[unit]);
    let movable = (0..units.len()).filter(|&unit| unit != base);
    let mut queue: BTreeSet<_> = movable.map(|unit| key(&holds, unit)).collect();

    let (mut steps, mut times) = (Vec::new(), vec![usize::MAX; units.len()]);
    while let Some((_, rank)) = queue.pop_first() {
        let unit = by_size[rank];
        times[unit] = steps.len();
        let outwards = units[unit].assembled.centre() - units[base].assembled.centre();
        let outwards = outwards / units[base].assembled.diagonal();
        steps.push((unit, holds[unit].best_way(&units[unit], outwards)));
        for other in Vec::from_iter(holds[unit].neighbours.iter().map(|it| it.0)) {
            if queue.remove(&key(&holds, other)) {
                holds[other].release(unit);
                queue.insert(key(&holds, other));
            }
        }
    }
    steps.push((base, 0));
    let step = |(unit, way): (usize, usize)| {
        let neighbours = holds[unit].neighbours.iter();
        let rest = neighbours.filter(|it| times[it.0] > times[unit]);
        let holding = rest.clone().filter(|it| it.1.iter().any(|&it| it > 0.0));
        let host = holding.min_by_key(|(other, shares)| (shares[way ^ 1] == 0.0, times[*other]));
        Step {
            unit,
            way: direction(&units[unit], way),
            host: host.map(|it| it.0),
            rest: rest.map(|it| it.0).collect(),
        }
    };
    steps.into_iter().map(step).collect()
}

fn direction(unit: &Unit, way: usize) -> DVec3 {
    unit.axes[way / 2] * [1.0, -1.0][way % 2]
}

/// For each unit, in order, those whose boxes touch its own.
fn neighbours(units: &[Unit], ranks: &[usize]) -> Vec<Vec<usize>> {
    let boxes = Extents::new(units.iter().map(|it| it.assembled).enumerate());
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
    let larger = parallel::map(units.iter().enumerate(), larger);
    let mut all = larger.clone();
    for (index, others) in larger.into_iter().enumerate() {
        others.into_iter().for_each(|other| all[other].push(index));
    }
    all.iter_mut().for_each(|near| near.sort_unstable());
    all
}

impl Hold {
    fn new(neighbours: Vec<(usize, Vec<f64>)>, ways: usize) -> Self {
        let blocked = |way: usize| {
            let shares = neighbours.iter().map(|it| it.1[way]).filter(|&it| it > 0.0);
            shares.fold((0, 0.0), |(count, sum), share| (count + 1, sum + share))
        };
        Self {
            blocked: (0..ways).map(blocked).collect(),
            neighbours,
        }
    }

    fn release(&mut self, gone: usize) {
        if let Ok(index) = self.neighbours.binary_search_by_key(&gone, |it| it.0) {
            for ((count, sum), &share) in self.blocked.iter_mut().zip(&self.neighbours[index].1) {
                *count -= u32::from(share > 0.0);
                *sum = if *count == 0 { 0.0 } else { *sum - share };
            }
        }
    }

    fn ease_of(&self, way: usize) -> Ease {
        match (self.blocked[way], self.blocked[way ^ 1]) {
            ((0, _), (0, _)) => Ease::Slides,
            ((0, _), _) => Ease::Lifts,
            ((_, share), _) => Ease::Forced((100.0 * share) as u32),
        }
    }

    fn ease(&self) -> Ease {
        let each = (0..self.blocked.len()).map(|way| self.ease_of(way));
        each.min().unwrap_or(Ease::Slides)
    }

    /// Of its readiest ways: along its spindle, off its largest seat, and away from the base.
    fn best_way(&self, unit: &Unit, outwards: DVec3) -> usize {
        let most = self.blocked.iter().map(|it| it.1).fold(0.0, f64::max);
        let merit = |&way: &usize| {
            // In coarse steps, so that rounding decides nothing.
            let seat = (4.0 * self.blocked[way ^ 1].1 / most).round() as i32;
            let [out, rather] =
                [outwards, RATHER].map(|it| (100.0 * it.dot(direction(unit, way))).round() as i64);
            (unit.is_turned && way < 2, seat, out, rather)
        };
        let ease = self.ease();
        let readiest = (0..self.blocked.len()).filter(|&way| self.ease_of(way) == ease);
        readiest.max_by_key(merit).unwrap_or(0)
    }
}
