//! Resolves the options: settles each default that needs no scene. No later step sees them.

use super::options::{Options, PageOptions};
use super::rig::{RigOptions, Viewpoint};
use crate::base::diagnostic::{Diagnostic, diagnostic, require};
use crate::base::geom::tolerance::{CUT_SAG, MOST_MOVED, OFF_ROUND};
use crate::base::layer::{Layer, Layers, Need};
use crate::draw::sheet::{Sheet, SheetOptions};
use crate::draw::style::{Length, Page, PageSize, Style};
use crate::draw::write::Format;
use crate::reshape::{Finish, SectionOptions, SilhouetteOptions};
use crate::scene::{Scene, Side};
use crate::trace::{Lighting, Seams, Shading};

/// In degrees.
const CREASE_ANGLE: f64 = 40.0;
/// Parts that lie farther apart are specks on any page.
const MOST_EXPLODED: f64 = 100.0;

/// What is to be drawn, of any scene.
#[derive(Clone)]
pub(super) struct Plan {
    pub rig: RigOptions,
    pub style: Style,
    /// Those to trace, for all objects or by a rule.
    pub layers: Layers,
    pub lighting: Lighting,
    /// Traced, since they close the lit area, and then not drawn.
    pub left_open: Layers,
    pub shading: Shading,
    pub silhouette: SilhouetteOptions,
    /// In radians.
    pub crease_angle: f64,
    pub creases_by_angle: bool,
    pub finish: Finish,
    pub seams: Seams,
    pub section: SectionOptions,
    pub explode: f64,
    pub sheet: SheetOptions,
    /// A DXF needs no page. Without one, its coordinates are the model's own, at this scale.
    pub true_scale: Option<f64>,
    pub grouped: bool,
    pub curves: bool,
    /// In pixels: how far a stroke's steps may lie inside the curve that they stand for.
    pub sag: f64,
    /// The circles of round faces are looked up.
    pub has_circles: bool,
    /// In pixels of the output, and above 0.
    pub kerf: Option<f64>,
    pub tags_strokes: bool,
    /// Lines vary in weight. Those that are measured, cut or plotted are even.
    pub weighs: bool,
    page: PageOptions,
    is_raster: bool,
}

impl Options {
    /// Finds the faults that no scene could mend. Drawing checks them too.
    ///
    /// # Errors
    ///
    /// If an option is out of range, or contradicts another.
    pub fn check(&self) -> Result<(), Diagnostic> {
        Plan::resolve(self).map(drop)
    }
}

