//! The places that a sheet shows enlarged.

use std::collections::HashSet;

use glam::DVec3;

use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::{Extent, triangle};
use crate::scene::Scene;

/// The least radius, as a share of the model's size.
const FINEST: f64 = 1e-4;

/// A ball in the world.
#[derive(Clone)]
pub(super) struct Detail {
    pub centre: DVec3,
    pub radius: f64,
    /// Of the facets that reach into it, each direction once.
    normals: Vec<DVec3>,
}

impl Detail {
    pub fn new(scene: &Scene, [x, y, z, radius]: [f64; 4]) -> Result<Self, Diagnostic> {
        let centre = scene.file_to_world.transform_point3(DVec3::new(x, y, z));
        let unit = scene.file_to_world.x_axis.length();
        let radius = radius * unit;
        let ranges = DVec3::AXES.map(|it| scene.range(it).unwrap_or_default());
        let Extent { least, most } = Extent::of_ranges(ranges);
        let size = least.distance(most);
        if !(FINEST * size..=size).contains(&radius) {
            let [least, most] = [FINEST * size, size].map(|it| (it / unit) as f32);
            return Err(
                diagnostic!(Unsuited: Detail " needs a radius from {least} to {most} for this model"),
            );
        }
        // A point in a bore, or over a face, is a fair way to name a place in a view.
        if centre.clamp(least - radius, most + radius) != centre {
            let to_file = scene.file_to_world.inverse();
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let range = scene.range(to_file.matrix3.row(axis)).unwrap_or_default();
                let [least, most] = range.map(|it| (it + to_file.translation[axis]) as f32 + 0.0);
                format!("{least} to {most}")
            });
            return Err(diagnostic!(Unsuited:
                Detail " at {x},{y},{z} misses the model: x runs from {xs}, y from {ys} and z from {zs}"
            ));
        }
        Ok(Self {
            centre,
            radius,
            normals: normals_within(scene, centre, radius),
        })
    }

    /// How much a view along this way tells of it: how many of its walls that sees edge-on.
    pub fn outlines(&self, back: DVec3) -> usize {
        self.normals
            .iter()
            .filter(|it| it.dot(back).abs() < 0.05)
            .count()
    }
}

fn normals_within(scene: &Scene, centre: DVec3, radius: f64) -> Vec<DVec3> {
    let (mut seen, mut normals) = (HashSet::new(), Vec::new());
    for object in &scene.objects {
        let geometry = &object.mesh.geometry;
        for index in 0..geometry.triangles.len() as u32 {
            let corners @ [a, b, c] = geometry
                .corners(index)
                .map(|it| object.to_world.transform_point3(it));
            let nearest = centre.clamp(a.min(b).min(c), a.max(b).max(c));
            if nearest.distance_squared(centre) <= radius * radius {
                let normal = triangle::normal(corners).normalize_or_zero();
                let is_new = seen.insert((normal * 8.0).round().to_array().map(|it| it as i8));
                normals.extend(is_new.then_some(normal));
            }
        }
    }
    normals
}
