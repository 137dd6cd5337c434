//! The stages in order.

mod clock;
mod needs;
mod prepared;

use rayon::prelude::*;

use crate::edges::{EdgeQuery, mesh_edges, clip_lines};
use crate::layer::{Layer, Layers};
use crate::trace::{Plan, Shading};
use crate::trace::regions::{Regions, object_colors};
use crate::scene::Scene;
use crate::trace::stages::{self, Illumination, Selection};
use crate::trace::strokes;
use crate::raster;
use crate::trace::{TooManyMarks, Tracing};
use crate::view::{Camera, View};
use crate::visibility::{Batches, Frustum, Line, ViewBvh, ViewOrigin};
use clock::{Clock, total};
use needs::Needs;
use prepared::{Prepared, Store};

/// Draws one scene from any number of views, preparing what they share once.
pub(crate) struct Engine<'s>(Store<'s>);

impl<'s> Engine<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        Self(Store::new(scene))
    }

    /// Runs the stages that the plan needs, and tells `on_stage` the name of each as it starts.
    pub fn trace(
        &self,
        view: &View,
        plan: &Plan,
        on_stage: &(dyn Fn(&str) + Sync),
    ) -> Result<Tracing, TooManyMarks> {
        let (scene, needs) = (self.0.scene, &Needs::of(plan, view.light.is_some()));
        let mut clock = Clock {
            on_stage,
            reports: Vec::new(),
        };
        let (prepared, local, frustum) = clock.run(
            "prepare",
            "objects",
            |made: &(std::sync::Arc<Prepared>, _, _)| made.0.world.bodies.len(),
            || self.0.prepare(view, needs.light()),
        );
        let (world, camera) = (&prepared.world, &local.camera);
        let eye = ViewOrigin::of_camera(camera);
        let light = local.light.filter(|_| needs.light());

        let mut lines = model_lines(
            &prepared,
            &frustum,
            camera,
            light.map(|light| ViewOrigin::of_light(&light)),
            plan,
            needs,
            &mut clock,
        );
        let smooth = plan.shading == Shading::Smooth;
        let lit = light.map(|light| {
            clock.run(
                "shading",
                "lights",
                |_| 1,
                || Illumination::new(world, eye, &light, smooth),
            )
        });
        let light_lines = lit.as_ref().map_or(Vec::new(), |lit| {
            light_lines(lit, &frustum, &mut lines, needs, &mut clock)
        });

        let frame = if needs.areas {
            lines.extend(clip_lines(world, camera));
            stages::frame_lines(world, camera)
        } else {
            Vec::new()
        };
        let (mut seen, bvh) = clock.run(
            "camera pass",
            "stretches",
            |(seen, _): &(stages::Sighting, _)| total(&seen.visible),
            || {
                let bvh = ViewBvh::of_camera(world, camera);
                let pass =
                    |lines, want| stages::camera_pass(&bvh, camera, lines, want, needs.dashed);
                let (mut seen, more) = rayon::join(
                    || pass(&lines, needs.wants()[0]),
                    || pass(&light_lines, needs.wants()[1]),
                );
                seen.add(more);
                seen.visible.extend(stages::frame_pass(&bvh, &frame));
                (seen, bvh)
            },
        );
        if let (Some(lit), Some(sides)) = (&lit, needs.sides) {
            clock.run(
                "lighting",
                "stretches",
                |&count| count,
                || {
                    stages::light_surfaces(lit, &mut seen.visible, sides);
                    stages::light_lines(lit, &mut seen.visible);
                    total(&seen.visible)
                },
            );
        }

        let selection = Selection {
            world,
            camera,
            plan,
            layers: needs.layers,
            lighting: needs.lighting,
            lit: needs.sides.is_some(),
        };
        let segments = clock.batches(
            if needs.silhouettes {
                "silhouette"
            } else {
                "selection"
            },
            "segments",
            || selection.segments(&seen),
        );
        let mut tracing = Tracing {
            strokes: clock.list("strokes", "strokes", || {
                strokes::merge(&segments, camera.frame)
            }),
            ..Tracing::default()
        };

        let regions = Regions {
            scene,
            world,
            camera,
            bvh: &bvh,
            plan,
            lit: lit.as_ref(),
            outlines: &seen.visible,
        };
        let tone_sun = view.tone_sun.map(|v| ViewOrigin { v, w: 0.0 });
        for &layer in Layer::ALL.iter().filter(|&&layer| needs.layers.has(layer)) {
            match (layer, &lit) {
                (Layer::Hatch, Some(lit)) => {
                    let count = |made: &Result<Vec<_>, _>| made.as_ref().map_or(0, Vec::len);
                    let hatch = clock.run("hatch", "strokes", count, || regions.hatch(lit));
                    tracing.strokes.extend(hatch?);
                }
                (Layer::Shade, _) => tracing
                    .areas
                    .extend(clock.list("shade", "areas", || regions.shade())),
                (Layer::Cast, Some(lit)) => {
                    tracing
                        .areas
                        .extend(clock.list("cast", "areas", || regions.cast(lit)))
                }
                (Layer::Fill, _) => tracing
                    .areas
                    .extend(clock.list("fill", "areas", || regions.fill(tone_sun))),
                _ => {}
            }
        }
        if plan.layers.meets(tone::LAYERS) {
            let lines = clock.list("tone", "strokes", || {
                tone::trace(scene, view, plan, &tracing.strokes)
            });
            tracing.strokes.extend(lines);
        }
        if plan.by_object {
            tracing.object_colors = object_colors(scene, world);
        }
        Ok(Tracing {
            stages: clock.reports,
            ..tracing
        })
    }
}

