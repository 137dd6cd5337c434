//! 3MF: a zip archive of XML parts, with the extensions for production and for materials.

mod archive;
mod build;
mod meshes;
mod nodes;
mod part;
mod properties;
mod slicer;
mod xml;

use super::Contents;
use crate::base::diagnostic::diagnostic;
use crate::import::error::{Result, refuse};
use crate::import::{Units, UpAxis};
use archive::Archive;
use build::Parts;
use meshes::Painter;
use nodes::Placer;
use part::Part;
use slicer::{Settings, Volumes};
use xml::Item;

const RELATIONSHIPS: &str = "_rels/.rels";

pub fn read(file: Vec<u8>, stem: &str, colors: bool) -> Result<Contents> {
    let archive = Archive::open(file)?;
    let path = root_path(&archive)?;
    let mut root = archive.read(&path, Part::read)?;
    let mut contents = Contents::new(root.units, (Units::Millimetres, UpAxis::Z));
    let (mut volumes, mut notes) = (Volumes::new(), Vec::new());
    for path in slicer::PATHS.iter().filter(|it| archive.find(it).is_ok()) {
        match archive.read(path, Settings::read) {
            Ok(settings) => settings.apply(&mut root, &mut volumes),
            Err(cause) => notes.push(diagnostic!(Skipped: "skipped the slicer's ").and(&cause)),
        }
    }
    let mut parts = Parts::new(&archive, &path, root)?;
    let uses = parts.unfold()?;
    let placer = Placer {
        parts: &parts,
        volumes: &volumes,
        painter: Painter::new(&archive, colors),
        stem,
    };
    contents.scene = placer.scene(&uses)?;
    contents.scene.notes.extend(notes);
    Ok(contents)
}

/// That of the part which holds the build items.
fn root_path(archive: &Archive) -> Result<String> {
    let mut found = None;
    let mut visit = |(), item: Item| {
        if let Item::Tag(tag) = item
            && let [kind, target] = tag.values(["Type", "Target"])?
            && kind.raw().ends_with("/3dmodel")
        {
            found.get_or_insert_with(|| target.text());
        }
        Ok(Some(()))
    };
    if archive.find(RELATIONSHIPS).is_ok() {
        archive.read(RELATIONSHIPS, |source| xml::walk(source, (), &mut visit))?;
    }
    match found {
        Some(path) => Ok(path),
        None => refuse!(
            "it is a zip archive but not 3MF, since no \"{RELATIONSHIPS}\" names a model in it; unpack it first"
        ),
    }
}
