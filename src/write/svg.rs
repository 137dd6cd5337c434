//! The SVG writer. Every look is a presentation attribute, since plotter software ignores style
//! sheets, transforms and clipping.

use std::io::{self, Write};

use rayon::prelude::*;
use resvg::usvg;
use svg::node::Blob;
use svg::node::element::{Element, Group, Rectangle};
use svg::{Document, Node};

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
const BYTES_PER_POINT: usize = 16;

/// Antialiasing lets the paper show between two fills that only touch. Each is stroked in its own
/// colour, this wide, so that they overlap.
const SEAM_WIDTH: f64 = 1.0;

/// The most characters of an object's name that go into an id.
const ID_NAME_LENGTH: usize = 48;

const SODIPODI: &str = "http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd";

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    write_for(drawing, drawing.plotted, out)
}

fn write_for(drawing: &Drawing, plotter: bool, out: &mut impl Write) -> io::Result<()> {
    let size = drawing.page.size();
    let side = |px: f64| match drawing.page.is_paper() {
        true => format!("{}mm", round(px / PX_PER_MM)),
        false => round(px).to_string(),
    };
    let (width, height) = (round(size.width), round(size.height));
    let mut document = Document::new()
        .set(
            "xmlns:inkscape",
            "http://www.inkscape.org/namespaces/inkscape",
        )
        .set("width", side(size.width))
        .set("height", side(size.height))
        .set("viewBox", (0, 0, width, height));
    let background = drawing.background.filter(|color| color.alpha > 0);
    if let Some(color) = background.filter(|_| plotter) {
        // The paper's colour as browsers and Inkscape take it, with no shape for a pen to follow.
        let hex = Hex(color.rgb).to_string();
        document.assign(
            "style",
            format!("background-color:{hex}{:02x}", color.alpha),
        );
        document.assign("xmlns:sodipodi", SODIPODI);
        let mut view = Element::new("sodipodi:namedview");
        view.assign("pagecolor", hex);
        view.assign("inkscape:pageopacity", round(color.opacity()));
        document.append(view);
    } else if let Some(color) = background {
        let mut paper = Rectangle::new()
            .set("id", "background")
            .set("width", width)
            .set("height", height)
            .set("fill", Hex(color.rgb).to_string());
        set_opacity(&mut paper, "fill-opacity", color.opacity());
        document.append(paper);
    }
    let layers: Vec<_> = drawing
        .sheets
        .par_iter()
        .map(|sheet| layer(drawing, sheet))
        .collect();
    layers.into_iter().for_each(|layer| document.append(layer));
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "{document}")
}

/// The SVG as a renderer sees it. PNG and PDF are made from this, so all three show one picture.
pub(super) fn tree(drawing: &Drawing) -> io::Result<usvg::Tree> {
    let mut text = Vec::new();
    write_for(drawing, false, &mut text)?;
    usvg::Tree::from_data(&text, &usvg::Options::default()).map_err(io::Error::other)
}

fn layer(drawing: &Drawing, sheet: &Sheet) -> Group {
    let id = sheet.id();
    let mut layer = look(sheet)
        .set("id", id.as_str())
        .set("inkscape:groupmode", "layer")
        .set("inkscape:label", format!("{} {id}", sheet.number()));
    let mut paths = paths(drawing, sheet).into_iter().peekable();
    while let Some((object, path)) = paths.next() {
        let Some(index) = object else {
            layer.append(path);
            continue;
        };
        let mut group = object_group(&id, index, drawing.name(index)).add(path);
        while let Some((_, path)) = paths.next_if(|next| next.0 == object) {
            group.append(path);
        }
        layer.append(group);
    }
    layer
}

fn object_group(layer: &str, index: u32, name: &str) -> Group {
    // Some editors show a group's id and not its label, so the id carries the name too.
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let hint: String = name.chars().take(ID_NAME_LENGTH).map(plain).collect();
    // XML has no way to hold most of these, even escaped.
    let label = name.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    Group::new()
        .set("id", format!("{layer}-{index}-{hint}"))
        .set("inkscape:label", label)
}

