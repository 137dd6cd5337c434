//! Finds the face that the camera sees at each sample.
//!
//! Each sample keeps a maximum, which no order of threads can change.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use glam::{DAffine3, DMat3, DVec3};

use super::grid::Grid;
use super::scan::scan;
use crate::base::geom::Point;
use crate::base::geom::lanes::{Mask, WIDTH, wide};
use crate::base::order::{from_key, to_key};
use crate::base::parallel;
use crate::scene::surface::{LEAVES_A_TASK, Surface};
use crate::scene::{Camera, Geometry, Mesh, Object, Scene, Smooth};

/// An object as the camera has it.
pub struct Sighting<'s> {
    /// Its index in the scene.
    pub index: u32,
    pub geometry: &'s Geometry,
    pub surface: Arc<Surface>,
    mesh: &'s Mesh,
    /// Takes its normals to the camera's space, but for their length. The cofactors, unlike the
    /// inverse, exist for a flattened object too.
    pub turn_normals: DMat3,
    /// And its directions.
    pub turn: DMat3,
    to_grid: DAffine3,
    perspective: bool,
    /// The faces of all objects are numbered in one run.
    first_id: u32,
}

impl<'s> Sighting<'s> {
    fn new(index: u32, object: &'s Object, grid: &Grid, first_id: u32) -> Self {
        let mut from_eye = object.to_world;
        from_eye.translation -= grid.camera.eye;
        let to_camera = DAffine3::from_mat3(grid.turn()) * from_eye;
        let [x, y, z] = [0, 1, 2].map(|axis| to_camera.matrix3.col(axis));
        Self {
            index,
            geometry: &object.mesh.geometry,
            surface: object.mesh.surface().clone(),
            mesh: &object.mesh,
            turn_normals: DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)),
            turn: to_camera.matrix3,
            perspective: grid.camera.perspective,
            to_grid: grid.lens() * to_camera,
            first_id,
        }
    }

    /// Threads may share it once [`Raster::read`] has run.
    pub fn smooth(&self) -> Smooth<'s> {
        self.mesh.smooth()
    }

    /// At a face's corners: in the camera's space, of unit length, and on the side from which the
    /// face winds anticlockwise.
    pub fn normals(&self, face: u32) -> [DVec3; 3] {
        let normals = self.smooth().corners(face).normals;
        normals.map(|normal| (self.turn_normals * normal.as_dvec3()).normalize_or_zero())
    }

    pub fn material(&self, face: u32) -> u32 {
        self.geometry
            .material(self.surface.faces()[face as usize].source)
    }

    /// 1 if a face is seen from the side on which it winds anticlockwise, and otherwise -1.
    pub fn side(&self, face: u32) -> f64 {
        -shares(self.corners(face), self.perspective).1.signum()
    }

    /// A face's corners as [`Grid::lens`] gives them.
    pub fn corners(&self, face: u32) -> [DVec3; 3] {
        let [a, b, c] = self.surface.corners(face);
        let place = |corner: glam::Vec3A| self.to_grid.transform_point3(corner.as_dvec3());
        [place(a), place(b), place(c)]
    }
}

/// For each corner of a face, a function of (x, y, 1) in proportion to that corner's share of the
/// point seen there. Also the volume that the face spans with the eye, whose sign tells its side.
pub fn shares(corners: [DVec3; 3], perspective: bool) -> ([DVec3; 3], f64) {
    let lift = |corner: DVec3| {
        if perspective {
            corner
        } else {
            corner.with_z(1.0)
        }
    };
    let [a, b, c] = [lift(corners[0]), lift(corners[1]), lift(corners[2])];
    let volume = a.dot(b.cross(c));
    let sign = 1.0_f64.copysign(volume);
    (
        [b.cross(c) * sign, c.cross(a) * sign, a.cross(b) * sign],
        volume,
    )
}

pub struct Sample {
    pub id: u32,
    pub depth: f32,
}

pub struct Raster<'s> {
    pub grid: Grid,
    objects: Vec<Sighting<'s>>,
    /// How near the face is, in bits that sort as numbers do, above its id; 0 for the background.
    samples: Vec<AtomicU64>,
}

