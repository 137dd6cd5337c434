//! The ways that exploded parts came.

use crate::base::layer::Layer;
use crate::scene::Trail;
use crate::visibility::{Body, Line, World};

/// They are hidden like any line, and hide nothing.
pub(crate) fn trail_lines(world: &World, trails: &[Trail]) -> Vec<Line> {
    let line = |body: &Body| {
        let object = body.place.object?;
        let trail = &trails[trails.binary_search_by_key(&object, |it| it.object).ok()?];
        let ends = trail.ends.map(|end| end + body.place.to_world.translation);
        Some(body.loose_line(ends, Layer::Trail))
    };
    world.bodies.iter().filter_map(line).collect()
}
