//! Sifts faces and boxes against a slice, eight at a time in `f32`. It leaves room for its own
//! rounding, so it never loses what `f64` would find.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::{DAffine3, DMat4, DVec4, Vec3A, Vec4};

use super::Body;
use super::chord::after;
use super::findings::Findings;
use crate::base::geom::Span;
use crate::base::geom::lanes::{Mask, Wide, wide};
use crate::base::geom::tolerance::FILTER_ERROR;
use crate::scene::surface::Leaf;

/// The walls are affine functions: positive past the start of the window and before its end, and
/// then the slice's own γ and σ.
const START: usize = 0;
const END: usize = 1;
const GAMMA: usize = 2;
const SIGMA: usize = 3;

/// The part of a slice that is still to be searched, in the space of one mesh.
pub(super) struct SliceFilter {
    /// By coordinate, and then by wall.
    gradients: [[f32; 4]; 3],
    offsets: [f32; 4],
    lowest: f32,
    highest: f32,
    /// A vertex whose σ is past `outer` is off the plane, and one within `inner` is in it.
    inner: f32,
    outer: f32,
}

/// The lanes of one of a body's bundles that may reach into the slice.
#[inline(never)]
pub(super) fn in_bundle(body: &Body, bundle: u32, findings: &Findings) -> Mask {
    let bundle = &body.surface.bundles[bundle as usize];
    wide!(simd => {
        let axes = after(&findings.plane.axes, &body.place.to_world);
        let (sigma, tolerance) = (axes.row(SIGMA), findings.plane.tolerance_to(body));
        let axes = after(&axes, &DAffine3::from_mat3(bundle.to_mesh));
        let reach = Vec3A::splat(body.surface.bounds.reach().element_sum());
        let filter = SliceFilter::new(&axes, reach, body.place.contact, findings);
        let mut lanes = Mask::of(filter.boxes(simd, bundle.centres.load(simd), bundle.halves.load(simd)));
        // A face that lies in the plane leaves no chord.
        for lane in lanes {
            if bundle.slabs[lane].is_some_and(|it| it.farthest(sigma.truncate(), sigma.w) < tolerance) {
                lanes.0 &= !(1 << lane);
            }
        }
        lanes
    })
}

impl SliceFilter {
    /// For points that the slice's `axes` measure, whose coordinates stay within `reach`.
    #[inline(always)]
    pub fn new(axes: &DMat4, reach: Vec3A, tolerance: f64, findings: &Findings) -> Self {
        // β − tm is zero on the ray through t.
        #[inline(always)]
        fn walls(axes: DVec4, Span { from, to }: Span) -> Vec4 {
            DVec4::new(axes.x - from * axes.z, to * axes.z - axes.x, axes.y, axes.w).as_vec4()
        }
        let window = findings.window;
        let x = walls(axes.x_axis, window);
        let y = walls(axes.y_axis, window);
        let z = walls(axes.z_axis, window);
        let offsets = walls(axes.w_axis, window);
        let errors = (x.abs() * reach.x + y.abs() * reach.y + z.abs() * reach.z + offsets.abs())
            * (2.0 * FILTER_ERROR);
        Self {
            gradients: [x.into(), y.into(), z.into()],
            offsets: (offsets + errors * Vec4::new(1.0, 1.0, 0.0, 0.0)).into(),
            lowest: findings.lowest as f32 * (1.0 + FILTER_ERROR) - errors[GAMMA],
            highest: findings.highest as f32 + errors[GAMMA],
            inner: tolerance as f32 - errors[SIGMA],
            outer: tolerance as f32 + errors[SIGMA],
        }
    }

    #[inline(always)]
    fn gradient(&self, wall: usize) -> [f32; 3] {
        let [x, y, z] = &self.gradients;
        [x[wall], y[wall], z[wall]]
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, wall: usize, points: Wide<S>) -> f32x8<S> {
        points.affine(&self.gradient(wall), f32x8::splat(simd, self.offsets[wall]))
    }

