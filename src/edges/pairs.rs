//! Finds the faces of two surfaces, or of one, that meet.

use fearless_simd::{f32x8, mask32x8, prelude::*, u32x8};
use glam::{Affine3A, DAffine3, Vec3A};
use rayon::prelude::*;

use super::meet::meet;
use super::sheet::is_simple_sheet;
use crate::geom::lanes::{Mask, WIDTH, Wide, wide};
use crate::geom::tolerance::FILTER_ERROR;
use crate::geom::tree::Child;
use crate::scene::surface::{Crossing, Leaf, Surface};
use crate::visibility::Body;

/// Subtrees with more leaves than this are worth sharing between threads.
const PARALLEL: usize = 256;
/// Subtrees with fewer leaves than this are searched sooner than they are proved simple.
const LEAST_SHEET: usize = 12;

/// A subtree and its box.
#[derive(Clone, Copy)]
struct Branch {
    child: Child,
    centre: Vec3A,
    half: Vec3A,
}

impl Branch {
    fn root(surface: &Surface) -> Self {
        Self {
            child: Child::ROOT,
            centre: surface.bounds.centre(),
            half: surface.bounds.half(),
        }
    }

    #[inline(always)]
    fn of(surface: &Surface, parent: Child, lane: usize) -> Self {
        let node = &surface.tree.nodes[parent.index()];
        Self {
            child: node.child(lane),
            centre: node.centres.get(lane),
            half: node.halves.get(lane),
        }
    }
}

/// One of the two surfaces.
struct Party<'a> {
    surface: &'a Surface,
    to_world: DAffine3,
    /// From the other's space into this one's.
    from_other: Affine3A,
    /// The tolerance and the rounding of `from_other`, in this one's space.
    margin: f32,
    /// How large a unit of this one's space is in the world, squared.
    scale: f32,
}

pub(super) struct Search<'a> {
    parties: [Party<'a>; 2],
    tolerance: f64,
    /// The two are one surface, whose faces may share vertices.
    alone: bool,
}

