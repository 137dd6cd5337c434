//! Numbers the parts, on leaders that do not cross.
//!
//! The balloons stand on a convex ring round the view. Two leaders that cross are longer than the two
//! with their balloons swapped, so swapping until nothing gets shorter leaves no crossing.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use kurbo::Vec2;

use super::Sheet;
use super::ink::{Ink, NORMAL};
use crate::base::diagnostic::diagnostic;
use crate::base::geom::tolerance::SAME_PLACE;
use crate::base::geom::{Point, polyline};
use crate::base::layer::Layer;
use crate::base::order::{Extremes, sort_by_value};
use crate::scene::Scene;
use crate::trace::{Spot, Tracing};

const RADIUS: f64 = 4.0;
/// From the view to the balloons' centres.
const OFFSET: f64 = 11.0;
pub(crate) const REACH: f64 = OFFSET + RADIUS;
/// In radii: from one place on the ring to the next, if there is room and at the least.
const PITCH: [f64; 2] = [3.0, 2.25];
/// In a crowd, balloons shrink to this share of their size before any is left out.
const SMALLEST: f64 = 0.55;
const DOT: f64 = 0.45;
const RING_SIDES: usize = 72;

impl Sheet {
    /// One for each part that shows in this tracing of the scene, outside the ink's strokes from the
    /// `first` on.
    pub fn balloons(&self, ink: &mut Ink, scene: &Scene, tracing: &Tracing, first: usize) {
        if self.parts.is_none() {
            return;
        }
        // Glass has no area, and is pointed at by its outline.
        let outlines = tracing.strokes.iter().filter(|it| !it.layer.is_whole());
        let on_outlines = outlines.filter_map(|stroke| {
            Some(Spot {
                object: stroke.object?,
                at: stroke.points[0],
                clearance: 0.0,
            })
        });
        let mut best = BTreeMap::new();
        for spot in tracing.spots.iter().copied().chain(on_outlines) {
            if let Some(item) = scene.objects[spot.object as usize].item {
                let known = best
                    .entry(scene.items[item as usize].number)
                    .or_insert(spot);
                if spot.clearance > known.clearance {
                    *known = spot;
                }
            }
        }
        let mut spots: Vec<(u32, Spot)> = best.into_iter().collect();
        if spots.is_empty() {
            return;
        }

        let strokes = tracing.strokes.iter().chain(&ink.strokes[first..]);
        let drawn = strokes.flat_map(|stroke| &stroke.points);
        let pointed_at = spots.iter().map(|it| it.1.at);
        let ring = ring(drawn.copied().chain(pointed_at), OFFSET * self.mm);
        let length = polyline::length(&ring, true) / self.mm;
        let size = (length / spots.len() as f64 / (PITCH[0] * RADIUS)).clamp(SMALLEST, 1.0);
        let places = places(&ring, PITCH[1] * RADIUS * size * self.mm);
        if places.len() < spots.len() {
            let (shown, all) = (places.len(), spots.len());
            ink.notes.push(diagnostic!(Substituted:
                "there is room for {shown} of the {all} balloons; a larger " Size " holds more"
            ));
            sort_by_value(&mut spots, |it| -it.1.clearance);
            spots.truncate(shown);
        }

        ink.layer = Layer::Balloon;
        let points: Vec<Point> = spots.iter().map(|it| it.1.at).collect();
        for ((number, Spot { at, .. }), place) in spots.into_iter().zip(assign(&points, &places)) {
            let (centre, number) = (places[place], number.to_string());
            let fitting = 1.5 * RADIUS * self.mm / ink.width(&number, 1.0);
            ink.circle(centre, RADIUS * size);
            ink.text(&number, centre, NORMAL.min(fitting) * size);
            let rim = centre + (at - centre).normalize() * RADIUS * size * self.mm;
            ink.line(rim, at);
            ink.dot(at, DOT);
        }
    }
}

/// A convex ring that keeps about `offset` clear of the points.
fn ring(points: impl Iterator<Item = Point> + Clone, offset: f64) -> Vec<Point> {
    let corner = |k: usize| {
        let way = Vec2::from_angle(TAU * k as f64 / RING_SIDES as f64);
        let farthest = points.clone().most_by(|point| point.to_vec2().dot(way));
        farthest.map(|point| point + way * offset)
    };
    (0..RING_SIDES).filter_map(corner).collect()
}

/// Evenly spread along a ring, and no closer than `pitch`.
fn places(ring: &[Point], pitch: f64) -> Vec<Point> {
    let length = polyline::length(ring, true);
    let count = (length / pitch).floor();
    let (mut places, mut passed) = (Vec::new(), 0.0);
    for [a, b] in polyline::sides(ring, true) {
        let next = |places: &[Point]| places.len() as f64 * length / count;
        while places.len() < count as usize && next(&places) < passed + a.distance(b) {
            places.push(a.lerp(b, (next(&places) - passed) / a.distance(b)));
        }
        passed += a.distance(b);
    }
    places
}

/// A place for each point, of which there are at least as many.
fn assign(points: &[Point], places: &[Point]) -> Vec<usize> {
    // Those past the points are free.
    let mut taken: Vec<usize> = (0..places.len()).collect();
    let length =
        |k: usize, place: usize| points.get(k).map_or(0.0, |it| it.distance(places[place]));
    loop {
        let mut is_settled = true;
        for one in 0..points.len() {
            let gain = |other: usize| {
                let now = length(one, taken[one]) + length(other, taken[other]);
                now - length(one, taken[other]) - length(other, taken[one])
            };
            let best = (0..places.len()).most_by(|&other| gain(other));
            if let Some(other) = best.filter(|&other| gain(other) > SAME_PLACE) {
                taken.swap(one, other);
                is_settled = false;
            }
        }
        if is_settled {
            taken.truncate(points.len());
            return taken;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(256))]

        #[test]
        fn no_two_leaders_cross(points in prop::collection::vec((0.0..300.0, 0.0..200.0), 1..40)) {
            let points: Vec<Point> = points.into_iter().map(Point::from).collect();
            let places = places(&ring(points.iter().copied(), 100.0), 15.0);
            let ends = assign(&points, &places).into_iter().map(|place| places[place]);
            let leaders: Vec<_> = points.iter().copied().zip(ends).collect();
            let parts = |(a, b): (Point, Point), (c, d): (Point, Point)| {
                (b - a).cross(c - a) * (b - a).cross(d - a) < 0.0
            };
            for (k, &one) in leaders.iter().enumerate() {
                for &other in &leaders[..k] {
                    prop_assert!(one.1 != other.1 && !(parts(one, other) && parts(other, one)));
                }
            }
        }
    }
}
