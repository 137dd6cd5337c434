//! Draws a scene with the binary, and measures the SVG.

use std::collections::BTreeMap;
use std::process::Output;

use kurbo::{BezPath, Line, ParamCurveNearest, PathEl, Point, Rect};
use serde_json::Value;

use crate::generator::{Gltf, Node};

pub const FRAME: Rect = Rect::new(0.0, 0.0, 800.0, 600.0);
/// Pixels for each scene unit under [`look_square`].
pub const SCALE: f64 = 100.0;

/// Adds an orthographic camera that looks at the origin.
pub fn look_square(file: &mut Gltf, from: [f32; 3]) {
    file.add(
        Node::new("camera")
            .orthographic(4.0, 3.0)
            .look(from, [0.0; 3]),
    );
}

pub fn sun(file: &mut Gltf, towards: [f32; 3]) {
    file.add(Node::new("sun").sun().look(towards, [0.0; 3]));
}

#[derive(Clone, Default)]
pub struct Page {
    pub strokes: Vec<Stroke>,
    pub svg: String,
    pub log: String,
}

#[derive(Clone)]
pub struct Stroke {
    pub layer: String,
    pub fill: Option<String>,
    pub width: Option<f64>,
    /// A closed stroke repeats its first point.
    pub points: Vec<Point>,
}

pub fn draw(file: &Gltf, flags: &str) -> Page {
    draw_on(2, file, flags)
}

/// The mesh's own lines, which can be worked out on paper or by rays.
pub fn exact(file: &Gltf, flags: &str) -> Page {
    draw(file, &format!("--exact {flags}"))
}

/// With a style file of this text.
pub fn styled(file: &Gltf, toml: &str, flags: &str) -> Page {
    let style = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&style, toml).unwrap();
    draw(file, &format!("--style {} {flags}", style.path().display()))
}

/// The points of each stroke of a layer, each with the stroke's width there.
pub fn weighed(file: &Gltf, flags: &str, layer: &str) -> Vec<Vec<(Point, f64)>> {
    let output = run(2, file, &format!("--format json {flags}"));
    let data: Value = serde_json::from_slice(&output.stdout).unwrap();
    let all = |key: &str| data[key].as_array().unwrap().iter();
    let usual = &all("layers").find(|it| it["id"] == layer).unwrap()["width"];
    let stations = |stroke: &Value| {
        let points: Vec<(f64, f64)> = serde_json::from_value(stroke["points"].clone()).unwrap();
        let width = |k: usize| stroke["widths"].get(k).unwrap_or(usual).as_f64().unwrap();
        Vec::from_iter((0..points.len()).map(|k| (points[k].into(), width(k))))
    };
    all("strokes")
        .filter(|it| it["layer"] == layer)
        .map(stations)
        .collect()
}

fn run(threads: usize, file: &Gltf, flags: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.glb");
    file.save(&path);
    let mut command = assert_cmd::cargo::cargo_bin_cmd!("lineart");
    command.env("RAYON_NUM_THREADS", threads.to_string());
    command
        .arg("render")
        .arg(&path)
        .args(["-o", "-"])
        .args(
            ["--size", "800x600"]
                .iter()
                .filter(|_| !flags.contains("--size")),
        )
        .args(flags.split_whitespace());
    command.output().unwrap()
}

pub fn draw_on(threads: usize, file: &Gltf, flags: &str) -> Page {
    let output = run(threads, file, flags);
    let log = String::from_utf8(output.stderr).unwrap();
    if !output.status.success() {
        // An eye that stands anywhere may see nothing, which the rays then have to confirm.
        let is_unseen = output.status.code() == Some(1) && log.contains("would frame it");
        assert!(is_unseen, "{flags}: {}: {log}", output.status);
        return Page {
            log,
            ..Page::default()
        };
    }
    let svg = String::from_utf8(output.stdout).unwrap();

    let mut strokes: Vec<Stroke> = Vec::new();
    let document = roxmltree::Document::parse(&svg).unwrap();
    for group in document.root_element().children() {
        for path in group.descendants().filter(|node| node.has_attribute("d")) {
            for element in BezPath::from_svg(path.attribute("d").unwrap()).unwrap() {
                if let PathEl::MoveTo(_) = element {
                    let (layer, fill) = (
                        group.attribute("id").unwrap().into(),
                        path.attribute("fill").map(Into::into),
                    );
                    strokes.push(Stroke {
                        layer,
                        fill,
                        width: path
                            .ancestors()
                            .find_map(|it| it.attribute("stroke-width")?.parse().ok()),
                        points: Vec::new(),
                    });
                }
                let points = &mut strokes.last_mut().unwrap().points;
                points.push(element.end_point().unwrap_or_else(|| points[0]));
            }
        }
    }
    Page { strokes, log, svg }
}

impl Stroke {
    pub fn is_closed(&self) -> bool {
        self.points.first() == self.points.last()
    }

