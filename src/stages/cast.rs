//! The pure shadow pass: where something blocks the light, whichever way the surface faces.
//!
//! To ignore the casters nearer than a bias is to move every caster that far from the light. So the
//! shadows are those that a moved copy of the world casts on the world itself.

use rayon::prelude::*;

use super::lighting::on_surface;
use super::refine::refine;
use super::{BATCHES_A_TASK, Illumination};
use crate::edges::{Sought, crossings_between, mesh_edges};
use crate::geom::{Span, Spans};
use crate::layer::{Layer, Layers};
use crate::scene::Scene;
use crate::visibility::{
    Batches, FaceId, Frustum, Line, Outlook, Slicer, Stretch, Viewpoint, Want, World,
};

/// None without a bias, when the world casts for itself.
pub(crate) fn moved_casters(scene: &Scene, lit: &Illumination, bias: f64) -> Option<World> {
    let casters = lit.world.bodies.par_iter().filter(|body| !body.is_ground());
    let moved = casters.map(|body| body.place.moved_from(&lit.light, bias));
    (bias > lit.world.least_tolerance).then(|| World::new(scene, moved.collect()))
}

pub(crate) struct Casters<'w> {
    world: &'w World,
    light: Viewpoint,
    receivers: &'w Outlook<'w>,
    moved: Option<Outlook<'w>>,
}

impl<'w> Casters<'w> {
    pub fn new(lit: &'w Illumination, moved: Option<&'w World>) -> Self {
        Self {
            world: lit.world,
            light: lit.light,
            receivers: &lit.outlook,
            moved: moved.map(|moved| Outlook::of_light(moved, lit.light)),
        }
    }

    fn casters(&self) -> &Outlook<'w> {
        self.moved.as_ref().unwrap_or(self.receivers)
    }

    /// Every line on the world's faces along which the shadow can end: under a light contour that
    /// the light reaches, or where a face comes out from behind a caster.
    pub fn outlines(&self, frustum: &Frustum) -> Batches<Line> {
        let kinds = Layers::of(&[Layer::LightContour]);
        let sought = Sought {
            kinds,
            frustum,
            eye: &self.light,
            light: Some(&self.light),
            creases: None,
        };
        let slicers = || (Slicer::new(self.casters()), Slicer::new(self.receivers));
        let drop = |(above, below): &mut (Slicer, Slicer), contours: Vec<Line>| {
            let (mut reached, mut lines) = (Vec::new(), Vec::new());
            for contour in contours.iter().filter(|contour| contour.kinds == kinds) {
                above.survey(contour, Span::WHOLE, Want::Cover, &mut reached);
            }
            for stretch in reached {
                let caster = Line {
                    ends: stretch.ends,
                    faces: [FaceId::NONE; 2],
                    ..*stretch.line
                };
                below.behind(&caster, |face, ends| {
                    let tolerance = caster
                        .tolerance
                        .min(self.world.body(face).place.tolerance as f32);
                    lines.push(Line {
                        ends,
                        faces: [face; 2],
                        tolerance,
                        kinds: Layers::NONE,
                    });
                });
            }
            lines
        };
        let mut lines: Batches<Line> = mesh_edges(self.casters().world, &sought)
            .into_par_iter()
            .with_max_len(BATCHES_A_TASK)
            .map_init(slicers, drop)
            .collect();
        lines.extend(
            self.moved
                .iter()
                .flat_map(|moved| crossings_between(self.world, moved.world)),
        );
        lines
    }

    /// Sets `cast` on each side where a caster blocks the light. No light gets along a face that
    /// it only grazes.
    pub fn shade(&self, eye: &Viewpoint, stretches: &mut Batches<Stretch>) {
        let find = |slicer: &mut Slicer, stretch: &Stretch, side: usize, spans: &mut Spans| {
            let face = stretch.beside[side].face;
            if !face.is_some() {
                return;
            }
            let line = Line {
                faces: [FaceId::NONE; 2],
                ..on_surface(self.world, eye, stretch, side)
            };
            let exposed = self
                .world
                .lit_normal(face, &self.light, &self.light)
                .and_then(|normal| {
                    let from_behind = normal.dot(eye.from(line.ends[0])) < 0.0;
                    slicer.exposed(&line, side ^ usize::from(from_behind), normal)
                });
            match exposed {
                Some(exposed) => exposed
                    .gaps(Span::WHOLE)
                    .for_each(|span| spans.push(stretch.over(side, eye, span), 0.0)),
                None => spans.reset(Span::WHOLE),
            }
        };
        refine(
            stretches,
            || Slicer::new(self.casters()),
            find,
            |stretch, side| stretch.beside[side].cast = true,
        );
    }
}
