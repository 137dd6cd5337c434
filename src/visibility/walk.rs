//! Finds the faces that cross a slice. Boxes and then faces are sifted eight at a time in `f32`,
//! with room for its rounding; only what passes is cut in `f64`.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{DVec3, Vec3A};

use super::chord::Axes;
use super::slice::{Effect, Findings, Want};
use super::{Body, FaceId, World};
use crate::geom::lanes::{Mask, WIDTH, Wide};
use crate::geom::tolerance::FILTER_ERROR;
use crate::geom::tree::{Child, Node};
use crate::scene::surface::Leaf;

/// An affine function in `f32`.
#[derive(Clone, Copy)]
struct Wall {
    gradient: [f32; 3],
    spread: [f32; 3],
    offset: f32,
    /// The most by which its value can be wrong.
    error: f32,
}

impl Wall {
    /// For points whose coordinates stay within `reach`.
    #[inline(always)]
    fn new(gradient: DVec3, offset: f64, reach: Vec3A) -> Self {
        let (gradient, offset) = (gradient.as_vec3a(), offset as f32);
        let error = FILTER_ERROR * (gradient.abs().dot(reach) + offset.abs());
        Self {
            gradient: gradient.to_array(),
            spread: gradient.abs().to_array(),
            offset,
            error,
        }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, points: Wide<S>) -> f32x8<S> {
        points.affine(&self.gradient, f32x8::splat(simd, self.offset))
    }

    #[inline(always)]
    fn most_in_boxes<S: Simd>(&self, simd: S, centres: Wide<S>, halves: Wide<S>) -> f32x8<S> {
        halves.affine(&self.spread, self.at(simd, centres))
    }

    #[inline(always)]
    fn most_in_faces<S: Simd>(&self, simd: S, [a, b, c]: [Wide<S>; 3]) -> f32x8<S> {
        self.at(simd, a).max(self.at(simd, b)).max(self.at(simd, c))
    }
}

/// The part of a slice that is still to be searched, in the space of one tree.
struct Sieve {
    axes: Axes,
    reach: Vec3A,
    tolerance: f64,
    sigma: Wall,
    gamma: Wall,
    /// Positive past the start of the window, and before its end.
    start: Wall,
    end: Wall,
    lowest: f32,
}

impl Sieve {
    #[inline(always)]
    fn new(axes: Axes, reach: Vec3A, tolerance: f64, findings: &Findings) -> Self {
        let sigma = Wall::new(axes.sigma.gradient, axes.sigma.offset, reach);
        let gamma = Wall::new(axes.gamma.gradient, axes.gamma.offset, reach);
        let mut sieve = Self {
            axes,
            reach,
            tolerance,
            sigma,
            gamma,
            start: sigma,
            end: sigma,
            lowest: 0.0,
        };
        sieve.narrow(findings);
        sieve
    }

    #[inline(always)]
    fn of_body(body: &Body, findings: &Findings) -> Self {
        let axes = findings.plane.axes.after(&body.place.to_world);
        Self::new(
            axes,
            body.surface.bounds.reach(),
            findings.tolerance.min(body.place.tolerance),
            findings,
        )
    }

    #[inline(always)]
    fn narrow(&mut self, findings: &Findings) {
        let (Axes { beta, gamma, .. }, w) = (&self.axes, findings.plane.w);
        let (from, to) = (findings.window.from, findings.window.to);
        // β − tm is zero on the ray through t.
        self.start = Wall::new(
            beta.gradient + gamma.gradient * (from * w),
            beta.offset + (gamma.offset * w - 1.0) * from,
            self.reach,
        );
        self.end = Wall::new(
            -beta.gradient - gamma.gradient * (to * w),
            -beta.offset - (gamma.offset * w - 1.0) * to,
            self.reach,
        );
        self.lowest = findings.lowest as f32 * (1.0 + FILTER_ERROR) - 2.0 * self.gamma.error;
    }

    /// The children that may reach into the slice, and how near the viewpoint each comes.
    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, node: &Node) -> (Mask, [f32; WIDTH]) {
        let (centres, halves) = (node.centres.load(simd), node.halves.load(simd));
        let margin = f32x8::splat(simd, self.tolerance as f32 + 2.0 * self.sigma.error);
        let nearest = self.gamma.most_in_boxes(simd, centres, halves);
        let hit = self
            .sigma
            .at(simd, centres)
            .abs()
            .simd_le(halves.affine(&self.sigma.spread, margin))
            & self
                .start
                .most_in_boxes(simd, centres, halves)
                .simd_ge(-2.0 * self.start.error)
            & self
                .end
                .most_in_boxes(simd, centres, halves)
                .simd_ge(-2.0 * self.end.error)
            & nearest.simd_ge(self.lowest);
        (Mask::of(hit), nearest.to_array())
    }

    /// The faces that may leave a chord.
    #[inline(always)]
    fn faces<S: Simd>(&self, simd: S, leaf: &Leaf) -> Mask {
        let corners = leaf.load(simd);
        let [a, b, c] = [
            self.sigma.at(simd, corners[0]),
            self.sigma.at(simd, corners[1]),
            self.sigma.at(simd, corners[2]),
        ];
        let (least, middle, most) = (
            a.min(b).min(c),
            a.min(b).max(a.max(b).min(c)),
            a.max(b).max(c),
        );
        let (inner, outer) = (
            self.tolerance as f32 - self.sigma.error,
            self.tolerance as f32 + self.sigma.error,
        );
        let cut = (least.simd_lt(-inner) & most.simd_gt(inner)) | middle.abs().simd_le(outer);
        Mask::of(
            cut & self
                .start
                .most_in_faces(simd, corners)
                .simd_ge(-self.start.error)
                & self
                    .end
                    .most_in_faces(simd, corners)
                    .simd_ge(-self.end.error)
                & self.gamma.most_in_faces(simd, corners).simd_ge(self.lowest),
        )
    }
}

