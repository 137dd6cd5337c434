//! From a drawing to bytes. Each writer reads the drawing alone, and none another's output.

mod curves;
mod dxf;
mod json;
mod parting;
mod path_data;
mod pdf;
mod png;
mod svg;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::str::FromStr;

use crate::draw::marks::Drawing;
use crate::draw::style::Color;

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
    /// For CAD and laser cutters: millimetres on the page, with true circles and arcs.
    Dxf,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Self] = &[Self::Svg, Self::Png, Self::Pdf, Self::Json, Self::Dxf];

    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
            Self::Json => "json",
            Self::Dxf => "dxf",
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
        let is_named = |format: &Self| format.extension().eq_ignore_ascii_case(name);
        let unknown =
            || format!("no format is called {name:?}; there are svg, png, pdf, json, dxf");
        Self::ALL.iter().copied().find(is_named).ok_or_else(unknown)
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
            Format::Dxf => dxf::write(self, &mut out),
        }?;
        out.flush()
    }

    /// The background, if there is one that shows.
    fn paper(&self) -> Option<Color> {
        self.background.filter(|color| color.alpha > 0)
    }
}
