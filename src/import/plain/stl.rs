//! STL. `stl_io` knows one spelling of the text form and one solid to a file, and takes any file
//! that starts with `solid` for text.

use glam::Vec3;

use super::Contents;
use super::statements::{self, first_word, number};
use crate::base::diagnostic::diagnostic;
use crate::import::error::{Result, refuse};
use crate::import::limits::{self, Budget};
use crate::import::{Units, UpAxis};
use crate::scene::{Geometry, Material};

const COMMENT: usize = 80;
const HEADER: usize = COMMENT + 4;
const FACET: usize = 50;

fn claimed(head: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*head.get(COMMENT..)?.first_chunk()?) as usize)
}

/// How many facets a binary file of this length claims, and how many it has room for.
fn counts(head: &[u8], len: usize) -> Option<(usize, usize)> {
    let (claimed, held) = (claimed(head)?, (len - HEADER) / FACET);
    // A writer that streams never goes back to fill the count in.
    let is_streamed = claimed == 0 && (len - HEADER).is_multiple_of(FACET);
    Some((if is_streamed { held } else { claimed }, held))
}

/// The corners of the facets that follow a header. Their normals say nothing more.
fn facets(bytes: &[u8]) -> impl Iterator<Item = [Vec3; 3]> {
    bytes[HEADER..].as_chunks::<FACET>().0.iter().map(|facet| {
        let number = |k: usize| f32::from_le_bytes(facet.as_chunks::<4>().0[k]);
        [3, 6, 9].map(|k| Vec3::new(number(k), number(k + 1), number(k + 2)))
    })
}

/// Text in the place of the count would claim over 7 GB, which is past the limit.
pub fn is_whole_binary(head: &[u8], len: usize) -> bool {
    claimed(head).is_some_and(|count| count.checked_mul(FACET) == len.checked_sub(HEADER))
}

/// For a file that its length does not give away, as when it is padded or cut short: its first
/// facets have numbers that a model could have, which other data all but never does.
pub fn starts_as_binary(head: &[u8], len: usize) -> bool {
    let is_likely = |it: f32| it == 0.0 || it.is_normal() && it.abs() < 1e9;
    counts(head, len).is_some_and(|(claimed, _)| {
        let first = || facets(head).take(claimed);
        let mut numbers = first().flatten().flat_map(|it| it.to_array());
        first().any(|[a, b, c]| a != b && a != c) && numbers.all(is_likely)
    })
}

pub fn binary(bytes: Vec<u8>, stem: &str) -> Result<Contents> {
    let len = bytes.len();
    let Some((count, held)) = counts(&bytes, len) else {
        refuse!("it is truncated: it has {len} bytes, and the header of a binary STL has {HEADER}");
    };
    if count > held {
        refuse!(
            "it is truncated, or is not STL: it claims {count} triangles and holds {held}; \
             copy or export it again"
        );
    }
    limits::check(count as u64, limits::TRIANGLES, "triangles")?;
    Budget::default().spend(count, size_of::<[Vec3; 4]>())?;
    let mut contents = Contents::of_stl();
    let rest = &bytes[HEADER + count * FACET..];
    // Padding is one byte over and over.
    if rest.len() >= FACET && rest.iter().any(|&byte| byte != rest[0]) {
        let rest = rest.len();
        contents.scene.notes.push(diagnostic!(Skipped:
            "skipped {rest} bytes: they follow the {count} triangles that the header counts"
        ));
    }
    contents.add_solid(stem, facets(&bytes).take(count).collect());
    Ok(contents)
}

pub fn text(text: &str, stem: &str) -> Result<Contents> {
    let mut words = Words {
        lines: statements::lines(text),
        line: (0, ""),
        rest: "",
    };
    let mut contents = Contents::of_stl();
    while !words.are_over() {
        if !words.take("solid") {
            let place = words.place();
            refuse!("its STL text is damaged: {place} should start a solid");
        }
        let (name, mut facets) = (words.name(), Vec::new());
        while !words.take_end() {
            if words.take("facet") {
                let line = words.line.0;
                match words.facet() {
                    Ok(facet) => facets.push(facet),
                    Err(_) if words.are_over() => {}
                    Err(wanted) => refuse!(
                        "its STL text is damaged in the facet at line {line}: {} should have {wanted}",
                        words.place()
                    ),
                }
            } else if words.take("color") {
                words.name();
            } else if words.are_over() {
                refuse!(
                    "it is truncated: its last solid has no \"endsolid\"; copy or export it again"
                );
            } else {
                let place = words.place();
                refuse!("its STL text is damaged: {place} is no part of a facet");
            }
        }
        contents.add_solid(if name.is_empty() { stem } else { name }, facets);
        let solids = contents.geometries.len() as u64;
        limits::check(solids, limits::OBJECTS, "solids or more")?;
    }
    Ok(contents)
}

