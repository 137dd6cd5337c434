//! From a scene and options to a drawing.

use std::sync::Arc;

use super::options::Options;
use super::plan::Plan;
use super::steps::Pipeline;
use super::subject::Subject;
use super::timeline::Timeline;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::draw::marks::Drawing;
use crate::scene::Scene;

/// Draws a scene once, from a copy that shares its meshes. A [`PreparedScene`] needs no copy, and can be
/// drawn several times.
///
/// # Errors
///
/// As [`PreparedScene::render`].
pub fn render(scene: &Scene, options: &Options) -> Result<Drawing, Diagnostic> {
    PreparedScene::new(scene.clone()).render(options)
}

/// A scene that keeps what its drawings share. It borrows nothing, so it can be stored, and threads
/// can draw it at the same time.
pub struct PreparedScene(Arc<Subject>);

impl PreparedScene {
    /// Nothing is prepared until a drawing needs it.
    pub fn new(scene: Scene) -> Self {
        Self(Subject::new(scene))
    }

    /// Draws the scene.
    ///
    /// # Errors
    ///
    /// If the options contradict each other or name something that the scene lacks, if it is empty,
    /// out of view or too large for the page at its scale, if no font has one of its letters, or if
    /// its hatching would pass the limit on marks.
    pub fn render(&self, options: &Options) -> Result<Drawing, Diagnostic> {
        self.render_with(options, &|_| {})
    }

    /// The scene with its parts where these options explode them to.
    ///
    /// # Errors
    ///
    /// If the options contradict each other, or a rule names a part that the scene lacks.
    pub fn exploded(&self, options: &Options) -> Result<Scene, Diagnostic> {
        let timeline = Timeline::still(self.0.clone(), &Plan::resolve(options)?)?;
        Ok(timeline.first.scene.clone())
    }

    /// As [`render`](Self::render), and tells `on_stage` the name of each stage as it starts.
    pub fn render_with(
        &self,
        options: &Options,
        on_stage: &(dyn Fn(&str) + Sync),
    ) -> Result<Drawing, Diagnostic> {
        let (plan, scene) = (Plan::resolve(options)?, &self.0.scene);
        if scene.objects.is_empty() && scene.left_out.is_empty() {
            let empty = diagnostic!(Unsuited: "nothing to draw: the scene has no triangle or line");
            let add = |all: Diagnostic, note| all.and(&diagnostic!(Unsuited: "; ")).and(note);
            return Err(scene.notes.iter().fold(empty, add));
        }
        let timeline = Timeline::still(self.0.clone(), &plan)?;
        Pipeline::new(plan, timeline)?.draw(0, on_stage)
    }
}
