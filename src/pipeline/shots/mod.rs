//! Lays out the page, and gives the shots of any frame: one for a lone view, and several for a sheet.

mod aspects;
mod board;
mod details;
mod lone;
mod views;

use super::brief::foresee_marks;
use super::plan::Plan;
use super::timeline::Timeline;
use crate::base::diagnostic::Diagnostic;
use crate::reshape::Treatment;
pub(super) use board::{Shot, Storyboard};

pub(super) fn storyboard(plan: Plan, timeline: &Timeline) -> Result<Storyboard, Diagnostic> {
    let mut board = match plan.sheet.views.is_empty() {
        true => lone::storyboard(plan, timeline)?,
        false => views::storyboard(plan, timeline)?,
    };
    board.is_still = timeline.source.is_none();
    foresee_marks(&board.plan, &board.page)?;
    // Each mesh is refined for the largest that it gets, so that no outline pops between frames.
    let is_needed = Treatment::needs_zooms(&timeline.first.scene, board.plan.finish);
    for index in timeline.surveyed().filter(|_| is_needed) {
        let scene = &timeline.scene(index)?.scene;
        // A frame with no view fails when it is drawn, and the others need not.
        let shots = board.shots(scene, timeline.progress(index));
        for camera in Vec::from_iter(shots.into_iter().flatten().map(|it| it.view.camera)) {
            camera.measure(scene, &mut board.zooms);
        }
    }
    Ok(board)
}
