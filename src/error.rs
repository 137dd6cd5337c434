//! Why a scene could not be drawn.

use std::collections::HashSet;

use crate::import::ImportError;

/// More names than this would bury the message that they follow.
const NAMES_LISTED: usize = 24;

/// Why a scene could not be drawn. Messages call each option by its flag in the `lineart` command.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// An option is out of range, or contradicts another.
    #[error("{0}")]
    Options(String),
    /// The scene lacks what the options ask for, such as a camera of that name.
    #[error("{0}")]
    Scene(String),
    /// The model could not be posed for a frame of a sequence.
    #[error(transparent)]
    Import(#[from] ImportError),
}

/// Fails with [`RenderError::Options`] unless the rule holds.
pub(crate) fn require(rule: bool, message: &str) -> Result<(), RenderError> {
    if rule {
        Ok(())
    } else {
        Err(RenderError::Options(message.to_owned()))
    }
}

/// The first few different items, with commas between them, or `none`.
pub(crate) fn listed(items: impl Iterator<Item = String>) -> String {
    let mut seen = HashSet::new();
    let items: Vec<_> = items.filter(|item| seen.insert(item.clone())).collect();
    match items.len() {
        0 => "none".to_owned(),
        1..=NAMES_LISTED => items.join(", "),
        count => {
            let shown = items[..NAMES_LISTED].join(", ");
            format!("{shown} and {} more", count - NAMES_LISTED)
        }
    }
}

/// As [`listed`], for names from a file: each is quoted, and empty ones are left out.
pub(crate) fn listed_names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let given = names.filter(|name| !name.is_empty());
    listed(given.map(|name| format!("{name:?}")))
}
