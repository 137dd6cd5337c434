//! Makes meshes round where their normals say so.
//!
//! Each edge becomes a cubic curve and each face a patch between three of them. The mesh's own
//! vertices never move, and a patch is cut into only as many triangles as the page can show.

mod clash;
mod contact;
mod curve;
mod fit;
mod flats;
mod light;
mod normals;
mod patch;
mod recut;
mod refine;

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Zooms;
use crate::base::geom::tolerance::OFF_ROUND;
use crate::scene::{Mesh, Scene};
use fit::Fit;

/// Rounding may bring a scene to this many triangles, counting every instance, or add a third if
/// that is more. Where the page asks for more than that, the whole scene is refined less finely.
const ROOM: usize = 150_000;
/// Faces in one thread's share.
const BATCH: usize = 2048;

/// Rounds the frames of one drawing or sequence.
pub(crate) struct Rounding {
    zooms: Zooms,
    /// The first frame's meshes and what they became. Those that do not deform stay so in all
    /// frames, and the key's mesh is kept so that its address is not used again.
    first: HashMap<usize, [Arc<Mesh>; 2]>,
}

impl Rounding {
    pub fn new(first: &Scene, zooms: Zooms) -> Self {
        let first = round(first, &zooms, |_| true).into_iter();
        Self {
            zooms,
            first: first
                .map(|pair| (Arc::as_ptr(&pair[0]).addr(), pair))
                .collect(),
        }
    }

    /// Borrowed if nothing in it needs refining.
    pub fn apply<'s>(&self, scene: &'s Scene) -> Cow<'s, Scene> {
        let is_new = |mesh: &Arc<Mesh>| !self.first.contains_key(&Arc::as_ptr(mesh).addr());
        let new = round(scene, &self.zooms, is_new);
        let pairs = self.first.values().chain(&new);
        let refined: HashMap<_, _> = (pairs.filter(|[from, to]| !Arc::ptr_eq(from, to)))
            .map(|[from, to]| (Arc::as_ptr(from).addr(), to))
            .collect();
        let mut rounded = Cow::Borrowed(scene);
        for (index, object) in scene.objects.iter().enumerate() {
            if let Some(&mesh) = refined.get(&Arc::as_ptr(&object.mesh).addr()) {
                rounded.to_mut().objects[index].mesh = mesh.clone();
            }
        }
        rounded
    }
}

/// Each chosen mesh that has normals, and what it becomes.
fn round(scene: &Scene, zooms: &Zooms, chosen: impl Fn(&Arc<Mesh>) -> bool) -> Vec<[Arc<Mesh>; 2]> {
    let objects = &scene.objects;
    let (mut numbers, mut users) = (HashMap::new(), Vec::<Vec<usize>>::new());
    for (index, object) in objects.iter().enumerate() {
        // The vertices of a cut-out lie on its facets, and say nothing of the curve.
        let geometry = &object.mesh.geometry;
        if !geometry.normals.is_empty() && !geometry.is_cut && chosen(&object.mesh) {
            let number = *numbers
                .entry(Arc::as_ptr(&object.mesh).addr())
                .or_insert(users.len());
            users.resize(users.len().max(number + 1), Vec::new());
            users[number].push(index);
        }
    }
    let mesh_of = |users: &[usize]| &objects[users[0]].mesh;
    let fit = |(number, users): (usize, &Vec<usize>)| {
        let zoom = zooms.of(users.iter().map(|&index| &objects[index]));
        let mesh = Some(mesh_of(users)).filter(|mesh| zoom.finds_coarse(&mesh.geometry))?;
        Some((number, Fit::new(mesh, &zoom)))
    };
    let each = users.par_iter().enumerate().with_max_len(1);
    let (coarse, mut fits): (Vec<usize>, Vec<Fit>) = each.filter_map(fit).unzip();
    let mut pairs: Vec<_> = users
        .iter()
        .map(|users| [(); 2].map(|()| mesh_of(users).clone()))
        .collect();
    if fits.is_empty() {
        return pairs;
    }

    let instances: Vec<usize> = coarse.iter().map(|&number| users[number].len()).collect();
    let count = scene.triangles();
    divide(
        &mut fits,
        &instances,
        ROOM.saturating_sub(count).max(count / 3),
    );
    fits.par_iter_mut()
        .for_each(|fit| drop(fit.unfold(fit.split_faces())));
    let mut fit_of = vec![None; objects.len()];
    for (fit, &number) in coarse.iter().enumerate() {
        users[number]
            .iter()
            .for_each(|&index| fit_of[index] = Some(fit));
    }
    contact::settle(objects, &fit_of, &mut fits);

    let refined: Vec<_> = fits
        .into_par_iter()
        .with_max_len(1)
        .map(refine::refine)
        .collect();
    for (number, mesh) in coarse.into_iter().zip(refined) {
        if let Some(mesh) = mesh {
            pairs[number][1] = Arc::new(mesh);
        }
    }
    pairs
}

/// Divides the curves as finely as the page needs, or as `budget` triangles allow.
fn divide(fits: &mut [Fit], instances: &[usize], budget: usize) {
    let mut tolerance = OFF_ROUND;
    loop {
        let added = |(fit, &instances): (&mut Fit, &usize)| {
            fit.divide(tolerance);
            fit.added() * instances
        };
        let added: usize = fits.par_iter_mut().zip(instances).map(added).sum();
        if added <= budget {
            return;
        }
        // The count falls faster than the tolerance grows, as edges come to need no cut at all.
        tolerance *= (added as f32 / budget as f32).sqrt().max(1.1);
    }
}
