//! The camera pass: what the camera sees of the lines.

use glam::DVec3;
use kurbo::Rect;

use super::rims::look_past_slivers;
use crate::base::geom::Span;
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::scene::Camera;
use crate::trace::clock::Counted;
use crate::trace::edges::{Creases, EdgeQuery};
use crate::trace::prepared::Staging;
use crate::visibility::{
    Batches, Beside, Body, Cover, FaceId, Frustum, Line, LineSide, Slicer, Stretch, ViewBvh,
    ViewOrigin, Want, World,
};

/// The camera among the bodies, as `Illumination` is the light.
pub(in crate::trace) struct Observer<'w> {
    pub staging: &'w Staging,
    pub world: &'w World,
    pub camera: &'w Camera,
    pub eye: ViewOrigin,
    bvh: ViewBvh<'w>,
    /// The layers in which a rim is not to be skipped, since the one before it may have no ink.
    unskipped: Layers,
}

pub(in crate::trace) struct Sighting<'l> {
    pub visible: Batches<Stretch<'l>>,
    pub hidden: Batches<Stretch<'l>>,
}

impl Counted for Observer<'_> {
    fn count(&self) -> usize {
        self.world.bodies.len()
    }
}

impl Counted for Sighting<'_> {
    fn count(&self) -> usize {
        self.visible.count()
    }
}

impl<'w> Observer<'w> {
    pub fn new(staging: &'w Staging, layers: Layers) -> Self {
        let (world, camera) = (&staging.prepared.world, &staging.view.camera);
        Self {
            staging,
            world,
            camera,
            eye: ViewOrigin::of_camera(camera),
            bvh: ViewBvh::of_camera(world, camera),
            unskipped: match layers.has(Layer::Contour) && layers.has(Layer::Border) {
                true => Layers::NONE,
                false => layers,
            },
        }
    }

    /// For the edges of these kinds, whatever the light.
    pub fn query<'q>(&'q self, kinds: Layers, creases: Option<&'q Creases>) -> EdgeQuery<'q> {
        EdgeQuery {
            kinds,
            frustum: &self.staging.frustum,
            eye: &self.eye,
            light: None,
            creases,
        }
    }

    pub fn cover(&self) -> Option<&Cover> {
        self.bvh.cover.as_ref()
    }

    pub fn bodies_in_frame(&self) -> Vec<bool> {
        let frustum = Frustum::new(self.camera);
        let shows = |Body { place, .. }: &Body| frustum.may_show(place.extent, None);
        self.world.bodies.iter().map(shows).collect()
    }

    /// Slices the lines that are in the frame, and keeps the covered parts too of those that are of a
    /// kind in `dashed`.
    pub fn pass<'l>(&self, lines: &'l [Vec<Line>], want: Want, dashed: Layers) -> Sighting<'l> {
        let (bvh, frustum) = (&self.bvh, Frustum::new(self.camera));
        let survey = |lines: &'l Vec<Line>| {
            let (mut slicer, mut visible, mut hidden) = (Slicer::new(bvh), Vec::new(), Vec::new());
            for line in lines {
                slicer.skips_rims = !line.kinds.meets(self.unskipped);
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
            for stretch in &mut visible {
                look_past_slivers(bvh, self.camera, &mut slicer, stretch);
            }
            (visible, hidden)
        };
        let (visible, hidden) = parallel::map(lines, survey).into_iter().unzip();
        Sighting { visible, hidden }
    }

    /// What shows of the lines, and what is seen beside that.
    pub fn visible<'l>(&self, lines: &'l [Vec<Line>]) -> Batches<Stretch<'l>> {
        self.pass(lines, Want::Beside, Layers::NONE).visible
    }

    /// The four sides of the frame, each with the picture on its left, at the depth of the model.
    pub fn frame_lines(&self) -> Vec<Line> {
        let (camera, Rect { x0, y0, x1, y1 }) = (self.camera, self.camera.frame);
        let depth = camera.depth(DVec3::ZERO).abs().max(camera.near);
        let corners =
            [(x0, y0), (x0, y1), (x1, y1), (x1, y0)].map(|it| camera.unproject(it.into(), depth));
        let size = corners[0].distance(corners[1]);
        let side = |k: usize| free_line(self.world, [corners[k], corners[(k + 1) % 4]], size);
        (0..4).map(side).collect()
    }

    /// What is seen just inside the frame. Areas close along it.
    pub fn frame_pass<'l>(&self, frame: &'l [Line]) -> Batches<Stretch<'l>> {
        parallel::map(frame, |line| {
            let mut stretches = Vec::new();
            Slicer::new(&self.bvh).survey(line, Span::WHOLE, Want::Everything, &mut stretches);
            for stretch in &mut stretches {
                stretch.beside[LineSide::Right] = Beside::NOTHING;
            }
            stretches
        })
    }
}

/// A line on no face, as a side of a figure of this size.
pub(super) fn free_line(world: &World, ends: [DVec3; 2], size: f64) -> Line {
    Line {
        ends,
        faces: [FaceId::NONE; 2],
        tolerance: world.least_tolerance.min(size * f64::from(f32::EPSILON)) as f32,
        kinds: Layers::NONE,
    }
}
