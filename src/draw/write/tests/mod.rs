//! Drawings composed from tracings made by hand, and read back as a client would read them.

mod character;
mod colors;
mod curves;
mod formats;
mod long_paths;
mod plotting;

use std::f64::consts::TAU;
use std::io::Cursor;

use kurbo::{BezPath, PathEl, Vec2};
use roxmltree::{Document, Node};

use super::Format;
use crate::base::geom::{Point, polyline};
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::draw::marks::{Drawing, Figure};
use crate::draw::style::Style;
use crate::draw::style::tests::{assert_near, page, style};
use crate::trace::{Area, Tracing};

/// Of each [`circle`].
const CENTRE: Point = Point::new(400.0, 400.0);

/// Rows of red, green, blue and alpha.
type Image = Vec<Vec<[u8; 4]>>;

fn line(layer: Layer, points: &[(f64, f64)]) -> Stroke {
    Stroke {
        depths: vec![1.0; points.len()],
        ..Stroke::flat(layer, points.iter().map(|&point| point.into()).collect())
    }
}

fn ring(layer: Layer, points: &[(f64, f64)]) -> Stroke {
    Stroke {
        closed: true,
        ..line(layer, points)
    }
}

fn polygon(layer: Layer, radius: f64, angles: impl Iterator<Item = f64>) -> Stroke {
    let at = |angle: f64| (CENTRE + Vec2::from_angle(angle) * radius).into();
    ring(layer, &Vec::from_iter(angles.map(at)))
}

/// With sides of uneven length.
fn circle(layer: Layer, radius: f64) -> Stroke {
    let angles = (0..200).map(|i| TAU * (f64::from(i) / 200.0).powf(1.3));
    polygon(layer, radius, angles)
}

fn area(layer: Layer, points: &[(f64, f64)]) -> Area {
    Area {
        layer,
        object: None,
        paint: None,
        rings: vec![line(layer, points).points],
    }
}

fn traced(strokes: Vec<Stroke>, areas: Vec<Area>) -> Tracing {
    Tracing {
        strokes,
        areas,
        ..Tracing::default()
    }
}

/// As the only figure on its page. `parted` says whether by light, and whether by object.
fn alone(
    tracing: &Tracing,
    style: &Style,
    size: &str,
    names: &[&str],
    parted: [bool; 2],
) -> Drawing {
    let (page, frame) = (page(size), page(size).frame());
    let figures = [Figure { tracing, frame }];
    let names = names.iter().map(|&name| name.to_owned()).collect();
    Drawing::compose(&figures, style, &page, names, parted[0], parted[1])
}

fn compose(tracing: &Tracing, style: &Style, size: &str) -> Drawing {
    alone(tracing, style, size, &[], [false; 2])
}

fn draw_on(size: &str, strokes: Vec<Stroke>, toml: &str) -> Drawing {
    compose(&traced(strokes, Vec::new()), &style(toml), size)
}

/// On the default page, where a style's `u` is one pixel.
fn draw(strokes: Vec<Stroke>, toml: &str) -> Drawing {
    draw_on("1600x1200", strokes, toml)
}

fn fill_on(size: &str, areas: Vec<Area>, toml: &str) -> Drawing {
    compose(&traced(Vec::new(), areas), &style(toml), size)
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

fn png(drawing: &Drawing) -> Image {
    let decoder = png::Decoder::new(Cursor::new(bytes(drawing, Format::Png)));
    let (mut reader, mut image) = (decoder.read_info().unwrap(), Image::new());
    let channels = reader.info().color_type.samples();
    let rgba = |it: &[u8]| [0, 1, 2, 3].map(|k| it.get(k).copied().unwrap_or(u8::MAX));
    while let Some(row) = reader.next_row().unwrap() {
        image.push(row.data().chunks(channels).map(rgba).collect());
    }
    image
}

fn rgb(image: &Image, x: usize, y: usize) -> [u8; 3] {
    [0, 1, 2].map(|k| image[y][x][k])
}

/// Of each element of an SVG that has it, in order.
fn attributes(svg: &str, name: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let values = document.descendants().filter_map(|it| it.attribute(name));
    values.map(str::to_owned).collect()
}

fn by_id<'a>(document: &'a Document, id: &str) -> Node<'a, 'a> {
    let mut nodes = document.descendants();
    nodes.find(|it| it.attribute("id") == Some(id)).unwrap()
}

/// Every subpath of the SVG, in order. A closed one ends with its first point again.
fn subpaths(drawing: &Drawing) -> Vec<Vec<Point>> {
    let (data, mut lines) = (attributes(&svg(drawing), "d"), Vec::<Vec<Point>>::new());
    for element in data.iter().flat_map(|it| BezPath::from_svg(it).unwrap()) {
        match (element, lines.last_mut()) {
            (PathEl::MoveTo(point), _) => lines.push(vec![point]),
            (PathEl::LineTo(point), Some(line)) => line.push(point),
            (PathEl::ClosePath, Some(line)) => line.push(line[0]),
            (other, _) => panic!("a plotter cannot be given {other:?}"),
        }
    }
    lines
}

/// The subpaths that a style makes of one stroke.
fn inked(stroke: Stroke, toml: &str) -> Vec<Vec<Point>> {
    subpaths(&draw(vec![stroke], toml))
}

fn ends(line: &[Point]) -> [Point; 2] {
    [line[0], line[line.len() - 1]]
}

fn length(line: &[Point]) -> f64 {
    polyline::length(line, false)
}
