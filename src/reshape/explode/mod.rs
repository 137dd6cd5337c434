//! Moves the parts of an assembly apart.
//!
//! Each level of the node tree is taken apart as a fitter would, always removing what can slide
//! free, and then laid out in the reverse order: each unit moves along its way until it is clear of
//! those before it.

mod blocking;
mod hold;
mod levels;
mod neighbours;
mod order;
mod spread;
mod unit;

use glam::DVec3;

use super::parts::Moving;
use crate::base::geom::Extent;
use crate::scene::Scene;
pub(super) use unit::Move;
use unit::Unit;

/// The share of the model's size by which parts clear each other in a whole explosion.
const CLEARANCE: f64 = 0.05;

/// A part's objects, where its middle was, and how it moves.
type Moved = (Vec<usize>, DVec3, Move);

pub(super) fn explode(scene: &Scene, parts: Vec<Moving>, factor: f64) -> Vec<Moved> {
    let (mut top, mut moved) = (levels::top(scene, parts), Vec::new());
    let whole = (top.iter().map(|it| it.assembled)).fold(Extent::EMPTY, Extent::union);
    lay_out(scene, &mut top, CLEARANCE * whole.diagonal());
    gather(top, Move::default(), factor, 0, &mut moved);
    moved
}

/// Gives each unit of a level its move.
fn lay_out(scene: &Scene, level: &mut Vec<Unit>, gap: f64) {
    if level.len() > 1 {
        levels::open_interlocked(scene, level);
    }
    // The others come off the largest as if that stayed, and then all go with it.
    let (drift, shifts) = (
        unit::drift(level),
        Vec::from_iter(level.iter().map(|it| it.shift)),
    );
    if let Some(drift) = drift {
        level.iter_mut().for_each(|it| it.rebase(drift));
    }
    let steps = order::take_apart(scene, level);
    for unit in level.iter_mut().filter(|it| !it.inner.is_empty()) {
        lay_out(scene, &mut unit.inner, gap);
        let each = unit.inner.iter().map(|it| it.apart.moved(it.moved.offset));
        unit.apart = each.fold(Extent::EMPTY, Extent::union);
    }
    spread::spread(level, &steps, gap);
    for (Unit { moved, .. }, shift) in level.iter_mut().zip(shifts) {
        moved.offset = shift.unwrap_or(moved.offset + drift.unwrap_or_default());
        moved.own = shift.unwrap_or(moved.own);
    }
}

/// Adds up the moves of each part and of all that it is `carried` by. A sub-assembly's trail goes to
/// the parts that stay in it.
fn gather(level: Vec<Unit>, carried: Move, factor: f64, depth: i32, moved: &mut Vec<Moved>) {
    // The first level starts at once, the second at a half, the third at three quarters, and all are
    // done at 1.
    let share = match depth {
        0 => factor,
        _ => (1.0 - (1.0 - factor) / 0.5_f64.powi(depth)).clamp(0.0, factor),
    };
    for unit in level {
        let stays = f64::from(unit.moved.offset == DVec3::ZERO);
        let found = Move {
            offset: carried.offset + unit.moved.offset * share,
            own: carried.own * stays + unit.moved.own * share,
        };
        match unit.inner.is_empty() {
            true => moved.push((unit.members, unit.assembled.centre(), found)),
            false => gather(unit.inner, found, factor, depth + 1, moved),
        }
    }
}
