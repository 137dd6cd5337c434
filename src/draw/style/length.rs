//! Lengths on the page.

use std::str::FromStr;

pub(crate) const PX_PER_INCH: f64 = 96.0;
pub(crate) const PX_PER_MM: f64 = PX_PER_INCH / 25.4;

/// The longest length and the longest side of a page, over 17 m. Within it, a 32-bit float, which
/// is what most renderers hold, still resolves a hundredth of a pixel.
pub(crate) const MAX_PX: f64 = 65_536.0;

const UNITS: [(&str, f64); 5] = [
    ("px", 1.0),
    ("mm", PX_PER_MM),
    ("cm", 10.0 * PX_PER_MM),
    ("in", PX_PER_INCH),
    ("pt", PX_PER_INCH / 72.0),
];

/// A length on the page, parsed from a number with `px`, `mm`, `cm`, `in` or `pt`. A bare number is
/// in pixels, and a pixel is 1/96 inch. It is never negative.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Length(pub(super) f64);

impl Length {
    /// The length in pixels.
    pub fn px(self) -> f64 {
        self.0
    }
}

/// Parts `"2.5 mm"` into `"2.5"` and `"mm"`.
pub(crate) fn split_unit(text: &str) -> (&str, &str) {
    let text = text.trim();
    let number = text.trim_end_matches(char::is_alphabetic);
    (number.trim_end(), &text[number.len()..])
}

impl FromStr for Length {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (number, unit) = split_unit(text);
        let unit = if unit.is_empty() { "px" } else { unit };
        let scale = UNITS.iter().find(|it| unit.eq_ignore_ascii_case(it.0));
        let (Ok(number), Some((_, scale))) = (number.parse::<f64>(), scale) else {
            return Err(format!(
                "{text:?} is not a length; write a number with px, mm, cm, in or pt, such as 0.5mm"
            ));
        };
        let px = number * scale;
        if !(0.0..=MAX_PX).contains(&px) {
            return Err(format!("{text:?} is not between 0 and {MAX_PX} px"));
        }
        Ok(Self(px))
    }
}
