//! Everything that can be asked of one drawing.

use crate::base::layer::{Layer, Layers};
use crate::draw::sheet::SheetOptions;
use crate::draw::style::{Length, PageSize, Style};
use crate::draw::write::Format;
use crate::pipeline::rig::{CameraOptions, LightOptions, LightSource};
use crate::reshape::{SectionOptions, SilhouetteOptions};
use crate::trace::{Lighting, Seams, Shading};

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
    /// [`Lighting::Enclosed`] closes its shapes with lines of any layer, selected or not, except these.
    pub left_open: Vec<Layer>,
    /// What the light follows on a curved mesh.
    pub shading: Shading,
    /// Which objects share an outline.
    pub silhouette: SilhouetteOptions,
    /// An edge that is sharper than this, in degrees, is a crease. By default the faces on its two sides
    /// decide, and with `exact` it is 40.
    pub crease_angle: Option<f64>,
    /// Draws the mesh's own lines, and not the object that it stands for: nothing is rounded or
    /// tidied, and `bevel`, `tangent` and `texture` are drawn only if [named](Self::layers).
    pub exact: bool,
    /// No surface is rounded, and all else is as by default.
    pub faceted: bool,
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
    /// PNG that is too large refused before it is drawn, finds the true circles for a DXF, and puts
    /// one with no page size at true size.
    /// Any drawing can be written in any format.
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
    /// The width of a cutter's beam, on the page. Each closed cut moves by half of it into the waste.
    pub kerf: Option<Length>,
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
            left_open: Vec::new(),
            shading: settings.shading,
            silhouette: SilhouetteOptions {
                whole_scene: settings.whole_scene,
                inner_only: settings.inner_only,
                ..SilhouetteOptions::default()
            },
            crease_angle: settings.crease_angle,
            exact: settings.exact,
            faceted: settings.faceted,
            seams: settings.seams,
            page: PageOptions {
                size: settings.size,
                margin: settings.margin,
                dpi: None,
                crop: settings.crop,
                kerf: settings.kerf,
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
        let is_cut = !self.section.planes.is_empty();
        let is_lone = self.sheet.views.is_empty() && self.sheet.details.is_empty();
        let section = Layers::of(&[Layer::Section, Layer::SectionHatch, Layer::SectionFill]);
        let all = [section, Layers::of(&[Layer::CuttingPlane])];
        let implied = match (is_cut, is_lone) {
            (false, _) if self.sheet.details.is_empty() => &[],
            (false, _) => &all[1..],
            (true, true) => &all[..1],
            (true, false) => &all[..],
        };
        let is_opened = is_cut && is_lone || self.explode > 0.0;
        self.style.layer_set(self.exact, implied, is_opened)
    }
}
