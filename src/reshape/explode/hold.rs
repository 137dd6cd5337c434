//! What is in each unit's way, as the others come off. Way 2k is along its axis k, and way 2k + 1
//! against it.

use std::cmp::Reverse;

use glam::DVec3;

use super::blocking::shares;
use super::neighbours::neighbours;
use super::unit::Unit;
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::scene::Scene;

/// Where nothing else decides, a unit goes up, or else towards the front view.
const RATHER: DVec3 = DVec3::new(0.2, 1.0, 0.5);
/// Within this factor, two ways pass through as much of something.
const AS_LITTLE: f64 = 1.1;
/// A turned unit passes through so much more along its spindle, rather than go sideways.
const SIDEWAYS: f64 = 4.0;

pub(super) struct Hold {
    /// In order.
    pub neighbours: Vec<Neighbour>,
    /// For each way, those of all the neighbours that are still there.
    bars: Vec<Bar>,
}

pub(super) struct Neighbour {
    pub unit: usize,
    /// For each way.
    pub shares: Vec<f64>,
    bars: Vec<Bar>,
}

/// How much is in one way, in hundredths of an outline.
#[derive(Clone, Copy, Default)]
struct Bar {
    solid: u32,
    /// What no order would clear, such as a thread that overlaps its bolt.
    thread: u32,
}

/// How readily a unit comes off, the readiest first. The numbers are those of a [`Bar`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ease {
    /// It lifts off a seat.
    Lifts,
    Slides,
    Unscrews(u32),
    /// It is free, but would have to go round something farther on.
    Detours,
    Forced(u32),
}

impl Neighbour {
    /// Whether it blocks every way, as a thread or a one-piece case does.
    fn locks(&self) -> bool {
        self.shares.iter().all(|&it| it > 0.0)
    }

    /// Where the two are locked, the ways in which the unit passes through least are its thread.
    fn bars(&self, unit: &Unit, is_locked: bool) -> Vec<Bar> {
        let through = |way: usize| {
            let bias = if unit.is_turned && way >= 2 {
                SIDEWAYS
            } else {
                1.0
            };
            self.shares[way] * unit.outline(unit.way(way)) * bias
        };
        let ways = 0..self.shares.len();
        let least = ways.clone().map(through).fold(f64::INFINITY, f64::min);
        let bar = |way: usize| {
            let share = (100.0 * self.shares[way]) as u32;
            let thread = share * u32::from(is_locked && through(way) <= AS_LITTLE * least);
            Bar {
                solid: share - thread,
                thread,
            }
        };
        ways.map(bar).collect()
    }
}

impl Hold {
    /// One for each unit. Those that stay have no ways.
    pub fn all(scene: &Scene, units: &[Unit], ranks: &[usize], stays: &[bool]) -> Vec<Self> {
        let hold = |(own, near): (usize, Vec<usize>)| {
            let axes = if stays[own] {
                &[]
            } else {
                &units[own].axes[..]
            };
            let neighbour = |unit: usize| Neighbour {
                unit,
                shares: shares(scene, &units[own], &units[unit], axes),
                bars: Vec::new(),
            };
            Self {
                neighbours: parallel::map(near, neighbour),
                bars: vec![Bar::default(); 2 * axes.len()],
            }
        };
        let mut holds = parallel::map(neighbours(units, ranks).into_iter().enumerate(), hold);
        for (own, unit) in units.iter().enumerate() {
            for index in 0..holds[own].neighbours.len() {
                let it = &holds[own].neighbours[index];
                let is_locked = it.locks() && holds[it.unit].by(own).is_some_and(Neighbour::locks);
                let bars = match unit.shift {
                    // A rule has its way, and waits only for what comes off by itself.
                    Some(_) if stays[it.unit] || units[it.unit].shift.is_some() => Vec::new(),
                    shift => it.bars(unit, is_locked && shift.is_none()),
                };
                for (sum, bar) in holds[own].bars.iter_mut().zip(&bars) {
                    (sum.solid, sum.thread) = (sum.solid + bar.solid, sum.thread + bar.thread);
                }
                holds[own].neighbours[index].bars = bars;
            }
        }
        holds
    }

    fn index(&self, unit: usize) -> Option<usize> {
        (self.neighbours.binary_search_by_key(&unit, |it| it.unit)).ok()
    }

    pub fn by(&self, unit: usize) -> Option<&Neighbour> {
        Some(&self.neighbours[self.index(unit)?])
    }

    pub fn release(&mut self, gone: usize) {
        let bars = self
            .index(gone)
            .map(|it| std::mem::take(&mut self.neighbours[it].bars));
        for (sum, bar) in self.bars.iter_mut().zip(bars.unwrap_or_default()) {
            (sum.solid, sum.thread) = (sum.solid - bar.solid, sum.thread - bar.thread);
        }
    }

    /// Whether each way is barred by one of the units that stay.
    pub fn is_trapped(&self, stays: &[bool]) -> bool {
        let staying = || self.neighbours.iter().filter(|it| stays[it.unit]);
        (0..self.bars.len()).all(|way| staying().any(|it| it.bars[way].solid > 0))
    }

    fn ease_of(&self, way: usize) -> Ease {
        let Bar { solid, thread } = self.bars[way];
        match (solid, thread, self.bars[way ^ 1].solid) {
            (0, 0, 0) => Ease::Slides,
            (0, 0, _) => Ease::Lifts,
            (0, ..) => Ease::Unscrews(thread),
            _ => Ease::Forced(solid + thread),
        }
    }

    pub fn ease(&self, unit: &Unit) -> Ease {
        let mut each = (0..self.bars.len()).map(|way| self.ease_of(way));
        let ease = match unit.shift {
            Some(_) => each.next().map(|it| it.min(Ease::Forced(0))),
            None => each.min(),
        };
        ease.unwrap_or(Ease::Slides)
    }

    /// Its readiest ways, the best first: along its spindle, off its largest seat, and `outwards`.
    pub fn best_ways(&self, unit: &Unit, outwards: DVec3) -> Vec<usize> {
        let most = self.bars.iter().map(|it| it.solid).fold(1, u32::max);
        let merit = |&way: &usize| {
            // In coarse steps, so that rounding decides nothing.
            let seat = (4 * self.bars[way ^ 1].solid + most / 2) / most;
            let [out, rather] =
                [outwards, RATHER].map(|it| (100.0 * it.dot(unit.way(way))).round() as i64);
            Reverse((unit.is_turned && way < 2, seat, out, rather))
        };
        let (ease, ways) = (self.ease(unit), 0..self.bars.len());
        let mut readiest = Vec::from_iter(ways.filter(|&way| self.ease_of(way) == ease));
        sort_by_key(&mut readiest, merit);
        readiest
    }
}
