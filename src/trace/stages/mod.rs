//! The stages of a drawing. Each asks the slice from one viewpoint, and keeps what it needs.

mod cast;
mod cone;
mod heap;
mod illumination;
mod light_buffer;
mod lighting;
mod lines;
mod observer;
mod outlines;
mod pages;
mod refine;
mod rims;
mod seams;
mod selection;
mod shadow_cast;

pub(super) use cast::{Casters, moved_casters};
pub(super) use illumination::Illumination;
pub(super) use lighting::{grade, light_surfaces};
pub(super) use lines::edges;
pub(super) use observer::{Observer, Sighting};
pub(super) use selection::LayerChoice;
