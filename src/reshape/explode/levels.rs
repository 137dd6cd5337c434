//! Which parts come off together, as a sub-assembly. The node tree says, as far as they could.

use super::blocking::locking;
use super::neighbours::{MOST_NEIGHBOURS, larger_neighbours, ranks};
use super::unit::Unit;
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::reshape::parts::Moving;
use crate::scene::Scene;

/// Sub-assemblies that lie deeper than this come apart with their parent.
const DEEPEST: u32 = 5;

/// The units of the first level. A part that a rule moves is one, and so is all that is beside it.
pub(super) fn top(scene: &Scene, parts: Vec<Moving>) -> Vec<Unit> {
    // One more than there are nodes, for the scene itself.
    let root = scene.nodes.len();
    let index = |node: Option<u32>| node.map_or(root, |it| it as usize);
    let parent = |node: usize| index(scene.nodes[node].parent);
    let mut units = Vec::from_iter((0..=root).map(|_| Vec::new()));
    let mut is_ruled = vec![false; root + 1];
    let placed = |part: Moving| Some((index(part.node), Unit::of(scene, part)?));
    for (node, unit) in parallel::flat_map(parts, placed) {
        is_ruled[node] |= unit.shift.is_some();
        units[node].push(unit);
    }
    let mut branches: Vec<usize> = units.iter().map(Vec::len).collect();
    for node in (0..root).rev() {
        branches[parent(node)] += usize::from(branches[node] > 0);
        is_ruled[parent(node)] |= is_ruled[node];
    }
    let mut depths = vec![0; root + 1];
    for node in 0..root {
        depths[node] = depths[parent(node)] + u32::from(branches[parent(node)] > 1);
    }
    for node in (0..root).rev() {
        let mut level = std::mem::take(&mut units[node]);
        if level.len() > 1 && (1..=DEEPEST).contains(&depths[node]) && !is_ruled[node] {
            sort_by_key(&mut level, |unit| unit.first);
            level = Vec::from_iter(Unit::joined(level));
        }
        // The shorter list is the one that is copied, however deep the tree is.
        let above = &mut units[parent(node)];
        if above.len() < level.len() {
            std::mem::swap(above, &mut level);
        }
        above.extend(level);
    }
    let mut top = std::mem::take(&mut units[root]);
    sort_by_key(&mut top, |unit| unit.first);
    top
}

/// Puts its units in the place of each sub-assembly that cannot come off whole, as a housing whose
/// case and lid enclose a piston cannot.
pub(super) fn open_interlocked(scene: &Scene, level: &mut Vec<Unit>) {
    let mut is_new = vec![true; level.len()];
    while is_new.contains(&true) && level.iter().any(|it| !it.inner.is_empty()) {
        let neighbours = larger_neighbours(level, &ranks(level));
        let pairs = neighbours.iter().enumerate();
        let pairs = pairs.flat_map(|(own, larger)| larger.iter().map(move |&it| [it, own]));
        let culprit = |pair: [usize; 2]| {
            let group = pair.into_iter().find(|&it| !level[it].inner.is_empty())?;
            is_interlocked(scene, pair.map(|it| &level[it])).then_some(group)
        };
        let mut opens = vec![false; level.len()];
        for group in parallel::flat_map(pairs.filter(|it| is_new[it[0]] || is_new[it[1]]), culprit)
        {
            opens[group] = true;
        }
        is_new.clear();
        for (unit, opens) in std::mem::take(level).into_iter().zip(opens) {
            level.extend(if opens { unit.inner } else { vec![unit] });
            is_new.resize(level.len(), opens);
        }
    }
}

/// Whether two units hold each other far more than any two of their parts do. A thread holds just
/// as well once they are opened.
fn is_interlocked(scene: &Scene, [large, small]: [&Unit; 2]) -> bool {
    let whole = locking(scene, small, large);
    let holds = |part: &&Unit| {
        let mut others = large.parts_in(part.assembled).into_iter();
        others.any(|other| 2.0 * locking(scene, part, other) > whole)
    };
    let parts = || small.parts_in(large.assembled);
    whole > 0.0 && !parts().iter().take(MOST_NEIGHBOURS.pow(2)).any(holds)
}
