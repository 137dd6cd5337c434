//! The parts list.

use kurbo::Rect;

use super::ink::{Ink, SMALL};
use crate::base::diagnostic::diagnostic;
use crate::base::geom::Point;
use crate::base::layer::Layer;
use crate::scene::{Item, Scene};

/// The widths of a row's number, quantity and name.
const FIELDS: [f64; 3] = [11.0, 10.0, 49.0];
const WIDTH: f64 = FIELDS[0] + FIELDS[1] + FIELDS[2];
const ROW: f64 = 6.0;
/// A long list shrinks to this share of its size, in steps, before it loses rows.
const SIZES: [f64; 4] = [1.0, 0.85, 0.7, 0.55];
/// The share of the sheet's width that it may take.
const WIDEST: f64 = 0.42;

pub(super) struct PartsList {
    parts: Vec<Item>,
    pub rect: Rect,
    /// In each column, without its heading.
    rows: usize,
    columns: usize,
    size: f64,
}

impl PartsList {
    /// At the lower right of `room`.
    pub fn new(scene: &Scene, room: Rect, mm: f64) -> Self {
        let parts = scene.items.clone();
        let shape = |size: f64| {
            let most_rows = (room.height() / (ROW * size * mm)) as usize;
            let most_columns = (WIDEST * room.width() / (WIDTH * size * mm)) as usize;
            let (most_rows, count) = (most_rows.max(2) - 1, parts.len().max(1));
            let columns = count.div_ceil(most_rows).min(most_columns.max(1));
            (size, count.div_ceil(columns).min(most_rows), columns)
        };
        let [larger @ .., least] = SIZES.map(shape);
        let holds_all = |&(_, rows, columns): &(f64, usize, usize)| rows * columns >= parts.len();
        let narrow = larger.into_iter().filter(holds_all).min_by_key(|it| it.2);
        let (size, rows, columns) = narrow.unwrap_or(least);
        let x0 = room.x1 - columns as f64 * WIDTH * size * mm;
        let y0 = room.y1 - (rows + 1) as f64 * ROW * size * mm;
        Self {
            parts,
            rect: Rect { x0, y0, ..room },
            rows,
            columns,
            size,
        }
    }

    pub fn draw(&self, ink: &mut Ink) {
        ink.layer = Layer::Balloon;
        let (rect, mm, height) = (self.rect, ink.mm * self.size, SMALL * self.size);
        ink.rect(rect);
        for row in 1..=self.rows {
            let y = rect.y0 + row as f64 * ROW * mm;
            ink.line((rect.x0, y), (rect.x1, y));
        }
        for (column, parts) in self.parts.chunks(self.rows).take(self.columns).enumerate() {
            let left = rect.x0 + column as f64 * WIDTH * mm;
            let edges = [0.0, FIELDS[0], FIELDS[0] + FIELDS[1]].map(|it| left + it * mm);
            for x in edges.into_iter().filter(|&x| x > rect.x0) {
                ink.line((x, rect.y0), (x, rect.y1));
            }
            let texts = |it: &Item| [it.number.to_string(), it.count.to_string(), it.name.clone()];
            let rows = parts.iter().map(texts);
            let heading = ["ITEM", "QTY", "PART"].map(str::to_owned);
            for (row, [number, count, name]) in [heading].into_iter().chain(rows).enumerate() {
                let y = rect.y0 + (row as f64 + 0.5) * ROW * mm;
                let at = |field: usize, x: f64| Point::new(edges[field] + x * mm, y);
                ink.text(&number, at(0, FIELDS[0] / 2.0), height);
                ink.text(&count, at(1, FIELDS[1] / 2.0), height);
                ink.text_within(&name, at(2, 1.5), height, (FIELDS[2] - 3.0) * mm);
            }
        }
        let (shown, all) = (self.rows * self.columns, self.parts.len());
        if shown < all {
            ink.notes.push(diagnostic!(Substituted:
                "the parts list has room for {shown} of the {all} parts; a larger " Size " holds more"
            ));
        }
    }
}
