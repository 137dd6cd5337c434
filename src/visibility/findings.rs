//! What a slice knows so far, and so where it still has to look.
//!
//! A slice first seeks what covers its line, which is all that most lines need. For what is left
//! uncovered, it can then collect the chords that may be seen beside it.

use glam::DVec3;

use super::chord::{Chord, Plane, Tilt};
use super::side::{BySide, LineSide, Sides};
use crate::base::geom::tolerance::{LONGEST_STRETCH, TOUCHING_DEPTH};
use crate::base::geom::{Span, Spans};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Goal {
    #[default]
    Cover,
    /// Nothing of the line is left.
    Covered,
    /// The chords that may be seen.
    Foremost,
    /// The chords behind the line, seen or not.
    Behind,
}

#[derive(Default)]
pub(super) struct Findings {
    pub plane: Plane,
    goal: Goal,
    /// Nothing can change the answer outside this part of the line, or outside this range of γ.
    pub window: Span,
    pub lowest: f64,
    pub highest: f64,
    /// Set whenever a chord moves those limits.
    pub narrowed: bool,
    /// The tilt of the surface that is being looked at, if any.
    surface: Option<Tilt>,
    /// Where nothing is in front of the line: on each side, and on either.
    pub open: BySide<Spans>,
    pub uncovered: Spans,
    /// While the two sides are alike, the first stands for both.
    alike: bool,
    /// The line is covered wherever this side is.
    decisive: Option<LineSide>,
    screens: BySide<Screen>,
    pub chords: Vec<Chord>,
}

/// The chords found on one side. Each time they fill it, they screen off all that is deeper.
#[derive(Default)]
struct Screen {
    depth: f64,
    /// What the next screen has yet to fill, and its least depth so far.
    blank: Spans,
    next_depth: f64,
}

impl Findings {
    /// Starts to seek what covers the given sides of the plane's line.
    #[inline]
    pub fn start(&mut self, sides: Sides, surface: Option<DVec3>) {
        self.goal = Goal::Cover;
        self.surface = surface.map(|normal| self.plane.tilt_of(normal));
        (self.alike, self.decisive) = (sides == Sides::BOTH, None);
        for side in LineSide::BOTH {
            self.open[side].clear();
            if sides.has(side) {
                self.open[side].reset(Span::WHOLE);
            }
        }
        self.window = Span::WHOLE;
        self.lowest = if surface.is_some() {
            -self.plane.gamma_of(TOUCHING_DEPTH)
        } else {
            0.0
        };
        self.highest = f64::INFINITY;
    }

    #[inline]
    pub fn judge_by(&mut self, side: Option<LineSide>) {
        self.decisive = side;
    }

    /// Settles `uncovered`, once the search for cover is over.
    #[inline]
    pub fn conclude(&mut self) {
        let [left, right] = &self.open.0;
        let (one, other): (_, &[Span]) = match self.decisive {
            _ if self.alike => (left, &[]),
            Some(side) => (&self.open[side], &[]),
            None => (left, right),
        };
        self.uncovered.set_union(one, other, self.plane.gap);
    }

    /// Starts to collect chords along what is uncovered; in front of the line too if `ahead`, or if
    /// something there covers just one side.
    pub fn collect(&mut self, goal: Goal, ahead: bool) {
        let [left, right] = &self.open.0;
        let clear = !ahead && (self.alike || **left == **right);
        self.highest = if clear {
            self.plane.gamma_of(LONGEST_STRETCH)
        } else {
            f64::INFINITY
        };
        (self.goal, self.lowest) = (goal, f64::NEG_INFINITY);
        for screen in &mut self.screens.0 {
            (screen.depth, screen.next_depth) = (f64::NEG_INFINITY, 0.0);
            screen.blank.set(&self.uncovered);
        }
        self.chords.clear();
    }

    #[inline(always)]
    pub fn collects(&self) -> bool {
        matches!(self.goal, Goal::Foremost | Goal::Behind)
    }

