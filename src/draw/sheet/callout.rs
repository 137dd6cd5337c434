//! Diameters and radii, each size once, on a leader (ISO 129-1).

use std::cmp::Reverse;
use std::collections::BTreeMap;

use kurbo::{Rect, Vec2};

use super::dimension::{ARROW, figure};
use super::ink::{Ink, NORMAL};
use super::room::{Mark, Room};
use super::shown::{Picture, Shown, Tip};
use crate::base::geom::Point;
use crate::base::layer::Layer;
use crate::base::order::{sort_by_key, sort_by_value};
use crate::scene::reading::{Kind, Round};

/// So many of the commonest radii are given, and so many diameters at most.
const RADII: usize = 3;
const DIAMETERS: usize = 40;
/// The lengths that a leader can have, and the step between them.
const LENGTHS: [f64; 2] = [7.0, 110.0];
const STEP: f64 = 1.5;
/// The part of a leader where another line could be taken for the one that it means.
const UNDER_ARROW: [f64; 2] = [0.1, ARROW];
/// So many places are tried for a size.
const MOST_TRIED: usize = 96;
/// Between the text and its shoulder, and past each end of it.
const GAP: f64 = 1.0;

/// What each of these is worth, in millimetres of leader.
mod cost {
    pub const ON_THE_PART: f64 = 35.0;
    pub const ON_A_HIDDEN_LINE: f64 = 120.0;
    /// A hole is best known end-on, and a shaft from the side.
    pub const FROM_THE_WRONG_SIDE: f64 = 60.0;
    pub const OUTSIDE_A_DETAIL: f64 = 30.0;
    /// Such a leader could be taken for an edge.
    pub const LEVEL: f64 = 25.0;
    /// So many times more, right at the tip.
    pub const UNDER_THE_ARROW: f64 = 8.0;
    /// To cross each kind of `Mark`.
    pub const CROSSING: [f64; 5] = [4.0, 1.0, 0.5, 14.0, f64::INFINITY];
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Hole,
    Boss,
    Fillet,
}

fn size(round: &Round) -> Option<(Sort, String)> {
    let sort = match (round.kind, round.is_whole) {
        (Kind::Cylinder, true) if round.is_hollow => Sort::Hole,
        _ if round.is_minor => return None,
        (Kind::Cylinder, true) => Sort::Boss,
        (Kind::Cylinder | Kind::Torus, _) => {
            return Some((Sort::Fillet, format!("R{}", figure(round.radius))));
        }
        _ => return None,
    };
    Some((sort, format!("Ø{}", figure(2.0 * round.radius))))
}

/// A leader before it has a length.
struct Ray<'a> {
    picture: &'a Picture<'a>,
    tip: Point,
    way: Vec2,
    cost: f64,
}

struct Leader {
    /// Its tip, its knee and the end of its shoulder.
    path: [Point; 3],
    text: Rect,
    cost: f64,
}

impl Ink {
    /// Says how many sizes it had to leave out.
    pub(super) fn callouts(
        &mut self,
        room: &mut Room,
        rounds: &[Round],
        shown: &[Shown],
        pictures: &[Picture],
    ) -> usize {
        self.layer = Layer::Dimension;
        let overall = Vec::from_iter(
            self.labels
                .iter()
                .filter(|it| it.layer == self.layer)
                .map(|it| it.text.clone()),
        );
        let mut sizes = BTreeMap::<_, (usize, Vec<&Shown>)>::new();
        for key in rounds.iter().filter_map(size) {
            sizes.entry(key).or_default().0 += 1;
        }
        // From the side, a cylinder shows its diameter but not its arc.
        let tells = |it: &&Shown| it.is_end_on || it.round.is_whole || it.round.kind == Kind::Torus;
        for (key, it) in shown
            .iter()
            .filter(tells)
            .filter_map(|it| Some((size(it.round)?, it)))
        {
            sizes.entry(key).or_default().1.push(it);
        }
        let mut sizes = Vec::from_iter(sizes);
        sizes.retain(|((sort, _), (_, shown))| match sort {
            Sort::Hole => true,
            Sort::Boss => !shown.is_empty(),
            Sort::Fillet => shown.iter().any(|it| !it.is_hidden()),
        });
        sort_by_key(&mut sizes, |((sort, _), (count, _))| {
            (*sort, Reverse(*count))
        });
        let (diameters, mut missing) = (sizes.partition_point(|it| it.0.0 != Sort::Fillet), 0);
        for (index, ((sort, text), (count, shown))) in
            sizes.into_iter().take(diameters + RADII).enumerate()
        {
            let text = if sort == Sort::Hole && count > 1 {
                format!("{count}×{text}")
            } else {
                text
            };
            if sort == Sort::Boss && overall.contains(&text) {
                continue;
            }
            room.update(self);
            let has_turn = index < DIAMETERS || sort == Sort::Fillet;
            let found = has_turn
                .then(|| self.best(room, &text, self.rays(sort, &shown), pictures))
                .flatten();
            let Some(Leader {
                path, text: place, ..
            }) = found
            else {
                missing += 1;
                continue;
            };
            self.path(&path);
            self.arrow(path[0], (path[0] - path[1]).normalize(), ARROW);
            self.text(&text, place.center(), NORMAL);
        }
        missing
    }

