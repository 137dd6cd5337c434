//! Matches names against patterns, character by character. The glob crates match bytes, or are
//! made for paths and lack `{a,b}`, so a glob is rewritten as a regular expression.

use std::collections::HashMap;
use std::str::Chars;

use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::base::parallel;

/// The first pattern that each owner matches, and whether each pattern matched any. Owners are
/// numbered from 0, and have one name or more. Names such as `Bolt [M6]` are common, so each pattern
/// also stands for itself, and needs no escaping.
pub fn match_owners(
    patterns: &[String],
    named: &[(usize, &str)],
) -> (Vec<Option<usize>>, Vec<bool>) {
    let count = named.iter().map(|it| it.0 + 1).max().unwrap_or(0);
    let (mut found, mut used) = (vec![None; count], Vec::new());
    if patterns.is_empty() {
        return (found, used);
    }
    // A keyboard composes an accent with its letter, and a Mac's file names do not.
    let composed = |text: &str| String::from_iter(text.nfc());
    let mut owners = HashMap::<String, Vec<usize>>::new();
    for &(owner, name) in named {
        owners.entry(composed(name)).or_default().push(owner);
    }
    let matches = |pattern: String| {
        let mut hits = Vec::from_iter(owners.get(&pattern));
        if let Some(glob) = Glob::new(&pattern) {
            hits.extend(owners.iter().filter(|it| glob.matches(it.0)).map(|it| it.1));
        }
        hits
    };
    // A few at a time, since every pattern may match every name.
    for batch in patterns.chunks(64) {
        for hits in parallel::map(batch, |pattern| matches(composed(pattern))) {
            for &owner in hits.iter().copied().flatten() {
                found[owner].get_or_insert(used.len());
            }
            used.push(!hits.is_empty());
        }
    }
    (found, used)
}

const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];

struct Glob<'p> {
    /// What every match starts and ends with, which rules out most names at little cost.
    ends: (&'p str, &'p str),
    regex: Regex,
}

impl<'p> Glob<'p> {
    /// `None` for a pattern that is no glob, or a malformed one.
    fn new(pattern: &'p str) -> Option<Self> {
        let head = &pattern[..pattern.find(SPECIAL)?];
        let is_plain = |c| !SPECIAL.contains(&c) && !"]}/".contains(c);
        let tail = &pattern[pattern.trim_end_matches(is_plain).len()..];

        let (mut regex, mut chars, mut depth) = (String::new(), pattern.chars(), 0_usize);
        while let Some(c) = chars.next() {
            let read = &pattern[..pattern.len() - chars.as_str().len()];
            match c {
                // As in paths, `**/` at the start or after a slash may stand for nothing.
                '*' if chars.as_str().starts_with("*/")
                    && (read == "*" || read.ends_with("/*")) =>
                {
                    chars.nth(1);
                    regex += "(?:.*/)?";
                }
                '*' => regex += ".*",
                '?' => regex += ".",
                '[' => regex += &class(&mut chars)?,
                '{' => {
                    depth += 1;
                    regex += "(?:";
                }
                ',' if depth > 0 => regex += "|",
                '}' => {
                    depth = depth.checked_sub(1)?;
                    regex += ")";
                }
                '\\' => regex += &literal(chars.next()?),
                c => regex += &literal(c),
            }
        }
        let regex = Regex::new(&format!("(?s)^{regex}$")).ok()?;
        Some(Self {
            ends: (head, tail),
            regex,
        })
    }

    fn matches(&self, name: &str) -> bool {
        name.starts_with(self.ends.0) && name.ends_with(self.ends.1) && self.regex.is_match(name)
    }
}

/// Reads on from a `[` to its `]`. A `]` that comes first, and a `-` at either end, are members.
fn class(chars: &mut Chars) -> Option<String> {
    let negated = chars.as_str().strip_prefix(['!', '^']);
    let text = negated.unwrap_or(chars.as_str());
    let (end, _) = text.char_indices().skip(1).find(|&(_, c)| c == ']')?;
    *chars = text[end + 1..].chars();
    let members = text[..end].char_indices().map(|(at, c)| match c {
        '-' if 0 < at && at + 1 < end => "-".to_owned(),
        c => literal(c),
    });
    let not = if negated.is_some() { "^" } else { "" };
    Some(format!("[{not}{}]", members.collect::<String>()))
}

fn literal(c: char) -> String {
    format!("\\x{{{:x}}}", u32::from(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn match_names(patterns: &[&str], names: &[&str]) -> (Vec<Option<usize>>, Vec<bool>) {
        let patterns = Vec::from_iter(patterns.iter().map(|&it| it.to_owned()));
        match_owners(&patterns, &Vec::from_iter((0..).zip(names.iter().copied())))
    }

    #[test]
    fn globs_match_characters_and_patterns_match_themselves() {
        for (pattern, hits, misses) in [
            (
                "T?r",
                &["Tür", "Tor", "T立r", "T\nr"][..],
                &["Tr", "Toor"][..],
            ),
            ("T??r", &["Toor"], &["Tür"]),
            ("T[üö]r", &["Tür"], &["Tor", "Tär"]),
            ("T[!ü]r", &["Tär"], &["Tür"]),
            ("[α-ω]", &["λ"], &["Λ", "-"]),
            ("[]a-]", &["]", "a", "-"], &["b"]),
            ("*.001", &["x/y.001", ".001"], &["x_001"]),
            ("**/leg", &["leg", "a/b/leg"], &["aleg"]),
            ("{a,b{1,2}}.*", &["a.", "b2.x"], &["b.x", "a,b"]),
            ("Bolt [M6]", &["Bolt [M6]", "Bolt M"], &["Bolt M6"]),
            (r"a\*", &["a*", r"a\*"], &["ab"]),
            ("a[", &["a["], &["a"]),
            ("{a", &["{a"], &["a"]),
            ("[z-a]", &["[z-a]"], &["b"]),
            ("(a|b)+*", &["(a|b)+c"], &["a"]),
        ] {
            let (found, used) = match_names(&["other", pattern], &[hits, misses].concat());
            let expected = [vec![Some(1); hits.len()], vec![None; misses.len()]].concat();
            assert_eq!((found, used), (expected, vec![false, true]), "{pattern}");
        }
    }

    #[test]
    fn the_first_pattern_wins_and_namesakes_all_match() {
        let (found, used) = match_names(&["ab", "a*", "ac"], &["ac", "ab", "ac"]);
        assert_eq!(found, [Some(1), Some(0), Some(1)]);
        assert_eq!(used, [true; 3]);
    }
}
