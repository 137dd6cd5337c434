//! Reads the DXF that a run writes.

use kurbo::Rect;

use crate::cli::support::Desk;

/// The group codes and values of one entity.
pub struct Entity(Vec<[String; 2]>);

impl Entity {
    pub fn all(&self, code: &'static str) -> impl Iterator<Item = &str> {
        let own = self.0.iter().filter(move |tag| tag[0] == code);
        own.map(|tag| &*tag[1])
    }

    pub fn get(&self, code: &'static str) -> &str {
        self.all(code).next().unwrap_or_default()
    }

    pub fn number(&self, code: &'static str) -> f64 {
        self.get(code).parse().unwrap()
    }

    /// Of a circle, or of the vertices of a line.
    pub fn bounds(&self) -> Rect {
        if self.get("0") == "CIRCLE" {
            let [x, y, radius] = ["10", "20", "40"].map(|code| self.number(code));
            return Rect::new(x, y, x, y).inset(radius);
        }
        let [xs, ys] = ["10", "20"].map(|code| self.all(code).map(|it| it.parse().unwrap()));
        let corners = xs.zip(ys).map(|(x, y)| Rect::new(x, y, x, y));
        corners.reduce(|a, b| a.union(b)).unwrap()
    }
}

/// The records of the tables too.
pub fn entities(desk: &Desk, flags: &str) -> Vec<Entity> {
    let dxf = desk.ok(&format!("render {flags} --format dxf -o -")).out;
    let lines: Vec<String> = dxf.lines().map(|it| it.trim().to_owned()).collect();
    let records = lines.as_chunks().0.chunk_by(|_, [code, _]| code != "0");
    records.map(|tags| Entity(tags.to_vec())).collect()
}

pub fn of<'e>(entities: &'e [Entity], kind: &str, layer: &str) -> Vec<&'e Entity> {
    let is_meant = |it: &&Entity| it.get("0") == kind && it.get("8") == layer;
    entities.iter().filter(is_meant).collect()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 0.005, "{found} for {expected}");
}
