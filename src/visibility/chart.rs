//! Space as a viewpoint sees it: which way each point lies, and how far.
//!
//! For a direction, the way is a place on a plane across it. For a point, it is a place on a cube
//! around it, which is a flat picture straight ahead and still serves a lamp that shines all round.

use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec3A, Vec4};

use super::findings::Findings;
use super::{Body, ViewOrigin};
use crate::base::geom::lanes::{WIDTH, Wide};
use crate::base::geom::tolerance::FILTER_ERROR;
use crate::scene::surface::Leaf;

/// A box in a chart: the least of the three coordinates of the way and of the depth, and then the
/// least of their negatives. So a union is a minimum.
pub(super) type ViewBounds = [f32; 8];
pub(super) const DEPTH: usize = 3;
pub(super) const NEGATED: usize = 4;

/// Eight boxes, by bound and then by lane.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct WideBounds(pub [[f32; WIDTH]; 8]);

pub(super) struct Chart {
    from_world: DAffine3,
    viewpoint: ViewOrigin,
}

/// Takes one body's mesh into a chart.
pub(super) struct Projection {
    from_mesh: Affine3A,
    /// Its tolerance, and the rounding of all that is done with its boxes.
    slack: f32,
    central: bool,
}

/// From the world's directions to right, up and `back`. Built things stand upright, and then fill their boxes.
pub(super) fn square_to(back: DVec3) -> DMat3 {
    let back = back.normalize_or(DVec3::Z);
    let right = DVec3::new(back.z, 0.0, -back.x).normalize_or(DVec3::X);
    DMat3::from_cols(right, back.cross(right), back).transpose()
}

impl Chart {
    /// Boxes are tightest for what lies opposite `back`.
    pub fn new(viewpoint: ViewOrigin, back: DVec3) -> Self {
        let turn = square_to(back);
        Self {
            from_world: DAffine3::from_mat3_translation(turn, turn * viewpoint.v * -viewpoint.w),
            viewpoint,
        }
    }

    pub fn projection(&self, body: &Body) -> Projection {
        let (from_mesh, reach) = body.in_space(self.from_world);
        Projection {
            from_mesh,
            slack: body.place.contact as f32 + 4.0 * FILTER_ERROR * reach.max_element() as f32,
            central: self.viewpoint.w != 0.0,
        }
    }

    /// What is still to be searched of a slice.
    #[inline(always)]
    pub fn beam(&self, findings: &Findings) -> Beam {
        let (plane, window) = (&findings.plane, findings.window);
        let ([start, end], from_world) = (plane.ends, &self.from_world);
        let a = from_world.transform_point3(start + (end - start) * window.from);
        let b = from_world.transform_point3(start + (end - start) * window.to);
        let (a, b) = (a.as_vec3a(), b.as_vec3a());
        let normal = plane.axes.row(3);
        let (lowest, highest) = (findings.lowest as f32, findings.highest as f32);
        let (low, high, offset);
        if self.viewpoint.w == 0.0 {
            let (least, most, unit) = (a.min(b), a.max(b), plane.least_reach as f32);
            low = Vec4::new(least.x, least.y, 0.0, -most.z - highest * unit);
            high = Vec4::new(most.x, most.y, 0.0, -least.z - lowest * unit);
            offset = normal.w as f32;
        } else {
            let depths = [a.abs().max_element(), b.abs().max_element()];
            let (a, b) = (a / depths[0], b / depths[1]);
            let (least, most) = (a.min(b), a.max(b));
            let sag = least.max(-most).max_element().max(f32::MIN_POSITIVE);
            let nearest = depths[0].min(depths[1]) * sag * (1.0 - highest).max(0.0);
            let farthest = depths[0].max(depths[1]) * (1.0 - lowest);
            low = least.min(least / sag).extend(nearest);
            high = most.max(most / sag).extend(farthest);
            offset = 0.0;
        }
        let normal = (from_world.matrix3 * normal.truncate()).as_vec3a();
        let finite = Vec4::splat(f32::MAX);
        Beam {
            limits: [high.min(finite).into(), (-low).min(finite).into()],
            slopes: [
                normal.max(Vec3A::ZERO).into(),
                (-normal).max(Vec3A::ZERO).into(),
            ],
            offset,
        }
    }
}

