//! From segments to strokes: nothing is inked twice, and what is left is chained.

use kurbo::Rect;
use rayon::prelude::*;

use super::chain::{Link, chain};
use crate::geom::{Likeness, Run, Span, uncovered};
use crate::tracing::{Pen, Segment, Stroke};

/// Lines nearer than this, in pixels, are one line.
pub(super) const COINCIDENT: f64 = 0.05;

/// The strokes, in the order of their layers.
pub(crate) fn merge(batches: &[Vec<Segment>], frame: Rect) -> Vec<Stroke> {
    // Neighbours mostly share a rank and a pen, so it is runs of them that get sorted.
    let alike = |a: &Segment, b: &Segment| (a.rank, a.pen) == (b.rank, b.pen);
    let mut groups: Vec<&[Segment]> = batches
        .iter()
        .flat_map(|batch| batch.chunk_by(alike))
        .collect();
    groups.sort_by_key(|group| (group[0].rank, group[0].pen));
    let segments: Vec<&Segment> = groups.into_iter().flatten().collect();
    let runs: Vec<Run> = segments.iter().map(|segment| (segment.ends, 0)).collect();

    let mut pens: Vec<(Pen, Vec<Link>)> = Vec::new();
    uncovered(
        &runs,
        frame,
        Likeness {
            distance: COINCIDENT,
            directed: false,
        },
        |index, span| {
            let Segment {
                ends: [a, b],
                depths,
                pen: Some(pen),
                ..
            } = *segments[index]
            else {
                return;
            };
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
            match pens.last_mut() {
                Some((last, links)) if *last == pen => links.push(link),
                _ => pens.push((pen, vec![link])),
            }
        },
    );
    pens.sort_by_key(|(pen, _)| *pen);
    pens.dedup_by(|(pen, more), (first, links)| {
        let same = pen == first;
        if same {
            links.append(more);
        }
        same
    });
    pens.par_iter()
        .with_max_len(1)
        .map(|(pen, links)| chain(*pen, links))
        .collect::<Vec<_>>()
        .into_iter()
        .flatten()
        .collect()
}
