//! Parts a path that is too long for one element into several that paint the same.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;

use crate::base::geom::Point;
use crate::draw::marks::{Brush, Path};

/// As the longest curves, so many take 5.4 MB; as lines, a third of that.
const MOST_POINTS: usize = 100_000;
/// In pixels: a shape that is no larger is a single point once it is written.
const SPECK: f64 = 0.01;

/// The points of each subpath, and whether it is closed.
pub(super) type Part = Vec<(Vec<Point>, bool)>;
/// An outline and its holes.
type Shape = Vec<Vec<[f64; 2]>>;

pub(super) fn parts(path: &Path, brush: Brush) -> Vec<Part> {
    let (mut pieces, mut rings) = (Vec::new(), Shape::new());
    path.subpaths(|points, closed| match brush {
        Brush::Line => pieces.extend(lengths(points, closed)),
        _ => rings.push(points.iter().map(|it| [it.x, it.y]).collect()),
    });
    let rule = match brush {
        Brush::Outline => FillRule::NonZero,
        _ => FillRule::EvenOdd,
    };
    let shapes = rings.overlay(&Shape::new(), OverlayRule::Subject, rule);
    pieces.extend(shapes.into_iter().flat_map(tiles));

    let (mut parts, mut room) = (Vec::<Part>::new(), 0);
    for piece in pieces {
        let size: usize = piece.iter().map(|it| it.0.len()).sum();
        if let Some(part) = parts.last_mut().filter(|_| size <= room) {
            part.extend(piece);
            room -= size;
        } else {
            parts.push(piece);
            room = MOST_POINTS - size;
        }
    }
    parts
}

/// Each length of a line starts on the last point of the one before.
fn lengths(points: &[Point], closed: bool) -> Vec<Part> {
    if points.len() <= MOST_POINTS {
        return vec![vec![(points.to_vec(), closed)]];
    }
    let line = [points, &points[..usize::from(closed)]].concat();
    let starts = (0..line.len() - 1).step_by(MOST_POINTS - 1);
    let length = |start: usize| line[start..line.len().min(start + MOST_POINTS)].to_vec();
    starts.map(|start| vec![(length(start), false)]).collect()
}

/// A hole has to stay in the path of its outline, so a shape with too many is cut in half.
fn tiles(shape: Shape) -> Vec<Part> {
    if shape.iter().map(Vec::len).sum::<usize>() <= MOST_POINTS {
        let ring =
            |ring: Vec<[f64; 2]>| (ring.iter().map(|&[x, y]| Point::new(x, y)).collect(), true);
        return vec![shape.into_iter().map(ring).collect()];
    }
    let [least, most] = [f64::min, f64::max].map(|pick| {
        let each = shape[0].iter();
        each.fold(shape[0][0], |a, b| [pick(a[0], b[0]), pick(a[1], b[1])])
    });
    let axis = usize::from(most[1] - least[1] > most[0] - least[0]);
    let (side, middle) = (most[axis] - least[axis], least[axis].midpoint(most[axis]));
    if side < SPECK {
        return Vec::new();
    }
    // Between two pixels, the cut leaves no hairline where the halves are antialiased.
    let mut far = most.map(|it| it + side);
    far[axis] = if side > 2.0 { middle.round() } else { middle };
    let near = least.map(|it| it - side);
    let half: Shape = vec![vec![near, [far[0], near[1]], far, [near[0], far[1]]]];
    let halves = [OverlayRule::Intersect, OverlayRule::Difference]
        .map(|rule| shape.overlay(&half, rule, FillRule::EvenOdd));
    halves.into_iter().flatten().flat_map(tiles).collect()
}
