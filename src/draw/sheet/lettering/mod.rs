//! Text as strokes.

mod font;
mod glyph;
mod newstroke;

use std::ops::RangeInclusive;

use kurbo::Affine;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::base::geom::Point;
pub use font::Font;
use glyph::{CAPITAL, Glyph};

/// Characters that only steer joining, direction, breaks or variants, and have no shape.
const UNSEEN: [RangeInclusive<char>; 6] = [
    '\u{ad}'..='\u{ad}',
    '\u{200b}'..='\u{200f}',
    '\u{202a}'..='\u{202e}',
    '\u{2060}'..='\u{206f}',
    '\u{fe00}'..='\u{fe0f}',
    '\u{feff}'..='\u{feff}',
];
/// The scripts that run from right to left, or join or reorder their letters: Hebrew to Sinhala,
/// Tibetan and Myanmar, and Khmer and Mongolian.
const SHAPED: [RangeInclusive<char>; 3] = [
    '\u{590}'..='\u{dff}',
    '\u{f00}'..='\u{109f}',
    '\u{1780}'..='\u{18af}',
];

/// A line of text whose capitals are 1 high. It starts at x = 0, and y = 0 is halfway up them.
pub(super) struct Lettering {
    pub strokes: Vec<Vec<Point>>,
    pub width: f64,
    /// The first letter, with its accents, that was left out because no font has it.
    pub lacking: Option<String>,
}

impl Lettering {
    /// `font` gives the letters that the built-in one lacks.
    pub fn new(text: &str, font: Option<&Font>) -> Self {
        let seen = text.chars().filter(|c| !is_among(&UNSEEN, c));
        let spaced = seen.map(|c| match c.is_whitespace() || c.is_control() {
            true => ' ',
            false => c,
        });
        let (mut line, mut lacking) = (Glyph::default(), None);
        for letter in letters(spaced.nfc()) {
            // At the last, a sign such as ™ or ℃ is spelt out.
            let spelt = || letters(letter.nfkc()).map(|it| glyph(&it, font)).collect();
            match glyph(&letter, font).or_else(spelt) {
                Some(glyph) => line.append(glyph),
                None => lacking = lacking.or(Some(letter)),
            }
        }
        let ink = line.bounds();
        line.transform(Affine::translate((-ink.x0, CAPITAL / 2.0)).then_scale(CAPITAL.recip()));
        Self {
            strokes: line.strokes,
            width: ink.width() / CAPITAL,
            lacking,
        }
    }
}

/// Whether its script is not written as it is lettered here: one by one, from left to right.
pub(super) fn needs_shaping(text: &str) -> bool {
    text.chars().any(|c| is_among(&SHAPED, &c))
}

fn is_among(ranges: &[RangeInclusive<char>], c: &char) -> bool {
    ranges.iter().any(|range| range.contains(c))
}

/// Each character with the accents that follow it.
fn letters(text: impl Iterator<Item = char>) -> impl Iterator<Item = String> {
    let mut text = text.peekable();
    std::iter::from_fn(move || {
        let mut letter = String::from(text.next()?);
        letter.extend(std::iter::from_fn(|| {
            text.next_if(|&c| is_combining_mark(c))
        }));
        Some(letter)
    })
}

fn glyph(letter: &str, font: Option<&Font>) -> Option<Glyph> {
    newstroke::glyph(letter).or_else(|| letter.chars().map(|c| font?.glyph(c)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strokes(text: &str) -> Vec<Vec<Point>> {
        let lettering = Lettering::new(text, None);
        assert_eq!(lettering.lacking, None);
        lettering.strokes
    }

    #[test]
    fn a_capital_is_one_high() {
        let heights = strokes("H").concat().into_iter().map(|point| point.y);
        let heights = heights.map(|y| (y * 1e9).round() / 1e9);
        assert_eq!(heights.clone().reduce(f64::min), Some(-0.5));
        assert_eq!(heights.reduce(f64::max), Some(0.5));
    }

    #[test]
    fn any_character_is_drawn_or_lacking() {
        for c in ('\0'..'\u{2900}').chain(['歯', '🔩', char::MAX]) {
            let lettering = Lettering::new(&c.to_string(), None);
            let has_no_shape = c.is_whitespace() || c.is_control() || is_among(&UNSEEN, &c);
            let is_drawn = !lettering.strokes.is_empty();
            assert!(
                is_drawn || has_no_shape || lettering.lacking.is_some(),
                "{c:?}"
            );
        }
    }
}
