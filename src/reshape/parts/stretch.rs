//! What a node does to the shape of its mesh: all of its transform but turning and moving.

use std::ops::RangeInclusive;

use glam::DMat3;

use crate::scene::Object;

/// Lengths that differ by less than this share are the same. Files give turns to five digits or so.
const SAME: f64 = 1e-4;

#[derive(Clone, Copy)]
pub(super) struct Stretch {
    /// The dot products of the mesh's axes as they are placed, which no turn changes.
    metric: DMat3,
    is_mirrored: bool,
}

impl Stretch {
    pub fn of(object: &Object) -> Self {
        let axes = object.to_world.matrix3;
        Self {
            metric: axes.transpose() * axes,
            is_mirrored: axes.determinant() < 0.0,
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        let (own, others) = (self.metric, other.metric);
        let agree = |i: usize, j: usize| {
            let size = (own.col(i)[i] * own.col(j)[j]).sqrt();
            (own.col(i)[j] - others.col(i)[j]).abs() <= 2.0 * SAME * size
        };
        self.is_mirrored == other.is_mirrored && (0..3).all(|i| (i..3).all(|j| agree(i, j)))
    }

    /// A number to file it under.
    pub fn key(&self) -> u64 {
        self.size().to_bits()
    }

    /// The keys of all that can be like it. Positive floats sort as their bits do.
    pub fn near(&self) -> RangeInclusive<u64> {
        let [least, most] = [-2.0, 2.0].map(|it| (self.size() * (1.0 + it * SAME)).to_bits());
        least..=most
    }

    fn size(&self) -> f64 {
        (0..3).map(|axis| self.metric.col(axis)[axis]).sum()
    }
}