impl<'s> Raster<'s> {
    pub fn new(scene: &'s Scene, grid: Grid) -> Self {
        let solid = (0..).zip(&scene.objects).filter(|(_, object)| {
            !object.see_through && !object.mesh.geometry.triangles.is_empty()
        });
        let mut next_id = 0;
        let objects = solid.map(|(index, object)| {
            let seen = Sighting::new(index, object, &grid, next_id);
            next_id += seen.surface.faces().len() as u32;
            seen
        });
        let samples = (0..grid.width * grid.height).map(|_| AtomicU64::new(0));
        let raster = Self {
            grid,
            objects: objects.collect(),
            samples: samples.collect(),
        };

        let Camera { near, far, .. } = grid.camera;
        let shown = match grid.camera.perspective {
            true => far.recip()..=near.recip(),
            false => -far..=-near,
        };
        let any_clear = scene.materials.iter().any(|material| material.see_through);
        parallel::each(&raster.objects, |seen| {
            let is_clear = |source| {
                any_clear && scene.materials[seen.geometry.material(source) as usize].see_through
            };
            let (faces, leaves) = (seen.surface.faces(), &seen.surface.leaves);
            parallel::each((0..leaves.len()).step_by(LEAVES_A_TASK), |first| {
                wide!(simd => for (leaf, first) in leaves[first..].iter().take(LEAVES_A_TASK).zip((first * WIDTH..).step_by(WIDTH)) {
                    let solid = faces[first..][..WIDTH].iter().map(|it| it.is_used() && !is_clear(it.source));
                    let lanes = Mask(solid.rev().fold(0, |bits, it| bits << 1 | u32::from(it)));
                    scan(simd, &raster.grid, &seen.to_grid, leaf, lanes, |lane, index, nearness| {
                        let id = seen.first_id + (first + lane) as u32;
                        let value = u64::from(to_key(nearness as f32)) << 32 | u64::from(id);
                        if value > raster.samples[index].load(Relaxed) && shown.contains(&nearness) {
                            raster.samples[index].fetch_max(value, Relaxed);
                        }
                    });
                });
            });
        });
        raster
    }

    /// What is seen at the sample nearest a point of the page.
    pub fn seen_at(&self, point: Point) -> Option<Sample> {
        let (x, y) = self.grid.nearest(point);
        self.sample(x, y)
    }

    /// Has each of its meshes read, once.
    pub fn read(&self) {
        let mut seen = HashSet::new();
        let meshes = self
            .objects
            .iter()
            .filter(|it| seen.insert(std::ptr::from_ref(it.mesh)));
        parallel::each(meshes, |it| _ = it.smooth());
    }

    pub fn objects(&self) -> &[Sighting<'s>] {
        &self.objects
    }

    #[inline]
    pub fn sample(&self, x: usize, y: usize) -> Option<Sample> {
        let value = self.samples[y * self.grid.width + x].load(Relaxed);
        let nearness = from_key((value >> 32) as u32);
        let depth = if self.grid.camera.perspective {
            nearness.recip()
        } else {
            -nearness
        };
        (value != 0).then_some(Sample {
            id: value as u32,
            depth,
        })
    }

    /// The face at a sample.
    #[inline]
    pub fn id(&self, x: usize, y: usize) -> Option<u32> {
        let value = self.samples[y * self.grid.width + x].load(Relaxed);
        (value != 0).then_some(value as u32)
    }

    /// The object and the material of a face.
    pub fn owner(&self, id: u32) -> (u32, u32) {
        let (seen, face) = self.face(id);
        (seen.index, seen.material(face))
    }

    pub fn is_free_form(&self, id: u32) -> bool {
        let (seen, face) = self.face(id);
        seen.smooth().is_free_form(face)
    }

    /// Those of the faces of one of the scene's objects, or of all.
    pub fn ids(&self, object: Option<u32>) -> std::ops::Range<u32> {
        let Some(object) = object else {
            return 0..u32::MAX;
        };
        let found = self
            .objects
            .binary_search_by_key(&object, |seen| seen.index);
        found.map_or(0..0, |found| {
            let seen = &self.objects[found];
            seen.first_id..seen.first_id + seen.surface.faces().len() as u32
        })
    }

    pub fn face(&self, id: u32) -> (&Sighting<'s>, u32) {
        let seen = &self.objects[self.objects.partition_point(|seen| seen.first_id <= id) - 1];
        (seen, id - seen.first_id)
    }
}
