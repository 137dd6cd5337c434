//! Numbers the parts and moves them apart, alike in all frames of a drawing or sequence.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::DVec3;

use super::explode::{Move, explode};
use super::parts::{PartRule, Parts, list};
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::scene::{Item, Object, Scene, Trail};

pub(crate) struct Assembly {
    /// By node, and by number among that node's objects.
    fates: HashMap<(u32, u32), Fate>,
    items: Vec<Item>,
    notes: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Default)]
struct Fate {
    item: Option<u32>,
    offset: DVec3,
    /// The ends of its part's trail, from the middle of this object.
    trail: Option<[DVec3; 2]>,
}

impl Assembly {
    /// `None` if the parts are neither exploded, by this `factor`, nor listed.
    pub fn new(
        scene: &Scene,
        rules: &[PartRule],
        factor: f64,
        is_listed: bool,
    ) -> Result<Option<Self>, Diagnostic> {
        if factor == 0.0 && !is_listed {
            return Ok(None);
        }
        // The pictures of a series agree, whatever each leaves out.
        let mut whole = Cow::Borrowed(scene);
        if is_listed && rules.iter().any(|it| it.number.is_some()) {
            whole.to_mut().objects.extend_from_slice(&scene.left_out);
        }
        let (shown, mut notes) = (scene.objects.len(), Vec::new());
        let parts = Parts::new(&whole, rules, &mut notes);
        let (mut fates, mut items) = (vec![Fate::default(); shown], Vec::new());
        if is_listed {
            for (item, members) in list(&whole, shown, parts.listed(), rules)? {
                (members.iter()).for_each(|&it| fates[it].item = Some(items.len() as u32));
                items.push(item);
            }
        }
        if factor != 0.0 {
            let moving = parts.moving(shown);
            let is_ruled = moving.iter().any(|it| it.shift.is_some());
            for (members, centre, Move { offset, own }) in explode(scene, moving, factor) {
                members.iter().for_each(|&it| fates[it].offset = offset);
                let first = &scene.objects[members[0]];
                let start = centre - first.to_world.translation - middle(first);
                fates[members[0]].trail = (own != DVec3::ZERO).then(|| [start, start - own]);
            }
            if fates.iter().all(|it| it.offset == DVec3::ZERO) {
                let why = match is_ruled {
                    true => "the style's rules hold the parts in place",
                    false => "the model is one object, or its objects are apart already",
                };
                notes.push(diagnostic!(NoEffect: Explode " moves nothing: {why}"));
            }
        }
        Ok(Some(Self {
            fates: keys(scene).zip(fates).collect(),
            items,
            notes,
        }))
    }

    pub fn apply(&self, scene: &Scene) -> Scene {
        let mut changed = scene.clone();
        for ((index, object), key) in (0..).zip(&mut changed.objects).zip(keys(scene)) {
            let fate = self.fates.get(&key).copied().unwrap_or_default();
            object.to_world.translation += fate.offset;
            object.item = fate.item;
            changed.trails.extend(fate.trail.map(|ends| Trail {
                object: index,
                ends: ends.map(|end| end + middle(object)),
            }));
        }
        changed.items.clone_from(&self.items);
        changed.notes.extend_from_slice(&self.notes);
        changed
    }
}

/// From its origin.
fn middle(object: &Object) -> DVec3 {
    (object.to_world).transform_vector3(object.mesh.bounds().centre().as_dvec3())
}

/// What tells each object from the others, even in a frame that hides some.
fn keys(scene: &Scene) -> impl Iterator<Item = (u32, u32)> {
    let nodes = scene.objects.chunk_by(|a, b| a.node == b.node);
    nodes.flat_map(|objects| objects.iter().map(|object| object.node).zip(0..))
}
