//! From a scene and options to a drawing.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

use crate::diagnostic::{Diagnostic, diagnostic};
use crate::draw::{Drawing, Figure};
use crate::error::RenderError;
use crate::layer::Layer;
use crate::options::Options;
use crate::reshape::{Matches, Section, Treatment, Zooms};
use crate::scene::{Latest, Scene, Unread};
use crate::style::{Page, Style};
use crate::trace::{self, Lighting, OnStage, Plan, Seams, StageReport, Store, TooManyMarks};
use crate::view::{Progress, Rig, RigOptions, Survey, View, why_blank};

/// Draws a scene once. To draw it several times, keep a [`Renderer`].
///
/// # Errors
///
/// As [`Renderer::render`].
pub fn render(scene: &Scene, options: &Options) -> Result<Drawing, RenderError> {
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

    /// A renderer that shares its work with all the others of this scene.
    pub fn renderer(&self) -> Renderer<'_> {
        Renderer {
            shared: self.shared.clone(),
            ..Renderer::new(&self.scene)
        }
    }
}

/// Draws one scene any number of times, and prepares what the drawings share only once.
pub struct Renderer<'s> {
    scene: &'s Scene,
    shared: Arc<Shared>,
    on_stage: OnStage<'s>,
}

impl<'s> Renderer<'s> {
    /// A renderer of this scene.
    pub fn new(scene: &'s Scene) -> Self {
        Self {
            scene,
            shared: Shared::new(),
            on_stage: &|_| {},
        }
    }

    /// Tells `listener` the name of each stage as it starts.
    #[must_use]
    pub fn on_stage(mut self, listener: &'s (dyn Fn(&str) + Sync)) -> Self {
        self.on_stage = listener;
        self
    }

    /// Draws the scene.
    ///
    /// # Errors
    ///
    /// If the options contradict each other or name something that the scene lacks, if it is empty,
    /// or if its hatching would pass the limit on marks.
    pub fn render(&self, options: &Options) -> Result<Drawing, RenderError> {
        Ok(self.try_render(options)?)
    }

    /// As [`render`](Self::render), with a typed cause.
    pub fn try_render(&self, options: &Options) -> Result<Drawing, Diagnostic> {
        let (page, mut survey) = Setup::begin(self.scene, options, false, None)?;
        if self.scene.objects.len() + self.scene.left_out == 0 {
            let empty = diagnostic!(Unsuited: "nothing to draw: the scene has no triangle or line");
            let add = |all: Diagnostic, note| all.and(&diagnostic!(Unsuited: "; ")).and(note);
            return Err(self.scene.notes.iter().fold(empty, add));
        }
        survey.add(self.scene, Progress::default())?;
        let mut setup = Setup::new(options, page, survey)?;
        let mut view = setup.rig.view(self.scene, Progress::default())?;
        (self.on_stage)("reshape");
        let (start, mut zooms) = (Instant::now(), Zooms::default());
        let is_behind = |plane: &_| view.camera.is_behind(plane);
        let section = Section::new(&options.section, self.scene, self.scene, is_behind)?;
        // The framing suits what is left, and has to be known before anything is rounded.
        let framed = section.as_ref().filter(|_| setup.rig.is_fitted());
        let mut cut = framed.map(|section| section.apply(self.scene));
        if let Some(cut) = &cut {
            let (page, mut survey) = Setup::begin(self.scene, options, false, None)?;
            survey.add(cut, Progress::default())?;
            setup = Setup::new(options, page, survey)?;
            view = setup.rig.view(cut, Progress::default())?;
        }
        if Treatment::needs_zooms(self.scene, options.exact) {
            view.camera.measure(self.scene, &mut zooms);
        }
        let treated = self.treated(zooms, options.exact);
        let whole = Option::as_ref(&treated).map_or(self.scene, |it| &it.scene);
        if treated.is_some() || cut.is_none() {
            cut = section.map(|section| section.apply(whole));
        }
        let renderer = match (&cut, &*treated) {
            (Some(cut), _) => Renderer::new(cut),
            (None, Some(treated)) => treated.renderer(),
            (None, None) => return self.draw(&setup, &view),
        };
        let report = StageReport {
            name: "reshape",
            time: start.elapsed(),
            count: renderer.scene.triangles(),
            unit: "triangles",
        };
        let mut drawing = renderer.on_stage(self.on_stage).draw(&setup, &view)?;
        drawing.stages.insert(0, report);
        Ok(drawing)
    }

    /// The scene cut out and rounded for these zooms, if that changes it.
    fn treated(&self, zooms: Zooms, exact: bool) -> Arc<Option<PreparedScene>> {
        self.shared.treated.get((zooms, exact), |(zooms, _)| {
            match Treatment::new(self.scene, zooms.clone(), exact).apply(self.scene) {
                Cow::Owned(scene) => Some(PreparedScene::new(scene)),
                Cow::Borrowed(_) => None,
            }
        })
    }

