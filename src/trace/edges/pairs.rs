//! Finds the faces of two surfaces, or of one, that meet.

use fearless_simd::prelude::*;
use glam::{Affine3A, DAffine3, DVec3, Mat3A, Vec3A};

use super::meet::meet;
use super::patch::is_simple_patch;
use super::sight::InSight;
use super::skew::Skew;
use super::suspects::suspects;
use crate::base::geom::lanes::{Mask, WIDTH, wide};
use crate::base::geom::tolerance::FILTER_ERROR;
use crate::base::geom::tree::{Child, Node};
use crate::base::geom::triangle;
use crate::base::parallel;
use crate::scene::surface::{Bundle, Crossing, Slab, Surface};
use crate::visibility::Body;

/// Subtrees with more leaves than this are worth sharing between threads.
const PARALLEL: usize = 128;
/// Subtrees with fewer leaves than this are searched sooner than they are proved simple.
const LEAST_PATCH: usize = 12;

/// A subtree and its box, by the node and the lane that hold them.
#[derive(Clone, Copy, PartialEq)]
struct Branch(u32);

impl Branch {
    const ROOT: Self = Self(u32::MAX);

    #[inline(always)]
    fn of(parent: Child, lane: usize) -> Self {
        Self((parent.index() * WIDTH + lane) as u32)
    }

    /// Its node and lane, unless it is the root.
    #[inline(always)]
    fn place(self, surface: &Surface) -> Option<(&Node, usize)> {
        let node = surface.tree.nodes.get(self.0 as usize / WIDTH)?;
        Some((node, self.0 as usize % WIDTH))
    }

    #[inline(always)]
    fn child(self, surface: &Surface) -> Child {
        (self.place(surface)).map_or(Child::ROOT, |(node, lane)| node.child(lane))
    }

    /// The bundle that it is in, and its lane there.
    #[inline(always)]
    fn bundle(self, surface: &Surface) -> Option<(&Bundle, usize)> {
        let (node, lane) = self.place(surface)?;
        Some((&surface.bundles[node.bundle? as usize], lane))
    }

    /// The centre and half extents.
    #[inline(always)]
    fn extent(self, surface: &Surface) -> (Vec3A, Vec3A) {
        match self.place(surface) {
            Some((node, lane)) => (node.centres.get(lane), node.halves.get(lane)),
            None => (surface.bounds.centre(), surface.bounds.half()),
        }
    }
}

/// One of the two surfaces.
struct Party<'a> {
    surface: &'a Surface,
    /// Only these faces are searched, if it is known which they are.
    sight: Option<&'a InSight>,
    to_world: DAffine3,
    /// From the other's space into this one's.
    from_other: Affine3A,
    /// The tolerance and the rounding of `from_other`, in this one's space.
    margin: f32,
    /// How large a unit of this one's space is in the world, squared.
    scale: f32,
}

impl Party<'_> {
    #[inline(always)]
    fn lanes(&self, child: Child) -> u32 {
        self.sight.map_or(u8::MAX, |it| it.lanes(child)).into()
    }
}

pub(super) struct Search<'a> {
    parties: [Party<'a>; 2],
    tolerance: f64,
    /// The two are one surface, whose faces may share vertices.
    alone: bool,
}

impl<'a> Search<'a> {
    /// Where two bodies meet, in world space.
    pub fn between(
        first: &'a Body,
        second: &'a Body,
        sights: [Option<&'a InSight>; 2],
    ) -> Vec<Crossing> {
        let tolerance = first.place.contact.min(second.place.contact);
        let party = |own: &'a Body, other: &Body, sight| {
            let (from_other, reach) = other.in_space(own.to_local);
            let reach = (reach.as_vec3a() + own.surface.bounds.reach()).max_element();
            let slack = (own.to_local.matrix3.abs() * DVec3::splat(tolerance)).max_element();
            Party {
                surface: &own.surface,
                sight,
                to_world: own.place.to_world,
                from_other,
                margin: slack as f32 + FILTER_ERROR * reach,
                scale: (own.place.extent.1.length_squared()
                    / own.surface.bounds.half().as_dvec3().length_squared())
                    as f32,
            }
        };
        let search = Self {
            parties: [
                party(first, second, sights[0]),
                party(second, first, sights[1]),
            ],
            tolerance,
            alone: false,
        };
        found_by(|stack, found| search.across([Branch::ROOT; 2], stack, found))
    }