    /// How far a wall's value strays from that at the centre of boxes.
    #[inline(always)]
    fn stray<S: Simd>(&self, wall: usize, halves: Wide<S>, plus: f32x8<S>) -> f32x8<S> {
        let [x, y, z] = self.gradient(wall);
        halves.affine(&[x.abs(), y.abs(), z.abs()], plus)
    }

    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, centres: Wide<S>, halves: Wide<S>) -> mask32x8<S> {
        let gamma = self.at(simd, GAMMA, centres);
        let depth = self.stray(GAMMA, halves, f32x8::splat(simd, 0.0));
        let width = self.stray(SIGMA, halves, f32x8::splat(simd, self.outer));
        let start = self.stray(START, halves, self.at(simd, START, centres));
        let end = self.stray(END, halves, self.at(simd, END, centres));
        let sigma = self.at(simd, SIGMA, centres);
        let [along, ..] = &self.gradients;
        let [from, to] = self.crossing(simd, sigma, width, halves.0);
        // A long box that crosses the plane at a slant does so in only a part of its length.
        let short =
            |wall: usize| (from * along[wall]).max(to * along[wall]) - halves.0 * along[wall].abs();
        sigma.abs().simd_le(width)
            & !(start + short(START)).min(end + short(END)).simd_lt(0.0)
            & (gamma + depth).simd_ge(self.lowest)
            & (gamma - depth).simd_le(self.highest)
    }

    /// Between where and where, along their first axis, boxes can meet the plane.
    #[inline(always)]
    fn crossing<S: Simd>(
        &self,
        simd: S,
        sigma: f32x8<S>,
        width: f32x8<S>,
        half: f32x8<S>,
    ) -> [f32x8<S>; 2] {
        let [slope, y, z] = self.gradient(SIGMA);
        if slope.abs() < FILTER_ERROR * y.abs().max(z.abs()) {
            return [-half, half];
        }
        let middle = sigma * (-1.0 / slope);
        let spread = width * f32x8::splat(simd, (1.0 + 2.0 * FILTER_ERROR) / slope.abs()) - half;
        [(middle - spread).max(-half), (middle + spread).min(half)]
    }

    /// The faces that may leave a chord.
    #[inline(always)]
    pub fn faces<S: Simd>(&self, simd: S, leaf: &Leaf) -> mask32x8<S> {
        let corners = leaf.load(simd);
        let [a, b, c] = self.at_corners(simd, SIGMA, corners);
        let (low, high) = (a.min(b), a.max(b));
        let (least, middle, most) = (low.min(c), low.max(high.min(c)), high.max(c));
        let cut = (least.simd_lt(-self.inner) & most.simd_gt(self.inner))
            | middle.abs().simd_le(self.outer);
        let chord = Crossings {
            weights: [a.abs(), b.abs(), c.abs()],
            bars: [
                self.bar(simd, a, b),
                self.bar(simd, b, c),
                self.bar(simd, c, a),
            ],
            doubt: self.outer,
        };

        let [d, e, f] = self.at_corners(simd, GAMMA, corners);
        let (scale, offset) = if self.lowest.is_finite() {
            (1.0, -self.lowest)
        } else {
            (0.0, 1.0)
        };
        let rise = chord.greatest([
            d.mul_add(scale, offset),
            e.mul_add(scale, offset),
            f.mul_add(scale, offset),
        ]);
        let start = chord.greatest(self.at_corners(simd, START, corners));
        let end = chord.greatest(self.at_corners(simd, END, corners));
        cut & d.min(e).min(f).simd_le(self.highest) & !rise.min(start).min(end).simd_lt(0.0)
    }

    #[inline(always)]
    fn at_corners<S: Simd>(&self, simd: S, wall: usize, [a, b, c]: [Wide<S>; 3]) -> [f32x8<S>; 3] {
        let (gradient, offset) = (&self.gradient(wall), f32x8::splat(simd, self.offsets[wall]));
        [
            a.rough_affine(gradient, offset),
            b.rough_affine(gradient, offset),
            c.rough_affine(gradient, offset),
        ]
    }

    /// Zero if an edge may cross the plane, and otherwise less than anything.
    #[inline(always)]
    fn bar<S: Simd>(&self, simd: S, a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
        let crosses = a.min(b).max(-a.max(b)).simd_le(self.outer);
        let barred = f32x8::splat(simd, f32::NEG_INFINITY);
        crosses.select(f32x8::splat(simd, 0.0), barred)
    }
}

/// Where faces' edges cross the plane: each end of an edge weighs as much as the other is far from
/// it. Corners alone would let through every long face that passes a short line.
struct Crossings<S: Simd> {
    weights: [f32x8<S>; 3],
    bars: [f32x8<S>; 3],
    /// In the weights.
    doubt: f32,
}

impl<S: Simd> Crossings<S> {
    /// Negative only if a function, given at the corners, is negative at every crossing.
    #[inline(always)]
    fn greatest(&self, [p, q, r]: [f32x8<S>; 3]) -> f32x8<S> {
        let ([a, b, c], [ab, bc, ca]) = (self.weights, self.bars);
        let greatest = a
            .mul_add(q, b.mul_add(p, ab))
            .max(b.mul_add(r, c.mul_add(q, bc)))
            .max(c.mul_add(p, a.mul_add(r, ca)));
        (p.max(q).max(r) - p.min(q).min(r)).mul_add(self.doubt, greatest)
    }
}
