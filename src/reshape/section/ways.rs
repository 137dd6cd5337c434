//! Gives cut faces that touch different ways to be hatched.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::Caps;
use crate::base::geom::Extent;
use crate::base::geom::tolerance::NEIGHBOURING;
use crate::base::order::{rank, sort_by_key};
use crate::scene::Scene;

/// Outlines are sampled more coarsely if they would need more points than this.
const MOST_SAMPLES: f64 = 200_000.0;
/// In degrees from the style's direction, the best first.
const TURNS: [f64; 6] = [0.0, 90.0, 30.0, 120.0, 60.0, 150.0];
/// In degrees: hatchings that are nearer than any two of those look alike.
const ALIKE: f64 = 29.0;
/// More faces than this in one place cannot all differ anyway.
const CROWD: usize = 2 * TURNS.len();

/// How the lines on a cut face lie.
#[derive(Clone, Copy)]
pub(crate) struct Way {
    pub degrees: f64,
    /// A rule gives the angle, so it is not turned.
    pub is_given: bool,
    pub is_crossed: bool,
    /// Its lines lie between those of a neighbour with the same angle.
    pub is_staggered: bool,
}

impl Way {
    fn is_like(self, other: Self) -> bool {
        let period = if self.is_crossed && other.is_crossed {
            90.0
        } else {
            180.0
        };
        (self.degrees - other.degrees + ALIKE).rem_euclid(period) < 2.0 * ALIKE
            && self.is_staggered == other.is_staggered
    }
}

/// Settles the way of each of these cut objects. After those with a rule, the largest faces choose
/// first, and so get the style's own angle.
pub(crate) fn ways(scene: &Scene, asked: BTreeMap<u32, Way>) -> BTreeMap<u32, Way> {
    let with_cut =
        |(index, way)| Some((index, way, scene.objects[index as usize].mesh.cut.as_ref()?));
    let mut order = Vec::from_iter(asked.into_iter().filter_map(with_cut));
    sort_by_key(&mut order, |(_, way, cut)| (!way.is_given, rank(-cut.area)));
    let mut ways = BTreeMap::<u32, Way>::new();
    for (index, way, cut) in order {
        let taken = || cut.neighbours.iter().filter_map(|it| ways.get(it));
        let choices = match way.is_given {
            true => Vec::from([false, true].map(|is_staggered| Way {
                is_staggered,
                ..way
            })),
            false => Vec::from(TURNS.map(|turn| Way {
                degrees: way.degrees + turn,
                ..way
            })),
        };
        let clashes = |own: &Way| {
            // One that can turn keeps clear of an angle, wherever its lines lie.
            let is_like = |it: &&Way| {
                own.is_like(Way {
                    is_staggered: it.is_staggered && own.is_given,
                    ..**it
                })
            };
            taken().filter(is_like).count()
        };
        let best = choices.into_iter().min_by_key(clashes);
        ways.insert(index, best.unwrap_or(way));
    }
    ways
}

/// For the caps of each object, the objects whose outlines pass through one cell of a grid with
/// its own.
pub(super) fn neighbours(caps: &[(u32, &Caps)]) -> Vec<BTreeSet<u32>> {
    let mut neighbours = vec![BTreeSet::new(); caps.len()];
    let sides = || caps.iter().flat_map(|it| &it.1.outline);
    let extent = Extent::around(sides().flatten().copied());
    let length: f64 = sides().map(|[a, b]| a.distance(*b)).sum();
    let step = (extent.diagonal() * NEIGHBOURING).max(length / MOST_SAMPLES);
    if caps.len() < 2 || !step.is_normal() {
        return neighbours;
    }
    let mut cells = Vec::new();
    for (index, (_, caps)) in caps.iter().enumerate() {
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
                neighbours[index].insert(caps[other].0);
                neighbours[other].insert(caps[index].0);
            }
        }
    }
    neighbours
}
