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

/// Draws a scene once. To draw it several times, keep a [`PreparedScene`].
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

    /// The same, and tells `on_stage` the name of each stage as it starts.
    pub fn render_with(
        &self,
        options: &Options,
        on_stage: &(dyn Fn(&str) + Sync),
    ) -> Result<Drawing, Diagnostic> {
        let (plan, scene) = (Plan::resolve(options)?, &self.0.scene);
        if scene.objects.len() + scene.left_out == 0 {
            let empty = diagnostic!(Unsuited: "nothing to draw: the scene has no triangle or line");
            let add = |all: Diagnostic, note| all.and(&diagnostic!(Unsuited: "; ")).and(note);
            return Err(scene.notes.iter().fold(empty, add));
        }
        let timeline = Timeline::still(self.0.clone(), plan.explode);
        Pipeline::new(plan, timeline)?.draw(0, on_stage)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::marks::Figure;
    use crate::draw::style::Page;
    use crate::pipeline::brief::brief;
    use crate::pipeline::shots::storyboard;
    use crate::trace::{self, Store, Tracing};
    use crate::{Format, ImportOptions, Model, Pose, Style};

    fn still_life() -> Scene {
        let model = Model::open("fixtures/still-life.glb", &ImportOptions::default());
        model.unwrap().scene(&Pose::default()).unwrap()
    }

    fn options(toml: &str, format: Format) -> Options {
        let mut options = Options::new(Style::from_toml(toml).unwrap());
        (options.format, options.tag_strokes, options.exact) = (format, Some(false), true);
        options.light.ground = true;
        options
    }

    fn trace(scene: &Scene, options: &Options, by_material: bool) -> (Tracing, Page) {
        let timeline = Timeline::still(Subject::new(scene.clone()), 0.0);
        let board = storyboard(Plan::resolve(options).unwrap(), &timeline).unwrap();
        let view = &board.shots(scene, timeline.progress(0)).unwrap()[0].view;
        let mut brief = brief(&board.plan, scene, &board.page, &mut Vec::new()).unwrap();
        brief.by_material = by_material;
        let tracing = trace::trace(scene, &Store::default(), view, brief, &|_| {});
        (tracing.unwrap(), board.page)
    }

    fn svg(drawing: &Drawing) -> Vec<u8> {
        let mut bytes = Vec::new();
        drawing.write(Format::Svg, &mut bytes).unwrap();
        bytes
    }

    #[test]
    fn one_tracing_serves_any_colour_width_and_format() {
        let (scene, layers) = (still_life(), "layers = ['contour', 'crease', 'fill']");
        let (tracing, page) = trace(&scene, &options(layers, Format::Json), false);
        let figures = [Figure {
            tracing: &tracing,
            frame: page.frame(),
        }];
        for look in [
            "background = 'tan'",
            "lines = { color = 'red', width = 5, taper = 9 }",
        ] {
            let options = options(&format!("{layers}\n{look}"), Format::Svg);
            let restyled =
                Drawing::compose(&figures, &options.style, &page, Vec::new(), false, false);
            assert!(
                svg(&restyled) == svg(&render(&scene, &options).unwrap()),
                "{look}"
            );
        }
    }

    #[test]
    fn threads_share_a_prepared_scene() {
        let (scene, options) = (
            Arc::new(PreparedScene::new(still_life())),
            Options::default(),
        );
        let alone = svg(&render(&still_life(), &options).unwrap());
        let threads = [(); 3].map(|()| {
            let (scene, options) = (scene.clone(), options.clone());
            std::thread::spawn(move || svg(&scene.render(&options).unwrap()))
        });
        assert!(
            threads
                .into_iter()
                .all(|thread| thread.join().unwrap() == alone)
        );
    }

    #[test]
    fn on_request_a_stroke_has_a_material_of_its_object() {
        let (scene, mut options) = (still_life(), options("layers = ['contour']", Format::Svg));
        options.group_by_object = true;
        let strokes = trace(&scene, &options, true).0.strokes;
        let owned = strokes
            .iter()
            .filter_map(|stroke| Some((stroke.object?, stroke.material)));
        assert!(owned.clone().count() > 3);
        for (object, material) in owned {
            let parts = &scene.objects[object as usize].mesh.geometry.parts;
            assert!(parts.iter().any(|part| Some(part.material) == material));
        }
    }
}
