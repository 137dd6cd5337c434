//! A small path, repeated and bent along a stroke.

use std::str::FromStr;

use kurbo::{BezPath, ParamCurve, PathEl, Rect, Vec2};
use svgtypes::{PathParser, PathSegment};

use super::track::Track;
use crate::geom::Point;

/// A motif is drawn a few millimetres long, where this many pieces make a curve look smooth.
const PIECES_PER_CURVE: u32 = 8;
/// A straight line is cut this often in a repeat, so that it bends with the stroke.
const PIECES_PER_REPEAT: f64 = 8.0;
const MAX_TEXT: usize = 4096;
/// Far more than a small path needs. It bounds the work of turning an arc into curves.
const MAX_COORDINATE: f64 = 1e5;

/// Lines in which x runs from 0 to 1 along one repeat, and y to the stroke's right at that scale.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Motif(Vec<Vec<Point>>);

impl FromStr for Motif {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || {
            format!(
                "expected SVG path data that advances along x, such as \"M0 0 L1 -1 L2 0\", of up \
                 to {MAX_TEXT} characters and with no number above {MAX_COORDINATE}"
            )
        };
        let modest = |segment| reach(segment) <= MAX_COORDINATE;
        if text.len() > MAX_TEXT || !PathParser::from(text).all(|segment| segment.is_ok_and(modest))
        {
            return Err(invalid());
        }
        let path = BezPath::from_svg(text).map_err(|_| invalid())?;
        let mut lines = flatten(&path);
        // A move counts towards the extent, which is how a motif leaves a gap after itself.
        let points = lines
            .iter()
            .flatten()
            .map(|&point| Rect::from_points(point, point));
        let bounds = points.reduce(|a, b| a.union(b)).ok_or_else(invalid)?;
        lines.retain(|line| line.len() > 1);
        let tallness = bounds.y0.abs().max(bounds.y1.abs()) / bounds.width();
        if lines.is_empty() || !(0.0..=MAX_COORDINATE).contains(&tallness) {
            return Err(invalid());
        }
        let unit =
            |point: &Point| Point::new(point.x - bounds.x0, point.y).to_vec2() / bounds.width();
        let bendable = |line: &Vec<Point>| {
            let mut points = vec![unit(&line[0]).to_point()];
            for pair in line.windows(2) {
                let (a, b) = (unit(&pair[0]), unit(&pair[1]));
                let count = ((b.x - a.x).abs() * PIECES_PER_REPEAT).ceil().max(1.0);
                points
                    .extend((1..=count as u32).map(|i| a.lerp(b, f64::from(i) / count).to_point()));
            }
            points
        };
        Ok(Self(lines.iter().map(bendable).collect()))
    }
}

/// The largest of the numbers that place a segment's end or size its arc.
fn reach(segment: PathSegment) -> f64 {
    use PathSegment::*;
    match segment {
        MoveTo { x, y, .. }
        | LineTo { x, y, .. }
        | CurveTo { x, y, .. }
        | SmoothCurveTo { x, y, .. }
        | Quadratic { x, y, .. }
        | SmoothQuadratic { x, y, .. } => x.abs().max(y.abs()),
        HorizontalLineTo { x: n, .. } | VerticalLineTo { y: n, .. } => n.abs(),
        EllipticalArc { rx, ry, x, y, .. } => {
            [rx, ry, x, y].map(f64::abs).into_iter().fold(0.0, f64::max)
        }
        ClosePath { .. } => 0.0,
    }
}

fn flatten(path: &BezPath) -> Vec<Vec<Point>> {
    let subpaths = path
        .elements()
        .chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    let line = |elements: &[PathEl]| {
        let mut points = vec![elements[0].end_point()?];
        for segment in kurbo::segments(elements.iter().copied()) {
            let pieces = if matches!(segment, kurbo::PathSeg::Line(_)) {
                1
            } else {
                PIECES_PER_CURVE
            };
            points.extend((1..=pieces).map(|i| segment.eval(f64::from(i) / f64::from(pieces))));
        }
        Some(points)
    };
    subpaths.filter_map(line).collect()
}

impl Motif {
    pub(super) fn point_count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// Lays a whole number of repeats, each about `length` long, along the track. A line that
    /// starts where the one before ended carries on from it.
    pub(super) fn along(&self, track: &Track, length: f64) -> Vec<Track> {
        /// In pixels: less than the drawing can show.
        const TOUCHING: f64 = 0.005;
        let repeats = (track.length() / length).round();
        if repeats == 0.0 {
            return vec![track.clone()];
        }
        let period = track.length() / repeats;
        // The direction is taken over a stretch, so the motif swings round a corner and cannot tear.
        let reach = period / 4.0;
        let mut lines: Vec<Vec<(Point, f64)>> = Vec::new();
        for repeat in 0..repeats as usize {
            for line in &self.0 {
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
                    Some((last, start)) if last[last.len() - 1].0.distance(start) < TOUCHING => {
                        last.extend(bent.skip(1));
                    }
                    _ => lines.push(bent.collect()),
                }
            }
        }
        let measured = |line: Vec<(Point, f64)>| {
            let closed = line[0].0.distance(line[line.len() - 1].0) < TOUCHING;
            Track::new(line, closed)
        };
        lines.into_iter().filter_map(measured).collect()
    }
}
