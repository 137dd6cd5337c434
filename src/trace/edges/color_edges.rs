//! The edges across which a surface's colour changes.

use super::from_bodies;
use crate::base::layer::Layers;
use crate::visibility::{Batches, FaceId, Line, World};

/// `colors` gives a body's colour numbers by face, unless it has just one. The lines are of no kind.
pub(crate) fn color_edges<'c>(
    world: &World,
    colors: impl Fn(u32) -> Option<&'c [u8]> + Sync,
) -> Batches<Line> {
    from_bodies(world, colors, |index, colors, faces, lines| {
        let body = &world.bodies[index as usize];
        for face in faces {
            let links = &body.surface.links[face as usize];
            for side in (0..3).filter(|&side| links.leads(face, side)) {
                let other = links.next[side].face();
                if colors[face as usize] != colors[other as usize] {
                    let corners = body.corners(face);
                    lines.push(Line {
                        ends: [corners[side], corners[(side + 1) % 3]],
                        faces: [face, other].map(|face| FaceId {
                            body: index,
                            index: face,
                        }),
                        tolerance: body.place.tolerance as f32,
                        kinds: Layers::NONE,
                    });
                }
            }
        }
    })
}
