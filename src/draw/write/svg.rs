//! The SVG writer. Every look is a presentation attribute, since plotter software ignores style
//! sheets, transforms and clipping.

use std::io::{self, Write};

use svg::node::Blob;
use svg::node::element::{Element, Group, Rectangle};
use svg::{Document, Node};

use super::path_data::{push_curves, push_points, push_subpath};
use super::{curves, parting};
use crate::base::geom::Point;
use crate::base::parallel;
use crate::draw::marks::{Brush, Drawing, DrawnLayer, Path, SEAM_WIDTH};
use crate::draw::style::{Cap, Hex, PX_PER_MM};

/// The most characters of an object's name that go into an id.
const ID_NAME_LENGTH: usize = 48;

/// libxml2, which Inkscape and librsvg read with, refuses an attribute of ten million bytes.
const LONGEST_PATH: usize = 6_000_000;

const INKSCAPE: &str = "http://www.inkscape.org/namespaces/inkscape";
const SODIPODI: &str = "http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd";

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    let size = drawing.page.size();
    let side = |px: f64| match drawing.page.is_paper() {
        true => format!("{}mm", round(px / PX_PER_MM)),
        false => round(px).to_string(),
    };
    let (width, height) = (round(size.width), round(size.height));
    let mut document = Document::new()
        .set("xmlns:inkscape", INKSCAPE)
        .set("width", side(size.width))
        .set("height", side(size.height))
        .set("viewBox", (0, 0, width, height));
    if let Some(color) = drawing.paper().filter(|_| drawing.plotted) {
        // The paper's colour as browsers and Inkscape take it, with no shape for a pen to follow.
        let hex = Hex(color.rgb).to_string();
        let style = format!("background-color:{hex}{:02x}", color.alpha);
        document.assign("style", style);
        document.assign("xmlns:sodipodi", SODIPODI);
        let mut view = Element::new("sodipodi:namedview");
        view.assign("pagecolor", hex);
        view.assign("inkscape:pageopacity", round(color.opacity()));
        document.append(view);
    } else if let Some(color) = drawing.paper() {
        let mut paper = Rectangle::new()
            .set("id", "background")
            .set("width", width)
            .set("height", height)
            .set("fill", Hex(color.rgb).to_string());
        set_opacity(&mut paper, "fill-opacity", color.opacity());
        document.append(paper);
    }
    let layers = parallel::map(drawing.written(), |parts| layer(drawing, parts));
    layers.into_iter().for_each(|layer| document.append(layer));
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "{document}")
}

/// A layer with several looks has a group for each.
fn layer(drawing: &Drawing, parts: &[DrawnLayer]) -> Group {
    let id = parts[0].id();
    let part = |(number, drawn)| contents(drawing, drawn, &format!("{id}.{number}"));
    let layer = match parts {
        [only] => contents(drawing, only, &id),
        _ => (1..).zip(parts).map(part).fold(Group::new(), Group::add),
    };
    layer
        .set("id", id.as_str())
        .set("inkscape:groupmode", "layer")
        .set("inkscape:label", format!("{} {id}", parts[0].number()))
}

fn contents(drawing: &Drawing, drawn: &DrawnLayer, id: &str) -> Group {
    let (mut layer, paths) = (look(drawn), drawing.paths(drawn));
    let mut elements =
        parallel::map(&paths, |path| path_elements(drawing, drawn, path)).into_iter();
    for run in paths.chunk_by(|a, b| a.group == b.group) {
        let mut fill = |group| elements.by_ref().take(run.len()).fold(group, Group::add);
        layer = match run[0].group {
            Some(index) => layer.add(fill(object_group(id, index, drawing.name(index)))),
            None => fill(layer),
        };
    }
    layer
}

fn object_group(layer: &str, index: u32, name: &str) -> Group {
    // Some editors show a group's id and not its label, so the id carries the name too.
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let hint: String = name.chars().take(ID_NAME_LENGTH).map(plain).collect();
    // XML has no way to hold most of these, even escaped.
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    Group::new()
        .set("id", format!("{layer}-{index}-{hint}"))
        .set("inkscape:label", name.replace(is_barred, " "))
}

