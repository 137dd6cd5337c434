//! From a scene and options to a drawing.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use glam::DVec3;

use crate::base::diagnostic::{Cause, Diagnostic, diagnostic};
use crate::draw::marks::{Drawing, Figure};
use crate::draw::sheet::{Ink, Sizes, doubt_unit};
use crate::draw::style::Page;
use crate::pipeline::options::Options;
use crate::pipeline::rig::{Progress, why_unseen};
use crate::pipeline::setup::{Setup, too_many_marks};
use crate::reshape::{Explosion, Section, Treatment, Zooms};
use crate::scene::{Latest, Scene, Unread, View};
use crate::trace::{self, Area, Lighting, OnStage, StageReport, Store, Tracing};

/// Draws a scene once. To draw it several times, keep a [`PreparedScene`].
///
/// # Errors
///
/// As [`PreparedScene::render`].
pub fn render(scene: &Scene, options: &Options) -> Result<Drawing, Diagnostic> {
    Renderer::new(scene).render(options)
}

/// A scene that keeps what its drawings share. It borrows nothing, so it can be stored, and threads
/// can draw it at the same time.
pub struct PreparedScene {
    scene: Scene,
    shared: Arc<Shared>,
}

/// What the drawings of one scene share.
struct Shared {
    store: Store,
    /// By whether it is exact. `None` where that changes nothing.
    treated: Latest<(Zooms, bool), Option<PreparedScene>>,
}

impl Shared {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            store: Store::new(),
            treated: Latest::new(),
        })
    }
}

impl PreparedScene {
    /// Nothing is prepared until a drawing needs it.
    pub fn new(scene: Scene) -> Self {
        let shared = Shared::new();
        Self { scene, shared }
    }

    /// Draws the scene.
    ///
    /// # Errors
    ///
    /// If the options contradict each other or name something that the scene lacks, if it is empty,
    /// out of view or too large for the page at its scale, if no font has one of its letters, or if
    /// its hatching would pass the limit on marks.
    pub fn render(&self, options: &Options) -> Result<Drawing, Diagnostic> {
        self.renderer().render(options)
    }

    /// The same, and tells `on_stage` the name of each stage as it starts.
    pub fn render_with(
        &self,
        options: &Options,
        on_stage: &(dyn Fn(&str) + Sync),
    ) -> Result<Drawing, Diagnostic> {
        self.renderer().on_stage(on_stage).render(options)
    }

    pub(crate) fn renderer(&self) -> Renderer<'_> {
        Renderer {
            shared: self.shared.clone(),
            ..Renderer::new(&self.scene)
        }
    }
}

/// A scene, what its drawings share, and who hears of the stages.
pub(crate) struct Renderer<'s> {
    pub(crate) scene: &'s Scene,
    shared: Arc<Shared>,
    on_stage: OnStage<'s>,
}

