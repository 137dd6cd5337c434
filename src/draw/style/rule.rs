//! Rules: the tables of a style file again, for the objects or materials that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use toml::de::DeTable;

use super::value::{Entry, Result};
use super::{Style, tables};
use crate::base::layer::Layers;
use crate::base::order::sort_by_key;
use crate::reshape::{Patterns, RuleSet};

const KEYS: &str = "objects, materials, lines, and a table for each layer";

/// The rules of a style, in order. They are kept as they were written, since any set of them may
/// meet on one object, and are read again for each such set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Rules {
    pub patterns: Vec<Patterns>,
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
        if listed.len() > RuleSet::BITS as usize {
            return Err(entry.error(format_args!("a style has at most {} rules", RuleSet::BITS)));
        }
        let patterns = listed.into_iter().map(|rule| apply(rule, &mut trial));
        Ok(Self {
            patterns: patterns.collect::<Result<_>>()?,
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
            for (_, &rule) in rules.iter().enumerate().filter(|it| set >> it.0 & 1 != 0) {
                apply(rule, &mut style).expect("it was read before");
            }
            (set, style)
        };
        BTreeSet::from_iter(sets).into_iter().map(applied).collect()
    }
}

fn apply(rule: Entry, style: &mut Style) -> Result<Patterns> {
    let (mut patterns, mut entries) = (Patterns::default(), rule.table()?);
    sort_by_key(&mut entries, |entry| tables::narrowness(entry.key));
    for entry in entries {
        let names = || match entry.string() {
            Ok(name) => Ok(vec![name.to_owned()]),
            Err(_) => entry.list(|name| name.string().map(str::to_owned)),
        };
        match entry.key {
            "objects" => patterns.objects = names()?,
            "materials" => patterns.materials = names()?,
            _ if tables::set_table(style, entry, true)? => {}
            _ => return Err(entry.unknown("in a rule", KEYS)),
        }
    }
    if patterns == Patterns::default() {
        return Err(rule
            .error("say what it is for, as in objects = [\"Hero*\"] or materials = [\"Steel\"]"));
    }
    Ok(patterns)
}
