//! Places the holes from two edges, by running sizes above a view and to its right (ISO 129-1).

use glam::DVec3;
use kurbo::{Rect, Size, Vec2};

use super::Sizes;
use super::centre::OVERRUN;
use super::dimension::figure;
use super::ink::{Ink, NORMAL, SMALL};
use super::room::Room;
use super::shown::{Picture, Shown};
use crate::base::geom::Point;
use crate::base::layer::Layer;
use crate::base::order::{Extremes, sort_by_value};

/// From the view to where a line may bend towards its figure, the length of that jog, and on to the figure.
const BEND: f64 = 3.0;
const JOG: f64 = 3.5;
const TAIL: f64 = 2.5;
pub(crate) const REACH: f64 = BEND + JOG + TAIL + 3.2 * NORMAL;
/// From one figure to the next, in their heights, and how far one may stand from its place.
const PITCH: f64 = 1.45;
const ASTRAY: f64 = 9.0;
/// The circle that marks the origin.
const ORIGIN: f64 = 0.8;

/// A place along the view, and where its line starts on the way out.
struct Ordinate {
    text: String,
    along: f64,
    start: f64,
}

impl Ink {
    /// For some holes that are end-on in one picture. Says how many figures it had to leave out.
    pub(super) fn ordinates(
        &mut self,
        room: &mut Room,
        sizes: &mut Sizes,
        picture: &Picture,
        holes: &[&Shown],
    ) -> usize {
        self.layer = Layer::Dimension;
        let (camera, mm, mut missing) = (picture.camera, self.mm, 0);
        let sides = [(camera.right, camera.up), (camera.up, camera.right)];
        for (way, out) in sides {
            let (across, away) = (camera.on_page(way), camera.on_page(out));
            let (origin, start) = self.datum(room, sizes, picture, way, away);
            let ordinate = |it: &&Shown| {
                let (circle, off) = (it.circle(), (it.round.origin - origin).dot(way));
                Ordinate {
                    text: figure(if off.abs() * camera.focal < 0.01 {
                        0.0
                    } else {
                        off.abs()
                    }),
                    along: circle.center.to_vec2().dot(across),
                    start: circle.center.to_vec2().dot(away)
                        + circle.radius
                        + (OVERRUN * mm).min(circle.radius),
                }
            };
            let mut all = Vec::from_iter(holes.iter().map(ordinate));
            all.push(Ordinate {
                text: "0".into(),
                along: camera.project(origin).to_vec2().dot(across),
                start,
            });
            sort_by_value(&mut all, |it| it.along);
            all.dedup_by(|next, first| {
                let is_same = next.text == first.text && next.along - first.along < mm;
                first.start = if is_same {
                    first.start.max(next.start)
                } else {
                    first.start
                };
                is_same
            });
            // The line of a section leads to what lies in its plane.
            for it in &mut all {
                let ends = range(picture.bounds, away)
                    .map(|out| (across * it.along + away * out).to_point());
                it.start = if picture.is_cut_along(ends, mm) {
                    f64::INFINITY
                } else {
                    it.start
                };
            }
            let count = all.len();
            if count > 1 {
                room.update(self);
                missing += count - self.row(room, picture.marked, &all, [across, away]);
            }
        }
        missing
    }

    /// A point of what the sizes along `way` start from, and how far that reaches on the way out: the axis of a turned
    /// part, or else its lower side unless only the other is flat. All views agree on that.
    fn datum(
        &self,
        room: &Room,
        sizes: &mut Sizes,
        picture: &Picture,
        way: DVec3,
        away: Vec2,
    ) -> (DVec3, f64) {
        let (camera, [from, to]) = (picture.camera, range(picture.bounds, away));
        let ends = sizes.ends(way);
        if sizes.is_turned(way) {
            return (ends[0].midpoint(ends[1]), to + OVERRUN * self.mm);
        }
        let side = |end: DVec3| {
            let at = camera.project(end);
            let steps = (0..=200).map(|k| from + (to - from) * f64::from(k) / 200.0);
            let is_on = |&it: &f64| {
                room.edge_at(at + away * (it - at.to_vec2().dot(away)), away, 0.1)
                    .is_some()
            };
            let (count, last) = steps
                .filter(is_on)
                .fold((0, to), |(count, _), it| (count + 1, it));
            (count, end, last + self.mm)
        };
        let [low, high] = ends.map(side);
        let own = if high.0 > 3 * low.0 { high.1 } else { low.1 };
        let (_, end, start) = if sizes.datum(way, own) == low.1 {
            low
        } else {
            high
        };
        (end, start)
    }

