//! Puts the tracings of a frame on their page, with what a sheet adds to them, and styles it all.

use std::collections::HashSet;
use std::time::Instant;

use glam::DVec3;

use super::annotate::annotate;
use super::circles::circles;
use super::cuts::move_cuts;
use super::rig::why_unseen;
use super::shots::{Shot, Storyboard};
use super::subject::Reshaped;
use crate::base::diagnostic::{Cause, Diagnostic, diagnostic};
use crate::base::geom::arcs::Circles;
use crate::draw::marks::{Drawing, Figure};
use crate::draw::sheet::doubt_unit;
use crate::scene::Light;
use crate::trace::{Area, Lighting, StageReport, Tracing};

pub(super) fn compose(
    board: &Storyboard,
    reshaped: &Reshaped,
    shots: &[Shot],
    tracings: &mut [Tracing],
    mut notes: Vec<Diagnostic>,
) -> Result<Drawing, Diagnostic> {
    let Storyboard {
        plan, page, sheet, ..
    } = board;
    let (start, is_lone) = (Instant::now(), plan.sheet.views.is_empty());
    let (scene, camera) = (
        &reshaped.subject(is_lone.then_some(0)).scene,
        &shots[0].view.camera,
    );
    if is_lone && !shows_model(&tracings[0]) {
        match why_unseen(scene, camera) {
            Some(why) if board.is_still => return Err(why),
            why => notes.extend(why),
        }
    }
    let mut ink = annotate(board, reshaped, shots, tracings);
    let is_to_scale =
        plan.rig.camera.scale.is_some() || plan.rig.standard_scale || page.is_true_size();
    if is_to_scale || plan.is_sized() {
        notes.extend(doubt_unit(scene));
    }
    if plan.kerf.is_some() && !is_to_scale {
        notes.push(diagnostic!(NoEffect:
            "the drawing is fitted to the page, so " Kerf " gives no part its true size; add " Scale " 1:1"
        ));
    } else if plan.true_scale.is_some() && !is_to_scale && !camera.perspective && board.is_still {
        // A degree off an axis, it still looks like a file to cut.
        notes.push(diagnostic!(Substituted:
            "the view is not along an axis, so the DXF is fitted to a page; for true size, give " Scale " 1:1"
        ));
    }
    sheet.furnish(&mut ink, is_to_scale.then_some(camera.focal));
    if let Some(lack) = ink.lack {
        return Err(lack);
    }

    let cuts = move_cuts(board, &reshaped.whole.scene, shots, tracings, &mut notes)?;
    let around = Tracing {
        strokes: ink.strokes,
        ..Tracing::default()
    };
    let frames = shots.iter().map(|shot| shot.panel.frame);
    let figures = (tracings.iter().zip(frames)).chain([(&around, page.size().to_rect())]);
    let figures = Vec::from_iter(figures.map(|(tracing, frame)| Figure { tracing, frame }));
    let named = scene.objects.iter().take_while(|_| plan.asks_for_objects());
    let names = named.map(|object| scene.nodes[object.node as usize].name.clone());
    let (names, split) = (names.collect(), plan.lighting == Lighting::Split);
    let mut drawing = Drawing::compose(&figures, &plan.style, page, names, split, plan.grouped);
    (drawing.curves, drawing.sag, drawing.labels) = (plan.curves, plan.sag, ink.labels);
    drawing.set_cuts(cuts);
    (drawing.layers).retain(|it| !plan.left_open.has(it.layer));
    drawing.view = shots[0].panel.frame.inflate(0.0, page.bars() / 2.0);
    let to_file = scene.file_to_world.inverse();
    drawing.light = shots[0].view.light.map(|light| match light {
        Light::Sun { towards } => to_file.transform_vector3(towards).extend(0.0),
        Light::Lamp { at, .. } | Light::Spot { at, .. } => to_file.transform_point3(at).extend(1.0),
    });
    if plan.has_circles {
        let each = shots
            .iter()
            .flat_map(|shot| circles(&reshaped.whole.scene, &shot.view.camera));
        drawing.circles = Circles::new(each.collect());
    }
    if is_lone {
        drawing.camera = Some(camera.matrix() * scene.file_to_world);
        if page.is_true_size() {
            drawing.origin = camera.project(DVec3::ZERO);
        }
    }
    let strokes = tracings.iter().map(|it| it.strokes.len()).sum();
    drawing.stages = tracings.iter().flat_map(|it| it.stages.clone()).collect();
    (drawing.stages).push(StageReport::since(start, "style", strokes, "strokes"));

    let wants_model = plan.shown().any(|layer| !layer.is_note());
    let has_model = drawing.layers.iter().any(|it| !it.layer.is_note());
    let is_explained = notes.iter().any(|note| note.cause() == Cause::Blank);
    if (drawing.is_empty() || wants_model && !has_model) && !is_explained {
        notes.push(diagnostic!(Blank:
            "the page is blank: the camera sees nothing of the selected layers"
        ));
    }
    notes.extend([ink.notes, std::mem::take(&mut drawing.notes)].concat());
    let mut said = HashSet::new();
    notes.retain(|note| said.insert(note.to_string()));
    drawing.notes = notes;
    Ok(drawing)
}

/// Whether it has anything but the bare ground. A shadow on that is a picture of the model too.
fn shows_model(tracing: &Tracing) -> bool {
    let is_ground = |area: &Area| (area.paint).is_some_and(|it| it.color.is_none() && it.band > 0);
    !tracing.strokes.is_empty() || !tracing.areas.iter().all(is_ground)
}
