//! STL and OBJ: plain meshes, with no camera, light or animation.

mod joints;
mod mtl;
mod normals;
mod obj;
mod statements;
mod stl;

use std::path::Path;
use std::sync::Arc;

use glam::DAffine3;
use rayon::prelude::*;

use super::assemble::note;
use super::assets::Assets;
use super::bytes::Bytes;
use super::error::Result;
use super::mesh::tidy;
use super::{Units, UpAxis};
use crate::scene::{Geometry, Mesh, Node, Object, Scene};

/// How much of a file's start is looked at to tell its format.
const HEAD: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    BinaryStl,
    TextStl,
    Obj,
}

impl Kind {
    /// By the content and, where that is damaged, by the name. `None` leaves the file to glTF.
    pub fn of(file: &Bytes, name: &Path) -> Result<Option<Self>> {
        let mut head = vec![0; file.len().min(HEAD)];
        file.read(0, &mut head)?;
        if stl::is_whole_binary(&head, file.len()) && !head.starts_with(b"glTF\x02\0\0\0") {
            return Ok(Some(Self::BinaryStl));
        }
        let text = statements::decode(&head);
        let is_text = !text.trim_end_matches('\0').contains('\0');
        let first = statements::of(&text).next();
        let first = first.as_ref().map_or("", |first| first.parts().0);
        let named = |end| {
            name.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case(end))
        };
        let is_archive = head.starts_with(b"PK\x03\x04") || head.starts_with(b"\x1f\x8b");
        Ok(match is_text {
            _ if head.starts_with(b"glTF") || is_archive => None,
            true if first.starts_with(['{', '<']) || first == "version" => None,
            true if first.eq_ignore_ascii_case("solid") => Some(Self::TextStl),
            true if obj::OPENINGS.contains(&first) => Some(Self::Obj),
            _ if head.is_empty() => None,
            true if named("stl") => Some(Self::TextStl),
            false if named("stl") => Some(Self::BinaryStl),
            _ if named("obj") => Some(Self::Obj),
            _ => None,
        })
    }

    /// Neither format says, so these are what their writers mostly mean.
    pub fn convention(self) -> (Units, UpAxis) {
        match self {
            Self::BinaryStl | Self::TextStl => (Units::Millimetres, UpAxis::Z),
            Self::Obj => (Units::Metres, UpAxis::Y),
        }
    }

    /// The scene, and the other files that it names. `stem` names an object that has no name.
    pub fn read(
        self,
        file: &Bytes,
        stem: &str,
        assets: &Arc<Assets>,
        colors: bool,
    ) -> Result<(Scene, Vec<String>)> {
        let bytes = file.to_vec()?;
        let contents = match self {
            Self::BinaryStl => stl::binary(bytes, stem)?,
            Self::TextStl => stl::text(&statements::decode(&bytes), stem)?,
            Self::Obj => obj::read(&statements::decode(&bytes), stem, assets, colors)?,
        };
        Ok(contents.finish())
    }
}

/// What a reader has found so far.
#[derive(Default)]
struct Contents {
    /// It has no object yet.
    scene: Scene,
    /// One for each node.
    geometries: Vec<Geometry>,
    files: Vec<String>,
}

impl Contents {
    fn add_node(&mut self, name: &str, parent: Option<u32>, geometry: Geometry) -> u32 {
        self.scene.nodes.push(Node {
            name: name.to_owned(),
            parent,
            to_world: DAffine3::IDENTITY,
        });
        self.geometries.push(geometry);
        self.geometries.len() as u32 - 1
    }

    fn finish(self) -> (Scene, Vec<String>) {
        let Self {
            mut scene,
            mut geometries,
            files,
        } = self;
        let prepare = |geometry: &mut Geometry| {
            let skipped = tidy(geometry);
            normals::infer(geometry);
            skipped as u64
        };
        let skipped = geometries.par_iter_mut().map(prepare).sum();
        let why = "the coordinates are not finite";
        note(
            &mut scene,
            skipped,
            "triangle or line",
            "triangles or lines",
            why,
        );
        let drawn = (0..)
            .zip(geometries)
            .filter(|(_, it)| it.triangles.len() + it.lines.len() > 0);
        scene.objects.extend(drawn.map(|(node, geometry)| Object {
            node,
            mesh: Arc::new(Mesh::new(geometry)),
            to_world: DAffine3::IDENTITY,
            own_offset: 0.0,
            see_through: false,
            solid: false,
        }));
        (scene, files)
    }
}