    /// Says how many it drew, in smaller letters if more fit so.
    fn row(&mut self, room: &Room, view: Rect, all: &[Ordinate], ways: [Vec2; 2]) -> usize {
        let rows =
            [SMALL, NORMAL].map(|height| (height, self.lay_row(room, view, all, ways, height)));
        let (height, laid) = &rows[usize::from(rows[1].1.len() >= rows[0].1.len())];
        for (text, path, middle) in laid {
            self.path(path);
            if *text == "0" {
                self.circle(path[1] - ways[1] * ORIGIN * self.mm, ORIGIN);
            }
            self.letter(text, text, *middle, *height, ways[1]);
        }
        laid.len()
    }

    /// Each figure that has room, with its line and its middle. Without its origin, a row would mean nothing.
    fn lay_row<'o>(
        &self,
        room: &Room,
        view: Rect,
        all: &'o [Ordinate],
        [across, away]: [Vec2; 2],
        height: f64,
    ) -> Vec<(&'o str, [Point; 4], Point)> {
        let (mm, edge, pitch) = (self.mm, range(view, away)[1], PITCH * height * self.mm);
        let astray = |all: &[&Ordinate]| {
            let each = all.iter().zip(spread(all, pitch));
            each.map(|(it, place)| (it.along - place).abs())
                .fold(0.0, f64::max)
        };
        let mut all = Vec::from_iter(all);
        if astray(&all) > ASTRAY * mm {
            let (origin, mut last) = (
                all.iter()
                    .find(|it| it.text == "0")
                    .map_or(0.0, |it| it.along),
                f64::MIN,
            );
            all.retain(|it| {
                let has_room =
                    it.along == origin || (it.along - last).min((it.along - origin).abs()) >= pitch;
                last = if has_room { it.along } else { last };
                has_room
            });
        }
        let at = |along: f64, out: f64| (across * along + away * out).to_point();
        let bend = edge + BEND * mm;
        let straight = bend + (1.5 * astray(&all)).min(JOG * mm);
        let laid = |(it, place): (&&'o Ordinate, f64)| {
            let (width, end) = (self.width(&it.text, height), straight + TAIL * mm);
            let path = [
                at(it.along, it.start.min(bend - 2.0 * mm)),
                at(it.along, bend),
                at(place, straight),
                at(place, end - mm),
            ];
            let (middle, size) = (
                at(place, end + width / 2.0),
                away * width + across * height * mm,
            );
            let label = Rect::from_center_size(middle, Size::new(size.x.abs(), size.y.abs()));
            (room.is_free(label) && !room.crosses_label(&path)).then_some((&*it.text, path, middle))
        };
        let laid = Vec::from_iter(all.iter().zip(spread(&all, pitch)).filter_map(laid));
        if laid.len() > 1 && laid.iter().any(|it| it.0 == "0") {
            laid
        } else {
            Vec::new()
        }
    }
}

fn range(rect: Rect, way: Vec2) -> [f64; 2] {
    let [a, b] = [(rect.x0, rect.y0), (rect.x1, rect.y1)].map(|it| Vec2::from(it).dot(way));
    [a.min(b), a.max(b)]
}

/// The places nearest their own that are `pitch` apart, by pooling those that would collide.
fn spread(all: &[&Ordinate], pitch: f64) -> Vec<f64> {
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for (k, it) in all.iter().enumerate() {
        let (mut sum, mut count) = (it.along - k as f64 * pitch, 1);
        while let Some(before) = pools.pop_if(|it| it.0 / it.1 as f64 > sum / count as f64) {
            (sum, count) = (sum + before.0, count + before.1);
        }
        pools.push((sum, count));
    }
    let starts = pools
        .iter()
        .flat_map(|&(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    starts
        .enumerate()
        .map(|(k, start)| start + k as f64 * pitch)
        .collect()
}

/// For each hole, boss and end of a slot, the picture that places it: one that looks along it, and sees it if any does.
pub(super) fn placing<'s>(shown: &'s [Shown<'s>], count: usize) -> Vec<Option<&'s Shown<'s>>> {
    let mut best = vec![None; count];
    let is_fit = |it: &&Shown| {
        (it.round.is_hole() || it.round.is_slot() || it.round.is_whole && !it.round.is_minor)
            && it.is_end_on
            && !it.picture.has_caption
            && it.picture.camera.is_square_on()
    };
    for it in shown.iter().filter(is_fit) {
        let both = best[it.number].into_iter().chain([it]);
        best[it.number] = both.least_by(|it: &&Shown| u8::from(it.is_hidden()));
    }
    best
}
