//! The rings between material and waste, and how wide the waste is between them.
//!
//! Each ring has the waste on the side that `turn_90` points to.

use kurbo::Vec2;

use super::Point;
use super::nearby::{Foot, Nearby};
use super::tolerance::{COINCIDENT, FLUSH};
use crate::base::order::Extremes;

pub(super) struct Walls {
    pub rings: Vec<Vec<Point>>,
    pub near: Nearby,
}

/// A narrow place in the waste.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Narrow {
    pub kind: Waste,
    pub at: Point,
    pub width: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Waste {
    Hole,
    /// Between two stretches of one ring.
    Slot,
    /// Between two rings.
    Gap,
}

impl Walls {
    pub fn new(rings: Vec<Vec<Point>>) -> Self {
        let near = Nearby::new(rings.iter().map(|it| (&it[..], true)));
        Self { rings, near }
    }

    /// The places along a ring where the waste is narrower than `most`, and gets no narrower to either
    /// side. A notch has none, since it narrows all the way to its tip.
    pub fn necks(&self, ring: usize, most: f64) -> impl Iterator<Item = Narrow> {
        let points = &self.rings[ring];
        let neck = move |(corner, &from): (usize, &Point)| {
            let width = |foot: &Foot| foot.at.distance(from);
            let is_across = |foot: &Foot| {
                let across = foot.at - from;
                // Any nearer, two rings touch, and the walls of one have closed, as at a cusp.
                match width(foot) < COINCIDENT {
                    true => foot.line != ring,
                    false => self.faces(ring, corner, across) && self.side_faces(foot, -across),
                }
            };
            let foot = self
                .near
                .feet(from, most)
                .filter(is_across)
                .least_by(width)?;
            Some(Narrow {
                kind: if foot.line == ring {
                    Waste::Slot
                } else {
                    Waste::Gap
                },
                at: from.midpoint(foot.at),
                width: width(&foot),
            })
        };
        // Of two walls, one has a corner that juts out where they are nearest.
        let juts = move |&(corner, _): &(usize, &Point)| {
            let [back, on] = self.arms(ring, corner);
            back.cross(on) >= 0.0
        };
        points.iter().enumerate().filter(juts).filter_map(neck)
    }

    /// The directions from a corner to those before and after it.
    fn arms(&self, ring: usize, corner: usize) -> [Vec2; 2] {
        let (points, count) = (&self.rings[ring], self.rings[ring].len());
        [count - 1, 1]
            .map(|by| (points[(corner + by) % count] - points[corner % count]).normalize())
    }

    /// Whether a corner has waste this way, and its ring leads no farther that way.
    fn faces(&self, ring: usize, corner: usize, way: Vec2) -> bool {
        let ([back, on], way) = (self.arms(ring, corner), way.normalize());
        back.dot(way).max(on.dot(way)) <= FLUSH && (on - back).cross(way) > 0.0
    }

    fn side_faces(
        &self,
        &Foot {
            line: ring,
            side,
            at,
        }: &Foot,
        way: Vec2,
    ) -> bool {
        let points = &self.rings[ring];
        let is_foot = |&corner: &usize| points[corner % points.len()] == at;
        match [side, side + 1].into_iter().find(is_foot) {
            Some(corner) => self.faces(ring, corner, way),
            None => self.arms(ring, side)[1].cross(way) > 0.0,
        }
    }
}
