//! Draws what a sheet puts round and over the views of one frame.

use kurbo::Circle;

use super::shots::{Shot, Storyboard};
use super::subject::Reshaped;
use crate::base::geom::polyline;
use crate::base::layer::Layer;
use crate::draw::sheet::{Ink, Picture, Room, Sizes, reach};
use crate::trace::Tracing;

pub(super) fn annotate(
    board: &Storyboard,
    reshaped: &Reshaped,
    shots: &[Shot],
    tracings: &[Tracing],
) -> Ink {
    let Storyboard { plan, sheet, .. } = board;
    let scene = &reshaped
        .subject(plan.sheet.views.is_empty().then_some(0))
        .scene;
    let measured = || plan.is_sized().then(|| Sizes::of(scene))?;
    let (mut ink, mut sizes) = (sheet.ink(), board.sizes.clone().or_else(measured));
    let mut pictures = Vec::new();
    for (Shot { panel, view }, tracing) in shots.iter().zip(tracings) {
        let (first, beside, camera) = (ink.strokes.len(), &panel.beside, &view.camera);
        let mut tags = Vec::new();
        for (letter, planes) in &beside.sections {
            tags.extend(ink.cutting_planes(camera, beside.view, planes, *letter));
        }
        if let Some(sizes) = &mut sizes {
            sizes.draw(
                &mut ink,
                camera,
                &tracing.strokes,
                &beside.sizes,
                beside.marked(),
            );
        }
        let (mut above, before) = (0.0, ink.strokes.len());
        if beside.has_balloons {
            sheet.balloons(&mut ink, &reshaped.subject(panel.cut).scene, tracing, first);
            above = reach::BALLOONS * sheet.mm;
        }
        let rim = panel.loupe.map(|it| it.rim);
        let lines = || {
            tracing
                .strokes
                .iter()
                .filter(|it| it.layer != Layer::Shadow)
                .flat_map(|it| &it.points)
        };
        let bounds = polyline::bounds(lines());
        let balloons = polyline::bounds(
            lines()
                .take(1)
                .chain(ink.strokes[before..].iter().flat_map(|it| &it.points)),
        );
        let planes = beside.sections.iter().flat_map(|it| it.1.iter().copied());
        let place = |&(letter, centre, radius): &_| {
            (
                Circle::new(camera.project(centre), radius * camera.focal),
                letter,
            )
        };
        let places = Vec::from_iter(beside.details.iter().map(place));
        let section = panel.cut.and_then(|it| board.sections.get(it));
        pictures.push(Picture {
            places,
            tags,
            cut: section.map_or(&[], |it| &it.planes),
            camera,
            bounds,
            marked: bounds.inset(beside.marked() * sheet.mm).union(balloons),
            planes: planes.collect(),
            rim,
            has_caption: beside.caption.is_some() || rim.is_some(),
        });
        if let Some(caption) = &beside.caption {
            ink.caption(beside.view.inset(above), caption);
            rim.into_iter().for_each(|it| ink.rim(it));
        }
    }
    let places = pictures.iter().flat_map(|it| &it.places);
    places.for_each(|it| ink.rim(it.0));

    let is_parallel = shots.iter().any(|it| !it.view.camera.perspective);
    let has_rounds = is_parallel && (sizes.is_some() || plan.layers.has(Layer::Centre));
    let rounds = if has_rounds {
        scene.rounds()
    } else {
        Vec::new()
    };
    if !rounds.is_empty()
        || pictures
            .iter()
            .any(|it| it.places.len() + it.tags.len() > 0)
    {
        let room = Room::new(sheet, tracings.iter().flat_map(|it| &it.strokes));
        let has_trails = plan.explode > 0.0 && plan.layers.has(Layer::Trail);
        sheet.annotate(
            &mut ink,
            room,
            &rounds,
            &pictures,
            sizes.as_mut(),
            has_trails,
        );
    }
    ink
}