impl<'a> Search<'a> {
    /// Where two bodies meet, in world space.
    pub fn between(first: &'a Body, second: &'a Body) -> Vec<Crossing> {
        let tolerance = first.place.tolerance.min(second.place.tolerance);
        let party = |own: &'a Body, other: &Body| {
            let from_other = own.to_local * other.place.to_world;
            let reach = from_other.matrix3.abs() * other.surface.bounds.reach().as_dvec3()
                + from_other.translation.abs();
            let reach = (reach.as_vec3a() + own.surface.bounds.reach()).max_element();
            let slack = (own.to_local.matrix3.abs() * glam::DVec3::splat(tolerance)).max_element();
            Party {
                surface: &own.surface,
                to_world: own.place.to_world,
                from_other: Affine3A::from_mat3_translation(
                    from_other.matrix3.as_mat3(),
                    from_other.translation.as_vec3(),
                ),
                margin: slack as f32 + FILTER_ERROR * reach,
                scale: (own.place.extent.1.length_squared()
                    / own.surface.bounds.half().as_dvec3().length_squared())
                    as f32,
            }
        };
        let search = Self {
            parties: [party(first, second), party(second, first)],
            tolerance,
            alone: false,
        };
        let mut found = Vec::new();
        search.across(
            [Branch::root(&first.surface), Branch::root(&second.surface)],
            &mut Vec::new(),
            &mut found,
        );
        found
    }

    /// Where a surface meets itself, in its own space.
    pub fn within(surface: &'a Surface) -> Vec<Crossing> {
        let party = || Party {
            surface,
            to_world: DAffine3::IDENTITY,
            from_other: Affine3A::IDENTITY,
            margin: surface.tolerance as f32,
            scale: 1.0,
        };
        let mut found = Vec::new();
        Self {
            parties: [party(), party()],
            tolerance: surface.tolerance,
            alone: true,
        }
        .inside(Child::ROOT, &mut Vec::new(), &mut found);
        found
    }

    fn inside(&self, child: Child, stack: &mut Vec<[Branch; 2]>, found: &mut Vec<Crossing>) {
        let surface = self.parties[0].surface;
        if child.is_leaf() {
            return wide!(simd => self.leaves(simd, [child.index(); 2], found));
        }
        let (leaves, count) = (
            surface.tree.leaves(child),
            surface.tree.nodes[child.index()].count as usize,
        );
        if leaves.len() >= LEAST_SHEET && is_simple_sheet(surface, leaves.clone()) {
            return;
        }
        let from_lane = |lane: usize, stack: &mut Vec<[Branch; 2]>, found: &mut Vec<Crossing>| {
            let branch = Branch::of(surface, child, lane);
            self.inside(branch.child, stack, found);
            for other in wide!(simd => self.overlapping(simd, 0, child, &branch))
                .filter(|&other| other > lane)
            {
                self.across([branch, Branch::of(surface, child, other)], stack, found);
            }
        };
        if leaves.len() > PARALLEL {
            found.extend(in_parallel((0..count).collect(), from_lane));
        } else {
            (0..count).for_each(|lane| from_lane(lane, stack, found));
        }
    }

    fn across(&self, pair: [Branch; 2], stack: &mut Vec<[Branch; 2]>, found: &mut Vec<Crossing>) {
        let size = |side: usize| {
            self.parties[side]
                .surface
                .tree
                .leaves(pair[side].child)
                .len()
        };
        if size(0) + size(1) > 4 * PARALLEL {
            let mut pairs = Vec::new();
            wide!(simd => self.split(simd, pair, &mut pairs));
            return found.extend(in_parallel(pairs, |pair, stack, found| {
                self.across(pair, stack, found)
            }));
        }
        stack.push(pair);
        wide!(simd => while let Some(pair) = stack.pop() {
            if pair[0].child.is_leaf() && pair[1].child.is_leaf() {
                self.leaves(simd, [pair[0].child.index(), pair[1].child.index()], found);
            } else {
                self.split(simd, pair, stack);
            }
        });
    }

    /// Opens the larger of two branches, and keeps its children that the other reaches.
    #[inline(always)]
    fn split<S: Simd>(&self, simd: S, pair: [Branch; 2], out: &mut Vec<[Branch; 2]>) {
        let size = |side: usize| {
            if pair[side].child.is_leaf() {
                -1.0
            } else {
                pair[side].half.length_squared() * self.parties[side].scale
            }
        };
        let side = usize::from(pair[0].child.is_leaf() || size(1) > size(0));
        for lane in self.overlapping(simd, side, pair[side].child, &pair[1 - side]) {
            let mut next = pair;
            next[side] = Branch::of(self.parties[side].surface, pair[side].child, lane);
            out.push(next);
        }
    }

    #[inline(always)]
    fn overlapping<S: Simd>(&self, simd: S, side: usize, parent: Child, other: &Branch) -> Mask {
        let party = &self.parties[side];
        let node = &party.surface.tree.nodes[parent.index()];
        let centre = party.from_other.transform_point3a(other.centre);
        let half = party.from_other.matrix3.abs() * other.half + 2.0 * party.margin;
        node.overlapping(simd, centre, half)
    }

    /// Sifts the pairs of faces in two leaves, each face of the second against all of the first.
    #[inline(always)]
    fn leaves<S: Simd>(&self, simd: S, [first, second]: [usize; 2], found: &mut Vec<Crossing>) {
        let (party, other) = (&self.parties[0], &self.parties[1]);
        let own = party.surface.leaves[first].load(simd);
        let mut theirs = other.surface.leaves[second].load(simd);
        if !self.alone {
            for corner in &mut theirs {
                *corner = corner.transformed(&party.from_other);
            }
        }
        let margin = Wide::splat(simd, Vec3A::splat(party.margin));
        let (low, high) = (
            own[0].min(own[1]).min(own[2]),
            own[0].max(own[1]).max(own[2]),
        );
        let (their_low, their_high) = (
            theirs[0].min(theirs[1]).min(theirs[2]),
            theirs[0].max(theirs[1]).max(theirs[2]),
        );
        let (their_low, their_high) = ((their_low - margin).store(), their_high.store());
        let low = low - margin;

        let (mut near, mut any) = ([0; WIDTH], 0);
        for (lane, near) in near.iter_mut().enumerate() {
            *near = low.all_below(their_high.splat(simd, lane)).0
                & their_low.splat(simd, lane).all_below(high).0;
            if self.alone && first == second {
                *near &= (1 << lane) - 1;
            }
            any |= u32::from(*near != 0) << lane;
        }
        if any == 0 {
            return;
        }

        let their_leaf = Leaf([theirs[0].store(), theirs[1].store(), theirs[2].store()]);
        let (normal, their_normal) = (
            (own[1] - own[0]).cross(own[2] - own[0]),
            (theirs[1] - theirs[0]).cross(theirs[2] - theirs[0]).store(),
        );
        let girth = |size: Wide<S>| size.0 + size.1 + size.2;
        let (size, their_size) = (
            girth(high - low),
            girth(their_high.load(simd) - their_low.load(simd)).to_array(),
        );
        let (faces, their_faces) = (
            &party.surface.faces()[first * WIDTH..][..WIDTH],
            &other.surface.faces()[second * WIDTH..][..WIDTH],
        );
        let mut vertices = [[0; WIDTH]; 3];
        if self.alone {
            for (lane, face) in faces.iter().enumerate() {
                [vertices[0][lane], vertices[1][lane], vertices[2][lane]] = face.vertices;
            }
        }
        for lane in Mask(any) {
            let corners = [
                their_leaf.0[0].splat(simd, lane),
                their_leaf.0[1].splat(simd, lane),
                their_leaf.0[2].splat(simd, lane),
            ];
            let flat = their_normal.splat(simd, lane);
            let mut theirs_above = [
                normal.dot(corners[0] - own[0]),
                normal.dot(corners[1] - own[0]),
                normal.dot(corners[2] - own[0]),
            ];
            let mut own_above = [
                flat.dot(own[0] - corners[0]),
                flat.dot(own[1] - corners[0]),
                flat.dot(own[2] - corners[0]),
            ];
            // A bound on what the margin can do to these triple products.
            let error = (size + their_size[lane]) * (2.0 * party.margin);
            let (mut own_room, mut their_room) = (error * size, error * their_size[lane]);
            let mut joined = mask32x8::splat(simd, false);
            if self.alone {
                let zero = f32x8::splat(simd, 0.0);
                for (theirs, &vertex) in theirs_above.iter_mut().zip(&their_faces[lane].vertices) {
                    for (own, vertices) in own_above.iter_mut().zip(&vertices) {
                        let same = u32x8::load_array_ref(simd, vertices).simd_eq(vertex);
                        (*theirs, *own, joined) = (
                            same.select(zero, *theirs),
                            same.select(zero, *own),
                            joined | same,
                        );
                    }
                }
                // Joined faces have to pass clean through each other's planes.
                let least = |normal: Wide<S>| {
                    normal.0.abs().max(normal.1.abs()).max(normal.2.abs()) * (-0.25 * party.margin)
                };
                (own_room, their_room) = (
                    joined.select(least(normal), own_room),
                    joined.select(least(flat), their_room),
                );
            }
            let apart = Mask::of(misses(theirs_above, own_room) | misses(own_above, their_room));
            for own_lane in Mask(near[lane] & !apart.0) {
                let faces = [
                    (first * WIDTH + own_lane) as u32,
                    (second * WIDTH + lane) as u32,
                ];
                found.extend(self.crossing(faces, Mask::of(joined).0 >> own_lane & 1 != 0));
            }
        }
    }

    #[inline(always)]
    fn crossing(&self, faces: [u32; 2], joined: bool) -> Option<Crossing> {
        let triangle = |side: usize| {
            let Party {
                surface, to_world, ..
            } = &self.parties[side];
            surface
                .corners(faces[side])
                .map(|corner| to_world.transform_point3(corner.as_dvec3()))
        };
        let meeting = meet([triangle(0), triangle(1)], self.tolerance, joined)?;
        Some(Crossing {
            ends: meeting.ends,
            faces,
            along: meeting.along,
        })
    }
}

/// Whether three heights all stay on one side, by more than `room`.
#[inline(always)]
fn misses<S: Simd>([a, b, c]: [f32x8<S>; 3], room: f32x8<S>) -> mask32x8<S> {
    a.min(b).min(c).simd_gt(room) | a.max(b).max(c).simd_lt(-room)
}

fn in_parallel<T: Send>(
    jobs: Vec<T>,
    run: impl Fn(T, &mut Vec<[Branch; 2]>, &mut Vec<Crossing>) + Sync,
) -> impl Iterator<Item = Crossing> {
    let one = |job| {
        let mut found = Vec::new();
        run(job, &mut Vec::new(), &mut found);
        found
    };
    jobs.into_par_iter()
        .with_max_len(1)
        .map(one)
        .collect::<Vec<_>>()
        .into_iter()
        .flatten()
}
