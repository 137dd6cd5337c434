//! The lines of a text file, however they were saved.

use std::borrow::Cow;
use std::str::FromStr;

use encoding_rs::{UTF_16BE, UTF_16LE};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

/// UTF-8, or UTF-16 after a byte order mark. No file says which other code page its names are in,
/// so their bytes are spelled as in a URL, `%E4`: the names stay distinct, and can be typed.
pub fn decode(file: Vec<u8>) -> String {
    match file[..] {
        [0xff, 0xfe, _, ..] => return UTF_16LE.decode(&file).0.into_owned(),
        [0xfe, 0xff, _, ..] => return UTF_16BE.decode(&file).0.into_owned(),
        _ => {}
    }
    let mut text = String::with_capacity(file.len());
    for chunk in file.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(percent_encode(chunk.invalid(), NON_ALPHANUMERIC));
    }
    text
}

/// Zeros at the end are padding.
pub fn is_text(text: &str) -> bool {
    !text.trim_end_matches('\0').contains('\0')
}

/// Some exporters take a decimal comma from their locale.
pub fn parsed<T: FromStr>(word: &str) -> Option<T> {
    (word.parse().or_else(|_| word.replace(',', ".").parse())).ok()
}

pub fn number(word: &str) -> Option<f32> {
    parsed(word)
}

/// Whether it has what Windows prints for NaN, as in the normal of a face with no area.
pub fn is_no_number(text: &str) -> bool {
    text.contains("nan(") || text.contains(".#")
}

/// The first word, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// For a message.
pub fn quoted(line: usize, text: &str) -> String {
    const SHOWN: usize = 60;
    let mut shown: String = text.chars().take(SHOWN).collect();
    if shown.len() < text.len() {
        shown += "...";
    }
    format!("line {line}, \"{shown}\",")
}

/// Each is trimmed, and has its number from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // DOS ends a file with ^Z, and files that were joined keep their byte order marks.
    let blank = |c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}');
    let lines = text
        .lines()
        .flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..).zip(lines.map(move |line| line.trim_matches(blank)))
}

/// A line of OBJ or MTL that is neither blank nor a comment, with the lines that continue it.
pub struct Statement<'t> {
    /// From 1.
    pub line: usize,
    text: Cow<'t, str>,
}

impl Statement<'_> {
    /// In lower case.
    pub fn keyword(&self) -> Cow<'_, str> {
        match first_word(&self.text).0 {
            word if word.contains(char::is_uppercase) => word.to_lowercase().into(),
            word => word.into(),
        }
    }

    /// The words after the keyword, up to a comment. A name may hold a `#`, and a number cannot.
    pub fn values(&self) -> impl Iterator<Item = &str> + Clone {
        let (_, rest) = first_word(&self.text);
        rest.split_once('#')
            .map_or(rest, |(values, _)| values)
            .split_whitespace()
    }

    /// The rest as one name, up to a comment that stands apart from it.
    pub fn name(&self) -> &str {
        let (_, rest) = first_word(&self.text);
        rest.split_once(" # ")
            .map_or(rest, |(name, _)| name)
            .trim_end()
    }

    /// For a message.
    pub fn quoted(&self) -> String {
        quoted(self.line, &self.text)
    }
}

pub fn of(text: &str) -> impl Iterator<Item = Statement<'_>> {
    // In Shift JIS and Big5, a backslash after a spelled byte is the second half of a letter.
    let goes_on = |text: &str| text.ends_with('\\') && text.bytes().nth_back(3) != Some(b'%');
    let mut lines = lines(text);
    std::iter::from_fn(move || {
        let (line, first) = lines.find(|(_, text)| !text.is_empty() && !text.starts_with('#'))?;
        let mut text = Cow::Borrowed(first);
        while goes_on(&text) {
            let joined = text.to_mut();
            joined.pop();
            joined.extend([" ", lines.next().map_or("", |(_, next)| next)]);
        }
        Some(Statement { line, text })
    })
}
