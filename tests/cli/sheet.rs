//! Reads a sheet from its JSON, and makes the parts that sheets are tried on.

use kurbo::{Point, Rect};
use serde_json::Value;

use crate::cli::support::{Desk, fixture};
use crate::generator::{Gltf, Rim, Shape};

pub const MM: f64 = 96.0 / 25.4;

/// A drawing, measured in millimetres.
pub struct Sheet(pub Value);

pub fn point(pair: &Value) -> Point {
    Point::new(
        pair[0].as_f64().unwrap() / MM,
        pair[1].as_f64().unwrap() / MM,
    )
}

pub fn around(points: Vec<Point>) -> Rect {
    let dots = points.into_iter().map(|it| Rect::from_points(it, it));
    dots.reduce(|a, b| a.union(b)).expect("some points")
}

pub fn desk(model: &Gltf) -> Desk {
    let desk = Desk::new();
    desk.write("part.glb", model.glb());
    desk.write("bearing.glb", fixture("bearing"));
    desk
}

impl Sheet {
    pub fn of(desk: &Desk, line: &str) -> Self {
        let out = desk.ok(&format!("render {line} --format json -o -")).out;
        Self(serde_json::from_str(&out).unwrap())
    }

    pub fn all(&self, key: &str, layer: &str) -> Vec<&Value> {
        let items = self.0[key].as_array().unwrap().iter();
        items.filter(|item| item["layer"] == layer).collect()
    }

    /// The points of each stroke of a layer, and of one object unless that is empty.
    pub fn strokes(&self, layer: &str, object: &str) -> Vec<Vec<Point>> {
        let own = self.all("strokes", layer).into_iter();
        let own = own.filter(|it| object.is_empty() || it["object"] == object);
        own.map(|it| it["points"].as_array().unwrap().iter().map(point).collect())
            .collect()
    }

    pub fn bounds(&self, layer: &str, object: &str) -> Rect {
        around(self.strokes(layer, object).concat())
    }

    pub fn texts(&self, layer: &str) -> Vec<&str> {
        let labels = self.all("labels", layer).into_iter();
        labels
            .map(|label| label["text"].as_str().unwrap())
            .collect()
    }

    /// The outline of that size.
    pub fn view(&self, width: f64, height: f64) -> Rect {
        let mut outlines = self.strokes("silhouette", "").into_iter().map(around);
        let found = outlines.find(|it| near(it.width(), width) && near(it.height(), height));
        found.unwrap_or_else(|| panic!("no view is {width} by {height}"))
    }
}

pub fn near(a: f64, b: f64) -> bool {
    (a - b).abs() < 0.1
}

/// 120 wide, 40 high and 60 deep.
pub fn block() -> Gltf {
    let mut file = Gltf::new();
    file.object("block", &Shape::block([0.0; 3], [0.12, 0.04, 0.06]));
    file
}

pub fn turned(profile: &[[f32; 2]]) -> Shape {
    let rims: Vec<_> = profile
        .iter()
        .map(|&[r, y]| Rim::circle(r, y, 0.0))
        .collect();
    Shape::machined(&rims, 1, 4).scaled([0.001; 3])
}

pub fn tube(inner: f32, outer: f32, [bottom, top]: [f32; 2]) -> Shape {
    turned(&[
        [inner, bottom],
        [outer, bottom],
        [outer, top],
        [inner, top],
        [inner, bottom],
    ])
}
