//! The part of space that the camera takes in.

use glam::DVec3;

use super::ViewOrigin;
use crate::base::geom::Span;
use crate::scene::Camera;

pub(crate) struct Frustum {
    eye: DVec3,
    /// Inward normals and offsets, about the eye.
    walls: [(DVec3, f64); 6],
    /// No shadow falls on anything below this height.
    floor: f64,
}

impl Frustum {
    pub fn new(camera: &Camera) -> Self {
        let wall = |inward: DVec3, pixels: f64| {
            let reach = pixels / camera.focal;
            if camera.perspective {
                (inward - camera.back * reach, 0.0)
            } else {
                (inward, reach)
            }
        };
        let (frame, centre) = (camera.frame, camera.centre);
        let walls = [
            wall(camera.right, centre.x - frame.x0),
            wall(-camera.right, frame.x1 - centre.x),
            wall(-camera.up, centre.y - frame.y0),
            wall(camera.up, frame.y1 - centre.y),
            (-camera.back, -camera.near),
            (camera.back, camera.far),
        ];
        Self {
            eye: camera.eye,
            walls,
            floor: f64::NEG_INFINITY,
        }
    }

    /// For a scene that has nothing below `floor`.
    pub fn above(self, floor: f64) -> Self {
        Self { floor, ..self }
    }

    /// The part of a segment that is inside.
    #[inline]
    pub fn clip(&self, ends: [DVec3; 2]) -> Option<Span> {
        let (a, b) = (ends[0] - self.eye, ends[1] - self.eye);
        let mut inside = Span::WHOLE;
        for &(normal, offset) in &self.walls {
            let heights = [normal.dot(a) + offset, normal.dot(b) + offset];
            if heights[0] < 0.0 || heights[1] < 0.0 {
                inside = inside.overlap(Span::WHOLE.where_positive(heights)?)?;
            }
        }
        Some(inside)
    }

    /// Whether a box may reach inside, or, given a light, its shadow may.
    #[inline]
    pub fn may_show(&self, (centre, half): (DVec3, DVec3), light: Option<&ViewOrigin>) -> bool {
        let height = |&(normal, offset): &(DVec3, f64)| {
            normal.dot(centre - self.eye) + normal.abs().dot(half) + offset
        };
        self.walls.iter().all(|wall| height(wall) >= 0.0)
            || light.is_some_and(|light| {
                // The box moves away from the light, and grows if that is a lamp. Each wall lets it be
                // inside from some time on, or up to some time.
                let (way, mut from, mut to) = (-light.from(centre), 0.0_f64, f64::INFINITY);
                let floor = (DVec3::Y, self.eye.y - self.floor);
                for wall in self.walls.iter().chain([&floor]) {
                    let height = height(wall);
                    let rate = wall.0.dot(way) + light.w * wall.0.abs().dot(half);
                    if rate > 0.0 {
                        from = from.max(-height / rate);
                    } else if height < 0.0 {
                        return false;
                    } else {
                        to = to.min(height / rate.abs());
                    }
                }
                from <= to
            })
    }
}
