//! What there is to tell the user, with a cause that a program can act on.

use std::fmt;

/// Why there is a [`Diagnostic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// A name or a pattern matches nothing.
    NoMatch,
    /// A part of the input could not be used, and is not in the drawing.
    Skipped,
    /// Nothing is on the page.
    Blank,
    /// At the scale that was asked for, the model runs off the page.
    CutOff,
    /// A default stands in for what the scene lacks, or for what cannot be drawn.
    Substituted,
    /// An option has nothing to act on.
    NoEffect,
}

/// A note about a drawing. It prints as one sentence.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    cause: Cause,
    text: String,
}

impl Diagnostic {
    pub(crate) fn new(cause: Cause, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { cause, text }
    }

    /// What kind of thing it tells of.
    pub fn cause(&self) -> Cause {
        self.cause
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Diagnostics, and beside them their text, which the public face lends as a slice.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    pub diagnostics: Vec<Diagnostic>,
    pub texts: Vec<String>,
}

impl From<Vec<Diagnostic>> for Notes {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        let texts = diagnostics.iter().map(ToString::to_string).collect();
        Self { diagnostics, texts }
    }
}
