//! Finds the faces that cross a slice, and cuts their chords.

use fearless_simd::{Level, dispatch, prelude::*, u32x8};

use super::chord::after;
use super::descent::{Descent, Queue};
use super::findings::Findings;
use super::sieve::Sieve;
use super::{FaceId, World};
use crate::geom::lanes::WIDTH;

const ROOT: u32 = 0;

pub(super) struct Walker<'w> {
    world: &'w World,
    level: Level,
    among_bodies: Descent,
    within_body: Descent,
    /// Bodies to search, the last first: each one's number, where to start, and its greatest γ.
    bodies: Vec<(u32, u32, f64)>,
    faces: Queue,
    /// The body and node that last covered a line. Lines come in runs, so it may cover the next.
    last_cover: Option<(u32, u32)>,
}

impl<'w> Walker<'w> {
    pub fn new(world: &'w World) -> Self {
        Self {
            world,
            level: Level::new(),
            among_bodies: Descent::default(),
            within_body: Descent::default(),
            bodies: Vec::new(),
            faces: Queue::default(),
            last_cover: None,
        }
    }

    pub fn forget(&mut self) {
        self.last_cover = None;
    }

    /// Gives `findings` every chord that can matter to it.
    pub fn walk(&mut self, findings: &mut Findings) {
        dispatch!(self.level, simd => self.through_world(simd, findings));
    }

    #[inline(always)]
    fn through_world<S: Simd>(&mut self, simd: S, findings: &mut Findings) {
        // Next to the last cover, a line's own bodies are the likeliest to hide it.
        let (world, own) = (self.world, [findings.own[0].body, findings.own[1].body]);
        self.bodies.clear();
        if own[0] != FaceId::NONE.body {
            self.bodies.push((own[0], ROOT, f64::INFINITY));
        }
        if own[1] != own[0] {
            self.bodies.push((own[1], ROOT, f64::INFINITY));
        }
        if let Some((body, node)) = self.last_cover.take() {
            self.bodies.push((body, node, f64::INFINITY));
        }
        self.among_bodies.start(ROOT);
        loop {
            while let Some((body, start, nearest)) = self.bodies.pop() {
                if nearest >= findings.lowest {
                    self.through_body(simd, body, start, findings);
                    if findings.is_covered() {
                        return;
                    }
                }
            }
            if self.among_bodies.is_done() {
                return;
            }
            for &leaf in self
                .among_bodies
                .leaves(simd, &world.tree, &Sieve::of_world(findings))
            {
                let body = world.leaf_bodies[leaf as usize];
                if body != own[0] && body != own[1] {
                    let extent = &world.bodies[body as usize].place.extent;
                    let nearest = if findings.collects() {
                        findings.plane.nearest(extent)
                    } else {
                        f64::INFINITY
                    };
                    self.bodies.push((body, ROOT, nearest));
                }
            }
            // What is found in the nearest rules out what lies farther.
            if findings.collects() {
                self.bodies.sort_unstable_by(|a, b| a.2.total_cmp(&b.2));
            }
        }
    }

    #[inline(always)]
    fn through_body<S: Simd>(&mut self, simd: S, index: u32, start: u32, findings: &mut Findings) {
        let body = &self.world.bodies[index as usize];
        if body.place.see_through {
            return;
        }
        let (surface, to_world) = (&*body.surface, &body.place.to_world);
        let tolerance = findings.tolerance.min(body.place.tolerance);
        // A line's own faces cannot cover it.
        let skipped = |face: FaceId| {
            if face.body == index && !findings.collects() {
                face.index
            } else {
                u32::MAX
            }
        };
        let skipped = [skipped(findings.own[0]), skipped(findings.own[1])];
        self.within_body.start(start);
        while !self.within_body.is_done() {
            let sieve = Sieve::of_mesh(to_world, surface.bounds.reach(), tolerance, findings);
            for &leaf in self.within_body.leaves(simd, &surface.tree, &sieve) {
                let faces =
                    u32x8::load_array_ref(simd, &[0, 1, 2, 3, 4, 5, 6, 7]) + leaf * WIDTH as u32;
                let passing = sieve.faces(simd, &surface.leaves[leaf as usize]);
                self.faces.push(
                    faces,
                    passing & !(faces.simd_eq(skipped[0]) | faces.simd_eq(skipped[1])),
                );
            }
            let faces = self.faces.take(usize::MAX);
            if faces.is_empty() {
                continue;
            }
            let axes = after(&findings.plane.axes, to_world);
            for &face in faces {
                let id = FaceId {
                    body: index,
                    index: face,
                };
                if body.has_clear_parts && self.world.is_clear(id) {
                    continue;
                }
                let own = (id == findings.own[0]) | (id == findings.own[1]);
                let Some(chord) = findings.plane.chord(
                    &axes,
                    surface.corners(face),
                    id,
                    tolerance,
                    own,
                    findings.collects(),
                ) else {
                    continue;
                };
                findings.add(chord);
                if findings.is_covered() {
                    self.last_cover = Some((index, surface.tree.parents[face as usize / WIDTH]));
                    return;
                }
            }
        }
    }
}
