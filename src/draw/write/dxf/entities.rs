//! Marks as circles and polylines with arcs, and patches as solid hatches.

use super::look::{Look, color_number};
use super::space::Space;
use super::tags::{Handle, Tags};
use crate::base::geom::Point;
use crate::base::geom::arcs::ring;
use crate::base::geom::sides::{Side, sides_of};
use crate::draw::marks::{Drawing, Pass};
use crate::scene::Rgb;

/// A fill with no channel darker than this looks like the paper.
const WHITE: u8 = 248;

/// Where the part's `own` look is not the `usual` one of its layer, each entity says so.
pub fn pass(drawing: &Drawing, pass: &Pass, [own, usual]: [&Look; 2], first: Handle) -> Tags {
    let (drawn, mut common) = (own.drawn, Tags::default());
    common.class("Entity").add(8, drawn.id());
    // Some programs take no line type from the layer.
    common.add(6, &own.line_type);
    if own.weight != usual.weight {
        common.add(370, own.weight);
    }
    let mut writer = Writer {
        tags: Tags::default(),
        next: first,
        common,
        color: usual.color,
        last_color: (drawn.color, own.color),
        space: Space::of(drawing),
        drawing,
    };
    for mark in &pass.marks {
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
    let paper = drawing.paper().map_or([u8::MAX; 3], |it| it.rgb);
    let mix = |k: usize| f64::from(color[k]) * opacity + f64::from(paper[k]) * (1.0 - opacity);
    [0, 1, 2].map(|k| mix(k).round() as u8)
}

struct Writer<'d> {
    tags: Tags,
    next: Handle,
    /// What each entity starts with.
    common: Tags,
    /// The layer's.
    color: u8,
    /// With its number, which takes a while to find.
    last_color: (Rgb, u8),
    space: Space,
    drawing: &'d Drawing,
}

impl Writer<'_> {
    fn start(&mut self, kind: &str, class: &str, color: Rgb) -> &mut Tags {
        let tags = (self.tags).start(kind, self.next.take(1), Handle::MODEL_SPACE);
        tags.append(&self.common);
        if self.last_color.0 != color {
            self.last_color = (color, color_number(color));
        }
        if self.last_color.1 != self.color {
            tags.add(62, self.last_color.1);
        }
        tags.class(class)
    }

    fn stroke(&mut self, points: &[Point], closed: bool, color: Rgb) {
        const CLOSED: u8 = 1;
        /// Dashes run on round the corners.
        const ONE_PATTERN: u8 = 128;
        let known = self.drawing.cuts.sides(points, closed);
        let circle = match known.as_deref() {
            Some([only]) => only.arc,
            None if closed => self.drawing.circles.arc(&ring(points)),
            _ => None,
        };
        if let Some(circle) = circle {
            let centre = self.space.place(circle.centre);
            let radius = self.space.length(circle.radius);
            let tags = self.start("CIRCLE", "Circle", color);
            tags.place(10, centre).length(40, radius);
            return;
        }
        let corners = self.corners(points, closed, known);
        if let [(from, 0.0), (to, _)] = corners[..]
            && !closed
        {
            let tags = self.start("LINE", "Line", color);
            tags.place(10, from).place(11, to);
            return;
        }
        let tags = self.start("LWPOLYLINE", "Polyline", color);
        tags.add(90, corners.len());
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
        let rings: Vec<_> = rings
            .iter()
            .map(|ring| self.corners(ring, true, None))
            .collect();
        let tags = self.start("HATCH", "Hatch", color);
        tags.place(10, [0.0; 2]).point(210, [0.0; 2]).add(230, 1);
        tags.add(2, "SOLID").add(70, 1).add(71, 0);
        tags.add(91, rings.len());
        for ring in rings {
            tags.add(92, POLYLINE).add(72, 1).add(73, 1);
            tags.add(93, ring.len());
            for (at, bulge) in ring {
                tags.point(10, at).ratio(42, bulge);
            }
            tags.add(97, 0);
        }
        // The even-odd rule, a pattern that readers know, and no seed points.
        tags.add(75, 0).add(76, 1).add(98, 0);
    }

    /// Each vertex of a polyline, and the bulge of the side from it, anticlockwise.
    fn corners(
        &self,
        points: &[Point],
        closed: bool,
        known: Option<Vec<Side>>,
    ) -> Vec<([f64; 2], f64)> {
        let sides = known.unwrap_or_else(|| sides_of(points, closed, &self.drawing.circles));
        let end = sides.last().filter(|_| !closed).map(|it| (it.to, 0.0));
        let corners = sides.iter().map(|it| (it.from, -it.bulge())).chain(end);
        Vec::from_iter(corners.map(|(at, bulge)| (self.space.place(at), bulge)))
    }
}
