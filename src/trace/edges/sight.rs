//! The faces of a body that may be seen. Where two faces cross in sight, both are among them.

use crate::base::geom::lanes::WIDTH;
use crate::base::parallel;
use crate::scene::surface::LEAVES_A_TASK;
use crate::visibility::{Body, Cover};

/// A bit for each face of each leaf of its tree, and for each lane of each node.
pub(super) struct InSight {
    pub leaves: Vec<u8>,
    pub nodes: Vec<u8>,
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
        let (leaves, mut nodes): (Vec<u8>, _) = (
            parallel::gather(surface.leaves.len(), LEAVES_A_TASK, leaf),
            vec![0; tree.nodes.len()],
        );
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            for lane in 0..node.count as usize {
                let child = node.child(lane);
                let below = if child.is_leaf() { &leaves } else { &nodes }[child.index()];
                nodes[index] |= u8::from(below != 0) << lane;
            }
        }
        Self { leaves, nodes }
    }
}
