//! Takes the jitter out of a line that was traced on a grid.

use super::Point;

/// Smooths a line again and again, but keeps each point within `slack` of where it was, so that
/// corners stay. The ends of an open line do not move.
pub(crate) fn relax(
    points: &mut [Point],
    closed: bool,
    rounds: usize,
    slack: impl Fn(usize) -> f64,
) {
    let (origins, last) = (points.to_vec(), points.len() - 1);
    for round in 0..=rounds {
        let (mut before, first) = (points[last], points[0]);
        for i in 0..=last {
            let (here, after) = (points[i], points.get(i + 1).copied().unwrap_or(first));
            if closed || (1..last).contains(&i) {
                points[i] = here.midpoint(before.midpoint(after));
                let moved = points[i] - origins[i];
                // The last round is free, and takes off the kinks where the line was held.
                if round < rounds && moved.hypot2() > slack(i).powi(2) {
                    points[i] = origins[i] + moved * (slack(i) / moved.hypot2().sqrt());
                }
            }
            before = here;
        }
    }
}
