//! The slice: what a viewpoint sees on the left and on the right of a line.

use glam::DVec3;

use super::chord::{Chord, LEFT, Plane, RIGHT, Tilt};
use super::envelope::Envelope;
use super::walk::Walker;
use super::{Beside, Contact, FaceId, Line, Stretch, Viewpoint, World};
use crate::geom::{Span, Spans};
use crate::view::Camera;

/// How many tolerances behind a line a face can lie, at a grazing angle, and still be looked at
/// as one that may touch it.
const TOUCHING_DEPTH: f64 = 32.0;

/// How much a slice has to find out. The less, the sooner it stops.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Want {
    /// Which parts of the line are uncovered, on at least one side.
    Cover,
    /// That, and what is seen beside those parts.
    Beside,
    /// What is seen along the whole line, in front of it or not.
    Everything,
    /// Every face behind the line, seen or not.
    Behind,
}

/// Slices one world from one viewpoint, a line at a time, reusing its buffers.
pub(crate) struct Slicer<'w> {
    viewpoint: Viewpoint,
    /// Its near and far planes limit what is seen.
    camera: Option<&'w Camera>,
    walker: Walker<'w>,
    findings: Findings,
    uncovered: Spans,
    envelopes: [Envelope; 2],
}

impl<'w> Slicer<'w> {
    pub fn new(world: &'w World, viewpoint: Viewpoint) -> Self {
        Self {
            viewpoint,
            camera: None,
            walker: Walker::new(world),
            findings: Findings::default(),
            uncovered: Spans::default(),
            envelopes: Default::default(),
        }
    }

    pub fn of_camera(world: &'w World, camera: &'w Camera) -> Self {
        Self {
            camera: Some(camera),
            ..Self::new(world, Viewpoint::of_camera(camera))
        }
    }

    /// Call before each batch. Which batch a thread had before is chance, and must not show even
    /// in the rounding.
    pub fn afresh(&mut self) -> &mut Self {
        self.walker.forget();
        self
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
        self.run(&part, want, LEFT | RIGHT, None)?;
        let Findings {
            open: [left, right],
            plane,
            ..
        } = &self.findings;
        self.uncovered.set_union(left, right, plane.gap);
        if want == Want::Cover {
            out.extend(
                self.uncovered
                    .iter()
                    .map(|span| Stretch::plain(line, [part.at(span.from), part.at(span.to)])),
            );
        } else if !self.uncovered.is_empty() {
            self.describe(line, &part, out);
        }
        Some(&self.uncovered)
    }

    /// The parts of a line along which the viewpoint sees one side of it, on a surface with this
    /// normal. Faces that touch the line hide that side if they climb above the surface.
    pub fn exposed(&mut self, line: &Line, side: usize, normal: DVec3) -> Option<&Spans> {
        self.run(line, Want::Cover, 1 << side, Some(normal))?;
        Some(&self.findings.open[side])
    }

    /// The segments in which the faces behind a line cross its plane.
    pub fn behind(&mut self, line: &Line, mut found: impl FnMut(FaceId, [DVec3; 2])) {
        if self.run(line, Want::Behind, LEFT | RIGHT, None).is_none() {
            return;
        }
        self.findings.sort_chords();
        for chord in &self.findings.chords {
            let span = if chord.touches {
                Some(chord.span)
            } else {
                chord.span.where_positive(chord.depths.map(|depth| -depth))
            };
            if let Some(Span { from, to }) = span {
                found(
                    chord.face,
                    [from, to].map(|t| self.viewpoint.at_depth(line.at(t), chord.depth_at(t))),
                );
            }
        }
    }

    fn run(&mut self, line: &Line, want: Want, sides: u8, surface: Option<DVec3>) -> Option<()> {
        let mut plane = Plane::new(line, &self.viewpoint)?;
        if let Some(camera) = self.camera {
            let depths = line.ends.map(|end| camera.depth(end));
            let level = |limit: f64| {
                depths.map(|depth| {
                    if camera.perspective {
                        depth / limit - 1.0
                    } else {
                        depth - limit
                    }
                })
            };
            plane.ceiling = Some(level(camera.near));
            plane.floor =
                (want != Want::Cover && camera.far.is_finite()).then(|| level(camera.far));
            let holds = |limit: f64| {
                depths
                    .iter()
                    .all(|depth| (depth - limit).abs() <= line.tolerance.into())
            };
            plane.section = (holds(camera.near) || holds(camera.far))
                .then(|| (plane.tilt_of(camera.back), holds(camera.near)));
        }
        self.findings.start(plane, line, want, sides, surface);
        self.walker.walk(&mut self.findings);
        Some(())
    }

