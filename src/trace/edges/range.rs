//! Where a lamp's range ends: a sphere, which cuts each face's plane in a circle.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::from_bodies;
use crate::base::geom::Span;
use crate::base::geom::tolerance::{ON_RIM, RIM_SIDES};
use crate::base::layer::Layers;
use crate::visibility::{Batches, Body, Line, LineSide, ViewOrigin, World};

/// The angle of one side of the polygon that stands for a circle.
const STEP: f64 = TAU / RIM_SIDES as f64;

#[derive(Clone, Copy)]
pub(crate) struct LampRange {
    pub at: DVec3,
    pub radius: f64,
}

impl LampRange {
    /// The part of a segment that is in range.
    pub fn inside(&self, [a, b]: [DVec3; 2]) -> Option<Span> {
        let (along, radius) = (b - a, self.radius * (1.0 + ON_RIM));
        let nearest = (self.at - a).dot(along) / along.length_squared();
        let room = radius * radius - a.lerp(b, nearest).distance_squared(self.at);
        let half = (room / along.length_squared()).sqrt();
        Span::new(nearest - half, nearest + half)
            .overlap(Span::WHOLE)
            .filter(|_| room > 0.0)
    }

    /// The same, for a segment of a face with this normal towards the lamp. If it runs along the
    /// rim, its given side decides.
    pub fn on_face(
        &self,
        normal: DVec3,
        [a, b]: [DVec3; 2],
        side: LineSide,
        tolerance: f64,
    ) -> Option<Span> {
        let (centre, radius) = self.circle(a, normal)?;
        let inner = radius * (STEP / 2.0).cos() - tolerance;
        let on_rim = [a, a.midpoint(b), b]
            .iter()
            .all(|p| p.distance(centre) >= inner);
        let faces_out = LineSide::of(normal.cross(b - a).dot(centre - a)) != side;
        self.inside([a, b]).filter(|_| !(on_rim && faces_out))
    }

    /// The centre and radius of the circle in a plane.
    fn circle(&self, point: DVec3, normal: DVec3) -> Option<(DVec3, f64)> {
        let height = normal.dot(self.at - point);
        let room = self.radius * self.radius - height * height;
        (room > 0.0).then(|| (self.at - normal * height, room.sqrt()))
    }

    /// The rim on the faces whose lit side the eye sees, with the light on its left.
    pub fn rim(&self, world: &World, eye: &ViewOrigin, kinds: Layers) -> Batches<Line> {
        let lamp = ViewOrigin::point(self.at);
        let straddling = |body: &Body| {
            let (centre, half) = body.place.extent;
            ((centre.distance(self.at) - self.radius).abs() <= half.length()).then_some(())
        };
        from_bodies(world, straddling, |body, (), faces, lines| {
            for face in faces {
                let corners = body.corners(face);
                if corners.iter().any(|p| p.distance(self.at) > self.radius)
                    && let Some(normal) = world.lit_normal(body.face(face), eye, &lamp)
                {
                    let line = |ends| body.line(ends, [face; 2], kinds);
                    self.arcs(corners, normal, |ends| lines.push(line(ends)));
                }
            }
        })
    }

    fn arcs(&self, corners: [DVec3; 3], normal: DVec3, mut add: impl FnMut([DVec3; 2])) {
        let Some((centre, radius)) = self.circle(corners[0], normal) else {
            return;
        };
        let x = normal.any_orthonormal_vector();
        let y = normal.cross(x);
        let mut flat = corners.map(|p| DVec2::new((p - centre).dot(x), (p - centre).dot(y)));
        if (flat[1] - flat[0]).perp_dot(flat[2] - flat[0]) < 0.0 {
            flat.swap(1, 2);
        }
        // Only the sides that lie the way of the face, unless that is all round the centre.
        let [b, c] = [flat[0].angle_to(flat[1]), flat[0].angle_to(flat[2])];
        let (from, to) = (b.min(c).min(0.0), b.max(c).max(0.0));
        let turn = if to - from < PI { to - from } else { TAU };
        let first = ((flat[0].to_angle() + from) / STEP).floor();
        for step in 0..RIM_SIDES.min((turn / STEP) as usize + 2) {
            let ends =
                [0.0, 1.0].map(|k| DVec2::from_angle((first + step as f64 + k) * STEP) * radius);
            let within = (0..3).try_fold(Span::WHOLE, |span, k| {
                let heights = ends.map(|end| (flat[(k + 1) % 3] - flat[k]).perp_dot(end - flat[k]));
                span.overlap(Span::WHOLE.where_positive(heights)?)
            });
            if let Some(Span { from, to }) = within {
                let points = [from, to].map(|t| ends[0].lerp(ends[1], t));
                add(points.map(|p| centre + x * p.x + y * p.y));
            }
        }
    }
}
