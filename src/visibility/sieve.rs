//! Sifts boxes and faces against a slice, eight at a time in `f32`. It leaves room for its own
//! rounding, so it never loses what `f64` would find.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::{DAffine3, DMat4, DVec4, Vec3A, Vec4};

use super::chord::after;
use super::findings::Findings;
use crate::geom::lanes::Wide;
use crate::geom::tolerance::FILTER_ERROR;
use crate::geom::tree::Node;
use crate::scene::surface::Leaf;

/// The walls are affine functions: positive past the start of the window and before its end, and
/// then the slice's own γ and σ.
const START: usize = 0;
const END: usize = 1;
const GAMMA: usize = 2;
const SIGMA: usize = 3;

/// The part of a slice that is still to be searched, in the space of one tree.
pub(super) struct Sieve {
    /// By coordinate, and then by wall.
    gradients: [[f32; 4]; 3],
    spreads: [[f32; 4]; 3],
    offsets: [f32; 4],
    lowest: f32,
    highest: f32,
    /// A vertex whose σ is past `outer` is off the plane, and one within `inner` is in it.
    inner: f32,
    outer: f32,
}

impl Sieve {
    /// For the boxes of bodies, which already have room for their own rounding and tolerance.
    #[inline(always)]
    pub fn of_world(findings: &Findings) -> Self {
        Self::new(&findings.walls, Vec3A::ZERO, 0.0, findings)
    }

    /// For points of a mesh whose coordinates stay within `reach`.
    #[inline(always)]
    pub fn of_mesh(to_world: &DAffine3, reach: Vec3A, tolerance: f64, findings: &Findings) -> Self {
        Self::new(
            &after(&findings.walls, to_world),
            reach,
            tolerance as f32,
            findings,
        )
    }

    #[inline(always)]
    fn new(walls: &DMat4, reach: Vec3A, tolerance: f32, findings: &Findings) -> Self {
        let (x, y, z) = (
            walls.x_axis.as_vec4(),
            walls.y_axis.as_vec4(),
            walls.z_axis.as_vec4(),
        );
        let offsets = walls.w_axis.as_vec4();
        let errors = (x.abs() * reach.x + y.abs() * reach.y + z.abs() * reach.z + offsets.abs())
            * (2.0 * FILTER_ERROR);
        Self {
            gradients: [x.into(), y.into(), z.into()],
            spreads: [x.abs().into(), y.abs().into(), z.abs().into()],
            offsets: (offsets + errors * Vec4::new(1.0, 1.0, 0.0, 0.0)).into(),
            lowest: findings.lowest as f32 * (1.0 + FILTER_ERROR) - errors[GAMMA],
            highest: findings.highest as f32 + errors[GAMMA],
            inner: tolerance - errors[SIGMA],
            outer: tolerance + errors[SIGMA],
        }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, wall: usize, points: Wide<S>) -> f32x8<S> {
        let [x, y, z] = &self.gradients;
        points.affine(
            &[x[wall], y[wall], z[wall]],
            f32x8::splat(simd, self.offsets[wall]),
        )
    }

    /// How far a wall's value strays from that at the centre of boxes.
    #[inline(always)]
    fn stray<S: Simd>(&self, wall: usize, halves: Wide<S>, plus: f32x8<S>) -> f32x8<S> {
        let [x, y, z] = &self.spreads;
        halves.affine(&[x[wall], y[wall], z[wall]], plus)
    }

    /// The children that may reach into the slice.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, node: &Node) -> mask32x8<S> {
        let (centres, halves) = (node.centres.load(simd), node.halves.load(simd));
        let gamma = self.at(simd, GAMMA, centres);
        let depth = self.stray(GAMMA, halves, f32x8::splat(simd, 0.0));
        let width = self.stray(SIGMA, halves, f32x8::splat(simd, self.outer));
        let start = self.stray(START, halves, self.at(simd, START, centres));
        let end = self.stray(END, halves, self.at(simd, END, centres));
        self.at(simd, SIGMA, centres).abs().simd_le(width)
            & start.min(end).simd_ge(0.0)
            & (gamma + depth).simd_ge(self.lowest)
            & (gamma - depth).simd_le(self.highest)
    }

    /// The faces that may leave a chord.
    #[inline(always)]
    pub fn faces<S: Simd>(&self, simd: S, leaf: &Leaf) -> mask32x8<S> {
        let corners = leaf.load(simd);
        let sigma = self.at_corners(simd, SIGMA, corners);
        let [a, b, c] = sigma;
        let (least, middle, most) = (
            a.min(b).min(c),
            a.min(b).max(a.max(b).min(c)),
            a.max(b).max(c),
        );
        let cut = (least.simd_lt(-self.inner) & most.simd_gt(self.inner))
            | middle.abs().simd_le(self.outer);

        let [d, e, f] = self.at_corners(simd, GAMMA, corners);
        let rise = [d - self.lowest, e - self.lowest, f - self.lowest];
        cut & d.min(e).min(f).simd_le(self.highest)
            & self.chord_passes(sigma, rise)
            & self.chord_passes(sigma, self.at_corners(simd, START, corners))
            & self.chord_passes(sigma, self.at_corners(simd, END, corners))
    }

    #[inline(always)]
    fn at_corners<S: Simd>(&self, simd: S, wall: usize, [a, b, c]: [Wide<S>; 3]) -> [f32x8<S>; 3] {
        [
            self.at(simd, wall, a),
            self.at(simd, wall, b),
            self.at(simd, wall, c),
        ]
    }

    /// Whether a function may be positive at an end of a face's chord. Its corners alone would let
    /// through every long face that passes a short line.
    #[inline(always)]
    fn chord_passes<S: Simd>(
        &self,
        [a, b, c]: [f32x8<S>; 3],
        [p, q, r]: [f32x8<S>; 3],
    ) -> mask32x8<S> {
        self.edge_passes([a, b], [p, q])
            | self.edge_passes([b, c], [q, r])
            | self.edge_passes([c, a], [r, p])
    }

    /// Where an edge crosses the plane, each end weighs as much as the other is far from it. An
    /// endless value makes no number, and passes.
    #[inline(always)]
    fn edge_passes<S: Simd>(&self, [a, b]: [f32x8<S>; 2], [p, q]: [f32x8<S>; 2]) -> mask32x8<S> {
        let crosses = a.min(b).simd_le(self.outer) & a.max(b).simd_ge(-self.outer);
        let doubt = (p - q).abs() * self.outer;
        crosses & !a.abs().mul_add(q, b.abs().mul_add(p, doubt)).simd_lt(0.0)
    }
}

/// The walls in world space, for a slice's `axes` and a window on its line.
#[inline(always)]
pub(super) fn walls(axes: &DMat4, from: f64, to: f64) -> DMat4 {
    // β − tm is zero on the ray through t.
    #[inline(always)]
    fn column(axes: DVec4, from: f64, to: f64) -> DVec4 {
        DVec4::new(axes.x - from * axes.z, to * axes.z - axes.x, axes.y, axes.w)
    }
    DMat4::from_cols(
        column(axes.x_axis, from, to),
        column(axes.y_axis, from, to),
        column(axes.z_axis, from, to),
        column(axes.w_axis, from, to),
    )
}
