//! The lines of a text file, however they were saved.

use std::borrow::Cow;

/// UTF-8, or UTF-16 after a byte order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A line that is neither blank nor a comment, with the lines that continue it.
pub struct Statement<'t> {
    /// From 1.
    pub line: usize,
    text: Cow<'t, str>,
}

impl Statement<'_> {
    /// Its keyword, and the rest.
    pub fn parts(&self) -> (&str, &str) {
        let parts = self.text.split_once(char::is_whitespace);
        parts.map_or((&self.text, ""), |(keyword, rest)| {
            (keyword, rest.trim_start())
        })
    }

    /// The words after the keyword, up to a comment. A name may hold a `#`, and a number cannot.
    pub fn values(&self) -> impl Iterator<Item = &str> + Clone {
        let (_, rest) = self.parts();
        rest.split_once('#')
            .map_or(rest, |(values, _)| values)
            .split_whitespace()
    }

    /// The same, with a point for the comma that some exporters take from their locale.
    pub fn numbers(&self) -> impl Iterator<Item = Cow<'_, str>> + Clone {
        self.values().map(|word| match word.contains(',') {
            true => word.replace(',', ".").into(),
            false => word.into(),
        })
    }

    /// The rest as one name, up to a comment that stands apart from it.
    pub fn name(&self) -> &str {
        let (_, rest) = self.parts();
        rest.split_once(" # ")
            .map_or(rest, |(name, _)| name)
            .trim_end()
    }

    /// For a message.
    pub fn quoted(&self) -> String {
        const SHOWN: usize = 60;
        let mut shown: String = self.text.chars().take(SHOWN).collect();
        if shown.len() < self.text.len() {
            shown += "...";
        }
        format!("line {}, \"{shown}\",", self.line)
    }
}

pub fn of(text: &str) -> impl Iterator<Item = Statement<'_>> {
    // DOS ends a file with ^Z, and files that were joined keep their byte order marks.
    let blank = |c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}');
    let lines = text
        .lines()
        .flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let mut lines = (1..).zip(lines.map(move |line| line.trim_matches(blank)));
    std::iter::from_fn(move || {
        let (line, first) = lines.find(|(_, text)| !text.is_empty() && !text.starts_with('#'))?;
        let mut text = Cow::Borrowed(first);
        while text.ends_with('\\') {
            let joined = text.to_mut();
            joined.pop();
            joined.extend([" ", lines.next().map_or("", |(_, next)| next)]);
        }
        Some(Statement { line, text })
    })
}
