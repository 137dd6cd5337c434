//! What a drawing should look like: the page, colours, lengths, and each layer's look.

mod cel;
mod color;
mod file;
mod length;
mod motif;
mod page;
#[cfg(test)]
pub(crate) mod tests;
mod value;

use crate::layer::{Layer, Layers};
use crate::scene::Rgb;
use crate::trace::{Bands, Hatching, SectionHatching, Tone};

pub use self::color::Color;
pub(crate) use self::color::Hex;
pub(crate) use cel::CelRamp;
pub use length::Length;
pub(crate) use length::{PX_PER_INCH, PX_PER_MM};
pub(crate) use motif::Motif;
pub(crate) use page::Page;
pub use page::PageSize;
pub use value::StyleError;

const BUILT_IN: [&str; 5] = [
    include_str!("built_in/ink.toml"),
    include_str!("built_in/technical.toml"),
    include_str!("built_in/plotter.toml"),
    include_str!("built_in/sketch.toml"),
    include_str!("built_in/toon.toml"),
];

/// Closer hatching is a flat tone that `shade` gives for far less work.
const MIN_HATCH_SPACING: f64 = 0.25;

/// Which layers a drawing has and how each looks. The default is `ink`.
///
/// ```
/// let style = lineart::Style::from_toml("base = 'technical'\n[hidden]\ncolor = 'teal'")?;
/// assert!(style.layers().any(|layer| layer == lineart::Layer::Hidden));
/// # Ok::<(), lineart::StyleError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    layers: Layers,
    /// The caller chose the layers, and they did not come with a built-in style.
    named: bool,
    pub(crate) background: Option<Color>,
    pub(crate) seed: u64,
    /// Strokes only, with real dashes, joined and ordered for a pen.
    pub(crate) plotter: bool,
    /// For each layer: the whole, its lit part and its shaded part. An area has only a colour, an
    /// opacity and smoothing.
    looks: Vec<[Look; 3]>,
    /// The contour's width, where the caller has set it.
    line_width: Option<Length>,
    hatch_spacing: Measure,
    hatch_degrees: f64,
    hatch_levels: u8,
    section_spacing: Measure,
    section_degrees: f64,
    pub(crate) cel: CelRamp,
    tone_detail: f64,
    pub(crate) hidden_tangents: bool,
    pub(crate) texture_detail: f64,
}

/// A length in a style.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    Px(f64),
    /// In the page's own unit; see [`Page::unit`].
    Units(f64),
}

impl Measure {
    const ZERO: Self = Self::Px(0.0);

    pub fn px(self, unit: f64) -> f64 {
        match self {
            Self::Px(px) => px,
            Self::Units(units) => units * unit,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cap {
    Round,
    Butt,
    Square,
}

/// One layer's look. `docs/styles.md` says what each field does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Look {
    pub color: Color,
    pub opacity: f64,
    pub object_color: bool,
    pub darken: f64,
    pub width: Measure,
    pub cap: Cap,
    pub dashes: Vec<Measure>,
    pub min_length: Measure,
    pub smoothing: Measure,
    pub taper: Measure,
    pub thinning: f64,
    pub pressure: f64,
    pub wobble: Measure,
    pub wavelength: Measure,
    pub overshoot: Measure,
    pub passes: u8,
    pub motif: Option<Motif>,
    pub motif_length: Measure,
}

impl Default for Style {
    fn default() -> Self {
        file::read(BUILT_IN[0], Self::blank).expect("the built-in styles are valid")
    }
}

impl Style {
    /// The names of the built-in styles.
    pub const NAMES: &'static [&'static str] = &["ink", "technical", "plotter", "sketch", "toon"];

    /// The built-in style of this name.
    pub fn built_in(name: &str) -> Option<Self> {
        let text = Self::built_in_toml(name)?;
        if name.eq_ignore_ascii_case(Self::NAMES[0]) {
            return Some(Self::default());
        }
        Some(Self::from_toml(text).expect("the built-in styles are valid"))
    }

    /// The style file of the built-in style of this name.
    pub fn built_in_toml(name: &str) -> Option<&'static str> {
        let index = Self::NAMES
            .iter()
            .position(|known| known.eq_ignore_ascii_case(name))?;
        Some(BUILT_IN[index])
    }

    /// Reads the text of a style file.
    pub fn from_toml(text: &str) -> Result<Self, StyleError> {
        file::read(text, Self::default)
    }

