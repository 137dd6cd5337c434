//! What can be asked of a sheet.

use super::Font;
use crate::base::diagnostic::{Diagnostic, require};
use crate::scene::Side;

const MOST_DETAILS: usize = 12;

/// Several views on one page, and what its title block says.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SheetOptions {
    /// If not empty, these take the camera's place: in line, and at one scale. A section is then a
    /// further view, and its plane is marked on another.
    pub views: Vec<Side>,
    /// Places to show enlarged: x, y, z and a radius, in the file's own numbers.
    pub details: Vec<[f64; 4]>,
    /// Each plane is a section of its own, where they would take out a corner. Parallel ones always are.
    pub separate_sections: bool,
    /// Where each view lies from the front view.
    pub projection: Projection,
    /// The name in the title block. By default, that of the scene's only root node.
    pub title: Option<String>,
    /// For the letters of the title and the parts list that the built-in font lacks.
    pub font: Option<Font>,
}

impl SheetOptions {
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        require!(self.details.is_empty() || !self.views.is_empty(), Detail " needs " Views " or " Side);
        require!(self.details.len() <= MOST_DETAILS, Detail " can be given {MOST_DETAILS} times at most");
        let is_sound =
            |it: &[f64; 4]| it.iter().all(|&x| (x as f32).is_finite()) && it[3] as f32 > 0.0;
        require!(self.details.iter().all(is_sound), Detail " needs a place and a radius above 0, each below 1e38");
        Ok(())
    }
}

/// How views are arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Projection {
    /// Third angle: each view lies on the side that it is seen from.
    #[default]
    Third,
    /// First angle: each view lies on the opposite side.
    First,
}
