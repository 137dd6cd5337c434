//! The stages in order.

use std::sync::OnceLock;

use super::areas::areas;
use super::clock::OnStage;
use super::materials::{Materials, Surfaces};
use super::regions::{Regions, spots};
use super::stages::{Illumination, LayerChoice, Observer};
use super::tracing::{Anchors, Tracing};
use super::{sampled, stages, strokes};
use crate::base::layer::Layer;
use crate::base::parallel::join;
use crate::scene::{Scene, View};
use crate::trace::brief::Brief;
use crate::trace::clock::Clock;
use crate::trace::needs::Needs;
use crate::trace::prepared::Store;
use crate::trace::tracing::TooManyMarks;

/// Runs the stages that the brief needs; the others pass on what they are given. `store` keeps what
/// tracings of this scene can share.
pub(crate) fn trace(
    scene: &Scene,
    store: &Store,
    view: &View,
    mut brief: Brief,
    on_stage: OnStage,
) -> Result<Tracing, TooManyMarks> {
    brief.narrow(view.light.is_some());
    let (brief, needs) = (&brief, &Needs::of(&brief, scene));
    let (clock, staging) = (&Clock::new(on_stage), OnceLock::new());
    let observer = &clock.run("prepare", "objects", || {
        Observer::new(
            staging.get_or_init(|| store.prepare(scene, view, needs.light())),
            brief.layers,
        )
    });

    // What the materials say does not hang on the lines, so the two are worked out side by side.
    let find_lines = || {
        let edges = stages::edges(scene, observer, brief, needs, clock);
        let source = observer.staging.view.light.filter(|_| needs.light());
        let light = source.map(|it| {
            clock.run("shading", "lights", || {
                Illumination::new(observer, &it, brief)
            })
        });
        (
            edges.and_light(light.as_ref(), observer, needs, clock),
            light,
        )
    };
    let ((lines, light), materials) = join(find_lines, || {
        Materials::new(scene, observer.staging, brief, clock)
    });
    let (light, surfaces) = (
        light.as_ref(),
        &Surfaces::new(scene, view, &materials, brief),
    );

    let see_lines = || {
        let mut seen = clock.run("camera pass", "stretches", || {
            lines.seen_by(observer, needs)
        });
        if let Some((light, sides)) = light.zip(needs.sides) {
            seen = clock.run("lighting", "stretches", || seen.lit_by(light, sides));
        }
        let choice = LayerChoice::new(observer, brief, needs.sides.is_some());
        let name = if needs.silhouettes {
            "silhouette"
        } else {
            "selection"
        };
        let segments = clock.run(name, "segments", || choice.segments(&seen));
        let join = || strokes::join(&segments, view.camera.frame, brief);
        (clock.run("strokes", "strokes", join), seen.visible)
    };
    let ((strokes, outlines), ()) = join(see_lines, || surfaces.sample(observer.world));
    let mut strokes = sampled::thin_foliage(strokes, surfaces, brief, clock);
    let is_thinned = strokes::thin_hidden(&mut strokes, view.camera.frame, brief);

    let regions = &Regions {
        scene,
        observer,
        brief,
        lit: light,
        outlines: &outlines,
    };
    let inked = || {
        strokes.extend(sampled::lines(regions, surfaces, &strokes, clock));
        if brief.weighs {
            clock.run("weight", "passes", || {
                strokes::weigh(&mut strokes, view, observer.camera, &outlines, brief.unit)
            });
        } else {
            strokes.iter_mut().for_each(|it| it.stress.0.clear());
        }
    };
    let toned = || {
        let buffer = brief.needs_darkness().then(|| surfaces.buffer()).flatten();
        let areas = areas(regions, surfaces, clock)?;
        Ok((
            areas,
            buffer.map(|it| regions.darkness(it, view, clock)).unzip(),
        ))
    };
    let ((ruled, mut areas), (darkness, hatching)) = join(toned, inked).0?;
    let dotted = darkness.filter(|_| brief.layers.has(Layer::Dots));
    let (dots, blacks) = dotted
        .map(|it| regions.dots(&it, &strokes, clock))
        .unwrap_or_default();
    strokes.extend(
        ruled
            .into_iter()
            .chain(hatching.unwrap_or_default())
            .chain(dots),
    );
    areas.extend(blacks);
    let spots = || clock.run("spots", "points", || spots(observer, &outlines));
    let colors = || {
        surfaces
            .colors(observer.world)
            .of_objects(scene, observer.world)
    };
    Ok(Tracing {
        strokes,
        areas,
        is_thinned,
        spots: brief
            .layers
            .has(Layer::Balloon)
            .then(spots)
            .unwrap_or_default(),
        material: if brief.has_kerf {
            regions.material()
        } else {
            Vec::new()
        },
        object_colors: brief.object_colors.then(colors).unwrap_or_default(),
        unread: materials.unread.clone(),
        rules: brief.rules.clone(),
        anchors: Some(Anchors::new(scene, view.camera, brief.by_object)),
        stages: clock.reports(),
    })
}
