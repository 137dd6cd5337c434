//! The faces of a body that may be seen. Where two faces cross in sight, both are among them.

use crate::base::geom::lanes::WIDTH;
use crate::base::geom::tree::Child;
use crate::base::parallel;
use crate::scene::surface::LEAVES_A_TASK;
use crate::visibility::{Body, Cover};

/// A bit for each face of each leaf of its tree, and for each lane of each node.
pub(super) struct InSight {
    leaves: Vec<u8>,
    nodes: Vec<u8>,
}

impl InSight {
    pub fn new(body: &Body, cover: &Cover) -> Self {
        let (surface, tree) = (&body.surface, &body.surface.tree);
        let may_show = |face: usize| {
            surface.faces()[face].is_used()
                && !cover.hides(body.corners(face as u32), body.place.contact)
        };
        let leaf = |leaf: usize| {
            [(0..WIDTH)
                .map(|lane| u8::from(may_show(leaf * WIDTH + lane)) << lane)
                .sum()]
        };
        let mut sight = Self {
            leaves: parallel::gather(surface.leaves.len(), LEAVES_A_TASK, leaf),
            nodes: vec![0; tree.nodes.len()],
        };
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            for lane in 0..node.count as usize {
                sight.nodes[index] |= u8::from(sight.lanes(node.child(lane)) != 0) << lane;
            }
        }
        sight
    }

    #[inline(always)]
    pub fn lanes(&self, child: Child) -> u8 {
        let all = if child.is_leaf() {
            &self.leaves
        } else {
            &self.nodes
        };
        all[child.index()]
    }
}
