//! A line on the page, before it is styled.

use crate::base::geom::{Point, polyline};
use crate::base::layer::Layer;

/// One line from where the pen goes down to where it lifts.
#[derive(Clone)]
pub(crate) struct Stroke {
    pub layer: Layer,
    /// Whether it is lit, where the brief asked for that and the layer has an answer.
    pub lit: Option<bool>,
    /// Its index among the scene's objects, where the brief asked for that and it has one.
    pub object: Option<u32>,
    /// Likewise, its index among the scene's materials. A line between two has the later one.
    pub material: Option<u32>,
    /// Two or more. A closed stroke does not repeat its first point.
    pub points: Vec<Point>,
    /// How far ahead of the camera each point lies; empty for hatching, which has no depth.
    pub depths: Vec<f32>,
    /// Where it prints darkness, how wide it is at each point, in pixels; a dot has one for both.
    pub weights: Vec<f32>,
    pub stress: Stress,
    pub closed: bool,
}

/// How heavy a line is, as shares of its layer's width, at even steps from end to end. With none it
/// has that width all along.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stress(pub Vec<f32>);

impl Stress {
    /// At a share of the line's length.
    pub fn at(&self, along: f64) -> f32 {
        let Some(last) = self.0.len().checked_sub(1) else {
            return 1.0;
        };
        let at = along.clamp(0.0, 1.0) as f32 * last as f32;
        let (before, after) = (self.0[at as usize], self.0[last.min(at as usize + 1)]);
        before + (after - before) * at.fract()
    }

    pub fn mean(&self) -> f32 {
        match self.0.len() {
            0 => 1.0,
            count => self.0.iter().sum::<f32>() / count as f32,
        }
    }

    /// From one such share to another.
    pub fn part(&self, [from, to]: [f64; 2]) -> Self {
        let steps = ((to - from) * self.0.len().saturating_sub(1) as f64)
            .ceil()
            .max(1.0);
        let each = (0..=steps as usize).take(self.0.len());
        Self(
            each.map(|k| self.at(from + (to - from) * k as f64 / steps))
                .collect(),
        )
    }
}

/// A point along a stroke.
#[derive(Clone, Copy)]
pub(crate) struct Station {
    pub point: Point,
    pub depth: f32,
    /// As a share of its length.
    pub along: f64,
    /// It is one of the stroke's own.
    is_corner: bool,
}

impl Stroke {
    /// An open line that lies on the page, with no depth and no owner.
    pub fn flat(layer: Layer, points: Vec<Point>) -> Self {
        Self {
            layer,
            lit: None,
            object: None,
            material: None,
            points,
            depths: Vec::new(),
            weights: Vec::new(),
            stress: Stress::default(),
            closed: false,
        }
    }

    pub fn length(&self) -> f64 {
        polyline::length(&self.points, self.closed)
    }

    /// As [`polyline::walk`].
    pub fn walk(&self, step: f64) -> impl Iterator<Item = Point> {
        polyline::walk(&self.points, self.closed, step)
    }

    /// The same points, of a stroke that has depths. A closed one ends where it starts.
    pub fn stations(&self, step: f64) -> Vec<Station> {
        let count = self.points.len();
        let corner = |k: usize| Station {
            point: self.points[k % count],
            depth: self.depths[k % count],
            along: 0.0,
            is_corner: true,
        };
        let mut stations = vec![corner(0)];
        for k in 1..count + usize::from(self.closed) {
            let (from, to) = (corner(k - 1), corner(k));
            let steps = (from.point.distance(to.point) / step).ceil();
            stations.extend(
                (1..steps as usize)
                    .map(|k| k as f64 / steps)
                    .map(|t| Station {
                        point: from.point.lerp(to.point, t),
                        depth: from.depth + (to.depth - from.depth) * t as f32,
                        along: 0.0,
                        is_corner: false,
                    }),
            );
            stations.push(to);
        }
        let per_px = self.length().max(f64::MIN_POSITIVE).recip();
        for k in 1..stations.len() {
            stations[k].along =
                stations[k - 1].along + stations[k - 1].point.distance(stations[k].point) * per_px;
        }
        stations
    }

    /// The open stroke along a run of its stations.
    pub fn part(&self, run: &[Station]) -> Self {
        let kept = (0..run.len()).filter(|&k| k == 0 || k + 1 == run.len() || run[k].is_corner);
        let (points, depths) = kept.map(|k| (run[k].point, run[k].depth)).unzip();
        Self {
            points,
            depths,
            weights: Vec::new(),
            stress: self
                .stress
                .part([run.first(), run.last()].map(|end| end.map_or(0.0, |it| it.along))),
            closed: false,
            ..*self
        }
    }
}
