//! Links crests into chains, and chains across the gaps at corners and crossings.

use glam::Vec2;

use super::points::{Crest, Crests};
use crate::base::geom::{Joints, Junctions};
use crate::base::order::sort_by_value;
use crate::raster::grid::as_point;

/// The cosine of the sharpest turn from one crest to the next.
const SHARPEST_TURN: f32 = 0.6;
const LEAST_LIKENESS: f32 = 0.4;
/// How many samples away the next crest is sought.
const REACH: usize = 2;
/// A crest this near to a chain is a part of it.
const BESIDE: f32 = 0.9;
/// Ends this near are joined round any corner, and ends that point at each other from this far.
const CORNER_GAP: f32 = 3.6;
const STRAIGHT_GAP: f32 = 7.0;
const STRAIGHT: f32 = 0.85;
/// So many crests give the direction of an end.
const ARM: usize = 5;
/// Ends whose strengths differ by more than this factor are not joined.
const UNLIKE: f32 = 4.5;

#[derive(Default)]
pub struct Chain {
    pub crests: Vec<Crest>,
    /// Their places among all crests.
    pub indices: Vec<usize>,
    pub closed: bool,
}

impl Chain {
    pub fn length(&self) -> f32 {
        length(self.crests.iter().map(|it| it.at))
    }

    pub fn mean(&self, of: impl Fn(&Crest) -> f32) -> f32 {
        self.crests.iter().map(of).sum::<f32>() / self.crests.len() as f32
    }
}

pub fn length(places: impl Iterator<Item = Vec2> + Clone) -> f32 {
    let steps = places.clone().zip(places.skip(1));
    steps.map(|(a, b)| a.distance(b)).sum()
}

/// Leaves out the crests that are `taken`. A chain ends where it has `faded` to that share of its start.
pub fn link(crests: &Crests, mut taken: Vec<bool>, faded: f32) -> Vec<Chain> {
    let all = &crests.all;
    let mut order = Vec::from_iter(0..all.len());
    sort_by_value(&mut order, |&it| -all[it].strength);
    let mut pieces = Vec::new();
    for start in order {
        if !std::mem::replace(&mut taken[start], true) {
            let mut piece = vec![start];
            for sign in [1.0, -1.0] {
                piece.reverse();
                let ahead = all[start].normal.perp() * sign;
                follow(
                    crests,
                    &mut taken,
                    &mut piece,
                    ahead,
                    faded * all[start].strength,
                );
            }
            if piece.len() > 2 {
                pieces.push(piece);
            }
        }
    }
    join(all, &pieces)
}

fn follow(
    crests: &Crests,
    taken: &mut [bool],
    piece: &mut Vec<usize>,
    mut ahead: Vec2,
    faintest: f32,
) {
    let all = &crests.all;
    let mut here = &all[piece[piece.len() - 1]];
    loop {
        let mut best = (f32::INFINITY, 0, 0.0);
        for index in crests.near(here.at, REACH).filter(|&index| !taken[index]) {
            let next = &all[index];
            let offset = next.at - here.at;
            let (along, aside) = (offset.dot(ahead), offset.perp_dot(ahead).abs());
            let turn = next.normal.dot(here.normal).abs();
            let cost = along + 2.0 * aside + 3.0 * (1.0 - turn);
            let fits = along > 0.3 && aside < along.min(1.4) + 0.1 && turn > SHARPEST_TURN;
            let is_alike = next.strength > faintest && here.likeness(next) > LEAST_LIKENESS;
            if fits && is_alike && cost < best.0 {
                best = (cost, index, along);
            }
        }
        let (cost, next, reach) = best;
        for index in crests.near(here.at, REACH) {
            let offset = all[index].at - here.at;
            taken[index] |= (-0.3..=reach).contains(&offset.dot(ahead))
                && offset.perp_dot(ahead).abs() < BESIDE;
        }
        if cost.is_infinite() {
            return;
        }
        piece.push(next);
        (taken[next], here) = (true, &all[next]);
        ahead = here.normal.perp() * here.normal.perp().dot(ahead).signum();
    }
}

/// Each piece has two ends, numbered twice its own number and one more.
fn join(all: &[Crest], pieces: &[Vec<usize>]) -> Vec<Chain> {
    let inwards = |end: usize, steps: usize| {
        let piece = &pieces[end / 2];
        let steps = steps.min(piece.len() - 1);
        &all[piece[[steps, piece.len() - 1 - steps][end % 2]]]
    };
    let ends = 0..2 * pieces.len();
    let outwards = |end| (inwards(end, 0).at - inwards(end, ARM).at).normalize_or_zero();
    let widest = all.iter().map(|crest| crest.width).fold(0.0, f32::max);
    let mut places = Junctions::new((STRAIGHT_GAP + 2.0 * widest).into(), ends.len());
    ends.clone()
        .for_each(|end| _ = places.add(as_point(inwards(end, 0).at)));
    let cost = |a: usize, b: usize| {
        let (from, to) = (inwards(a, 0), inwards(b, 0));
        let (gap, width) = (to.at - from.at, from.width.min(to.width));
        let (length, way) = (gap.length(), gap.normalize_or_zero());
        let aim = way.dot(outwards(a)).min(-way.dot(outwards(b)));
        let turn = -outwards(a).dot(outwards(b));
        let (near, far) = (inwards(a, 2), inwards(b, 2));
        let side = |crest: &Crest, way: Vec2| crest.step * way.perp_dot(crest.normal).signum();
        let likeness =
            side(near, outwards(a)).dot(side(far, -outwards(b))) + near.ridge.dot(far.ridge);
        let shortest = pieces[a / 2].len().min(pieces[b / 2].len()) as f32;
        let is_corner = length < CORNER_GAP + width && (aim > -0.3 || length < 1.5 && turn > -0.5);
        let is_straight = aim > STRAIGHT && length < STRAIGHT_GAP.min(shortest) + 2.0 * width;
        let ratio = near.strength.max(far.strength) / near.strength.min(far.strength);
        let is_loop = a / 2 != b / 2 || shortest > 6.0;
        ((is_corner || is_straight) && likeness > LEAST_LIKENESS && ratio < UNLIKE && is_loop)
            .then_some(length + (3.0 + 2.0 * width) * (1.0 - turn) + ratio)
    };
    let mut pairs = Vec::new();
    for a in ends {
        places.near(places.points[a], |b| {
            let b = b as usize;
            pairs.extend((a < b).then(|| Some((cost(a, b)?.into(), a, b))).flatten());
        });
    }
    let mut chains = Vec::new();
    Joints::cheapest(pieces.len(), pairs).chains(|entries, closed| {
        let mut indices = Vec::<usize>::new();
        for end in entries {
            match end % 2 {
                0 => indices.extend(&pieces[end / 2]),
                _ => indices.extend(pieces[end / 2].iter().rev()),
            }
        }
        let crests = indices.iter().map(|&index| all[index]).collect();
        chains.push(Chain {
            crests,
            indices,
            closed,
        });
    });
    chains
}
