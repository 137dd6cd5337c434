//! Rules: the tables of a style file again, for the objects or materials that they name, and how
//! parts move and are listed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;
use toml::de::DeTable;

use super::value::{Entry, Result};
use super::{Style, tables};
use crate::base::layer::Layers;
use crate::base::order::sort_by_key;
use crate::reshape::{PartRule, Patterns, RuleSet};

const KEYS: &str = "objects, materials, move, label, number, lines, and a table for each layer";
/// More digits could not be read in a balloon.
const MAX_NUMBER: u32 = 9999;
/// In a file's own numbers. Past this, `f32` has lost the model.
const MAX_MOVE: f64 = 1e9;

/// The rules of a style, in order. They are kept as they were written, since any set of them may
/// meet on one object, and are read again for each such set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rules {
    /// Of those that have a table.
    pub patterns: Vec<Patterns>,
    pub parts: Vec<PartRule>,
    /// The layers that one of them turns on.
    pub shown: Layers,
    text: Arc<str>,
}

impl Rules {
    /// `entry` is the list of rules in the file with this `text`.
    pub(super) fn read(entry: Entry, text: &str, style: &Style) -> Result<Self> {
        let mut trial = Style {
            layers: Layers::NONE,
            ..style.clone()
        };
        let cure = |_| entry.error("write [[rule]], with two brackets");
        let listed = entry.list(Ok).map_err(cure)?;
        let (mut patterns, mut parts) = (Vec::new(), Vec::new());
        for (place, rule) in (1..).zip(listed) {
            let (named, part) = apply(rule, &mut trial)?;
            patterns.extend(named.map(|it| Patterns { place, ..it }));
            parts.extend(part.map(|it| PartRule { place, ..it }));
        }
        if patterns.len() > RuleSet::BITS as usize {
            return Err(entry.error(format_args!(
                "a style has at most {} rules, besides those with only move, label and number",
                RuleSet::BITS
            )));
        }
        Ok(Self {
            patterns,
            parts,
            shown: trial.layers,
            text: text.into(),
        })
    }

    /// The style as each of these sets of rules leaves it.
    pub fn applied(
        &self,
        style: &Style,
        sets: impl Iterator<Item = RuleSet>,
    ) -> BTreeMap<RuleSet, Style> {
        let document = DeTable::parse(&self.text).expect("it was read before");
        let entries = Entry::all(document.get_ref(), &self.text).into_iter();
        let listed = entries.filter(|entry| entry.key == "rule");
        let rules: Vec<_> = listed.flat_map(|it| it.list(Ok)).flatten().collect();
        let applied = |set: RuleSet| {
            let mut style = style.clone();
            for (_, it) in self
                .patterns
                .iter()
                .enumerate()
                .filter(|it| set >> it.0 & 1 != 0)
            {
                apply(rules[it.place - 1], &mut style).expect("it was read before");
            }
            (set, style)
        };
        BTreeSet::from_iter(sets).into_iter().map(applied).collect()
    }
}

/// Gives what its tables are for, unless it is only about parts, and what it says of those.
fn apply(rule: Entry, style: &mut Style) -> Result<(Option<Patterns>, Option<PartRule>)> {
    let (mut patterns, mut entries) = (Patterns::default(), rule.table()?);
    let (mut part, mut has_table) = (PartRule::default(), false);
    sort_by_key(&mut entries, |entry| tables::narrowness(entry.key));
    for &entry in &entries {
        let names = || match entry.string() {
            Ok(name) => Ok(vec![name.to_owned()]),
            Err(_) => entry.list(|name| name.string().map(str::to_owned)),
        };
        match entry.key {
            "objects" => patterns.objects = names()?,
            "materials" => patterns.materials = names()?,
            "move" => part.shift = Some(shift(entry)?),
            "label" => part.label = Some(entry.string()?.to_owned()),
            "number" => part.number = Some(entry.whole(1, MAX_NUMBER)?),
            _ if tables::set_table(style, entry, true)? => has_table = true,
            _ => return Err(entry.unknown("in a rule", KEYS)),
        }
    }
    if patterns == Patterns::default() {
        return Err(rule
            .error("say what it is for, as in objects = [\"Hero*\"] or materials = [\"Steel\"]"));
    }
    let Some(key) = entries.iter().find(|it| tables::is_of_part(it.key)) else {
        return Ok((Some(patterns), None));
    };
    if !patterns.materials.is_empty() {
        return Err(
            key.error("it is for whole parts; give it a rule with objects and no materials")
        );
    }
    part.objects.clone_from(&patterns.objects);
    Ok((has_table.then_some(patterns), Some(part)))
}

fn shift(entry: Entry) -> Result<DVec3> {
    let numbers = entry.list(|it| it.number(-MAX_MOVE..=MAX_MOVE))?.try_into();
    let cure = "expected x, y and z in the file's own numbers, such as [0, 0.05, 0]";
    numbers
        .map(DVec3::from_array)
        .map_err(|_| entry.error(cure))
}
