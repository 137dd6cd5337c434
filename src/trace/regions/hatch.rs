//! Parallel lines over an area.

use kurbo::Vec2;

use crate::base::geom::Point;
use crate::base::geom::tolerance::{NARROWEST_HATCH_GAP, SHORTEST_HATCH};
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;

/// Where the first line lies from the page's corner, in spacings: odd, so that no line falls on
/// the edges of a drawing in round numbers.
const PHASE: f64 = 0.4783;

/// About how many strokes [`hatch`] gives. Each has two ends on the rings, so this needs no ruling.
pub(super) fn count(rings: &[Vec<Point>], spacing: f64, angle: f64) -> f64 {
    let across = Vec2::from_angle(-angle).turn_90();
    let sides = rings
        .iter()
        .flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    let swept: f64 = sides.map(|(&a, &b)| (b - a).dot(across).abs()).sum();
    swept / spacing / 2.0
}

/// Lines run back and forth, as a hand would draw them. `angle` is anticlockwise on the page.
pub(super) fn hatch(rings: &[Vec<Point>], spacing: f64, angle: f64) -> Vec<Stroke> {
    let along = Vec2::from_angle(-angle);
    let across = along.turn_90();
    let mut crossings: Vec<(i64, f64)> = Vec::new();
    for ring in rings {
        let places = ring.iter().map(|point| {
            (
                point.to_vec2().dot(along),
                point.to_vec2().dot(across) / spacing - PHASE,
            )
        });
        for (a, b) in places.clone().zip(places.cycle().skip(1)) {
            let rows = a.1.min(b.1).ceil() as i64..a.1.max(b.1).ceil() as i64;
            crossings.extend(
                rows.map(|row| (row, a.0 + (b.0 - a.0) * (row as f64 - a.1) / (b.1 - a.1))),
            );
        }
    }
    crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));

    let mut strokes = Vec::new();
    for crossings in crossings.chunk_by(|a, b| a.0 == b.0) {
        let row = crossings[0].0;
        let mut spans: Vec<[f64; 2]> = crossings
            .chunks_exact(2)
            .map(|pair| [pair[0].1, pair[1].1])
            .collect();
        spans.dedup_by(|next, last| {
            let joined = next[0] - last[1] < NARROWEST_HATCH_GAP;
            if joined {
                last[1] = next[1];
            }
            joined
        });
        spans.retain(|[from, to]| to - from >= SHORTEST_HATCH);
        if row % 2 != 0 {
            spans.as_flattened_mut().reverse();
        }
        let place = |x: f64| (along * x + across * ((row as f64 + PHASE) * spacing)).to_point();
        let stroke = |ends: [f64; 2]| Stroke::flat(Layer::Hatch, ends.map(place).into());
        strokes.extend(spans.into_iter().map(stroke));
    }
    strokes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::tracing::TooManyMarks;

    #[test]
    fn the_count_foretells_the_strokes_and_the_spacing_that_keeps_to_the_limit() {
        let square = |from, to| [(from, from), (to, from), (to, to), (from, to)].map(Point::from);
        let rings = [square(0.0, 900.0).into(), square(200.0, 500.0).into()];
        for angle in [0.0, 0.3, 2.0] {
            let made = hatch(&rings, 1.5, angle).len() as f64;
            assert!((count(&rings, 1.5, angle) - made).abs() <= 2.0);
            let check = |spacing| TooManyMarks::check(count(&rings, spacing, angle), spacing);
            let least = check(1e-5).unwrap_err().least_spacing;
            assert!(check(least * 1.001).is_ok() && check(least * 0.999).is_err());
        }
    }
}
