//! Everything that can be asked of one drawing.

use crate::base::diagnostic::{Diagnostic, diagnostic, require};
use crate::base::geom::tolerance::{MOST_MOVED, OFF_ROUND};
use crate::base::layer::{Layer, Layers, Need};
use crate::draw::sheet::{Sheet, SheetOptions};
use crate::draw::style::{Length, Page, PageSize, Style};
use crate::draw::write::Format;
use crate::pipeline::rig::{CameraOptions, LightOptions, LightSource, RigOptions, Viewpoint};
use crate::reshape::{SectionOptions, SilhouetteOptions};
use crate::scene::{Scene, Side};
use crate::trace::{Lighting, Seams, Shading};

/// In degrees.
const CREASE_ANGLE: f64 = 40.0;
/// Parts that lie farther apart are specks on any page.
const MOST_EXPLODED: f64 = 100.0;

/// How to draw a scene. The default is what `lineart render` does with no flag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Where the scene is seen from.
    pub camera: CameraOptions,
    /// What lights it.
    pub light: LightOptions,
    /// Which layers are drawn, and how each looks.
    pub style: Style,
    /// Which lines to keep, by the light that falls on them.
    pub lighting: Lighting,
    /// What the light follows on a curved mesh.
    pub shading: Shading,
    /// Which objects share an outline.
    pub silhouette: SilhouetteOptions,
    /// An edge that is sharper than this, in degrees, is a crease. By default it is 40, and the
    /// mesh's normals have a say too.
    pub crease_angle: Option<f64>,
    /// Draws the mesh's own lines, and not the object that it stands for: nothing is rounded or
    /// tidied, and `bevel`, `tangent` and `texture` are drawn only if [named](Self::layers).
    pub exact: bool,
    /// Which seams are drawn. An exact drawing has them all.
    pub seams: Seams,
    /// Where the scene is cut open.
    pub section: SectionOptions,
    /// Moves parts apart, each along the axis by which it comes free. At 0 nothing moves, and at 1
    /// they clear each other by 5% of the model's size.
    pub explode: f64,
    /// Several views on the page, and its title.
    pub sheet: SheetOptions,
    /// What the drawing is put on.
    pub page: PageOptions,
    /// Nests a named group for each object inside each layer.
    pub group_by_object: bool,
    /// Lets SVG and PDF paths use arcs and Bézier curves, which are easier to edit.
    pub curves: bool,
    /// The format that the drawing is meant for. It sets the default of `tag_strokes`, has a
    /// PNG that is too large refused before it is drawn, and puts a DXF with no page size at true
    /// size. Any drawing can be written in any format.
    pub format: Format,
    /// Finds each stroke's object and lighting, and so ends strokes where either changes. By default
    /// it does for JSON, which lists them.
    pub tag_strokes: Option<bool>,
}

/// What a drawing is put on.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PageOptions {
    /// By default 1600 px on the long side, in the camera's aspect, else 4:3.
    pub size: Option<PageSize>,
    /// By default none in pixels, and 10 mm on paper.
    pub margin: Option<Length>,
    /// For a PNG of a paper size; 300 by default.
    pub dpi: Option<f64>,
    /// Cuts off a model that its scale makes larger than the page. Without it, that is an error.
    pub crop: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Style::default())
    }
}

impl Options {
    /// The options that this style sets, and the defaults for the rest.
    pub fn new(style: Style) -> Self {
        let settings = style.settings;
        Self {
            camera: CameraOptions::default(),
            light: LightOptions {
                source: settings.sun.map(LightSource::Sun).unwrap_or_default(),
                tone_sun: settings.tone_sun,
                ground: settings.ground,
                ..LightOptions::default()
            },
            style,
            lighting: settings.lighting,
            shading: settings.shading,
            silhouette: SilhouetteOptions {
                whole_scene: settings.whole_scene,
                inner_only: settings.inner_only,
                ..SilhouetteOptions::default()
            },
            crease_angle: settings.crease_angle,
            exact: settings.exact,
            seams: settings.seams,
            page: PageOptions {
                size: settings.size,
                margin: settings.margin,
                dpi: None,
                crop: settings.crop,
            },
            group_by_object: settings.group_by_object,
            section: SectionOptions::default(),
            explode: 0.0,
            sheet: SheetOptions::default(),
            curves: settings.curves,
            format: Format::default(),
            tag_strokes: None,
        }
    }

