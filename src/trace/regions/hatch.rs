//! Parallel lines over an area.

use kurbo::Vec2;

use crate::base::geom::tolerance::{NARROWEST_HATCH_GAP, SHORTEST_HATCH};
use crate::base::geom::{Point, Span, Spans, polyline};
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::trace::tracing::{Area, TooManyMarks};

/// Where the first line lies from the page's corner, in spacings: odd, so that no line falls on
/// the edges of a drawing in round numbers.
const PHASE: f64 = 0.4783;

/// An area, and how it is hatched. The angle is anticlockwise on the page.
pub(super) struct Ruling {
    pub area: Area,
    pub spacing: f64,
    pub angle: f64,
    /// Its lines lie halfway between the usual ones.
    pub is_staggered: bool,
    pub material: Option<u32>,
}

/// The strokes, in the layer of each area. `spacing` is the style's, which an error offers to change.
pub(super) fn rule(rulings: &[Ruling], spacing: f64) -> Result<Vec<Stroke>, TooManyMarks> {
    let count = |it: &Ruling| count(&it.area.rings, it.spacing, it.angle);
    TooManyMarks::check(rulings.iter().map(count).sum(), spacing)?;
    Ok(parallel::flat_map(rulings, |it| {
        let phase = PHASE + if it.is_staggered { 0.5 } else { 0.0 };
        let lines = hatch(&it.area.rings, it.spacing, it.angle, phase);
        lines.into_iter().map(|ends| Stroke {
            object: it.area.object,
            material: it.material,
            ..Stroke::flat(it.area.layer, ends.into())
        })
    }))
}

/// About how many strokes [`hatch`] gives. Each has two ends on the rings, so this needs no ruling.
fn count(rings: &[Vec<Point>], spacing: f64, angle: f64) -> f64 {
    let across = Vec2::from_angle(-angle).turn_90();
    let sides = rings.iter().flat_map(|ring| polyline::sides(ring, true));
    let swept: f64 = sides.map(|[a, b]| (b - a).dot(across).abs()).sum();
    swept / spacing / 2.0
}

/// Lines run back and forth, as a hand would draw them.
fn hatch(rings: &[Vec<Point>], spacing: f64, angle: f64, phase: f64) -> Vec<[Point; 2]> {
    let along = Vec2::from_angle(-angle);
    let across = along.turn_90();
    let in_rows = |at: Point| {
        Point::new(
            at.to_vec2().dot(along),
            at.to_vec2().dot(across) / spacing - phase,
        )
    };
    let crossings = polyline::crossings(rings, in_rows);

    let mut strokes = Vec::new();
    for crossings in crossings.chunk_by(|a, b| a.0 == b.0) {
        let row = crossings[0].0;
        let mut inside = Spans::default();
        for pair in crossings.chunks_exact(2) {
            inside.push(Span::new(pair[0].1, pair[1].1), NARROWEST_HATCH_GAP);
        }
        let place = |x: f64| (along * x + across * ((row as f64 + phase) * spacing)).to_point();
        let (first, inked) = (
            strokes.len(),
            inside.iter().filter(|it| it.length() >= SHORTEST_HATCH),
        );
        strokes.extend(inked.map(|it| [it.from, it.to].map(place)));
        if row % 2 != 0 {
            strokes[first..].as_flattened_mut().reverse();
        }
    }
    strokes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_foretells_the_strokes_and_the_spacing_that_keeps_to_the_limit() {
        let square = |from, to| [(from, from), (to, from), (to, to), (from, to)].map(Point::from);
        let rings = [square(0.0, 900.0).into(), square(200.0, 500.0).into()];
        for angle in [0.0, 0.3, 2.0] {
            let made = hatch(&rings, 1.5, angle, PHASE).len() as f64;
            assert!((count(&rings, 1.5, angle) - made).abs() <= 2.0);
            let check = |spacing| TooManyMarks::check(count(&rings, spacing, angle), spacing);
            let least = check(1e-5).unwrap_err().least_spacing;
            assert!(check(least * 1.001).is_ok() && check(least * 0.999).is_err());
        }
    }
}