    /// Draws the scene as it is, treated or not.
    pub(crate) fn draw(&self, setup: &Setup, view: &View) -> Result<Drawing, Diagnostic> {
        let (scene, options) = (self.scene, setup.options);
        let mut notes = [&scene.notes[..], &setup.rig.notes].concat();
        let plan = setup.plan(scene, view, &mut notes)?;
        let tracing = trace::trace(scene, &self.shared.store, view, &plan, self.on_stage);
        let tracing = tracing.map_err(|excess| too_many_marks(excess, &setup.page))?;
        notes.extend(Unread::notes(scene.unread.iter().chain(&tracing.unread)));

        (self.on_stage)("style");
        let (start, count) = (Instant::now(), tracing.strokes.len());
        let named = scene.objects.iter().take_while(|_| plan.by_object);
        let names = named.map(|object| scene.nodes[object.node as usize].name.clone());
        let figure = Figure {
            tracing: &tracing,
            frame: setup.page.frame(),
        };
        let mut drawing = Drawing::compose(
            &[figure],
            &options.style,
            &setup.page,
            names.collect(),
            options.lighting == Lighting::Split,
            options.group_by_object,
        );
        (drawing.curves, drawing.sag) = (options.curves, options.sag());
        drawing.camera = Some(view.camera.matrix() * scene.file_to_world);
        drawing.stages = tracing.stages;
        drawing.stages.push(StageReport {
            name: "style",
            time: start.elapsed(),
            count,
            unit: "strokes",
        });
        let own = std::mem::take(&mut drawing.notes).diagnostics;
        if drawing.is_empty() {
            notes.push(why_blank(scene, &view.camera));
        }
        drawing.notes = [notes, own].concat().into();
        Ok(drawing)
    }
}

/// What all the frames of a sequence share. A single drawing is a sequence of one.
pub(crate) struct Setup<'o> {
    options: &'o Options,
    page: Page,
    pub rig: Rig<'o>,
}

impl<'o> Setup<'o> {
    /// The page for the first frame's scene, and a survey that has yet to see any frame.
    pub fn begin(
        scene: &Scene,
        options: &'o Options,
        circles: bool,
        fly_to: Option<&'o str>,
    ) -> Result<(Page, Survey<'o>), Diagnostic> {
        options.try_check()?;
        let asked = RigOptions {
            camera: &options.camera,
            light: &options.light,
            needs_light: options.needs_light(),
            circles,
            fly_to,
        };
        let page = options.page(asked.aspect(scene)?)?;
        if options.layer_set().has(Layer::Hatch) {
            TooManyMarks::foresee(options.style.hatching(&page), page.frame())
                .map_err(|excess| too_many_marks(excess, &page))?;
        }
        if options.layer_set().has(Layer::Dots) {
            TooManyMarks::foresee_spread(options.style.dots(&page).spacing, page.frame()).map_err(|excess| {
                let (limit, spacing) = (TooManyMarks::LIMIT / 1e6, page.worded(excess.least_spacing));
                diagnostic!(Limit: "the dots could pass the limit of {limit} million; in the style's [dots], spacing = {spacing:?} would work")
            })?;
        }
        Ok((page, Survey::new(asked, page.frame())))
    }

    pub fn new(options: &'o Options, page: Page, survey: Survey<'o>) -> Result<Self, Diagnostic> {
        let rig = survey.finish()?;
        Ok(Self { options, page, rig })
    }

    fn plan(
        &self,
        scene: &Scene,
        view: &View,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Plan, Diagnostic> {
        let (options, style) = (self.options, &self.options.style);
        let rules = Matches::new(scene, style.rules.patterns.iter(), notes);
        Ok(Plan {
            shows_hidden: shows_hidden(scene, style, &rules),
            rules,
            dots: style.dots(&self.page),
            layers: options.layer_set(),
            lighting: options.lighting,
            shading: options.shading,
            crease_angle: options.crease_angle.to_radians(),
            exact: options.exact,
            creases_by_angle: options.wants_creases_by_angle(),
            hidden_tangents: style.hidden_tangents,
            groups: options.silhouette.assign(scene, notes)?,
            inner_only: options.silhouette.inner_only,
            shadow_bias: (options.light.shadow_bias)
                .map(|it| it * scene.file_to_world.x_axis.length()),
            hatch: style.hatching(&self.page),
            section: style.section_hatching(&self.page, options.layer_set()),
            bands: style.bands(),
            tone: style.tone(),
            texture_detail: style.texture_detail,
            unit: self.page.unit(),
            seams: if options.exact {
                Seams::All
            } else {
                options.seams
            },
            object_colors: style.asks_for_object_colors(options.layer_set()),
            by_object: options.asks_for_objects(),
            by_material: (style.rules.patterns.iter()).any(|it| !it.materials.is_empty()),
            label_lighting: options.tags_strokes() && view.light.is_some(),
        })
    }
}

/// For each object, whether the style's rules leave any of it its hidden lines.
fn shows_hidden(scene: &Scene, style: &Style, rules: &Matches) -> Vec<bool> {
    let sets = |(index, object): (u32, &crate::scene::Object)| {
        let materials = object
            .mesh
            .geometry
            .parts
            .iter()
            .map(|part| Some(part.material));
        materials
            .chain([None])
            .map(|it| rules.of(Some(index), it))
            .collect::<Vec<_>>()
    };
    let objects = (0..).zip(&scene.objects).take_while(|_| !rules.is_empty());
    let sets: Vec<_> = objects.map(sets).collect();
    let styles = style.rules.applied(style, sets.iter().flatten().copied());
    let shows = |set| styles[set].shows(Layer::Hidden);
    sets.iter().map(|sets| sets.iter().any(shows)).collect()
}

fn too_many_marks(excess: TooManyMarks, page: &Page) -> Diagnostic {
    let limit = TooManyMarks::LIMIT / 1e6;
    let spacing = page.worded(excess.least_spacing);
    diagnostic!(Limit:
        "the hatching would pass the limit of {limit} million strokes; "
        HatchSpacing " {spacing} would work"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Tracing;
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
        let setup = Setup::new(options, page, survey).unwrap();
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
            std::thread::spawn(move || svg(&scene.renderer().render(&options).unwrap()))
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
