//! Marks on one view where another is cut.

use kurbo::{Rect, Vec2};

use super::ink::{CLOSE, Ink, LARGE};
use crate::base::geom::Point;
use crate::base::geom::tolerance::PARALLEL_AXES;
use crate::base::layer::Layer;
use crate::reshape::CuttingPlane;
use crate::scene::Camera;

/// How far the line runs past the view, and how much of that is thick.
const OVERRUN: f64 = 9.0;
const THICK: f64 = 6.0;
const ARROW: f64 = 8.0;
pub(crate) const REACH: f64 = OVERRUN + 1.0;
/// The room above the cut view for its name.
pub(crate) const CAPTION: f64 = LARGE + 6.0;

impl Ink {
    /// Names a section or a detail, which fills `view`.
    pub fn caption(&mut self, view: Rect, name: &str) {
        self.layer = Layer::CuttingPlane;
        let above = (CAPTION - LARGE / 2.0) * self.mm;
        self.text(name, Point::new(view.center().x, view.y0 - above), LARGE);
    }

    /// Draws planes that the camera sees edge-on, across its `view`. Two end where they meet.
    pub fn cutting_planes(
        &mut self,
        camera: &Camera,
        view: Rect,
        planes: &[CuttingPlane],
        letter: char,
    ) {
        self.layer = Layer::CuttingPlane;
        let mm = self.mm;
        let trace = |plane: &CuttingPlane| {
            let normal = Vec2::new(plane.normal.dot(camera.right), -plane.normal.dot(camera.up));
            (camera.project(plane.point), normal)
        };
        let Rect { x0, y0, x1, y1 } = view.inset(OVERRUN * mm);
        let walls = [
            (x0, y0, 1.0, 0.0),
            (x0, y0, 0.0, 1.0),
            (x1, y1, -1.0, 0.0),
            (x1, y1, 0.0, -1.0),
        ];
        let walls = walls.map(|(x, y, dx, dy)| (Point::new(x, y), Vec2::new(dx, dy)));
        let traces = Vec::from_iter(planes.iter().map(trace));
        for &(point, normal) in &traces {
            let way = normal.turn_90();
            let [from, to] = clip(point, way, &walls);
            let [start, end] = clip(point, way, &[&walls, &*traces].concat());
            if end - start < 2.0 * THICK * mm {
                continue;
            }
            for (at, inwards, is_free) in [(start, way, start == from), (end, -way, end == to)] {
                let at = point + way * at;
                for aside in [-CLOSE, 0.0, CLOSE].map(|it| normal * it * mm) {
                    self.line(at + aside, at + aside + inwards * THICK * mm);
                }
                if is_free {
                    let tip = at + inwards * 2.0 * mm + normal * 2.0 * CLOSE * mm;
                    self.line(tip, tip + normal * ARROW * mm);
                    self.arrow(tip, -normal, ARROW / 2.0);
                    self.text(
                        &letter.to_string(),
                        tip + normal * (ARROW + 0.8 * LARGE) * mm,
                        LARGE,
                    );
                }
            }
            self.chain(
                &[start + (THICK - 1.0) * mm, end - (THICK - 1.0) * mm].map(|it| point + way * it),
            );
        }
    }
}

/// The part of a line that is ahead of each wall that it crosses.
fn clip(point: Point, way: Vec2, walls: &[(Point, Vec2)]) -> [f64; 2] {
    let all = [f64::NEG_INFINITY, f64::INFINITY];
    walls.iter().fold(all, |[from, to], &(wall, normal)| {
        let crossing = (wall - point).dot(normal) / way.dot(normal);
        match way.dot(normal) {
            rate if rate.abs() < PARALLEL_AXES => [from, to],
            0.0.. => [from.max(crossing), to],
            _ => [from, to.min(crossing)],
        }
    })
}