    /// Where a surface meets itself, in its own space.
    pub fn within(surface: &'a Surface, sight: Option<&'a InSight>) -> Vec<Crossing> {
        let party = || Party {
            surface,
            sight,
            to_world: DAffine3::IDENTITY,
            from_other: Affine3A::IDENTITY,
            margin: surface.tolerance as f32,
            scale: 1.0,
        };
        let search = Self {
            parties: [party(), party()],
            tolerance: surface.tolerance,
            alone: true,
        };
        found_by(|stack, found| search.inside(Child::ROOT, stack, found))
    }

    fn inside(&self, child: Child, stack: &mut Vec<[Branch; 2]>, found: &mut Vec<Crossing>) {
        let surface = self.parties[0].surface;
        if child.is_leaf() {
            return wide!(simd => self.leaves(simd, [child; 2], found));
        }
        let leaves = surface.tree.leaves(child);
        let lanes = Mask(
            self.parties[0].lanes(child) & ((1 << surface.tree.nodes[child.index()].count) - 1),
        );
        if leaves.len() >= LEAST_PATCH && is_simple_patch(surface, leaves.clone()) {
            return;
        }
        let from_lane = |lane: usize, stack: &mut Vec<[Branch; 2]>, found: &mut Vec<Crossing>| {
            let branch = Branch::of(child, lane);
            self.inside(branch.child(surface), stack, found);
            let others = wide!(simd => self.overlapping(simd, 0, child, branch));
            for other in others.filter(|&other| other > lane) {
                self.across([branch, Branch::of(child, other)], stack, found);
            }
        };
        if leaves.len() > PARALLEL {
            found.extend(in_parallel(lanes, from_lane));
        } else {
            lanes.for_each(|lane| from_lane(lane, stack, found));
        }
    }

