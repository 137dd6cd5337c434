//! Marks as circles and polylines with arcs, and patches as solid hatches.

use super::look::{Look, color_number};
use super::space::Space;
use super::tags::{Handle, Tags};
use crate::base::geom::Point;
use crate::base::geom::arcs::{arc_through, arcs_and_lines, restart, ring};
use crate::draw::marks::{Drawing, DrawnLayer};
use crate::scene::Rgb;

/// A fill with no channel darker than this looks like the paper.
const WHITE: u8 = 248;

/// Where the part's `own` look is not the `usual` one of its layer, each entity says so.
pub fn layer(
    drawing: &Drawing,
    drawn: &DrawnLayer,
    [own, usual]: [&Look; 2],
    first: Handle,
) -> Tags {
    let mut common = Tags::default();
    // Some programs take no line type from the layer.
    common
        .class("Entity")
        .add(8, drawn.id())
        .add(6, &own.line_type);
    if own.weight != usual.weight {
        common.add(370, own.weight);
    }
    let mut writer = Writer {
        tags: Tags::default(),
        next: first,
        common,
        color: usual.color,
        last_color: None,
        space: Space::of(drawing),
        sag: drawing.sag,
    };
    for mark in &drawn.marks {
        writer.stroke(&mark.points, mark.closed, mark.color);
    }
    // No colour prints white. The paper does, unless the area has to cover something.
    let is_lowest = drawing.layers[0].id() == drawn.id();
    for patch in &drawn.patches {
        let color = on_paper(patch.color, drawn.opacity, drawing);
        if !is_lowest || color.iter().any(|&channel| channel < WHITE) {
            writer.area(&patch.rings, color);
        }
    }
    writer.tags
}

/// DXF 2000 has no opacity, so a tint gets the colour that it has on the paper.
fn on_paper(color: Rgb, opacity: f64, drawing: &Drawing) -> Rgb {
    let paper = drawing.background.filter(|it| it.alpha > 0);
    let paper = paper.map_or([u8::MAX; 3], |it| it.rgb);
    let mix = |k: usize| f64::from(color[k]) * opacity + f64::from(paper[k]) * (1.0 - opacity);
    [0, 1, 2].map(|k| mix(k).round() as u8)
}

struct Writer {
    tags: Tags,
    next: Handle,
    /// What each entity starts with.
    common: Tags,
    /// The layer's.
    color: u8,
    /// With its number, which takes a while to find.
    last_color: Option<(Rgb, u8)>,
    space: Space,
    sag: f64,
}

impl Writer {
    fn start(&mut self, kind: &str, class: &str, color: Rgb) -> &mut Tags {
        let tags = self
            .tags
            .start(kind, self.next.take(1), Handle::MODEL_SPACE);
        tags.append(&self.common);
        self.last_color.take_if(|(last, _)| *last != color);
        let (_, number) = *self
            .last_color
            .get_or_insert_with(|| (color, color_number(color)));
        if number != self.color {
            tags.add(62, number);
        }
        tags.class(class)
    }

    fn stroke(&mut self, points: &[Point], closed: bool, color: Rgb) {
        const CLOSED: u8 = 1;
        /// Dashes run on round the corners.
        const ONE_PATTERN: u8 = 128;
        if closed && let Some(circle) = arc_through(&ring(points), self.sag) {
            let (centre, radius) = (
                self.space.place(circle.centre),
                self.space.length(circle.radius),
            );
            let tags = self.start("CIRCLE", "Circle", color);
            tags.point(10, centre).add(30, 0).length(40, radius);
            return;
        }
        let corners = self.corners(points, closed);
        if let [(from, 0.0), (to, _)] = corners[..]
            && !closed
        {
            self.start("LINE", "Line", color)
                .point(10, from)
                .add(30, 0)
                .point(11, to)
                .add(31, 0);
            return;
        }
        let tags = self
            .start("LWPOLYLINE", "Polyline", color)
            .add(90, corners.len());
        tags.add(70, ONE_PATTERN | if closed { CLOSED } else { 0 });
        for (at, bulge) in corners {
            tags.point(10, at);
            if bulge != 0.0 {
                tags.ratio(42, bulge);
            }
        }
    }

    fn area(&mut self, rings: &[Vec<Point>], color: Rgb) {
        const POLYLINE: u8 = 2;
        let rings: Vec<_> = rings.iter().map(|ring| self.corners(ring, true)).collect();
        let tags = self.start("HATCH", "Hatch", color);
        tags.point(10, [0.0; 2])
            .add(30, 0)
            .point(210, [0.0; 2])
            .add(230, 1);
        tags.add(2, "SOLID")
            .add(70, 1)
            .add(71, 0)
            .add(91, rings.len());
        for ring in rings {
            tags.add(92, POLYLINE)
                .add(72, 1)
                .add(73, 1)
                .add(93, ring.len());
            for (at, bulge) in ring {
                tags.point(10, at).ratio(42, bulge);
            }
            tags.add(97, 0);
        }
        // The even-odd rule, a pattern that readers know, and no seed points.
        tags.add(75, 0).add(76, 1).add(98, 0);
    }

    /// Each vertex of a polyline, and the *bulge* of the step from it: the tangent of a quarter of
    /// its arc, anticlockwise.
    fn corners(&self, points: &[Point], closed: bool) -> Vec<([f64; 2], f64)> {
        let mut points = if closed {
            ring(points)
        } else {
            points.to_vec()
        };
        let mut pieces = arcs_and_lines(&points, self.sag);
        // A loop may start inside an arc, whose last few steps are then too few to be found.
        let arc = pieces[..pieces.len().saturating_sub(1)]
            .iter()
            .find(|(_, arc)| arc.is_some());
        if let Some(&(end, _)) = arc.filter(|_| closed) {
            restart(&mut points, end);
            pieces = arcs_and_lines(&points, self.sag);
        }
        let starts = [0].into_iter().chain(pieces.iter().map(|&(end, _)| end));
        let bulges = pieces
            .iter()
            .map(|(_, arc)| arc.map_or(0.0, |arc| (-arc.sweep / 4.0).tan()));
        let bulges = bulges.chain((!closed).then_some(0.0));
        starts
            .zip(bulges)
            .map(|(start, bulge)| (self.space.place(points[start]), bulge))
            .collect()
    }
}
