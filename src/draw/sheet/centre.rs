//! Centre marks, and the axes of holes and turned parts (ISO 128-2, line 04.1).

use std::f64::consts::PI;

use kurbo::{Circle, Vec2};

use super::ink::Ink;
use super::shown::{Picture, SAME, Shown};
use crate::base::geom::{Point, Span};
use crate::base::layer::Layer;
use crate::base::order::{sort_by_key, sort_by_value};

/// How far a centre line runs past what it marks.
pub(super) const OVERRUN: f64 = 2.0;

/// A stretch of a centre line, by its direction and its distance from the page's origin.
struct Stretch {
    way: Vec2,
    offset: f64,
    span: Span,
    /// Where another crosses it, which it has to do in a dash.
    centre: Option<f64>,
}

impl Stretch {
    /// It reaches so far to each side of its middle.
    fn new(middle: Point, way: Vec2, reach: f64, is_crossed: bool) -> Self {
        let along = middle.to_vec2().dot(way);
        Self {
            way,
            offset: way.cross(middle.to_vec2()),
            span: Span::new(along - reach, along + reach),
            centre: is_crossed.then_some(along),
        }
    }

    fn at(&self, along: f64) -> Point {
        (self.way * along + self.way.turn_90() * self.offset).to_point()
    }

    /// The part of it that stays by its picture, and off the line of a section, which stands for it.
    fn within(mut self, picture: &Picture, mm: f64) -> Option<Self> {
        if picture.is_cut_along([self.span.from, self.span.to].map(|it| self.at(it)), mm) {
            return None;
        }
        let (rect, [a, b]) = (
            picture.bounds.inset(OVERRUN * mm),
            [self.span.from, self.span.to].map(|it| self.at(it)),
        );
        let mut span = self.span;
        for room in [
            [a.x - rect.x0, b.x - rect.x0],
            [a.y - rect.y0, b.y - rect.y0],
            [rect.x1 - a.x, rect.x1 - b.x],
            [rect.y1 - a.y, rect.y1 - b.y],
        ] {
            span = span.overlap(self.span.where_positive(room)?)?;
        }
        if let Some(rim) = picture.rim {
            let (along, off) = (
                rim.center.to_vec2().dot(self.way),
                self.way.cross(rim.center.to_vec2()) - self.offset,
            );
            let half = Some(rim.radius * rim.radius - off * off)
                .filter(|&it| it > 0.0)?
                .sqrt();
            span = span.overlap(Span::new(along - half, along + half))?;
        }
        self.span = span;
        Some(self)
    }
}

impl Ink {
    /// For the rounds of one picture, and the mouths of its slanting holes. Where trails show the way that parts came, they stand for the `axes`.
    pub(super) fn centres(
        &mut self,
        picture: &Picture,
        shown: &[Shown],
        mouths: &[(Point, [Vec2; 2])],
        axes: bool,
    ) {
        self.layer = Layer::Centre;
        let (mm, mut all) = (self.mm, Vec::new());
        let mut add = |middle: Point, half: Vec2, overrun: f64, is_crossed: bool| {
            let way = Vec2::from_angle(f64::from(slant(half)) * PI / 3600.0);
            all.extend(
                Stretch::new(middle, way, half.length() + overrun, is_crossed).within(picture, mm),
            );
        };
        let mut crosses = mouths.to_vec();
        for it in shown {
            let (round, camera) = (it.round, picture.camera);
            if it.is_end_on && (round.is_whole || round.is_slot()) {
                let Circle { center, radius } = it.circle();
                crosses.push((center, [Vec2::new(radius, 0.0), Vec2::new(0.0, radius)]));
            } else if !it.is_end_on && round.is_whole && axes {
                let along = round.profile.map(|it| it.y);
                let ends = [f64::min, f64::max].map(|pick| along.into_iter().fold(along[0], pick));
                let [from, to] = ends.map(|it| camera.project(round.origin + round.axis * it));
                add(from.midpoint(to), (to - from) / 2.0, OVERRUN * mm, false);
            }
        }
        for (centre, halves) in crosses {
            let overrun = halves[0].length().min(OVERRUN * mm);
            halves
                .into_iter()
                .for_each(|half| add(centre, half, overrun, true));
        }
        sort_by_value(&mut all, |it| it.offset);
        sort_by_key(&mut all, |it| slant(it.way));
        for line in
            all.chunk_by_mut(|a, b| slant(a.way) == slant(b.way) && b.offset - a.offset < SAME * mm)
        {
            sort_by_value(line, |it| it.span.from);
            let mut rest = &*line;
            while let Some(first) = rest.first() {
                let mut end = first.span.to;
                let joins = |it: &&Stretch| {
                    let joins = it.span.from < end + OVERRUN * mm;
                    end = if joins { end.max(it.span.to) } else { end };
                    joins
                };
                let own;
                (own, rest) = rest.split_at(rest.iter().take_while(joins).count());
                let mut crossings = Vec::from_iter(own.iter().filter_map(|it| it.centre));
                crossings.retain(|it| (first.span.from..end).contains(it));
                sort_by_value(&mut crossings, |&it| it);
                let stops = [first.span.from].into_iter().chain(crossings).chain([end]);
                self.chain(&Vec::from_iter(stops.map(|it| first.at(it))));
            }
        }
    }
}

/// The direction of a line either way, in twentieths of a degree.
fn slant(way: Vec2) -> u32 {
    ((way.angle() / PI + 2.0) * 3600.0).round() as u32 % 3600
}
