//! The camera pass: what the camera sees of the lines.

use glam::DVec3;
use rayon::prelude::*;

use super::BATCHES_A_TASK;
use super::rims::look_past_slivers;
use crate::base::geom::{Point, Span};
use crate::base::layer::Layers;
use crate::scene::Camera;
use crate::visibility::{
    Batches, Beside, FaceId, Frustum, Line, LineSide, Slicer, Stretch, ViewBvh, Want, World,
};

#[derive(Default)]
pub(crate) struct Sighting<'l> {
    pub visible: Batches<Stretch<'l>>,
    pub hidden: Batches<Stretch<'l>>,
}

impl<'l> Sighting<'l> {
    pub fn add(&mut self, more: Self) {
        self.visible.extend(more.visible);
        self.hidden.extend(more.hidden);
    }
}

/// Slices the lines that are in the frame, and keeps the covered parts too of those that
/// are of a kind in `dashed`.
pub(crate) fn camera_pass<'l>(
    bvh: &ViewBvh,
    camera: &Camera,
    lines: &'l [Vec<Line>],
    want: Want,
    dashed: Layers,
) -> Sighting<'l> {
    let frustum = Frustum::new(camera);
    let survey = |slicer: &mut Slicer, lines: &'l Vec<Line>| {
        let (slicer, mut visible, mut hidden) = (slicer.afresh(), Vec::new(), Vec::new());
        for line in lines {
            let Some(part) = frustum.clip(line.ends) else {
                continue;
            };
            let Some(uncovered) = slicer.survey(line, part, want, &mut visible) else {
                continue;
            };
            if line.kinds.meets(dashed) {
                let stretch = |span: Span| {
                    Stretch::plain(line, [span.from, span.to].map(|t| line.at(part.at(t))))
                };
                hidden.extend(uncovered.gaps(Span::WHOLE).map(stretch));
            }
        }
        (visible.iter_mut()).for_each(|stretch| look_past_slivers(bvh, camera, slicer, stretch));
        (visible, hidden)
    };
    let (visible, hidden) = lines
        .par_iter()
        .with_max_len(BATCHES_A_TASK)
        .map_init(|| Slicer::new(bvh), survey)
        .unzip();
    Sighting { visible, hidden }
}

/// The four sides of the frame, each with the picture on its left, at the depth of the model.
pub(crate) fn frame_lines(world: &World, camera: &Camera) -> Vec<Line> {
    let frame = camera.frame;
    let corners = [
        (frame.x0, frame.y0),
        (frame.x0, frame.y1),
        (frame.x1, frame.y1),
        (frame.x1, frame.y0),
    ];
    let depth = camera.depth(DVec3::ZERO).abs().max(camera.near);
    let corners = corners.map(|corner| camera.unproject(Point::from(corner), depth));
    let tolerance = world
        .least_tolerance
        .min(corners[0].distance(corners[1]) * f64::from(f32::EPSILON)) as f32;
    (0..4)
        .map(|k| Line {
            ends: [corners[k], corners[(k + 1) % 4]],
            faces: [FaceId::NONE; 2],
            tolerance,
            kinds: Layers::NONE,
        })
        .collect()
}

/// What is seen just inside the frame. Areas close along it.
pub(crate) fn frame_pass<'l>(bvh: &ViewBvh, frame: &'l [Line]) -> Batches<Stretch<'l>> {
    let survey = |line| {
        let mut stretches = Vec::new();
        Slicer::new(bvh).survey(line, Span::WHOLE, Want::Everything, &mut stretches);
        stretches
            .iter_mut()
            .for_each(|stretch| stretch.beside[LineSide::Right] = Beside::NOTHING);
        stretches
    };
    frame.par_iter().map(survey).collect()
}