/// A group with the attributes that a layer's paths inherit.
fn look(drawn: &DrawnLayer) -> Group {
    let color = Hex(drawn.color).to_string();
    let rounded = Group::new().set("stroke-linejoin", "round");
    let (mut group, opacity) = match drawn.brush() {
        Brush::Tile => (rounded.set("stroke-width", SEAM_WIDTH), "opacity"),
        Brush::Outline | Brush::Swelling | Brush::Tint => {
            let fill = Group::new().set("fill", color).set("stroke", "none");
            (fill, "fill-opacity")
        }
        Brush::Line => {
            let pen = rounded
                .set("fill", "none")
                .set("stroke", color)
                .set("stroke-width", round(drawn.width))
                .set("stroke-linecap", Cap::NAMES[drawn.cap as usize]);
            (pen, "stroke-opacity")
        }
    };
    set_opacity(&mut group, opacity, drawn.opacity);
    if !drawn.patches.is_empty() {
        group.assign("fill-rule", "evenodd");
    }
    if !drawn.dashes.is_empty() {
        group.assign("stroke-dasharray", dash_array(drawn.dashes.iter().copied()));
    }
    group
}

fn set_opacity(node: &mut impl Node, attribute: &str, opacity: f64) {
    if opacity < 1.0 {
        node.assign(attribute, round(opacity));
    }
}

fn dash_array(dashes: impl Iterator<Item = f64>) -> String {
    let lengths: Vec<_> = dashes.map(|dash| round(dash).to_string()).collect();
    lengths.join(" ")
}

fn round(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

/// Paths are nearly all of a drawing's bytes and hold no text of the user's, so they go in as they
/// are. As elements, they would be copied once for each character that can need escaping.
fn path_elements(drawing: &Drawing, drawn: &DrawnLayer, path: &Path) -> Blob {
    let color = Hex(path.color);
    let mut attributes = match path.brush {
        Brush::Swelling => return swellings(path),
        Brush::Tile => format!(r#" fill="{color}" stroke="{color}""#),
        _ if path.color == drawn.color => String::new(),
        Brush::Line => format!(r#" stroke="{color}""#),
        Brush::Outline | Brush::Tint => format!(r#" fill="{color}""#),
    };
    if path.width != drawn.width {
        attributes += &format!(r#" stroke-width="{}""#, round(path.width));
    }
    if path.dash_scale.is_some() {
        let dashes = dash_array(drawn.dashes_of(path));
        attributes += &format!(r#" stroke-dasharray="{dashes}""#);
    }
    let push = |text: &mut Vec<u8>, points: &[Point], closed| match drawing.curves {
        true => push_curves(text, &curves::fit(points, closed, drawing), closed),
        false => push_subpath(text, points, closed),
    };
    let (start, end) = (format!(r#"<path{attributes} d=""#), br#""/>"#);
    let mut text = start.clone().into_bytes();
    path.subpaths(|points, closed| push(&mut text, points, closed));
    text.extend(end);
    if text.len() > LONGEST_PATH {
        text.clear();
        for part in parting::parts(path, drawn.brush()) {
            text.extend(start.as_bytes());
            (part.iter()).for_each(|(points, closed)| push(&mut text, points, *closed));
            text.extend(end);
            text.push(b'\n');
        }
    }
    Blob::new(String::from_utf8(text).expect("path data is ASCII"))
}

/// As polygons, so that each path of a stroked layer is still the centre of a line.
fn swellings(path: &Path) -> Blob {
    let mut text = format!(r#"<g fill="{}" stroke="none">"#, Hex(path.color)).into_bytes();
    path.subpaths(|points, _| {
        text.extend(br#"<polygon points=""#);
        push_points(&mut text, points);
        text.extend(br#""/>"#);
    });
    text.extend(b"</g>");
    Blob::new(String::from_utf8(text).expect("points are ASCII"))
}
