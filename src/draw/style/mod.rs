//! What a drawing should look like: the page, colours, lengths, and each layer's look.

mod cel;
mod color;
mod file;
mod length;
mod look;
mod motif;
mod page;
mod rule;
mod screens;
mod settings;
mod tables;
#[cfg(test)]
pub(crate) mod tests;
mod value;

use std::path::{Path, PathBuf};

use crate::base::diagnostic::Diagnostic;
use crate::base::layer::{Layer, Layers};
use crate::scene::Rgb;
use crate::trace::{Bands, CutPattern, Details, HatchFollows, Screen, Steering};

pub use self::color::Color;
pub(crate) use self::color::Hex;
pub(crate) use cel::CelRamp;
pub use length::Length;
pub(crate) use length::{PX_PER_INCH, PX_PER_MM};
pub(crate) use look::{Cap, Look, Measure};
pub(crate) use motif::Motif;
pub(crate) use page::Page;
pub use page::PageSize;
pub(crate) use rule::Rules;
use settings::Settings;

const BUILT_IN: [&str; Style::NAMES.len()] = [
    include_str!("built_in/ink.toml"),
    include_str!("built_in/technical.toml"),
    include_str!("built_in/plotter.toml"),
    include_str!("built_in/sketch.toml"),
    include_str!("built_in/toon.toml"),
    include_str!("built_in/engraving.toml"),
    include_str!("built_in/stipple.toml"),
    include_str!("built_in/manga.toml"),
    include_str!("built_in/drafting.toml"),
];

/// Which layers a drawing has and how each looks. The default is `ink`.
///
/// ```
/// let style = lineart::Style::from_toml("base = 'technical'\n[hidden]\ncolor = 'teal'")?;
/// assert!(style.layers().any(|layer| layer == lineart::Layer::Hidden));
/// # Ok::<(), lineart::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    layers: Layers,
    /// The caller chose the layers for this drawing, so nothing is added to them or dropped.
    named: bool,
    /// Its file is exact and lists its own layers, so it wants every one of them.
    is_listed_as_exact: bool,
    /// The layers that a rule has turned off.
    withheld: Layers,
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
    /// On paper, it stands in for the spacing.
    hatch_lpi: Option<f64>,
    hatch_degrees: f64,
    hatch_levels: u8,
    section: CutLook,
    hatch_follows: HatchFollows,
    hatch_swells: bool,
    dot_screen: Screen,
    dot_spacing: Measure,
    /// On paper, it stands in for the spacing.
    dot_lpi: Option<f64>,
    /// Lines that a pen so wide cannot tell apart are drawn once.
    pen_width: Option<Length>,
    font: Option<PathBuf>,
    pub(crate) rules: Rules,
    pub(crate) settings: Settings,
    pub(crate) cel: CelRamp,
    pub(crate) details: Details,
    pub(crate) steering: Steering,
    pub(crate) hidden_tangents: bool,
    /// Hidden lines that crowd too closely to be told apart are left out.
    pub(crate) thins_hidden: bool,
    /// Whether `hidden` stays among its layers in a view that is cut open or exploded.
    hidden_when_opened: bool,
}

/// How cut faces are hatched. What a rule gives is their own, and not just where they start from.
#[derive(Clone, Copy, Debug, PartialEq)]
struct CutLook {
    pattern: CutPattern,
    spacing: Measure,
    degrees: f64,
    has_own_spacing: bool,
    has_own_angle: bool,
}

impl Default for Style {
    fn default() -> Self {
        file::read(BUILT_IN[0], Self::blank).expect("the built-in styles are valid")
    }
}

