//! Lines, arrows and lettering, as strokes.

use std::f64::consts::TAU;
use std::ops::Range;

use kurbo::{Affine, Rect, Vec2};

use super::lettering::{Font, Lettering, needs_shaping};
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::{Point, polyline};
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::draw::marks::Label;

/// The heights of lettering, from ISO 3098.
pub(super) const SMALL: f64 = 2.5;
pub(super) const NORMAL: f64 = 3.5;
pub(super) const LARGE: f64 = 5.0;
/// Strokes this far apart run together under a pen of 0.25 mm, which is how shapes are filled.
pub(super) const CLOSE: f64 = 0.2;
/// ISO 128's long-dashed dotted line, for a pen of 0.25 mm: a dash, a gap and a dot.
const CHAIN: [f64; 3] = [6.0, 0.75, 0.125];
/// No cell of a table has room for more.
const MOST_CHARACTERS: usize = 120;
/// In pixels: how far a circle's sides may fall inside it unseen.
const SAG: f64 = 0.03;

/// What has been drawn round the views.
pub(crate) struct Ink {
    pub strokes: Vec<Stroke>,
    pub labels: Vec<Label>,
    pub notes: Vec<Diagnostic>,
    /// The error, if some text has a letter that no font has.
    pub lack: Option<Diagnostic>,
    /// For each label, its strokes and the corners of a box that lets no line pass between two rows.
    pub(super) boxes: Vec<(Range<usize>, [Point; 4])>,
    /// Where the next strokes go.
    pub(super) layer: Layer,
    pub(super) mm: f64,
    page: Rect,
    font: Option<Font>,
}

impl Ink {
    pub(super) fn new(mm: f64, page: Rect, font: Option<Font>) -> Self {
        Self {
            strokes: Vec::new(),
            labels: Vec::new(),
            notes: Vec::new(),
            lack: None,
            boxes: Vec::new(),
            layer: Layer::Frame,
            mm,
            page,
            font,
        }
    }

    /// One that runs off the page is left out, as it belongs to a view that does.
    fn stroke(&mut self, points: Vec<Point>, closed: bool) {
        if points.iter().all(|&point| self.page.contains(point)) {
            self.strokes.push(Stroke {
                closed,
                ..Stroke::flat(self.layer, points)
            });
        }
    }

    pub(super) fn line(&mut self, from: impl Into<Point>, to: impl Into<Point>) {
        self.stroke(vec![from.into(), to.into()], false);
    }

    pub(super) fn path(&mut self, points: &[Point]) {
        self.stroke(points.to_vec(), false);
    }

    /// A straight, long-dashed dotted line that is in a dash at each of these points.
    pub(super) fn chain(&mut self, stops: &[Point]) {
        let ([dash, gap, dot], mut start) = (CHAIN.map(|it| it * self.mm), stops[0]);
        let joint = 2.0 * gap + dot;
        for [from, to] in polyline::sides(stops, false) {
            let (length, way) = (from.distance(to), (to - from).normalize());
            let count = ((length + joint) / (dash + joint) - 1.0)
                .round()
                .clamp(0.0, 1e4);
            for k in 1..=count as usize {
                let at = from + way * ((length + joint) * k as f64 / (count + 1.0) - joint);
                self.line(std::mem::replace(&mut start, at + way * joint), at);
                self.line(at + way * gap, at + way * (gap + dot));
            }
        }
        self.line(start, stops[stops.len() - 1]);
    }

    pub(super) fn ring(&mut self, points: &[Point]) {
        self.stroke(points.to_vec(), true);
    }