    /// Whether faces that are not in front of the line can matter.
    #[inline(always)]
    pub fn ranks(&self) -> bool {
        self.collects() | self.surface.is_some()
    }

    /// An edge-on wall that runs along the line is no more than a line itself, and its rims stand
    /// for it. It still keeps the light off a surface, or that would come through in streaks.
    #[inline(always)]
    pub fn heeds_walls(&self) -> bool {
        (self.goal == Goal::Behind) | self.surface.is_some()
    }

    #[inline(always)]
    pub fn is_covered(&self) -> bool {
        self.goal == Goal::Covered
    }

    #[inline(always)]
    pub fn add(&mut self, chord: Chord) {
        match self.goal {
            Goal::Cover | Goal::Covered => self.cover(&chord),
            Goal::Foremost => self.screen(chord),
            Goal::Behind => self.chords.push(chord),
        }
    }

    #[inline(always)]
    fn cover(&mut self, chord: &Chord) {
        let (cut, sides) = match self.surface {
            Some(surface) if chord.touches => {
                let climbs = Sides::those(|side| chord.tilt.tops(surface, side));
                (Some(chord.span), chord.sides & climbs)
            }
            _ => (chord.span.where_positive(chord.depths), chord.sides),
        };
        let Some(cut) = cut else { return };
        let ([left, right], gap) = (&mut self.open.0, self.plane.gap);
        if self.alike && sides != Sides::BOTH {
            right.set(left);
            self.alike = false;
        }
        let met = (sides.has(LineSide::Left) && left.remove(cut, gap))
            | (!self.alike && sides.has(LineSide::Right) && right.remove(cut, gap));
        if met {
            let hull = match self.decisive {
                _ if self.alike => left.hull(),
                Some(side) => self.open[side].hull(),
                None => left.hull().around(right.hull()),
            };
            if hull.from < hull.to {
                (self.window, self.narrowed) = (hull, true);
            } else {
                self.goal = Goal::Covered;
            }
        }
    }

    #[inline(always)]
    fn screen(&mut self, mut chord: Chord) {
        chord.sides = unscreened(&self.screens, &chord);
        if chord.sides == Sides::NONE {
            return;
        }
        self.chords.push(chord);
        let least = chord.depths[0].min(chord.depths[1]) - f64::from(chord.slop);
        for side in LineSide::BOTH {
            let screen = &mut self.screens[side];
            if !chord.sides.has(side)
                || least <= screen.depth
                || !screen.blank.remove(chord.span, self.plane.gap)
            {
                continue;
            }
            screen.next_depth = screen.next_depth.min(least);
            if screen.blank.is_empty() {
                screen.depth = std::mem::take(&mut screen.next_depth);
                screen.blank.set(&self.uncovered);
                let [left, right] = &self.screens.0;
                let depth = left.depth.min(right.depth);
                let scale = 1.0 + self.plane.w * depth;
                if scale > 0.0 {
                    self.lowest = depth / scale - self.plane.gamma_of(TOUCHING_DEPTH);
                    self.narrowed = true;
                }
            }
        }
    }

    /// Drops the chords that were screened off after they were found, and puts the rest in an order
    /// that does not depend on the search.
    pub fn sort_chords(&mut self) {
        self.chords.retain_mut(|chord| {
            chord.sides = unscreened(&self.screens, chord);
            chord.sides != Sides::NONE
        });
        let by_start = |a: &Chord, b: &Chord| a.span.from.total_cmp(&b.span.from);
        (self.chords).sort_unstable_by(|a, b| by_start(a, b).then(a.face.cmp(&b.face)));
    }
}

#[inline(always)]
fn unscreened(screens: &BySide<Screen>, chord: &Chord) -> Sides {
    let most = chord.depths[0].max(chord.depths[1]) + f64::from(chord.slop);
    chord.sides & Sides::those(|side| most >= screens[side].depth)
}
