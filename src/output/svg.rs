//! The SVG writer. Every look is a presentation attribute, since plotter software ignores style
//! sheets, transforms and clipping.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use rayon::prelude::*;

use super::color::Hex;
use super::drawing::{Drawing, Patch, Sheet};
use super::length::PX_PER_MM;
use super::path_data::push_subpath;
use super::style::Cap;
use crate::layer::Layer;
use crate::strokes::{Mark, fit_dashes, outline};

/// A path takes no more strokes once it has this many points, some 50 kB. Few elements keep editors
/// quick, but XML parsers limit an attribute's size, and renderers slow down on huge paths.
const POINTS_PER_PATH: usize = 4096;

/// Antialiasing lets the paper show between two fills that only touch. Each is stroked in its own
/// colour, this wide, so that they overlap.
const SEAM_WIDTH: f64 = 1.0;

/// The most characters of an object's name that go into an id.
const ID_NAME_LENGTH: usize = 48;

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    let size = drawing.page.size();
    let (scale, unit) = if drawing.page.is_paper() {
        (PX_PER_MM, "mm")
    } else {
        (1.0, "")
    };
    let (width, height) = (Number(size.width), Number(size.height));
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" width="{}{unit}" height="{}{unit}" viewBox="0 0 {width} {height}">"#,
        Number(size.width / scale),
        Number(size.height / scale),
    )?;
    if let Some(color) = drawing.background.filter(|color| color.alpha > 0) {
        let (fill, opacity) = (Hex(color.rgb), Opacity("fill-opacity", color.opacity()));
        writeln!(
            out,
            r#"<rect id="background" width="{width}" height="{height}" fill="{fill}"{opacity}/>"#
        )?;
    }
    let elements: Vec<_> = drawing
        .sheets
        .par_iter()
        .map(|sheet| paths(drawing, sheet))
        .collect();
    for (sheet, paths) in drawing.sheets.iter().zip(elements) {
        write_layer(drawing, sheet, &paths?, out)?;
    }
    writeln!(out, "</svg>")
}

/// A `<path>` element, and the object whose group it goes into.
struct Element {
    group: Option<u32>,
    text: Vec<u8>,
}

fn write_layer(
    drawing: &Drawing,
    sheet: &Sheet,
    paths: &[Element],
    out: &mut impl Write,
) -> io::Result<()> {
    let (id, number) = (sheet.id(), sheet.number());
    write!(
        out,
        r#"<g id="{id}" inkscape:groupmode="layer" inkscape:label="{number} {id}""#
    )?;
    write_look(sheet, out)?;
    writeln!(out, ">")?;
    for paths in paths.chunk_by(|a, b| a.group == b.group) {
        let group = paths[0].group;
        if let Some(object) = group {
            let name = drawing.name(object);
            // Some editors show a group's id and not its label, so the id carries the name too.
            let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
            let hint: String = name.chars().take(ID_NAME_LENGTH).map(plain).collect();
            writeln!(
                out,
                r#"<g id="{id}-{object}-{hint}" inkscape:label="{}">"#,
                Text(name)
            )?;
        }
        paths
            .iter()
            .try_for_each(|path| out.write_all(&path.text))?;
        if group.is_some() {
            writeln!(out, "</g>")?;
        }
    }
    writeln!(out, "</g>")
}