impl<'s> Renderer<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        Self {
            scene,
            shared: Shared::new(),
            on_stage: &|_| {},
        }
    }

    fn on_stage(mut self, listener: &'s (dyn Fn(&str) + Sync)) -> Self {
        self.on_stage = listener;
        self
    }

    fn render(&self, options: &Options) -> Result<Drawing, Diagnostic> {
        options.check()?;
        if self.scene.objects.len() + self.scene.left_out == 0 {
            let empty = diagnostic!(Unsuited: "nothing to draw: the scene has no triangle or line");
            let add = |all: Diagnostic, note| all.and(&diagnostic!(Unsuited: "; ")).and(note);
            return Err(self.scene.notes.iter().fold(empty, add));
        }
        let draw = |renderer: &Renderer| match options.sheet.views.is_empty() {
            true => renderer.lone_view(options, self.scene),
            false => renderer.views(options, self.scene),
        };
        let start = Instant::now();
        let Some(explosion) = Explosion::new(self.scene, options.explode) else {
            return draw(self);
        };
        let exploded = explosion.apply(self.scene);
        let report = StageReport {
            name: "explode",
            time: start.elapsed(),
            count: exploded.trails.len(),
            unit: "moves",
        };
        let mut drawing = draw(&self.of(&exploded))?;
        drawing.stages.insert(0, report);
        Ok(drawing)
    }

    fn lone_view(&self, options: &Options, assembled: &Scene) -> Result<Drawing, Diagnostic> {
        let frame = |shown: &Scene| {
            let (page, mut survey) = Setup::begin(self.scene, options, false, None)?;
            survey.add(shown, Progress::default())?;
            let setup = Setup::new(self.scene, options, page, survey)?;
            setup
                .rig
                .view(shown, Progress::default())
                .map(|view| (setup, view))
        };
        let (mut setup, mut view) = frame(self.scene)?;
        (self.on_stage)("reshape");
        let (start, mut zooms) = (Instant::now(), Zooms::default());
        let is_behind = |plane: &_| view.camera.is_behind(plane);
        let section = Section::new(&options.section, self.scene, assembled, is_behind)?;
        // The framing has to be known before anything is rounded.
        let shown = setup
            .rig
            .is_fitted()
            .then(|| to_frame(self.scene, options, section.as_ref()));
        let shown = shown.flatten();
        if let Some(shown) = &shown {
            (setup, view) = frame(shown)?;
        }
        if Treatment::needs_zooms(self.scene, options.exact) {
            view.camera.measure(self.scene, &mut zooms);
        }
        setup.is_still = true;
        let treated = self.treated(zooms, options.exact);
        let whole = self.or_treated(&treated);
        let cut = shown.filter(|_| treated.is_none() && !options.is_sized());
        let cut = cut.or_else(|| Some(section.as_ref()?.apply(whole.scene)));
        let report = (cut.is_some() || treated.is_some()).then(|| StageReport {
            name: "reshape",
            time: start.elapsed(),
            count: cut.as_ref().unwrap_or(whole.scene).triangles(),
            unit: "triangles",
        });
        let mut drawing = match &cut {
            Some(cut) => self.of(cut).draw(&setup, &view, section.as_ref())?,
            None => whole.draw(&setup, &view, None)?,
        };
        drawing.stages.splice(..0, report);
        Ok(drawing)
    }

    /// A renderer of another scene, with the same listener.
    pub(crate) fn of<'a>(&'a self, scene: &'a Scene) -> Renderer<'a> {
        Renderer::new(scene).on_stage(self.on_stage)
    }

    /// A renderer of the treated scene if there is one, and else this one again.
    pub(crate) fn or_treated<'a>(&'a self, treated: &'a Option<PreparedScene>) -> Renderer<'a> {
        let again = || Renderer {
            shared: self.shared.clone(),
            ..*self
        };
        let treated = treated
            .as_ref()
            .map(|it| it.renderer().on_stage(self.on_stage));
        treated.unwrap_or_else(again)
    }

    /// The scene cut out and rounded for these zooms, if that changes it.
    pub(crate) fn treated(&self, zooms: Zooms, exact: bool) -> Arc<Option<PreparedScene>> {
        self.shared.treated.get((zooms, exact), |(zooms, _)| {
            match Treatment::new(self.scene, zooms.clone(), exact).apply(self.scene) {
                Cow::Owned(scene) => Some(PreparedScene::new(scene)),
                Cow::Borrowed(_) => None,
            }
        })
    }

    /// Draws the scene as it is, treated or not. A `section` has cut it already.
    pub(crate) fn draw(
        &self,
        setup: &Setup,
        view: &View,
        section: Option<&Section>,
    ) -> Result<Drawing, Diagnostic> {
        let (options, sheet, camera) = (setup.options, &setup.sheet, &view.camera);
        if let Some(overflow) = &setup.rig.overflow {
            return Err(overflow.clone());
        }
        let mut notes = [&self.scene.notes[..], &setup.rig.notes].concat();
        let (tracing, mut ink) = (self.trace(setup, view, &mut notes)?, sheet.ink());
        let unseen = (!shows_model(&tracing)).then(|| why_unseen(self.scene, camera));
        match unseen.flatten() {
            Some(why) if setup.is_still => return Err(why),
            why => notes.extend(why),
        }
        if let Some(sizes) = options.is_sized().then(|| Sizes::of(self.scene)).flatten() {
            let axes = (0..3).filter(|&axis| section.is_none_or(|it| !it.shortens(axis)));
            sizes.draw(
                &mut ink,
                camera,
                &tracing.strokes,
                &Vec::from_iter(axes),
                0.0,
            );
        }
        sheet.balloons(&mut ink, self.scene, &tracing, 0);
        let is_to_scale = options.camera.scale.is_some()
            || options.rig().standard_scale
            || setup.page.is_true_size();
        if is_to_scale || options.is_sized() {
            notes.extend(doubt_unit(self.scene));
        }
        sheet.furnish(&mut ink, is_to_scale.then_some(camera.focal));
        let figure = Figure {
            tracing: &tracing,
            frame: setup.rig.frame,
        };
        let mut drawing = self.compose(options, &setup.page, vec![figure], ink, notes)?;
        if setup.page.is_true_size() {
            drawing.origin = camera.project(DVec3::ZERO);
        }
        drawing.camera = Some(camera.matrix() * self.scene.file_to_world);
        Ok(drawing)
    }

    pub(crate) fn trace(
        &self,
        setup: &Setup,
        view: &View,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Tracing, Diagnostic> {
        let scene = self.scene;
        crate::pipeline::workload::check(scene, &view.camera, setup.options)?;
        let plan = setup.plan(scene, view, notes)?;
        let tracing = trace::trace(scene, &self.shared.store, view, &plan, self.on_stage);
        let tracing = tracing.map_err(|excess| too_many_marks(excess, &setup.page))?;
        notes.extend(Unread::notes(scene.unread.iter().chain(&tracing.unread)));
        notes.extend(tracing.is_thinned.then(|| diagnostic!(Substituted:
            "some hidden lines are left out where they crowd; in the style's [hidden], crowded = \"keep\" draws them all"
        )));
        Ok(tracing)
    }

    /// Styles figures of the scene, and the ink round them.
    pub(crate) fn compose(
        &self,
        options: &Options,
        page: &Page,
        figures: Vec<Figure>,
        ink: Ink,
        mut notes: Vec<Diagnostic>,
    ) -> Result<Drawing, Diagnostic> {
        if let Some(lack) = ink.lack {
            return Err(lack);
        }
        (self.on_stage)("style");
        let (start, scene) = (Instant::now(), self.scene);
        let tracings = || figures.iter().map(|figure| figure.tracing);
        let named = scene
            .objects
            .iter()
            .take_while(|_| options.asks_for_objects());
        let names = named.map(|object| scene.nodes[object.node as usize].name.clone());
        let around = Figure {
            tracing: &Tracing {
                strokes: ink.strokes,
                ..Tracing::default()
            },
            frame: page.size().to_rect(),
        };
        let mut drawing = Drawing::compose(
            &[&figures[..], &[around]].concat(),
            &options.style,
            page,
            names.collect(),
            options.lighting == Lighting::Split,
            options.group_by_object,
        );
        (drawing.curves, drawing.sag) = (options.curves, options.sag());
        drawing.labels = ink.labels;
        drawing.stages = tracings().flat_map(|it| it.stages.clone()).collect();
        drawing.stages.push(StageReport {
            name: "style",
            time: start.elapsed(),
            count: tracings().map(|it| it.strokes.len()).sum(),
            unit: "strokes",
        });
        let wants_model = options.layers().any(|layer| !layer.is_note());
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
}

/// Whether it has anything but the bare ground. A shadow on that is a picture of the model too.
fn shows_model(tracing: &Tracing) -> bool {
    let is_ground = |area: &Area| {
        area.paint
            .is_some_and(|it| it.color.is_none() && it.band > 0)
    };
    !tracing.strokes.is_empty() || !tracing.areas.iter().all(is_ground)
}

/// What a fitted camera has to hold, if not just the scene: what a section leaves, and the box that
/// its sizes are drawn on.
pub(crate) fn to_frame(
    scene: &Scene,
    options: &Options,
    section: Option<&Section>,
) -> Option<Scene> {
    let cut = section.map(|section| section.apply(scene));
    let shown = cut.as_ref().unwrap_or(scene);
    let sizes = options.is_sized().then(|| Sizes::of(shown)).flatten();
    sizes.map(|sizes| sizes.boxed(shown)).or(cut)
}

#[cfg(test)]
mod tests {
    use super::*;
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
        let (page, mut survey) = Setup::begin(scene, options, false, None).unwrap();
        survey.add(scene, Progress::default()).unwrap();
        let setup = Setup::new(scene, options, page, survey).unwrap();
        let view = setup.rig.view(scene, Progress::default()).unwrap();
        let mut plan = setup.plan(scene, &view, &mut Vec::new()).unwrap();
        plan.by_material = by_material;
        let tracing = trace::trace(scene, &Store::new(), &view, &plan, &|_| {});
        (tracing.unwrap(), page)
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
