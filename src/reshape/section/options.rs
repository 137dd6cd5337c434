//! What can be asked of a section.

use crate::base::diagnostic::{Diagnostic, require};

/// Three planes take out the corner of a box. Each is a bit of a byte.
const MOST_PLANES: usize = 3;

/// Where the scene is cut open.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SectionOptions {
    /// Up to three. What lies on the open side of all of them goes, so two take out a corner.
    pub planes: Vec<Plane>,
    /// Patterns, as in a [`Selection`](crate::Selection), for nodes that no plane cuts. One that
    /// lies wholly in the part that goes, goes with it.
    pub uncut: Vec<String>,
    /// Makes a pattern that matches nothing a note, and not an error.
    pub lenient: bool,
}

/// A cutting plane, in the file's own axes and numbers.
///
/// One across an axis passes through the middle of the model unless it is given a place. The
/// camera's side of it goes, or the positive side if the camera sees it edge-on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Plane {
    /// Across the x axis.
    X(Option<f64>),
    /// Across the y axis.
    Y(Option<f64>),
    /// Across the z axis.
    Z(Option<f64>),
    /// Through a point, with a normal that points to the side that goes.
    Through([f64; 3], [f64; 3]),
}

impl SectionOptions {
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        require!(self.planes.len() <= MOST_PLANES, Section " takes at most {MOST_PLANES} planes");
        for &plane in &self.planes {
            let (point, normal) = match plane {
                Plane::X(at) | Plane::Y(at) | Plane::Z(at) => ([at.unwrap_or(0.0); 3], [1.0; 3]),
                Plane::Through(point, normal) => (point, normal),
            };
            require!(point.iter().chain(&normal).all(|&x| (x as f32).is_finite()),
                Section " needs finite numbers, each below 1e38");
            require!(normal.iter().any(|&x| (x as f32).is_normal()),
                Section " needs a normal that is a direction, and not 0,0,0");
        }
        Ok(())
    }
}
