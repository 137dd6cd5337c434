//! Gathers objects into parts: the pieces of one solid, and all below a node that a rule names.

use std::collections::HashMap;
use std::hash::Hash;

use glam::DVec3;

use super::rules::{Claim, PartRule, claims, naming};
use super::wires;
use crate::base::diagnostic::Diagnostic;
use crate::base::geom::Partition;
use crate::base::parallel;
use crate::reshape::patches;
use crate::scene::Scene;

/// Objects that move as one.
pub(in crate::reshape) struct Moving {
    pub members: Vec<usize>,
    /// The lowest node that has them all, unless that is the scene itself.
    pub node: Option<u32>,
    /// In the world, where a rule gives it.
    pub shift: Option<DVec3>,
}

/// Objects that are listed as one.
pub(in crate::reshape) struct Listed<'r> {
    pub members: Vec<usize>,
    /// The lowest node that has them all, and the one that a rule names if that has them too.
    pub node: Option<u32>,
    pub named: Option<u32>,
    pub label: Option<&'r str>,
    pub number: Option<u32>,
}

pub(in crate::reshape) struct Parts<'a> {
    scene: &'a Scene,
    rules: &'a [PartRule],
    /// For each object, the first piece of its solid.
    solids: Vec<u32>,
    /// For each node.
    moved: Vec<Option<Claim>>,
    named: Vec<Option<Claim>>,
    labels: Vec<Option<usize>>,
    numbers: Vec<Option<usize>>,
}

impl<'a> Parts<'a> {
    pub fn new(scene: &'a Scene, rules: &'a [PartRule], notes: &mut Vec<Diagnostic>) -> Self {
        let (objects, mut solids) = (&scene.objects, Partition::new(scene.objects.len()));
        let open = parallel::flat_map((0..).zip(objects), |(index, it)| {
            patches::is_open(&it.mesh).then_some(index)
        });
        patches::join(scene, &open, &mut solids);
        wires::join(scene, &mut solids);
        let shifts = naming(scene, rules, |it| it.shift.is_some(), notes);
        let labels = naming(scene, rules, |it| it.label.is_some(), notes);
        let numbers = naming(scene, rules, |it| it.number.is_some(), notes);
        Self {
            scene,
            rules,
            solids: solids.into_groups(),
            moved: claims(scene, shifts.into_iter()),
            named: claims(scene, labels.iter().zip(&numbers).map(|(a, b)| *a.max(b))),
            labels,
            numbers,
        }
    }

    /// Those of the first so many objects. A rule may take pieces out of any part.
    pub fn moving(&self, count: usize) -> Vec<Moving> {
        let rule = |it| Some(self.claim(&self.moved, it)?.rule);
        let mut groups = Partition::new(count);
        join(&mut groups, count, |it| self.owner(&self.moved, it));
        join(&mut groups, count, |it| {
            Some((self.owner(&self.named, it)?, rule(it)))
        });
        join(&mut groups, count, |it| {
            Some((self.solids[it], self.names(it), rule(it)))
        });
        let part = |members: Vec<usize>| {
            let shift = rule(members[0]).and_then(|it| self.rules[it].shift);
            Moving {
                node: self.above(&members),
                shift: shift.map(|it| self.scene.file_to_world.transform_vector3(it)),
                members,
            }
        };
        self.members(groups).map(part).collect()
    }

    pub fn listed(&self) -> Vec<Listed<'a>> {
        let count = self.solids.len();
        let mut groups = Partition::new(count);
        join(&mut groups, count, |it| self.owner(&self.named, it));
        join(&mut groups, count, |it| {
            Some((self.solids[it], self.names(it)))
        });
        let part = |members: Vec<usize>| {
            let [label, number] = self.names(members[0]).map(|it| Some(&self.rules[it?]));
            let named = self.claim(&self.named, members[0]).map(|it| it.node);
            let node = self.above(&members);
            Listed {
                node,
                named: named.filter(|&it| Some(it) <= node),
                label: label.and_then(|it| it.label.as_deref()),
                number: number.and_then(|it| it.number),
                members,
            }
        };
        self.members(groups).map(part).collect()
    }

    fn claim(&self, claims: &[Option<Claim>], object: usize) -> Option<Claim> {
        claims[self.scene.objects[object].node as usize]
    }

    /// What the objects share that one claim makes a part of. A node's own instances are a part each.
    fn owner(&self, claims: &[Option<Claim>], object: usize) -> Option<(u32, usize)> {
        let (node, objects) = (self.claim(claims, object)?.node, &self.scene.objects);
        let is_own = |it: usize| objects[it].node == node;
        let is_further = object > 0 && is_own(object) && is_own(object - 1);
        Some((node, if is_further { object } else { 0 }))
    }

    /// The rules that give an object's part its label and its number.
    fn names(&self, object: usize) -> [Option<usize>; 2] {
        let claim = self.claim(&self.named, object);
        [&self.labels, &self.numbers].map(|rules| rules[claim?.node as usize])
    }

    fn members(&self, groups: Partition) -> impl Iterator<Item = Vec<usize>> {
        let mut all = groups.into_members();
        for members in &mut all {
            members.retain(|&it| !self.scene.objects[it].is_collapsed());
        }
        all.into_iter().filter(|it| !it.is_empty())
    }

    /// Nodes are in the order of a walk, so what has the first and the last has all.
    fn above(&self, members: &[usize]) -> Option<u32> {
        let nodes = members.iter().map(|&it| self.scene.objects[it].node);
        let (mut a, mut b) = (nodes.clone().min()?, nodes.max()?);
        while a != b {
            (a, b) = (a.min(b), self.scene.nodes[a.max(b) as usize].parent?);
        }
        Some(a)
    }
}

/// Joins those of so many that have the same key.
fn join<K: Hash + Eq>(groups: &mut Partition, count: usize, key: impl Fn(usize) -> Option<K>) {
    let mut firsts = HashMap::new();
    for (index, key) in (0..count).filter_map(|it| Some((it as u32, key(it)?))) {
        groups.join(index, *firsts.entry(key).or_insert(index));
    }
}
