//! Finds the middle of what is long and thin: a painted line has two edges, and a groove with a flat
//! floor two hollows, but each is one stroke.

use crate::base::order::Extremes;
use crate::base::parallel;
use crate::raster::crest::{Chain, Crest, Crests, link};

/// A chain ends where it has faded to this share of its start, or it would wander off in the grain.
const FADED: f32 = 0.22;
/// In samples: anything wider is a band, and gets both its edges.
const WIDEST: f32 = 8.5;
/// The cosine within which two sides are parallel.
const PARALLEL: f32 = 0.9;
/// Of two gaps between edges, the dark one is the line unless the light one is this much narrower.
const DARK_FIRST: f32 = 1.5;
/// The blur makes the finest line seem this wide, and such a one need be no longer than this.
const FINEST: f32 = 3.0;
const SHORTEST: f32 = 7.0;
/// A wider one must be longer by this much for each sample of its width, or it is the stem of a
/// letter, which reads better in outline.
const SLENDER: f32 = 24.0;

/// The chains along middles, and those of the crests that are not the sides of any.
pub fn chains(crests: &Crests) -> Vec<Chain> {
    let all = &crests.all;
    let facing = parallel::map(all, |it| facing(crests, it));
    let middle = |(own, other): (&Crest, &Option<usize>)| {
        let (index, other) = ((*other)?, &all[(*other)?]);
        let (across, back) = (other.at - own.at, all[facing[index]?].at - other.at);
        let towards = own.normal * own.normal.dot(across).signum();
        let normal = (towards + other.normal * other.normal.dot(across).signum()).normalize();
        (across.dot(back) < 0.0).then(|| Crest {
            at: own.at.midpoint(other.at),
            normal,
            strength: own.strength.midpoint(other.strength),
            step: glam::Vec4::ZERO,
            ridge: own.ridge + own.step * own.normal.dot(across).signum(),
            width: across.dot(normal),
            ..*own
        })
    };
    let middles: Vec<_> = all.iter().zip(&facing).map(middle).collect();

    let distinct = Crests::new(middles.iter().flatten().copied(), crests.size());
    let mut lines = link(&distinct, vec![false; distinct.all.len()], FADED);
    lines.retain(|line| {
        let excess = line.mean(|it| it.width - FINEST * it.softness.min(1.5));
        line.length() > SHORTEST + SLENDER * excess.max(0.0)
    });

    let mut is_drawn = vec![false; distinct.all.len()];
    let drawn = lines.iter().flat_map(|line| &line.indices);
    drawn.for_each(|&index| is_drawn[index] = true);
    let is_side = |middle: &Option<Crest>| {
        middle.is_some_and(|middle| distinct.near(middle.at, 1).any(|index| is_drawn[index]))
    };
    lines.extend(link(crests, middles.iter().map(is_side).collect(), FADED));
    lines
}

/// The crest that makes the narrowest line with this one, if any does.
fn facing(crests: &Crests, own: &Crest) -> Option<usize> {
    let across = |sign: f32| {
        let way = own.normal * sign;
        let places = (1..=WIDEST as usize)
            .step_by(2)
            .map(|k| own.at + way * (k + 1) as f32);
        let ahead = |&index: &usize| {
            let offset = crests.all[index].at - own.at;
            let is_strong = crests.all[index].strength > own.strength / 2.5;
            is_strong && offset.dot(way) > 1.2 && offset.perp_dot(way).abs() < 0.8
        };
        let index = places.flat_map(|at| crests.near(at, 1)).find(ahead)?;
        let other = &crests.all[index];
        let (width, turn) = ((other.at - own.at).dot(way), other.normal.dot(own.normal));
        let mirrors = own.ridge.dot(other.ridge) - own.step.dot(other.step) * turn.signum();
        let is_light = own.step.x * sign > 0.0;
        let fits = turn.abs() > PARALLEL && mirrors > 0.7 && own.strength > other.strength / 2.5;
        (fits && width < WIDEST).then_some((width * if is_light { DARK_FIRST } else { 1.0 }, index))
    };
    let both = [1.0, -1.0].into_iter().filter_map(across);
    both.least_by(|it| it.0).map(|it| it.1)
}
