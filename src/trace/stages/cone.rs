//! The cone of a spot light.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::base::geom::Span;
use crate::base::geom::tolerance::{ON_RIM, RIM_SIDES as SIDES};
use crate::visibility::LineSide;

pub(super) struct Cone {
    at: DVec3,
    axis: DVec3,
    /// The cosine of the widest cone inside the pyramid.
    inner: f64,
    edges: Vec<DVec3>,
    /// The inward normal of each side.
    walls: Vec<DVec3>,
}

impl Cone {
    pub fn new(at: DVec3, axis: DVec3, half_angle: f64) -> Self {
        let (x, y) = axis.any_orthonormal_pair();
        let edge = |k: usize| {
            let (sin, cos) = (k as f64 * TAU / SIDES as f64).sin_cos();
            axis * half_angle.cos() + (x * cos + y * sin) * half_angle.sin()
        };
        let edges: Vec<DVec3> = (0..SIDES).map(edge).collect();
        let walls = (0..SIDES)
            .map(|k| edges[k].cross(edges[(k + 1) % SIDES]).normalize_or_zero())
            .collect();
        let inner = (edges[0] + edges[1]).normalize_or_zero().dot(axis) + ON_RIM;
        Self {
            at,
            axis,
            inner,
            edges,
            walls,
        }
    }

    /// The rim, at some distance from the light.
    pub fn rim(&self, distance: f64) -> impl Iterator<Item = [DVec3; 2]> {
        (0..SIDES).map(move |k| [k, (k + 1) % SIDES].map(|k| self.at + self.edges[k] * distance))
    }

    /// The part of a segment that is inside. If it runs along the rim, its given side, as the light
    /// sees it, decides.
    pub fn inside(&self, ends: [DVec3; 2], side: LineSide) -> Option<Span> {
        let rays = ends.map(|end| end - self.at);
        let lengths = rays.map(DVec3::length);
        if (0..2).all(|k| rays[k].dot(self.axis) > self.inner * lengths[k]) {
            return Some(Span::WHOLE);
        }
        // Every sixteenth side first, which turns most of what is outside away at once.
        let order = (0..16).flat_map(|start| self.walls.iter().skip(start).step_by(16));
        let mut inside = Span::WHOLE;
        for wall in order {
            let heights = rays.map(|ray| wall.dot(ray));
            if (0..2).all(|k| heights[k].abs() <= ON_RIM * lengths[k]) {
                let left = rays[1].cross(rays[0]);
                if LineSide::of(left.dot(*wall)) != side {
                    return None;
                }
            } else {
                inside = inside.overlap(Span::WHOLE.where_positive(heights)?)?;
            }
        }
        Some(inside)
    }
}
