//! Drawings composed from tracings made by hand, and read back as a client would read them.

mod character;
mod colors;
mod curves;
mod formats;
mod long_paths;
mod plotting;

use std::f64::consts::TAU;

use image::RgbaImage;
use kurbo::{BezPath, PathEl};
use roxmltree::{Document, Node};

use super::Format;
use crate::base::geom::Point;
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::draw::marks::{Drawing, Figure};
use crate::draw::style::Style;
use crate::draw::style::tests::{assert_near, page, style};
use crate::trace::{Area, Tracing};

const INKSCAPE: &str = "http://www.inkscape.org/namespaces/inkscape";

fn line(layer: Layer, points: &[(f64, f64)]) -> Stroke {
    Stroke {
        layer,
        lit: None,
        object: None,
        material: None,
        points: points.iter().map(|&point| point.into()).collect(),
        depths: vec![1.0; points.len()],
        weights: Vec::new(),
        closed: false,
    }
}

fn ring(layer: Layer, points: &[(f64, f64)]) -> Stroke {
    Stroke {
        closed: true,
        ..line(layer, points)
    }
}

/// Round (400, 400), with sides of uneven length.
fn circle(layer: Layer, radius: f64) -> Stroke {
    let angles = (0..200).map(|i| TAU * (f64::from(i) / 200.0).powf(1.3));
    let at = |angle: f64| (400.0 + radius * angle.cos(), 400.0 + radius * angle.sin());
    ring(layer, &angles.map(at).collect::<Vec<_>>())
}

fn area(layer: Layer, points: &[(f64, f64)]) -> Area {
    Area {
        layer,
        object: None,
        paint: None,
        rings: vec![line(layer, points).points],
    }
}

/// As the only figure on its page.
fn alone(
    tracing: &Tracing,
    style: &Style,
    size: &str,
    names: Vec<String>,
    split: bool,
    grouped: bool,
) -> Drawing {
    let (page, frame) = (page(size), page(size).frame());
    Drawing::compose(
        &[Figure { tracing, frame }],
        style,
        &page,
        names,
        split,
        grouped,
    )
}

fn compose(strokes: Vec<Stroke>, areas: Vec<Area>, style: &Style, size: &str) -> Drawing {
    let tracing = Tracing {
        strokes,
        areas,
        ..Tracing::default()
    };
    alone(&tracing, style, size, Vec::new(), false, false)
}

/// On the default page, where a style's `u` is one pixel.
fn draw(strokes: Vec<Stroke>, toml: &str) -> Drawing {
    compose(strokes, Vec::new(), &style(toml), "1600x1200")
}

fn bytes(drawing: &Drawing, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    drawing.write(format, &mut bytes).unwrap();
    bytes
}

fn svg(drawing: &Drawing) -> String {
    String::from_utf8(bytes(drawing, Format::Svg)).unwrap()
}

fn json(drawing: &Drawing) -> serde_json::Value {
    serde_json::from_slice(&bytes(drawing, Format::Json)).unwrap()
}

fn png(drawing: &Drawing) -> RgbaImage {
    image::load_from_memory(&bytes(drawing, Format::Png))
        .unwrap()
        .into_rgba8()
}

fn rgb(image: &RgbaImage, x: u32, y: u32) -> [u8; 3] {
    let [r, g, b, _] = image[(x, y)].0;
    [r, g, b]
}

fn by_id<'a>(document: &'a Document, id: &str) -> Node<'a, 'a> {
    document
        .descendants()
        .find(|node| node.attribute("id") == Some(id))
        .unwrap()
}

/// Every subpath of the SVG, in order. A closed one ends with its first point again.
fn subpaths(drawing: &Drawing) -> Vec<Vec<Point>> {
    let (text, mut lines) = (svg(drawing), Vec::<Vec<Point>>::new());
    let document = Document::parse(&text).unwrap();
    let data = document
        .descendants()
        .filter_map(|node| node.attribute("d"));
    for element in data.flat_map(|data| BezPath::from_svg(data).unwrap()) {
        match (element, lines.last_mut()) {
            (PathEl::MoveTo(point), _) => lines.push(vec![point]),
            (PathEl::LineTo(point), Some(line)) => line.push(point),
            (PathEl::ClosePath, Some(line)) => line.push(line[0]),
            (other, _) => panic!("a plotter cannot be given {other:?}"),
        }
    }
    lines
}

fn length(line: &[Point]) -> f64 {
    line.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}
