//! The objects of a scene, placed and made ready.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;

use super::{FaceId, Line, ViewOrigin};
use crate::base::geom::tolerance::{self, FLATTEST};
use crate::base::layer::Layers;
use crate::scene::surface::Surface;
use crate::scene::{Geometry, Mesh, Object, Part, Scene};

/// How many times the model's size the ground reaches: to within a pixel of the horizon.
const GROUND_REACH: f64 = 1e4;

/// An object's place in the world.
#[derive(Clone)]
pub(crate) struct Placement {
    /// Its index in the scene. The ground has none.
    pub object: Option<u32>,
    pub mesh: Arc<Mesh>,
    /// Invertible.
    pub to_world: DAffine3,
    /// Within the object: it follows the object's size, wherever that stands.
    pub tolerance: f64,
    /// Against other objects, which allows for the rounding of its translation too.
    pub contact: f64,
    pub see_through: bool,
    /// The centre and half extents of its box, tolerance included.
    pub extent: (DVec3, DVec3),
}

impl Placement {
    fn new(
        object: Option<u32>,
        mesh: Arc<Mesh>,
        to_world: DAffine3,
        [tolerance, contact]: [f64; 2],
    ) -> Self {
        let (centre, half) = mesh.bounds().placed(&to_world);
        Self {
            object,
            mesh,
            to_world,
            tolerance,
            contact,
            see_through: false,
            extent: (centre, half + contact),
        }
    }

    /// The scene's objects, less those that are empty or exactly repeat an earlier one, and the
    /// origin that they are placed about. It lies among them, which keeps coordinates small.
    pub fn all(scene: &Scene) -> (Vec<Self>, DVec3) {
        let objects = scene
            .objects
            .iter()
            .enumerate()
            .filter(|(_, object)| !object.mesh.bounds().is_empty());
        let centre = |object: &Object| object.mesh.bounds().placed(&object.to_world).0;
        let mut centres: Vec<DVec3> = objects.clone().map(|(_, object)| centre(object)).collect();
        if centres.is_empty() {
            return (Vec::new(), DVec3::ZERO);
        }
        let middle = centres.len() / 2;
        let origin = DVec3::from([0, 1, 2].map(|k| {
            centres
                .select_nth_unstable_by(middle, |a, b| a[k].total_cmp(&b[k]))
                .1[k]
        }));
        let places = objects
            .clone()
            .map(|(_, object)| object.to_world.translation);
        let least = places.clone().fold(DVec3::INFINITY, DVec3::min);
        let shared = DVec3::ZERO.clamp(least, places.fold(DVec3::NEG_INFINITY, DVec3::max));
        let mut placements: Vec<Self> = objects
            .filter_map(|(i, object)| Self::of(i as u32, object, origin, shared))
            .collect();
        drop_repeats(&mut placements);
        (placements, origin)
    }

    /// All the objects have come at least as far as `shared`, which therefore parts none of them.
    fn of(index: u32, object: &Object, origin: DVec3, shared: DVec3) -> Option<Self> {
        let (mut mesh, mut to_world) = (object.mesh.clone(), object.to_world);
        to_world.translation -= origin;
        let m = to_world.matrix3;
        let scales = DVec3::new(m.x_axis.length(), m.y_axis.length(), m.z_axis.length());
        let bounds = mesh.bounds();
        let sides = bounds.max.as_dvec3() - bounds.min.as_dvec3();
        let size = (sides * scales).length();
        let magnitude = (sides.max(bounds.reach().as_dvec3()) * scales).length();
        let offset = (object.own_offset).min(object.to_world.translation.distance(shared));
        let tolerances = [0.0, offset].map(|offset| tolerance::of_object(size, magnitude + offset));
        if m.determinant().abs() <= FLATTEST * scales.element_product()
            || scales.min_element() <= FLATTEST * scales.max_element()
        {
            let mut geometry = mesh.geometry.clone();
            geometry
                .positions
                .iter_mut()
                .for_each(|p| *p = (m * p.as_dvec3()).as_vec3());
            geometry.normals.clear();
            if !geometry.positions.iter().all(|p| p.is_finite()) {
                return None;
            }
            (mesh, to_world.matrix3) = (Arc::new(Mesh::new(geometry)), DMat3::IDENTITY);
        }
        let placement = Self {
            see_through: object.see_through,
            ..Self::new(Some(index), mesh, to_world, tolerances)
        };
        let (centre, half) = placement.extent;
        let fits = (centre.abs() + half).max_element() < f64::from(f32::MAX) / GROUND_REACH / 16.0;
        (fits && size > 0.0).then_some(placement)
    }

