//! A font of the user's, whose letters are drawn by their outlines.

use std::fmt;

use kurbo::{Affine, BezPath, PathEl};
use skrifa::{DrawMemory, PathSink, ScalerFont};

use super::glyph::{CAPITAL, Glyph};
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::Point;

/// Capitals are about 0.7 em high, and many fonts for other scripts do not say how high theirs are.
const EM: f64 = CAPITAL / 0.7;
/// How far a step may lie from its curve: 0.01 mm in the largest lettering.
const SAG: f64 = CAPITAL / 500.0;

/// A TrueType or OpenType font, for the letters that the built-in one lacks.
#[derive(Clone)]
pub struct Font(skrifa::Font);

impl Font {
    /// Reads a font file. Of a collection, it takes the first font.
    ///
    /// # Errors
    ///
    /// If the bytes are not those of a font with outlines.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        let font = skrifa::Font::new(bytes, 0).filter(|font| !font.outline_glyphs().is_empty());
        font.map(Self)
            .ok_or_else(|| diagnostic!(Unsuited: "not a TrueType or OpenType font with outlines"))
    }

    pub(super) fn glyph(&self, c: char) -> Option<Glyph> {
        let id = self
            .0
            .charmap()
            .map_unicode(c)
            .filter(|it| it.to_u32() != 0)?;
        let (scaler, mut outline) = (
            ScalerFont::unhinted(self.0.clone(), None),
            Outline::default(),
        );
        scaler
            .outline(id)?
            .draw(DrawMemory::Scratch, &mut outline)
            .ok()?;
        let scale = EM / f64::from(self.0.units_per_em().max(1));
        let mut glyph = Glyph {
            strokes: Vec::new(),
            advance: f64::from(self.0.glyph_metrics().h_advance(id)) * scale,
        };
        let path = Affine::scale_non_uniform(scale, -scale) * outline.0;
        kurbo::flatten(path, SAG, |step| match (step, glyph.strokes.last_mut()) {
            (PathEl::MoveTo(to), _) => glyph.strokes.push(vec![to]),
            (PathEl::LineTo(to), Some(ring)) => ring.push(to),
            (PathEl::ClosePath, Some(ring)) => ring.push(ring[0]),
            _ => {}
        });
        glyph.strokes.iter_mut().for_each(Vec::dedup);
        glyph.strokes.retain(|ring| ring.len() > 1);
        // A glyph that is only a picture, as emoji are, has no outline.
        (!glyph.strokes.is_empty()).then_some(glyph)
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Font").finish_non_exhaustive()
    }
}

#[derive(Default)]
struct Outline(BezPath);

fn at(x: f32, y: f32) -> Point {
    Point::new(x.into(), y.into())
}

impl PathSink for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(at(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(at(x, y));
    }

    fn quad_to(&mut self, x0: f32, y0: f32, x: f32, y: f32) {
        self.0.quad_to(at(x0, y0), at(x, y));
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.curve_to(at(x0, y0), at(x1, y1), at(x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
