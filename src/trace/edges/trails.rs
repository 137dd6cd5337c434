//! The ways that exploded parts came.

use crate::base::layer::{Layer, Layers};
use crate::scene::Trail;
use crate::visibility::{Body, FaceId, Line, World};

/// They are hidden like any line, and hide nothing.
pub(crate) fn trail_lines(world: &World, trails: &[Trail]) -> Vec<Line> {
    let line = |(index, body): (u32, &Body)| {
        let object = body.place.object?;
        let trail = &trails[trails.binary_search_by_key(&object, |it| it.object).ok()?];
        Some(Line {
            ends: trail.ends.map(|end| end + body.place.to_world.translation),
            faces: [FaceId::none_of(index); 2],
            tolerance: body.place.tolerance as f32,
            kinds: Layers::of(&[Layer::Trail]),
        })
    };
    (0..).zip(&world.bodies).filter_map(line).collect()
}
