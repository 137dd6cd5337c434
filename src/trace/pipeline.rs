//! The stages in order.

use super::clock::{Clock, OnStage};
use super::job::Job;
use super::materials::{Materials, Surfaces};
use super::needs::Needs;
use super::plan::Plan;
use super::prepared::Store;
use super::tracing::{Anchors, TooManyMarks, Tracing};
use crate::scene::Scene;
use crate::view::View;

/// Runs the stages that the plan needs; the others pass on what they are given. `store` keeps what
/// tracings of this scene can share.
pub(crate) fn trace(
    scene: &Scene,
    store: &Store,
    view: &View,
    plan: &Plan,
    on_stage: OnStage,
) -> Result<Tracing, TooManyMarks> {
    let (needs, clock) = (Needs::of(plan, view.light.is_some()), Clock::new(on_stage));
    let shot = clock.run("prepare", "objects", || {
        store.prepare(scene, view, needs.light())
    });
    let job = Job::new(scene, &shot, plan, &needs, &clock);

    let edges = job.edges();
    let light = job.illumination();
    let buffer = job.light_buffer(light.as_ref(), &edges);
    let light_lines = job.shadow_cast(light.as_ref(), buffer);
    let lines = job.lines(edges, light_lines);
    let sighting = job.camera_pass(&lines);
    let lit = job.lit_and_shaded(light.as_ref(), sighting);
    let segments = job.silhouette(&lit);
    let strokes = job.strokes(&segments);

    let materials = Materials::new(scene, &shot, plan, &clock);
    let surfaces = Surfaces::new(scene, view, &materials);
    let mut strokes = job.foliage(&surfaces, strokes);
    let (hatching, mut areas) = job.regions(light.as_ref(), &lit, &surfaces)?;
    strokes.extend(hatching);
    strokes.extend(job.raster(&surfaces, &strokes));
    let (marks, blacks) = job.darkness(light.as_ref(), &lit, &surfaces);
    strokes.extend(marks);
    areas.extend(blacks);
    Ok(Tracing {
        strokes,
        areas,
        spots: job.spots(&lit),
        object_colors: job.object_colors(&surfaces),
        unread: materials.unread.clone(),
        rules: plan.rules.clone(),
        anchors: Some(Anchors::new(scene, view.camera, plan.by_object)),
        stages: clock.reports(),
    })
}
