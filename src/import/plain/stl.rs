//! STL. `stl_io` reads the facets, but knows one spelling of the text form and one solid to a file,
//! and takes any file that starts with `solid` for text. It is given what it knows.

use std::io::Cursor;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::Contents;
use super::statements;
use crate::diagnostic::diagnostic;
use crate::import::error::{ImportError, Result, in_order, refuse};
use crate::import::limits::{self, Budget};
use crate::scene::{Geometry, Material, Part};

const COMMENT: usize = 80;
const HEADER: usize = COMMENT + 4;
const FACET: usize = 50;
/// Facets of text in one thread's share.
const BATCH: usize = 4096;

fn claimed(head: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*head.get(COMMENT..)?.first_chunk()?) as usize)
}

/// Text in the place of the count would claim over 7 GB, which is past the limit.
pub fn is_whole_binary(head: &[u8], len: usize) -> bool {
    claimed(head).is_some_and(|count| count.checked_mul(FACET) == len.checked_sub(HEADER))
}

pub fn binary(mut bytes: Vec<u8>, stem: &str) -> Result<Contents> {
    let len = bytes.len();
    let Some(mut count) = claimed(&bytes) else {
        refuse!("it is truncated: it has {len} bytes, and the header of a binary STL has {HEADER}");
    };
    let held = (len - HEADER) / FACET;
    if count == 0 && (len - HEADER).is_multiple_of(FACET) {
        // A writer that streams never goes back to fill the count in.
        count = held;
    }
    if count > held {
        refuse!(
            "it is truncated, or is not STL: it claims {count} triangles and holds {held}; \
             copy or export it again"
        );
    }
    limits::check(count as u64, limits::TRIANGLES, "triangles")?;
    Budget::default().spend(count, size_of::<[Vec3; 4]>())?;
    let mut contents = Contents::default();
    let rest = &bytes[HEADER + count * FACET..];
    if rest.len() >= FACET && rest.iter().any(|&byte| byte != 0) {
        let rest = rest.len();
        contents.scene.notes.push(diagnostic!(Skipped:
            "skipped {rest} bytes: they follow the {count} triangles that the header counts"
        ));
    }
    bytes[..COMMENT].fill(b'\n');
    bytes[COMMENT..HEADER].copy_from_slice(&(count as u32).to_le_bytes());
    let corners = corners(&bytes, count)
        .map_err(|(_, cause)| ImportError::new(format_args!("it is damaged: {cause}")))?;
    contents.add_solid(stem, corners);
    Ok(contents.painted())
}

/// The corners of about `count` facets, or the number of the first bad one and its fault.
fn corners(stl: &[u8], count: usize) -> std::result::Result<Vec<Vec3>, (usize, std::io::Error)> {
    let (mut input, mut corners) = (Cursor::new(stl), Vec::with_capacity(3 * count));
    let facets = stl_io::create_stl_reader(&mut input).map_err(|cause| (0, cause))?;
    for (index, facet) in facets.enumerate() {
        let facet = facet.map_err(|cause| (index, cause))?;
        corners.extend(facet.vertices.map(|vertex| Vec3::from(vertex.0)));
    }
    Ok(corners)
}

/// Some facets of one solid, spelled as `stl_io` reads them.
struct Batch {
    solid: usize,
    text: String,
    /// Where each facet starts in the file.
    lines: Vec<usize>,
}

impl Batch {
    fn new(solid: usize) -> Self {
        Self {
            solid,
            text: "solid batch".to_owned(),
            lines: Vec::new(),
        }
    }

    fn corners(mut self) -> Result<(usize, Vec<Vec3>)> {
        self.text += "\nendsolid";
        match corners(self.text.as_bytes(), self.lines.len()) {
            Ok(corners) => Ok((self.solid, corners)),
            Err((facet, cause)) => {
                let line = self.lines.get(facet).or(self.lines.last()).unwrap_or(&1);
                refuse!("its STL text is damaged in the facet at line {line}: {cause}")
            }
        }
    }
}

pub fn text(text: &str, stem: &str) -> Result<Contents> {
    let (mut solids, mut batches, mut open) = (Vec::new(), Vec::new(), None::<Batch>);
    for statement in statements::of(text) {
        let keyword = statement.parts().0;
        let is = |word: &str| keyword.eq_ignore_ascii_case(word);
        match &mut open {
            None if is("solid") => {
                open = Some(Batch::new(solids.len()));
                solids.push((statement.name().to_owned(), Vec::new()));
                limits::check(solids.len() as u64, limits::OBJECTS, "solids or more")?;
            }
            None => refuse!(
                "its STL text is damaged: {} should start a solid",
                statement.quoted()
            ),
            Some(_) if is("endsolid") || is("end") => batches.extend(open.take()),
            Some(batch) if is("facet") => {
                if batch.lines.len() == BATCH {
                    batches.push(std::mem::replace(batch, Batch::new(batch.solid)));
                }
                // The corners say as much, and exporters write `nan` for a facet with no area.
                batch.text += "\nfacet normal 0 0 0";
                batch.lines.push(statement.line);
            }
            Some(batch)
                if ["outer", "vertex", "endloop", "endfacet"]
                    .into_iter()
                    .any(is) =>
            {
                let start = batch.text.len();
                batch.text.extend(["\n", keyword]);
                statement
                    .numbers()
                    .for_each(|word| batch.text.extend([" ", &word]));
                batch.text[start..].make_ascii_lowercase();
            }
            Some(_) if is("color") => {}
            Some(_) => refuse!(
                "its STL text is damaged: {} is no part of a facet",
                statement.quoted()
            ),
        }
    }
    if open.is_some() {
        refuse!("it is truncated: its last solid has no \"endsolid\"; copy or export it again");
    }
    for (solid, corners) in in_order(batches.into_par_iter().map(Batch::corners))? {
        solids[solid].1.extend(corners);
    }
    let mut contents = Contents::default();
    for (name, corners) in solids {
        contents.add_solid(if name.is_empty() { stem } else { &name }, corners);
    }
    Ok(contents.painted())
}

impl Contents {
    fn add_solid(&mut self, name: &str, corners: Vec<Vec3>) {
        let firsts = (0..corners.len() as u32).step_by(3);
        let geometry = Geometry {
            triangles: firsts.map(|first| [first, first + 1, first + 2]).collect(),
            positions: corners,
            parts: vec![Part {
                first_triangle: 0,
                material: 0,
            }],
            ..Geometry::default()
        };
        self.add_node(name, None, geometry);
    }

    fn painted(mut self) -> Self {
        let mut plain = Material::default();
        plain.base.factor = Vec4::ONE;
        self.scene.materials.push(plain);
        self
    }
}
