//! What a style's rules say of parts, and which of them holds for each node.

use glam::DVec3;

use crate::base::diagnostic::Diagnostic;
use crate::reshape::glob::match_owners;
use crate::reshape::matches::unmatched;
use crate::scene::Scene;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PartRule {
    /// Its place among all the style's rules, from 1.
    pub place: usize,
    pub objects: Vec<String>,
    /// In a whole explosion, in the file's own axes and numbers.
    pub shift: Option<DVec3>,
    pub label: Option<String>,
    pub number: Option<u32>,
}

/// A rule holds for a node by way of one that it names: that node itself, or one above it.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub rule: usize,
    pub node: u32,
}

/// For each node, the last rule with some key that names that very node.
pub(super) fn naming(
    scene: &Scene,
    rules: &[PartRule],
    has_key: impl Fn(&PartRule) -> bool,
    notes: &mut Vec<Diagnostic>,
) -> Vec<Option<usize>> {
    let (mut owners, mut patterns) = (Vec::new(), Vec::new());
    for (index, rule) in rules.iter().enumerate().rev().filter(|it| has_key(it.1)) {
        patterns.extend_from_slice(&rule.objects);
        owners.resize(patterns.len(), index);
    }
    let (found, used) = match_owners(&patterns, &Vec::from_iter(scene.node_names()));
    for index in (0..patterns.len()).rev().filter(|&it| !used[it]) {
        notes.push(unmatched(
            rules[owners[index]].place,
            &patterns[index],
            "node",
        ));
    }
    found.into_iter().map(|it| Some(owners[it?])).collect()
}

/// For each node, the last rule that names it or a node above, by way of the nearest. So `*` takes
/// each part by itself, and not the whole model as one.
pub(super) fn claims(
    scene: &Scene,
    named: impl Iterator<Item = Option<usize>>,
) -> Vec<Option<Claim>> {
    let mut claims = Vec::<Option<Claim>>::new();
    for ((node, it), rule) in (0..).zip(&scene.nodes).zip(named) {
        let above = it.parent.and_then(|parent| claims[parent as usize]);
        let own = rule.map(|rule| Claim { rule, node });
        claims.push(above.into_iter().chain(own).max_by_key(|it| it.rule));
    }
    claims
}
