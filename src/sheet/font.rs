//! Lettering in NewStroke, the single-stroke font that Vladimir Uryvaev gave to the public domain.

use vector_text_core::Renderer;
use vector_text_newstroke::NewstrokeRenderer;

use crate::geom::Point;

/// In the font's own units, with y running down.
const CAPITAL: f64 = 21.0;
const BASELINE: f64 = 9.0;
/// The crate's table ends here, and it panics on any later character.
const FIRST_UNKNOWN: char = '\u{27ff}';

/// A line of text whose capitals are 1 high. It starts at x = 0, and y = 0 is halfway up them.
pub(super) struct Lettering {
    pub strokes: Vec<Vec<Point>>,
    pub width: f64,
}

impl Lettering {
    /// A character that the font lacks becomes a question mark. The text has to be short, since the
    /// crate counts in 16 bits.
    pub fn new(text: &str) -> Self {
        let render = |text: &str| NewstrokeRenderer::render_text(text, ());
        let known = |c: char| match c {
            _ if c.is_whitespace() => ' ',
            _ if c < FIRST_UNKNOWN && !render(c.encode_utf8(&mut [0; 4])).is_empty() => c,
            _ => '?',
        };
        let points = render(&text.chars().map(known).collect::<String>());
        let across = || points.iter().map(|point| f64::from(point.x) / CAPITAL);
        let left = across().reduce(f64::min).unwrap_or(0.0);
        let place = |point: &vector_text_core::Point| {
            let y = (f64::from(point.y) - BASELINE) / CAPITAL + 0.5;
            Point::new(f64::from(point.x) / CAPITAL - left, y)
        };
        let strokes = points
            .chunk_by(|_, next| next.pen)
            .filter(|it| it.len() > 1);
        Self {
            strokes: strokes.map(|it| it.iter().map(place).collect()).collect(),
            width: across().fold(left, f64::max) - left,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capital_is_one_high_and_an_unknown_character_is_a_question_mark() {
        let heights = Lettering::new("H")
            .strokes
            .concat()
            .into_iter()
            .map(|point| point.y);
        assert_eq!(heights.clone().reduce(f64::min), Some(-0.5));
        assert_eq!(heights.reduce(f64::max), Some(0.5));
        assert_eq!(
            Lettering::new("\u{27ff}歯🔩\0").strokes,
            Lettering::new("????").strokes
        );
        assert_ne!(Lettering::new("Ж").strokes, Lettering::new("?").strokes);
    }
}
