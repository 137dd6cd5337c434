//! Frames one view, so that it suits every frame of its timeline.

use std::sync::Arc;

use super::board::{Beside, Panel, Storyboard};
use crate::base::diagnostic::{Diagnostic, require};
use crate::draw::sheet::Sizes;
use crate::draw::sheet::scale::PIXELS_PER_METRE;
use crate::draw::style::Page;
use crate::pipeline::plan::Plan;
use crate::pipeline::rig::{Progress, Rig, Survey, Viewpoint};
use crate::pipeline::timeline::Timeline;
use crate::reshape::Section;
use crate::scene::reading::Round;
use crate::scene::{Scene, Side, View};

pub(super) fn storyboard(mut plan: Plan, timeline: &Timeline) -> Result<Storyboard, Diagnostic> {
    plan.rig.circles = timeline.motion.turntable.is_some();
    plan.rig.fly_to = timeline.motion.fly_to.clone();
    let first = &timeline.first.scene;
    let (mut page, mut rig) = frame(&plan, timeline, &|_| None)?;
    let view = rig.view(first, Progress::default()).ok();
    let is_behind = |plane: &_| view.as_ref().is_some_and(|it| it.camera.is_behind(plane));
    let section = Section::new(&plan.section, first, &timeline.assembled.scene, is_behind)?;

    // A fitted camera has to hold what the section leaves, and the box that the sizes are drawn on.
    if (section.is_some() || plan.is_sized()) && rig.is_fitted() {
        (page, rig) = frame(&plan, timeline, &|scene| {
            let cut = section.as_ref().map(|it| it.apply(scene));
            let shown = cut.as_ref().unwrap_or(scene);
            let sizes = plan.is_sized().then(|| Sizes::of(shown)).flatten();
            sizes.map(|sizes| sizes.boxed(shown)).or(cut)
        })?;
    }
    if let Some(overflow) = rig.overflow {
        return Err(overflow);
    }
    let is_whole = |&axis: &usize| section.as_ref().is_none_or(|it| !it.shortens(axis));
    let panel = Panel {
        plan: plan.clone(),
        frame: rig.frame,
        rig,
        cut: Some(0),
        loupe: None,
        beside: Beside {
            sizes: (0..3).filter(is_whole).collect(),
            has_balloons: true,
            ..Beside::default()
        },
    };
    Ok(Storyboard::new(
        plan,
        first,
        page,
        Vec::from_iter(section),
        vec![panel],
    ))
}

/// Holds what is `shown` in place of each scene, where that is anything else.
fn frame(
    plan: &Plan,
    timeline: &Timeline,
    shown: &dyn Fn(&Scene) -> Option<Scene>,
) -> Result<(Page, Rig), Diagnostic> {
    let first = &timeline.first.scene;
    let mut page = plan.page(plan.rig.aspect(first)?)?;
    // A scale that is given has to fit if the model does, so there they take what room is left.
    let ordinates = plan.is_sized()
        && plan.rig.scale.is_none()
        && matches!(plan.rig.camera.viewpoint, Viewpoint::Side(side) if side != Side::Iso)
        && first.rounds().iter().any(Round::is_hole);
    let mut survey = Survey::new(
        plan.rig.clone(),
        plan.sheet(first, page).pictures(ordinates),
    );
    let start = shown(first);
    for index in timeline.surveyed() {
        let posed = timeline.scene(index)?;
        let own = (!Arc::ptr_eq(&posed, &timeline.first)).then(|| shown(&posed.scene));
        let held = own.as_ref().unwrap_or(&start).as_ref();
        if !survey.add(
            &posed.scene,
            held.unwrap_or(&posed.scene),
            timeline.progress(index),
        )? {
            break;
        }
    }
    let (mut rig, asked) = (survey.finish()?, &plan.rig.camera);
    if let Some(scale) = plan.true_scale
        && let Ok(View { camera, .. }) = rig.view(first, Progress::default())
        && (asked.scale.is_some() || camera.is_square_on() && rig.stands_still())
    {
        require!(asked.zoom.is_none_or(|it| it == 1.0) && asked.shift.is_none(),
            "a DXF at true size is whole, so " Zoom " and " Shift " need a page: add " Size);
        page = page.at_true_size(camera.focal / (scale * PIXELS_PER_METRE));
        survey.pictures = plan.sheet(first, page).pictures(ordinates);
        rig = survey.finish()?;
    }
    Ok((page, rig))
}
