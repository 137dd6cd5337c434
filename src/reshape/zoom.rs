//! How large each mesh gets on the page.

use std::collections::HashMap;

use glam::{DVec3, Vec3A};

use super::meshes::faces_in;
use crate::base::geom::tolerance::{MOST_SAG, OFF_ROUND};
use crate::base::parallel;
use crate::scene::reading::{Face, Given};
use crate::scene::surface::LEAVES_A_TASK;
use crate::scene::{Mesh, Object, Scene};

/// From within this many radii of an object's centre, its near parts loom over its far ones.
const CLOSE: f64 = 2.0;
/// Zooms go in so many steps to a doubling, so that views which are much alike share their meshes.
const STEPS: f64 = 4.0;
/// How many close viewpoints a mesh remembers. The rest count alike for all of it.
const MOST_EYES: usize = 16;
/// What is off the page shows only by its shadow, and is refined as if it were this much smaller.
const OFF_PAGE: f64 = 0.25;
/// A mesh counts as fine if none of its faces strays by more than this many tolerances, and fewer
/// than one in `STRAYS` by one. Every scan has a few, and they are not worth a second copy of it.
const FAR_ASTRAY: f32 = 4.0;
const STRAYS: usize = 200;

/// What rounding has to know of a camera.
pub(crate) struct Sight<'a> {
    /// `None` if it is orthographic.
    pub eye: Option<DVec3>,
    /// Pixels for each scene unit; in perspective, at a distance of 1.
    pub focal: f64,
    /// Whether a sphere may reach into the frame.
    pub shows: &'a dyn Fn(DVec3, f64) -> bool,
}

/// The largest that each node's mesh gets in any frame, so that all frames refine it alike.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Zooms(HashMap<u32, Zoom>);

/// Pixels for each of a mesh's own units.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Zoom {
    everywhere: f32,
    eyes: Vec<Eye>,
}

/// A viewpoint close to a mesh, in its space.
#[derive(Clone, Copy, PartialEq)]
struct Eye {
    at: Vec3A,
    focal: f32,
    /// From the mesh's box, but no less than a quarter of its radius.
    distance: f32,
}

impl Zooms {
    /// Takes in one frame.
    pub fn add(&mut self, scene: &Scene, sight: &Sight) {
        let mut spheres = Vec::new();
        for object @ Object { mesh, to_world, .. } in &scene.objects {
            let (centre, half) = mesh.bounds().placed(to_world);
            spheres.push((object, centre, half.length()));
        }
        let distance = |centre: DVec3, radius: f64| {
            let distance = sight.eye.map(|eye| eye.distance(centre));
            distance.map_or(Some(1.0), |d| (d > CLOSE * radius).then_some(d - radius))
        };
        let distances = spheres.iter().filter_map(|it| distance(it.1, it.2));
        let nearest = distances.fold(f64::INFINITY, f64::min);
        let largest = (((sight.focal / nearest).log2() * STEPS).ceil() / STEPS).exp2();
        for (object, centre, radius) in spheres {
            let axes = object.to_world.matrix3;
            let scales = DVec3::from([0, 1, 2].map(|k| axes.col(k).length()));
            let shows = (sight.shows)(centre, radius);
            let scale = scales.max_element() * if shows { 1.0 } else { OFF_PAGE };
            let zoom = self.0.entry(object.node).or_default();
            if let Some(distance) = distance(centre, radius) {
                // In steps, so that parts which lie together are cut alike.
                let halvings = (distance / nearest).log2().floor();
                zoom.everywhere = (zoom.everywhere).max((largest * scale / halvings.exp2()) as f32);
            } else if let Some(eye) = sight.eye {
                let (at, bounds) = (
                    object.to_world.inverse().transform_point3(eye).as_vec3a(),
                    object.mesh.bounds(),
                );
                let outside = ((at - bounds.centre()).abs() - bounds.half()).max(Vec3A::ZERO);
                zoom.see_from(Eye {
                    at,
                    focal: (sight.focal * scale / scales.min_element()) as f32,
                    distance: outside.length().max(bounds.diagonal() as f32 / 8.0),
                });
            }
        }
    }

