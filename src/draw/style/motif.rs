//! A small path for a stroke to repeat.

use std::str::FromStr;

use kurbo::{BezPath, ParamCurve, PathEl, PathSeg, Vec2};
use svg::node::element::path::{Command, Data};

use crate::base::geom::{Point, polyline};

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
        if text.len() > MAX_TEXT || !is_modest(text) {
            return Err(invalid());
        }
        let path = BezPath::from_svg(text).map_err(|_| invalid())?;
        let mut lines = flatten(&path);
        // A move counts towards the extent, which is how a motif leaves a gap after itself.
        let bounds = polyline::bounds(lines.iter().flatten());
        lines.retain(|line| line.len() > 1);
        let tallness = bounds.y0.abs().max(bounds.y1.abs()) / bounds.width();
        if lines.is_empty() || !(0.0..=MAX_COORDINATE).contains(&tallness) {
            return Err(invalid());
        }
        let unit = |point: Point| Vec2::new(point.x - bounds.x0, point.y) / bounds.width();
        let bendable = |line: &Vec<Point>| {
            let mut points = vec![unit(line[0]).to_point()];
            for pair in line.windows(2) {
                let (a, b) = (unit(pair[0]), unit(pair[1]));
                let count = ((b.x - a.x).abs() * PIECES_PER_REPEAT).ceil().max(1.0);
                points
                    .extend((1..=count as u32).map(|i| a.lerp(b, f64::from(i) / count).to_point()));
            }
            points
        };
        Ok(Self(lines.iter().map(bendable).collect()))
    }
}

/// Whether it is path data of small numbers. `kurbo` would stop in silence at a stray character,
/// and cut an arc into curves however large it is.
fn is_modest(text: &str) -> bool {
    use Command::*;
    let modest = |command: &Command| match command {
        Move(_, numbers)
        | Line(_, numbers)
        | HorizontalLine(_, numbers)
        | VerticalLine(_, numbers)
        | QuadraticCurve(_, numbers)
        | SmoothQuadraticCurve(_, numbers)
        | CubicCurve(_, numbers)
        | SmoothCubicCurve(_, numbers)
        | EllipticalArc(_, numbers) => numbers.iter().all(|n| f64::from(n.abs()) <= MAX_COORDINATE),
        Close => true,
    };
    // SVG 1.1 lets a number end in its point, and this parser does not.
    let mut pieces = text.split('.');
    let mut strict = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let has_digit = piece.starts_with(|c: char| c.is_ascii_digit());
        strict.extend([if has_digit { "." } else { ".0" }, piece]);
    }
    Data::parse(&strict).is_ok_and(|data| data.iter().all(modest))
}

fn flatten(path: &BezPath) -> Vec<Vec<Point>> {
    let subpaths = path
        .elements()
        .chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    let line = |elements: &[PathEl]| {
        let mut points = vec![elements[0].end_point()?];
        for segment in kurbo::segments(elements.iter().copied()) {
            let pieces = match segment {
                PathSeg::Line(_) => 1,
                _ => PIECES_PER_CURVE,
            };
            points.extend((1..=pieces).map(|i| segment.eval(f64::from(i) / f64::from(pieces))));
        }
        Some(points)
    };
    subpaths.filter_map(line).collect()
}

impl Motif {
    pub fn point_count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub fn lines(&self) -> &[Vec<Point>] {
        &self.0
    }
}
