//! The one way from a plan to a drawing: shots, reshape, trace and compose.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::brief::{brief, too_many_marks};
use super::compose::compose;
use super::plan::Plan;
use super::shots::{Shot, Storyboard, storyboard};
use super::subject::{Reshaped, Subject};
use super::timeline::Timeline;
use super::workload;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::draw::marks::Drawing;
use crate::reshape::Treatment;
use crate::scene::{Unread, once};
use crate::trace::{self, OnStage, StageReport, Tracing};

pub(super) struct Pipeline<'a> {
    pub timeline: Timeline<'a>,
    board: Storyboard,
    /// Where objects move, each frame is treated alike.
    treatment: OnceLock<Treatment>,
    /// Where none does, all frames share this.
    reshaped: OnceLock<Arc<Reshaped>>,
}

impl<'a> Pipeline<'a> {
    pub fn new(plan: Plan, timeline: Timeline<'a>) -> Result<Self, Diagnostic> {
        Ok(Self {
            board: storyboard(plan, &timeline)?,
            timeline,
            treatment: OnceLock::new(),
            reshaped: OnceLock::new(),
        })
    }

    pub fn draw(&self, frame: u32, on_stage: OnStage) -> Result<Drawing, Diagnostic> {
        let (timeline, board) = (&self.timeline, &self.board);
        let posed = timeline.scene(frame)?;
        let shots = board.shots(&posed.scene, timeline.progress(frame))?;

        on_stage("reshape");
        let start = Instant::now();
        let reshaped = match timeline.moves {
            true => self.reshape(&posed),
            false => once(&self.reshaped, || self.reshape(&timeline.first)).clone(),
        };
        let shown = &reshaped.subject(Some(0)).scene;
        let is_changed = ![&posed, &timeline.first]
            .iter()
            .any(|it| std::ptr::eq(shown, &it.scene));
        let report = is_changed
            .then(|| StageReport::since(start, "reshape", shown.triangles(), "triangles"));

        // Each view of a sheet may have a default sun of its own, and one note will do for them all.
        let mut notes = [&shown.notes[..], &shots[0].panel.rig.notes].concat();
        notes.extend(
            reshaped
                .cuts
                .iter()
                .skip(1)
                .flat_map(|it| it.scene.notes.clone()),
        );
        // The shots of one scene take turns, since they share what the first prepares. Each section is another scene.
        let mut turns = Vec::from_iter(shots.iter().enumerate());
        sort_by_key(&mut turns, |it| it.1.panel.cut);
        let trace = |&(index, shot): &(usize, &Shot)| {
            let (subject, mut notes) = (reshaped.subject(shot.panel.cut), Vec::new());
            (
                index,
                self.trace(shot, subject, &mut notes, on_stage),
                notes,
            )
        };
        let turns = turns.chunk_by(|a, b| a.1.panel.cut == b.1.panel.cut);
        let (mut traced, mut tracings) = (
            parallel::flat_map(turns, |own| own.iter().map(trace)),
            Vec::new(),
        );
        sort_by_key(&mut traced, |it| it.0);
        for (_, tracing, more) in traced {
            tracings.push(tracing?);
            notes.extend(more);
        }

        on_stage("style");
        let mut drawing = compose(board, &reshaped, &shots, &mut tracings, notes)?;
        (drawing.stages).splice(..0, timeline.report.clone().into_iter().chain(report));
        Ok(drawing)
    }

    fn reshape(&self, posed: &Arc<Subject>) -> Arc<Reshaped> {
        let (board, first) = (&self.board, &self.timeline.first);
        let treatment = || Treatment::new(&first.scene, board.zooms.clone(), board.plan.finish);
        let treated = match self.timeline.moves {
            true => posed.treated(once(&self.treatment, treatment)),
            false => posed.treated_for(&board.zooms, board.plan.finish),
        };
        let whole = treated.unwrap_or_else(|| posed.clone());
        let cuts = parallel::map(&board.sections, |it| Subject::new(it.apply(&whole.scene)));
        Arc::new(Reshaped { whole, cuts })
    }

    fn trace(
        &self,
        Shot { panel, view }: &Shot,
        Subject { scene, store, .. }: &Subject,
        notes: &mut Vec<Diagnostic>,
        on_stage: OnStage,
    ) -> Result<Tracing, Diagnostic> {
        let page = &self.board.page;
        workload::check(scene, &view.camera, &panel.plan)?;
        let brief = brief(&panel.plan, scene, page, notes)?;
        let tracing = trace::trace(scene, store, view, brief, on_stage);
        let mut tracing = tracing.map_err(|excess| too_many_marks(excess, page))?;
        if let Some(loupe) = panel.loupe {
            trace::keep_within(&mut tracing, loupe.rim);
        }
        notes.extend(Unread::notes(scene.unread.iter().chain(&tracing.unread)));
        notes.extend(tracing.is_thinned.then(|| diagnostic!(Substituted:
            "some hidden lines are left out where they crowd; in the style's [hidden], crowded = \"keep\" draws them all"
        )));
        Ok(tracing)
    }
}
