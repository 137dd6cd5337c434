//! The edges across which a surface's colour changes.

use super::from_bodies;
use crate::base::geom::triangle;
use crate::base::layer::Layers;
use crate::visibility::{Batches, Body, Line, World};

/// `colors` gives a body's colour numbers by face, unless it has just one. The lines are of no kind.
pub(crate) fn color_edges<'c>(
    world: &World,
    colors: impl Fn(u32) -> Option<&'c [u8]> + Sync,
) -> Batches<Line> {
    let colors = |body: &Body| colors(body.index);
    from_bodies(world, colors, |body, colors, faces, lines| {
        for face in faces {
            let links = &body.surface.links[face as usize];
            for side in (0..3).filter(|&side| links.leads(face, side)) {
                let other = links.next[side].face();
                if colors[face as usize] != colors[other as usize] {
                    let ends = triangle::ends(body.corners(face), side);
                    lines.push(body.line(ends, [face, other], Layers::NONE));
                }
            }
        }
    })
}
