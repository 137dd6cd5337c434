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
use std::sync::Arc;

use glam::Vec2;
use rayon::prelude::*;

use crate::base::diagnostic::diagnostic;
use crate::base::geom::Partition;
use crate::scene::{AlphaMode, Geometry, Material, Mesh, Object, Scene, Shader, Tint, Wanted};
use cutting::Cutting;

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
    meshes: HashMap<usize, Reshaped>,
    /// How many times the outlines were made coarser, to keep within the bounds.
    coarser: u32,
    unread: Vec<crate::scene::Unread>,
}

struct Reshaped {
    /// It is kept so that its address is not used again.
    _source: Arc<Mesh>,
    mesh: Arc<Mesh>,
    tints: Vec<(u32, Tint)>,
}

fn address(mesh: &Arc<Mesh>) -> usize {
    Arc::as_ptr(mesh).addr()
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
            let key = address(&object.mesh);
            let Some(found) = self.first.meshes.get(&key).or(new.meshes.get(&key)) else {
                continue;
            };
            object.mesh = found.mesh.clone();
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
        let is_new = |it: &Object| !it.solid && !self.first.meshes.contains_key(&address(&it.mesh));
        let mut users = users(scene.objects.iter().filter(|it| is_new(it)), zoom);
        users.retain(|users| {
            let parts = users.mesh.geometry.parts.iter();
            let open = parts.filter(|part| may_open(&materials[part.material as usize]));
            open.map(|part| used[part.material as usize] = true).count() > 0
        });
        let wanted = |index: usize| Wanted {
            opacity: used[index],
            color: used[index] && glass::is_possible(&materials[index]),
            relief: false,
        };
        let shaders = Shader::all(materials, wanted, &mut outcome.unread);
        let each = users.par_iter().with_max_len(1);
        let mut cuttings: Vec<_> = each.map(|it| Cutting::new(it, &shaders)).collect();

        outcome.coarser = self.first.coarser;
        loop {
            let (coarser, is_last) = (outcome.coarser, outcome.coarser >= COARSEST);
            let work: Vec<f64> = cuttings.par_iter().map(|it| it.work(coarser)).collect();
            if work.iter().sum::<f64>() <= MOST_WORK || is_last {
                let each = cuttings.par_iter_mut().with_max_len(1);
                if each.map(|it| it.cut(coarser)).sum::<usize>() <= MOST_ADDED || is_last {
                    break;
                }
            }
            outcome.coarser += 1;
        }
        let finish = |cutting: Cutting| {
            let source = cutting.users.mesh.clone();
            let (geometry, tints) = cutting.finish(materials.len() as u32);
            let mesh = geometry.map_or_else(|| source.clone(), |it| Arc::new(Mesh::new(it)));
            let key = address(&source);
            let reshaped = Reshaped {
                _source: source,
                mesh,
                tints,
            };
            (key, reshaped)
        };
        outcome.meshes = cuttings.into_par_iter().map(finish).collect();
        outcome
    }
}

/// The instances of one mesh.
struct Users<'s> {
    mesh: &'s Arc<Mesh>,
    count: usize,
    /// That of the largest.
    zoom: f64,
}

fn users<'s>(objects: impl Iterator<Item = &'s Object>, zoom: Zoom) -> Vec<Users<'s>> {
    let (mut numbers, mut all) = (HashMap::new(), Vec::new());
    for object in objects {
        let number = *numbers.entry(address(&object.mesh)).or_insert(all.len());
        if number == all.len() {
            all.push(Users {
                mesh: &object.mesh,
                count: 0,
                zoom: 0.0,
            });
        }
        all[number].count += 1;
        all[number].zoom = all[number].zoom.max(zoom(object));
    }
    all
}

/// For each triangle, the place among them of the first that it is joined to, in space and by any
/// `uvs` too.
fn pieces(geometry: &Geometry, triangles: Range<u32>, uvs: Option<&[Vec2]>) -> Vec<usize> {
    let (mut pieces, mut first_use) = (Partition::new(triangles.len()), HashMap::new());
    for (index, triangle) in (0..).zip(triangles) {
        for vertex in geometry.triangles[triangle as usize].map(|it| it as usize) {
            let position = (geometry.positions[vertex] + 0.0).to_array();
            let uv = uvs.map(|uvs| uvs[vertex].to_array().map(f32::to_bits));
            let key = (position.map(f32::to_bits), uv);
            pieces.join(*first_use.entry(key).or_insert(index), index);
        }
    }
    (pieces.into_groups().into_iter().map(|it| it as usize)).collect()
}
