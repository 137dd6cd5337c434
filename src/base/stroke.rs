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
    pub closed: bool,
}

/// A point along a stroke.
#[derive(Clone, Copy)]
pub(crate) struct Station {
    pub point: Point,
    depth: f32,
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
                        is_corner: false,
                    }),
            );
            stations.push(to);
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
            closed: false,
            ..*self
        }
    }
}
