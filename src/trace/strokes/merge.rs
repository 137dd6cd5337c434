//! From segments to strokes: nothing is inked twice, and what is left is chained.

use std::collections::BTreeMap;

use kurbo::Rect;

use super::chain::chain;
use crate::base::geom::{Likeness, Run, Span, uncovered};
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::trace::tracing::{Role, Segment, StrokeKey, part_of};

/// The strokes of each key that `is_wanted`, in order. The others only cover.
pub(super) fn merge(
    batches: &[Vec<Segment>],
    frame: Rect,
    (distance, sine): (f64, f32),
    is_wanted: fn(StrokeKey) -> bool,
) -> Vec<(StrokeKey, Vec<Stroke>)> {
    // Neighbours mostly share a rank and a key, so it is runs of them that get sorted.
    let alike = |a: &Segment, b: &Segment| (a.rank, a.key) == (b.rank, b.key);
    let mut groups: Vec<&[Segment]> = batches
        .iter()
        .flat_map(|batch| batch.chunk_by(alike))
        .collect();
    // A faint line may yet be dropped, and must not take a plain one with it.
    let is_faint = |it: &Segment| it.key.is_some_and(|key| key.role == Role::Faint);
    sort_by_key(&mut groups, |it| (it[0].rank, is_faint(&it[0]), it[0].key));
    let segments: Vec<&Segment> = groups.into_iter().flatten().collect();
    let runs: Vec<Run> = segments.iter().map(|segment| (segment.ends, 0)).collect();

    let likeness = Likeness {
        distance,
        sine,
        directed: false,
    };
    let mut keys = BTreeMap::<StrokeKey, Vec<Segment>>::new();
    uncovered(&runs, frame, likeness, |index, span| {
        let mut part = *segments[index];
        if let Some(key) = part.key.filter(|&key| is_wanted(key)) {
            if span != Span::WHOLE {
                (part.ends, part.depths) = part_of(part.ends, part.depths, span);
            }
            keys.entry(key).or_default().push(part);
        }
    });
    parallel::map(keys, |(key, segments)| (key, chain(key, &segments)))
}