    pub fn segments(&self) -> impl Iterator<Item = Line> {
        self.points
            .windows(2)
            .map(|pair| Line::new(pair[0], pair[1]))
    }
}

impl Page {
    pub fn only(&self, keep: impl Fn(&Stroke) -> bool) -> Self {
        Self {
            strokes: self
                .strokes
                .iter()
                .filter(|stroke| keep(stroke))
                .cloned()
                .collect(),
            ..Self::default()
        }
    }

    pub fn layer(&self, id: &str) -> Self {
        self.only(|stroke| stroke.layer == id)
    }

    pub fn and(&self, other: &Self) -> Self {
        Self {
            strokes: [&self.strokes[..], &other.strokes].concat(),
            ..Self::default()
        }
    }

    pub fn segments(&self) -> impl Iterator<Item = Line> {
        self.strokes.iter().flat_map(Stroke::segments)
    }

    pub fn length(&self) -> f64 {
        self.segments().map(|segment| segment.length()).sum()
    }

    pub fn lengths(&self) -> BTreeMap<&str, f64> {
        self.strokes
            .iter()
            .map(|stroke| {
                (
                    stroke.layer.as_str(),
                    self.layer(&stroke.layer).length().round(),
                )
            })
            .collect()
    }

    /// To the nearest ink.
    pub fn distance(&self, point: Point) -> f64 {
        self.segments()
            .map(|segment| segment.nearest(point, 0.0).distance_sq)
            .fold(f64::INFINITY, f64::min)
            .sqrt()
    }

    /// Points along the ink, at most `spacing` apart, each with its segment.
    pub fn samples(&self, spacing: f64) -> impl Iterator<Item = (Point, Line)> {
        self.segments().flat_map(move |segment| {
            let count = (segment.length() / spacing).ceil() as usize;
            (0..count).map(move |k| {
                (
                    segment
                        .p0
                        .lerp(segment.p1, (k as f64 + 0.4817) / count as f64),
                    segment,
                )
            })
        })
    }

    /// By the even-odd rule.
    pub fn covers(&self, point: Point) -> bool {
        self.crossings(point.y).filter(|&x| x < point.x).count() % 2 == 1
    }

    pub fn area(&self) -> f64 {
        const STEP: f64 = 0.25;
        let row = |k: usize| {
            let mut xs: Vec<f64> = self.crossings((k as f64 + 0.5) * STEP).collect();
            xs.sort_by(f64::total_cmp);
            xs.chunks(2).map(|pair| pair[1] - pair[0]).sum::<f64>() * STEP
        };
        (0..(FRAME.y1 / STEP) as usize).map(row).sum()
    }

    fn crossings(&self, y: f64) -> impl Iterator<Item = f64> {
        let crossing = self
            .segments()
            .filter(move |segment| (segment.p0.y < y) != (segment.p1.y < y));
        crossing.map(move |Line { p0, p1 }| p0.x + (p1.x - p0.x) * (y - p0.y) / (p1.y - p0.y))
    }

    /// The ends of open strokes that meet neither the frame nor another stroke.
    pub fn loose_ends(&self) -> Vec<Point> {
        let mut loose = Vec::new();
        for (index, stroke) in self
            .strokes
            .iter()
            .enumerate()
            .filter(|(_, stroke)| !stroke.is_closed())
        {
            let mut others = self.only(|_| true);
            others.strokes.remove(index);
            let ends = [stroke.points[0], stroke.points[stroke.points.len() - 1]];
            let meets = |end: Point| others.distance(end) < 0.6 || ends[0].distance(ends[1]) < 0.6;
            loose.extend(
                ends.into_iter()
                    .filter(|&end| FRAME.inset(-0.1).contains(end) && !meets(end)),
            );
        }
        loose
    }

    /// A place where one segment runs along another.
    pub fn inked_twice(&self) -> Option<Point> {
        let segments: Vec<Line> = self.segments().collect();
        let runs_along = |a: &Line, b: &Line| {
            let along = (a.p1 - a.p0) / a.length();
            let [from, to] = [b.p0, b.p1].map(|end| (end - a.p0).dot(along));
            let shared = from.max(to).min(a.length()) - from.min(to).max(0.0);
            shared > 1.0
                && [b.p0, b.p1]
                    .iter()
                    .all(|&end| (end - a.p0).cross(along).abs() < 0.02)
        };
        let twice = |(index, a): (usize, &Line)| {
            segments[..index]
                .iter()
                .any(|b| runs_along(a, b))
                .then_some(a.midpoint())
        };
        segments.iter().enumerate().find_map(twice)
    }
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, within: f64) {
    assert!(
        (found - expected).abs() <= within,
        "found {found}, expected {expected}"
    );
}

#[track_caller]
pub fn assert_same_ink(one: &Page, other: &Page) {
    assert!(one.length() > 100.0, "next to nothing is drawn");
    for (page, against) in [(one, other), (other, one)] {
        let stray = page
            .samples(3.0)
            .find(|&(point, _)| against.distance(point) > 0.5);
        assert_eq!(stray, None);
    }
}
