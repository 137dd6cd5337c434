//! What exporters say in the comments that open an OBJ or MTL file, since neither has a statement
//! for it.

use super::statements;
use crate::import::{Units, UpAxis};

/// What comes before the unit's name: from Maya, SketchUp, Mineways and many scripts.
const BEFORE_UNIT: &[&str] = &[
    "this file uses",
    "file units",
    "units for the model vertex data itself",
    "units",
    "unit",
];

/// In lower case. Comments that follow the first vertex or material are no part of it.
pub struct Header(Vec<String>);

impl Header {
    pub fn of(text: &str) -> Self {
        let lines = statements::lines(text).map(|(_, line)| line);
        let head = lines.take_while(|it| !["v", "newmtl"].contains(&statements::first_word(it).0));
        let comments = head.filter_map(|line| line.strip_prefix('#'));
        let plain = |it: &str| {
            Vec::from_iter(it.split_whitespace())
                .join(" ")
                .to_lowercase()
        };
        Self(comments.map(plain).collect())
    }

    fn has(&self, start: &str) -> bool {
        self.0.iter().any(|comment| comment.starts_with(start))
    }

    pub fn is_blenders(&self) -> bool {
        self.has("blender")
    }

    fn is_tinkercads(&self) -> bool {
        self.has("object export from tinkercad")
    }

    pub fn up_axis(&self) -> UpAxis {
        match self.is_tinkercads() {
            true => UpAxis::Z,
            false => UpAxis::Y,
        }
    }

    pub fn units(&self) -> Option<Units> {
        let stated = self.0.iter().find_map(|it| named(it).or(measured(it)));
        stated.or(self.is_tinkercads().then_some(Units::Millimetres))
    }
}

fn named(comment: &str) -> Option<Units> {
    let rest = BEFORE_UNIT.iter().find_map(|it| comment.strip_prefix(it))?;
    let words = rest.split(|c: char| !c.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|it| !["", "are", "is"].contains(it)));
    let (["in", word, ..] | [word, ..]) = words[..] else {
        return None;
    };
    Units::named(word)
}

/// Materialise's programs end a sentence with `where 1 unit = 1000.000000 mm`.
fn measured(comment: &str) -> Option<Units> {
    let length = comment.split_once("1 unit =")?.1.strip_suffix("mm")?;
    Units::of_length(f64::from(statements::number(length.trim())?) / 1000.0)
}
