//! Orders marks to keep a plotter's pen-up travel short: a nearest-neighbour tour, improved by
//! 2-opt and 3-opt moves among near ends (Bentley, 1992).

use std::collections::VecDeque;

use super::join::{Ends, entered, join, join_in_order};
use super::mark::Mark;
use crate::base::geom::Point;
use crate::base::geom::tolerance::LEAST_TRAVEL_GAIN;
use crate::base::order::Extremes;
use crate::base::parallel;

/// How many of the nearest ends each end tries to link to.
const NEIGHBOURS: usize = 8;
const RESTARTS: usize = 3;
/// The most ends that one move may shift. It keeps the time linear in the number of marks.
const MAX_SHIFT: usize = 20_000;

/// Joins, turns and orders marks of one width, which differ in nothing but their points.
pub(super) fn order_for_pen(marks: Vec<Mark>) -> Vec<Mark> {
    let mut marks = toured(join(marks));
    join_in_order(&mut marks);
    marks
}

/// Turns and orders marks, and leaves each whole.
pub(super) fn toured(mut marks: Vec<Mark>) -> Vec<Mark> {
    let ends = Ends::of(&marks);
    let near = |(end, &place)| {
        ends.around(place)
            .filter(|other| other / 2 != end / 2)
            .take(NEIGHBOURS)
            .collect()
    };
    let neighbours: Vec<Vec<usize>> = parallel::map(ends.places.iter().enumerate(), near);
    let mut tour = Tour::greedy(&ends, &neighbours, ends.nearest(Point::ORIGIN));
    tour.improve();
    // Much depends on the start, and an improved tour has found a better one than the corner.
    for _ in 0..RESTARTS {
        let mut again = Tour::greedy(&ends, &neighbours, tour.order.first().copied());
        again.improve();
        if again.travel() >= tour.travel() {
            break;
        }
        tour = again;
    }

    let entries = tour.order.iter().step_by(2);
    let mut marks = Vec::from_iter(entries.map(|&end| entered(&mut marks, end)));
    turn_loops(&mut marks);
    marks
}

/// Starts each loop at the point that is least out of the pen's way.
pub(super) fn turn_loops(marks: &mut [Mark]) {
    for index in 0..marks.len() {
        if marks[index].closed {
            let from = index.checked_sub(1).map(|before| marks[before].ends()[1]);
            let to = marks.get(index + 1).map(|after| after.ends()[0]);
            let Mark { points, widths, .. } = &mut marks[index];
            let detour = |&i: &usize| {
                from.iter()
                    .chain(&to)
                    .map(|end| end.distance(points[i]))
                    .sum::<f64>()
            };
            let best = (0..points.len()).least_by(detour).unwrap_or(0);
            points.rotate_left(best);
            if !widths.is_empty() {
                widths.rotate_left(best);
            }
        }
    }
}

/// Link `k`, for an even `k`, is the pen's move from `order[k - 1]` to `order[k]`. The links before
/// the first mark and after the last cost nothing.
struct Tour<'a> {
    places: &'a [Point],
    neighbours: &'a [Vec<usize>],
    /// Every end: of each mark the one where the pen goes down, then the one where it lifts.
    order: Vec<usize>,
    /// Where each end stands in the order.
    rank: Vec<usize>,
}

impl<'a> Tour<'a> {
    fn greedy(ends: &'a Ends, neighbours: &'a [Vec<usize>], mut next: Option<usize>) -> Self {
        const UNVISITED: usize = usize::MAX;
        let (places, mut left) = (&ends.places, ends.clone());
        let (mut order, mut rank) = (Vec::new(), vec![UNVISITED; places.len()]);
        while let Some(end) = next {
            left.remove_mark(end);
            (rank[end], rank[end ^ 1]) = (order.len(), order.len() + 1);
            order.extend([end, end ^ 1]);
            let near = neighbours[end ^ 1]
                .iter()
                .find(|&&near| rank[near] == UNVISITED);
            next = near.copied().or_else(|| left.nearest(places[end ^ 1]));
        }
        Self {
            places,
            neighbours,
            order,
            rank,
        }
    }