    /// A square under the others that is, to the eye, endless.
    pub fn ground(height: f64, under: &[Self]) -> Self {
        let reach = under
            .iter()
            .map(|p| (p.extent.0.abs() + p.extent.1).max_element())
            .fold(0.0, f64::max);
        let tolerance = under
            .iter()
            .map(|p| p.contact)
            .fold(f64::INFINITY, f64::min);
        let square = Geometry {
            positions: [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
                .map(|(x, z)| Vec3::new(x, 0.0, z))
                .into(),
            triangles: vec![[0, 1, 2], [0, 2, 3]],
            parts: vec![Part {
                first_triangle: 0,
                material: 0,
            }],
            ..Geometry::default()
        };
        let to_world = DAffine3::from_translation(DVec3::Y * height)
            * DAffine3::from_scale(DVec3::splat(reach * GROUND_REACH));
        Self::new(None, Arc::new(Mesh::new(square)), to_world, [tolerance; 2])
    }

    /// The same object, farther from a light by `distance`.
    pub fn moved_from(&self, light: &ViewOrigin, distance: f64) -> Self {
        let (mut mesh, mut to_world) = (self.mesh.clone(), self.to_world);
        if light.w == 0.0 {
            to_world.translation -= light.v * distance;
        } else {
            let (mut geometry, to_local) = (mesh.geometry.clone(), to_world.matrix3.inverse());
            for position in &mut geometry.positions {
                let towards = light
                    .from(to_world.transform_point3(position.as_dvec3()))
                    .normalize_or_zero();
                *position -= (to_local * towards * distance).as_vec3();
            }
            mesh = Arc::new(Mesh::new(geometry));
        }
        Self {
            see_through: self.see_through,
            ..Self::new(self.object, mesh, to_world, [self.tolerance, self.contact])
        }
    }
}

/// Copies in one place would each touch all the others, and add nothing to the drawing.
fn drop_repeats(placements: &mut Vec<Placement>) {
    let key = |p: &Placement| {
        let numbers = p
            .extent
            .0
            .to_array()
            .into_iter()
            .chain(p.extent.1.to_array());
        numbers.fold(0u64, |hash, x| {
            (hash.rotate_left(23) ^ x.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
    };
    let mut keys: Vec<(u64, usize)> = placements.iter().map(key).zip(0..).collect();
    keys.sort_unstable();
    let mut keep = vec![true; placements.len()];
    for alike in keys.chunk_by(|a, b| a.0 == b.0) {
        let first = &placements[alike[0].1];
        for &(_, index) in &alike[1..] {
            let other = &placements[index];
            let same_mesh = Arc::ptr_eq(&first.mesh, &other.mesh)
                || first.mesh.geometry.same_shape(&other.mesh.geometry);
            keep[index] = !(first.to_world == other.to_world
                && first.see_through == other.see_through
                && same_mesh);
        }
    }
    let mut keep = keep.into_iter();
    placements.retain(|_| keep.next() == Some(true));
}

/// A placed object that is ready to be sliced.
pub(crate) struct Body {
    pub place: Placement,
    pub surface: Arc<Surface>,
    pub to_local: DAffine3,
    /// Some of its materials are see-through.
    pub(super) has_clear_parts: bool,
}

impl Body {
    #[inline(always)]
    pub fn corners(&self, face: u32) -> [DVec3; 3] {
        let [a, b, c] = self.surface.corners(face);
        let to_world = &self.place.to_world;
        [
            to_world.transform_point3(a.as_dvec3()),
            to_world.transform_point3(b.as_dvec3()),
            to_world.transform_point3(c.as_dvec3()),
        ]
    }

    /// In some part, at least.
    pub fn lets_sight_through(&self) -> bool {
        self.place.see_through || self.has_clear_parts
    }

    pub fn is_ground(&self) -> bool {
        self.place.object.is_none()
    }
}

pub(crate) struct World {
    pub bodies: Vec<Body>,
    pub least_tolerance: f64,
    clear_materials: Vec<bool>,
}

impl World {
    pub fn new(scene: &Scene, placements: Vec<Placement>) -> Self {
        let mut meshes: Vec<&Mesh> = placements.iter().map(|place| &*place.mesh).collect();
        meshes.sort_unstable_by_key(|&mesh| {
            (
                std::cmp::Reverse(mesh.geometry.triangles.len()),
                std::ptr::from_ref(mesh),
            )
        });
        meshes.dedup_by_key(|&mut mesh| std::ptr::from_ref(mesh));
        meshes
            .par_iter()
            .with_max_len(1)
            .for_each(|mesh| drop(mesh.surface()));

        let clear_materials: Vec<bool> = scene
            .materials
            .iter()
            .map(|material| material.see_through)
            .collect();
        let body = |place: Placement| {
            let is_clear = |part: &Part| clear_materials[part.material as usize];
            Body {
                surface: place.mesh.surface(),
                to_local: place.to_world.inverse(),
                has_clear_parts: place.object.is_some()
                    && place.mesh.geometry.parts.iter().any(is_clear),
                place,
            }
        };
        let least_tolerance = placements
            .iter()
            .map(|place| place.tolerance)
            .fold(f64::INFINITY, f64::min);
        Self {
            least_tolerance,
            bodies: placements.into_iter().map(body).collect(),
            clear_materials,
        }
    }

    #[inline(always)]
    pub fn body(&self, face: FaceId) -> &Body {
        &self.bodies[face.body as usize]
    }

    /// The scene's object that a face belongs to, unless it is the ground's or none.
    pub fn object(&self, face: FaceId) -> Option<u32> {
        self.bodies.get(face.body as usize)?.place.object
    }

    /// The face's index among the scene's materials.
    #[inline(always)]
    pub fn material(&self, face: FaceId) -> u32 {
        let body = self.body(face);
        let source = body.surface.faces()[face.index as usize].source;
        body.place.mesh.geometry.material(source)
    }

    /// Whether sight and light pass through a face.
    #[inline(always)]
    pub fn is_clear(&self, face: FaceId) -> bool {
        let body = self.body(face);
        body.place.see_through
            || body.has_clear_parts
                && face.is_some()
                && self.clear_materials[self.material(face) as usize]
    }

    /// Whether a line has no face that can be seen: it is loose, or on something see-through.
    pub fn is_faceless(&self, line: &Line) -> bool {
        line.faces
            .iter()
            .any(|&face| face != FaceId::NONE && (!face.is_some() || self.is_clear(face)))
    }

    /// A line's tolerance against bodies other than its own.
    #[inline(always)]
    pub fn contact(&self, line: &Line) -> f64 {
        let of = |face: FaceId| {
            let body = self.bodies.get(face.body as usize);
            body.map_or(0.0, |body| body.place.contact)
        };
        f64::from(line.tolerance).max(of(line.faces[0]).min(of(line.faces[1])))
    }

    /// A segment of a face that was found from a line, and is as uncertain as their contact.
    pub fn line_on(&self, face: FaceId, ends: [DVec3; 2], contact: f64, kinds: Layers) -> Line {
        Line {
            ends,
            faces: [face; 2],
            tolerance: contact.min(self.body(face).place.contact) as f32,
            kinds,
        }
    }

    /// A face's unit normal on the side of a viewpoint; none if that sees it edge-on.
    pub fn normal(&self, face: FaceId, viewpoint: &ViewOrigin) -> Option<DVec3> {
        let body = self.body(face);
        viewpoint.normal_of(body.corners(face.index), body.place.tolerance)
    }

    /// A face's unit normal on the side of `light`, if that is also the side of `eye` and the light
    /// does more than graze it.
    pub fn lit_normal(&self, face: FaceId, eye: &ViewOrigin, light: &ViewOrigin) -> Option<DVec3> {
        let body = self.body(face);
        let corners = body.corners(face.index);
        let normal = light.normal_of(corners, body.place.tolerance)?;
        (normal.dot(eye.from(corners[0])) > 0.0).then_some(normal)
    }
}
