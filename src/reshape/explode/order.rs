//! The order in which units come off, and the way that each goes.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use glam::DVec3;

use super::blocking::{FACETS, blocking};
use super::hold::{Ease, Hold};
use super::neighbours::{MOST_NEIGHBOURS, MOST_SEEN, ranks};
use super::unit::{SAME_AXIS, Unit, base, exit};
use crate::base::geom::Extents;
use crate::base::order::{rank, sort_by_key};
use crate::scene::Scene;

/// In a heap, a unit waits only so many times.
const MOST_WAITS: u8 = 16;

/// One unit comes off, by itself and not by a rule.
pub(super) struct Step {
    pub unit: usize,
    pub way: DVec3,
    /// Its neighbours that are still there, and what has waited for it.
    pub rest: Vec<usize>,
    /// The one of those that it sat on or in, and so follows. It prefers a larger one to a pin.
    pub host: Option<usize>,
    /// How far it can go before it would pass through a unit that a rule has moved ahead of it.
    pub most: f64,
}

struct Fitter<'a> {
    scene: &'a Scene,
    units: &'a [Unit],
    base: &'a Unit,
    boxes: Extents,
    ranks: Vec<usize>,
    holds: Vec<Hold>,
    stays: Vec<bool>,
    /// When each came off, if it has.
    times: Vec<usize>,
    /// For each, those that it lies over, and whether it has to wait itself.
    covered: Vec<Vec<usize>>,
    waits: Vec<bool>,
}

/// Of the units that come off most readily, the smallest is always next. The largest stays.
pub(super) fn take_apart(scene: &Scene, units: &[Unit]) -> Vec<Step> {
    let Some(mut fitter) = Fitter::new(scene, units) else {
        return Vec::new();
    };
    let movable = (0..units.len()).filter(|&it| !fitter.stays[it]);
    let mut queue: BTreeSet<_> = movable.map(|unit| fitter.key(unit)).collect();
    let (mut gone, mut patience) = (Vec::new(), vec![MOST_WAITS; units.len()]);
    while let Some((.., unit)) = queue.pop_first() {
        let (way, lid) = fitter.way(unit);
        if let Some(lid) = lid.filter(|_| !fitter.waits[unit] && patience[unit] > 0) {
            (fitter.waits[unit], patience[unit]) = (true, patience[unit] - 1);
            fitter.covered[lid].push(unit);
            queue.insert(fitter.key(unit));
            continue;
        }
        fitter.times[unit] = gone.len();
        gone.push((unit, way));
        for other in [fitter.rest(unit), fitter.covered[unit].clone()].concat() {
            if queue.remove(&fitter.key(other)) {
                fitter.holds[other].release(unit);
                fitter.waits[other] = false;
                queue.insert(fitter.key(other));
            }
        }
    }
    // For each that has gone, the farthest move that the rules leave it.
    let (mut steps, mut limits) = (Vec::new(), vec![None; units.len()]);
    for (unit, way) in gone {
        limits[unit] = units[unit].shift.or_else(|| {
            let step = fitter.step(unit, way, &limits);
            let limit = step.most.is_finite().then_some(step.way * step.most);
            steps.push(step);
            limit
        });
    }
    steps
}

impl<'a> Fitter<'a> {
    fn new(scene: &'a Scene, units: &'a [Unit]) -> Option<Self> {
        let (base, ranks, count) = (base(units)?, ranks(units), units.len());
        let is_held = |it: usize| it == base || units[it].shift == Some(DVec3::ZERO);
        let mut stays = Vec::from_iter((0..count).map(is_held));
        let holds = Hold::all(scene, units, &ranks, &stays);
        // What the held parts shut in stays with them. The base alone shuts in nothing.
        let mut shutting = Vec::from_iter((0..count).filter(|&it| it != base && stays[it]));
        while let Some(held) = shutting.pop() {
            for it in holds[held].neighbours.iter().map(|it| it.unit) {
                if !stays[it] && units[it].shift.is_none() && holds[it].is_trapped(&stays) {
                    stays[it] = true;
                    shutting.push(it);
                }
            }
        }
        Some(Self {
            scene,
            units,
            base: &units[base],
            boxes: Unit::boxes(units),
            ranks,
            holds,
            stays,
            times: vec![usize::MAX; count],
            covered: vec![Vec::new(); count],
            waits: vec![false; count],
        })
    }

