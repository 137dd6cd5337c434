//! Gives cut faces that touch different ways to be hatched.

use std::collections::BTreeSet;

use glam::DVec3;

use super::Caps;
use crate::base::geom::tolerance::NEIGHBOURING;
use crate::scene::Cut;

/// Outlines are sampled more coarsely if they would need more points than this.
const MOST_SAMPLES: f64 = 200_000.0;
/// More faces than this in one place cannot all differ anyway.
const CROWD: usize = 2 * Cut::WAYS.len();

/// The largest faces choose first, and so get the usual 45°.
pub(super) fn assign(caps: &[&Caps]) -> Vec<u8> {
    let mut neighbours = vec![Vec::new(); caps.len()];
    for [a, b] in touching(caps) {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let mut order: Vec<usize> = (0..caps.len()).collect();
    order.sort_by(|&a, &b| caps[b].area.total_cmp(&caps[a].area));
    let mut ways = vec![None; caps.len()];
    for index in order {
        let uses = |way| {
            (neighbours[index].iter())
                .filter(|&&it| ways[it] == Some(way))
                .count()
        };
        ways[index] = (0..Cut::WAYS.len() as u8).min_by_key(|&way| uses(way));
    }
    ways.into_iter().flatten().collect()
}

/// The pairs whose outlines pass through one cell of a grid.
fn touching(caps: &[&Caps]) -> BTreeSet<[usize; 2]> {
    let sides = || caps.iter().flat_map(|caps| &caps.outline);
    let least = sides().flatten().copied().fold(DVec3::INFINITY, DVec3::min);
    let most = sides()
        .flatten()
        .copied()
        .fold(DVec3::NEG_INFINITY, DVec3::max);
    let length: f64 = sides().map(|[a, b]| a.distance(*b)).sum();
    let step = (least.distance(most) * NEIGHBOURING).max(length / MOST_SAMPLES);
    if caps.len() < 2 || !step.is_normal() {
        return BTreeSet::new();
    }
    let mut cells = Vec::new();
    for (index, caps) in caps.iter().enumerate() {
        for [a, b] in &caps.outline {
            let count = (a.distance(*b) / step).ceil().max(1.0);
            for k in 0..=count as usize {
                // In cells of two steps, points within a step share one of the cells round them.
                let at = (a.lerp(*b, k as f64 / count) - least) / step;
                let cell = |at: DVec3| at.to_array().map(|it| (it / 2.0).floor() as i32);
                let [low, high] = [at - 0.5, at + 0.5].map(cell);
                for x in low[0]..=high[0] {
                    for y in low[1]..=high[1] {
                        cells.extend((low[2]..=high[2]).map(|z| ([x, y, z], index)));
                    }
                }
            }
        }
    }
    cells.sort_unstable();
    cells.dedup();
    let mut pairs = BTreeSet::new();
    for cell in cells.chunk_by(|a, b| a.0 == b.0) {
        for (k, a) in cell.iter().enumerate() {
            pairs.extend(cell[k + 1..].iter().take(CROWD).map(|b| [a.1, b.1]));
        }
    }
    pairs
}