pub(super) struct Walker<'w> {
    world: &'w World,
    level: Level,
    /// Nodes and leaves still to visit, each with its parent and its greatest γ.
    stack: Vec<(Child, Child, f32)>,
    /// The body and node that last covered a line. Lines come in runs, so it may cover the next.
    last_cover: Option<(u32, Child)>,
}

impl<'w> Walker<'w> {
    pub fn new(world: &'w World) -> Self {
        Self {
            world,
            level: Level::new(),
            stack: Vec::new(),
            last_cover: None,
        }
    }

    pub fn forget(&mut self) {
        self.last_cover = None;
    }

    /// Gives `findings` every chord that can matter to it.
    pub fn walk(&mut self, findings: &mut Findings) {
        self.stack.clear();
        dispatch!(self.level, simd => self.through_world(simd, findings));
    }

    #[inline(always)]
    fn through_world<S: Simd>(&mut self, simd: S, findings: &mut Findings) {
        let world = self.world;
        let first = self.last_cover.take();
        let mut next = first;
        let mut sieve = None;
        loop {
            if let Some((body, start)) = next.take() {
                // The node that was tried first is not searched again.
                let done = first
                    .filter(|&(tried, _)| tried == body && sieve.is_some())
                    .map(|(_, node)| node);
                match self.through_body(simd, body, start, done, findings) {
                    Effect::Covered => return,
                    Effect::Narrowed => sieve
                        .iter_mut()
                        .for_each(|sieve: &mut Sieve| sieve.narrow(findings)),
                    Effect::None => {}
                }
            }
            let Some(sieve) = &sieve else {
                // The boxes of bodies already have room for their own rounding and tolerance.
                sieve = Some(Sieve::new(findings.plane.axes, Vec3A::ZERO, 0.0, findings));
                self.stack.push((Child::ROOT, Child::ROOT, f32::INFINITY));
                continue;
            };
            let Some((child, _, nearest)) = self.stack.pop() else {
                return;
            };
            if nearest < sieve.lowest {
            } else if child.is_leaf() {
                next = Some((world.leaf_bodies[child.index()], Child::ROOT));
            } else {
                self.open(
                    simd,
                    sieve,
                    &world.tree.nodes[child.index()],
                    child,
                    findings.want,
                );
            }
        }
    }

    #[inline(always)]
    fn open<S: Simd>(&mut self, simd: S, sieve: &Sieve, node: &Node, parent: Child, want: Want) {
        let (hits, nearest) = sieve.boxes(simd, node);
        let base = self.stack.len();
        for lane in hits {
            let mut at = self.stack.len();
            self.stack
                .push((node.children[lane], parent, nearest[lane]));
            // Nearest first, so that what is found there rules out what lies farther.
            while want != Want::Cover && at > base && self.stack[at - 1].2 > nearest[lane] {
                self.stack.swap(at - 1, at);
                at -= 1;
            }
        }
    }

    #[inline(always)]
    fn through_body<S: Simd>(
        &mut self,
        simd: S,
        index: u32,
        start: Child,
        done: Option<Child>,
        findings: &mut Findings,
    ) -> Effect {
        let body = &self.world.bodies[index as usize];
        let mut effect = Effect::None;
        if body.place.see_through {
            return effect;
        }
        let (surface, base) = (&*body.surface, self.stack.len());
        let mut sieve = Sieve::of_body(body, findings);
        self.stack.push((start, start, f32::INFINITY));
        while self.stack.len() > base {
            let Some((child, parent, nearest)) = self.stack.pop() else {
                break;
            };
            if nearest < sieve.lowest || Some(child) == done {
                continue;
            }
            if !child.is_leaf() {
                self.open(
                    simd,
                    &sieve,
                    &surface.tree.nodes[child.index()],
                    child,
                    findings.want,
                );
                continue;
            }
            let leaf = &surface.leaves[child.index()];
            let mut narrowed = false;
            for lane in sieve.faces(simd, leaf) {
                let face = FaceId {
                    body: index,
                    index: (child.index() * WIDTH + lane) as u32,
                };
                let own = findings.own.contains(&face);
                if own && !findings.needs_own_faces() || self.world.is_clear(face) {
                    continue;
                }
                let ranked = findings.want != Want::Cover;
                let Some(chord) = findings.plane.chord(
                    &sieve.axes,
                    leaf.corners(lane),
                    face,
                    sieve.tolerance,
                    own,
                    ranked,
                ) else {
                    continue;
                };
                match findings.add(&chord) {
                    Effect::Covered => {
                        self.last_cover = Some((index, parent));
                        return Effect::Covered;
                    }
                    Effect::Narrowed => narrowed = true,
                    Effect::None => {}
                }
            }
            if narrowed {
                sieve.narrow(findings);
                effect = Effect::Narrowed;
            }
        }
        effect
    }
}
