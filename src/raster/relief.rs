//! The place and the normal of the surface at each sample, in the camera's space.

use glam::{DVec3, Mat3A, Vec3A, Vec4};

use super::buffer::{self, Raster};
use super::grid::Grid;
use crate::base::geom::{Image, Point};

pub struct Relief {
    pub grid: Grid,
    /// The unit normal towards the viewer, and the depth; all zero where nothing is seen.
    samples: Image<Vec4>,
    /// From (x, y, 1) to the place that is seen there at a depth of 1.
    to_ray: Mat3A,
}

impl Relief {
    pub fn new(raster: &Raster) -> Self {
        let grid = &raster.grid;
        raster.read();
        let ramps = || Ramps::new(raster);
        let samples = Image::from_fn(grid.size(), ramps, |ramps, x, y| {
            let sample = raster.sample(x, y)?;
            let normal = ramps.normal(sample.id, [x as f32, y as f32]);
            Some(normal.normalize_or(Vec3A::Z).extend(sample.depth))
        });
        let from_grid = grid.lens().inverse();
        let mut to_ray = from_grid.matrix3;
        to_ray.z_axis += from_grid.translation;
        Self {
            grid: *grid,
            samples,
            to_ray: to_ray.as_mat3().into(),
        }
    }

    #[inline]
    pub fn at(&self, x: usize, y: usize) -> Option<(Vec3A, Vec3A)> {
        let sample = self.samples.get(x, y);
        let ray = self.to_ray * Vec3A::new(x as f32, y as f32, 1.0);
        let place = match self.grid.camera.perspective {
            true => ray * sample.w,
            false => ray.with_z(-sample.w),
        };
        (sample != Vec4::ZERO).then(|| (place, Vec3A::from_vec4(sample)))
    }

    /// The normal alone, which is zero where nothing is seen.
    #[inline]
    pub fn normal(&self, x: usize, y: usize) -> Vec3A {
        Vec3A::from_vec4(self.samples.get(x, y))
    }

    #[inline]
    pub fn depth(&self, x: usize, y: usize) -> Option<f32> {
        Some(self.samples.get(x, y))
            .filter(|&it| it != Vec4::ZERO)
            .map(|it| it.w)
    }

    /// The nearest sample to a point that sees something, if one is beside it.
    #[inline]
    pub fn nearest(&self, point: Point) -> Option<(usize, usize)> {
        let (x, y) = self.grid.nearest(point);
        let around = [(x, y), (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
        around
            .into_iter()
            .find(|&(x, y)| self.samples.get(x, y) != Vec4::ZERO)
    }

    /// Whether two neighbouring samples see one smooth surface.
    #[inline]
    pub fn joins(&self, (here, normal): (Vec3A, Vec3A), (there, other): (Vec3A, Vec3A)) -> bool {
        /// The cosine of the sharpest turn, and the greatest step, in samples.
        const SMOOTH: (f32, f32) = (0.88, 1.0);
        let step = (there - here).dot(normal + other).abs() / 2.0;
        normal.dot(other) > SMOOTH.0 && step < SMOOTH.1 * self.grid.sample_size(-here.z)
    }

    /// The unit vector from a place to the eye.
    #[inline]
    pub fn to_eye(&self, place: Vec3A) -> Vec3A {
        match self.grid.camera.perspective {
            true => -place.normalize(),
            false => Vec3A::Z,
        }
    }
}

/// How many faces a thread remembers, since one face covers samples in several rows.
const REMEMBERED: usize = 2048;

/// A face's normal towards the viewer, but for its length, as it changes from one sample of it.
#[derive(Clone, Copy, Default)]
struct Ramp {
    id: Option<u32>,
    from: [f32; 2],
    normal: Vec3A,
    per_x: Vec3A,
    per_y: Vec3A,
}

impl Ramp {
    fn new(raster: &Raster, id: u32, from: [f32; 2]) -> Self {
        let (seen, face) = raster.face(id);
        let (shares, volume) = buffer::shares(seen.corners(face), raster.grid.camera.perspective);
        let normals = seen.normals(face);
        let here = DVec3::new(from[0].into(), from[1].into(), 1.0);
        // The grid's y runs down, so a face that is seen from its front has a negative volume.
        let scale = -volume.signum() / (shares[0] + shares[1] + shares[2]).dot(here);
        let blend = |at: DVec3| {
            let sum: DVec3 = (0..3)
                .map(|corner| normals[corner] * shares[corner].dot(at))
                .sum();
            (sum * scale).as_vec3a()
        };
        Self {
            id: Some(id),
            from,
            normal: blend(here),
            per_x: blend(DVec3::X),
            per_y: blend(DVec3::Y),
        }
    }

    fn at(&self, [x, y]: [f32; 2]) -> Vec3A {
        self.normal + self.per_x * (x - self.from[0]) + self.per_y * (y - self.from[1])
    }
}

/// The ramps of the faces that one thread has met lately.
struct Ramps<'r> {
    raster: &'r Raster<'r>,
    known: Vec<Ramp>,
}

impl<'r> Ramps<'r> {
    fn new(raster: &'r Raster<'r>) -> Self {
        Self {
            raster,
            known: vec![Ramp::default(); REMEMBERED],
        }
    }

    /// Towards the viewer, and of no certain length.
    #[inline]
    fn normal(&mut self, id: u32, at: [f32; 2]) -> Vec3A {
        let ramp = &mut self.known[id as usize % REMEMBERED];
        if ramp.id != Some(id) {
            *ramp = Ramp::new(self.raster, id, at);
        }
        ramp.at(at)
    }
}
