//! Goes down a tree a level at a time.
//!
//! Which boxes a slice meets cannot be predicted, so nothing here branches on one: the nodes of a
//! level are sifted side by side, and what passes is packed into a queue.

use fearless_simd::{mask32x8, prelude::*, u32x8};

use super::ViewBvh;
use super::chart::Beam;
use super::filter::in_bundle;
use super::findings::Findings;
use crate::base::geom::lanes::{WIDTH, numbered};
use crate::base::geom::tree::Child;

/// Nodes that are opened, and leaves that are gathered, before the slice looks at what it has.
const CHUNK: usize = 3;

#[derive(Default)]
pub(super) struct Queue {
    items: Vec<u32>,
    len: usize,
}

/// The end of a queue, held where the processor need not go to memory for it.
pub(super) struct Tail<'q> {
    items: &'q mut [u32],
    len: usize,
    home: &'q mut usize,
}

impl Queue {
    /// With room for so many pushes.
    #[inline(always)]
    pub fn tail(&mut self, pushes: usize) -> Tail<'_> {
        if self.items.len() < self.len + pushes * WIDTH {
            self.grow(pushes);
        }
        Tail {
            items: &mut self.items,
            len: self.len,
            home: &mut self.len,
        }
    }

    #[cold]
    fn grow(&mut self, pushes: usize) {
        self.items.resize(2 * (self.len + pushes * WIDTH), 0);
    }

    /// Removes up to `most` of the latest.
    #[inline(always)]
    pub fn take(&mut self, most: usize) -> &[u32] {
        let end = self.len;
        self.len = end.saturating_sub(most);
        &self.items[self.len..end]
    }
}

impl Tail<'_> {
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, values: u32x8<S>, chosen: mask32x8<S>) {
        values
            .compress(chosen)
            .store_slice(&mut self.items[self.len..self.len + WIDTH]);
        self.len += chosen.to_bitmask().count_ones() as usize;
    }
}

impl Drop for Tail<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.home = self.len;
    }
}

#[derive(Default)]
pub(super) struct Descent {
    /// The children of those in one go into the other.
    nodes: [Queue; 2],
    leaves: Queue,
}

impl Descent {
    #[inline(always)]
    pub fn start(&mut self, node: u32) {
        let [first, second] = &mut self.nodes;
        (first.len, second.len) = (0, 0);
        first.tail(1).items[0] = node;
        first.len = 1;
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.nodes[0].len + self.nodes[1].len == 0
    }

    /// Some more of the leaves that the beam meets, by node and lane.
    #[inline(always)]
    pub fn leaves<S: Simd>(
        &mut self,
        simd: S,
        bvh: &ViewBvh,
        beam: &Beam,
        findings: &Findings,
    ) -> &[u32] {
        let [from, to] = &mut self.nodes;
        let (mut from, mut to) = (from, to);
        let mut leaves = self.leaves.tail(CHUNK + 1);
        while from.len + to.len > 0 && leaves.len < CHUNK {
            let mut below = to.tail(CHUNK);
            for &index in from.take(CHUNK) {
                let node = &bvh.nodes[index as usize];
                let children = u32x8::load_array_ref(simd, &node.children);
                let mut hit = beam.meets(simd, &node.boxes);
                if let Some(bundle) = node.bundle {
                    let body = &bvh.world.bodies[node.body as usize];
                    let lanes = in_bundle(body, bundle, findings);
                    hit &= mask32x8::from_bitmask(simd, lanes.0.into());
                }
                let inner = children.simd_lt(Child::LEAF);
                below.push(children, hit & inner);
                leaves.push(numbered(simd, index), hit & !inner);
            }
            drop(below);
            std::mem::swap(&mut from, &mut to);
        }
        drop(leaves);
        self.leaves.take(usize::MAX)
    }
}