    fn key(&self, unit: usize) -> (Ease, usize, usize) {
        let ease = self.holds[unit].ease(&self.units[unit]);
        let least = if self.waits[unit] {
            Ease::Detours
        } else {
            ease
        };
        (ease.max(least), self.ranks[unit], unit)
    }

    /// Its neighbours that were there when it came off, or that are there now.
    fn rest(&self, unit: usize) -> Vec<usize> {
        let neighbours = self.holds[unit].neighbours.iter().map(|it| it.unit);
        (neighbours.filter(|&it| self.times[it] >= self.times[unit])).collect()
    }

    /// The best of its ways, if possible one that does not end at what stays, and any lid on that.
    fn way(&self, unit: usize) -> (usize, Option<usize>) {
        let own = &self.units[unit];
        if own.shift.is_some() {
            return (0, None);
        }
        let outwards = own.assembled.centre() - self.base.assembled.centre();
        let ways = self.holds[unit].best_ways(own, outwards / self.base.assembled.diagonal());
        let mut each = ways.iter().map(|&way| (way, self.lid(unit, way)));
        let is_open = |it: &(usize, Option<usize>)| it.1.is_none_or(|lid| !self.stays[lid]);
        let best = each.next().unwrap_or_default();
        [best].into_iter().chain(each).find(is_open).unwrap_or(best)
    }

    /// What a unit would meet farther on, before it is out of its neighbours: one that stays, if
    /// any does, and else the largest.
    fn lid(&self, unit: usize, way: usize) -> Option<usize> {
        let (own, along) = (&self.units[unit], self.units[unit].way(way));
        let leaving = |other: usize| exit(own.assembled, along, self.units[other].assembled);
        let length = (self.rest(unit).into_iter().filter_map(leaving)).fold(0.0, f64::max);
        let path = own.assembled.union(own.assembled.moved(along * length));
        let mut near = Vec::from_iter(self.boxes.meeting(path).take(MOST_SEEN));
        let is_known = |it| length <= own.stroke(along) && self.holds[unit].by(it).is_some();
        near.retain(|&it| it != unit && self.times[it] == usize::MAX && !is_known(it));
        sort_by_key(&mut near, |&it| Reverse((self.stays[it], self.ranks[it])));
        near.into_iter().take(MOST_NEIGHBOURS).find(|&other| {
            let at_once = self.holds[unit].by(other).map_or(0.0, |it| it.shares[way]);
            let [share, _] = blocking(
                self.scene,
                (own, DVec3::ZERO),
                &self.units[other],
                along,
                length,
            );
            share > at_once + FACETS
        })
    }

    fn step(&self, unit: usize, way: usize, limits: &[Option<DVec3>]) -> Step {
        let (mut rest, own) = (self.rest(unit), &self.units[unit]);
        let neighbours = rest.iter().filter_map(|&it| self.holds[unit].by(it));
        let holding = neighbours.filter(|it| it.shares.iter().any(|&it| it > 0.0));
        let host = holding.min_by_key(|it| {
            let is_slight = self.ranks[it.unit] < self.ranks[unit];
            let (is_seat, all) = (it.shares[way ^ 1] > 0.0, it.shares.iter().sum::<f64>());
            // Of those that are only beside it, the one that holds it most.
            let looseness = if is_seat { 0 } else { rank(-all) };
            (!is_seat, is_slight, looseness, self.times[it.unit])
        });
        rest.extend((self.covered[unit].iter()).filter(|&&it| self.times[it] > self.times[unit]));
        let ahead = self.holds[unit]
            .neighbours
            .iter()
            .filter(|it| it.shares[way] > 0.0);
        let in_line = |limit: DVec3| {
            Some(limit.dot(own.way(way))).filter(|&it| it > SAME_AXIS * limit.length())
        };
        Step {
            unit,
            way: own.way(way),
            most: ahead
                .filter_map(|it| in_line(limits[it.unit]?))
                .fold(f64::INFINITY, f64::min),
            host: host.map(|it| it.unit),
            rest,
        }
    }
}
