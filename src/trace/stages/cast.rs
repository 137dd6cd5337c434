//! The pure shadow pass: where something blocks the light, whichever way the surface faces.
//!
//! To ignore the casters nearer than a bias is to move every caster that far from the light. So the
//! shadows are those that a moved copy of the world casts on the world itself.

use glam::DVec3;

use super::Illumination;
use super::lighting::on_surface;
use super::refine::refine;
use crate::base::geom::{Span, Spans};
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::scene::Scene;
use crate::trace::edges::{EdgeQuery, crossings_between, mesh_edges};
use crate::visibility::{
    Batches, Body, FaceId, Frustum, Line, LineSide, Placement, Slicer, Stretch, ViewBvh,
    ViewOrigin, Want, World,
};

/// The default bias, as a share of each caster's size.
const BIAS: f64 = 0.02;
/// The vertices that a caster's size is read from, and how many of them are left out at each end
/// of each axis, so that a floor in the same mesh does not count.
const SAMPLES: usize = 256;
const OUTLIERS: usize = SAMPLES / 16;

/// None with a bias of 0, when the world casts for itself.
pub(crate) fn moved_casters(scene: &Scene, lit: &Illumination, bias: Option<f64>) -> Option<World> {
    let casters = lit.world.bodies.iter().filter(|body| !body.is_ground());
    let moved = |Body { place, .. }: &Body| {
        place.moved_from(&lit.light, bias.unwrap_or_else(|| BIAS * bulk(place)))
    };
    let moves = bias.is_none_or(|bias| bias > lit.world.least_tolerance);
    moves.then(|| World::new(scene, parallel::map(casters, moved)))
}

/// The diagonal of the box that holds most of an object's vertices.
fn bulk(place: &Placement) -> f64 {
    let positions = &place.mesh.geometry.positions;
    let count = positions.len().min(SAMPLES);
    let outliers = count * OUTLIERS / SAMPLES;
    let side = |axis: usize| {
        let sample = |k: usize| positions[k * positions.len() / count][axis];
        let mut values: Vec<f32> = (0..count).map(sample).collect();
        values.sort_unstable_by(f32::total_cmp);
        f64::from(values[count - 1 - outliers] - values[outliers])
            * place.to_world.matrix3.col(axis).length()
    };
    DVec3::from([0, 1, 2].map(side)).length()
}

pub(crate) struct Casters<'w> {
    receivers: &'w ViewBvh<'w>,
    moved: Option<ViewBvh<'w>>,
}

impl<'w> Casters<'w> {
    pub fn new(lit: &'w Illumination, moved: Option<&'w World>) -> Self {
        Self {
            receivers: &lit.bvh,
            moved: moved.map(|moved| ViewBvh::of_light(moved, lit.light)),
        }
    }

    fn casters(&self) -> &ViewBvh<'w> {
        self.moved.as_ref().unwrap_or(self.receivers)
    }

    /// Every line on the world's faces along which the shadow can end: under a light contour that
    /// the light reaches, or where a face comes out from behind a caster.
    pub fn outlines(&self, frustum: &Frustum) -> Batches<Line> {
        let (world, light) = (self.receivers.world, &self.receivers.viewpoint);
        let kinds = Layers::of(&[Layer::LightContour]);
        let query = EdgeQuery {
            kinds,
            frustum,
            eye: light,
            light: Some(light),
            creases: None,
        };
        let drop = |contours: Vec<Line>| {
            let (mut above, mut below) = (Slicer::new(self.casters()), Slicer::new(self.receivers));
            let (mut reached, mut lines) = (Vec::new(), Vec::new());
            for contour in contours.iter().filter(|contour| contour.kinds == kinds) {
                above.survey(contour, Span::WHOLE, Want::Cover, &mut reached);
            }
            for stretch in reached {
                let contact = self.casters().world.contact(stretch.line);
                let caster = Line {
                    ends: stretch.ends,
                    faces: [FaceId::NONE; 2],
                    tolerance: contact as f32,
                    kinds,
                };
                below.behind(&caster, |face, ends| {
                    lines.push(world.line_on(face, ends, contact, Layers::NONE));
                });
            }
            lines
        };
        let mut lines = parallel::map(mesh_edges(self.casters().world, &query), drop);
        if let Some(moved) = &self.moved {
            lines.extend(crossings_between(world, moved.world));
        }
        lines
    }

    /// Sets `cast` on each side where a caster blocks the light. No light gets along a face that
    /// it only grazes.
    pub fn shade(&self, eye: &ViewOrigin, stretches: &mut Batches<Stretch>) {
        let (world, light) = (self.receivers.world, &self.receivers.viewpoint);
        let find = |slicer: &mut Slicer, stretch: &Stretch, side: LineSide, spans: &mut Spans| {
            let face = Some(stretch.beside[side].face).filter(|it| it.is_some())?;
            let line = Line {
                faces: [FaceId::NONE; 2],
                ..on_surface(world, eye, stretch, side)
            };
            let exposed = world.normal(face, light).and_then(|normal| {
                let from_behind = normal.dot(eye.from(line.ends[0])) < 0.0;
                slicer.exposed(&line, if from_behind { !side } else { side }, normal)
            });
            match exposed {
                Some(exposed) => exposed
                    .gaps(Span::WHOLE)
                    .for_each(|span| spans.push(stretch.over(side, eye, span), 0.0)),
                None => spans.reset(Span::WHOLE),
            }
            Some(())
        };
        refine(stretches, self.casters(), find, |stretch, side| {
            stretch.beside[side].cast = true
        });
    }
}
