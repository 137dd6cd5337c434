//! Finds the sides of polylines that pass near a point.

use kurbo::Rect;
use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree};

use super::{Point, polyline};
use crate::base::order::Extremes;

pub(crate) struct Nearby(RTree<GeomWithData<Line<[f64; 2]>, [u32; 2]>>);

/// A point of a line, on the side that starts at its point number `side`.
#[derive(Clone, Copy)]
pub(crate) struct Foot {
    pub line: usize,
    pub side: usize,
    pub at: Point,
}

impl Nearby {
    /// Each line is its points, and whether it is closed.
    pub fn new<'p>(lines: impl Iterator<Item = (&'p [Point], bool)>) -> Self {
        let mut all = Vec::new();
        for (line, (points, closed)) in (0..).zip(lines) {
            let sides = (0..).zip(polyline::sides(points, closed));
            all.extend(sides.filter(|(_, [a, b])| a != b).map(|(side, [a, b])| {
                GeomWithData::new(Line::new([a.x, a.y], [b.x, b.y]), [line, side])
            }));
        }
        Self(RTree::bulk_load(all))
    }

    /// The nearest point of each side that comes within reach.
    pub fn feet(&self, point: Point, reach: f64) -> impl Iterator<Item = Foot> {
        let place = [point.x, point.y];
        let near = self.0.locate_within_distance(place, reach * reach);
        near.map(move |side| {
            let [x, y] = side.geom().nearest_point(&place);
            Foot {
                line: side.data[0] as usize,
                side: side.data[1] as usize,
                at: Point::new(x, y),
            }
        })
    }

    pub fn reaches(&self, point: Point, reach: f64) -> bool {
        reach > 0.0 && self.feet(point, reach).next().is_some()
    }

    pub fn nearest(&self, point: Point, reach: f64) -> Option<Foot> {
        let feet = self.feet(point, reach);
        feet.least_by(|it| it.at.distance_squared(point))
    }

    /// Where the sides start that may pass through a box.
    pub fn corners(&self, Rect { x0, y0, x1, y1 }: Rect) -> impl Iterator<Item = Point> {
        let near = (self.0).locate_in_envelope_intersecting(AABB::from_corners([x0, y0], [x1, y1]));
        near.map(|side| Point::new(side.geom().from[0], side.geom().from[1]))
    }
}
