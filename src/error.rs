//! Why a scene could not be drawn.

use crate::diagnostic::{Cause, Diagnostic};
use crate::import::ImportError;

/// Why a scene could not be drawn. A [`Diagnostic`] says the same with a finer cause.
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

impl From<Diagnostic> for RenderError {
    fn from(diagnostic: Diagnostic) -> Self {
        match diagnostic.cause() {
            Cause::Invalid => Self::Options(diagnostic.to_string()),
            Cause::Import => Self::Import(ImportError(diagnostic)),
            _ => Self::Scene(diagnostic.to_string()),
        }
    }
}
