//! The edges that a section has made.

use crate::base::layer::{Layer, Layers};
use crate::scene::Cut;
use crate::scene::surface::{Edge, Surface};

/// A bit for each side of a face that lies in a cutting plane.
#[inline]
pub(super) fn sides_in_plane(cut: &Cut, surface: &Surface, face: u32) -> u8 {
    let planes = |vertex: u32| cut.planes.get(vertex as usize).copied().unwrap_or(0);
    let [a, b, c] = surface.faces()[face as usize].vertices.map(planes);
    u8::from(a & b != 0) | u8::from(b & c != 0) << 1 | u8::from(c & a != 0) << 2
}

/// What such a side is, if it would otherwise be of these `kinds`. Within a cap it is nothing, even
/// where the wall of an overlapping solid ends there.
pub(super) fn kinds_in_plane(cut: &Cut, surface: &Surface, edge: Edge, kinds: Layers) -> Layers {
    let around = std::iter::successors(Some(edge), |&at| {
        Some(surface.next(at)).filter(|&next| next != edge)
    });
    let mut rims = 0_u8;
    let caps = around.filter_map(|it| cut.cap(surface.faces()[it.face() as usize].source));
    match caps.map(|plane| rims ^= 1 << plane).count() {
        0 if !kinds.has(Layer::Border) => kinds,
        1.. if rims == 0 => Layers::NONE,
        _ => kinds.with(Layer::Section),
    }
}
