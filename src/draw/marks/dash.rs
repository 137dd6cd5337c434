//! Dashes, stretched a little so that they come out even.

use super::track::Track;

/// A dash of no length is a dot. It gets this length, in pixels, to outlast rounding.
const DOT: f64 = 0.05;

/// The factor that fits a pattern to a line: a loop gets a whole number of repeats, and an open
/// line one dash more, so that it is inked at both ends.
pub(super) fn fit_dashes(pattern: &[f64], length: f64, closed: bool) -> f64 {
    let period: f64 = pattern.iter().sum();
    let extra = if closed { 0.0 } else { pattern[0] };
    let repeats = ((length - extra) / period)
        .round()
        .max(if extra > 0.0 { 0.0 } else { 1.0 });
    length / (repeats * period + extra)
}

/// Where each dash starts and ends. The pattern has an even number of lengths, not all zero.
pub(super) fn dashes(pattern: &[f64], track: &Track) -> impl Iterator<Item = (f64, f64)> {
    let length = track.length();
    let scale = fit_dashes(pattern, length, track.closed);
    let last_start = length + if track.closed { -DOT } else { DOT }.min(length) / 2.0;
    let mut next = 0.0;
    pattern.chunks(2).cycle().map_while(move |pair| {
        let start = next;
        next += (pair[0] + pair[1]) * scale;
        let end = (start + (pair[0] * scale).max(DOT)).min(length);
        (start < last_start).then(|| (start.min(end - DOT).max(0.0), end))
    })
}
