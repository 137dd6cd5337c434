//! The places that a sheet shows enlarged.

use std::collections::HashSet;

use glam::DVec3;

use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::triangle;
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
        let (radius, mut seen, mut normals) = (
            radius * scene.file_to_world.x_axis.length(),
            HashSet::new(),
            Vec::new(),
        );
        for object in &scene.objects {
            let geometry = &object.mesh.geometry;
            for vertices in &geometry.triangles {
                let corners @ [a, b, c] = triangle::placed(
                    vertices.map(|it| geometry.positions[it as usize].into()),
                    &object.to_world,
                );
                if centre
                    .clamp(a.min(b).min(c), a.max(b).max(c))
                    .distance_squared(centre)
                    <= radius * radius
                {
                    let normal = triangle::normal(corners).normalize_or_zero();
                    normals.extend(
                        seen.insert((normal * 8.0).round().to_array().map(|it| it as i8))
                            .then_some(normal),
                    );
                }
            }
        }
        let size = DVec3::from(
            DVec3::AXES.map(|it| scene.range(it).map_or(0.0, |[least, most]| most - least)),
        )
        .length();
        if !(FINEST * size..=size).contains(&radius) {
            let [least, most] =
                [FINEST * size, size].map(|it| (it / scene.file_to_world.x_axis.length()) as f32);
            return Err(
                diagnostic!(Unsuited: Detail " needs a radius from {least} to {most} for this model"),
            );
        }
        // A point in a bore, or over a face, is a fair way to name a place in a view.
        let outside = DVec3::AXES.iter().filter(|&&way| {
            let [least, most] = scene.range(way).unwrap_or_default();
            !(least - radius..=most + radius).contains(&centre.dot(way))
        });
        if outside.count() > 0 {
            let to_file = scene.file_to_world.inverse();
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let [least, most] = scene
                    .range(to_file.matrix3.row(axis))
                    .unwrap_or_default()
                    .map(|it| (it + to_file.translation[axis]) as f32 + 0.0);
                format!("{least} to {most}")
            });
            return Err(diagnostic!(Unsuited:
                Detail " at {x},{y},{z} misses the model: x runs from {xs}, y from {ys} and z from {zs}"
            ));
        }
        Ok(Self {
            centre,
            radius,
            normals,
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
