//! The objects of a scene, placed and made ready.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use glam::{Affine3A, DAffine3, DVec3};

use super::{FaceId, Line, Placement, ViewOrigin};
use crate::base::geom::triangle;
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::scene::surface::Surface;
use crate::scene::{Mesh, Part, Scene};

/// A placed object that is ready to be sliced.
pub(crate) struct Body {
    /// Among the world's bodies.
    pub index: u32,
    /// A number that instances of one mesh share.
    mesh: usize,
    pub place: Placement,
    pub surface: Arc<Surface>,
    pub to_local: DAffine3,
    /// Some of its materials are see-through.
    pub(super) has_clear_parts: bool,
}

impl Body {
    #[inline(always)]
    pub fn corners(&self, face: u32) -> [DVec3; 3] {
        triangle::placed(self.surface.corners(face), &self.place.to_world)
    }

    /// Where a point of its mesh lies in the world.
    #[inline(always)]
    pub fn placed(&self, point: DVec3) -> DVec3 {
        self.place.to_world.transform_point3(point)
    }

    /// What takes its mesh into some other space, and how large coordinates can get there.
    pub fn in_space(&self, from_world: DAffine3) -> (Affine3A, DVec3) {
        let from_mesh = from_world * self.place.to_world;
        let reach = from_mesh.matrix3.abs() * self.surface.bounds.reach().as_dvec3();
        (from_mesh.as_affine3a(), reach + from_mesh.translation.abs())
    }

    #[inline(always)]
    pub fn face(&self, index: u32) -> FaceId {
        let body = self.index;
        FaceId { body, index }
    }

    /// A line that was found on its own faces.
    #[inline]
    pub fn line(&self, ends: [DVec3; 2], [one, other]: [u32; 2], kinds: Layers) -> Line {
        Line {
            ends,
            faces: [self.face(one), self.face(other)],
            tolerance: self.place.tolerance as f32,
            kinds,
        }
    }

    /// A line of its own that lies on no face.
    pub fn loose_line(&self, ends: [DVec3; 2], layer: Layer) -> Line {
        self.line(ends, [FaceId::NONE.index; 2], Layers::of(&[layer]))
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
    /// How many different ones the bodies have.
    meshes: usize,
}

impl World {
    pub fn new(scene: &Scene, placements: Vec<Placement>) -> Self {
        // The largest first, so that no thread is left alone with one at the end.
        let turn = |mesh: &Arc<Mesh>| (Reverse(mesh.geometry.triangles.len()), Arc::as_ptr(mesh));
        let mut meshes = Vec::from_iter(placements.iter().map(|place| place.mesh.clone()));
        meshes.sort_unstable_by_key(turn);
        meshes.dedup_by_key(|mesh| turn(mesh));
        let queue = Mutex::new(meshes.iter());
        parallel::each(&meshes, |_| {
            let next = queue.lock().expect("no work is done under it").next();
            next.inspect(|mesh| _ = mesh.surface());
        });

        let clear_materials = Vec::from_iter(scene.materials.iter().map(|it| it.see_through));
        let is_clear = |part: &Part| clear_materials[part.material as usize];
        let body = |(place, index): (Placement, u32)| Body {
            index,
            mesh: meshes.partition_point(|mesh| turn(mesh) < turn(&place.mesh)),
            surface: place.mesh.surface().clone(),
            to_local: place.to_world.inverse(),
            has_clear_parts: place.object.is_some()
                && place.mesh.geometry.parts.iter().any(is_clear),
            place,
        };
        let tolerances = placements.iter().map(|place| place.tolerance);
        Self {
            least_tolerance: tolerances.fold(f64::INFINITY, f64::min),
            bodies: placements.into_iter().zip(0..).map(body).collect(),
            clear_materials,
            meshes: meshes.len(),
        }
    }

    /// For each `chosen` body, what `work` makes of its mesh. It runs for one instance of each.
    pub fn per_mesh<T: Clone + Send>(
        &self,
        chosen: impl Fn(&Body) -> bool,
        work: impl Fn(&Body) -> T + Sync,
    ) -> Vec<Option<T>> {
        let mut instances = vec![None; self.meshes];
        for body in self.bodies.iter().filter(|body| chosen(body)) {
            instances[body.mesh] = Some(body);
        }
        let found = parallel::map(instances, |body| body.map(&work));
        let share = |body: &Body| found[body.mesh].as_ref().filter(|_| chosen(body)).cloned();
        self.bodies.iter().map(share).collect()
    }

    /// For each body, whether no other has its mesh.
    pub fn lone_bodies(&self) -> Vec<bool> {
        let mut counts = vec![0; self.meshes];
        self.bodies.iter().for_each(|body| counts[body.mesh] += 1);
        self.bodies
            .iter()
            .map(|body| counts[body.mesh] == 1)
            .collect()
    }

    #[inline(always)]
    pub fn body(&self, face: FaceId) -> &Body {
        &self.bodies[face.body as usize]
    }

    /// The scene's object that a face belongs to, unless it is the ground's or none.
    #[inline]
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
    #[inline]
    pub fn is_faceless(&self, line: &Line) -> bool {
        let is_unseen = |face: FaceId| !face.is_some() || self.is_clear(face);
        (line.faces.iter()).any(|&face| face != FaceId::NONE && is_unseen(face))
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
    #[inline]
    pub fn line_on(&self, face: FaceId, ends: [DVec3; 2], contact: f64, kinds: Layers) -> Line {
        Line {
            ends,
            faces: [face; 2],
            tolerance: contact.min(self.body(face).place.contact) as f32,
            kinds,
        }
    }

    /// A face's unit normal on the side of a viewpoint; none if that sees it edge-on.
    #[inline]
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
