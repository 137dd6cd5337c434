//! The linear algebra of fitting shapes to points.

use glam::{DMat3, DVec3};

use crate::base::order::Extremes;

const MOST_UNKNOWNS: usize = 7;

pub(crate) type Row = [f64; MOST_UNKNOWNS];

/// Least squares by the normal equations.
pub(crate) struct Squares {
    unknowns: usize,
    matrix: [Row; MOST_UNKNOWNS],
    right: Row,
}

impl Squares {
    pub fn new(unknowns: usize) -> Self {
        Self {
            unknowns,
            matrix: Default::default(),
            right: Default::default(),
        }
    }

    /// Asks that `row`, times the unknowns, be `value`.
    pub fn add(&mut self, row: &[f64], value: f64, weight: f64) {
        let mut whole = Row::default();
        whole[..self.unknowns].copy_from_slice(&row[..self.unknowns]);
        for k in 0..self.unknowns {
            let own = whole[k] * weight;
            (0..MOST_UNKNOWNS).for_each(|j| self.matrix[k][j] += own * whole[j]);
            self.right[k] += own * value;
        }
    }

    /// Each unknown is held back by `damping` (Marquardt, 1963). One that no row asks about is zero.
    pub fn solve(&self, damping: f64) -> Row {
        let (mut matrix, mut right, count) = (self.matrix, self.right, self.unknowns);
        for (k, row) in matrix.iter_mut().enumerate() {
            row[k] = row[k] * (1.0 + damping) + f64::MIN_POSITIVE;
        }
        for k in 0..count {
            let pivot = matrix[k];
            for below in k + 1..count {
                let share = matrix[below][k] / pivot[k];
                (0..MOST_UNKNOWNS).for_each(|j| matrix[below][j] -= share * pivot[j]);
                right[below] -= share * right[k];
            }
        }
        for k in (0..count).rev() {
            let known: f64 = (k + 1..count).map(|j| matrix[k][j] * right[j]).sum();
            right[k] = (right[k] - known) / matrix[k][k];
        }
        right
    }
}

pub(crate) fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// Of a symmetric matrix, that of the least eigenvalue first. By Jacobi's rotations.
pub(crate) fn eigenvectors(mut matrix: DMat3) -> [DVec3; 3] {
    let mut vectors = DMat3::IDENTITY;
    for [p, q] in [[0, 1], [0, 2], [1, 2]].into_iter().cycle().take(18) {
        let (off, [a, b]) = (matrix.col(p)[q], [p, q].map(|k| matrix.col(k)[k]));
        if off.abs() > 1e-14 * (a.abs() + b.abs()) {
            let ratio = (b - a) / (2.0 * off);
            let tangent = ratio.signum() / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
            let (cosine, mut turn) = (1.0 / (tangent * tangent + 1.0).sqrt(), DMat3::IDENTITY);
            (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cosine, -tangent * cosine);
            (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (tangent * cosine, cosine);
            (matrix, vectors) = (turn.transpose() * matrix * turn, vectors * turn);
        }
    }
    let value = |&k: &usize| matrix.col(k)[k];
    let least = (0..3).least_by(value).unwrap_or(0);
    let [a, b] = [(least + 1) % 3, (least + 2) % 3];
    let [a, b] = if value(&a) < value(&b) {
        [a, b]
    } else {
        [b, a]
    };
    [least, a, b].map(|k| vectors.col(k))
}

#[cfg(test)]
mod tests {
    use glam::EulerRot;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(256))]

        #[test]
        fn eigenvectors_are_the_axes_of_a_turned_diagonal([a, b, c] in prop::array::uniform3(-3.0..3.0)) {
            let turn = DMat3::from_euler(EulerRot::XYZ, a, b, c);
            let diagonal = DMat3::from_diagonal(DVec3::new(0.0, 1e-4, 1.0));
            for (k, found) in eigenvectors(turn * diagonal * turn.transpose()).iter().enumerate() {
                prop_assert!(found.cross(turn.col(k)).length() < 1e-9);
            }
        }
    }
}
