//! The overall sizes.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use kurbo::Vec2;

use super::ink::{Ink, NORMAL};
use crate::base::geom::{Extent, Point};
use crate::base::layer::Layer;
use crate::base::order::Extremes;
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::scene::reading::Kind;
use crate::scene::{Camera, Geometry, Mesh, Scene};

/// From the view to the dimension line, and to the far side of its figure.
const OFFSET: f64 = 10.0;
pub(crate) const REACH: f64 = OFFSET + 2.0 + NORMAL;
pub(super) const ARROW: f64 = 3.0;
/// An extension line keeps this clear of the outline, and passes the dimension line by the other.
const GAP: f64 = 1.0;
const OVERRUN: f64 = 2.0;
/// In pixels: an outline this near an extension line is what that leads from.
const ON_LINE: f64 = 0.3;
/// The most of its radius that a slit takes off a ring.
const SLIT: f64 = 0.002;

/// The box round a model.
#[derive(Clone)]
pub(crate) struct Sizes {
    least: DVec3,
    most: DVec3,
    /// For each axis, that of the cylinder whose diameter the size is, if any.
    turned: [Option<DVec3>; 3],
    /// Those whose diameter has been given.
    given: Vec<DVec3>,
    /// For each axis, the corner that holes have been placed from.
    datums: [Option<DVec3>; 3],
}

/// Where one size goes on the page.
struct Placing {
    ends: [Point; 2],
    /// Along the extension line at each end.
    ways: [Vec2; 2],
    /// Square to the dimension line, away from the model.
    out: Vec2,
}

/// A length in millimetres, to four figures or more.
pub(super) fn figure(metres: f64) -> String {
    let size = 1000.0 * metres;
    let finest = match size {
        ..1.0 => (2.0 - size.log10().floor()).min(12.0) as i32,
        ..1000.0 => 2,
        ..10_000.0 => 1,
        _ => 0,
    };
    // An eighth of an inch lies halfway between two figures, and has to fall the same way each time.
    ((size * 10f64.powi(finest) + 0.02).round() / 10f64.powi(finest)).to_string()
}

impl Sizes {
    pub fn of(scene: &Scene) -> Option<Self> {
        let ranges = parallel::map(DVec3::AXES, |axis| scene.true_range(axis));
        let ranges = [ranges[0]?, ranges[1]?, ranges[2]?];
        let Extent {
            mut least,
            mut most,
        } = Extent::of_ranges(ranges);
        let (mut bosses, close) = (scene.rounds(), 1e-5 * least.distance(most));
        bosses.retain(|it| it.kind == Kind::Cylinder && it.is_whole && !it.is_hollow);
        let mut turned = [None; 3];
        for (k, way) in DVec3::AXES.into_iter().enumerate() {
            let [low, high] = ranges[k];
            for it in bosses.iter().filter(|it| it.axis[k].abs() < 1e-4) {
                let ends = [-it.radius, it.radius].map(|reach| it.origin[k] + reach);
                // Facets too coarse to be rounded, or a slit, leave the box a little short of the diameter.
                let slack = close + it.sag.max(SLIT * it.radius);
                let reaches =
                    [ends[0] - low, high - ends[1]].map(|it| (-slack..close).contains(&it));
                let slants =
                    [way + it.axis.cross(way), way - it.axis.cross(way)].map(DVec3::normalize);
                let is_round = |way: &DVec3| {
                    scene
                        .range(*way)
                        .is_some_and(|[from, to]| to - from < 2.0 * it.radius + slack)
                };
                if reaches == [true; 2] && turned[k].is_none() && slants.iter().all(is_round) {
                    (least[k], most[k], turned[k]) = (ends[0], ends[1], Some(it.axis));
                }
                if turned[k].is_none() && reaches[0] && it.faces(-way) && low - ends[0] < it.sag {
                    least[k] = least[k].min(ends[0]);
                }
                if turned[k].is_none() && reaches[1] && it.faces(way) && ends[1] - high < it.sag {
                    most[k] = most[k].max(ends[1]);
                }
            }
        }
        Some(Self {
            least,
            most,
            turned,
            given: Vec::new(),
            datums: [None; 3],
        })
    }

    /// Two corners of the box, first the one that is least along an axis or against it.
    pub(super) fn ends(&self, way: DVec3) -> [DVec3; 2] {
        if way.element_sum() > 0.0 {
            [self.least, self.most]
        } else {
            [self.most, self.least]
        }
    }

    /// The first of its ends that was proposed for an axis.
    pub(super) fn datum(&mut self, way: DVec3, proposed: DVec3) -> DVec3 {
        *self.datums[way.abs().max_position()].get_or_insert(proposed)
    }

    /// Whether the size along an axis is a diameter.
    pub(super) fn is_turned(&self, way: DVec3) -> bool {
        self.turned[way.abs().max_position()].is_some()
    }

    /// The scene with the box's diagonals added, so that a view fitted to it has room for its sizes.
    pub fn boxed(&self, scene: &Scene) -> Scene {
        let corners = self.corners().map(|corner| (corner - self.least).as_vec3());
        let geometry = Geometry {
            positions: corners.into(),
            lines: (0..4).map(|corner| [corner, 7 - corner]).collect(),
            ..Geometry::default()
        };
        let mut boxed = scene.clone();
        if let Some(mut object) = scene.objects.first().cloned() {
            object.mesh = Arc::new(Mesh::new(geometry));
            object.to_world = DAffine3::from_translation(self.least);
            boxed.objects.push(object);
        }
        boxed
    }