/// The edges and intersections that are lines. Light contours are among them, reached or not.
fn model_lines(
    prepared: &Prepared,
    frustum: &Frustum,
    camera: &Camera,
    light: Option<ViewOrigin>,
    plan: &Plan,
    needs: &Needs,
    clock: &mut Clock,
) -> Batches<Line> {
    let kinds = needs.edge_kinds();
    let creases = || {
        kinds
            .has(Layer::Crease)
            .then(|| prepared.creases(plan.crease_angle))
    };
    let mut lines = clock.batches("edges", "lines", || {
        let light = light.as_ref().filter(|_| kinds.has(Layer::LightContour));
        mesh_edges(
            &prepared.world,
            &EdgeQuery {
                kinds,
                frustum,
                eye: &ViewOrigin::of_camera(camera),
                light,
                creases: creases().as_deref(),
            },
        )
    });
    if kinds.has(Layer::Intersection) {
        lines.extend(clock.batches("intersections", "lines", || {
            let before = needs.before(Layer::Intersection);
            let creases = creases().filter(|_| before.has(Layer::Crease));
            prepared
                .crossings(camera, needs.dashed.has(Layer::Intersection))
                .lines(
                    &prepared.world,
                    before.has(Layer::Border),
                    creases.as_deref(),
                )
        }));
    }
    lines
}

/// Takes the light contours out of `lines`, and returns the stretches that the light reaches,
/// with their shadows.
fn light_lines(
    lit: &Illumination,
    frustum: &Frustum,
    lines: &mut Batches<Line>,
    needs: &Needs,
    clock: &mut Clock,
) -> Batches<Line> {
    let (mut found, shadows) = (Vec::new(), needs.kinds.has(Layer::Shadow));
    if !needs.edge_kinds().has(Layer::LightContour) {
        return found;
    }
    let reached = clock.batches("light buffer", "stretches", || {
        let reached = stages::light_buffer(lit, frustum, lines, shadows);
        if needs.kinds.has(Layer::LightContour) {
            found = stages::light_contours(lit, &reached, needs.before(Layer::LightContour));
            found.extend(stages::smooth_contours(lit, frustum));
        }
        reached
    });
    if shadows {
        found.extend(clock.batches("shadow cast", "lines", || {
            stages::shadow_cast(lit, frustum, &reached)
        }));
    }
    drop(reached);
    lines.par_iter_mut().for_each(|lines| {
        lines.retain(|line| line.kinds != Layers::of(&[Layer::LightContour]));
        lines
            .iter_mut()
            .for_each(|line| line.kinds = line.kinds.without(Layer::LightContour));
    });
    found
}
