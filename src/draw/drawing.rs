//! A finished drawing, and the formats that it can be written in.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::str::FromStr;

use super::color::Color;
use super::page::Page;
use super::style::Cap;
use super::{json, pdf, png, svg};
use crate::diagnostic::{Diagnostic, Notes};
use crate::geom::Point;
use crate::layer::Layer;
use crate::scene::Rgb;
use crate::strokes::Mark;
use crate::tracing::StageReport;

/// A file format for drawings, parsed from its extension in either letter case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// With an Inkscape layer for each layer.
    #[default]
    Svg,
    /// On white, unless the style has a background.
    Png,
    /// One page of vectors, at the page's size.
    Pdf,
    /// The strokes and areas as data.
    Json,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Self] = &[Self::Svg, Self::Png, Self::Pdf, Self::Json];

    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
            Self::Json => "json",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.extension())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut formats = Self::ALL.iter().copied();
        formats
            .find(|format| format.extension().eq_ignore_ascii_case(name))
            .ok_or_else(|| format!("no format is called {name:?}; there are svg, png, pdf, json"))
    }
}

/// Styled strokes and areas on a page, ready to write.
pub struct Drawing {
    pub(super) page: Page,
    pub(super) background: Option<Color>,
    /// Whether it is meant for a plotter, whose pen would go round every shape in the file.
    pub(super) plotted: bool,
    /// From the bottom up. None is empty.
    pub(super) sheets: Vec<Sheet>,
    /// The name of each of the scene's objects.
    pub(super) names: Vec<String>,
    /// Whether each object is a group. If so, a sheet's contents are in the order of their objects.
    pub(super) grouped: bool,
    pub(crate) stages: Vec<StageReport>,
    pub(crate) notes: Notes,
}

/// A layer as it is written: the whole of one, or its lit or shaded part. It has marks or patches.
pub(super) struct Sheet {
    pub layer: Layer,
    pub lit: Option<bool>,
    pub color: Rgb,
    pub opacity: f64,
    pub width: f64,
    pub cap: Cap,
    /// The dashes that the renderer is to make; empty where the marks are solid or already cut.
    pub dashes: Vec<f64>,
    pub marks: Vec<Mark>,
    pub patches: Vec<Patch>,
}

/// A shape to fill by the even-odd rule.
pub(super) struct Patch {
    pub object: Option<u32>,
    pub color: Rgb,
    /// For `fill` only.
    pub band: Option<u8>,
    pub rings: Vec<Vec<Point>>,
}

impl Sheet {
    pub fn id(&self) -> String {
        let suffix = self
            .lit
            .map_or("", |lit| if lit { "-lit" } else { "-shaded" });
        format!("{}{suffix}", self.layer)
    }

    /// What plotter software selects the layer by. It never changes for an id.
    pub fn number(&self) -> u32 {
        self.layer as u32 + 1 + self.lit.map_or(0, |lit| if lit { 100 } else { 200 })
    }
}

impl Drawing {
    /// Writes the drawing. It buffers its own output, and flushes it.
    pub fn write(&self, format: Format, mut out: impl Write) -> io::Result<()> {
        self.write_buffered(format, &mut out)
    }

    fn write_buffered(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        match format {
            Format::Svg => svg::write(self, &mut out),
            Format::Png => png::write(self, &mut out),
            Format::Pdf => pdf::write(self, &mut out),
            Format::Json => json::write(self, &mut out),
        }?;
        out.flush()
    }

    /// Whether nothing is drawn on the page.
    pub fn is_empty(&self) -> bool {
        self.sheets.is_empty()
    }

    /// What each stage that ran cost and produced.
    pub fn stages(&self) -> &[StageReport] {
        &self.stages
    }

    /// What the user should know about this drawing, one sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes.texts
    }

    /// The same notes, each with its cause.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.notes.diagnostics
    }

    pub(super) fn name(&self, object: u32) -> &str {
        self.names.get(object as usize).map_or("", String::as_str)
    }
}
