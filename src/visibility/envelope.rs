//! The upper envelope of chords: which of them is seen at each point of a line.

use super::LineSide;
use super::chord::Chord;
use crate::base::geom::Span;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub span: Span,
    /// Its index among the chords, or [`NONE`] where nothing is seen.
    pub chord: u32,
}

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Envelope {
    /// After `build`, they cover the whole line.
    pub pieces: Vec<Piece>,
    spare: Vec<Piece>,
    /// Where each run of pieces that do not overlap ends.
    runs: Vec<usize>,
}

impl Envelope {
    /// Merges the chords of one side, which are in order of their starts, as a merge sort would.
    /// Pieces no longer than `gap` go to their neighbours.
    pub fn build(&mut self, chords: &[Chord], side: LineSide, gap: f64) {
        self.pieces.clear();
        self.runs.clear();
        let mut reached = f64::NEG_INFINITY;
        for (chord, &Chord { span, .. }) in (0..).zip(chords).filter(|it| it.1.sides.has(side)) {
            if reached > span.from {
                self.runs.push(self.pieces.len());
            }
            self.pieces.push(Piece { span, chord });
            reached = span.to;
        }
        self.runs.push(self.pieces.len());
        while self.runs.len() > 1 {
            self.spare.clear();
            let mut start = 0;
            for pair in 0..self.runs.len().div_ceil(2) {
                let middle = self.runs[2 * pair];
                let end = self.runs.get(2 * pair + 1).copied().unwrap_or(middle);
                let mut merger = Merger {
                    chords,
                    side,
                    first: self.spare.len(),
                    out: &mut self.spare,
                };
                merger.merge(&self.pieces[start..middle], &self.pieces[middle..end]);
                (self.runs[pair], start) = (self.spare.len(), end);
            }
            self.runs.truncate(self.runs.len().div_ceil(2));
            std::mem::swap(&mut self.pieces, &mut self.spare);
        }
        self.close(gap);
    }

    fn close(&mut self, gap: f64) {
        let out = &mut self.spare;
        out.clear();
        let mut reached = 0.0;
        let mut add = |span: Span, chord: u32| {
            if span.length() > gap {
                match out.last_mut() {
                    Some(last) if last.chord == chord => last.span.to = span.to,
                    last => {
                        let span = Span::new(last.map_or(0.0, |last| last.span.to), span.to);
                        out.push(Piece { span, chord });
                    }
                }
            }
        };
        for piece in &self.pieces {
            add(Span::new(reached, piece.span.from), NONE);
            add(piece.span, piece.chord);
            reached = piece.span.to;
        }
        add(Span::new(reached, 1.0), NONE);
        match out.last_mut() {
            Some(last) => last.span.to = 1.0,
            None => out.push(Piece {
                span: Span::WHOLE,
                chord: self.pieces.first().map_or(NONE, |piece| piece.chord),
            }),
        }
        std::mem::swap(&mut self.pieces, &mut self.spare);
    }
}

struct Merger<'a> {
    chords: &'a [Chord],
    side: LineSide,
    out: &'a mut Vec<Piece>,
    /// Where this merge's pieces start in `out`.
    first: usize,
}

impl Merger<'_> {
    fn merge(&mut self, mut a: &[Piece], mut b: &[Piece]) {
        let mut at = 0.0_f64;
        while let (Some(x), Some(y)) = (a.first(), b.first()) {
            let (x_from, y_from) = (x.span.from.max(at), y.span.from.max(at));
            if x_from == y_from {
                at = x.span.to.min(y.span.to);
                self.contest(Span::new(x_from, at), x.chord, y.chord);
            } else {
                let (first, from, until) = if x_from < y_from {
                    (x, x_from, y_from)
                } else {
                    (y, y_from, x_from)
                };
                at = first.span.to.min(until);
                self.add(Span::new(from, at), first.chord);
            }
            a = &a[usize::from(x.span.to <= at)..];
            b = &b[usize::from(y.span.to <= at)..];
        }
        for &Piece { span, chord } in a.iter().chain(b) {
            self.add(Span::new(span.from.max(at), span.to), chord);
        }
    }

    fn contest(&mut self, span: Span, i: u32, j: u32) {
        let (x, y) = (&self.chords[i as usize], &self.chords[j as usize]);
        let lead = [span.from, span.to].map(|t| x.depth_at(t) - y.depth_at(t));
        let slop = f64::from(x.slop.max(y.slop));
        let [start, end] = lead.map(|lead| if lead.abs() <= slop { 0.0 } else { lead });
        if start == 0.0 && end == 0.0 {
            // At one depth the faster riser is seen; between flush faces, always the same one.
            let x_wins = x.tilt.tops(y.tilt, self.side)
                || !y.tilt.tops(x.tilt, self.side) && x.face < y.face;
            self.add(span, if x_wins { i } else { j });
        } else if start * end >= 0.0 {
            self.add(span, if start + end > 0.0 { i } else { j });
        } else {
            let middle = span.at(start / (start - end));
            let (first, second) = if start > 0.0 { (i, j) } else { (j, i) };
            self.add(Span::new(span.from, middle), first);
            self.add(Span::new(middle, span.to), second);
        }
    }

    fn add(&mut self, span: Span, chord: u32) {
        match self.out[self.first..].last_mut() {
            Some(last) if last.chord == chord => last.span.to = span.to,
            _ if span.from < span.to => self.out.push(Piece { span, chord }),
            _ => {}
        }
    }
}
