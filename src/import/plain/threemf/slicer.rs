//! Slicers keep names, and which meshes only steer the print, in a file of their own beside the model.

use std::collections::{HashMap, VecDeque};
use std::io::Read;
use std::ops::Range;

use super::part::Part;
use super::xml::{self, Item};
use crate::import::error::Result;

/// That of Bambu Studio and OrcaSlicer, and that of PrusaSlicer.
pub const PATHS: [&str; 2] = [
    "Metadata/model_settings.config",
    "Metadata/Slic3r_PE_model.config",
];

/// What is said of each object of the root part.
#[derive(Default)]
pub struct Settings(Vec<Entry>);

struct Entry {
    id: u32,
    name: String,
    pieces: Vec<Piece>,
}

/// A component of an object or, from PrusaSlicer, a run of its triangles.
#[derive(Default)]
pub struct Piece {
    id: Option<u32>,
    pub triangles: Range<usize>,
    pub name: String,
    kind: String,
}

/// The runs that each object's mesh is made of, by its place in the root part.
pub type Volumes = HashMap<usize, Vec<Piece>>;

impl Piece {
    pub fn is_made(&self) -> bool {
        ["", "normal_part", "ModelPart"].contains(&&*self.kind)
    }

    fn is_cut_away(&self) -> bool {
        ["negative_part", "NegativeVolume"].contains(&&*self.kind)
    }
}

impl Settings {
    pub fn read(source: &mut dyn Read) -> Result<Self> {
        let mut entries = Vec::<Entry>::new();
        xml::walk(source, 0, |depth, item| {
            let Item::Tag(tag) = item else {
                return Ok(None);
            };
            let [id, first, last, kind, key, value] =
                tag.values(["id", "firstid", "lastid", "subtype", "key", "value"])?;
            match (depth, tag.name, entries.last_mut()) {
                (0, "config", _) => {}
                (1, "object", _) => entries.push(Entry {
                    id: id.index()?,
                    name: String::new(),
                    pieces: Vec::new(),
                }),
                (2, "metadata", Some(entry)) if key.raw() == "name" => entry.name = value.text(),
                (2, "part" | "volume", Some(entry)) => {
                    let ends = first.index_if_any()?.zip(last.index_if_any()?);
                    entry.pieces.push(Piece {
                        id: id.index_if_any()?,
                        triangles: ends.map_or(0..0, |(a, b)| a as usize..b as usize + 1),
                        kind: kind.text(),
                        ..Piece::default()
                    });
                }
                (3, "metadata", Some(entry)) => match (key.raw(), entry.pieces.last_mut()) {
                    ("name", Some(piece)) => piece.name = value.text(),
                    ("volume_type", Some(piece)) => piece.kind = value.text(),
                    _ => {}
                },
                _ => return Ok(None),
            }
            Ok((tag.name != "metadata").then_some(depth + 1))
        })?;
        Ok(Self(entries))
    }

    /// Names the objects and their components, and takes out those that are not made.
    pub fn apply(self, root: &mut Part, volumes: &mut Volumes) {
        for Entry { id, name, pieces } in self.0 {
            let Some(&place) = root.places.get(&id) else {
                continue;
            };
            let object = &mut root.objects[place];
            if !name.is_empty() {
                object.name = name;
            }
            object.unmade += pieces.iter().filter(|it| it.is_cut_away()).count() as u64;
            // Runs that do not fit the mesh are of one that another program has since changed.
            let follow = |end, it: &Piece| {
                let Range { start, end: next } = it.triangles;
                (start == end && start < next).then_some(next)
            };
            if !object.triangles.is_empty()
                && pieces.iter().try_fold(0, follow) == Some(object.triangles.len())
            {
                volumes.insert(place, pieces);
                continue;
            }
            // Components that share a mesh share an id.
            let mut by_id = HashMap::<_, VecDeque<_>>::new();
            for piece in pieces {
                by_id.entry(piece.id).or_default().push_back(piece);
            }
            object.members.retain_mut(|member| {
                let piece = by_id.get_mut(&Some(member.id));
                piece.and_then(VecDeque::pop_front).is_none_or(|piece| {
                    member.name.clone_from(&piece.name);
                    piece.is_made()
                })
            });
        }
    }
}
