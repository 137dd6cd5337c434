//! Evenly spaced lines along a field of directions (Jobard and Lefer, 1997).

use std::collections::VecDeque;

use kurbo::{Rect, Vec2};

use super::course::Course;
use crate::base::geom::{Buckets, Point, polyline};
use crate::base::parallel;

/// In spacings: a step, how near a line may come to another, and how near it may start.
const STEP: f64 = 0.4;
const NEAREST: f64 = 0.55;
const START: f64 = 0.92;
/// In spacings: between the places where a first line is tried.
const SEEDS: f64 = 0.7;
/// In spacings: the shortest line, unless it runs from edge to edge.
const SHORTEST: f64 = 2.5;
/// The cosine of the sharpest turn in one step, and of the sharpest next to an edge, where the
/// samples may see the wrong face.
const SHARPEST: [f64; 2] = [0.93, 0.9985];
/// So many of a line's own last points are not in its way.
const RECENT: usize = 6;

/// Where lines may go.
pub(super) struct Ground<'g> {
    pub frame: Rect,
    /// The part of it in which a line may start.
    pub bounds: Rect,
    pub spacing: f64,
    pub edges: &'g Edges,
    /// Of unit length and either sign; nothing where there are to be no lines.
    pub way: &'g dyn Fn(Point) -> Option<Vec2>,
}

/// The lines that no stroke crosses.
pub(super) struct Edges {
    pieces: Buckets<[Point; 2]>,
    /// The longest piece.
    side: f64,
}

impl Edges {
    pub fn new(edges: &[[Point; 2]], frame: Rect, spacing: f64) -> Self {
        let (side, mut pieces) = (1.1 * spacing, Buckets::new(frame, 1.1 * spacing));
        for edge in edges {
            let points = || polyline::walk(edge, false, side);
            points()
                .zip(points().skip(1))
                .for_each(|(a, b)| pieces.add(a.midpoint(b), [a, b]));
        }
        Self { pieces, side }
    }

    /// The share of a step that comes before the first edge, and whether any edge is near.
    fn meet(&self, from: Point, step: Vec2) -> (Option<f64>, bool) {
        let (mut first, mut is_near) = (None::<f64>, false);
        self.pieces
            .each_near(from + step / 2.0, self.side, |&[a, b]| {
                let (across, offset) = (step.cross(b - a), a - from);
                let (own, theirs) = (offset.cross(b - a) / across, offset.cross(step) / across);
                is_near |= offset.cross(b - a).powi(2) < 2.0 * step.hypot2() * (b - a).hypot2();
                if (0.0..=1.0).contains(&own) && (-1e-6..=1.0 + 1e-6).contains(&theirs) {
                    first = Some(first.map_or(own, |first| first.min(own)));
                }
            });
        (first, is_near)
    }
}

struct Plate<'g> {
    ground: &'g Ground<'g>,
    /// Each with the way that its line runs there.
    laid: Buckets<(Point, Vec2)>,
}

pub(super) fn trace(ground: &Ground) -> Vec<Course> {
    let spacing = ground.spacing;
    let mut plate = Plate {
        ground,
        laid: Buckets::new(ground.frame, spacing),
    };
    let (mut courses, mut todo) = (Vec::<Course>::new(), VecDeque::new());
    let (Rect { x0, y0, x1, y1 }, step) = (ground.bounds, SEEDS * spacing);
    let steps = |from: f64, to: f64| {
        ((from / step) as i32..(to / step) as i32).map(move |k| (f64::from(k) + 0.5) * step)
    };
    for seed in steps(y0, y1).flat_map(|y| steps(x0, x1).map(move |x| Point::new(x, y))) {
        // Most are crowded whichever way a line would run, which is sooner known than that way.
        if !plate.is_crowded(seed, Vec2::ZERO, START) {
            todo.extend(plate.lay(seed, Vec2::new(1.0, 0.1), 0));
        }
        // Each line starts its neighbours, which are numbered on from it.
        while let Some(course) = todo.pop_front() {
            for pair in course.points.windows(2).step_by(2) {
                let heading = (pair[1] - pair[0]).normalize();
                for side in [-1, 1] {
                    let aside = heading.turn_90() * spacing * side as f64;
                    let seed = pair[0] + aside;
                    let is_beside = |from| ground.edges.meet(from, aside / 2.0).0.is_none();
                    if !plate.is_crowded(seed, heading, START)
                        && is_beside(pair[0])
                        && is_beside(seed - aside / 2.0)
                    {
                        todo.extend(plate.lay(seed, heading, course.number + side));
                    }
                }
            }
            courses.push(course);
        }
    }
    let laid = &plate.laid;
    parallel::each(&mut courses, |it| {
        it.rooms = rooms(&it.points, laid, spacing)
    });
    courses
}

