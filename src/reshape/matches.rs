//! Which of some rules name each object and each material.

use super::glob::match_owners;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::scene::Scene;

/// A bit for each rule.
pub(crate) type RuleSet = u128;

/// What one rule names. With both lists, a thing must be in each.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Patterns {
    /// The rule's place among all those of the style, from 1.
    pub place: usize,
    pub objects: Vec<String>,
    pub materials: Vec<String>,
}

/// For each object, and last for none; and the same for materials. Empty if there is no rule.
#[derive(Clone, Default)]
pub(crate) struct Matches([Vec<RuleSet>; 2]);

impl Matches {
    /// A node's name stands for its descendants too. A pattern that matches nothing gets a note.
    pub fn new<'p>(
        scene: &Scene,
        rules: impl Iterator<Item = &'p Patterns>,
        notes: &mut Vec<Diagnostic>,
    ) -> Self {
        let nodes = Vec::from_iter(scene.node_names());
        let materials = Vec::from_iter(scene.materials.iter().map(|it| &*it.name).enumerate());
        let [mut of_nodes, mut of_materials] = [Vec::new(), Vec::new()];
        for (index, rule) in rules.enumerate() {
            let mut mark = |sets: &mut Vec<RuleSet>, patterns: &[String], names, kind: &str| {
                let (mut found, used) = match_owners(patterns, names);
                for (pattern, _) in patterns.iter().zip(used).filter(|(_, used)| !used) {
                    notes.push(unmatched(rule.place, pattern, kind));
                }
                found.push(None);
                sets.resize(found.len(), 0);
                for (set, found) in sets.iter_mut().zip(found) {
                    *set |= RuleSet::from(found.is_some() || patterns.is_empty()) << index;
                }
            };
            mark(&mut of_nodes, &rule.objects, &nodes, "node");
            mark(&mut of_materials, &rule.materials, &materials, "material");
        }
        let Some(&of_none) = of_nodes.last() else {
            return Self::default();
        };
        for (own, node) in scene.nodes.iter().enumerate() {
            of_nodes[own] |= node.parent.map_or(0, |parent| of_nodes[parent as usize]);
        }
        let of_objects = scene.objects.iter().map(|it| of_nodes[it.node as usize]);
        Self([of_objects.chain([of_none]).collect(), of_materials])
    }

    pub fn is_empty(&self) -> bool {
        self.0[0].is_empty()
    }

    pub fn of(&self, object: Option<u32>, material: Option<u32>) -> RuleSet {
        let of = |sets: &[RuleSet], index: Option<u32>| {
            let set = index.and_then(|it| sets.get(it as usize)).or(sets.last());
            set.copied().unwrap_or(0)
        };
        of(&self.0[0], object) & of(&self.0[1], material)
    }
}

pub(super) fn unmatched(place: usize, pattern: &str, kind: &str) -> Diagnostic {
    diagnostic!(NoMatch: "in rule {place} of the style, {pattern:?} matches no {kind}")
}