    /// Finds the faults that no scene could mend. Drawing checks them too.
    ///
    /// # Errors
    ///
    /// If an option is out of range, or contradicts another.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.camera.check()?;
        self.light.check()?;
        self.section.check()?;
        require!((0.0..=MOST_EXPLODED).contains(&self.explode),
            Explode " must be from 0 to {MOST_EXPLODED}");
        let camera = &self.camera;
        let is_free = matches!(camera.viewpoint, Viewpoint::Auto)
            && camera.target.is_none()
            && camera.up.is_none()
            && camera.fov.is_none()
            && camera.zoom.is_none()
            && camera.shift.is_none();
        require!(self.sheet.views.is_empty() || is_free,
            Views " places its own cameras; of the camera's options, only " Scale " goes with it");
        require!((0.0..=180.0).contains(&self.crease_degrees()),
            CreaseAngle " must be from 0 to 180 degrees");
        let on_paper = self.page.size.is_some_and(PageSize::is_paper);
        require!(self.camera.scale.is_none() || on_paper || self.true_scale().is_some(),
            Scale " needs a page in real units: add " Size " a4, for example");
        self.page(None).map(drop)
    }

    /// The layers that are drawn, in order: those of the style, and of a section if there is one,
    /// less those that `exact` leaves out. After [`Style::set_layers`], they are just the ones set.
    pub fn layers(&self) -> impl Iterator<Item = Layer> + use<> {
        let (layers, style) = (self.layer_set().iter(), &self.style);
        layers
            .filter(|&layer| style.shows(layer))
            .collect::<Layers>()
            .iter()
    }

    pub(crate) fn layer_set(&self) -> Layers {
        let (is_cut, is_lone) = (!self.section.planes.is_empty(), self.sheet.views.is_empty());
        let section = Layers::of(&[Layer::Section, Layer::SectionHatch, Layer::SectionFill]);
        let all = [section, Layers::of(&[Layer::CuttingPlane])];
        let implied = match (is_cut, is_lone) {
            (false, _) => &[],
            (true, true) => &all[..1],
            (true, false) => &all[..],
        };
        let is_opened = is_cut && is_lone || self.explode > 0.0;
        self.style.layer_set(self.exact, implied, is_opened)
    }

    /// Whether the overall sizes are drawn. Those of an explosion would tell nothing.
    pub(crate) fn is_sized(&self) -> bool {
        self.layer_set().has(Layer::Dimension) && self.explode == 0.0
    }

    pub(crate) fn crease_degrees(&self) -> f64 {
        self.crease_angle.unwrap_or(CREASE_ANGLE)
    }

    /// How far a stroke's steps may lie inside the curve that they stand for, in pixels.
    pub(crate) fn sag(&self) -> f64 {
        MOST_MOVED
            + if self.exact {
                0.0
            } else {
                f64::from(OFF_ROUND)
            }
    }

    pub(crate) fn tags_strokes(&self) -> bool {
        self.tag_strokes.unwrap_or(self.format == Format::Json)
    }

    /// Whether each stroke must have one object.
    pub(crate) fn asks_for_objects(&self) -> bool {
        let layers = self.layer_set();
        self.group_by_object
            || self.tags_strokes()
            || layers.has(Layer::Balloon)
            || self.style.asks_for_objects(layers)
    }

    pub(crate) fn needs_light(&self) -> bool {
        self.light.required
            || self.light.ground
            || self.lighting != Lighting::All
            || self.layer_set().meets(Layers::needing(Need::Regions))
    }

    /// A DXF needs no page. Without one, its coordinates are the model's own, at this scale.
    pub(crate) fn true_scale(&self) -> Option<f64> {
        (self.format == Format::Dxf && self.page.size.is_none())
            .then(|| self.camera.scale.unwrap_or(1.0))
    }

    /// For a camera that stands still.
    pub(crate) fn rig(&self) -> RigOptions<'_> {
        let on_paper = self.page.size.is_some_and(PageSize::is_paper);
        let is_square_on =
            matches!(self.camera.viewpoint, Viewpoint::Side(side) if side != Side::Iso);
        RigOptions {
            camera: &self.camera,
            light: &self.light,
            needs_light: self.needs_light(),
            scale: self.camera.scale.filter(|_| on_paper),
            crop: self.page.crop,
            standard_scale: on_paper && is_square_on && self.layer_set().has(Layer::Frame),
            circles: false,
            fly_to: None,
        }
    }

    pub(crate) fn sheet(&self, scene: &Scene, page: Page) -> Sheet {
        Sheet::new(scene, &self.sheet, self.layer_set(), page)
    }

    pub(crate) fn page(&self, camera_aspect: Option<f64>) -> Result<Page, Diagnostic> {
        let invalid = |why| diagnostic!(Invalid: "{why}");
        let PageOptions {
            size, margin, dpi, ..
        } = self.page;
        // A frame goes round the whole sheet, whatever the shape of the picture in it.
        let camera_aspect = camera_aspect.filter(|_| !self.layer_set().has(Layer::Frame));
        let page = Page::new(size, margin, dpi, camera_aspect).map_err(invalid)?;
        if self.format == Format::Png {
            page.raster_size().map_err(invalid)?;
        }
        Ok(page)
    }
}
