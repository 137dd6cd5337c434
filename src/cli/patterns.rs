//! Finds a pattern that matches in no model of a batch, before it can spoil the drawings.

use anyhow::{Result, ensure};
use lineart::{Cause, Options, Scene, Selection};

struct Pattern<'a> {
    flag: &'static str,
    text: &'a String,
    takes_materials: bool,
}

impl Pattern<'_> {
    fn misses(&self, scene: &Scene) -> bool {
        let mut probe = Selection::default();
        match self.takes_materials {
            true => probe.solid.push(self.text.clone()),
            false => probe.only.push(self.text.clone()),
        }
        let outcome = probe.apply(scene.clone());
        outcome.is_err_and(|why| why.cause() == Cause::NoMatch)
    }
}

/// Takes only as many scenes as it needs, which is mostly one. A model that cannot be read may be
/// the one that is meant, and fails the batch in its turn.
pub fn check(
    selection: &Selection,
    options: &Options,
    mut scenes: impl Iterator<Item = Option<Scene>>,
) -> Result<()> {
    let groups = options.silhouette.groups.concat();
    let lists = [
        ("--only", &selection.only, false),
        ("--exclude", &selection.exclude, false),
        ("--see-through", &selection.see_through, true),
        ("--solid", &selection.solid, true),
        ("--uncut", &options.section.uncut, false),
        ("--silhouette-group", &groups, false),
    ];
    let patterns = lists
        .into_iter()
        .flat_map(|(flag, texts, takes_materials)| {
            texts.iter().map(move |text| Pattern {
                flag,
                text,
                takes_materials,
            })
        });
    let mut missed: Vec<_> = patterns.collect();
    while !missed.is_empty()
        && let Some(scene) = scenes.next()
    {
        missed.retain(|it| scene.as_ref().is_some_and(|scene| it.misses(scene)));
    }
    let named = |it: &Pattern| format!("{} {:?}", it.flag, it.text);
    ensure!(
        missed.is_empty(),
        "nothing in any of the models matches {}; lineart info lists a model's names",
        Vec::from_iter(missed.iter().map(named)).join(" or ")
    );
    Ok(())
}
