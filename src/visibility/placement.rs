//! Where the objects of a scene stand, and how exactly.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::ViewOrigin;
use crate::base::geom::tolerance::{self, FLATTEST};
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
        see_through: bool,
    ) -> Self {
        let (centre, half) = mesh.bounds().placed(&to_world);
        Self {
            object,
            mesh,
            to_world,
            tolerance,
            contact,
            see_through,
            extent: (centre, half + contact),
        }
    }

    /// The scene's objects, less those that are empty or exactly repeat an earlier one, and the
    /// origin that they are placed about. It lies among them, which keeps coordinates small.
    pub fn all(scene: &Scene) -> (Vec<Self>, DVec3) {
        let objects = scene.objects.iter().zip(0..);
        let objects = objects.filter(|(object, _)| !object.mesh.bounds().is_empty());
        let centre = |object: &Object| object.mesh.bounds().placed(&object.to_world).0;
        let mut centres: Vec<DVec3> = objects.clone().map(|(object, _)| centre(object)).collect();
        if centres.is_empty() {
            return (Vec::new(), DVec3::ZERO);
        }
        let middle = centres.len() / 2;
        let origin = DVec3::from([0, 1, 2].map(|k| {
            centres.select_nth_unstable_by(middle, |a, b| a[k].total_cmp(&b[k]));
            centres[middle][k]
        }));
        let places = objects.clone().map(|(it, _)| it.to_world.translation);
        let least = places.clone().fold(DVec3::INFINITY, DVec3::min);
        let shared = DVec3::ZERO.clamp(least, places.fold(DVec3::NEG_INFINITY, DVec3::max));
        let placements = objects.filter_map(|(it, index)| Self::of(index, it, origin, shared));
        (without_repeats(placements), origin)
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
            for position in &mut geometry.positions {
                *position = (m * position.as_dvec3()).as_vec3();
            }
            geometry.normals.clear();
            if !geometry.positions.iter().all(|p| p.is_finite()) {
                return None;
            }
            (mesh, to_world.matrix3) = (Arc::new(Mesh::new(geometry)), DMat3::IDENTITY);
        }
        let placement = Self::new(Some(index), mesh, to_world, tolerances, object.see_through);
        let fits = placement.reach() < f64::from(f32::MAX) / GROUND_REACH / 16.0;
        (fits && size > 0.0).then_some(placement)
    }

    /// The largest magnitude of a coordinate in its box.
    fn reach(&self) -> f64 {
        (self.extent.0.abs() + self.extent.1).max_element()
    }

    /// A square under the others that is, to the eye, endless.
    pub fn ground(height: f64, under: &[Self]) -> Self {
        let reach = under.iter().map(Self::reach).fold(0.0, f64::max);
        let contacts = under.iter().map(|place| place.contact);
        let tolerance = contacts.fold(f64::INFINITY, f64::min);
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
        let mesh = Arc::new(Mesh::new(square));
        Self::new(None, mesh, to_world, [tolerance; 2], false)
    }

    /// The same object, farther from a light by `distance`.
    pub fn moved_from(&self, light: &ViewOrigin, distance: f64) -> Self {
        let (mut mesh, mut to_world) = (self.mesh.clone(), self.to_world);
        if light.w == 0.0 {
            to_world.translation -= light.v * distance;
        } else {
            let (mut geometry, to_local) = (mesh.geometry.clone(), to_world.matrix3.inverse());
            for position in &mut geometry.positions {
                let point = to_world.transform_point3(position.as_dvec3());
                let towards = light.from(point).normalize_or_zero();
                *position -= (to_local * towards * distance).as_vec3();
            }
            mesh = Arc::new(Mesh::new(geometry));
        }
        let tolerances = [self.tolerance, self.contact];
        Self::new(self.object, mesh, to_world, tolerances, self.see_through)
    }
}

/// Copies in one place would each touch all the others, and add nothing to the drawing.
fn without_repeats(placements: impl Iterator<Item = Placement>) -> Vec<Placement> {
    let (mut kept, mut first_in_box) = (Vec::new(), HashMap::new());
    for place in placements {
        let bits = [place.extent.0, place.extent.1].map(|it| it.to_array().map(f64::to_bits));
        let first = *first_in_box.entry(bits).or_insert(kept.len());
        let is_same = |first: &Placement| {
            first.to_world == place.to_world
                && first.see_through == place.see_through
                && (Arc::ptr_eq(&first.mesh, &place.mesh)
                    || first.mesh.geometry.same_shape(&place.mesh.geometry))
        };
        if !kept.get(first).is_some_and(is_same) {
            kept.push(place);
        }
    }
    kept
}
