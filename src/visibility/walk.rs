//! Finds the faces that cross a slice, and cuts their chords.

use fearless_simd::prelude::*;

use super::chord::after;
use super::descent::{Descent, Queue};
use super::filter::SliceFilter;
use super::findings::Findings;
use super::{FaceId, ViewBvh};
use crate::base::geom::lanes::{WIDTH, numbered, wide};
use crate::base::geom::tree::Child;

pub(super) struct Walker<'w> {
    bvh: &'w ViewBvh<'w>,
    descent: Descent,
    faces: Queue,
    /// The node that last covered a line. Lines come in runs, so it may cover the next.
    last_cover: Option<u32>,
}

impl<'w> Walker<'w> {
    pub fn new(bvh: &'w ViewBvh<'w>) -> Self {
        Self {
            bvh,
            descent: Descent::default(),
            faces: Queue::default(),
            last_cover: None,
        }
    }

    pub fn forget(&mut self) {
        self.last_cover = None;
    }

    /// Gives `findings` every chord that can matter to it.
    pub fn walk(&mut self, findings: &mut Findings) {
        self.last_cover = wide!(simd => self.search(simd, findings)).or(self.last_cover);
    }

    /// Returns the node that covered the last of the line.
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, findings: &mut Findings) -> Option<u32> {
        let bvh = self.bvh;
        let starts = [
            self.last_cover.filter(|_| !findings.collects()),
            Some(bvh.top()),
        ];
        let body_of = |leaf: &u32| bvh.nodes[*leaf as usize / WIDTH].body;
        let mut beam = bvh.chart.beam(findings);
        findings.narrowed = false;
        for start in starts.into_iter().flatten() {
            self.descent.start(start);
            while !self.descent.is_done() {
                if std::mem::take(&mut findings.narrowed) {
                    beam = bvh.chart.beam(findings);
                }
                let leaves = self.descent.leaves(simd, bvh, &beam, findings);
                for leaves in leaves.chunk_by(|a, b| body_of(a) == body_of(b)).rev() {
                    if let Some(cover) = cut(
                        simd,
                        bvh,
                        body_of(&leaves[0]),
                        leaves,
                        &mut self.faces,
                        findings,
                    ) {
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
    index: u32,
    leaves: &[u32],
    faces: &mut Queue,
    findings: &mut Findings,
) -> Option<u32> {
    let body = &bvh.world.bodies[index as usize];
    let (surface, tolerance) = (&*body.surface, findings.tolerance(index, body));
    let axes = after(&findings.plane.axes, &body.place.to_world);
    let filter = SliceFilter::new(&axes, surface.bounds.reach(), tolerance, findings);
    // A line's own faces cannot cover it.
    let skipped = |face: FaceId| {
        if face.body == index && !findings.collects() {
            face.index
        } else {
            u32::MAX
        }
    };
    let skipped = [skipped(findings.own[0]), skipped(findings.own[1])];
    let number =
        |leaf: u32| bvh.nodes[leaf as usize / WIDTH].children[leaf as usize % WIDTH] & !Child::LEAF;

    let mut passing = faces.tail(leaves.len());
    for &leaf in leaves.iter().rev() {
        let (leaf, faces) = (
            &surface.leaves[number(leaf) as usize],
            numbered(simd, number(leaf)),
        );
        passing.push(
            faces,
            filter.faces(simd, leaf) & !(faces.simd_eq(skipped[0]) | faces.simd_eq(skipped[1])),
        );
    }
    drop(passing);
    for &face in faces.take(usize::MAX) {
        let id = FaceId {
            body: index,
            index: face,
        };
        if body.has_clear_parts && bvh.world.is_clear(id) {
            continue;
        }
        let own = (id == findings.own[0]) | (id == findings.own[1]);
        let Some(chord) = findings.plane.chord(
            &axes,
            surface.corners(face),
            id,
            tolerance,
            own,
            findings.ranks(),
        ) else {
            continue;
        };
        findings.add(chord);
        if findings.is_covered() {
            return Some(bvh.root(index) + surface.tree.parents[face as usize / WIDTH]);
        }
    }
    None
}
