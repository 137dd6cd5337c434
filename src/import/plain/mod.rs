//! STL, OBJ, 3MF and PLY: plain meshes, with no camera, light or animation.

mod entry;
mod header;
mod maps;
mod mtl;
mod obj;
mod paints;
mod ply;
mod polygons;
mod statements;
mod stl;
mod threemf;

use std::path::Path;
use std::sync::Arc;

use glam::DAffine3;

use super::assets::Assets;
use super::bytes::Bytes;
use super::error::Result;
use super::mesh::tidy;
use super::{Units, UpAxis};
use crate::base::parallel;
use crate::scene::{Geometry, Mesh, Node, Object, Scene};

/// How much of a file's start is looked at to tell its format.
const HEAD: usize = 64 << 10;

/// `None` leaves the file to glTF.
pub fn read(
    file: &Bytes,
    path: &Path,
    assets: &Arc<Assets>,
    colors: bool,
) -> Result<Option<Contents>> {
    let Some(kind) = Kind::of(file, path)? else {
        return Ok(None);
    };
    // It names an object that has no name.
    let stem = &path.file_stem().unwrap_or_default().to_string_lossy();
    let bytes = file.to_vec()?;
    let mut contents = match kind {
        Kind::BinaryStl => stl::binary(bytes, stem)?,
        Kind::TextStl => stl::text(&statements::decode(bytes), stem)?,
        Kind::Obj => obj::read(&statements::decode(bytes), stem, assets, colors)?,
        Kind::Ply => ply::read(bytes, stem, assets, colors)?,
        Kind::ThreeMf => threemf::read(bytes, stem, colors)?,
    };
    contents.make_objects();
    Ok(Some(contents))
}

enum Kind {
    BinaryStl,
    TextStl,
    Obj,
    Ply,
    ThreeMf,
}

impl Kind {
    /// By the content and, where that is damaged, by the name.
    fn of(file: &Bytes, name: &Path) -> Result<Option<Self>> {
        let head = file.head(HEAD)?;
        if stl::is_whole_binary(&head, file.len()) && !head.starts_with(b"glTF\x02\0\0\0") {
            return Ok(Some(Self::BinaryStl));
        }
        let text = statements::decode(head.clone());
        let first = statements::of(&text).next();
        let first = first.as_ref().map(|it| it.keyword()).unwrap_or_default();
        let extension = name.extension().unwrap_or_default();
        let named = |end| extension.eq_ignore_ascii_case(end);
        Ok(match statements::is_text(&text) {
            _ if head.starts_with(b"glTF") || head.starts_with(b"\x1f\x8b") => None,
            _ if head.starts_with(b"PK\x03\x04") => Some(Self::ThreeMf),
            _ if first == "ply" => Some(Self::Ply),
            true if first.starts_with(['{', '<']) || first == "version" => None,
            true if first == "solid" => Some(Self::TextStl),
            true if obj::OPENINGS.contains(&&*first) => Some(Self::Obj),
            _ if head.is_empty() => None,
            true if named("stl") => Some(Self::TextStl),
            false if named("stl") => Some(Self::BinaryStl),
            _ if named("obj") => Some(Self::Obj),
            _ if named("ply") => Some(Self::Ply),
            _ if named("3mf") => Some(Self::ThreeMf),
            false if stl::starts_as_binary(&head, file.len()) => Some(Self::BinaryStl),
            _ => None,
        })
    }
}

/// What a reader has found.
pub struct Contents {
    /// In the file's own numbers.
    pub scene: Scene,
    /// The other files that it names.
    pub files: Vec<String>,
    /// If the file states them.
    pub units: Option<Units>,
    /// What the file's writer mostly means, where the format does not say.
    pub usual: (Units, UpAxis),
    /// One for each node, until they become the scene's objects.
    geometries: Vec<Geometry>,
}

impl Contents {
    fn new(units: Option<Units>, usual: (Units, UpAxis)) -> Self {
        Self {
            scene: Scene::default(),
            files: Vec::new(),
            units,
            usual,
            geometries: Vec::new(),
        }
    }

    fn add_node(&mut self, name: &str, parent: Option<u32>, geometry: Geometry) -> u32 {
        self.scene.nodes.push(Node {
            name: name.to_owned(),
            parent,
            to_world: DAffine3::IDENTITY,
        });
        self.geometries.push(geometry);
        self.geometries.len() as u32 - 1
    }

    fn make_objects(&mut self) {
        let skipped = parallel::map(&mut self.geometries, |geometry| tidy(geometry) as u64);
        self.scene.skip_not_finite(skipped.into_iter().sum());
        let geometries = (0..).zip(self.geometries.drain(..));
        for (node, geometry) in geometries.filter(|(_, it)| it.size() > 0) {
            let to_world = self.scene.nodes[node as usize].to_world;
            let object = Object::new(node, Arc::new(Mesh::new(geometry)), to_world, 0.0);
            self.scene.objects.push(object);
        }
    }
}
