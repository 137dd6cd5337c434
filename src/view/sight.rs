//! Tells rounding how large things are on the page.

use glam::DVec3;

use super::Camera;
use crate::reshape::{Sight, Zooms};
use crate::scene::Scene;

/// A wide lens stretches what lies in the frame's corners. At most so much of that is allowed for.
const MOST_STRETCH: f64 = 2.0;

impl Camera {
    /// Adds how large each mesh of the scene looks from here.
    pub fn measure(&self, scene: &Scene, zooms: &mut Zooms) {
        let corner = self.frame.size().to_vec2().length() / 2.0 / self.focal;
        let stretch = match self.perspective {
            true => (1.0 + corner * corner).min(MOST_STRETCH),
            false => 1.0,
        };
        let shows = |centre: DVec3, radius: f64| {
            let depth = self.depth(centre);
            if self.perspective && depth <= radius {
                return depth > -radius;
            }
            let nearest = if self.perspective {
                depth - radius
            } else {
                1.0
            };
            let reach = stretch * radius * self.focal / nearest;
            self.frame
                .inflate(reach, reach)
                .contains(self.project(centre))
        };
        let sight = Sight {
            eye: self.perspective.then_some(self.eye),
            focal: self.focal * stretch,
            shows: &shows,
        };
        zooms.add(scene, &sight);
    }
}