    /// Each bit of a corner's number says at which end of that axis it lies.
    fn corners(&self) -> [DVec3; 8] {
        let end = |corner: usize, axis: usize| [self.least, self.most][corner >> axis & 1][axis];
        std::array::from_fn(|corner| DVec3::from([0, 1, 2].map(|axis| end(corner, axis))))
    }

    /// Draws the sizes along these axes beside a view's `strokes`, beyond what else takes `beyond`.
    pub fn draw(
        &mut self,
        ink: &mut Ink,
        camera: &Camera,
        strokes: &[Stroke],
        axes: &[usize],
        beyond: f64,
    ) {
        ink.layer = Layer::Dimension;
        for &axis in axes {
            let turned = self.turned[axis];
            let Some(placing) = self
                .place(camera, axis)
                .filter(|_| turned.is_none_or(|it| !self.given.contains(&it)))
            else {
                continue;
            };
            self.given.extend(turned);
            let text = format!(
                "{}{}",
                turned.map_or("", |_| "Ø"),
                figure(self.most[axis] - self.least[axis])
            );
            placing.draw(ink, &text, strokes, OFFSET + beyond);
        }
    }

    /// On an edge of the box that has all the rest to one side: below it or to its left, if it can.
    fn place(&self, camera: &Camera, axis: usize) -> Option<Placing> {
        let corners = self.corners();
        if camera.perspective && corners.iter().any(|&it| camera.depth(it) <= camera.near) {
            return None;
        }
        let step = self.least.distance(self.most) / 1000.0;
        let placing = |(corner, aside): (usize, usize)| {
            let sign = if corner >> aside & 1 == 1 { 1.0 } else { -1.0 };
            let ends = [corner, corner | 1 << axis].map(|it| corners[it]);
            let moved = ends.map(|end| camera.project(end + DVec3::AXES[aside] * sign * step));
            let ends = ends.map(|end| camera.project(end));
            let ways = [0, 1].map(|k| moved[k] - ends[k]);
            let out = (ends[1] - ends[0]).normalize().turn_90();
            let out = out * out.dot(ways[0]).signum();
            let shows = |way: &Vec2| way.dot(out) > 0.1 * step / camera.pixel_at(corners[corner]);
            let is_inside = |&it: &DVec3| (camera.project(it) - ends[0]).dot(out) < ON_LINE;
            let fits = ends[0].distance(ends[1]) > ON_LINE
                && ways.iter().all(shows)
                && corners.iter().all(is_inside);
            let ways = ways.map(Vec2::normalize);
            // Level extension lines lie on the floor, and read as such.
            let merit = out.y - out.x / 2.0 + f64::from(aside != 1) / 10.0;
            fits.then_some((merit, Placing { ends, ways, out }))
        };
        let starts = (0..8).filter(|corner| corner >> axis & 1 == 0);
        let choices = starts.flat_map(|corner| [1, 2].map(|k| (corner, (axis + k) % 3)));
        Some(choices.filter_map(placing).most_by(|it| it.0)?.1)
    }
}

impl Placing {
    fn draw(&self, ink: &mut Ink, figure: &str, strokes: &[Stroke], offset: f64) {
        let mm = ink.mm;
        let [a, b] = [0, 1].map(|k| {
            let (corner, way) = (self.ends[k], self.ways[k]);
            let points = strokes.iter().flat_map(|stroke| &stroke.points);
            let on_line = points.filter(|&&it| (it - corner).cross(way).abs() < ON_LINE);
            let start = on_line.map(|&it| (it - corner).dot(way)).reduce(f64::max);
            let end = corner + way * (offset * mm / way.dot(self.out));
            let start = corner + way * (start.unwrap_or(0.0).min(0.0) + GAP * mm);
            ink.line(start, end + way * OVERRUN * mm);
            end
        });
        // Figures read from the bottom of the sheet or from its right, and stand above their line.
        let way = (b - a).normalize();
        let reads = way.x - way.y / 2.0 > 0.0;
        let (a, b, way) = if reads { (a, b, way) } else { (b, a, -way) };
        let (length, width) = (a.distance(b), ink.width(figure, NORMAL));
        let are_inside = length > (2.0 * ARROW + 1.0) * mm;
        let tail = if are_inside { 0.0 } else { 2.0 * ARROW * mm };
        let (mut middle, mut end) = (a.midpoint(b), b + way * tail);
        if width + 2.0 * GAP * mm > length {
            middle = b + way * ((ARROW + GAP) * mm + width / 2.0);
            end = middle + way * (width / 2.0);
        }
        ink.line(a - way * tail, end);
        let outwards = if are_inside { way } else { -way };
        ink.arrow(a, -outwards, ARROW);
        ink.arrow(b, outwards, ARROW);
        let middle = middle - way.turn_90() * (GAP + NORMAL / 2.0) * mm;
        ink.letter(figure, figure, middle, NORMAL, way);
    }
}