impl Style {
    /// The names of the built-in styles.
    pub const NAMES: &'static [&'static str] = &[
        "ink",
        "technical",
        "plotter",
        "sketch",
        "toon",
        "engraving",
        "stipple",
        "manga",
        "drafting",
    ];

    /// The built-in style of this name.
    pub fn built_in(name: &str) -> Option<Self> {
        let text = Self::built_in_toml(name)?;
        Some(Self::from_toml(text).expect("the built-in styles are valid"))
    }

    /// The style file of the built-in style of this name.
    pub fn built_in_toml(name: &str) -> Option<&'static str> {
        let mut all = Self::NAMES.iter().zip(BUILT_IN);
        all.find_map(|(known, text)| known.eq_ignore_ascii_case(name).then_some(text))
    }

    /// Reads the text of a style file.
    pub fn from_toml(text: &str) -> Result<Self, Diagnostic> {
        file::read(text, Self::default)
    }

    /// Reads a style file as an editor saved it: UTF-8, or UTF-16 with a byte order mark.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostic> {
        Self::from_toml(&encoding_rs::UTF_8.decode(bytes).0)
    }

    /// The layers that it draws, in order.
    pub fn layers(&self) -> impl Iterator<Item = Layer> + use<> {
        self.layers.iter()
    }

    /// The font that its file names, as it is written there. The caller reads that into
    /// [`SheetOptions::font`](crate::SheetOptions::font), since a style opens no file.
    pub fn font(&self) -> Option<&Path> {
        self.font.as_deref()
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
        (self.hatch_spacing, self.hatch_lpi) = (Measure::Px(spacing.px()), None);
        self.section.spacing = self.hatch_spacing;
    }

    /// Sets the direction of hatching, in degrees anticlockwise from the horizontal.
    pub fn set_hatch_angle(&mut self, degrees: f64) {
        self.hatch_degrees = if degrees.is_finite() { degrees } else { 0.0 };
        self.section.degrees = self.hatch_degrees;
    }

    /// Sets how many levels of hatching build the tone, from 1 to 8.
    pub fn set_hatch_levels(&mut self, levels: u8) {
        self.hatch_levels = levels.clamp(1, tables::MAX_LEVELS);
    }

    /// Each `implied` set of layers is added, as far as it can be drawn, unless the style has chosen
    /// among them by listing one.
    pub(crate) fn layer_set(&self, exact: bool, implied: &[Layers], is_opened: bool) -> Layers {
        if self.named {
            return self.layers | self.rules.shown;
        }
        let added = implied.iter().filter(|set| !set.meets(self.layers));
        let added = (added.flat_map(|set| set.iter())).filter(|it| !(self.plotter && it.is_area()));
        let is_drawn = |&layer: &Layer| match layer {
            Layer::Hidden => !is_opened || self.hidden_when_opened,
            _ => !exact || self.is_listed_as_exact || layer.is_exact(),
        };
        let layers: Layers = self.layers.iter().chain(added).filter(is_drawn).collect();
        layers | self.rules.shown
    }

    /// Lightens the darkness that hatching and dots print, by from -8 to 8 stops.
    pub fn set_exposure(&mut self, stops: f64) {
        let stops = if stops.is_nan() { 0.0 } else { stops };
        self.steering
            .expose(stops.clamp(-tables::MAX_STOPS, tables::MAX_STOPS) as f32);
    }

    /// Whether it has dots, or hatching that follows darkness and not just the shade.
    pub fn prints_darkness(&self) -> bool {
        self.layers.has(Layer::Dots) || self.layers.has(Layer::Hatch) && self.grades_hatching()
    }

    /// Whether a rule gives a part a `move`, other than to hold it in place.
    pub fn moves_parts(&self) -> bool {
        let mut shifts = self.rules.parts.iter().filter_map(|it| it.shift);
        shifts.any(|it| it.length() > 0.0)
    }

    /// Sets what the lines of hatching run along.
    pub fn set_hatch_follows(&mut self, follows: HatchFollows) {
        self.hatch_follows = follows;
    }

    /// Draws once the lines that a pen of this width cannot tell apart, and keeps hatching and dots
    /// far enough apart for it.
    pub fn set_pen_width(&mut self, width: Length) {
        self.pen_width = Some(width).filter(|width| width.px() > 0.0);
    }

    /// Whether it draws a layer that has been traced, which may be for another object's rule.
    pub(crate) fn shows(&self, layer: Layer) -> bool {
        let is_borrowed = self.rules.shown.has(layer) && !self.layers.has(layer);
        !is_borrowed && !self.withheld.has(layer)
    }

    /// 0 where no pen is given.
    pub(crate) fn pen_px(&self, page: &Page) -> f64 {
        self.pen_width.map_or(0.0, Length::px) * page.density()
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

    /// Whether one of these layers asks how heavy its lines are.
    pub(crate) fn weighs(&self, layers: Layers) -> bool {
        !self.plotter && self.pen_width.is_none() && self.any_look(layers, |look| look.weight > 0.0)
    }

    fn any_look(&self, layers: Layers, has: impl Fn(&Look) -> bool) -> bool {
        (layers.iter()).any(|layer| self.looks[layer as usize].iter().any(&has))
    }

    /// Whether one of these layers asks which object each stroke belongs to.
    pub(crate) fn asks_for_objects(&self, layers: Layers) -> bool {
        let by_hand = |look: &Look| look.pressure > 0.0 || look.wobble.px(1.0) > 0.0;
        self.asks_for_object_colors(layers) || self.any_look(layers, by_hand)
    }

    pub(crate) fn asks_for_object_colors(&self, layers: Layers) -> bool {
        !self.rules.patterns.is_empty() || self.any_look(layers, |look| look.object_color)
    }

    /// Whether drawing these layers in this style needs the colours in the model's textures.
    pub fn needs_colors(&self, layers: impl IntoIterator<Item = Layer>) -> bool {
        let layers: Layers = layers.into_iter().collect();
        // A `material` line is left out where the colour carries on.
        let colored = Layers::of(&[Layer::Fill, Layer::Texture, Layer::Dots, Layer::Material]);
        layers.meets(colored)
            || layers.has(Layer::Hatch) && self.grades_hatching()
            || self.asks_for_object_colors(layers)
    }

    pub(crate) fn look(&self, layer: Layer, lit: Option<bool>) -> &Look {
        &self.looks[layer as usize][lit.map_or(0, |lit| if lit { 1 } else { 2 })]
    }

    /// The width of a look in pixels, and the factor by which the caller's line width changed it.
    pub(crate) fn width(&self, look: &Look, page: &Page) -> (f64, f64) {
        let contour = page.px(self.look(Layer::Contour, None).width);
        let factor = (self.line_width).map_or(1.0, |width| width.px() * page.density() / contour);
        (page.px(look.width) * factor, factor)
    }

    /// What `ink` is written over.
    fn blank() -> Self {
        Self {
            layers: Layers::NONE,
            named: false,
            is_listed_as_exact: false,
            withheld: Layers::NONE,
            background: None,
            seed: 0,
            plotter: false,
            looks: vec![[Look::BLANK; 3]; Layer::ALL.len()],
            line_width: None,
            hatch_spacing: Measure::Units(6.0),
            hatch_lpi: None,
            hatch_degrees: 45.0,
            hatch_levels: 1,
            section: CutLook {
                pattern: CutPattern::Lines,
                spacing: Measure::Units(9.0),
                degrees: 45.0,
                has_own_spacing: false,
                has_own_angle: false,
            },
            hatch_follows: HatchFollows::Page,
            hatch_swells: false,
            dot_screen: Screen::Stipple,
            dot_spacing: Measure::Units(3.0),
            dot_lpi: None,
            pen_width: None,
            font: None,
            rules: Rules::default(),
            settings: Settings::default(),
            cel: CelRamp::default(),
            details: Details {
                fold: 1.0,
                tone: 1.0,
                texture: 1.0,
            },
            steering: Steering::USUAL,
            hidden_tangents: false,
            thins_hidden: true,
            hidden_when_opened: true,
        }
    }
}