/// The attributes that a layer's paths inherit.
fn write_look(sheet: &Sheet, out: &mut impl Write) -> io::Result<()> {
    let color = Hex(sheet.color);
    let fill_opacity = Opacity("fill-opacity", sheet.opacity);
    if sheet.layer == Layer::Fill {
        let opacity = Opacity("opacity", sheet.opacity);
        return write!(
            out,
            r#" fill-rule="evenodd" stroke-width="{SEAM_WIDTH}" stroke-linejoin="round"{opacity}"#
        );
    }
    if !sheet.patches.is_empty() {
        return write!(
            out,
            r#" fill="{color}"{fill_opacity} fill-rule="evenodd" stroke="none""#
        );
    }
    if sheet.marks.iter().all(Mark::is_shaped) {
        return write!(out, r#" fill="{color}"{fill_opacity} stroke="none""#);
    }
    let (width, opacity) = (
        Number(sheet.width),
        Opacity("stroke-opacity", sheet.opacity),
    );
    let cap = match sheet.cap {
        Cap::Round => "round",
        Cap::Butt => "butt",
        Cap::Square => "square",
    };
    write!(
        out,
        r#" fill="none" stroke="{color}"{opacity} stroke-width="{width}" stroke-linecap="{cap}" stroke-linejoin="round""#
    )?;
    write_dashes(&sheet.dashes, 1.0, out)
}

fn write_dashes(dashes: &[f64], scale: f64, out: &mut impl Write) -> io::Result<()> {
    if dashes.is_empty() {
        return Ok(());
    }
    let lengths: Vec<_> = dashes
        .iter()
        .map(|dash| Number(dash * scale).to_string())
        .collect();
    write!(out, r#" stroke-dasharray="{}""#, lengths.join(" "))
}

fn paths(drawing: &Drawing, sheet: &Sheet) -> io::Result<Vec<Element>> {
    let group = |object: Option<u32>| object.filter(|_| drawing.grouped);
    if !sheet.patches.is_empty() {
        let size = |patch: &Patch| patch.rings.iter().map(Vec::len).sum();
        let alike = |a: &Patch, b: &Patch| (group(a.object), a.color) == (group(b.object), b.color);
        let runs = runs(&sheet.patches, size, alike).into_par_iter();
        return runs
            .map(|run| {
                Ok(Element {
                    group: group(run[0].object),
                    text: area_path(sheet, run)?,
                })
            })
            .collect();
    }
    // A dashed loop has a pattern of its own, and so a path of its own.
    let shares = |mark: &Mark| sheet.dashes.is_empty() || !mark.closed;
    let alike = |a: &Mark, b: &Mark| {
        (group(a.object), a.color) == (group(b.object), b.color) && shares(a) && shares(b)
    };
    let runs = runs(&sheet.marks, |mark| mark.points.len(), alike).into_par_iter();
    runs.map(|run| {
        Ok(Element {
            group: group(run[0].object),
            text: line_path(drawing, sheet, run)?,
        })
    })
    .collect()
}

/// Cuts the items into the runs that share one path.
fn runs<T>(items: &[T], size: impl Fn(&T) -> usize, alike: impl Fn(&T, &T) -> bool) -> Vec<&[T]> {
    let mut points = 0;
    let together = |a: &T, b: &T| {
        points += size(a);
        let together = points < POINTS_PER_PATH && alike(a, b);
        points = if together { points } else { 0 };
        together
    };
    items.chunk_by(together).collect()
}

fn area_path(sheet: &Sheet, patches: &[Patch]) -> io::Result<Vec<u8>> {
    let mut text = b"<path".to_vec();
    if sheet.layer == Layer::Fill {
        write!(text, r#" fill="{0}" stroke="{0}""#, Hex(patches[0].color))?;
    }
    text.extend(b" d=\"");
    for ring in patches.iter().flat_map(|patch| &patch.rings) {
        push_subpath(&mut text, ring, true);
    }
    text.extend(b"\"/>\n");
    Ok(text)
}

fn line_path(drawing: &Drawing, sheet: &Sheet, marks: &[Mark]) -> io::Result<Vec<u8>> {
    const BYTES_PER_POINT: usize = 16;
    let first = &marks[0];
    let points: usize = marks.iter().map(|mark| mark.points.len() + 1).sum();
    let mut text = Vec::with_capacity(points * BYTES_PER_POINT);
    text.extend(b"<path");
    if first.color != sheet.color {
        let paint = if first.is_shaped() { "fill" } else { "stroke" };
        write!(text, r#" {paint}="{}""#, Hex(first.color))?;
    }
    if first.closed && !sheet.dashes.is_empty() {
        write_dashes(
            &sheet.dashes,
            fit_dashes(&sheet.dashes, first.length(), true),
            &mut text,
        )?;
    }
    text.extend(b" d=\"");
    for mark in marks {
        if mark.is_shaped() {
            for ring in outline(mark, drawing.page.frame()) {
                push_subpath(&mut text, &ring, true);
            }
        } else {
            push_subpath(&mut text, &mark.points, mark.closed);
        }
    }
    text.extend(b"\"/>\n");
    Ok(text)
}

/// Shows a number to four places, without needless zeros.
struct Number(f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ((self.0 * 1e4).round() / 1e4).fmt(f)
    }
}

/// Shows an attribute of this name, unless its value is 1.
struct Opacity(&'static str, f64);

impl fmt::Display for Opacity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.1 < 1.0 {
            write!(f, r#" {}="{}""#, self.0, Number(self.1))
        } else {
            Ok(())
        }
    }
}

/// Shows any text as the value of an attribute. XML has no way to hold most control characters,
/// so they become U+FFFD.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\t' | '\n' | '\r' => write!(f, "&#{};", c as u32),
            c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => f.write_char('\u{fffd}'),
            c => f.write_char(c),
        })
    }
}
