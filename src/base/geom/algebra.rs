//! The linear algebra of fitting shapes to points.

use glam::{DMat3, DVec3};

use crate::base::order::Extremes;

/// Least squares in `N` unknowns, by the normal equations.
pub(crate) struct Squares<const N: usize> {
    matrix: [[f64; N]; N],
    right: [f64; N],
}

impl<const N: usize> Squares<N> {
    pub fn new() -> Self {
        Self {
            matrix: [[0.0; N]; N],
            right: [0.0; N],
        }
    }

    /// Asks that `row`, times the unknowns, be `value`.
    #[inline(always)]
    pub fn add(&mut self, row: [f64; N], value: f64, weight: f64) {
        for k in 0..N {
            let own = row[k] * weight;
            for (sum, other) in self.matrix[k].iter_mut().zip(&row) {
                *sum += own * other;
            }
            self.right[k] += own * value;
        }
    }

    /// Each unknown is held back by `damping` (Marquardt, 1963). One that no row asks about is zero.
    pub fn solve(&self, damping: f64) -> [f64; N] {
        let (mut matrix, mut right, mut inverses) = (self.matrix, self.right, [0.0; N]);
        for (k, row) in matrix.iter_mut().enumerate() {
            row[k] = row[k] * (1.0 + damping) + f64::MIN_POSITIVE;
        }
        for k in 0..N {
            let pivot = matrix[k];
            inverses[k] = pivot[k].recip();
            for below in k + 1..N {
                let share = pivot[below] * inverses[k];
                for j in 0..N {
                    matrix[below][j] -= share * pivot[j];
                }
                right[below] -= share * right[k];
            }
        }
        for k in (0..N).rev() {
            let known: f64 = (k + 1..N).map(|j| matrix[k][j] * right[j]).sum();
            right[k] = (right[k] - known) * inverses[k];
        }
        right
    }

    /// By how much a solution lessens the sum of the squares.
    pub fn gain(&self, solution: &[f64; N]) -> f64 {
        (0..N).map(|k| self.right[k] * solution[k]).sum()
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
            let tangent = 2.0 * off
                / ((b - a) + ((b - a) * (b - a) + 4.0 * off * off).sqrt().copysign(b - a));
            let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
            let turn = |of: &mut DMat3| {
                let (one, other) = (of.col(p), of.col(q));
                (*of.col_mut(p), *of.col_mut(q)) = (
                    (one - other * tangent) * cosine,
                    (other + one * tangent) * cosine,
                );
            };
            turn(&mut vectors);
            turn(&mut matrix);
            matrix = matrix.transpose();
            turn(&mut matrix);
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
