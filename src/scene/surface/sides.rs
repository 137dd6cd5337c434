//! A set of a surface's edges.

use super::{Edge, Surface};
use crate::base::geom::lanes::{Mask, WIDTH};
use crate::base::parallel;

/// For each face, a bit for each side.
#[derive(Clone)]
pub(crate) struct Sides(pub Vec<u8>);

impl Sides {
    /// The bits of all three sides of a face.
    pub const ALL: u8 = 0b111;

    pub fn none(surface: &Surface) -> Self {
        Self(vec![0; surface.links.len()])
    }

    #[inline]
    pub fn has(&self, edge: Edge) -> bool {
        self.0[edge.face() as usize] >> edge.side() & 1 != 0
    }

    #[inline]
    pub fn has_all(&self, face: u32) -> bool {
        self.0[face as usize] == Self::ALL
    }

    /// Sets or clears the bits of both faces of an edge.
    #[inline]
    pub fn set(&mut self, surface: &Surface, edge: Edge, on: bool) {
        for edge in [edge, surface.next(edge)] {
            let bits = &mut self.0[edge.face() as usize];
            *bits = *bits & !(1 << edge.side()) | u8::from(on) << edge.side();
        }
    }

    /// All that `work` gives for its sides.
    pub fn gather<I: IntoIterator<Item: Send>>(
        &self,
        work: impl Fn(Edge) -> I + Sync,
    ) -> Vec<I::Item> {
        parallel::gather(self.0.len(), super::LEAVES_A_TASK * WIDTH, |face| {
            let sides = Mask(self.0[face].into());
            sides
                .map(move |side| Edge::new(face as u32, side))
                .flat_map(&work)
        })
    }
}
