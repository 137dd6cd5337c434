//! Believes what materials say of a surface: cut-outs are cut out, glass lets sight through, and
//! an inverted hull is left out.
//!
//! Glass gets a twin of its material that is see-through, so one mesh may be part glass, and an
//! object that is to stay solid keeps its mesh and its materials as they are.

mod cutting;
mod glass;
mod hull;
mod mask;
mod resolution;
mod triangle;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use glam::Vec2;

use super::meshes::{ByMesh, bits, instances};
use crate::base::diagnostic::diagnostic;
use crate::base::geom::Partition;
use crate::base::parallel;
use crate::scene::{AlphaMode, Geometry, Material, Object, Scene, Shader, Unread, Wanted};
use cutting::{Cutting, Reshaped};

/// The most triangles that cutting adds to a scene, counting every instance.
const MOST_ADDED: usize = 2_000_000;
/// The most points at which the alpha is looked at.
const MOST_WORK: f64 = 128e6;
/// After so many halvings every image is a single texel, and there is nothing left to simplify.
const COARSEST: u32 = 24;

/// Pixels on the page for each unit of an object's mesh, at most, in any frame.
pub(crate) type Zoom<'a> = &'a (dyn Fn(&Object) -> f64 + Sync);

/// Treats the frames of one drawing or sequence alike.
pub(crate) struct Materials {
    /// With each texture no larger than the page can use.
    materials: Vec<Material>,
    solid: bool,
    /// What became of the first frame's meshes. Those that do not deform stay so in all frames.
    first: Outcome,
}

#[derive(Default)]
struct Outcome {
    meshes: ByMesh<Reshaped>,
    /// How many times the outlines were made coarser, to keep within the bounds.
    coarser: u32,
    unread: Vec<Unread>,
}

fn may_open(material: &Material) -> bool {
    !material.solid
        && (material.is_hull || material.alpha != AlphaMode::Opaque || glass::is_possible(material))
}

impl Materials {
    /// With `solid`, nothing is cut out or glass.
    pub fn new(first: &Scene, zoom: Zoom, solid: bool) -> Self {
        let mut this = Self {
            materials: resolution::fitted(first, zoom),
            solid,
            first: Outcome::default(),
        };
        if !solid {
            (hull::materials(first).into_iter()).for_each(|it| this.materials[it].is_hull = true);
        }
        this.first = this.reshape(first, zoom);
        this
    }

    /// Borrowed if its materials have nothing to say.
    pub fn apply<'s>(&self, scene: &'s Scene, zoom: Zoom) -> Cow<'s, Scene> {
        let matters = |it: &Material| may_open(it) || it.textures().next().is_some();
        if !self.materials.iter().any(matters) {
            return Cow::Borrowed(scene);
        }
        let new = self.reshape(scene, zoom);
        let mut scene = scene.clone();
        scene.materials.clone_from(&self.materials);
        let count = self.materials.len();
        for object in scene.objects.iter_mut().filter(|object| !object.solid) {
            let known = self.first.meshes.get(&object.mesh);
            let Some(found) = known.or(new.meshes.get(&object.mesh)) else {
                continue;
            };
            if let Some(mesh) = &found.mesh {
                object.mesh = mesh.clone();
            }
            for &(material, tint) in &found.tints {
                if scene.materials.len() == count {
                    scene.materials.extend_from_within(..);
                }
                let twin = &mut scene.materials[count + material as usize];
                if !twin.see_through {
                    (twin.see_through, twin.tint) = (true, Some(tint));
                }
            }
        }
        (scene.unread).extend(self.first.unread.iter().cloned().chain(new.unread));
        let hulls = self.materials.iter().filter(|it| it.is_hull && !it.solid);
        scene.notes.extend(hulls.map(|Material { name, .. }| {
            diagnostic!(Substituted: "material {name:?} is an inverted hull, and is left out; " Solid " keeps it")
        }));
        let coarser = self.first.coarser.max(new.coarser);
        if coarser > 0 {
            let times = 1 << coarser;
            scene.notes.push(diagnostic!(Substituted:
                "cut-outs are drawn {times} times coarser than the page could show, to stay within "
                "the limits of {MOST_ADDED} added triangles and {MOST_WORK} texels"
            ));
        }
        Cow::Owned(scene)
    }

    /// Reshapes each mesh that the first frame did not have, once for all its instances.
    fn reshape(&self, scene: &Scene, zoom: Zoom) -> Outcome {
        let (materials, mut outcome) = (&self.materials, Outcome::default());
        if self.solid || !materials.iter().any(may_open) {
            return outcome;
        }
        let mut used = vec![false; materials.len()];
        let is_new = |it: &Object| !it.solid && self.first.meshes.get(&it.mesh).is_none();
        let mut users = instances(&scene.objects, is_new);
        users.retain(|users| {
            let parts = users[0].mesh.geometry.parts.iter();
            let open = parts.filter(|part| may_open(&materials[part.material as usize]));
            open.map(|part| used[part.material as usize] = true).count() > 0
        });
        let wanted = |index: usize| Wanted {
            opacity: used[index],
            color: used[index] && glass::is_possible(&materials[index]),
            relief: false,
        };
        let shaders = Shader::all(materials, wanted, &mut outcome.unread);
        let mut cuttings = parallel::map(&users, |it| Cutting::new(it, zoom, &shaders));

        for coarser in self.first.coarser..=COARSEST {
            outcome.coarser = coarser;
            let work = parallel::map(&cuttings, |it| it.work(coarser));
            if work.iter().sum::<f64>() <= MOST_WORK || coarser == COARSEST {
                let added = parallel::map(&mut cuttings, |it| it.cut(coarser));
                if added.iter().sum::<usize>() <= MOST_ADDED {
                    break;
                }
            }
        }
        let finished = parallel::map(cuttings, Cutting::finish);
        for (users, reshaped) in users.iter().zip(finished) {
            outcome.meshes.insert(&users[0].mesh, reshaped);
        }
        outcome
    }
}

/// The zoom of the largest of a mesh's instances.
fn largest(users: &[&Object], zoom: Zoom) -> f64 {
    users.iter().map(|it| zoom(it)).fold(0.0, f64::max)
}

/// For each triangle, the place among them of the first that it is joined to, in space and by any
/// `uvs` too.
fn pieces(geometry: &Geometry, triangles: Range<u32>, uvs: Option<&[Vec2]>) -> Vec<usize> {
    let (mut pieces, mut first_use) = (Partition::new(triangles.len()), HashMap::new());
    for (index, triangle) in (0..).zip(triangles) {
        for vertex in geometry.triangles[triangle as usize].map(|it| it as usize) {
            let uv = uvs.map(|uvs| uvs[vertex].to_array().map(f32::to_bits));
            let key = (bits(geometry.positions[vertex]), uv);
            pieces.join(*first_use.entry(key).or_insert(index), index);
        }
    }
    (pieces.into_groups().into_iter().map(|it| it as usize)).collect()
}
