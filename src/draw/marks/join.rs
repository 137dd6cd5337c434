//! Joins marks whose ends touch, so that a pen stays down.

use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::mark::Mark;
use crate::base::geom::Point;
use crate::base::geom::tolerance::PEN_GAP;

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

    /// Removes this end, and the other end of its mark.
    pub fn remove_mark(&mut self, end: usize) {
        for end in [end, end ^ 1] {
            let place = self.places[end];
            self.tree
                .remove(&GeomWithData::new([place.x, place.y], end));
        }
    }
}

/// Afterwards no end touches another mark's. The marks differ in nothing but their points.
pub(super) fn join(marks: Vec<Mark>) -> Vec<Mark> {
    let mut ends = Ends::of(&marks);
    let mut left: Vec<_> = marks.into_iter().map(Some).collect();
    let mut joined = Vec::new();
    for index in 0..left.len() {
        let Some(mut mark) = left[index].take() else {
            continue;
        };
        ends.remove_mark(2 * index);
        for _ in 0..2 {
            while let Some(end) = ends.nearest(mark.ends()[1]) {
                let touches = |_: &mut Mark| touch(mark.ends()[1], ends.places[end]);
                let Some(mut next) = left[end / 2].take_if(touches) else {
                    break;
                };
                ends.remove_mark(end);
                if end % 2 == 1 {
                    next.reverse();
                }
                append(&mut mark, &next);
            }
            mark.reverse();
        }
        if !mark.closed && mark.points.len() > 3 && mark.ends()[0] == mark.ends()[1] {
            mark.points.pop();
            mark.closed = true;
        }
        joined.push(mark);
    }
    joined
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
