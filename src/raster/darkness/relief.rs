//! The place and the normal of the surface at each sample, in the camera's space.

use glam::{Mat3A, Vec3A, Vec4};

use crate::base::geom::{Image, Point};
use crate::raster::buffer::Raster;
use crate::raster::shade::Ramps;

pub(super) struct Relief<'r> {
    pub raster: &'r Raster<'r>,
    /// The unit normal towards the viewer, and the depth; all zero where nothing is seen.
    samples: Image<Vec4>,
    /// From (x, y, 1) to the place that is seen there at a depth of 1.
    to_ray: Mat3A,
}

impl<'r> Relief<'r> {
    pub fn new(raster: &'r Raster<'r>) -> Self {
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
            raster,
            samples,
            to_ray: to_ray.as_mat3().into(),
        }
    }

    #[inline]
    pub fn at(&self, x: usize, y: usize) -> Option<(Vec3A, Vec3A)> {
        let sample = self.samples.get(x, y);
        let ray = self.to_ray * Vec3A::new(x as f32, y as f32, 1.0);
        let place = match self.raster.grid.camera.perspective {
            true => ray * sample.w,
            false => ray.with_z(-sample.w),
        };
        (sample != Vec4::ZERO).then(|| (place, Vec3A::from_vec4(sample)))
    }

    /// The nearest sample to a point that sees something, if one is beside it.
    #[inline]
    pub fn nearest(&self, point: Point) -> Option<(usize, usize)> {
        let (x, y) = self.raster.grid.nearest(point);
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
        normal.dot(other) > SMOOTH.0 && step < SMOOTH.1 * self.raster.grid.sample_size(-here.z)
    }

    /// The unit vector from a place to the eye.
    #[inline]
    pub fn to_eye(&self, place: Vec3A) -> Vec3A {
        match self.raster.grid.camera.perspective {
            true => -place.normalize(),
            false => Vec3A::Z,
        }
    }
}
