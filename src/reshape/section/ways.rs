//! Gives cut faces that touch different ways to be hatched.

use std::collections::BTreeSet;

use glam::DVec3;

use super::Caps;
use crate::base::geom::Extent;
use crate::base::geom::tolerance::NEIGHBOURING;
use crate::base::order::sort_by_value;
use crate::scene::Cut;

/// Outlines are sampled more coarsely if they would need more points than this.
const MOST_SAMPLES: f64 = 200_000.0;
/// More faces than this in one place cannot all differ anyway.
const CROWD: usize = 2 * Cut::WAYS.len();

/// The largest faces choose first, and so get the usual 45°.
pub(super) fn assign(caps: &[&Caps]) -> Vec<u8> {
    let neighbours = neighbours(caps);
    let mut order: Vec<usize> = (0..caps.len()).collect();
    sort_by_value(&mut order, |&it| -caps[it].area);
    let mut ways = vec![None; caps.len()];
    for index in order {
        let taken = || neighbours[index].iter().filter_map(|&it| ways[it]);
        let uses = |way: &u8| taken().filter(|it: &u8| it == way).count();
        ways[index] = (0..Cut::WAYS.len() as u8).min_by_key(uses);
    }
    ways.into_iter().flatten().collect()
}

/// For each, those whose outlines pass through one cell of a grid with its own.
fn neighbours(caps: &[&Caps]) -> Vec<BTreeSet<usize>> {
    let mut neighbours = vec![BTreeSet::new(); caps.len()];
    let sides = || caps.iter().flat_map(|caps| &caps.outline);
    let extent = Extent::around(sides().flatten().copied());
    let length: f64 = sides().map(|[a, b]| a.distance(*b)).sum();
    let step = (extent.diagonal() * NEIGHBOURING).max(length / MOST_SAMPLES);
    if caps.len() < 2 || !step.is_normal() {
        return neighbours;
    }
    let mut cells = Vec::new();
    for (index, caps) in caps.iter().enumerate() {
        for [a, b] in &caps.outline {
            let count = (a.distance(*b) / step).ceil().max(1.0);
            for k in 0..=count as usize {
                // In cells of two steps, points within a step share one of the cells round them.
                let at = (a.lerp(*b, k as f64 / count) - extent.least) / step;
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
    for cell in cells.chunk_by(|a, b| a.0 == b.0) {
        for (k, &(_, index)) in cell.iter().enumerate() {
            for &(_, other) in cell[k + 1..].iter().take(CROWD) {
                neighbours[index].insert(other);
                neighbours[other].insert(index);
            }
        }
    }
    neighbours
}