    pub(super) fn rect(&mut self, Rect { x0, y0, x1, y1 }: Rect) {
        self.ring(&[(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(Point::from));
    }

    pub(super) fn circle(&mut self, centre: Point, radius: f64) {
        self.stroke(polygon(centre, radius * self.mm), true);
    }

    /// The same, with a radius in pixels, but broken where it would run through a label.
    pub(super) fn broken_circle(&mut self, centre: Point, radius: f64) {
        let ring = polygon(centre, radius);
        let mut points = Vec::from_iter(polyline::walk(
            &ring,
            true,
            (self.mm / 2.0).max(radius / 1e3),
        ));
        let is_clear = |at: &Point| {
            let holds = |corners: &[Point; 4]| {
                polyline::sides(corners, true).all(|[a, b]| (b - a).cross(*at - a) > 0.0)
            };
            !self.boxes.iter().any(|it| holds(&it.1))
        };
        let Some(first) = points.iter().position(|it| !is_clear(it)) else {
            return self.ring(&ring);
        };
        points.rotate_left(first);
        let arcs = Vec::from_iter(points.split(|it| !is_clear(it)).filter(|it| it.len() > 1));
        arcs.into_iter().for_each(|it| self.path(it));
    }

    pub(super) fn dot(&mut self, centre: Point, radius: f64) {
        let rings = (radius / CLOSE).ceil();
        (0..rings as usize).for_each(|k| self.circle(centre, radius * (k as f64 + 0.5) / rings));
    }

    /// A filled head of 15° that points along a unit vector.
    pub(super) fn arrow(&mut self, tip: Point, way: Vec2, length: f64) {
        let base = tip - way * length * self.mm;
        let half = length * 7.5_f64.to_radians().tan();
        let steps = (half / CLOSE).ceil();
        for k in 1..=steps as usize {
            let aside = way.turn_90() * half * self.mm * k as f64 / steps;
            self.ring(&[tip, base + aside, base - aside]);
        }
    }

    pub(super) fn width(&self, text: &str, height: f64) -> f64 {
        Lettering::new(text, self.font.as_ref()).width * height * self.mm
    }

    /// Level, about its middle.
    pub(super) fn text(&mut self, text: &str, middle: Point, height: f64) {
        self.letter(text, text, middle, height, Vec2::new(1.0, 0.0));
    }

    /// From `start`, halfway up. To keep within `room` pixels it gets smaller, and then shorter.
    pub(super) fn text_within(&mut self, text: &str, start: Point, height: f64, room: f64) {
        let mut kept: Vec<char> = text.chars().take(MOST_CHARACTERS).collect();
        let mut shown: String = kept.iter().collect();
        let fitting = height * (room / self.width(&shown, height)).min(1.0);
        let height = fitting.max(height.min(SMALL) * 0.7);
        while self.width(&shown, height) > room + SAG && kept.pop().is_some() {
            shown = kept.iter().chain(&['.'; 3]).collect();
        }
        let middle = start + Vec2::new(self.width(&shown, height) / 2.0, 0.0);
        self.letter(text, &shown, middle, height, Vec2::new(1.0, 0.0));
    }

    /// Draws `shown` along a unit vector, and labels it as `text`.
    pub(super) fn letter(
        &mut self,
        text: &str,
        shown: &str,
        middle: Point,
        height: f64,
        way: Vec2,
    ) {
        let (lettering, height) = (Lettering::new(shown, self.font.as_ref()), height * self.mm);
        if let Some(letter) = lettering.lacking {
            let codes = letter.chars().map(|c| format!("U+{:04X}", u32::from(c)));
            let codes = Vec::from_iter(codes).join(" ");
            self.lack.get_or_insert(diagnostic!(Unsuited:
                "no font has the letter {letter:?} ({codes}) in {shown:?}; give a " Font " that has it"
            ));
        }
        if needs_shaping(shown) {
            self.notes.push(diagnostic!(Substituted:
                "{shown:?} is lettered one by one from left to right, which is not how its script is written"
            ));
        }
        if lettering.strokes.is_empty() || !self.page.contains(middle) {
            return;
        }
        let place = Affine::translate((-lettering.width / 2.0, 0.0))
            .then_scale(height)
            .then_rotate(way.angle())
            .then_translate(middle.to_vec2());
        let (first, Rect { x0, y0, x1, y1 }) = (
            self.strokes.len(),
            Rect::new(0.0, -0.5, lettering.width, 0.5).inset(0.25),
        );
        for stroke in lettering.strokes {
            self.stroke(stroke.into_iter().map(|it| place * it).collect(), false);
        }
        let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|it| place * Point::from(it));
        self.boxes.push((first..self.strokes.len(), corners));
        self.labels.push(Label {
            layer: self.layer,
            text: text.to_owned(),
            at: middle,
            height,
            degrees: -way.angle().to_degrees() + 0.0,
        });
    }
}

fn polygon(centre: Point, radius: f64) -> Vec<Point> {
    let sides = (TAU * (radius / SAG / 8.0).sqrt()).ceil().max(8.0);
    let corner = |k: usize| centre + Vec2::from_angle(TAU * k as f64 / sides) * radius;
    (0..sides as usize).map(corner).collect()
}
