//! Lines on the page whose sides are straight or arcs, as a DXF's polylines are.

use std::collections::HashMap;
use std::f64::consts::FRAC_PI_4;

use kurbo::Vec2;

use super::arcs::{Arc, Circles, arcs_and_lines, restart, turn, unrolled};
use super::tolerance::CUT_SAG;
use super::{Point, polyline};
use crate::base::order::Extremes;

/// A whole circle ends where it starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub from: Point,
    pub to: Point,
    pub arc: Option<Arc>,
}

impl Side {
    /// The *bulge* is the tangent of a quarter of its sweep.
    pub fn bulging(from: Point, to: Point, bulge: f64) -> Self {
        let arc = (bulge != 0.0).then(|| {
            let centre = from.midpoint(to) + (to - from).turn_90() * (bulge.recip() - bulge) / 4.0;
            Arc {
                centre,
                radius: centre.distance(from),
                sweep: 4.0 * bulge.atan(),
            }
        });
        Self { from, to, arc }
    }

    pub fn bulge(&self) -> f64 {
        self.arc.map_or(0.0, |arc| (arc.sweep / 4.0).tan())
    }

    /// The point of its line or circle that is nearest to another, and which way it runs there.
    pub fn abreast(&self, point: Point) -> (Point, Vec2) {
        let Some(arc) = self.arc else {
            let way = (self.to - self.from).normalize();
            return (self.from + way * way.dot(point - self.from), way);
        };
        let out = (point - arc.centre).normalize();
        let way = out.turn_90() * arc.sweep.signum();
        (arc.centre + out * arc.radius, way)
    }

    /// With its ends moved along it, each by less than a half turn.
    pub fn between(&self, from: Point, to: Point) -> Self {
        let arc = self.arc.map(|arc| {
            let turn = |a: Point, b: Point| turn(a - arc.centre, b - arc.centre);
            let sweep = turn(from, self.from) + arc.sweep + turn(self.to, to);
            Arc { sweep, ..arc }
        });
        Self { from, to, arc }
    }

    /// Where each of so many equal steps along it starts.
    pub fn steps(self, count: usize) -> impl Iterator<Item = Point> {
        (0..count).map(move |k| match self.arc {
            Some(arc) if k > 0 => {
                let angle = (self.from - arc.centre).atan2() + arc.sweep * k as f64 / count as f64;
                arc.centre + Vec2::from_angle(angle) * arc.radius
            }
            _ => self.from.lerp(self.to, k as f64 / count as f64),
        })
    }
}

/// The points of a line within [`CUT_SAG`] of these sides, less the last.
pub(crate) fn flattened(sides: &[Side]) -> Vec<Point> {
    let count = |arc: Arc| {
        let step = (8.0 * CUT_SAG / arc.radius).sqrt().min(FRAC_PI_4);
        (arc.sweep.abs() / step).ceil() as usize
    };
    let steps = |side: &Side| side.steps(side.arc.map_or(1, count));
    sides.iter().flat_map(steps).collect()
}

/// The sides that a polyline stands for. A whole circle comes in parts.
pub(crate) fn sides_of(points: &[Point], closed: bool, circles: &Circles) -> Vec<Side> {
    let mut points = unrolled(points, closed);
    let mut pieces = arcs_and_lines(&points, circles);
    // A loop may start inside an arc, whose last few steps are then too few to be found.
    let arc = pieces.iter().find(|(_, arc)| arc.is_some());
    if let Some(&(end, _)) = arc.filter(|it| closed && it.0 + 1 < points.len()) {
        restart(&mut points, end);
        pieces = arcs_and_lines(&points, circles);
    }
    let mut start = 0;
    let side = |(end, arc): (usize, Option<Arc>)| Side {
        from: points[std::mem::replace(&mut start, end)],
        to: points[end],
        arc,
    };
    pieces.into_iter().map(side).collect()
}

/// Loops whose sides are known, and so need not be fitted to their points. None crosses another, so
/// each is told by its box, wherever it has been made to start.
#[derive(Default)]
pub(crate) struct Loops(HashMap<(usize, [u64; 4]), Vec<Side>>);

impl Loops {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives its points.
    pub fn add(&mut self, sides: Vec<Side>) -> Vec<Point> {
        let points = flattened(&sides);
        self.0.insert(Self::key(&points), sides);
        points
    }

    /// From the corner that is nearest to the first point.
    pub fn sides(&self, points: &[Point], closed: bool) -> Option<Vec<Side>> {
        let key = (closed && !self.is_empty()).then(|| Self::key(points))?;
        let mut sides = self.0.get(&key)?.clone();
        let first = (0..sides.len()).least_by(|&k| sides[k].from.distance(points[0]))?;
        sides.rotate_left(first);
        Some(sides)
    }

    fn key(points: &[Point]) -> (usize, [u64; 4]) {
        let kurbo::Rect { x0, y0, x1, y1 } = polyline::bounds(points);
        (points.len(), [x0, y0, x1, y1].map(f64::to_bits))
    }
}
