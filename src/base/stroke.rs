//! A line on the page, before it is styled.

use crate::base::geom::Point;
use crate::base::layer::Layer;

/// One line from where the pen goes down to where it lifts.
#[derive(Clone)]
pub(crate) struct Stroke {
    pub layer: Layer,
    /// Whether it is lit, where the plan asked for that and the layer has an answer.
    pub lit: Option<bool>,
    /// Its index among the scene's objects, where the plan asked for that and it has one.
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
}
