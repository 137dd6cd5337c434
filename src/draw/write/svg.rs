//! The SVG writer. Every look is a presentation attribute, since plotter software ignores style
//! sheets, transforms and clipping.

use std::io::{self, Write};

use rayon::prelude::*;
use svg::node::Blob;
use svg::node::element::{Element, Group, Rectangle};
use svg::{Document, Node};

use super::path_data::{push_curves, push_subpath};
use super::{curves, parting};
use crate::base::geom::Point;
use crate::draw::marks::{Brush, Drawing, DrawnLayer, Path, SEAM_WIDTH};
use crate::draw::style::{Cap, Hex, PX_PER_MM};

/// The most characters of an object's name that go into an id.
const ID_NAME_LENGTH: usize = 48;

/// libxml2, which Inkscape and librsvg read with, refuses an attribute of ten million bytes.
const LONGEST_PATH: usize = 6_000_000;

const SODIPODI: &str = "http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd";

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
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
    if let Some(color) = background.filter(|_| drawing.plotted) {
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
    let layers = Vec::from_iter(drawing.written()).into_par_iter();
    let layers: Vec<_> = layers.map(|parts| layer(drawing, parts)).collect();
    layers.into_iter().for_each(|layer| document.append(layer));
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "{document}")
}

/// A layer with several looks has a group for each.
fn layer(drawing: &Drawing, parts: &[DrawnLayer]) -> Group {
    let id = parts[0].id();
    let layer = match parts {
        [only] => contents(drawing, only, &id),
        _ => (1..)
            .zip(parts)
            .fold(Group::new(), |layer, (number, drawn)| {
                layer.add(contents(drawing, drawn, &format!("{id}.{number}")))
            }),
    };
    layer
        .set("id", id.as_str())
        .set("inkscape:groupmode", "layer")
        .set("inkscape:label", format!("{} {id}", parts[0].number()))
}

fn contents(drawing: &Drawing, drawn: &DrawnLayer, id: &str) -> Group {
    let mut layer = look(drawn);
    let element = |path: Path| (path.group, path_elements(drawing, drawn, &path));
    let paths: Vec<_> = drawing.paths(drawn).into_par_iter().map(element).collect();
    let mut paths = paths.into_iter().peekable();
    while let Some((object, path)) = paths.next() {
        let Some(index) = object else {
            layer.append(path);
            continue;
        };
        let mut group = object_group(id, index, drawing.name(index)).add(path);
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
fn look(drawn: &DrawnLayer) -> Group {
    let color = Hex(drawn.color).to_string();
    let (mut group, opacity) = if drawn.brush() == Brush::Tile {
        let seams = Group::new()
            .set("stroke-width", SEAM_WIDTH)
            .set("stroke-linejoin", "round");
        (seams, "opacity")
    } else if drawn.brush() != Brush::Line {
        (
            Group::new().set("fill", color).set("stroke", "none"),
            "fill-opacity",
        )
    } else {
        let cap = match drawn.cap {
            Cap::Round => "round",
            Cap::Butt => "butt",
            Cap::Square => "square",
        };
        let pen = Group::new()
            .set("fill", "none")
            .set("stroke", color)
            .set("stroke-width", round(drawn.width))
            .set("stroke-linecap", cap)
            .set("stroke-linejoin", "round");
        (pen, "stroke-opacity")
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
    let mut attributes = match drawn.brush() {
        Brush::Tile => format!(r#" fill="{color}" stroke="{color}""#),
        _ if path.color == drawn.color => String::new(),
        Brush::Line => format!(r#" stroke="{color}""#),
        Brush::Outline | Brush::Tint => format!(r#" fill="{color}""#),
    };
    if path.dash_scale.is_some() {
        attributes += &format!(
            r#" stroke-dasharray="{}""#,
            dash_array(drawn.dashes_of(path))
        );
    }
    let push = |text: &mut Vec<u8>, points: &[Point], closed| match drawing.curves {
        true => push_curves(text, &curves::fit(points, closed, drawing.sag), closed),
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
