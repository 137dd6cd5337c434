//! What several steps ask of a scene's meshes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;

use crate::base::geom::Bounds;
use crate::base::geom::lanes::WIDTH;
use crate::scene::surface::Surface;
use crate::scene::{Mesh, Object};

/// A value for each of some meshes. The meshes are kept, so that no address is used again.
#[derive(Default)]
pub(super) struct ByMesh<T>(HashMap<usize, (Arc<Mesh>, T)>);

impl<T> ByMesh<T> {
    pub fn get(&self, mesh: &Arc<Mesh>) -> Option<&T> {
        self.0.get(&Arc::as_ptr(mesh).addr()).map(|it| &it.1)
    }

    pub fn insert(&mut self, mesh: &Arc<Mesh>, value: T) {
        let address = Arc::as_ptr(mesh).addr();
        self.0.insert(address, (mesh.clone(), value));
    }
}

/// The `chosen` objects in groups that share a mesh, in the order of their first.
pub(crate) fn instances(objects: &[Object], chosen: impl Fn(&Object) -> bool) -> Vec<Vec<&Object>> {
    let (mut numbers, mut all) = (HashMap::new(), Vec::<Vec<_>>::new());
    for object in objects.iter().filter(|it| chosen(it)) {
        let number = numbers.entry(Arc::as_ptr(&object.mesh));
        let number = *number.or_insert(all.len());
        all.resize(numbers.len(), Vec::new());
        all[number].push(object);
    }
    all
}

/// A key that equal positions share, 0 and -0 among them.
pub(super) fn bits(position: Vec3) -> [u32; 3] {
    (position + 0.0).to_array().map(f32::to_bits)
}

/// The faces of the leaves whose boxes meet the given one.
pub(super) fn faces_near(surface: &Surface, bounds: Bounds) -> impl Iterator<Item = u32> {
    let mut leaves = Vec::new();
    surface.tree.overlapping(&bounds, |leaf| leaves.push(leaf));
    leaves.into_iter().flat_map(|leaf| faces_in(surface, leaf))
}

pub(super) fn faces_in(surface: &Surface, leaf: usize) -> impl Iterator<Item = u32> {
    let used = (leaf * WIDTH..(leaf + 1) * WIDTH).filter(|&it| surface.faces()[it].is_used());
    used.map(|face| face as u32)
}
