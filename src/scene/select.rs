//! Picks objects by the names of their nodes and materials.

use super::Scene;
use super::glob::match_names;
use crate::diagnostic::{Cause, Diagnostic};
use crate::error::{RenderError, listed_names};

/// Which objects are drawn, and which of them hide nothing.
///
/// A pattern is a name as it stands, or a glob with `*`, `?`, `[a-z]` and `{a,b}`. One that matches
/// a node applies to its descendants too.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// If not empty, the nodes to draw.
    pub only: Vec<String>,
    /// Nodes to leave out, even those that `only` names.
    pub exclude: Vec<String>,
    /// Nodes or materials that are drawn, but hide nothing and cast no shadow.
    pub see_through: Vec<String>,
    /// Makes a pattern that matches nothing a note, and not an error.
    pub lenient: bool,
}

/// Which objects share an outline in the `silhouette` layer. By default each has its own.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SilhouetteOptions {
    /// Each list of patterns, as in a [`Selection`], makes one group of the objects that match.
    pub groups: Vec<Vec<String>>,
    /// Makes one group of all the other objects.
    pub whole_scene: bool,
    /// Drops the silhouette, and keeps the lines inside it.
    pub inner_only: bool,
    /// Makes a pattern that matches nothing a note, and not an error.
    pub lenient: bool,
}

impl Selection {
    /// The part of the scene that is selected.
    ///
    /// # Errors
    ///
    /// If a pattern matches nothing, or no object is left, unless the selection is `lenient`.
    pub fn apply(&self, mut scene: Scene) -> Result<Scene, RenderError> {
        if self.only.is_empty() && self.exclude.is_empty() && self.see_through.is_empty() {
            return Ok(scene);
        }
        let mut notes = Vec::new();
        let mut find = |flag, patterns: &[String], materials| {
            let patterns: Vec<_> = patterns.iter().map(String::as_str).collect();
            find(
                &scene,
                flag,
                &patterns,
                materials,
                self.lenient.then_some(&mut notes),
            )
        };
        let only = find("--only", &self.only, false)?;
        let exclude = find("--exclude", &self.exclude, false)?;
        let see_through = find("--see-through", &self.see_through, true)?;
        scene.notes.extend(notes);

        let before = scene.objects.len();
        scene.objects.retain_mut(|object| {
            let node = object.node as usize;
            object.see_through |= see_through[node].is_some();
            (self.only.is_empty() || only[node].is_some()) && exclude[node].is_none()
        });
        scene.left_out += before - scene.objects.len();
        let materials = &see_through[scene.nodes.len()..];
        for (material, found) in scene.materials.iter_mut().zip(materials) {
            material.see_through |= found.is_some();
        }
        if scene.objects.is_empty() && !self.lenient {
            let message = "nothing to draw: --only and --exclude leave no object";
            return Err(RenderError::Scene(message.to_owned()));
        }
        Ok(scene)
    }
}

impl SilhouetteOptions {
    /// The group of each object.
    pub(crate) fn assign(
        &self,
        scene: &Scene,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Vec<u32>, RenderError> {
        let (owners, patterns): (Vec<u32>, Vec<&str>) = (0..)
            .zip(&self.groups)
            .flat_map(|(group, patterns)| patterns.iter().map(move |p| (group, p.as_str())))
            .unzip();
        let notes = self.lenient.then_some(notes);
        let found = find(scene, "--silhouette-group", &patterns, false, notes)?;
        let first_free = self.groups.len() as u32;
        let objects = (first_free..).zip(&scene.objects);
        let groups = objects.map(|(own, object)| match found[object.node as usize] {
            Some(pattern) => owners[pattern],
            None if self.whole_scene => first_free,
            None => own,
        });
        Ok(groups.collect())
    }
}

/// For each node, the first pattern that matches it or else its nearest ancestor with a match. With
/// `materials`, the same follows for each material. With no `notes` to take it, a miss is an error.
fn find(
    scene: &Scene,
    flag: &str,
    patterns: &[&str],
    materials: bool,
    mut notes: Option<&mut Vec<Diagnostic>>,
) -> Result<Vec<Option<usize>>, RenderError> {
    let mut names: Vec<_> = scene.nodes.iter().map(|node| &*node.name).collect();
    if materials {
        names.extend(scene.materials.iter().map(|material| &*material.name));
    }
    let (mut found, used) = match_names(patterns, &names);
    for (pattern, _) in patterns.iter().zip(used).filter(|(_, used)| !used) {
        let kind = if materials {
            "node or material"
        } else {
            "node"
        };
        let mut miss = format!("{flag} {pattern:?} matches no {kind}");
        if pattern.contains(',') && !pattern.contains('{') {
            miss += " (for several, repeat the flag)";
        }
        let Some(notes) = &mut notes else {
            let names = listed_names(names.iter().copied());
            return Err(RenderError::Scene(format!("{miss}; there are: {names}")));
        };
        notes.push(Diagnostic::new(Cause::NoMatch, miss));
    }
    for (index, node) in scene.nodes.iter().enumerate() {
        found[index] = found[index].or_else(|| found[node.parent? as usize]);
    }
    Ok(found)
}