    /// Reads a style file as an editor saved it: UTF-8, or UTF-16 with a byte order mark.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StyleError> {
        Self::from_toml(&encoding_rs::UTF_8.decode(bytes).0)
    }

    /// The layers that it draws, in order.
    pub fn layers(&self) -> impl Iterator<Item = Layer> + use<> {
        let layers = self.layers;
        Layer::ALL
            .iter()
            .copied()
            .filter(move |&layer| layers.has(layer))
    }

    /// Draws these layers and no others.
    pub fn set_layers(&mut self, layers: impl IntoIterator<Item = Layer>) {
        (self.layers, self.named) = (layers.into_iter().collect(), true);
    }

    /// Sets the width of `contour`, and of the other lines in proportion.
    pub fn set_line_width(&mut self, width: Length) {
        self.line_width = Some(width);
    }

    /// Gives every line this colour, except for `highlight`, which has to stay light.
    pub fn set_color(&mut self, color: Color) {
        for &layer in Layer::ALL {
            if !layer.is_area() && layer != Layer::Highlight {
                for look in &mut self.looks[layer as usize] {
                    (look.color, look.object_color) = (color, false);
                }
            }
        }
    }

    /// Sets the colour of the paper. With a transparent one, a PNG is transparent too.
    pub fn set_background(&mut self, color: Color) {
        self.background = Some(color);
    }

    /// Sets the distance between the lines of one level of hatching, at least a quarter pixel.
    pub fn set_hatch_spacing(&mut self, spacing: Length) {
        self.hatch_spacing = Measure::Px(spacing.px());
        self.section_spacing = self.hatch_spacing;
    }

    /// Sets the direction of hatching, in degrees anticlockwise from the horizontal.
    pub fn set_hatch_angle(&mut self, degrees: f64) {
        self.hatch_degrees = if degrees.is_finite() { degrees } else { 0.0 };
        self.section_degrees = self.hatch_degrees;
    }

    /// Sets how many levels of hatching build the tone, from 1 to 8.
    pub fn set_hatch_levels(&mut self, levels: u8) {
        self.hatch_levels = levels.clamp(1, file::MAX_LEVELS);
    }

    /// A built-in style also draws the `implied` layers, as far as it can.
    pub(crate) fn layer_set(&self, exact: bool, implied: Layers) -> Layers {
        let added = |layer: &Layer| !(self.named || self.plotter && layer.is_area());
        let drawn = |layer: &Layer| !exact || self.named || layer.is_exact();
        let layers = self.layers.iter().chain(implied.iter().filter(added));
        layers.filter(drawn).collect()
    }

    pub(crate) fn section_hatching(&self, page: &Page, layers: Layers) -> SectionHatching {
        /// The share of its width by which each line of a solid face moves on.
        const OVERLAPPING: f64 = 0.8;
        let pen = self.width(self.look(Layer::SectionHatch, None), page).0;
        let is_filled = layers.has(Layer::SectionFill) && !self.plotter;
        SectionHatching {
            hatching: Hatching {
                spacing: self.section_spacing.px(page.unit()).max(MIN_HATCH_SPACING),
                angle: self.section_degrees.to_radians(),
                levels: 1,
            },
            solid: (!is_filled).then(|| (OVERLAPPING * pen).max(MIN_HATCH_SPACING)),
        }
    }

    pub(crate) fn hatching(&self, page: &Page) -> Hatching {
        Hatching {
            spacing: self.hatch_spacing.px(page.unit()).max(MIN_HATCH_SPACING),
            angle: self.hatch_degrees.to_radians(),
            levels: self.hatch_levels,
        }
    }

    pub(crate) fn bands(&self) -> Bands {
        Bands {
            count: self.cel.bands,
            specular: self.cel.specular,
        }
    }

    /// The ground is of this colour.
    pub(crate) fn paper(&self) -> Rgb {
        self.background
            .filter(|color| color.alpha > 0)
            .map_or([u8::MAX; 3], |color| color.rgb)
    }

    pub(crate) fn tone(&self) -> Tone {
        Tone {
            detail: self.tone_detail,
        }
    }

    /// Whether one of these layers asks which object each stroke belongs to.
    pub(crate) fn asks_for_objects(&self, layers: Layers) -> bool {
        let drawn = Layer::ALL.iter().filter(|&&layer| layers.has(layer));
        drawn
            .flat_map(|&layer| &self.looks[layer as usize])
            .any(|look| look.object_color)
    }

    /// Whether drawing these layers in this style needs the colours in the model's textures.
    pub fn needs_colors(&self, layers: impl IntoIterator<Item = Layer>) -> bool {
        let layers: Layers = layers.into_iter().collect();
        layers.has(Layer::Fill) || layers.has(Layer::Texture) || self.asks_for_objects(layers)
    }

    pub(crate) fn look(&self, layer: Layer, lit: Option<bool>) -> &Look {
        &self.looks[layer as usize][lit.map_or(0, |lit| if lit { 1 } else { 2 })]
    }

    /// The width of a look in pixels, and the factor by which the caller's line width changed it.
    pub(crate) fn width(&self, look: &Look, page: &Page) -> (f64, f64) {
        let px = |look: &Look| look.width.px(page.unit());
        let contour = px(self.look(Layer::Contour, None));
        let factor = self.line_width.map_or(1.0, |width| width.px() / contour);
        (px(look) * factor, factor)
    }

    /// What `ink` is written over.
    fn blank() -> Self {
        let look = Look {
            color: Color::opaque([0; 3]),
            opacity: 1.0,
            object_color: false,
            darken: 0.6,
            width: Measure::Units(1.0),
            cap: Cap::Round,
            dashes: Vec::new(),
            min_length: Measure::ZERO,
            smoothing: Measure::ZERO,
            taper: Measure::ZERO,
            thinning: 0.0,
            pressure: 0.0,
            wobble: Measure::ZERO,
            wavelength: Measure::Units(80.0),
            overshoot: Measure::ZERO,
            passes: 1,
            motif: None,
            motif_length: Measure::Units(12.0),
        };
        Self {
            layers: Layers::NONE,
            named: false,
            background: None,
            seed: 0,
            plotter: false,
            looks: vec![[look.clone(), look.clone(), look]; Layer::ALL.len()],
            line_width: None,
            hatch_spacing: Measure::Units(6.0),
            hatch_degrees: 45.0,
            hatch_levels: 1,
            section_spacing: Measure::Units(9.0),
            section_degrees: 45.0,
            cel: CelRamp::default(),
            tone_detail: 1.0,
            hidden_tangents: false,
            texture_detail: 1.0,
        }
    }
}
