//! Picks objects by the names of their nodes and materials.

use super::glob::match_owners;
use crate::base::diagnostic::{Diagnostic, Setting, diagnostic, listed_names};
use crate::scene::Scene;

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
    /// Nodes or materials that stay opaque, though the file has them as glass or as cut-outs.
    pub solid: Vec<String>,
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
    pub fn apply(&self, mut scene: Scene) -> Result<Scene, Diagnostic> {
        let lists = [&self.only, &self.exclude, &self.see_through, &self.solid];
        if lists.iter().all(|patterns| patterns.is_empty()) {
            return Ok(scene);
        }
        let mut notes = Vec::new();
        let mut find = |setting, patterns: &[String]| {
            let notes = self.lenient.then_some(&mut notes);
            find(&scene, setting, patterns, notes)
        };
        let only = find(Setting::Only, &self.only)?;
        let exclude = find(Setting::Exclude, &self.exclude)?;
        let see_through = find(Setting::SeeThrough, &self.see_through)?;
        let solid = find(Setting::Solid, &self.solid)?;
        scene.notes.extend(notes);

        let left_out = scene.objects.extract_if(.., |object| {
            let node = object.node as usize;
            object.see_through |= see_through[node].is_some();
            object.solid |= solid[node].is_some();
            !self.only.is_empty() && only[node].is_none() || exclude[node].is_some()
        });
        scene.left_out.extend(left_out);
        for (index, material) in (scene.nodes.len()..).zip(&mut scene.materials) {
            material.see_through |= see_through[index].is_some();
            material.solid |= solid[index].is_some();
        }
        if scene.objects.is_empty() && !self.lenient {
            return Err(
                diagnostic!(Unsuited: "nothing to draw: " Only " and " Exclude " leave no object"),
            );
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
    ) -> Result<Vec<u32>, Diagnostic> {
        let groups = (0..).zip(&self.groups);
        let owners: Vec<u32> = groups
            .flat_map(|(group, it)| vec![group; it.len()])
            .collect();
        let notes = self.lenient.then_some(notes);
        let found = find(
            scene,
            Setting::SilhouetteGroup,
            &self.groups.concat(),
            notes,
        )?;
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

/// For each node, the first pattern that matches it or else its nearest ancestor with a match. The
/// same follows for each material, if the setting takes them. With no `notes`, a miss is an error.
pub(super) fn find(
    scene: &Scene,
    setting: Setting,
    patterns: &[String],
    mut notes: Option<&mut Vec<Diagnostic>>,
) -> Result<Vec<Option<usize>>, Diagnostic> {
    let (materials, kind) = match setting {
        Setting::SeeThrough | Setting::Solid => (&scene.materials[..], "node or material"),
        _ => (&[][..], "node"),
    };
    let materials = (scene.nodes.len()..).zip(materials.iter().map(|it| &*it.name));
    let named = Vec::from_iter(scene.node_names().chain(materials));
    let (mut found, used) = match_owners(patterns, &named);
    for (pattern, _) in patterns.iter().zip(used).filter(|(_, used)| !used) {
        let mut miss = diagnostic!(NoMatch: [setting] " {pattern:?} matches no {kind}");
        if pattern.contains(',') && !pattern.contains('{') {
            miss =
                miss.and(&diagnostic!(NoMatch: " (for several, give each its own " [setting] ")"));
        }
        let Some(notes) = &mut notes else {
            let names = listed_names(named.iter().map(|it| it.1));
            return Err(miss.and(&diagnostic!(NoMatch: "; there are: {names}")));
        };
        notes.push(miss);
    }
    for (index, node) in scene.nodes.iter().enumerate() {
        found[index] = found[index].or_else(|| found[node.parent? as usize]);
    }
    Ok(found)
}
