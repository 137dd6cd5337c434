//! Makes meshes round: fitted faces on their shapes, and free-form ones as the file's normals say.
//!
//! Each edge becomes a cubic curve and each face a patch between three of them. The mesh's own
//! vertices never move, and a patch is cut into only as many triangles as the page can show.

mod clash;
mod contact;
mod curve;
mod fit;
mod light;
mod normals;
mod patch;
mod recut;
mod refine;

use std::borrow::Cow;
use std::sync::Arc;

use super::Zooms;
use super::meshes::{ByMesh, instances};
use crate::base::geom::tolerance::OFF_ROUND;
use crate::base::parallel;
use crate::scene::{Mesh, Object, Scene};
use fit::Fit;

/// Rounding may bring a scene to this many triangles, counting every instance, or add a third if
/// that is more. Where the page asks for more than that, the whole scene is refined less finely.
const ROOM: usize = 150_000;
/// Faces in one thread's share.
const BATCH: usize = 2048;

/// What meshes have become, if they have changed.
type Rounded = ByMesh<Option<Arc<Mesh>>>;

/// Rounds the frames of one drawing or sequence.
pub(crate) struct Rounding {
    zooms: Zooms,
    /// The first frame's meshes. Those that do not deform stay so in all frames.
    first: Rounded,
}

impl Rounding {
    pub fn new(first: &Scene, zooms: Zooms) -> Self {
        let first = round(first, &zooms, &Rounded::default());
        Self { zooms, first }
    }

    /// Borrowed if nothing in it needs refining.
    pub fn apply<'s>(&self, scene: &'s Scene) -> Cow<'s, Scene> {
        let new = round(scene, &self.zooms, &self.first);
        let mut rounded = Cow::Borrowed(scene);
        for (index, Object { mesh, .. }) in scene.objects.iter().enumerate() {
            if let Some(Some(mesh)) = self.first.get(mesh).or(new.get(mesh)) {
                rounded.to_mut().objects[index].mesh = mesh.clone();
            }
        }
        rounded
    }
}

/// Each mesh that is not `known` yet.
fn round(scene: &Scene, zooms: &Zooms, known: &Rounded) -> Rounded {
    // The vertices of a cut-out lie on its facets, and say nothing of the curve.
    let meshes = instances(&scene.objects, |Object { mesh, .. }| {
        !mesh.geometry.is_cut && known.get(mesh).is_none()
    });
    let mut rounded = Rounded::default();
    (meshes.iter()).for_each(|users| rounded.insert(&users[0].mesh, None));
    let fits = parallel::flat_map(&meshes, |users| {
        let (mesh, zoom) = (&users[0].mesh, zooms.of(users));
        let is_coarse = zoom.finds_coarse(mesh);
        is_coarse.then(|| (Fit::new(mesh, &zoom), users.len()))
    });
    let (mut fits, instances): (Vec<Fit>, Vec<usize>) = fits.into_iter().unzip();
    if fits.is_empty() {
        return rounded;
    }

    let count = scene.triangles();
    let budget = ROOM.saturating_sub(count).max(count / 3);
    divide(&mut fits, &instances, budget);
    parallel::each(&mut fits, Fit::unfold);
    contact::settle(&scene.objects, &mut fits);
    for (source, mesh) in parallel::map(fits, |fit| (fit.mesh.clone(), refine::refine(fit))) {
        rounded.insert(&source, mesh);
    }
    rounded
}

/// Divides the curves as finely as the page needs, or as `budget` triangles allow.
fn divide(fits: &mut [Fit], instances: &[usize], budget: usize) {
    let mut tolerance = OFF_ROUND;
    loop {
        let added = parallel::map(fits.iter_mut().zip(instances), |(fit, instances)| {
            fit.divide(tolerance);
            fit.added() * instances
        });
        let added: usize = added.iter().sum();
        if added <= budget {
            return;
        }
        // The count falls faster than the tolerance grows, as edges come to need no cut at all.
        tolerance *= (added as f32 / budget as f32).sqrt().max(1.1);
    }
}
