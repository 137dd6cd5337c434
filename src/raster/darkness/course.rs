//! What slices and streamlines give to hatching.

use crate::base::geom::Point;

/// A line on which hatching may be inked.
pub(super) struct Course {
    pub points: Vec<Point>,
    /// Neighbours count up or down, so every second or fourth can be picked.
    pub number: i64,
    /// At each point, the mean gap to its neighbours, in spacings; empty if that is known otherwise.
    pub rooms: Vec<f32>,
}
