//! The stages of a drawing. Each asks the slice from one viewpoint, and keeps what it needs.

mod camera_pass;
mod cast;
mod cone;
mod heap;
mod illumination;
mod light_buffer;
mod lighting;
mod outlines;
mod refine;
mod rims;
mod seams;
mod selection;
mod shadow_cast;

pub(crate) use camera_pass::{Sighting, camera_pass, frame_lines, frame_pass};
pub(crate) use cast::{Casters, moved_casters};
pub(crate) use heap::{bodies_in_frame, bodies_in_sight, is_heap};
pub(crate) use illumination::Illumination;
pub(crate) use light_buffer::{light_buffer, light_contours, smooth_contours};
pub(crate) use lighting::{LitSides, grade, light_lines, light_surfaces};
pub(crate) use selection::LayerChoice;
pub(crate) use shadow_cast::{leaks, shadow_cast};

/// Batches differ widely in cost, and left to itself rayon would hand out a few long runs of them.
const BATCHES_A_TASK: usize = 2;