/// In the text form, the end of a line is a space like any other, unless it ends a name.
struct Words<'t, L> {
    lines: L,
    line: (usize, &'t str),
    /// What is left of that line.
    rest: &'t str,
}

impl<'t, L: Iterator<Item = (usize, &'t str)>> Words<'t, L> {
    /// Goes on to the next word, if there is one.
    fn are_over(&mut self) -> bool {
        while self.rest.is_empty() || self.rest.starts_with('#') {
            let Some(line) = self.lines.next() else {
                return true;
            };
            (self.line, self.rest) = (line, line.1);
        }
        false
    }

    fn place(&self) -> String {
        statements::quoted(self.line.0, self.line.1)
    }

    /// Takes a keyword if it comes next. The next one may follow without a space, so that `end` and
    /// `loop` read `endloop` too.
    fn take(&mut self, keyword: &str) -> bool {
        let parts = (!self.are_over()).then(|| self.rest.split_at_checked(keyword.len()));
        let found = (parts.flatten()).filter(|(start, _)| start.eq_ignore_ascii_case(keyword));
        found.is_some_and(|(_, rest)| {
            self.rest = rest.trim_start();
            true
        })
    }

    fn word(&mut self) -> Option<&'t str> {
        let (word, rest) = (!self.are_over()).then(|| first_word(self.rest))?;
        self.rest = rest;
        Some(word)
    }

    /// The rest of the line, or what comes before a facet on it.
    fn name(&mut self) -> &'t str {
        let has = |text: &str, word: &str| first_word(text).0.eq_ignore_ascii_case(word);
        let words = self.rest.split_inclusive(char::is_whitespace);
        let mut starts = words.scan(0, |at, it| Some(std::mem::replace(at, *at + it.len())));
        let facet = starts.find(|&at| {
            let rest = &self.rest[at..];
            has(rest, "facet") && has(first_word(rest).1, "normal")
        });
        let (name, rest) = self.rest.split_at(facet.unwrap_or(self.rest.len()));
        self.rest = rest;
        name.trim_end()
    }

    /// Takes the end of a solid, whose name may differ from that at its start.
    fn take_end(&mut self) -> bool {
        let is_end = self.take("end") && (self.rest.is_empty() || self.take("solid"));
        if is_end {
            self.name();
        }
        is_end
    }

    /// What follows `facet`, or what is missing from that.
    fn facet(&mut self) -> std::result::Result<[Vec3; 3], &'static str> {
        // Its numbers are not read, since those of a facet with no area are `nan` in many spellings.
        if self.take("normal") {
            (0..3).for_each(|_| _ = self.word());
        }
        self.expect("outer loop")?;
        let mut corners = [Vec3::ZERO; 3];
        for corner in &mut corners {
            self.expect("vertex")?;
            let mut next = || self.word().and_then(number).ok_or("three numbers");
            *corner = Vec3::new(next()?, next()?, next()?);
        }
        self.expect("end loop")?;
        self.expect("end facet")?;
        Ok(corners)
    }

    fn expect(&mut self, phrase: &'static str) -> std::result::Result<(), &'static str> {
        let is_next = phrase.split(' ').all(|keyword| self.take(keyword));
        is_next.then_some(()).ok_or(phrase)
    }
}

impl Contents {
    fn of_stl() -> Self {
        let mut contents = Self::new(None, (Units::Millimetres, UpAxis::Z));
        contents.scene.materials.push(Material::plain(""));
        contents
    }

    fn add_solid(&mut self, name: &str, facets: Vec<[Vec3; 3]>) {
        let firsts = (0..3 * facets.len() as u32).step_by(3);
        let mut geometry = Geometry {
            triangles: firsts.map(|first| [first, first + 1, first + 2]).collect(),
            positions: facets.into_flattened(),
            ..Geometry::default()
        };
        geometry.start_part(0, 0);
        self.add_node(name, None, geometry);
    }
}
