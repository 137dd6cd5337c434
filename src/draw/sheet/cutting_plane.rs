//! Marks on one view where another is cut.

use kurbo::{Rect, Size, Vec2};

use super::Room;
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

/// The letter of an arrow, which is placed once the rest is drawn.
pub(crate) struct Tag {
    letter: char,
    /// The arrow's tail, the way that runs, and the way out along the plane.
    at: Point,
    ways: [Vec2; 2],
}

impl Ink {
    /// Behind its arrow, or else as near that as there is room.
    pub(super) fn tag(
        &mut self,
        room: &mut Room,
        &Tag {
            letter,
            at,
            ways: [behind, out],
        }: &Tag,
    ) {
        self.layer = Layer::CuttingPlane;
        room.update(self);
        let (text, mm) = (letter.to_string(), self.mm);
        let steps = [
            [0.8, 0.0],
            [-0.6, 0.9],
            [-1.6, 1.2],
            [-2.5, 0.0],
            [0.0, 1.0],
            [-0.6, -0.9],
            [-1.6, 2.2],
            [-0.6, 2.2],
            [-1.6, 3.4],
        ];
        let places = steps.map(|[back, aside]| at + (behind * back + out * aside) * LARGE * mm);
        let size = Size::new(self.width(&text, LARGE), LARGE * mm);
        let free = places
            .into_iter()
            .find(|&it| room.is_free(Rect::from_center_size(it, size)));
        self.text(&text, free.unwrap_or(places[0]), LARGE);
    }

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
    ) -> Vec<Tag> {
        self.layer = Layer::CuttingPlane;
        let (mm, mut tags) = (self.mm, Vec::new());
        let trace = |it: &CuttingPlane| (camera.project(it.point), camera.on_page(it.normal));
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
                    tags.push(Tag {
                        letter,
                        at: tip + normal * ARROW * mm,
                        ways: [normal, -inwards],
                    });
                }
            }
            self.chain(
                &[start + (THICK - 1.0) * mm, end - (THICK - 1.0) * mm].map(|it| point + way * it),
            );
        }
        tags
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
