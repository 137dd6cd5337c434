//! Stretches of a line, by its parameter.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub from: f64,
    pub to: f64,
}

impl Span {
    pub const WHOLE: Self = Self::new(0.0, 1.0);

    pub const fn new(from: f64, to: f64) -> Self {
        Self { from, to }
    }

    pub fn length(self) -> f64 {
        self.to - self.from
    }

    /// The point a fraction `u` of the way along.
    pub fn at(self, u: f64) -> f64 {
        self.from * (1.0 - u) + self.to * u
    }

    /// The least span that holds both.
    #[inline]
    pub fn around(self, other: Self) -> Self {
        Self::new(self.from.min(other.from), self.to.max(other.to))
    }

    #[inline]
    pub fn overlap(self, other: Self) -> Option<Self> {
        let shared = Self::new(self.from.max(other.from), self.to.min(other.to));
        (shared.from < shared.to).then_some(shared)
    }

    /// Where a linear function is positive, given its values at the two ends.
    #[inline]
    pub fn where_positive(self, [start, end]: [f64; 2]) -> Option<Self> {
        let zero = || self.at(start / (start - end));
        match (start > 0.0, end > 0.0) {
            (true, true) => Some(self),
            (true, false) => Some(Self::new(self.from, zero())),
            (false, true) => Some(Self::new(zero(), self.to)),
            (false, false) => None,
        }
    }
}

/// Spans in order, none overlapping another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spans(Vec<Span>);

impl Spans {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn reset(&mut self, span: Span) {
        self.0.clear();
        self.0.push(span);
    }

    pub fn set(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    /// The least span that holds them all; reversed if there are none.
    #[inline]
    pub fn hull(&self) -> Span {
        match (self.0.first(), self.0.last()) {
            (Some(first), Some(last)) => Span::new(first.from, last.to),
            _ => Span::new(f64::INFINITY, f64::NEG_INFINITY),
        }
    }

    /// Adds a span that starts no earlier than the last one, joining the two across at most `gap`.
    pub fn push(&mut self, span: Span, gap: f64) {
        match self.0.last_mut() {
            Some(last) if span.from <= last.to + gap => last.to = last.to.max(span.to),
            _ => self.0.push(span),
        }
    }

    /// Takes `cut` away, and with it any remnant no longer than `gap`. Returns whether it met
    /// anything.
    #[inline(always)]
    pub fn remove(&mut self, cut: Span, gap: f64) -> bool {
        // Nearly always there is one span, and the cut takes an end of it.
        if let [span] = &mut self.0[..] {
            let (before, after) = (cut.from - span.from > gap, span.to - cut.to > gap);
            if cut.to <= span.from || span.to <= cut.from {
                return false;
            } else if before != after {
                *span = if before {
                    Span::new(span.from, cut.from)
                } else {
                    Span::new(cut.to, span.to)
                };
                return true;
            } else if !before {
                self.0.clear();
                return true;
            }
        }
        self.remove_among(cut, gap)
    }

    fn remove_among(&mut self, cut: Span, gap: f64) -> bool {
        let first = self.0.partition_point(|span| span.to <= cut.from);
        let count = self.0[first..]
            .iter()
            .take_while(|span| span.from < cut.to)
            .count();
        if count == 0 {
            return false;
        }
        let before = Span::new(self.0[first].from, cut.from);
        let after = Span::new(cut.to, self.0[first + count - 1].to);
        let mut next = first;
        for remnant in [before, after] {
            if remnant.length() > gap {
                if next < first + count {
                    self.0[next] = remnant;
                } else {
                    self.0.insert(next, remnant);
                }
                next += 1;
            }
        }
        if next == first && count == self.0.len() {
            self.0.clear();
        } else if next < first + count {
            self.0.drain(next..first + count);
        }
        true
    }

    /// Becomes the union of two sets, closing gaps up to `gap`.
    pub fn set_union<'a>(&mut self, mut a: &'a [Span], mut b: &'a [Span], gap: f64) {
        self.0.clear();
        loop {
            if b.first()
                .is_some_and(|y| a.first().is_none_or(|x| y.from < x.from))
            {
                std::mem::swap(&mut a, &mut b);
            }
            let Some((&span, rest)) = a.split_first() else {
                return;
            };
            self.push(span, gap);
            a = rest;
        }
    }

    pub fn contains(&self, t: f64) -> bool {
        self.0
            .get(self.0.partition_point(|span| span.to <= t))
            .is_some_and(|span| span.from <= t)
    }

    /// The parts of `whole` that are not in the set.
    pub fn gaps(&self, whole: Span) -> impl Iterator<Item = Span> {
        let starts = std::iter::once(whole.from).chain(self.0.iter().map(|span| span.to));
        let ends = self.0.iter().map(|span| span.from).chain([whole.to]);
        starts
            .zip(ends)
            .filter_map(move |(from, to)| Span::new(from, to).overlap(whole))
    }
}

impl std::ops::Deref for Spans {
    type Target = [Span];

    fn deref(&self) -> &[Span] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removal_splits_spans_and_closes_narrow_remnants() {
        let mut spans = Spans::default();
        spans.reset(Span::WHOLE);
        assert!(spans.remove(Span::new(0.25, 0.5), 0.01));
        assert!(!spans.remove(Span::new(0.3, 0.4), 0.01));
        assert!(spans.remove(Span::new(0.505, 0.75), 0.01));
        assert_eq!(*spans, [Span::new(0.0, 0.25), Span::new(0.75, 1.0)]);
        assert_eq!(
            spans.gaps(Span::WHOLE).collect::<Vec<_>>(),
            [Span::new(0.25, 0.75)]
        );
    }
}
