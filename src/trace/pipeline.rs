//! The stages in order.

use rayon::join;

use super::clock::{Clock, OnStage};
use super::job::Job;
use super::materials::{Materials, Surfaces};
use super::needs::Needs;
use super::plan::Plan;
use super::prepared::Store;
use super::strokes::thin_hidden;
use super::tracing::{Anchors, TooManyMarks, Tracing};
use crate::scene::{Scene, View};

/// Runs the stages that the plan needs; the others pass on what they are given. `store` keeps what
/// tracings of this scene can share.
pub(crate) fn trace(
    scene: &Scene,
    store: &Store,
    view: &View,
    plan: &Plan,
    on_stage: OnStage,
) -> Result<Tracing, TooManyMarks> {
    let mut attributes = scene.objects.iter().map(|it| &it.mesh.geometry.attributes);
    let is_painted = attributes.any(|it| !it.uvs.is_empty() || !it.colors.is_empty());
    let needs = Needs::of(plan, view.light.is_some(), is_painted);
    let clock = Clock::new(on_stage);
    let shot = clock.run("prepare", "objects", || {
        store.prepare(scene, view, needs.light())
    });
    let job = Job::new(scene, &shot, plan, &needs, &clock);

    // What the materials say does not hang on the lines, so the two are worked out side by side.
    let find_lines = || {
        let edges = job.edges();
        let light = job.illumination();
        let buffer = job.light_buffer(light.as_ref(), &edges);
        let light_lines = job.shadow_cast(light.as_ref(), buffer, &edges);
        (job.lines(edges, light_lines), light)
    };
    let ((lines, light), materials) =
        join(find_lines, || Materials::new(scene, &shot, plan, &clock));
    let (light, surfaces) = (light.as_ref(), Surfaces::new(scene, view, &materials));

    let see_lines = || {
        let sighting = job.camera_pass(&lines);
        let lit = job.lit_and_shaded(light, sighting);
        let segments = job.silhouette(&lit);
        (job.strokes(&segments), lit)
    };
    let ((strokes, lit), ()) = join(see_lines, || job.sample(&surfaces));
    let mut strokes = job.foliage(&surfaces, strokes);
    let is_thinned = thin_hidden(&mut strokes, view.camera.frame, plan);

    let find_areas = || {
        (
            job.regions(light, &lit, &surfaces),
            job.darkness(light, &lit, &surfaces),
        )
    };
    let ((regions, (marks, blacks)), sampled) =
        join(find_areas, || job.raster(light, &lit, &surfaces, &strokes));
    let (hatching, mut areas) = regions?;
    strokes.extend([hatching, sampled, marks].into_iter().flatten());
    areas.extend(blacks);
    Ok(Tracing {
        strokes,
        areas,
        is_thinned,
        spots: job.spots(&lit),
        object_colors: job.object_colors(&surfaces),
        unread: materials.unread.clone(),
        rules: plan.rules.clone(),
        anchors: Some(Anchors::new(scene, view.camera, plan.by_object)),
        stages: clock.reports(),
    })
}
