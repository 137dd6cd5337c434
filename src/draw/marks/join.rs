//! Joins marks whose ends touch, so that a pen stays down.

use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::mark::Mark;
use crate::base::geom::tolerance::PEN_GAP;
use crate::base::geom::{Joints, Point};

/// The ends of marks, by place. End `2i` is where mark `i` starts, and `2i + 1` where it stops.
#[derive(Clone)]
pub(super) struct Ends {
    pub places: Vec<Point>,
    tree: RTree<GeomWithData<[f64; 2], usize>>,
}

impl Ends {
    pub fn of(marks: &[Mark]) -> Self {
        let places: Vec<_> = marks.iter().flat_map(Mark::ends).collect();
        let entries = places
            .iter()
            .enumerate()
            .map(|(end, at)| GeomWithData::new([at.x, at.y], end));
        Self {
            tree: RTree::bulk_load(entries.collect()),
            places,
        }
    }

    /// The ends that are left, nearest first.
    pub fn around(&self, place: Point) -> impl Iterator<Item = usize> {
        self.tree
            .nearest_neighbor_iter([place.x, place.y])
            .map(|entry| entry.data)
    }

    pub fn nearest(&self, place: Point) -> Option<usize> {
        self.tree
            .nearest_neighbor([place.x, place.y])
            .map(|entry| entry.data)
    }

    /// Removes this end and the other end of its mark, and says whether they were left.
    pub fn remove_mark(&mut self, end: usize) -> bool {
        [end, end ^ 1].into_iter().all(|end| {
            let place = self.places[end];
            (self
                .tree
                .remove(&GeomWithData::new([place.x, place.y], end)))
            .is_some()
        })
    }
}

/// Afterwards no end touches another mark's. The marks differ in nothing but their points.
pub(super) fn join(mut marks: Vec<Mark>) -> Vec<Mark> {
    let (mut ends, mut joints) = (Ends::of(&marks), Joints::new(marks.len()));
    for start in (0..marks.len()).map(|mark| 2 * mark) {
        for mut tip in ends
            .remove_mark(start)
            .then_some([start + 1, start])
            .into_iter()
            .flatten()
        {
            let touches = |ends: &Ends, a: usize, b: usize| touch(ends.places[a], ends.places[b]);
            while let Some(end) = ends
                .nearest(ends.places[tip])
                .filter(|&end| touches(&ends, tip, end))
            {
                ends.remove_mark(end);
                joints.join(tip, end);
                tip = end ^ 1;
            }
        }
    }
    let mut joined = Vec::new();
    joints.chains(|entries, _| {
        let mut parts = entries.iter().map(|&end| entered(&mut marks, end));
        let mut mark = parts.next().expect("a chain has a piece");
        parts.for_each(|next| append(&mut mark, &next));
        if !mark.closed && mark.points.len() > 3 && mark.ends()[0] == mark.ends()[1] {
            mark.points.pop();
            mark.closed = true;
        }
        joined.push(mark);
    });
    joined
}

/// Takes the mark that has this end, turned to start there.
pub(super) fn entered(marks: &mut [Mark], end: usize) -> Mark {
    let mut mark = std::mem::take(&mut marks[end / 2]);
    // A loop's ends are one point.
    if end % 2 == 1 && !mark.closed {
        mark.points.reverse();
        mark.widths.reverse();
    }
    mark
}

/// Joins each mark to the one before it where they touch, and keeps their order.
pub(super) fn join_in_order(marks: &mut Vec<Mark>) {
    marks.dedup_by(|next, mark| {
        let touches = touch(mark.ends()[1], next.ends()[0]);
        if touches {
            append(mark, next);
        }
        touches
    });
}

fn touch(a: Point, b: Point) -> bool {
    a.distance(b) <= PEN_GAP
}

fn append(mark: &mut Mark, next: &Mark) {
    if std::mem::take(&mut mark.closed) {
        mark.points.push(mark.points[0]);
    }
    let repeated = mark.ends()[1] == next.points[0];
    mark.points.extend(&next.points[usize::from(repeated)..]);
    if next.closed {
        mark.points.push(next.points[0]);
    }
}
