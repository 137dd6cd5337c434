//! Marks on one view what another shows enlarged (ISO 128-3).

use std::f64::consts::TAU;

use kurbo::{Circle, Rect, Size, Vec2};

use super::Room;
use super::ink::{Ink, LARGE};
use crate::base::layer::Layer;

impl Ink {
    /// Rings a detail, or the place that it shows.
    pub fn rim(&mut self, circle: Circle) {
        self.layer = Layer::CuttingPlane;
        self.broken_circle(circle.center, circle.radius);
    }

    /// Letters such a place, as near its ring as there is room, and on a leader if that is far.
    pub(super) fn name_place(&mut self, room: &mut Room, circle: Circle, letter: char) {
        self.layer = Layer::CuttingPlane;
        room.update(self);
        let (text, mm) = (letter.to_string(), self.mm);
        let size = Size::new(self.width(&text, LARGE), LARGE * mm);
        let ways = [14, 10, 2, 6, 13, 11, 15, 9, 1, 7, 3, 5]
            .map(|k| Vec2::from_angle(TAU * f64::from(k) / 16.0));
        let at = |way: Vec2, out: f64| circle.center + way * (circle.radius + out * mm);
        let mut places = (0..50).flat_map(|k| ways.map(|way| (way, LARGE + 1.5 * f64::from(k))));
        let is_free = |&(way, out): &(Vec2, f64)| {
            room.is_free(Rect::from_center_size(at(way, out), size).inset(mm))
                && !room.crosses_label(&[at(way, 0.0), at(way, out)])
        };
        let (way, out) = places.find(is_free).unwrap_or((ways[0], LARGE));
        if out > 1.5 * LARGE {
            self.line(at(way, 0.0), at(way, out - 0.8 * LARGE));
        }
        self.text(&text, at(way, out), LARGE);
    }
}
