//! The frame and the title block.

use kurbo::{Rect, Size, Vec2};

use super::ink::{CLOSE, Ink, LARGE, NORMAL};
use super::{Projection, Sheet};
use crate::base::geom::Point;
use crate::base::layer::Layer;
use crate::draw::sheet::scale::{PIXELS_PER_METRE, worded};

/// The widths of the title, the scale, the unit and the symbol.
const FIELDS: [f64; 4] = [70.0, 24.0, 16.0, 28.0];
pub(super) const BLOCK: Size = Size::new(FIELDS[0] + FIELDS[1] + FIELDS[2] + FIELDS[3], 16.0);
const HEADING: f64 = 1.8;
const INDENT: f64 = 2.0;

/// `focal` is the views' pixels to the metre, if they are to scale.
pub(super) fn draw(ink: &mut Ink, sheet: &Sheet, block: Rect, focal: Option<f64>) {
    let mm = ink.mm;
    ink.layer = Layer::Frame;
    // Three strokes of the layer's thin pen make ISO 5457's line of 0.7 mm.
    for aside in [-CLOSE * mm, 0.0, CLOSE * mm] {
        ink.rect(sheet.border.inset(aside));
        let (x, y) = (block.x0 + aside, block.y0 + aside);
        ink.path(&[(x, block.y1), (x, y), (block.x1, y)].map(Point::from));
    }

    let scale = focal.map_or("NTS".to_owned(), |it| worded(it / PIXELS_PER_METRE));
    let fields = [
        ("TITLE", &*sheet.title, LARGE),
        ("SCALE", &scale, NORMAL),
        ("UNIT", "mm", NORMAL),
        ("PROJECTION", "", NORMAL),
    ];
    let (mut x, top, y) = (block.x0, block.y0 + 2.7 * mm, block.y0 + 10.0 * mm);
    for ((heading, text, height), width) in fields.into_iter().zip(FIELDS) {
        if x > block.x0 {
            ink.line((x, block.y0), (x, block.y1));
        }
        let (start, room) = (x + INDENT * mm, (width - 2.0 * INDENT) * mm);
        ink.text_within(heading, Point::new(start, top), HEADING, room);
        ink.text_within(text, Point::new(start, y), height, room);
        x += width * mm;
    }
    let middle = Point::new(x - FIELDS[3] / 2.0 * mm, y);
    symbol(ink, middle, sheet.projection);
}

/// ISO 5456's truncated cone, and the view of its small end: beside that end in third angle, and
/// beyond the large one in first.
fn symbol(ink: &mut Ink, middle: Point, projection: Projection) {
    const RADIUS: f64 = 3.5;
    let mm = ink.mm;
    let at = |x: f64, y: f64| middle + Vec2::new(x, y) * mm;
    let (cone, end) = match projection {
        Projection::Third => (5.0, -5.0),
        Projection::First => (-5.0, 5.0),
    };
    let corners = [(-1.0, -0.5), (1.0, -1.0), (1.0, 1.0), (-1.0, 0.5)];
    ink.ring(&corners.map(|(x, y)| at(cone + x * RADIUS, y * RADIUS)));
    ink.circle(at(end, 0.0), RADIUS);
    ink.circle(at(end, 0.0), RADIUS / 2.0);
    for (from, to) in [(-10.0, -0.8), (-0.15, 0.15), (0.8, 10.0)] {
        ink.line(at(from, 0.0), at(to, 0.0));
    }
    ink.line(at(end, -RADIUS - 1.0), at(end, RADIUS + 1.0));
}