    fn rays<'a>(&self, sort: Sort, shown: &[&Shown<'a>]) -> Vec<Ray<'a>> {
        let mut rays = Vec::new();
        for it in shown {
            let when = |is: bool, cost: f64| if is { cost } else { 0.0 };
            // A straight side tells nothing in a detail, which has lost its axis.
            let is_arc = it.is_end_on || sort == Sort::Fillet;
            let is_wrong = sort != Sort::Fillet && it.is_end_on != (sort == Sort::Hole);
            for &Tip { at, out, is_hidden } in &it.tips {
                // Towards the centre of an arc, from either side for a radius; at a slant to a straight side.
                let ways = match sort {
                    Sort::Fillet => vec![out, -out],
                    _ if it.is_end_on => vec![out],
                    _ => [-0.5, 0.5]
                        .map(|it| (out + out.turn_90() * it).normalize())
                        .into(),
                };
                rays.extend(ways.into_iter().map(|way| Ray {
                    picture: it.picture,
                    tip: at,
                    way,
                    cost: when(is_hidden, cost::ON_A_HIDDEN_LINE)
                        + when(is_wrong, cost::FROM_THE_WRONG_SIDE)
                        + when(it.picture.rim.is_some() != is_arc, cost::OUTSIDE_A_DETAIL)
                        + (1.0 - 2.4 * way.x.abs().min(way.y.abs())).max(0.0) * cost::LEVEL,
                }));
            }
        }
        rays
    }

    fn best(
        &self,
        room: &Room,
        text: &str,
        mut rays: Vec<Ray>,
        pictures: &[Picture],
    ) -> Option<Leader> {
        let (mm, width, mut best) = (self.mm, self.width(text, NORMAL), None::<Leader>);
        let way_out = |Ray {
                           picture, tip, way, ..
                       }: &Ray| {
            let Rect { x0, y0, x1, y1 } = picture.bounds;
            let along = |low: f64, high: f64, at: f64, rate: f64| {
                ((low - at) / rate).max((high - at) / rate)
            };
            along(x0, x1, tip.x, way.x).min(along(y0, y1, tip.y, way.y)) / mm
        };
        sort_by_value(&mut rays, |it| it.cost + way_out(it));
        for ray in rays.iter().take(MOST_TRIED) {
            let (tip, way, mut passed) = (ray.tip, ray.way, UNDER_ARROW[1]);
            let [from, to] = UNDER_ARROW.map(|it| tip + way * it * mm);
            let doubt = |(along, mark): (f64, Mark)| {
                (1.0 + (1.0 - along) * cost::UNDER_THE_ARROW) * cost::CROSSING[mark as usize]
            };
            let mut cost = ray.cost + room.crossed(from, to).map(doubt).sum::<f64>();
            let lengths = (0..).map(|k| LENGTHS[0] + STEP * f64::from(k));
            for length in lengths.take_while(|&it| it < LENGTHS[1]) {
                let [from, knee] =
                    [std::mem::replace(&mut passed, length), length].map(|it| tip + way * it * mm);
                cost += room
                    .crossed(from, knee)
                    .map(|it| cost::CROSSING[it.1 as usize])
                    .sum::<f64>();
                let least = best.as_ref().map_or(f64::INFINITY, |it| it.cost);
                let end = knee + Vec2::new((width + 2.0 * GAP * mm).copysign(way.x), 0.0);
                let whole = Rect::from_points(knee, end - Vec2::new(0.0, (GAP + NORMAL) * mm));
                let strays =
                    |it: &Picture| !std::ptr::eq(it, ray.picture) && it.bounds.overlaps(whole);
                if cost + length >= least || pictures.iter().any(strays) {
                    break;
                }
                let total = cost
                    + length
                    + if ray.picture.bounds.overlaps(whole) {
                        cost::ON_THE_PART
                    } else {
                        0.0
                    };
                if total < least && room.is_free(whole.inset(GAP * mm)) {
                    let text = Rect {
                        y1: whole.y1 - GAP * mm,
                        ..whole
                    };
                    best = Some(Leader {
                        path: [tip, knee, end],
                        text,
                        cost: total,
                    });
                }
            }
        }
        best
    }
}
