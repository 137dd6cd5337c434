//! Joins pieces of line end to end. The ends of piece `i` are numbered `2i` and `2i + 1`, and a way
//! through some pieces is told by the end at which it enters each.

use std::collections::HashMap;

use crate::base::order::sort_by_value;

const NONE: u32 = u32::MAX;

/// Which end runs on into which.
pub(crate) struct Joints {
    mates: Vec<u32>,
    /// Each piece is entered at its first end.
    is_directed: bool,
}

impl Joints {
    pub fn new(pieces: usize) -> Self {
        Self {
            mates: vec![NONE; 2 * pieces],
            is_directed: false,
        }
    }

    /// Takes the cheapest offers first, each a cost and two ends, where both ends are still free.
    pub fn cheapest(pieces: usize, mut offers: Vec<(f64, usize, usize)>) -> Self {
        let mut joints = Self::new(pieces);
        sort_by_value(&mut offers, |offer| offer.0);
        for (_, a, b) in offers {
            if a != b && joints.mate(a).or(joints.mate(b)).is_none() {
                joints.join(a, b);
            }
        }
        joints
    }

    /// Runs each piece on into one that starts where it stops, given a name for each of its ends.
    pub fn head_to_tail<K: Copy + Eq + std::hash::Hash>(ends: &[[K; 2]]) -> Self {
        let mut numbers = HashMap::new();
        let number = |&name: &K| {
            let next = numbers.len() as u32;
            *numbers.entry(name).or_insert(next)
        };
        let places = Vec::from_iter(ends.as_flattened().iter().map(number));
        let (mut starts, mut joints) = (
            Meeting::new(numbers.len(), &places, 2),
            Self::new(ends.len()),
        );
        for tail in (1..places.len()).step_by(2) {
            if let Some(head) = starts.take(places[tail] as usize) {
                joints.join(tail, head);
            }
        }
        Self {
            is_directed: true,
            ..joints
        }
    }

    pub fn join(&mut self, a: usize, b: usize) {
        (self.mates[a], self.mates[b]) = (b as u32, a as u32);
    }

    pub fn mate(&self, end: usize) -> Option<usize> {
        link(self.mates[end])
    }

    /// Visits each chain and says whether it closes: first those with a free end, then the loops.
    pub fn chains(&self, mut visit: impl FnMut(&[usize], bool)) {
        let ends = |step| (0..self.mates.len()).step_by(step);
        let free = ends(1 + usize::from(self.is_directed)).filter(|&end| self.mate(end).is_none());
        let (mut used, mut entries) = (vec![false; self.mates.len() / 2], Vec::new());
        for start in free.chain(ends(2)) {
            let mut next = Some(start);
            while let Some(end) = next.filter(|end| !std::mem::replace(&mut used[end / 2], true)) {
                entries.push(end);
                next = self.mate(end ^ 1);
            }
            if !entries.is_empty() {
                visit(&entries, next.is_some());
                entries.clear();
            }
        }
    }
}

/// For each junction, the ends that lie at it, the latest first.
pub(crate) struct Meeting {
    latest: Vec<u32>,
    earlier: Vec<u32>,
}

impl Meeting {
    /// `places` has the junction of each end, and every `step`th of them counts.
    pub fn new(junctions: usize, places: &[u32], step: usize) -> Self {
        let (mut latest, mut earlier) = (vec![NONE; junctions], vec![NONE; places.len()]);
        for end in (0..places.len()).step_by(step) {
            earlier[end] = std::mem::replace(&mut latest[places[end] as usize], end as u32);
        }
        Self { latest, earlier }
    }

    pub fn at(&self, junction: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(link(self.latest[junction]), |&end| link(self.earlier[end]))
    }

    fn take(&mut self, junction: usize) -> Option<usize> {
        link(self.latest[junction]).inspect(|&end| self.latest[junction] = self.earlier[end])
    }
}

/// Visits rings of pieces between numbered junctions, none of which touches itself. It walks on until
/// it meets its own path, and backs out of dead ends.
pub(crate) fn cycles(
    junctions: usize,
    pieces: &[[u32; 2]],
    is_directed: bool,
    mut visit: impl FnMut(&[usize]),
) {
    let places = pieces.as_flattened();
    let mut exits = Meeting::new(junctions, places, 1 + usize::from(is_directed));
    let (mut walked, mut path) = (vec![false; pieces.len()], Vec::<usize>::new());
    // For each junction that the path leaves, how far along it that is.
    let mut left = vec![NONE; junctions];
    for mut at in 0..junctions {
        loop {
            let Some(end) = exits.take(at) else {
                let Some(back) = path.pop() else { break };
                at = places[back] as usize;
                left[at] = NONE;
                continue;
            };
            if std::mem::replace(&mut walked[end / 2], true) {
                continue;
            }
            left[at] = path.len() as u32;
            path.push(end);
            at = places[end ^ 1] as usize;
            if let Some(first) = link(left[at]) {
                visit(&path[first..]);
                (path.drain(first..)).for_each(|end| left[places[end] as usize] = NONE);
            }
        }
    }
}

fn link(number: u32) -> Option<usize> {
    (number != NONE).then_some(number as usize)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(256))]

        #[test]
        fn closed_walks_come_apart_into_rings_that_have_each_step_once(
            walk in prop::collection::vec(0..6_u32, 1..30),
        ) {
            let count = walk.len();
            let pieces = Vec::from_iter((0..count).map(|k| [walk[k], walk[(k + 1) % count]]));
            let (mut cut, mut whole) = (Vec::new(), Vec::new());
            cycles(6, &pieces, true, |ring| cut.push(ring.to_vec()));
            Joints::head_to_tail(&pieces).chains(|ring, _| whole.push(ring.to_vec()));
            for rings in [cut, whole] {
                for ring in &rings {
                    for (end, next) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                        prop_assert_eq!(pieces[end / 2][1], pieces[next / 2][0]);
                    }
                }
                let mut entries = rings.concat();
                entries.sort_unstable();
                prop_assert!(entries.into_iter().eq((0..2 * count).step_by(2)));
            }
        }
    }
}