    fn travel(&self) -> f64 {
        (0..self.order.len())
            .step_by(2)
            .map(|link| self.link_cost(link))
            .sum()
    }

    fn improve(&mut self) {
        let mut queue = VecDeque::from(self.order.clone());
        while let Some(end) = queue.pop_front() {
            queue.extend(self.relink(end).into_iter().flatten());
        }
    }

    /// Makes the first move that shortens the tour and this end's link. Gives the ends that have
    /// new links.
    fn relink(&mut self, end: usize) -> Option<Vec<usize>> {
        let own = self.link_at(end);
        let partner = self
            .link(own)
            .into_iter()
            .flatten()
            .find(|&other| other != end)?;
        for other in self.candidates(own, end, self.link_cost(own)) {
            if let Some(ends) = self.two_opt(own, other) {
                return Some(ends);
            }
            for third in self.candidates(own, partner, f64::INFINITY) {
                if let Some(ends) = self.three_opt([own, other, third]) {
                    return Some(ends);
                }
            }
        }
        None
    }

    /// The links at the neighbours that lie within `reach` of an end, and the two free ones.
    fn candidates(&self, own: usize, end: usize, reach: f64) -> Vec<usize> {
        let near = self.neighbours[end].iter();
        let near = near.take_while(|&&other| self.cost(Some(end), Some(other)) < reach);
        let links = near
            .map(|&other| self.link_at(other))
            .chain([0, self.order.len()]);
        links
            .filter(|&link| (1..=MAX_SHIFT).contains(&link.abs_diff(own)))
            .collect()
    }

    fn link_cost(&self, link: usize) -> f64 {
        let [a, b] = self.link(link);
        self.cost(a, b)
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

    /// Reverses all between two links, if that is shorter.
    fn two_opt(&mut self, one: usize, other: usize) -> Option<Vec<usize>> {
        let (from, to) = (one.min(other), one.max(other));
        let ([a, b], [c, d]) = (self.link(from), self.link(to));
        let gain = self.cost(a, b) + self.cost(c, d) - self.cost(a, c) - self.cost(b, d);
        (gain > LEAST_TRAVEL_GAIN).then(|| {
            self.reverse(from, to);
            [a, b, c, d].into_iter().flatten().collect()
        })
    }

    /// Swaps or turns the two runs between three links, if that is shorter.
    fn three_opt(&mut self, mut links: [usize; 3]) -> Option<Vec<usize>> {
        links.sort_unstable();
        let [from, middle, to] = links;
        if from == middle || middle == to {
            return None;
        }
        let [[a, b], [c, d], [e, f]] = links.map(|link| self.link(link));
        let cost = |pairs: [_; 3]| pairs.iter().map(|&(p, q)| self.cost(p, q)).sum::<f64>();
        let (first, second, both) = ((from, middle), (middle, to), (from, to));
        // The new links, and the reversals that make them.
        let moves: [(_, &[_]); 4] = [
            ([(a, c), (b, e), (d, f)], &[first, second]),
            ([(a, d), (e, b), (c, f)], &[first, second, both]),
            ([(a, d), (e, c), (b, f)], &[second, both]),
            ([(a, e), (d, b), (c, f)], &[first, both]),
        ];
        let now = cost([(a, b), (c, d), (e, f)]);
        let (_, reversals) = moves
            .into_iter()
            .find(|(new, _)| now - cost(*new) > LEAST_TRAVEL_GAIN)?;
        reversals
            .iter()
            .for_each(|&(from, to)| self.reverse(from, to));
        Some([a, b, c, d, e, f].into_iter().flatten().collect())
    }

    fn reverse(&mut self, from: usize, to: usize) {
        self.order[from..to].reverse();
        (from..to).for_each(|i| self.rank[self.order[i]] = i);
    }
}
