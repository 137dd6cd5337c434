//! A stroke as the pen draws it.

use crate::base::geom::Point;
use crate::base::geom::polyline::length;
use crate::base::stroke::{Stress, Stroke};
use crate::scene::Rgb;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Mark {
    /// Its centre line. A closed mark does not repeat its first point.
    pub points: Vec<Point>,
    /// Its width at each point; empty where it has its layer's width throughout.
    pub widths: Vec<f32>,
    /// How heavy it is, if it is stroked and not shaped.
    pub stress: Stress,
    pub closed: bool,
    pub lit: Option<bool>,
    pub object: Option<u32>,
    pub material: Option<u32>,
    pub color: Rgb,
}

impl Mark {
    /// A mark of even width that stands for this stroke.
    pub(super) fn along(stroke: &Stroke, points: Vec<Point>, color: Rgb) -> Self {
        Self {
            points,
            widths: Vec::new(),
            stress: Stress::default(),
            closed: stroke.closed,
            lit: stroke.lit,
            object: stroke.object,
            material: stroke.material,
            color,
        }
    }

    /// Whether its width varies, so that it has to be drawn as a filled outline.
    pub fn is_shaped(&self) -> bool {
        !self.widths.is_empty()
    }

    pub fn length(&self) -> f64 {
        length(&self.points, self.closed)
    }

    /// Where the pen goes down, and where it lifts.
    pub(super) fn ends(&self) -> [Point; 2] {
        let last = if self.closed {
            0
        } else {
            self.points.len() - 1
        };
        [self.points[0], self.points[last]]
    }
}
