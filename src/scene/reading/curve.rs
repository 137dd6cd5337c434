//! The curve that an edge of a fitted face stands for, and how far such faces reach.

use glam::DVec3;

use super::read::Read;
use super::shape::{Kind, Shape};
use crate::base::geom::triangle;
use crate::base::parallel;
use crate::scene::surface::Edge;

/// The sine of the angle below which two faces no longer fix the curve along which they meet.
const SHALLOW: f64 = 0.1;
/// A curve that bulges by less than this share of its length is level.
const LEVEL: f64 = 1e-4;

pub(crate) struct Curve<'m> {
    ends: [DVec3; 2],
    along: &'m Shape,
    /// One that cuts it.
    across: Option<&'m Shape>,
}

impl Curve<'_> {
    pub fn at(&self, t: f64) -> DVec3 {
        let start = self.along.between(self.ends, t);
        let Some(across) = self.across else {
            return start;
        };
        // Newton's method, on both at once.
        let met = (0..3).fold(start, |point, _| {
            let [(a, up), (b, out)] = [self.along, across].map(|shape| {
                let place = shape.place(point);
                (place.height, shape.normal(&place))
            });
            let cosine = up.dot(out);
            point - (up * (a - b * cosine) + out * (b - a * cosine)) / (1.0 - cosine * cosine)
        });
        if met.distance(start) < self.ends[0].distance(self.ends[1]) / 4.0 {
            met
        } else {
            start
        }
    }

    /// The greatest of `way · point` on it, by golden sections.
    fn reach(&self, way: DVec3) -> f64 {
        // One that does not bulge that way, as the rim of each hole in a plate, gets no farther than its ends.
        let ([a, b], middle) = (self.ends, self.at(0.5));
        if (middle - a.midpoint(b)).dot(way) < LEVEL * a.distance(b) * way.length() {
            return middle.dot(way);
        }
        let (mut from, mut to) = (0.0, 1.0);
        for _ in 0..16 {
            let inner = [0.382, 0.618].map(|share| from + (to - from) * share);
            let [near, far] = inner.map(|t| self.at(t).dot(way));
            (from, to) = if near > far {
                (from, inner[1])
            } else {
                (inner[0], to)
            };
        }
        self.at((from + to) / 2.0).dot(way)
    }
}

impl<'m> Read<'m> {
    /// From the start of a side to its end, where fitted faces settle that.
    pub fn curve(&self, edge: Edge) -> Option<Curve<'m>> {
        let (facets, beyond) = (&self.facets, self.facets.beyond(edge));
        let shape = |facet: u32| {
            let face = self.face(facet);
            face.shape
                .as_ref()
                .filter(|_| face.is_plane() || self.is_fitted(facet))
        };
        let (ends, shapes) = (facets.ends(edge), [edge.face(), beyond].map(shape));
        let is_on_grid =
            |shape: &Shape| shape.is_along_grid(ends, 2.0 * facets.precision.tolerance);
        let round = shapes
            .into_iter()
            .flatten()
            .filter(|it| it.kind != Kind::Plane);
        let along = round.min_by_key(|it| (!is_on_grid(it), it.kind))?;
        let mut curve = Curve {
            ends,
            along,
            across: None,
        };
        match shapes {
            [Some(a), Some(b)] if beyond != edge.face() => {
                let sine = |end: DVec3| {
                    a.normal(&a.place(end))
                        .cross(b.normal(&b.place(end)))
                        .length()
                };
                let is_cut = ends.iter().all(|&end| sine(end) > SHALLOW);
                curve.across = is_cut.then_some(if std::ptr::eq(a, along) { b } else { a });
                Some(curve)
            }
            _ => is_on_grid(along).then_some(curve),
        }
    }

    /// The greatest of `way · point` over the round faces, or else `top`, which is that of the vertices.
    pub fn reach(&self, way: DVec3, top: f64) -> f64 {
        let (facets, length) = (&self.facets, way.length());
        let of_facet = |facet: usize| {
            let (facet, face) = (
                facet as u32,
                self.faces().get(self.reading.numbers[facet] as usize)?,
            );
            let (shape, corners) = (
                face.shape.as_ref().filter(|_| self.is_round(face))?,
                facets.corners(facet),
            );
            let room = 2.0 * face.sag * length;
            if corners.iter().all(|it| it.dot(way) + room <= top) || !self.is_fitted(facet) {
                return None;
            }
            let peak = shape.origin
                + shape.place(shape.origin + way).outward * shape.radius
                + way * (shape.tube / length);
            let under = triangle::crossing(corners, peak, way)
                .filter(|it| it.0.abs() * length * length <= room);
            let peak = under
                .filter(|_| !shape.kind.is_ruled())
                .map(|_| peak.dot(way));
            let sides = Edge::all(facet)
                .into_iter()
                .filter_map(|it| Some(self.curve(it)?.reach(way)));
            sides.chain(peak).reduce(f64::max)
        };
        let count = if self.faces().iter().any(|it| self.is_round(it)) {
            facets.normals.len()
        } else {
            0
        };
        parallel::gather(count, super::facets::BATCH, of_facet)
            .into_iter()
            .fold(top, f64::max)
    }
}