/// A group with the attributes that a layer's paths inherit.
fn look(sheet: &Sheet) -> Group {
    let color = Hex(sheet.color).to_string();
    let (mut group, opacity) = if sheet.layer == Layer::Fill {
        let seams = Group::new()
            .set("stroke-width", SEAM_WIDTH)
            .set("stroke-linejoin", "round");
        (seams, "opacity")
    } else if sheet.marks.iter().all(Mark::is_shaped) {
        (
            Group::new().set("fill", color).set("stroke", "none"),
            "fill-opacity",
        )
    } else {
        let cap = match sheet.cap {
            Cap::Round => "round",
            Cap::Butt => "butt",
            Cap::Square => "square",
        };
        let pen = Group::new()
            .set("fill", "none")
            .set("stroke", color)
            .set("stroke-width", round(sheet.width))
            .set("stroke-linecap", cap)
            .set("stroke-linejoin", "round");
        (pen, "stroke-opacity")
    };
    set_opacity(&mut group, opacity, sheet.opacity);
    if !sheet.patches.is_empty() {
        group.assign("fill-rule", "evenodd");
    }
    if !sheet.dashes.is_empty() {
        group.assign("stroke-dasharray", dash_array(&sheet.dashes, 1.0));
    }
    group
}

fn set_opacity(node: &mut impl Node, attribute: &str, opacity: f64) {
    if opacity < 1.0 {
        node.assign(attribute, round(opacity));
    }
}

fn dash_array(dashes: &[f64], scale: f64) -> String {
    let lengths: Vec<_> = dashes
        .iter()
        .map(|dash| round(dash * scale).to_string())
        .collect();
    lengths.join(" ")
}

fn round(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

/// Each `<path>`, with the object whose group it goes into.
fn paths(drawing: &Drawing, sheet: &Sheet) -> Vec<(Option<u32>, Blob)> {
    let group = |object: Option<u32>| object.filter(|_| drawing.grouped);
    if !sheet.patches.is_empty() {
        let size = |patch: &Patch| patch.rings.iter().map(Vec::len).sum();
        let alike = |a: &Patch, b: &Patch| (group(a.object), a.color) == (group(b.object), b.color);
        let runs = runs(&sheet.patches, size, alike).into_par_iter();
        return runs
            .map(|run| (group(run[0].object), area_path(sheet, run)))
            .collect();
    }
    // A dashed loop has a pattern of its own, and so a path of its own.
    let shares = |mark: &Mark| sheet.dashes.is_empty() || !mark.closed;
    let alike = |a: &Mark, b: &Mark| {
        (group(a.object), a.color) == (group(b.object), b.color) && shares(a) && shares(b)
    };
    let runs = runs(&sheet.marks, |mark| mark.points.len(), alike).into_par_iter();
    runs.map(|run| (group(run[0].object), line_path(drawing, sheet, run)))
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

fn area_path(sheet: &Sheet, patches: &[Patch]) -> Blob {
    let attributes = match sheet.layer {
        Layer::Fill => format!(r#" fill="{0}" stroke="{0}""#, Hex(patches[0].color)),
        _ => String::new(),
    };
    path(&attributes, |data| {
        for ring in patches.iter().flat_map(|patch| &patch.rings) {
            push_subpath(data, ring, true);
        }
    })
}

fn line_path(drawing: &Drawing, sheet: &Sheet, marks: &[Mark]) -> Blob {
    let (first, mut attributes) = (&marks[0], String::new());
    if first.color != sheet.color {
        let paint = if first.is_shaped() { "fill" } else { "stroke" };
        attributes += &format!(r#" {paint}="{}""#, Hex(first.color));
    }
    if first.closed && !sheet.dashes.is_empty() {
        let scale = fit_dashes(&sheet.dashes, first.length(), true);
        attributes += &format!(
            r#" stroke-dasharray="{}""#,
            dash_array(&sheet.dashes, scale)
        );
    }
    path(&attributes, |data| {
        let points: usize = marks.iter().map(|mark| mark.points.len() + 1).sum();
        data.reserve(points * BYTES_PER_POINT);
        for mark in marks {
            if mark.is_shaped() {
                for ring in outline(mark, drawing.page.frame()) {
                    push_subpath(data, &ring, true);
                }
            } else {
                push_subpath(data, &mark.points, mark.closed);
            }
        }
    })
}

/// Paths are nearly all of a drawing's bytes and hold no text of the user's, so they go in as they
/// are. As elements, they would be copied once for each character that can need escaping.
fn path(attributes: &str, push_data: impl FnOnce(&mut Vec<u8>)) -> Blob {
    let mut text = format!(r#"<path{attributes} d=""#).into_bytes();
    push_data(&mut text);
    text.extend(br#""/>"#);
    Blob::new(String::from_utf8(text).expect("path data is ASCII"))
}
