//! Repeats a motif along a stroke.

use kurbo::Vec2;

use super::track::Track;
use crate::base::geom::Point;
use crate::base::geom::tolerance::MOTIF_JOINT;
use crate::draw::style::Motif;

/// Lays a whole number of repeats, each about `length` long, along the track. A line that
/// starts where the one before ended carries on from it.
pub(super) fn bend(motif: &Motif, track: &Track, length: f64) -> Vec<Track> {
    let repeats = (track.length() / length).round();
    if repeats == 0.0 {
        return vec![track.clone()];
    }
    let period = track.length() / repeats;
    // The direction is taken over a stretch, so the motif swings round a corner and cannot tear.
    let reach = period / 4.0;
    let mut lines: Vec<Vec<(Point, f64)>> = Vec::new();
    for repeat in 0..repeats as usize {
        for line in motif.lines() {
            let mut bent = line
                .iter()
                .map(|point| {
                    let along = (repeat as f64 + point.x) * period;
                    let (station, ahead) =
                        (track.at(along), track.heading(along - reach, along + reach));
                    (
                        station.point + Vec2::new(-ahead.y, ahead.x) * point.y * length,
                        station.weight,
                    )
                })
                .peekable();
            let start = bent.peek().map(|start| start.0);
            match lines.last_mut().zip(start) {
                Some((last, start)) if last[last.len() - 1].0.distance(start) < MOTIF_JOINT => {
                    last.extend(bent.skip(1));
                }
                _ => lines.push(bent.collect()),
            }
        }
    }
    let measured = |line: Vec<(Point, f64)>| {
        let closed = line[0].0.distance(line[line.len() - 1].0) < MOTIF_JOINT;
        Track::new(line, closed)
    };
    lines.into_iter().filter_map(measured).collect()
}