impl Projection {
    /// The bare bounds of a leaf's corners, which [`widen`](Self::widen) makes one of its faces.
    #[inline(always)]
    pub fn of_leaf<S: Simd>(&self, simd: S, leaf: &Leaf) -> ViewBounds {
        let [a, b, c] = leaf.load(simd);
        let (used, none) = (a.0.simd_eq(a.0), f32x8::splat(simd, f32::INFINITY));
        let [a, b, c] = [
            self.place(simd, a),
            self.place(simd, b),
            self.place(simd, c),
        ];
        let mut rows = [none; 8];
        for k in 0..NEGATED {
            rows[k] = used.select(a[k].min(b[k]).min(c[k]), none);
            rows[NEGATED + k] = used.select(-a[k].max(b[k]).max(c[k]), none);
        }
        least_of_each(rows)
    }

    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, points: Wide<S>) -> [f32x8<S>; 4] {
        let Wide(x, y, z) = points.transformed(&self.from_mesh);
        if !self.central {
            return [x, y, f32x8::splat(simd, 0.0), -z];
        }
        let depth = x.abs().max(y.abs()).max(z.abs()).max(f32::MIN_POSITIVE);
        let scale = f32x8::splat(simd, 1.0) / depth;
        [x * scale, y * scale, z * scale, depth]
    }

    /// Adds the slack. A face that spans two sides of the cube also sags inside it, and is seen
    /// beyond the box of its corners.
    #[inline(always)]
    pub fn widen<S: Simd>(&self, simd: S, boxes: &mut WideBounds) {
        let mut rows = boxes.load(simd);
        if self.central {
            const WAYS: [usize; 6] = [0, 1, 2, NEGATED, NEGATED + 1, NEGATED + 2];
            let nearest = (rows[DEPTH] - self.slack).max(self.slack);
            let slack = f32x8::splat(simd, 2.0 * self.slack) / nearest;
            let mut sag = f32x8::splat(simd, f32::MIN_POSITIVE);
            for k in WAYS {
                rows[k] -= slack;
                sag = sag.max(rows[k]).min(1.0);
            }
            let stretch = f32x8::splat(simd, 1.0) / sag;
            for k in WAYS {
                rows[k] = rows[k].min(rows[k] * stretch).max(-2.0);
            }
            rows[DEPTH] = (rows[DEPTH] - self.slack) * sag;
            rows[NEGATED + DEPTH] -= self.slack;
        } else {
            for row in &mut rows {
                *row -= self.slack;
            }
        }
        for (stored, row) in boxes.0.iter_mut().zip(rows) {
            *stored = row.to_array();
        }
    }
}

impl WideBounds {
    pub const EMPTY: Self = Self([[f32::INFINITY; WIDTH]; 8]);

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> [f32x8<S>; 8] {
        let mut rows = [f32x8::splat(simd, 0.0); 8];
        for (row, stored) in rows.iter_mut().zip(&self.0) {
            *row = f32x8::load_array_ref(simd, stored);
        }
        rows
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> ViewBounds {
        std::array::from_fn(|k| self.0[k][lane % WIDTH])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: ViewBounds) {
        for (row, bound) in self.0.iter_mut().zip(bounds) {
            row[lane % WIDTH] = bound;
        }
    }

    #[inline(always)]
    pub fn union<S: Simd>(&self, simd: S) -> ViewBounds {
        least_of_each(self.load(simd))
    }
}

#[inline(always)]
fn least_of_each<S: Simd>([a, b, c, d, e, f, g, h]: [f32x8<S>; 8]) -> ViewBounds {
    #[inline(always)]
    fn halve<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
        a.unzip_low(b).min(a.unzip_high(b))
    }
    let first = halve(halve(a, b), halve(c, d));
    let second = halve(halve(e, f), halve(g, h));
    halve(first, second).to_array()
}

/// A part of a slice in a chart: a box, and a plane through it.
pub(super) struct Beam {
    /// No bound of a bounds that meets it is greater.
    limits: [[f32; 4]; 2],
    /// The positive and the negative parts of the plane's normal.
    slopes: [[f32; 3]; 2],
    offset: f32,
}

impl Beam {
    #[inline(always)]
    pub fn meets<S: Simd>(&self, simd: S, boxes: &WideBounds) -> mask32x8<S> {
        let (rows, [rise, fall]) = (boxes.load(simd), &self.slopes);
        let low = Wide(rows[0], rows[1], rows[2]);
        let negated = Wide(rows[4], rows[5], rows[6]);
        let least = low.affine(rise, negated.affine(fall, f32x8::splat(simd, self.offset)));
        let least_negated =
            low.affine(fall, negated.affine(rise, f32x8::splat(simd, -self.offset)));
        let mut meets = least.max(least_negated).simd_le(0.0);
        for (row, &limit) in rows.iter().zip(self.limits.as_flattened()) {
            meets &= row.simd_le(limit);
        }
        meets
    }
}
