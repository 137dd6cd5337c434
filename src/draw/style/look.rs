//! How the lines of one layer look.

use super::{Color, Motif};

/// A length in a style.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    Px(f64),
    /// In the page's own unit; see [`Page::unit`].
    Units(f64),
}

impl Measure {
    pub(super) const ZERO: Self = Self::Px(0.0);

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

impl Cap {
    /// In a style file, and in SVG.
    pub const NAMES: [&str; 3] = ["round", "butt", "square"];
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
    pub weight: f64,
    pub pressure: f64,
    pub wobble: Measure,
    pub wavelength: Measure,
    pub overshoot: Measure,
    pub passes: u8,
    pub motif: Option<Motif>,
    pub motif_length: Measure,
    pub pen: Option<u32>,
}

impl Look {
    pub(super) const BLANK: Self = Self {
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
        weight: 0.0,
        pressure: 0.0,
        wobble: Measure::ZERO,
        wavelength: Measure::Units(80.0),
        overshoot: Measure::ZERO,
        passes: 1,
        motif: None,
        motif_length: Measure::Units(12.0),
        pen: None,
    };
}