/// Lines spread and close up between the places where one starts or ends. Inked in proportion, they
/// still give an even tone.
fn rooms(points: &[Point], laid: &Buckets<(Point, Vec2)>, spacing: f64) -> Vec<f32> {
    /// The gaps are measured at every so many points, and never count as wider than this.
    const EVERY: usize = 5;
    const WIDEST: f64 = 1.7;
    let room = |at: usize| {
        let (point, from) = (points[at], at.min(points.len() - 2));
        let heading = (points[from + 1] - points[from]).normalize();
        let gap = |aside: Vec2| {
            let mut least = None::<f64>;
            laid.each_near(point + aside * spacing, (WIDEST - 1.0) * spacing, |it| {
                let (along, gap) = ((it.0 - point).dot(heading), (it.0 - point).dot(aside));
                if along.abs() < STEP * spacing && gap > NEAREST / 2.0 * spacing {
                    least = Some(least.map_or(gap, |it| it.min(gap)));
                }
            });
            least.map_or(1.0, |gap| (gap / spacing).min(WIDEST))
        };
        ((gap(heading.turn_90()) + gap(-heading.turn_90())) / 2.0) as f32
    };
    let knots: Vec<f32> = (0..points.len() + EVERY)
        .step_by(EVERY)
        .map(|at| room(at.min(points.len() - 1)))
        .collect();
    let between = |at: usize| {
        let [a, b] = [
            knots[at / EVERY],
            knots[(at / EVERY + 1).min(knots.len() - 1)],
        ];
        a + (b - a) * (at % EVERY) as f32 / EVERY as f32
    };
    (0..points.len()).map(between).collect()
}

impl Plate<'_> {
    /// Lines beyond an edge are not in the way, unless they run the same way as the `heading`.
    fn is_crowded(&self, point: Point, heading: Vec2, room: f64) -> bool {
        let room = room * self.ground.spacing;
        let crowds = |&(other, way): &(Point, Vec2)| {
            let is_parted = || self.ground.edges.meet(point, other - point).0.is_some();
            point.distance_squared(other) < room * room
                && (way.dot(heading).abs() > SHARPEST[0] || !is_parted())
        };
        // Most places that are tried for a start lie on a line.
        self.laid.any_near(point, 0.0, crowds) || self.laid.any_near(point, room, crowds)
    }

    fn lay(&mut self, seed: Point, heading: Vec2, number: i64) -> Option<Course> {
        let way = Some(seed)
            .filter(|&it| self.ground.frame.contains(it))
            .and_then(self.ground.way)?;
        let heading = way * way.dot(heading).signum();
        let step = heading * 0.25 * self.ground.spacing;
        if self.is_crowded(seed, heading, START) || self.ground.edges.meet(seed, step).1 {
            return None;
        }
        let mut points = vec![seed];
        let behind = self.extend(&mut points, -heading);
        points.reverse();
        let ahead = self.extend(&mut points, heading);
        let steps = (points.len() - 1) as f64 * STEP;
        if steps < if behind && ahead { STEP } else { SHORTEST } {
            return None;
        }
        for [a, b] in polyline::sides(&points, false) {
            let middle = a.midpoint(b);
            self.laid.add(middle, (middle, (b - a).normalize()));
        }
        Some(Course {
            points,
            number,
            rooms: Vec::new(),
        })
    }

    /// Carries a line on from its last point, and says whether it ends at an edge.
    fn extend(&self, points: &mut Vec<Point>, mut heading: Vec2) -> bool {
        let (ground, mut at) = (self.ground, points[points.len() - 1]);
        let (step, room) = (STEP * ground.spacing, (NEAREST * ground.spacing).powi(2));
        let (mut turned, mut blind) = (0.0_f64, 0);
        // It cannot cross the frame more often than this without meeting itself.
        for k in 0..(8.0 * ground.frame.size().max_side() / step) as usize {
            let is_near = ground.edges.meet(at, heading * step).1;
            // In the open, two steps take one way.
            let way = match is_near || k % 2 == 0 {
                true => {
                    (ground.way)(at + heading * step / 2.0).map(|it| it * it.dot(heading).signum())
                }
                false => Some(heading),
            };
            match way.filter(|way| way.dot(heading) > SHARPEST[usize::from(is_near && blind == 0)])
            {
                Some(way) => (turned, heading, blind) = (turned + heading.cross(way), way, 0),
                None if is_near && blind < 2 => blind += 1,
                None => return false,
            }
            let next = at + heading * step;
            if let Some(share) = is_near
                .then(|| ground.edges.meet(at, heading * step).0)
                .flatten()
            {
                points.extend(Some(at.lerp(next, share)).filter(|_| share > 1e-3));
                return true;
            }
            let earlier = points.iter().rev().skip(RECENT);
            let is_coiled =
                turned.abs() > 2.0 && { earlier }.any(|it| it.distance_squared(next) < room);
            if is_coiled || self.is_crowded(next, heading, NEAREST) {
                return false;
            }
            points.push(next);
            if !ground.frame.contains(next) {
                return true;
            }
            at = next;
        }
        false
    }
}