    /// For the nearer parts of an object.
    pub fn most(&self, object: &Object) -> f64 {
        self.0.get(&object.node).map_or(0.0, |zoom| {
            let from_eyes = zoom.eyes.iter().map(Eye::zoom);
            from_eyes.fold(zoom.everywhere, f32::max).into()
        })
    }

    /// Of a mesh that these objects share.
    pub(super) fn of(&self, objects: &[&Object]) -> Zoom {
        let mut all = Zoom::default();
        for zoom in objects.iter().filter_map(|it| self.0.get(&it.node)) {
            all.everywhere = all.everywhere.max(zoom.everywhere);
            zoom.eyes.iter().for_each(|&eye| all.see_from(eye));
        }
        all
    }
}

impl Eye {
    fn zoom(&self) -> f32 {
        self.focal / self.distance
    }
}

impl Zoom {
    fn see_from(&mut self, eye: Eye) {
        let repeats = |known: &Eye| known.at == eye.at && known.focal >= eye.focal;
        if !(eye.at.is_finite() && eye.focal.is_finite()) || self.eyes.iter().any(repeats) {
            return;
        }
        if self.eyes.len() < MOST_EYES {
            self.eyes.push(eye);
        } else {
            self.everywhere = self.everywhere.max(eye.zoom());
        }
    }

    /// On an edge.
    pub fn near(&self, [a, b]: [Vec3A; 2]) -> f32 {
        let from = |eye: &Eye| {
            let half = a.distance(b) / 2.0;
            eye.focal / (eye.at.distance(a.midpoint(b)) - half).max(half)
        };
        self.eyes.iter().map(from).fold(self.everywhere, f32::max)
    }

    /// Whether refining a mesh could show, judged quickly from each facet alone.
    pub fn finds_coarse(&self, mesh: &Mesh) -> bool {
        let (geometry, bounds) = (&mesh.geometry, mesh.bounds());
        let farthest = (MOST_SAG * bounds.diagonal()) as f32 * self.everywhere;
        let is_small = self.eyes.is_empty() && farthest <= OFF_ROUND;
        if geometry.normals.is_empty() && (geometry.is_flat_by_default || is_small) {
            return false;
        }
        let (read, surface) = (mesh.read(), mesh.surface());
        let may_move = |face: &Face| match face.shape {
            Some(_) => {
                read.is_round(face)
                    && (!self.eyes.is_empty() || face.sag as f32 * self.everywhere > OFF_ROUND)
            }
            None => face.given >= Given::Smooth,
        };
        if !read.faces().iter().any(may_move) {
            return false;
        }
        let stray = |facet: u32| {
            let (face, [a, b, c]) = (read.face(facet), surface.corners(facet));
            if read.is_round(face) {
                return face.sag as f32 * self.near([a, b]) / OFF_ROUND;
            } else if face.shape.is_some() || face.given < Given::Smooth || read.is_vague(facet) {
                return 0.0;
            }
            let triangle = geometry.triangles[surface.faces()[facet as usize].source as usize];
            let normal = |k: usize| Vec3A::from(geometry.normals[triangle[k] as usize]);
            let (l, m, n) = (normal(0), normal(1), normal(2));
            let sag = |from: Vec3A, to: Vec3A, start: Vec3A, end: Vec3A| {
                let (start, end) = (start.dot(from - to), end.dot(to - from));
                ((start + end).abs() / 8.0 + (start - end).abs() / 20.0) * self.near([from, to])
            };
            sag(a, b, l, m).max(sag(b, c, m, n)).max(sag(c, a, n, l)) / OFF_ROUND
        };
        let enough = geometry.triangles.len().div_ceil(STRAYS);
        let weight = |facet: u32| match stray(facet) {
            stray if stray > FAR_ASTRAY => enough,
            stray => usize::from(stray > 1.0),
        };
        let counts = parallel::map((0..surface.leaves.len()).step_by(LEAVES_A_TASK), |first| {
            let leaves = first..surface.leaves.len().min(first + LEAVES_A_TASK);
            leaves
                .flat_map(|leaf| faces_in(surface, leaf))
                .map(weight)
                .sum::<usize>()
                .min(enough)
        });
        counts.iter().sum::<usize>() >= enough.max(1)
    }
}
