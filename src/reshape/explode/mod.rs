//! Moves the parts of an assembly apart.
//!
//! Each level of the node tree is taken apart as a fitter would, always removing what can slide
//! free, and then laid out in the reverse order: each unit moves along its way until it is clear of
//! those before it.

mod blocking;
mod order;
mod spread;
mod unit;

use std::collections::HashMap;

use glam::DVec3;

use crate::base::diagnostic::diagnostic;
use crate::base::geom::Extent;
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::scene::{Scene, Trail};
use unit::Unit;

/// The share of the model's size by which parts clear each other in a whole explosion.
const CLEARANCE: f64 = 0.05;
/// Sub-assemblies that lie deeper than this come apart with their parent.
const DEEPEST: u32 = 5;

/// Moves the parts alike in all frames of a drawing or sequence.
pub(crate) struct Explosion {
    /// By node, and by number among that node's objects.
    moves: HashMap<(u32, u32), Move>,
}

#[derive(Clone, Copy, Default)]
struct Move {
    offset: DVec3,
    /// The part of that along its own way, and not with what it sits on.
    own: DVec3,
}

impl Explosion {
    /// `None` for a factor of 0.
    pub fn new(scene: &Scene, factor: f64) -> Option<Self> {
        if factor == 0.0 {
            return None;
        }
        // One more than there are nodes, for the scene itself.
        let root = scene.nodes.len();
        let parent = |node: usize| scene.nodes[node].parent.map_or(root, |it| it as usize);
        let (mut units, mut whole) = (vec![Vec::new(); root + 1], Extent::EMPTY);
        let objects = scene.objects.iter().enumerate();
        for unit in parallel::flat_map(objects, |(index, it)| Unit::of(index, it)) {
            whole = whole.union(unit.assembled);
            units[scene.objects[unit.members[0]].node as usize].push(unit);
        }
        let mut branches: Vec<usize> = units.iter().map(Vec::len).collect();
        for node in (0..root).rev() {
            branches[parent(node)] += usize::from(branches[node] > 0);
        }
        let mut depths = vec![0; root + 1];
        for node in 0..root {
            depths[node] = depths[parent(node)] + u32::from(branches[parent(node)] > 1);
        }

        let mut moves = vec![Move::default(); scene.objects.len()];
        for node in (0..root).rev().chain([root]) {
            let mut level = std::mem::take(&mut units[node]);
            if level.len() > 1 && depths[node] <= DEEPEST {
                sort_by_key(&mut level, |unit| unit.members[0]);
                let steps = order::take_apart(scene, &level);
                let found = spread::spread(&level, &steps, CLEARANCE * whole.diagonal());
                let share = share(factor, depths[node]);
                for (unit, found) in level.iter().zip(&found) {
                    (unit.members.iter()).for_each(|&it| moves[it].offset += found.offset * share);
                    moves[unit.members[0]].own += found.own * share;
                }
                level = vec![Unit::joined(level, steps[steps.len() - 1].unit, &found)];
            }
            if node < root {
                // The shorter list is the one that is copied, however deep the tree is.
                let above = &mut units[parent(node)];
                if above.len() < level.len() {
                    std::mem::swap(above, &mut level);
                }
                above.extend(level);
            }
        }
        let moves = keys(scene)
            .zip(moves)
            .filter(|it| it.1.offset != DVec3::ZERO);
        Some(Self {
            moves: moves.collect(),
        })
    }

    pub fn apply(&self, scene: &Scene) -> Scene {
        let mut exploded = scene.clone();
        for ((index, object), key) in (0..).zip(&mut exploded.objects).zip(keys(scene)) {
            let Some(&Move { offset, own }) = self.moves.get(&key) else {
                continue;
            };
            let centre = object.mesh.bounds().centre().as_dvec3();
            let centre = object.to_world.transform_vector3(centre);
            object.to_world.translation += offset;
            if own != DVec3::ZERO {
                let (object, ends) = (index, [centre, centre - own]);
                exploded.trails.push(Trail { object, ends });
            }
        }
        if self.moves.is_empty() {
            exploded.notes.push(diagnostic!(NoEffect:
                Explode " moves nothing: the model is one object, or its objects are apart already"
            ));
        }
        exploded
    }
}

/// How far a level has come apart. The first starts at once, the second at a half, the third at
/// three quarters, and all are done at 1.
fn share(factor: f64, depth: u32) -> f64 {
    let span = 0.5_f64.powi(depth as i32);
    (1.0 - (1.0 - factor) / span).clamp(0.0, factor)
}

/// What tells each object from the others, even in a frame that hides some.
fn keys(scene: &Scene) -> impl Iterator<Item = (u32, u32)> {
    let nodes = scene.objects.chunk_by(|a, b| a.node == b.node);
    nodes.flat_map(|objects| objects.iter().map(|object| object.node).zip(0..))
}
