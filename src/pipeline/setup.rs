//! Resolves options against a scene: the page, the rig, and what the engine is to find.

use kurbo::Rect;

use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::layer::Layer;
use crate::draw::sheet::Sheet;
use crate::draw::sheet::scale::PIXELS_PER_METRE;
use crate::draw::style::Page;
use crate::pipeline::options::Options;
use crate::pipeline::rig::{Progress, Rig, RigOptions, Survey};
use crate::reshape::{Matches, RuleSet};
use crate::scene::{Scene, View};
use crate::trace::{Plan, Seams, TooManyMarks};

/// What all the frames of a sequence share. A single drawing is a sequence of one.
pub(crate) struct Setup<'o> {
    pub options: &'o Options,
    pub page: Page,
    pub sheet: Sheet,
    pub rig: Rig<'o>,
    /// A model may leave the frames of a sequence for a while, but a still has to show it.
    pub is_still: bool,
}

impl<'o> Setup<'o> {
    /// The page for the first frame's scene, and a survey that has yet to see any frame.
    pub fn begin(
        scene: &Scene,
        options: &'o Options,
        circles: bool,
        fly_to: Option<&'o str>,
    ) -> Result<(Page, Survey<'o>), Diagnostic> {
        options.check()?;
        let asked = RigOptions {
            circles,
            fly_to,
            ..options.rig()
        };
        let page = options.page(asked.aspect(scene)?)?;
        foresee_marks(options, &page)?;
        let pictures = options.sheet(scene, page).pictures();
        Ok((page, Survey::new(asked, pictures)))
    }

    pub fn new(
        first: &Scene,
        options: &'o Options,
        mut page: Page,
        mut survey: Survey<'o>,
    ) -> Result<Self, Diagnostic> {
        let mut rig = survey.finish()?;
        if let Some(scale) = options.true_scale()
            && let Ok(View { camera, .. }) = rig.view(first, Progress::default())
            && (options.camera.scale.is_some() || camera.is_square_on() && rig.stands_still())
        {
            if options.camera.zoom.is_some_and(|it| it != 1.0) || options.camera.shift.is_some() {
                return Err(diagnostic!(Invalid:
                    "a DXF at true size is whole, so " Zoom " and " Shift " need a page: add " Size
                ));
            }
            page = page.at_true_size(camera.focal / (scale * PIXELS_PER_METRE));
            foresee_marks(options, &page)?;
            survey.pictures = options.sheet(first, page).pictures();
            rig = survey.finish()?;
        }
        Ok(Self {
            options,
            page,
            sheet: options.sheet(first, page),
            rig,
            is_still: false,
        })
    }

    /// For one view of a sheet, in the middle of its own frame, at so many pixels to the metre.
    pub fn within(
        scene: &Scene,
        options: &'o Options,
        page: Page,
        frame: Rect,
        focal: f64,
    ) -> Result<Self, Diagnostic> {
        foresee_marks(options, &page)?;
        let asked = RigOptions {
            scale: Some(focal / PIXELS_PER_METRE),
            ..options.rig()
        };
        let mut survey = Survey::new(asked, vec![frame]);
        survey.add(scene, Progress::default())?;
        Ok(Self {
            options,
            page,
            sheet: options.sheet(scene, page),
            rig: survey.finish()?,
            is_still: true,
        })
    }

    pub fn plan(
        &self,
        scene: &Scene,
        view: &View,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Plan, Diagnostic> {
        let (options, style) = (self.options, &self.options.style);
        let rules = Matches::new(scene, style.rules.patterns.iter(), notes);
        let sets = rule_sets(scene, &rules);
        let styles = (style.rules).applied(style, sets.iter().flatten().copied().chain([0]));
        let shows_hidden = |set| styles[set].shows(Layer::Hidden);
        let thins_hidden = |set: &RuleSet| styles[set].thins_hidden && !options.exact;
        Ok(Plan {
            shows_hidden: sets.iter().map(|it| it.iter().any(shows_hidden)).collect(),
            thins_hidden: styles.keys().copied().filter(thins_hidden).collect(),
            rules,
            dots: style.dots(&self.page),
            layers: options.layer_set(),
            lighting: options.lighting,
            shading: options.shading,
            crease_angle: options.crease_degrees().to_radians(),
            exact: options.exact,
            creases_by_angle: options.crease_angle.is_some(),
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
            unit: self.page.grain(),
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

/// For each object, the sets of rules that its lines can come under; empty if there is no rule.
fn rule_sets(scene: &Scene, rules: &Matches) -> Vec<Vec<RuleSet>> {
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
    objects.map(sets).collect()
}

/// Refuses what would pass the limit on marks, before anything is traced.
fn foresee_marks(options: &Options, page: &Page) -> Result<(), Diagnostic> {
    if options.layer_set().has(Layer::Hatch) {
        TooManyMarks::foresee(options.style.hatching(page), page.frame())
            .map_err(|excess| too_many_marks(excess, page))?;
    }
    if options.layer_set().has(Layer::Dots) {
        TooManyMarks::foresee_spread(options.style.dots(page).spacing, page.frame()).map_err(|excess| {
            let (limit, spacing) = (TooManyMarks::LIMIT / 1e6, page.worded(excess.least_spacing));
            diagnostic!(Limit: "the dots could pass the limit of {limit} million; in the style's [dots], spacing = {spacing:?} would work")
        })?;
    }
    Ok(())
}

pub(crate) fn too_many_marks(excess: TooManyMarks, page: &Page) -> Diagnostic {
    let limit = TooManyMarks::LIMIT / 1e6;
    let spacing = page.worded(excess.least_spacing);
    diagnostic!(Limit:
        "the hatching would pass the limit of {limit} million strokes; "
        HatchSpacing " {spacing} would work"
    )
}
