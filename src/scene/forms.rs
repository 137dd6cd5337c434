//! The lines of a mesh that hold from any viewpoint, as they are kept with it.

use super::reading::{Bevel, Trace};
use super::surface::Sides;

/// Which of them are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FormRule {
    /// The crease angle, in radians.
    pub angle: f64,
    /// It alone says what is a crease, and the reading has no say.
    pub by_angle: bool,
    pub bevel: bool,
    pub tangent: bool,
    /// Folds are drawn, in place of ragged creases.
    pub fold: bool,
}

pub(crate) struct Forms {
    pub sharp: Sides,
    /// The edges that an uneven scale cannot make creases, since the surface curves across them.
    pub smooth: Sides,
    pub bevels: Vec<Bevel>,
    pub tangents: Vec<Trace>,
}
