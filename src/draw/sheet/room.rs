//! What is on the page so far: where a leader can end, and where there is room for a label.

use kurbo::{Line, ParamCurveNearest, Rect};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Ink, Sheet};
use crate::base::geom::{Point, polyline};
use crate::base::layer::{Kind, Layer, Layers};
use crate::base::stroke::Stroke;

/// In millimetres: the paper that a label keeps clear round itself.
const CLEAR: f64 = 0.7;

/// From the plainest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    Edge,
    Hidden,
    /// Hatching, and other lines of the picture that bound no face.
    Faint,
    Note,
    Label,
}

type Piece = GeomWithData<Rectangle<[f64; 2]>, (Line, Mark)>;

pub(crate) struct Room {
    pieces: RTree<Piece>,
    /// How many of the ink's strokes and labels it has.
    known: [usize; 2],
    within: Rect,
    obstacles: Vec<Rect>,
    mm: f64,
}

fn piece([a, b]: [Point; 2], mark: Mark) -> Piece {
    Piece::new(
        Rectangle::from_corners([a.x, a.y], [b.x, b.y]),
        (Line::new(a, b), mark),
    )
}

fn pieces(stroke: &Stroke) -> impl Iterator<Item = Piece> {
    let mark = match stroke.layer {
        Layer::Hidden => Mark::Hidden,
        Layer::Tangent => Mark::Faint,
        layer if layer.is_note() => Mark::Note,
        layer
            if Layers::of_kind(Kind::Edge)
                .with(Layer::Silhouette)
                .has(layer) =>
        {
            Mark::Edge
        }
        _ => Mark::Faint,
    };
    polyline::sides(&stroke.points, stroke.closed).map(move |it| piece(it, mark))
}

impl Room {
    pub fn new<'s>(sheet: &Sheet, strokes: impl Iterator<Item = &'s Stroke>) -> Self {
        Self {
            pieces: RTree::bulk_load(strokes.flat_map(pieces).collect()),
            known: [0; 2],
            within: sheet.border,
            obstacles: sheet
                .obstacles()
                .into_iter()
                .map(|it| it.inset(-(super::CLEAR - 1.0) * sheet.mm))
                .collect(),
            mm: sheet.mm,
        }
    }

    /// Takes in what has been drawn since.
    pub(super) fn update(&mut self, ink: &Ink) {
        let [strokes, labels] =
            std::mem::replace(&mut self.known, [ink.strokes.len(), ink.boxes.len()]);
        // A label's box stands for its many small strokes.
        let boxes = &ink.boxes[labels..];
        let lines = (strokes..ink.strokes.len()).filter(|k| {
            let next = boxes.get(boxes.partition_point(|it| it.0.end <= *k));
            next.is_none_or(|it| !it.0.contains(k))
        });
        let sides = |&(_, [a, b, c, d]): &(_, [Point; 4])| {
            [[a, b], [b, c], [c, d], [d, a], [a, c]].map(|it| piece(it, Mark::Label))
        };
        let new = lines
            .flat_map(|k| pieces(&ink.strokes[k]))
            .chain(boxes.iter().flat_map(sides));
        new.for_each(|it| self.pieces.insert(it));
    }

    fn near(&self, Rect { x0, y0, x1, y1 }: Rect) -> impl Iterator<Item = (Line, Mark)> {
        (self
            .pieces
            .locate_in_envelope_intersecting(AABB::from_corners([x0, y0], [x1, y1])))
        .map(|it| it.data)
    }

    /// The plainest edge, seen or hidden, that passes within `reach` of a point and runs about this way.
    pub(super) fn edge_at(&self, at: Point, way: kurbo::Vec2, reach: f64) -> Option<Mark> {
        let passes = |(line, mark): &(Line, Mark)| {
            let own = line.p1 - line.p0;
            *mark <= Mark::Hidden
                && own.cross(way).abs() < 0.5 * own.length()
                && line.nearest(at, 0.0).distance_sq < reach * reach
        };
        self.near(Rect::from_points(at, at).inset(reach))
            .filter(passes)
            .map(|it| it.1)
            .min()
    }

    pub(super) fn is_free(&self, label: Rect) -> bool {
        let rect = label.inset(CLEAR * self.mm);
        let corners = [
            (rect.x0, rect.y0),
            (rect.x1, rect.y0),
            (rect.x1, rect.y1),
            (rect.x0, rect.y1),
        ]
        .map(Point::from);
        let cuts = |Line { p0, p1 }: Line| {
            let sides = corners.map(|it| (p1 - p0).cross(it - p0));
            sides.iter().any(|&it| it <= 0.0) && sides.iter().any(|&it| it >= 0.0)
        };
        self.within.contains_rect(rect)
            && !self.obstacles.iter().any(|it| it.overlaps(rect))
            && !self.near(rect).any(|it| cuts(it.0))
    }

    /// What a line crosses, each after the share of its length at which it does.
    pub(super) fn crossed(&self, from: Point, to: Point) -> impl Iterator<Item = (f64, Mark)> {
        self.near(Rect::from_points(from, to))
            .filter_map(move |(Line { p0, p1 }, mark)| {
                let (way, other) = (to - from, p1 - p0);
                let [own, its] = [other, way].map(|it| (p0 - from).cross(it) / way.cross(other));
                ((0.0..=1.0).contains(&own) && (0.0..1.0).contains(&its)).then_some((own, mark))
            })
    }

    pub(super) fn crosses_label(&self, path: &[Point]) -> bool {
        polyline::sides(path, false).any(|[a, b]| self.crossed(a, b).any(|it| it.1 == Mark::Label))
    }
}
