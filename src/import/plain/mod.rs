//! STL and OBJ: plain meshes, with no camera, light or animation.

mod entry;
mod header;
mod joints;
mod maps;
mod mtl;
mod normals;
mod obj;
mod polygons;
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
        let text = statements::decode(head.clone())?;
        let first = statements::of(&text).next();
        let first = first.as_ref().map(|it| it.keyword()).unwrap_or_default();
        let named = |end| {
            name.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case(end))
        };
        let is_archive = head.starts_with(b"PK\x03\x04") || head.starts_with(b"\x1f\x8b");
        Ok(match statements::is_text(&text) {
            _ if head.starts_with(b"glTF") || is_archive => None,
            true if first.starts_with(['{', '<']) || first == "version" => None,
            true if first == "solid" => Some(Self::TextStl),
            true if obj::OPENINGS.contains(&&*first) => Some(Self::Obj),
            _ if head.is_empty() => None,
            true if named("stl") => Some(Self::TextStl),
            false if named("stl") => Some(Self::BinaryStl),
            _ if named("obj") => Some(Self::Obj),
            false if stl::starts_as_binary(&head, file.len()) => Some(Self::BinaryStl),
            _ => None,
        })
    }

    /// Neither format has a unit, so this is what their writers mostly mean.
    pub fn usual_units(self) -> Units {
        match self {
            Self::BinaryStl | Self::TextStl => Units::Millimetres,
            Self::Obj => Units::Metres,
        }
    }

    /// `stem` names an object that has no name.
    pub fn read(
        self,
        file: &Bytes,
        stem: &str,
        assets: &Arc<Assets>,
        colors: bool,
    ) -> Result<Contents> {
        let bytes = file.to_vec()?;
        let mut contents = match self {
            Self::BinaryStl => stl::binary(bytes, stem)?,
            Self::TextStl => stl::text(&statements::decode(bytes)?, stem)?,
            Self::Obj => obj::read(&statements::decode(bytes)?, stem, assets, colors)?,
        };
        contents.make_objects();
        Ok(contents)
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
    pub up_axis: UpAxis,
    /// One for each node, until they become the scene's objects.
    geometries: Vec<Geometry>,
}

impl Contents {
    fn new(units: Option<Units>, up_axis: UpAxis) -> Self {
        Self {
            scene: Scene::default(),
            files: Vec::new(),
            units,
            up_axis,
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
        let (scene, mut geometries) = (&mut self.scene, std::mem::take(&mut self.geometries));
        let prepare = |geometry: &mut Geometry| {
            let skipped = tidy(geometry);
            normals::infer(geometry);
            skipped as u64
        };
        let skipped = geometries.par_iter_mut().map(prepare).sum();
        let why = "the coordinates are not finite";
        note(
            scene,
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
    }
}
