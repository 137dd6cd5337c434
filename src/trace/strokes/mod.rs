//! From stretches of line to strokes.

mod chain;
mod merge;

pub(crate) use merge::merge;
