//! The slice: what a viewpoint sees on the left and on the right of a line.

use glam::DVec3;

use super::chord::{Chord, Plane};
use super::envelope::Envelope;
use super::findings::{Findings, Goal};
use super::side::{BySide, LineSide, Sides};
use super::walk::Walker;
use super::{Beside, Contact, FaceId, Line, Stretch, ViewBvh};
use crate::base::geom::{Span, Spans};

/// How much a slice has to find out. The less, the sooner it stops.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Want {
    /// Which parts of the line are uncovered, on at least one side.
    Cover,
    /// That, and what is seen beside those parts.
    Beside,
    /// What is seen along the whole line, in front of it or not.
    Everything,
}

/// Slices one tree, a line at a time, reusing its buffers.
pub(crate) struct Slicer<'w> {
    bvh: &'w ViewBvh<'w>,
    walker: Walker,
    findings: Findings,
    envelopes: BySide<Envelope>,
    /// A rim that lies just behind another counts as covered. The nearer stands for it, so a stack of equal
    /// parts costs what one does.
    pub skips_rims: bool,
}

impl<'w> Slicer<'w> {
    pub fn new(bvh: &'w ViewBvh<'w>) -> Self {
        Self {
            bvh,
            walker: Walker::default(),
            findings: Findings::default(),
            envelopes: Default::default(),
            skips_rims: false,
        }
    }

    /// Slices a part of a line, and adds its uncovered stretches to `out`. Returns the spans of
    /// the part that they cover, or none if the viewpoint sees it end-on.
    pub fn survey<'l>(
        &mut self,
        line: &'l Line,
        part: Span,
        want: Want,
        out: &mut Vec<Stretch<'l>>,
    ) -> Option<&Spans> {
        let part = if part == Span::WHOLE {
            *line
        } else {
            line.part(part)
        };
        self.start(&part, Sides::BOTH, None)?;
        if want != Want::Everything {
            if (self.bvh.cover.as_ref())
                .is_some_and(|it| it.hides(part.ends, self.bvh.world.contact(line)))
            {
                self.findings.uncovered.clear();
                return Some(&self.findings.uncovered);
            }
            if self.skips_rims {
                self.findings
                    .judge_by(self.findings.plane.own_side(self.bvh.world));
            }
            self.walker.walk(self.bvh, &mut self.findings);
        }
        self.findings.conclude();
        if want == Want::Cover {
            let stretch =
                |span: &Span| Stretch::plain(line, [part.at(span.from), part.at(span.to)]);
            out.extend(self.findings.uncovered.iter().map(stretch));
        } else if !self.findings.uncovered.is_empty() {
            self.collect(Goal::Foremost, want == Want::Everything);
            self.describe(line, &part, out);
        }
        Some(&self.findings.uncovered)
    }

    /// The parts of a line along which the viewpoint sees one side of it, on a surface with this
    /// normal. Faces that touch the line hide that side if they climb above the surface.
    pub fn exposed(&mut self, line: &Line, side: LineSide, normal: DVec3) -> Option<&Spans> {
        self.start(line, Sides::those(|other| other == side), Some(normal))?;
        self.walker.walk(self.bvh, &mut self.findings);
        Some(&self.findings.open[side])
    }

    /// The segments in which the faces behind a line cross its plane.
    pub fn behind(&mut self, line: &Line, mut found: impl FnMut(FaceId, [DVec3; 2])) {
        if self.start(line, Sides::BOTH, None).is_none() {
            return;
        }
        self.collect(Goal::Behind, false);
        for chord in &self.findings.chords {
            let span = if chord.touches {
                Some(chord.span)
            } else {
                chord.span.where_positive(chord.depths.map(|depth| -depth))
            };
            let point = |t: f64| self.bvh.viewpoint.at_depth(line.at(t), chord.depth_at(t));
            if let Some(Span { from, to }) = span {
                found(chord.face, [from, to].map(point));
            }
        }
    }

    fn start(&mut self, line: &Line, sides: Sides, surface: Option<DVec3>) -> Option<()> {
        let contact = self.bvh.world.contact(line);
        self.findings.plane = Plane::new(line, contact, &self.bvh.viewpoint)?;
        if let Some(camera) = self.bvh.camera {
            self.findings.plane.limit(camera);
        }
        self.findings.start(sides, surface);
        Some(())
    }

    fn collect(&mut self, goal: Goal, ahead: bool) {
        self.findings.collect(goal, ahead);
        self.walker.walk(self.bvh, &mut self.findings);
        self.findings.sort_chords();
    }

    /// Cuts the uncovered spans wherever what is seen on either side changes.
    fn describe<'l>(&mut self, line: &'l Line, part: &Line, out: &mut Vec<Stretch<'l>>) {
        let (chords, gap) = (&self.findings.chords, self.findings.plane.gap);
        let mut pieces = BySide::new(|side| {
            self.envelopes[side].build(chords, side, gap);
            0
        });
        let chord_of = |face: FaceId| chords.iter().find(|chord| chord.face == face);
        let own = line.faces.map(chord_of);
        for span in self.findings.uncovered.iter() {
            let mut from = span.from;
            while from < span.to {
                let seen = BySide::new(|side| {
                    let all = &self.envelopes[side].pieces;
                    while all[pieces[side]].span.to <= from + gap && pieces[side] + 1 < all.len() {
                        pieces[side] += 1;
                    }
                    all[pieces[side]]
                });
                let to = (seen[LineSide::Left].span.to).min(seen[LineSide::Right].span.to);
                let to = if to + gap >= span.to { span.to } else { to };
                let beside = BySide::new(|side| {
                    let Some(chord) = chords.get(seen[side].chord as usize) else {
                        return Beside::NOTHING;
                    };
                    let flush =
                        |own: &&Chord| own.sides.has(side) && !chord.tilt.tops(own.tilt, side);
                    let contact = match chord.touches {
                        true if own.iter().flatten().any(flush) => Contact::Own,
                        true => Contact::Touching,
                        false => Contact::Apart,
                    };
                    Beside {
                        face: chord.face,
                        depths: [chord.depth_at(from), chord.depth_at(to)],
                        contact,
                        ..Beside::NOTHING
                    }
                });
                let plain = Stretch::plain(line, [part.at(from), part.at(to)]);
                out.push(Stretch { beside, ..plain });
                from = to;
            }
        }
    }
}
