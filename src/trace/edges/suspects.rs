//! Sifts the pairs of faces in two leaves, in `f32`, for those that may meet.

use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};
use glam::{Affine3A, Vec3A};

use crate::base::geom::lanes::{Mask, WIDTH, Wide};
use crate::base::geom::tolerance::FILTER_ERROR;
use crate::scene::surface::Surface;

/// A byte for each face of the second leaf, with a bit for each face of the first.
#[derive(Default)]
pub(super) struct Suspects {
    pub pairs: u64,
    /// The pairs that share a vertex.
    pub joined: u64,
}

/// `from_other` brings the second surface into the first's space; without it they are one surface.
/// `margin` is the tolerance in that space, with the rounding of `from_other`.
#[inline(always)]
pub(super) fn suspects<S: Simd>(
    simd: S,
    surfaces: [&Surface; 2],
    [first, second]: [usize; 2],
    from_other: Option<&Affine3A>,
    margin: f32,
) -> Suspects {
    let own = surfaces[0].leaves[first].load(simd);
    let mut theirs = surfaces[1].leaves[second].load(simd);
    if let Some(transform) = from_other {
        theirs = [
            theirs[0].transformed(transform),
            theirs[1].transformed(transform),
            theirs[2].transformed(transform),
        ];
    }
    let (own_box, their_box) = (boxes(simd, own, margin), boxes(simd, theirs, margin));
    let (their_low, their_high) = (their_box.0.store(), their_box.1.store());
    let (mut near, mut lanes) = (0, 0);
    for lane in 0..WIDTH {
        let mut overlap = own_box.0.all_below(their_high.splat(simd, lane)).0
            & their_low.splat(simd, lane).all_below(own_box.1).0;
        if from_other.is_none() && first == second {
            overlap &= (1 << lane) - 1;
        }
        near |= u64::from(overlap) << (WIDTH * lane);
        lanes |= u32::from(overlap != 0) << lane;
    }
    let mut suspects = Suspects::default();
    if near == 0 {
        return suspects;
    }

    // At about unit size, so that products of lengths stay within `f32`.
    let scale = f32x8::splat(simd, surfaces[0].to_unit);
    let margin = margin * surfaces[0].to_unit;
    let (own, theirs) = (scaled(own, scale), scaled(theirs, scale));
    let [a, b, c] = [theirs[0].store(), theirs[1].store(), theirs[2].store()];
    let (normal, their_normal) = (normals(own), normals(theirs));
    let size = girth(own_box) * scale;
    let their_size = (girth(their_box) * scale).to_array();
    let room = normal.dot(normal).sqrt() * margin;
    let their_room = (their_normal.dot(their_normal).sqrt() * margin).to_array();
    let their_normal = their_normal.store();
    let vertices = &surfaces[0].vertices(first);
    for lane in Mask(lanes) {
        let corners = [
            a.splat(simd, lane),
            b.splat(simd, lane),
            c.splat(simd, lane),
        ];
        let (their_size, their_room) = (their_size[lane], f32x8::splat(simd, their_room[lane]));
        let theirs_above = heights(normal, own[0], corners);
        let own_above = heights(their_normal.splat(simd, lane), corners[0], own);
        // Bounds on the rounding of these triple products.
        let error = (size + their_size) * FILTER_ERROR;
        let (own_error, their_error) = (error * size * size, error * (their_size * their_size));
        let may_meet = if from_other.is_some() {
            // Moving the second face's corners by the margin also turns its plane.
            let turn = (size + their_size) * (2.0 * margin * their_size);
            !(misses(theirs_above, room * 2.0 + own_error) | misses(own_above, turn + their_error))
        } else {
            let none = mask32x8::splat(simd, false);
            let (mut own_shared, mut their_shared) = ([none; 3], [none; 3]);
            let their_face = &surfaces[1].faces()[second * WIDTH + lane];
            for (theirs, &vertex) in their_shared.iter_mut().zip(&their_face.vertices) {
                for (own, vertices) in own_shared.iter_mut().zip(vertices) {
                    let same = u32x8::load_array_ref(simd, vertices).simd_eq(vertex);
                    (*theirs, *own) = (*theirs | same, *own | same);
                }
            }
            let joined = own_shared[0] | own_shared[1] | own_shared[2];

            suspects.joined |= u64::from(Mask::of(joined).0) << (WIDTH * lane);
            reaches(theirs_above, their_shared, room, own_error)
                & reaches(own_above, own_shared, their_room, their_error)
        };
        suspects.pairs |= u64::from(Mask::of(may_meet).0) << (WIDTH * lane);
    }
    suspects.pairs &= near;
    suspects
}

#[inline(always)]
fn boxes<S: Simd>(simd: S, [a, b, c]: [Wide<S>; 3], margin: f32) -> (Wide<S>, Wide<S>) {
    let margin = Wide::splat(simd, Vec3A::splat(margin));
    (a.min(b).min(c) - margin, a.max(b).max(c))
}

#[inline(always)]
fn scaled<S: Simd>([a, b, c]: [Wide<S>; 3], by: f32x8<S>) -> [Wide<S>; 3] {
    [a.scaled(by), b.scaled(by), c.scaled(by)]
}

#[inline(always)]
fn girth<S: Simd>((low, high): (Wide<S>, Wide<S>)) -> f32x8<S> {
    let size = high - low;
    size.0 + size.1 + size.2
}

#[inline(always)]
fn normals<S: Simd>([a, b, c]: [Wide<S>; 3]) -> Wide<S> {
    (b - a).cross(c - a)
}

#[inline(always)]
fn heights<S: Simd>(normal: Wide<S>, base: Wide<S>, [a, b, c]: [Wide<S>; 3]) -> [f32x8<S>; 3] {
    [
        normal.rough_dot(a - base),
        normal.rough_dot(b - base),
        normal.rough_dot(c - base),
    ]
}

/// Whether three heights all stay on one side, by more than `room`.
#[inline(always)]
fn misses<S: Simd>([a, b, c]: [f32x8<S>; 3], room: f32x8<S>) -> mask32x8<S> {
    a.min(b).min(c).simd_gt(room) | a.max(b).max(c).simd_lt(-room)
}

/// Whether a face may pass through a plane or, if it shares no vertex with the face there, stand on
/// it by one side. Heights up to `room` count as none.
#[inline(always)]
fn reaches<S: Simd>(
    [a, b, c]: [f32x8<S>; 3],
    shared: [mask32x8<S>; 3],
    room: f32x8<S>,
    error: f32x8<S>,
) -> mask32x8<S> {
    let (inner, outer) = (room - error, room + error);
    let above = a.simd_gt(inner) & !shared[0]
        | b.simd_gt(inner) & !shared[1]
        | c.simd_gt(inner) & !shared[2];
    let below = a.simd_lt(-inner) & !shared[0]
        | b.simd_lt(-inner) & !shared[1]
        | c.simd_lt(-inner) & !shared[2];
    let middle = a.min(b).max(a.max(b).min(c));
    above & below
        | (above | below) & middle.abs().simd_le(outer) & !(shared[0] | shared[1] | shared[2])
}
