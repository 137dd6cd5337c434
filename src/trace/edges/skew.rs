//! Holds the boxes of a node against another box that is turned some other way.

use fearless_simd::{f32x8, prelude::*};
use glam::{Mat3A, Vec3A};

use crate::base::geom::lanes::{Mask, Points, Wide, wide};

/// A box after any affine map.
pub(super) struct Skew {
    pub centre: Vec3A,
    /// From the centre to three of its faces. If it is long, that is along the first.
    pub arms: Mat3A,
}

impl Skew {
    /// The lanes whose boxes, widened by `margin`, it may meet. If they are long, that is along x.
    pub fn meets(&self, centres: &Points, halves: &Points, margin: f32) -> Mask {
        let [a, b, c] = [self.arms.x_axis, self.arms.y_axis, self.arms.z_axis]
            .map(|arm| (arm / arm.abs().max_element()).normalize_or_zero());
        // The last parts two long boxes that pass each other.
        let axes = [
            Vec3A::X,
            Vec3A::Y,
            Vec3A::Z,
            a.cross(b),
            b.cross(c),
            c.cross(a),
            Vec3A::X.cross(a),
        ];
        wide!(simd => {
            let (apart, halves) = (centres.load(simd) - Wide::splat(simd, self.centre), halves.load(simd));
            let mut parted = 0;
            for axis in axes {
                let own = (self.arms.transpose() * axis).abs().element_sum() + margin * axis.abs().element_sum();
                let reach = halves.affine(&axis.abs().into(), f32x8::splat(simd, own));
                parted |= Mask::of(apart.rough_dot(Wide::splat(simd, axis)).abs().simd_gt(reach)).0;
            }
            Mask(!parted)
        })
    }
}