    fn across(&self, pair: [Branch; 2], stack: &mut Vec<[Branch; 2]>, found: &mut Vec<Crossing>) {
        let size = |side: usize| {
            let surface = self.parties[side].surface;
            surface.tree.leaves(pair[side].child(surface)).len()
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
            let children = [pair[0].child(self.parties[0].surface), pair[1].child(self.parties[1].surface)];
            if children[0].is_leaf() & children[1].is_leaf() {
                self.leaves(simd, children, found);
            } else {
                self.split(simd, pair, stack);
            }
        });
    }

    /// Opens the larger of two branches, and keeps its children that the other reaches.
    #[inline(always)]
    fn split<S: Simd>(&self, simd: S, pair: [Branch; 2], out: &mut Vec<[Branch; 2]>) {
        let [first, second] = &self.parties;
        let children = [pair[0].child(first.surface), pair[1].child(second.surface)];
        let is_larger = pair[1].extent(second.surface).1.length_squared() * second.scale
            > pair[0].extent(first.surface).1.length_squared() * first.scale;
        let side = usize::from(children[0].is_leaf() | !children[1].is_leaf() & is_larger);
        for lane in self.overlapping(simd, side, children[side], pair[1 - side]) {
            let opened = Branch::of(children[side], lane);
            out.push(if side == 0 {
                [opened, pair[1]]
            } else {
                [pair[0], opened]
            });
        }
    }

    /// The children of a node on one side that a branch of the other may meet.
    #[inline(always)]
    fn overlapping<S: Simd>(&self, simd: S, side: usize, parent: Child, branch: Branch) -> Mask {
        let (party, other) = (&self.parties[side], self.parties[1 - side].surface);
        let (mut centre, mut half) = branch.extent(other);
        if !self.alone {
            centre = party.from_other.transform_point3a(centre);
            half = party.from_other.matrix3.abs() * half;
        }
        let node = &party.surface.tree.nodes[parent.index()];
        let lanes =
            Mask(node.overlapping(simd, centre, half + 2.0 * party.margin).0 & party.lanes(parent));
        if (node.bundle.is_some() || branch.bundle(other).is_some()) && lanes.0 != 0 {
            return self.among_bundles(side, node, branch, lanes);
        }
        lanes
    }

    /// Those of the `lanes` that are left once the node's bundle and the branch's are heeded.
    #[inline(never)]
    fn among_bundles(&self, side: usize, node: &Node, branch: Branch, mut lanes: Mask) -> Mask {
        let (party, other) = (&self.parties[side], self.parties[1 - side].surface);
        let own = node.bundle.map(|it| &party.surface.bundles[it as usize]);
        let theirs = branch.bundle(other);
        let turn = |bundle: &Bundle| Mat3A::from(bundle.to_mesh.as_mat3());
        let (to_own, (centre, half)) = match theirs {
            Some((bundle, lane)) => (
                party.from_other * Affine3A::from_mat3(turn(bundle).into()),
                (bundle.centres.get(lane), bundle.halves.get(lane)),
            ),
            None => (party.from_other, branch.extent(other)),
        };
        let (to_boxes, centres, halves) = match own {
            Some(bundle) => (turn(bundle).transpose(), &bundle.centres, &bundle.halves),
            None => (Mat3A::IDENTITY, &node.centres, &node.halves),
        };
        let skew = Skew {
            centre: to_boxes * to_own.transform_point3a(centre),
            arms: to_boxes * to_own.matrix3 * Mat3A::from_diagonal(half.into()),
        };
        let turning = FILTER_ERROR * party.surface.bounds.reach().max_element();
        let margin = 6.0 * party.margin.max(turning);
        lanes.0 &= skew.meets(centres, halves, margin).0;
        let (Some(own), Some((theirs, their_lane))) = (own, theirs) else {
            return lanes;
        };
        // Faces that lie flush do not meet in a line.
        if let Some(slab) = theirs.slabs[their_lane] {
            let to_world = &self.parties[1 - side].to_world;
            let normal = (to_world.matrix3.inverse().transpose() * slab.normal).normalize();
            let height = -normal.dot(to_world.transform_point3(slab.centre));
            let within = |slab: &Slab, to_world: &DAffine3| {
                let offset = normal.dot(to_world.translation) + height;
                slab.farthest(to_world.matrix3.transpose() * normal, offset) < self.tolerance / 2.0
            };
            let is_flush = |own: Slab| within(&own, &party.to_world) && within(&slab, to_world);
            for lane in lanes.filter(|&lane| own.slabs[lane].is_some_and(is_flush)) {
                lanes.0 &= !(1 << lane);
            }
        }
        if let Some(fan) = theirs.fans[their_lane].filter(|_| self.alone) {
            let touches = |&lane: &usize| own.fans[lane].is_some_and(|own| own.only_touches(&fan));
            for lane in lanes.filter(touches) {
                lanes.0 &= !(1 << lane);
            }
        }
        lanes
    }

    #[inline(always)]
    fn leaves<S: Simd>(&self, simd: S, children: [Child; 2], found: &mut Vec<Crossing>) {
        let [party, other] = &self.parties;
        let leaves = [children[0].index(), children[1].index()];
        let shown = [party.lanes(children[0]), other.lanes(children[1])];
        let surfaces = [party.surface, other.surface];
        let from_other = (!self.alone).then_some(&party.from_other);
        let mut suspects = suspects(simd, surfaces, leaves, from_other, party.margin);
        while suspects.pairs != 0 {
            let pair = suspects.pairs.trailing_zeros() as usize;
            suspects.pairs &= suspects.pairs - 1;
            let own = (leaves[0] * WIDTH + pair % WIDTH) as u32;
            let theirs = (leaves[1] * WIDTH + pair / WIDTH) as u32;
            if (shown[0] >> (pair % WIDTH)) & (shown[1] >> (pair / WIDTH)) & 1 == 0 {
                continue;
            }
            let triangles = [
                triangle::placed(party.surface.corners(own), &party.to_world),
                triangle::placed(other.surface.corners(theirs), &other.to_world),
            ];
            let joined = suspects.joined >> pair & 1 != 0;
            found.extend(meet([own, theirs], &triangles, self.tolerance, joined));
        }
    }
}

/// What a search finds, with a stack of its own.
fn found_by(search: impl FnOnce(&mut Vec<[Branch; 2]>, &mut Vec<Crossing>)) -> Vec<Crossing> {
    let mut found = Vec::new();
    search(&mut Vec::new(), &mut found);
    found
}

fn in_parallel<T: Send>(
    jobs: impl IntoIterator<Item = T>,
    run: impl Fn(T, &mut Vec<[Branch; 2]>, &mut Vec<Crossing>) + Sync,
) -> impl Iterator<Item = Crossing> {
    let found = parallel::map(jobs, |job| found_by(|stack, found| run(job, stack, found)));
    found.into_iter().flatten()
}
