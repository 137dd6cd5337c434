//! The sun for a scene that has no light: the one that best models the form from this view.

use glam::{DMat3, DVec3};

use super::axes::from_angles;
use crate::base::geom::triangle;
use crate::base::order::Extremes;
use crate::scene::Scene;

/// In degrees: from the viewer's azimuth, each with what it costs. The first is the draughtsman's light
/// from the upper left.
const ASIDE: [(f64, f64); 6] = [
    (-55.0, 0.0),
    (-42.0, 0.03),
    (-70.0, 0.03),
    (-30.0, 0.08),
    (55.0, 0.32),
    (40.0, 0.34),
];
const ELEVATION: f64 = 42.0;
/// Some of what is seen should be in shade, and not much.
const SHADED: [f64; 2] = [0.1, 0.3];
/// Light that grazes a surface blotches it. That is worst at the first cosine, and within the second of it.
const GRAZING: (f64, f64) = (0.08, 0.24);
const MOST_TRIANGLES: usize = 20_000;

/// The normals of some of a scene's triangles, each as long as its area.
#[derive(Default)]
pub(super) struct Slopes(Vec<DVec3>);

impl Slopes {
    pub fn of(scene: &Scene) -> Self {
        let (stride, mut passed, mut normals) =
            ((scene.triangles() / MOST_TRIANGLES) | 1, 0, Vec::new());
        for object in &scene.objects {
            let geometry = &object.mesh.geometry;
            for corners in geometry
                .triangles
                .iter()
                .skip((stride - passed % stride) % stride)
                .step_by(stride)
            {
                let placed = |it: u32| {
                    object
                        .to_world
                        .transform_vector3(geometry.positions[it as usize].as_dvec3())
                };
                normals.push(triangle::normal(corners.map(placed)));
            }
            passed += geometry.triangles.len();
        }
        normals.retain(|it| it.length().is_normal());
        Self(normals)
    }

    /// Its azimuth and elevation, for a camera with these axes. They are whole degrees, so that a note can
    /// give the very setting that repeats it.
    pub fn sun(&self, axes: DMat3, has_ground: bool) -> [f64; 2] {
        let azimuth = (-axes.x_axis.z).atan2(axes.x_axis.x).to_degrees().round();
        let from_below = axes.z_axis.y < -axes.y_axis.y.abs() && !has_ground;
        let elevation = if from_below { -ELEVATION } else { ELEVATION };
        let angles = |aside: f64| {
            [
                (azimuth + aside + 180.0).rem_euclid(360.0) - 180.0,
                elevation,
            ]
        };
        let cost = |&(aside, own): &(f64, f64)| {
            let (towards, mut sums) = (from_angles(angles(aside)).z_axis, DVec3::ZERO);
            for normal in &self.0 {
                let (seen, unit) = (normal.dot(axes.z_axis), normal.normalize());
                let facing = unit.dot(towards) * seen.signum();
                let grazing = (1.0 - ((facing - GRAZING.0) / (2.0 * GRAZING.1)).powi(2))
                    .max(0.0)
                    .powi(3);
                // A floor is lit alike by all of them.
                sums += DVec3::new(1.0, f64::from(facing < 0.0), grazing)
                    * seen.abs()
                    * (1.0 - unit.y.abs());
            }
            let [_, shaded, grazed] = (sums / sums.x.max(f64::MIN_POSITIVE)).to_array();
            own + grazed + 1.5 * (shaded - shaded.clamp(SHADED[0], SHADED[1])).abs()
        };
        angles(ASIDE.into_iter().least_by(cost).unwrap_or(ASIDE[0]).0)
    }
}
