//! The JSON writer. `docs/formats.md` describes the keys; each keeps its meaning for good.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::base::geom::Point;
use crate::draw::marks::{Drawing, hundredths};
use crate::draw::style::Hex;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    width: f64,
    height: f64,
    paper: bool,
    frame: [f64; 4],
    background: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    camera: Option<[[f64; 4]; 4]>,
    layers: Vec<Layer>,
    strokes: Vec<Stroke<'a>>,
    areas: Vec<Area<'a>>,
    labels: Vec<Label<'a>>,
}

#[derive(Clone, PartialEq, Serialize)]
struct Layer {
    id: String,
    number: u32,
    opacity: f64,
    width: Option<f64>,
    dashes: Vec<f64>,
}

#[derive(Serialize)]
struct Stroke<'a> {
    layer: &'a str,
    object: Option<&'a str>,
    object_index: Option<u32>,
    lighting: Option<&'static str>,
    color: String,
    closed: bool,
    points: Points<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    widths: Vec<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    look: Option<Layer>,
}

#[derive(Serialize)]
struct Area<'a> {
    layer: &'a str,
    object: Option<&'a str>,
    object_index: Option<u32>,
    color: String,
    band: Option<u8>,
    rings: Vec<Points<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    look: Option<Layer>,
}

#[derive(Serialize)]
struct Label<'a> {
    layer: &'a str,
    text: &'a str,
    at: [f64; 2],
    height: f64,
    angle: f64,
}

struct Points<'a>(&'a [Point]);

impl Serialize for Points<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rounded = |&point| hundredths(point).map(|n| f64::from(n) / 100.0);
        serializer.collect_seq(self.0.iter().map(rounded))
    }
}

fn round(px: f64) -> f64 {
    (px * 100.0).round() / 100.0
}

pub(super) fn write(drawing: &Drawing, out: &mut impl Write) -> io::Result<()> {
    let (size, frame) = (drawing.page.size(), drawing.page.frame());
    let labels = drawing.labels.iter().map(|label| Label {
        layer: label.layer.id(),
        text: &label.text,
        at: [label.at.x, label.at.y].map(round),
        height: round(label.height),
        angle: round(label.degrees),
    });
    let mut document = Document {
        version: VERSION,
        width: round(size.width),
        height: round(size.height),
        paper: drawing.page.is_paper(),
        frame: [frame.x0, frame.y0, frame.x1, frame.y1].map(round),
        background: drawing.paper().map(|color| Hex(color.rgb).to_string()),
        camera: drawing.camera(),
        layers: Vec::new(),
        strokes: Vec::new(),
        areas: Vec::new(),
        labels: labels.collect(),
    };
    let ids: Vec<_> = drawing.layers.iter().map(|drawn| drawn.id()).collect();
    let name = |object: Option<u32>| object.map(|object| drawing.name(object));
    for (drawn, id) in drawing.layers.iter().zip(&ids) {
        let listed = Layer {
            id: id.clone(),
            number: drawn.number(),
            opacity: round(drawn.opacity),
            width: drawn.patches.is_empty().then(|| round(drawn.width)),
            dashes: drawn.dashes.iter().copied().map(round).collect(),
        };
        if document.layers.last().is_none_or(|last| last.id != *id) {
            document.layers.push(listed.clone());
        }
        let is_usual = document.layers.last() == Some(&listed);
        let own = || (!is_usual).then(|| listed.clone());
        for mark in &drawn.marks {
            document.strokes.push(Stroke {
                layer: id,
                object: name(mark.object),
                object_index: mark.object,
                lighting: mark.lit.map(|lit| if lit { "lit" } else { "shaded" }),
                color: Hex(mark.color).to_string(),
                closed: mark.closed,
                look: own(),
                points: Points(&mark.points),
                widths: mark.widths_at(drawn.width).into_iter().map(round).collect(),
            });
        }
        for patch in &drawn.patches {
            document.areas.push(Area {
                layer: id,
                object: name(patch.object),
                object_index: patch.object,
                color: Hex(patch.color).to_string(),
                band: patch.band,
                look: own(),
                rings: patch.rings.iter().map(|ring| Points(ring)).collect(),
            });
        }
    }
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}
