//! Orders marks to keep a plotter's pen-up travel short: a nearest-neighbour tour, improved by
//! 2-opt and Or-opt moves among near ends (Bentley, 1992).

use std::collections::VecDeque;

use rayon::prelude::*;

use super::join::{Ends, join, join_in_order};
use super::mark::Mark;
use crate::geom::Point;

/// How many of the nearest ends each end tries to link to.
const NEIGHBOURS: usize = 8;
/// The longest run of marks that is moved elsewhere whole.
const MAX_RUN: usize = 3;
/// The most ends that one move may shift. It keeps the time linear in the number of marks.
const MAX_SHIFT: usize = 20_000;
/// In pixels: a smaller gain may be mere rounding, and moves could then go round in circles.
const MIN_GAIN: f64 = 0.01;

/// Joins, turns and orders marks of one width, which differ in nothing but their points.
pub(crate) fn order_for_pen(marks: Vec<Mark>) -> Vec<Mark> {
    let marks = join(marks);
    let mut ends = Ends::of(&marks);
    let near = |(end, &place)| {
        ends.around(place)
            .filter(|other| other / 2 != end / 2)
            .take(NEIGHBOURS)
            .collect()
    };
    let neighbours: Vec<Vec<usize>> = ends.places.par_iter().enumerate().map(near).collect();
    let mut tour = Tour::greedy(&mut ends);
    tour.improve(&neighbours);

    let mut left: Vec<_> = marks.into_iter().map(Some).collect();
    let visit = |&entry: &usize| {
        let mut mark = left[entry / 2].take()?;
        if entry % 2 == 1 {
            mark.reverse();
        }
        Some(mark)
    };
    let mut marks: Vec<_> = tour.order.iter().step_by(2).filter_map(visit).collect();
    turn_loops(&mut marks);
    join_in_order(&mut marks);
    marks
}

/// Starts each loop at the point that is least out of the pen's way.
fn turn_loops(marks: &mut [Mark]) {
    for index in 0..marks.len() {
        if marks[index].closed {
            let from = index.checked_sub(1).map(|before| marks[before].ends()[1]);
            let to = marks.get(index + 1).map(|after| after.ends()[0]);
            let points = &mut marks[index].points;
            let detour = |i: usize| {
                from.iter()
                    .chain(&to)
                    .map(|end| end.distance(points[i]))
                    .sum()
            };
            let best = (0..points.len()).min_by(|&a, &b| f64::total_cmp(&detour(a), &detour(b)));
            points.rotate_left(best.unwrap_or(0));
        }
    }
}

/// Link `k`, for an even `k`, is the pen's move from `order[k - 1]` to `order[k]`. The links before
/// the first mark and after the last cost nothing.
struct Tour {
    places: Vec<Point>,
    /// Every end: of each mark the one where the pen goes down, then the one where it lifts.
    order: Vec<usize>,
    /// Where each end stands in the order.
    rank: Vec<usize>,
}

impl Tour {
    fn greedy(ends: &mut Ends) -> Self {
        let (mut order, mut pen) = (Vec::new(), Point::ORIGIN);
        while let Some(end) = ends.nearest(pen) {
            ends.remove_mark(end);
            order.extend([end, end ^ 1]);
            pen = ends.places[end ^ 1];
        }
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(i, &end)| rank[end] = i);
        Self {
            places: std::mem::take(&mut ends.places),
            order,
            rank,
        }
    }

    fn improve(&mut self, neighbours: &[Vec<usize>]) {
        let mut queue = VecDeque::from(self.order.clone());
        while let Some(end) = queue.pop_front() {
            let moved = neighbours[end].iter().find_map(|&other| {
                let (own, other) = (self.link_at(end), self.link_at(other));
                let near = own != other && own.abs_diff(other) <= MAX_SHIFT;
                near.then(|| self.two_opt(own, other).or_else(|| self.or_opt(end, other)))?
            });
            queue.extend(moved.into_iter().flatten());
        }
    }

    fn link_at(&self, end: usize) -> usize {
        self.rank[end].next_multiple_of(2)
    }

    /// The ends that a link joins.
    fn link(&self, link: usize) -> [Option<usize>; 2] {
        [
            link.checked_sub(1).map(|i| self.order[i]),
            self.order.get(link).copied(),
        ]
    }

    fn cost(&self, a: Option<usize>, b: Option<usize>) -> f64 {
        a.zip(b)
            .map_or(0.0, |(a, b)| self.places[a].distance(self.places[b]))
    }

    /// Reverses all between two links, if that is shorter. Gives the ends that have new links.
    fn two_opt(&mut self, one: usize, other: usize) -> Option<Vec<usize>> {
        let (from, to) = (one.min(other), one.max(other));
        let ([a, b], [c, d]) = (self.link(from), self.link(to));
        let gain = self.cost(a, b) + self.cost(c, d) - self.cost(a, c) - self.cost(b, d);
        (gain > MIN_GAIN).then(|| {
            self.reverse(from, to);
            [a, b, c, d].into_iter().flatten().collect()
        })
    }

    /// Moves a short run of marks that starts or stops at `end` into a link, if that is shorter.
    fn or_opt(&mut self, end: usize, into: usize) -> Option<Vec<usize>> {
        let (own, lifts) = (self.link_at(end), self.rank[end] % 2 == 1);
        for size in (1..=MAX_RUN).map(|marks| 2 * marks) {
            let (from, to) = if lifts {
                (own.checked_sub(size)?, own)
            } else {
                (own, own + size)
            };
            if to > self.order.len() || (from..=to).contains(&into) {
                break;
            }
            let ([a, b], [c, d], [e, f]) = (self.link(from), self.link(to), self.link(into));
            let freed = self.cost(a, b) + self.cost(c, d) + self.cost(e, f) - self.cost(a, d);
            let ahead = self.cost(e, b) + self.cost(c, f);
            let turned = self.cost(e, c) + self.cost(b, f);
            if freed - ahead.min(turned) > MIN_GAIN {
                if ahead < turned {
                    self.reverse(from, to);
                }
                // Reversing the marks that it passes, then all, swaps the two and turns the run.
                let passed = if into < from {
                    (into, from)
                } else {
                    (to, into)
                };
                self.reverse(passed.0, passed.1);
                self.reverse(from.min(into), to.max(into));
                return Some([a, b, c, d, e, f].into_iter().flatten().collect());
            }
        }
        None
    }

    fn reverse(&mut self, from: usize, to: usize) {
        self.order[from..to].reverse();
        (from..to).for_each(|i| self.rank[self.order[i]] = i);
    }
}
