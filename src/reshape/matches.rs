//! Which of some rules name each object and each material.

use super::glob::match_owners;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::scene::Scene;

/// A bit for each rule.
pub(crate) type RuleSet = u128;

/// What one rule names. With both lists, a thing must be in each.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Patterns {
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
        let [mut of_objects, mut of_materials] = [Vec::new(), Vec::new()];
        for (index, rule) in rules.enumerate() {
            let mut find = |patterns: &[String], names: &[(usize, &str)], kind: &str| {
                let patterns: Vec<&str> = patterns.iter().map(String::as_str).collect();
                let (found, used) = match_owners(&patterns, names);
                for (pattern, _) in patterns.iter().zip(used).filter(|(_, used)| !used) {
                    let number = index + 1;
                    notes.push(diagnostic!(NoMatch: "in rule {number} of the style, {pattern:?} matches no {kind}"));
                }
                let found = found.iter().map(Option::is_some).chain([false]);
                found
                    .map(|is| is || patterns.is_empty())
                    .collect::<Vec<_>>()
            };
            let mut named = find(&rule.objects, &nodes, "node");
            for (own, node) in scene.nodes.iter().enumerate() {
                named[own] |= node.parent.is_some_and(|parent| named[parent as usize]);
            }
            let objects = scene.objects.iter().map(|it| named[it.node as usize]);
            let objects = objects.chain([named[scene.nodes.len()]]).collect();
            let materials = find(&rule.materials, &materials, "material");
            for (sets, named) in [(&mut of_objects, objects), (&mut of_materials, materials)] {
                sets.resize(named.len(), 0);
                (sets.iter_mut().zip(named))
                    .for_each(|(set, is)| *set |= RuleSet::from(is) << index);
            }
        }
        Self([of_objects, of_materials])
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