impl Plan {
    pub fn resolve(options: &Options) -> Result<Self, Diagnostic> {
        let Options {
            camera,
            light,
            page,
            ..
        } = options;
        camera.check()?;
        light.check()?;
        options.section.check()?;
        require!((0.0..=MOST_EXPLODED).contains(&options.explode),
            Explode " must be from 0 to {MOST_EXPLODED}");
        let mut sheet = options.sheet.clone();
        // One side with a detail is a sheet of one view.
        let lone = match camera.viewpoint {
            Viewpoint::Side(side) if sheet.views.is_empty() && !sheet.details.is_empty() => {
                Some(side)
            }
            _ => None,
        };
        sheet.views.extend(lone);
        sheet.check()?;
        let is_free = (matches!(camera.viewpoint, Viewpoint::Auto) || lone.is_some())
            && camera.target.is_none()
            && camera.up.is_none()
            && camera.fov.is_none()
            && camera.zoom.is_none()
            && camera.shift.is_none();
        let is_sheet = !sheet.views.is_empty();
        require!(!is_sheet || is_free,
            Views " places its own cameras, so it takes nothing that places, aims or zooms one");
        let crease_angle = options.crease_angle.unwrap_or(CREASE_ANGLE);
        require!((0.0..=180.0).contains(&crease_angle),
            CreaseAngle " must be from 0 to 180 degrees");
        let on_paper = page.size.is_some_and(PageSize::is_paper);
        let is_pageless = options.format == Format::Dxf && page.size.is_none();
        require!(camera.scale.is_none() || on_paper || is_pageless,
            Scale " needs a page in real units: add " Size " a4, for example");

        let (layers, exact) = (options.layer_set(), options.exact);
        let is_square_on = matches!(camera.viewpoint, Viewpoint::Side(side) if side != Side::Iso);
        let rig = RigOptions {
            camera: camera.clone(),
            light: light.clone(),
            needs_light: light.required
                || light.ground
                || options.lighting != Lighting::All
                || layers.meets(Layers::needing(Need::Regions)),
            scale: camera.scale.filter(|_| on_paper),
            crop: page.crop,
            standard_scale: on_paper && (is_sheet || is_square_on && layers.has(Layer::Frame)),
            circles: false,
            fly_to: None,
        };
        let finish = match (exact, options.faceted) {
            (true, _) => Finish::Exact,
            (_, true) => Finish::Faceted,
            _ => Finish::Rounded,
        };
        let kerf = page.kerf.map(Length::px).filter(|&it| it > 0.0);
        require!(kerf.is_none_or(|it| it >= 2.0 * CUT_SAG),
            Kerf " must be 0, or at least 0.006mm, to show in a drawing");
        let plan = Self {
            rig,
            style: options.style.clone(),
            layers,
            lighting: options.lighting,
            left_open: match options.lighting {
                Lighting::Enclosed => Layers::of(&options.left_open),
                _ => Layers::of(&[]),
            },
            shading: options.shading,
            silhouette: options.silhouette.clone(),
            crease_angle: crease_angle.to_radians(),
            creases_by_angle: options.crease_angle.is_some(),
            finish,
            seams: if exact { Seams::All } else { options.seams },
            section: options.section.clone(),
            explode: options.explode,
            sheet,
            true_scale: is_pageless.then(|| camera.scale.unwrap_or(1.0)),
            grouped: options.group_by_object,
            curves: options.curves,
            sag: MOST_MOVED
                + if finish == Finish::Rounded {
                    OFF_ROUND.into()
                } else {
                    0.0
                },
            has_circles: finish == Finish::Rounded && options.format == Format::Dxf,
            kerf,
            tags_strokes: (options.tag_strokes).unwrap_or(options.format == Format::Json),
            weighs: !exact
                && camera.scale.is_none()
                && kerf.is_none()
                && !is_sheet
                && options.format != Format::Dxf
                && options.style.weighs(layers),
            page: *page,
            is_raster: options.format == Format::Png,
        };
        plan.page(None)?;
        Ok(plan)
    }

    /// The layers that are drawn where no rule applies.
    pub fn shown(&self) -> impl Iterator<Item = Layer> {
        self.layers.iter().filter(|&layer| self.style.shows(layer))
    }

    /// Leaves these layers to the rules that turn them on.
    pub fn leave_out(&mut self, is_needless: impl Fn(Layer) -> bool) {
        let layers: Layers = self.shown().filter(|&it| !is_needless(it)).collect();
        self.style.set_layers(layers.iter());
        self.layers = layers | self.style.rules.shown;
    }

    /// Whether the overall sizes are drawn. Those of an explosion would tell nothing.
    pub fn is_sized(&self) -> bool {
        self.layers.has(Layer::Dimension) && self.explode == 0.0
    }

    /// Whether each stroke must have one object.
    pub fn asks_for_objects(&self) -> bool {
        self.grouped
            || self.tags_strokes
            || self.layers.has(Layer::Balloon)
            || self.style.asks_for_objects(self.layers)
    }

    pub fn sheet(&self, scene: &Scene, page: Page) -> Sheet {
        Sheet::new(scene, &self.sheet, self.layers, page)
    }

    pub fn page(&self, camera_aspect: Option<f64>) -> Result<Page, Diagnostic> {
        let (invalid, asked) = (|why| diagnostic!(Invalid: "{why}"), self.page);
        // A frame goes round the whole sheet, whatever the shape of the picture in it.
        let aspect = camera_aspect.filter(|_| !self.layers.has(Layer::Frame));
        let page = Page::new(asked.size, asked.margin, asked.dpi, aspect).map_err(invalid)?;
        if self.is_raster {
            page.raster_size().map_err(invalid)?;
        }
        Ok(page)
    }
}
