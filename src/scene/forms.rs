//! The edges of the object that a mesh stands for, as they are kept with it.

use glam::Vec3;

/// Which of them are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FormRule {
    /// The crease angle, in radians.
    pub angle: f64,
    /// It alone says what is a crease, and the normals have no say.
    pub by_angle: bool,
    pub bevel: bool,
    pub tangent: bool,
}

pub(crate) struct Forms {
    /// For each face, a bit for each side that is a crease.
    pub sharp: Vec<u8>,
    /// The same for the sides where that does not hang on the angle, which an uneven scale changes.
    pub settled: Vec<u8>,
    pub bevels: Vec<Bevel>,
    pub tangents: Vec<Trace>,
}

/// A piece of the line along a rounded edge.
#[derive(Clone, Copy)]
pub(crate) struct Bevel {
    pub trace: Trace,
    /// Halfway through the turn.
    pub normal: Vec3,
    /// In radians.
    pub turn: f32,
    pub width: f32,
}

/// A straight piece of a line within one face, between two barycentric points.
#[derive(Clone, Copy)]
pub(crate) struct Trace {
    pub face: u32,
    pub ends: [Vec3; 2],
}

impl Trace {
    /// The side of its face that it runs along, if any.
    pub fn side(&self) -> Option<usize> {
        (0..3).find(|side| self.ends.iter().all(|end| end[(side + 2) % 3] == 0.0))
    }
}
