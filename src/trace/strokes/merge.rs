//! From segments to strokes: nothing is inked twice, and what is left is chained.

use kurbo::Rect;
use rayon::prelude::*;

use super::chain::{Link, chain};
use crate::base::geom::{Likeness, Run, Span, uncovered};
use crate::base::stroke::Stroke;
use crate::trace::tracing::{Segment, StrokeKey};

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
    groups.sort_by_key(|group| (group[0].rank, group[0].key));
    let segments: Vec<&Segment> = groups.into_iter().flatten().collect();
    let runs: Vec<Run> = segments.iter().map(|segment| (segment.ends, 0)).collect();

    let mut keys: Vec<(StrokeKey, Vec<Link>)> = Vec::new();
    uncovered(
        &runs,
        frame,
        Likeness {
            distance,
            sine,
            directed: false,
        },
        |index, span| {
            let Segment {
                ends: [a, b],
                depths,
                key: Some(key),
                ..
            } = *segments[index]
            else {
                return;
            };
            if !is_wanted(key) {
                return;
            }
            let link = if span == Span::WHOLE {
                Link {
                    ends: [a, b],
                    depths,
                }
            } else {
                let at = [span.from, span.to];
                Link {
                    ends: at.map(|t| a.lerp(b, t)),
                    depths: at.map(|t| depths[0] + (depths[1] - depths[0]) * t as f32),
                }
            };
            match keys.last_mut() {
                Some((last, links)) if *last == key => links.push(link),
                _ => keys.push((key, vec![link])),
            }
        },
    );
    keys.sort_by_key(|(key, _)| *key);
    keys.dedup_by(|(key, more), (first, links)| {
        let same = key == first;
        if same {
            links.append(more);
        }
        same
    });
    keys.par_iter()
        .with_max_len(1)
        .map(|(key, links)| (*key, chain(*key, links)))
        .collect()
}
