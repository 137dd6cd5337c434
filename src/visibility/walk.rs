//! Finds the faces that cross a slice, and cuts their chords.

use fearless_simd::prelude::*;

use super::chord::after;
use super::descent::{Descent, Queue};
use super::filter::SliceFilter;
use super::findings::Findings;
use super::{Body, FaceId, ViewBvh};
use crate::base::geom::lanes::{WIDTH, numbered, wide};
use crate::base::geom::tree::Child;

#[derive(Default)]
pub(super) struct Walker {
    descent: Descent,
    faces: Queue,
    /// The node that last covered a line. Lines come in runs, so it may cover the next.
    last_cover: Option<u32>,
}

impl Walker {
    /// Gives `findings` every chord that can matter to it.
    pub fn walk(&mut self, bvh: &ViewBvh, findings: &mut Findings) {
        self.last_cover = wide!(simd => self.search(simd, bvh, findings)).or(self.last_cover);
    }

    /// Returns the node that covered the last of the line.
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, bvh: &ViewBvh, findings: &mut Findings) -> Option<u32> {
        let hint = self.last_cover.filter(|_| !findings.collects());
        let body_of = |leaf: &u32| bvh.nodes[*leaf as usize / WIDTH].body;
        let mut beam = bvh.chart.beam(findings);
        findings.narrowed = false;
        for start in [hint, Some(bvh.top())].into_iter().flatten() {
            self.descent.start(start);
            while !self.descent.is_done() {
                if std::mem::take(&mut findings.narrowed) {
                    beam = bvh.chart.beam(findings);
                }
                let leaves = self.descent.leaves(simd, bvh, &beam, findings);
                for leaves in leaves.chunk_by(|a, b| body_of(a) == body_of(b)).rev() {
                    let body = &bvh.world.bodies[body_of(&leaves[0]) as usize];
                    if let Some(cover) = cut(simd, bvh, body, leaves, &mut self.faces, findings) {
                        return Some(cover);
                    }
                }
            }
        }
        None
    }
}

/// Adds the chords in some leaves of one body. If they cover the line, returns the node that did.
#[inline(always)]
fn cut<S: Simd>(
    simd: S,
    bvh: &ViewBvh,
    body: &Body,
    leaves: &[u32],
    faces: &mut Queue,
    findings: &mut Findings,
) -> Option<u32> {
    let (surface, tolerance) = (&*body.surface, findings.plane.tolerance_to(body));
    let axes = after(&findings.plane.axes, &body.place.to_world);
    let filter = SliceFilter::new(&axes, surface.bounds.reach(), tolerance, findings);
    let (own, ranked) = (findings.plane.own, findings.ranks());
    let walls = findings.heeds_walls();
    // A line's own faces cannot cover it.
    let skipped = |face: FaceId| {
        if face.body == body.index && !findings.collects() {
            face.index
        } else {
            u32::MAX
        }
    };
    let skipped = [skipped(own[0]), skipped(own[1])];
    let number =
        |leaf: u32| bvh.nodes[leaf as usize / WIDTH].children[leaf as usize % WIDTH] & !Child::LEAF;

    let mut passing = faces.tail(leaves.len());
    for &leaf in leaves.iter().rev() {
        let faces = numbered(simd, number(leaf));
        let crossing = filter.faces(simd, &surface.leaves[number(leaf) as usize]);
        let is_skipped = faces.simd_eq(skipped[0]) | faces.simd_eq(skipped[1]);
        passing.push(faces, crossing & !is_skipped);
    }
    drop(passing);
    for &face in faces.take(usize::MAX) {
        let id = body.face(face);
        if body.has_clear_parts && bvh.world.is_clear(id) {
            continue;
        }
        let (plane, corners) = (&findings.plane, surface.corners(face));
        if let Some(chord) = plane.chord(&axes, corners, id, tolerance, ranked, walls) {
            findings.add(chord);
            if findings.is_covered() {
                return Some(bvh.root(body.index) + surface.tree.parents[face as usize / WIDTH]);
            }
        }
    }
    None
}
