//! The slow, plain way: every ray against every triangle.

use glam::{DVec3, Vec3};
use kurbo::Point;

use crate::engine::page::{FRAME, SCALE};
use crate::generator::{Gltf, Node, Shape};

/// Hits nearer than this to a ray's start are the surface that it starts on. It is only the
/// rounding of `f64`, so no crack between things that touch is wide enough for a ray to find.
const SKIN: f64 = 1e-9;
/// The cosine up to which light only grazes a face. A sun's direction is rounded to `f32`.
const GRAZE: f64 = 1e-5;

/// Nothing is inked where the near plane cuts, so it must reach no face on the lattice.
const NEAR: f64 = 0.001;

/// A camera that looks at the origin.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub eye: Vec3,
    /// In degrees; none for an orthographic camera.
    pub fov: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
pub enum Light {
    Sun(Vec3),
    Lamp(Vec3),
}

pub struct Oracle {
    pub file: Gltf,
    triangles: Vec<([DVec3; 3], usize)>,
    camera: Camera,
    light: Light,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    pub object: usize,
    pub lit: bool,
}

impl Oracle {
    pub fn new(shapes: &[Shape], camera: Camera, light: Light) -> Self {
        let (mut file, mut triangles) = (Gltf::new(), Vec::new());
        for (object, shape) in shapes.iter().enumerate() {
            file.object("shape", &shape.clone().without_normals());
            let corners = |triangle: &[u32; 3]| {
                (
                    triangle.map(|v| shape.positions[v as usize].as_dvec3()),
                    object,
                )
            };
            triangles.extend(shape.triangles.iter().map(corners));
        }
        let node = Node::new("camera").look(camera.eye, [0.0; 3]);
        let node = match camera.fov {
            Some(fov) => node.perspective(fov),
            None => node.orthographic(4.0, 3.0),
        };
        file.add(node.lens("znear", NEAR));
        file.add(match light {
            Light::Sun(towards) => Node::new("sun").sun().look(towards, [0.0; 3]),
            Light::Lamp(at) => Node::new("lamp").lamp().at(at),
        });
        Self {
            file,
            triangles,
            camera,
            light,
        }
    }

    /// Right, up and back, and the pixels for each unit at a depth.
    fn axes(&self, depth: f64) -> ([DVec3; 3], f64) {
        let back = self.camera.eye.as_dvec3().normalize();
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        let focal = |fov: f32| FRAME.y1 / 2.0 / f64::from(fov / 2.0).to_radians().tan();
        let scale = self.camera.fov.map_or(SCALE, |fov| focal(fov) / depth);
        ([right, back.cross(right), back], scale)
    }

    pub fn project(&self, point: DVec3) -> Point {
        let offset = point - self.camera.eye.as_dvec3();
        let ([right, up, _], scale) = self.axes(-offset.dot(self.axes(1.0).0[2]));
        FRAME.center() + (offset.dot(right) * scale, -offset.dot(up) * scale)
    }

    /// Where a pixel's ray leaves the near plane, and its direction.
    fn ray(&self, pixel: Point) -> (DVec3, DVec3) {
        let (([right, up, back], scale), offset) = (self.axes(1.0), pixel - FRAME.center());
        let (across, eye) = (
            (right * offset.x - up * offset.y) / scale,
            self.camera.eye.as_dvec3(),
        );
        if self.camera.fov.is_some() {
            (eye + (across - back) * NEAR, (across - back).normalize())
        } else {
            (eye + across - back * NEAR, -back)
        }
    }

    /// The distance, normal and object of each triangle that a ray meets.
    fn hits(&self, start: DVec3, direction: DVec3) -> impl Iterator<Item = (f64, DVec3, usize)> {
        self.triangles
            .iter()
            .filter_map(move |&([a, b, c], object)| {
                let normal = (b - a).cross(c - a);
                let distance = normal.dot(a - start) / normal.dot(direction);
                let point = start + direction * distance;
                let inside = [(a, b), (b, c), (c, a)]
                    .iter()
                    .all(|&(p, q)| (q - p).cross(point - p).dot(normal) >= 0.0);
                (distance > SKIN && inside).then(|| (distance, normal.normalize(), object))
            })
    }

    /// Of flush faces, the first object's is seen.
    pub fn look(&self, pixel: Point) -> Option<Sight> {
        let (start, direction) = self.ray(pixel);
        let (distance, normal, object) = self
            .hits(start, direction)
            .reduce(|a, b| if b.0 < a.0 - SKIN { b } else { a })?;
        let (point, normal) = (
            start + direction * distance,
            normal * -normal.dot(direction).signum(),
        );
        let (towards, reach) = match self.light {
            Light::Sun(towards) => (towards.as_dvec3().normalize(), f64::INFINITY),
            Light::Lamp(at) => (at.as_dvec3() - point).normalize_and_length(),
        };
        let lit = normal.dot(towards) > GRAZE
            && self.hits(point, towards).all(|hit| hit.0 > reach - SKIN);
        Some(Sight { object, lit })
    }

    /// Whether nothing is in front of a point along the ray of a pixel near it.
    pub fn uncovered(&self, point: DVec3, pixel: Point) -> bool {
        const CLEARLY: f64 = 0.02;
        let (start, direction) = self.ray(pixel);
        self.hits(start, direction)
            .all(|hit| hit.0 > (point - start).dot(direction) - CLEARLY)
    }
}
