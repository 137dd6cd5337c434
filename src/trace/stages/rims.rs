//! Rims that lie one behind another, within a few tolerances. Each slice then finds that the other
//! rim sticks out, and neither would bound the shape. So a rim looks past such a sliver.

use glam::DVec3;

use crate::base::geom::tolerance::SLIVER;
use crate::base::geom::{Span, triangle};
use crate::scene::Camera;
use crate::trace::boundary::ENDS_SURFACE;
use crate::visibility::{FaceId, Line, LineSide, Slicer, Stretch, ViewBvh, Want};

pub(super) fn look_past_slivers(
    bvh: &ViewBvh,
    camera: &Camera,
    slicer: &mut Slicer,
    stretch: &mut Stretch,
) {
    let (line, [a, b], eye) = (stretch.line, stretch.ends, &bvh.viewpoint);
    for (side, sign) in LineSide::BOTH.into_iter().zip([1.0, -1.0]) {
        let face = stretch.beside[side].face;
        if !(line.kinds.meets(ENDS_SURFACE) && face.is_some() && stretch.beside[side].is_behind()) {
            continue;
        }
        let left = eye.from(a).cross(b - a).normalize_or_zero();
        let out = left * (sign * SLIVER * camera.pixel_at(a));
        let middle = a.midpoint(b) + out;
        let corners = bvh.world.body(face).corners(face.index);
        if triangle::crossing(corners, middle, eye.from(middle)).is_some() {
            continue;
        }
        let (ends, faces) = ([a + out, b + out], [FaceId::none_of(line.faces[0].body); 2]);
        let (beyond, mut seen) = (
            Line {
                ends,
                faces,
                ..*line
            },
            Vec::new(),
        );
        slicer.survey(&beyond, Span::WHOLE, Want::Everything, &mut seen);
        let along = |at: DVec3| (at - ends[0]).dot(b - a) / a.distance_squared(b);
        let mut spans = seen.iter().map(|it| (it.ends.map(along), it));
        if let Some(([from, to], most)) = spans.find(|([from, to], _)| to - from > 0.75) {
            let whole = Span::new(-from / (to - from), (1.0 - from) / (to - from));
            let beside = most.part(whole).beside[side];
            if beside.is_behind() {
                stretch.beside[side] = beside;
            }
        }
    }
}
