//! What reshaping asks of a camera: the side of a cut that it is on, and how large things look.

use glam::DVec3;

use crate::base::geom::tolerance::EDGE_ON_PLANE;
use crate::reshape::{CuttingPlane, Sight, Zooms};
use crate::scene::{Camera, Scene};

/// A wide lens stretches what lies in the frame's corners. At most so much of that is allowed for.
const MOST_STRETCH: f64 = 2.0;

impl Camera {
    /// Whether it looks at a plane from the side that the normal points from, and not edge-on.
    pub fn is_behind(&self, plane: &CuttingPlane) -> bool {
        let (height, distance) = match self.perspective {
            true => (self.eye - plane.point, self.eye.distance(plane.point)),
            false => (self.back, 1.0),
        };
        height.dot(plane.normal) < -EDGE_ON_PLANE * distance
    }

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
