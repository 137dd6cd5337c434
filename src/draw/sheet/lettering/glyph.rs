//! The strokes of a letter, or of a row of them.

use kurbo::{Affine, Rect};

use crate::base::geom::{Point, polyline};

/// The height of a capital, in the built-in font's units, which all glyphs share.
pub const CAPITAL: f64 = 21.0;

/// It starts at x = 0 and stands on y = 0, with y running down.
#[derive(Default)]
pub struct Glyph {
    pub strokes: Vec<Vec<Point>>,
    /// Where the next one starts.
    pub advance: f64,
}

impl Glyph {
    /// Of its ink.
    pub fn bounds(&self) -> Rect {
        polyline::bounds(self.strokes.iter().flatten())
    }

    /// Sets another after it.
    pub fn append(&mut self, mut next: Self) {
        next.transform(Affine::translate((self.advance, 0.0)));
        self.strokes.append(&mut next.strokes);
        self.advance += next.advance;
    }

    pub fn transform(&mut self, by: Affine) {
        (self.strokes.iter_mut().flatten()).for_each(|point| *point = by * *point);
        self.advance *= by.as_coeffs()[0];
    }
}

impl FromIterator<Glyph> for Glyph {
    fn from_iter<I: IntoIterator<Item = Self>>(glyphs: I) -> Self {
        let mut row = Self::default();
        glyphs.into_iter().for_each(|glyph| row.append(glyph));
        row
    }
}
