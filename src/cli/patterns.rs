//! Finds a pattern that matches in no model of a batch, before it can spoil the drawings.

use anyhow::{Result, ensure};
use lineart::{Cause, Options, Scene, Selection};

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
    // Each as it was typed, and as a selection of its own.
    let mut missed = Vec::new();
    for (flag, texts, takes_materials) in lists {
        for text in texts {
            let mut probe = Selection::default();
            match takes_materials {
                true => probe.solid.push(text.clone()),
                false => probe.only.push(text.clone()),
            }
            missed.push((format!("{flag} {text:?}"), probe));
        }
    }
    while !missed.is_empty()
        && let Some(scene) = scenes.next()
    {
        let refusal = |probe: &Selection| probe.apply(scene.clone()?).err();
        missed.retain(|(_, probe)| refusal(probe).is_some_and(|why| why.cause() == Cause::NoMatch));
    }
    ensure!(
        missed.is_empty(),
        "nothing in any of the models matches {}; lineart info lists a model's names",
        Vec::from_iter(missed.into_iter().map(|it| it.0)).join(" or ")
    );
    Ok(())
}