    /// Cuts the uncovered spans wherever what is seen on either side changes.
    fn describe<'l>(&mut self, line: &'l Line, part: &Line, out: &mut Vec<Stretch<'l>>) {
        self.findings.sort_chords();
        let (chords, gap) = (&self.findings.chords, self.findings.plane.gap);
        let mut pieces = [0, 1].map(|side| {
            self.envelopes[side].build(chords, side, gap);
            0
        });
        let own: [_; 2] = line
            .faces
            .map(|face| chords.iter().find(|chord| chord.face == face));
        for span in self.uncovered.iter() {
            let mut from = span.from;
            while from < span.to {
                let seen = [0, 1].map(|side| {
                    let all = &self.envelopes[side].pieces;
                    while all[pieces[side]].span.to <= from + gap && pieces[side] + 1 < all.len() {
                        pieces[side] += 1;
                    }
                    all[pieces[side]]
                });
                let to = seen[0].span.to.min(seen[1].span.to);
                let to = if to + gap >= span.to { span.to } else { to };
                let beside = [0, 1].map(|side| {
                    let Some(chord) = seen[side].chord.map(|index| &chords[index as usize]) else {
                        return Beside::NOTHING;
                    };
                    let flush = |own: &&Chord| {
                        own.sides >> side & 1 != 0 && !chord.tilt.tops(own.tilt, side)
                    };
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
                out.push(Stretch {
                    line,
                    ends: [part.at(from), part.at(to)],
                    beside,
                    reached: false,
                });
                from = to;
            }
        }
    }
}

/// What a slice knows so far, and so where it still has to look.
pub(super) struct Findings {
    pub plane: Plane,
    pub own: [FaceId; 2],
    pub tolerance: f64,
    pub want: Want,
    /// The span outside which, and the γ below which, nothing can change the answer.
    pub window: Span,
    pub lowest: f64,
    /// The tilt of the surface that is being looked at, if any.
    surface: Option<Tilt>,
    /// For each side, where nothing is in front of the line.
    open: [Spans; 2],
    /// For each side, where no chord has been found at any depth.
    blank: [Spans; 2],
    /// The least depth of the chords that filled those in.
    deepest: f64,
    chords: Vec<Chord>,
}

impl Default for Findings {
    fn default() -> Self {
        Self {
            plane: Plane::default(),
            own: [FaceId::NONE; 2],
            tolerance: 0.0,
            want: Want::Cover,
            window: Span::WHOLE,
            lowest: 0.0,
            surface: None,
            open: Default::default(),
            blank: Default::default(),
            deepest: 0.0,
            chords: Vec::new(),
        }
    }
}

/// What one chord did to a slice.
#[derive(PartialEq)]
pub(super) enum Effect {
    None,
    /// There is less left to search.
    Narrowed,
    /// The whole line is covered.
    Covered,
}

impl Findings {
    fn start(&mut self, plane: Plane, line: &Line, want: Want, sides: u8, surface: Option<DVec3>) {
        (self.plane, self.own, self.tolerance, self.want) =
            (plane, line.faces, line.tolerance.into(), want);
        self.surface = surface.map(|normal| plane.tilt_of(normal));
        self.window = Span::WHOLE;
        for (side, open) in self.open.iter_mut().enumerate() {
            open.clear();
            if sides >> side & 1 != 0 {
                open.reset(Span::WHOLE);
            }
        }
        if want == Want::Cover {
            self.lowest = if surface.is_some() {
                -self.slack()
            } else {
                0.0
            };
        } else {
            (self.lowest, self.deepest) = (f64::NEG_INFINITY, 0.0);
            self.blank
                .iter_mut()
                .for_each(|blank| blank.reset(Span::WHOLE));
            self.chords.clear();
        }
    }

    fn slack(&self) -> f64 {
        TOUCHING_DEPTH * self.tolerance / self.plane.least_reach
    }

    /// Whether the line's own faces can change the answer.
    pub fn needs_own_faces(&self) -> bool {
        self.want != Want::Cover
    }

    #[inline(always)]
    pub fn add(&mut self, chord: &Chord) -> Effect {
        let (gap, mut effect) = (self.plane.gap, Effect::None);
        let sides = [chord.sides & LEFT != 0, chord.sides & RIGHT != 0];
        if matches!(self.want, Want::Cover | Want::Beside) {
            let ahead = chord.span.where_positive(chord.depths);
            let mut changed = false;
            for (side, open) in self
                .open
                .iter_mut()
                .enumerate()
                .filter(|&(side, _)| sides[side])
            {
                let climbs = chord.touches
                    && self
                        .surface
                        .is_some_and(|surface| chord.tilt.tops(surface, side));
                if let Some(cover) = if climbs { Some(chord.span) } else { ahead } {
                    changed |= open.remove(cover, gap);
                }
            }
            if changed {
                let hulls = self
                    .open
                    .iter()
                    .filter_map(|open| Some(Span::new(open.first()?.from, open.last()?.to)));
                let Some(hull) = hulls.reduce(|a, b| Span::new(a.from.min(b.from), a.to.max(b.to)))
                else {
                    return Effect::Covered;
                };
                if hull != self.window {
                    (self.window, effect) = (hull, Effect::Narrowed);
                }
            }
        }
        if self.want == Want::Cover {
            return effect;
        }
        self.chords.push(*chord);
        if self.want != Want::Behind && self.lowest == f64::NEG_INFINITY {
            for (_, blank) in self
                .blank
                .iter_mut()
                .enumerate()
                .filter(|&(side, _)| sides[side])
            {
                if blank.remove(chord.span, gap) {
                    self.deepest = self
                        .deepest
                        .min(chord.depths[0].min(chord.depths[1]) - f64::from(chord.slop));
                }
            }
            let scale = 1.0 + self.plane.w * self.deepest;
            if self.blank.iter().all(|blank| blank.is_empty()) && scale > 0.0 {
                (self.lowest, effect) = (self.deepest / scale - self.slack(), Effect::Narrowed);
            }
        }
        effect
    }

    /// Into an order that does not depend on the one they were found in.
    fn sort_chords(&mut self) {
        self.chords.sort_unstable_by(|a, b| {
            a.span
                .from
                .total_cmp(&b.span.from)
                .then(a.face.cmp(&b.face))
        });
    }
}
