//! Puts the scenes of several files together, under names that tell the files apart.

use std::collections::HashMap;
use std::path::Path;

use glam::DAffine3;

use super::error::{Result, refusal};
use super::limits;
use crate::base::diagnostic::Diagnostic;
use crate::scene::{Node, Scene};

/// What each file is called: its name without the extension or, where that would fit another too,
/// with it, or with its folder, or with a number.
pub fn labels(paths: &[&Path]) -> Vec<String> {
    let choices = |path: &&Path| {
        let folder = path.parent().and_then(Path::file_name);
        let [stem, name, folder] = [path.file_stem(), path.file_name(), folder]
            .map(|it| it.unwrap_or_default().to_string_lossy().into_owned());
        let below = format!("{folder}/{stem}");
        let below = if folder.is_empty() {
            stem.clone()
        } else {
            below
        };
        [stem, name, below]
    };
    let (all, mut counts) = (Vec::from_iter(paths.iter().map(choices)), HashMap::new());
    for key in all.iter().flat_map(|it| it.iter().enumerate()) {
        *counts.entry(key).or_insert(0) += 1;
    }
    let mut seen = HashMap::new();
    let label = |choices: &[String; 3]| {
        let own = choices.iter().enumerate().find(|key| counts[key] == 1);
        own.map(|it| it.1.clone()).unwrap_or_else(|| {
            let number = seen.entry(choices[0].clone()).or_insert(0);
            *number += 1;
            format!("{} {number}", choices[0])
        })
    };
    all.iter().map(label).collect()
}

/// A scene in the world's units, whose meshes count their materials on from those of the files before.
pub struct File {
    pub label: String,
    pub scene: Scene,
}

/// Points and distances are in the numbers of the first.
pub fn join(mut files: Vec<File>) -> Result<Scene> {
    let mut owners = HashMap::new();
    for (index, file) in files.iter_mut().enumerate() {
        file.adopt();
        for node in &file.scene.nodes {
            let owner = owners.entry(node.name.clone()).or_insert(Some(index));
            owner.take_if(|it| *it != index);
        }
    }
    let first = &files[0].scene;
    let is_alike =
        |it: &File| it.scene.is_unit_assumed && it.scene.file_to_world == first.file_to_world;
    let mut all = Scene {
        file_to_world: first.file_to_world,
        is_unit_assumed: files.iter().all(is_alike),
        ..Scene::default()
    };
    for (index, mut file) in files.into_iter().enumerate() {
        for node in 0..file.scene.nodes.len() {
            let name = &file.scene.nodes[node].name;
            if owners[name].is_none() && !name.is_empty() && *name != file.label {
                file.rename(node, format!("{}/{name}", file.label));
            }
        }
        // The caller names the first file.
        let about = refusal(format_args!("{}: ", file.label));
        for note in file.scene.notes.iter_mut().filter(|_| index > 0) {
            *note = Diagnostic::new(note.cause(), about.phrases.clone()).and(note);
        }
        append(&mut all, file.scene);
    }
    let size = all.objects.iter().map(|it| it.mesh.geometry.size() as u64);
    let what = "triangles and lines in all its files";
    limits::check(size.sum(), limits::TRIANGLES, what)?;
    let what = "objects in all its files";
    limits::check(all.objects.len() as u64, limits::OBJECTS, what)?;
    Ok(all)
}

impl File {
    /// Gives it one root, with the file's name. An object that has no name takes that too.
    fn adopt(&mut self) {
        if self.scene.nodes.len() == 1 {
            return self.rename(0, self.label.clone());
        }
        let mut whole = Scene::default();
        whole.nodes.push(Node {
            name: self.label.clone(),
            parent: None,
            to_world: DAffine3::IDENTITY,
        });
        (whole.file_to_world, whole.is_unit_assumed) =
            (self.scene.file_to_world, self.scene.is_unit_assumed);
        append(&mut whole, std::mem::take(&mut self.scene));
        for node in &mut whole.nodes[1..] {
            node.parent.get_or_insert(0);
        }
        for object in &whole.objects {
            let name = &mut whole.nodes[object.node as usize].name;
            if name.is_empty() {
                name.clone_from(&self.label);
            }
        }
        self.scene = whole;
    }

    /// It still answers to its old name.
    fn rename(&mut self, node: usize, name: String) {
        let old = std::mem::replace(&mut self.scene.nodes[node].name, name);
        if !old.is_empty() && old != self.scene.nodes[node].name {
            self.scene.aliases.push((node as u32, old));
        }
    }
}

fn append(all: &mut Scene, mut next: Scene) {
    let nodes = all.nodes.len() as u32;
    let cameras = all.cameras.iter().map(|it| it.index + 1).max().unwrap_or(0);
    let lights = all.lights.iter().map(|it| it.index + 1).max().unwrap_or(0);
    let parents = next.nodes.iter_mut().filter_map(|it| it.parent.as_mut());
    let aliases = next.aliases.iter_mut().map(|it| &mut it.0);
    let objects = next.objects.iter_mut().map(|it| &mut it.node);
    (parents.chain(aliases).chain(objects)).for_each(|node| *node += nodes);
    for it in &mut next.cameras {
        (it.node, it.index) = (it.node + nodes, it.index + cameras);
    }
    for it in &mut next.lights {
        (it.node, it.index) = (it.node + nodes, it.index + lights);
    }
    all.nodes.extend(next.nodes);
    all.aliases.extend(next.aliases);
    all.objects.extend(next.objects);
    all.materials.extend(next.materials);
    all.cameras.extend(next.cameras);
    all.lights.extend(next.lights);
    all.notes.extend(next.notes);
}
