//! A layer as paths to fill or stroke. SVG, PNG and PDF all paint these, so they show one picture.

use kurbo::Rect;

use super::dash::fit_dashes;
use super::drawing::{Drawing, DrawnLayer, Patch};
use super::mark::Mark;
use super::outline::outline;
use crate::base::geom::Point;
use crate::base::layer::Layer;
use crate::scene::Rgb;

/// A path takes no more strokes once it has this many points, some 50 kB. Few elements keep editors
/// quick, but XML parsers limit an attribute's size, and renderers slow down on huge paths.
const POINTS_PER_PATH: usize = 4096;

/// Antialiasing lets the paper show between two fills that only touch. Each is stroked in its own
/// colour, this wide, so that they overlap.
pub(crate) const SEAM_WIDTH: f64 = 1.0;

/// The largest number that has five digits before its point, and more than any page.
const MAX_HUNDREDTHS: u32 = 9_999_999;

/// A point as it is written.
pub(crate) fn hundredths(point: Point) -> [u32; 2] {
    [point.x, point.y].map(|px| ((px * 100.0 + 0.5) as u32).min(MAX_HUNDREDTHS))
}

/// Whether anything is left of a line once it is rounded.
pub(super) fn has_extent(points: &[Point]) -> bool {
    points.split_first().is_some_and(|(&first, rest)| {
        let first = hundredths(first);
        rest.iter().any(|&point| hundredths(point) != first)
    })
}

/// How the paths of a layer are painted. Joins are always round.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Brush {
    /// Stroked with the layer's width and cap.
    Line,
    /// The outlines of strokes whose width varies, filled by the non-zero rule.
    Outline,
    /// The same, where they lie over a stroked line.
    Swelling,
    /// Filled by the even-odd rule.
    Tint,
    /// Filled by the even-odd rule and stroked [`SEAM_WIDTH`] wide.
    Tile,
}

/// Marks or patches of one colour that are painted at once, so that they do not darken each other.
pub(crate) struct Path<'d> {
    /// The object whose group it goes into.
    pub group: Option<u32>,
    pub color: Rgb,
    pub brush: Brush,
    /// Of its lines.
    pub width: f64,
    /// The factor on the layer's dashes, where it is a loop that they are fitted to.
    pub dash_scale: Option<f64>,
    marks: &'d [Mark],
    patches: &'d [Patch],
    frame: Rect,
}

impl DrawnLayer {
    pub fn brush(&self) -> Brush {
        match self.marks.first() {
            Some(mark) if mark.is_shaped() => Brush::Outline,
            Some(_) => Brush::Line,
            None if self.layer == Layer::Fill => Brush::Tile,
            None => Brush::Tint,
        }
    }

    /// The lengths of a path's dashes and gaps; none for a solid line.
    pub fn dashes_of(&self, path: &Path) -> impl Iterator<Item = f64> {
        let scale = path.dash_scale.unwrap_or(1.0);
        self.dashes.iter().map(move |dash| dash * scale)
    }

    /// Whether it must be painted opaque and then faded, since its paths overlap at their seams.
    pub fn fades_whole(&self) -> bool {
        self.brush() == Brush::Tile && self.opacity < 1.0
    }

    /// Whether it shows. PDF and Skia take a width of 0 for the thinnest line, and SVG for none.
    pub fn shows(&self) -> bool {
        self.width > 0.0 || self.brush() != Brush::Line
    }
}

impl Drawing {
    /// From the bottom up.
    pub(crate) fn paths<'d>(&self, drawn: &'d DrawnLayer) -> Vec<Path<'d>> {
        let group = |object: Option<u32>| object.filter(|_| self.grouped);
        let path = |object, color| Path {
            group: group(object),
            color,
            brush: drawn.brush(),
            width: drawn.width,
            dash_scale: None,
            marks: &[],
            patches: &[],
            frame: self.page.frame(),
        };
        let size = |patch: &Patch| patch.rings.iter().map(Vec::len).sum();
        let alike = |a: &Patch, b: &Patch| (group(a.object), a.color) == (group(b.object), b.color);
        let areas = runs(&drawn.patches, size, alike).map(|patches| Path {
            patches,
            ..path(patches[0].object, patches[0].color)
        });
        // A dashed loop has a pattern of its own, and so a path of its own.
        let shares = |mark: &Mark| drawn.dashes.is_empty() || !mark.closed;
        let alike = |a: &Mark, b: &Mark| {
            (group(a.object), a.color, a.share()) == (group(b.object), b.color, b.share())
                && shares(a)
                && shares(b)
        };
        let fitted = |mark: &Mark| fit_dashes(&drawn.dashes, mark.length(), true);
        let lines = runs(&drawn.marks, |mark| mark.points.len(), alike).flat_map(|marks| {
            let plain = || Path {
                marks,
                ..path(marks[0].object, marks[0].color)
            };
            let line = Path {
                width: drawn.width * marks[0].share(),
                dash_scale: (!shares(&marks[0])).then(|| fitted(&marks[0])),
                ..plain()
            };
            let swelling = Path {
                brush: Brush::Swelling,
                ..plain()
            };
            [line]
                .into_iter()
                .chain(marks.iter().any(Mark::swells).then_some(swelling))
        });
        areas.chain(lines).collect()
    }
}

impl Path<'_> {
    /// Gives the points of each subpath, and whether it is closed. Outlines are made as they are
    /// asked for, since they have several times the points of their marks.
    pub fn subpaths(&self, mut each: impl FnMut(&[Point], bool)) {
        for ring in self.patches.iter().flat_map(|patch| &patch.rings) {
            each(ring, true);
        }
        for mark in self.marks {
            if self.brush == Brush::Swelling {
                let rings = mark
                    .swellings(self.width)
                    .into_iter()
                    .flat_map(|it| outline(&it, self.frame));
                rings.for_each(|ring| each(&ring, true));
            } else if mark.is_shaped() {
                outline(mark, self.frame)
                    .iter()
                    .for_each(|ring| each(ring, true));
            } else {
                each(&mark.points, mark.closed);
            }
        }
    }
}

/// Cuts the items into the runs that share one path.
fn runs<T>(
    items: &[T],
    size: impl Fn(&T) -> usize,
    alike: impl Fn(&T, &T) -> bool,
) -> impl Iterator<Item = &[T]> {
    let mut points = 0;
    let together = move |a: &T, b: &T| {
        points += size(a);
        let together = points < POINTS_PER_PATH && alike(a, b);
        points = if together { points } else { 0 };
        together
    };
    items.chunk_by(together)
}
