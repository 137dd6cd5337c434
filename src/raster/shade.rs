//! Shades what the camera sees, with no shadows. In both images lines belong where it is dark.

use glam::{DVec3, Vec3A};

use super::buffer::{self, Raster};
use crate::base::geom::Image;
use crate::base::parallel;

/// Towards the light, unless the view has a tone sun: above the viewer's left shoulder.
const OVER_THE_SHOULDER: DVec3 = DVec3::new(-0.55, 0.65, 0.52);
/// How far the diffuse light is drawn from the eye towards the sun.
const SUN_SHARE: f32 = 0.3;
const SHININESS: i32 = 12;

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
pub struct Ramps<'r> {
    raster: &'r Raster<'r>,
    known: Vec<Ramp>,
}

impl<'r> Ramps<'r> {
    pub fn new(raster: &'r Raster<'r>) -> Self {
        Self {
            raster,
            known: vec![Ramp::default(); REMEMBERED],
        }
    }

    /// Towards the viewer, and of no certain length.
    #[inline]
    pub fn normal(&mut self, id: u32, at: [f32; 2]) -> Vec3A {
        let ramp = &mut self.known[id as usize % REMEMBERED];
        if ramp.id != Some(id) {
            *ramp = Ramp::new(self.raster, id, at);
        }
        ramp.at(at)
    }
}

/// The diffuse image, and the negative of the glossy one. The background is black in both, so
/// that no valley forms between it and a dark rim.
pub fn images(raster: &Raster, sun: Option<DVec3>) -> [Image; 2] {
    let grid = &raster.grid;
    let sun = sun
        .map_or(OVER_THE_SHOULDER, |sun| grid.turn() * sun)
        .normalize_or_zero()
        .as_vec3a();
    let to_ray = grid.lens().matrix3.inverse().as_mat3();
    let to_eye = |[x, y]: [f32; 2]| match grid.camera.perspective {
        true => -to_ray.mul_vec3a(Vec3A::new(x, y, 1.0)).normalize(),
        false => Vec3A::Z,
    };
    raster.read();

    let [mut tone, mut gloss] = [(); 2].map(|()| Image::new(grid.width, grid.height));
    parallel::each(tone.bands().zip(gloss.bands()), |(tone, gloss)| {
        let mut ramps = Ramps::new(raster);
        for ((y, tone), (_, gloss)) in tone.zip(gloss) {
            for (x, id) in (0..grid.width).filter_map(|x| Some((x, raster.id(x, y)?))) {
                let at = [x as f32, y as f32];
                let (normal, eye) = (ramps.normal(id, at), to_eye(at));
                tone[x] = 0.5 + 0.5 * cosine(normal, eye.lerp(sun, SUN_SHARE));
                gloss[x] = 1.0 - cosine(normal, eye + sun).max(0.0).powi(SHININESS);
            }
        }
    });
    [tone, gloss]
}

/// 0 where either has no direction.
fn cosine(a: Vec3A, b: Vec3A) -> f32 {
    let cosine = a.dot(b) / (a.length_squared() * b.length_squared()).sqrt();
    if cosine.is_finite() { cosine } else { 0.0 }
}
