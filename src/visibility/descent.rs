//! Goes down a tree a level at a time.
//!
//! Which boxes a slice meets cannot be predicted, so nothing here branches on one: the nodes of a
//! level are sifted side by side, and what passes is packed into a queue.

use fearless_simd::{mask32x8, prelude::*, u32x8};

use super::sieve::Sieve;
use crate::geom::lanes::WIDTH;
use crate::geom::tree::{Child, Tree};

/// Nodes that are opened, and leaves that are gathered, before the slice looks at what it has.
const CHUNK: usize = 5;

#[derive(Default)]
pub(super) struct Queue {
    items: Vec<u32>,
    len: usize,
}

impl Queue {
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, values: u32x8<S>, chosen: mask32x8<S>) {
        values.compress(chosen).store_slice(self.room());
        self.len += chosen.to_bitmask().count_ones() as usize;
    }

    #[inline(always)]
    fn room(&mut self) -> &mut [u32] {
        if self.items.len() < self.len + WIDTH {
            self.grow();
        }
        &mut self.items[self.len..self.len + WIDTH]
    }

    #[cold]
    fn grow(&mut self) {
        self.items.resize(2 * self.len + WIDTH * CHUNK, 0);
    }

    /// Removes up to `most` of the latest.
    #[inline(always)]
    pub fn take(&mut self, most: usize) -> &[u32] {
        let end = self.len;
        self.len = end.saturating_sub(most);
        &self.items[self.len..end]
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
        second.len = 0;
        first.len = 0;
        first.room()[0] = node;
        first.len = 1;
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.nodes[0].len + self.nodes[1].len == 0
    }

    /// Some more of the leaves that pass the sieve.
    #[inline(always)]
    pub fn leaves<S: Simd>(&mut self, simd: S, tree: &Tree, sieve: &Sieve) -> &[u32] {
        let [from, to] = &mut self.nodes;
        let (mut from, mut to) = (from, to);
        while from.len + to.len > 0 && self.leaves.len < CHUNK {
            for &index in from.take(CHUNK) {
                let node = &tree.nodes[index as usize];
                let (hit, children) = (
                    sieve.boxes(simd, node),
                    u32x8::load_array_ref(simd, &node.children),
                );
                let inner = children.simd_lt(Child::LEAF);
                to.push(children, hit & inner);
                self.leaves.push(children - Child::LEAF, hit & !inner);
            }
            std::mem::swap(&mut from, &mut to);
        }
        self.leaves.take(usize::MAX)
    }
}
