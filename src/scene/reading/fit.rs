//! Fits a shape to the vertices of a few facets: a first guess by linear algebra, and then
//! Levenberg–Marquardt.

use glam::{DMat3, DVec2, DVec3};

use super::shape::{Kind, Shape};
use crate::base::geom::algebra::{Squares, eigenvectors, outer};
use crate::base::geom::triangle;

/// So many points beyond its unknowns do not fit a shape by chance.
pub(super) const SPARE: usize = 6;
const MOST_STEPS: usize = 16;
/// No damping but against unknowns that the points leave open.
const LIGHT: f64 = 1e-12;
/// A fit is given up if a step could leave no less than this share of its squares, and so many times what it may.
const HOPELESS: (f64, f64) = (0.05, 30.0);

/// A value for each unknown of the freest shape.
type Row = [f64; 7];

/// What a fit starts from.
#[derive(Default)]
pub(super) struct Sample {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[DVec3; 3]>,
    /// The directions of the edges along the two sides of a strip.
    pub rims: Vec<DVec3>,
}

impl Sample {
    /// One that passes within `close` of all the points. `noise` is as near as is worth trying for.
    pub fn fit(&self, kind: Kind, close: f64, noise: f64) -> Option<Shape> {
        let middle = self.points.iter().sum::<DVec3>() / self.points.len() as f64;
        let fit = |(origin, axis): (Option<DVec3>, DVec3)| {
            let origin = origin.unwrap_or_else(|| self.centre(kind, middle, axis));
            let shape = self.profile(kind, origin, axis, middle);
            let shape = refine(shape, &self.points, noise, Aim::Within(close));
            let is_close = |&point: &DVec3| shape.height(point).abs() <= close;
            self.points.iter().all(is_close).then_some(shape)
        };
        let square_to = |ways: &mut dyn Iterator<Item = DVec3>| {
            fit((None, eigenvectors(ways.map(|it| outer(it, it)).sum())[0]))
        };
        let first = triangle::normal(self.triangles[0]);
        let normals = || {
            let each = self
                .triangles
                .iter()
                .map(|&it| triangle::normal(it).normalize_or_zero());
            each.map(move |normal| normal * normal.dot(first).signum())
        };
        let by_rims =
            || (self.rims.len() > 2).then(|| square_to(&mut self.rims.iter().copied()))?;
        match kind {
            Kind::Plane => None,
            Kind::Cylinder => square_to(&mut normals()).or_else(by_rims),
            Kind::Cone => {
                let mean = normals().sum::<DVec3>() / self.triangles.len() as f64;
                by_rims().or_else(|| square_to(&mut normals().map(|it| it - mean)))
            }
            Kind::Sphere => fit((Some(self.centre_of_ball(middle)), first.normalize_or_zero())),
            Kind::Torus => self
                .axes(middle)
                .into_iter()
                .find_map(|(at, way)| fit((Some(at), way))),
        }
    }

    /// About where an axis in this direction passes, if the profile is a line.
    fn centre(&self, kind: Kind, middle: DVec3, axis: DVec3) -> DVec3 {
        let (right, up) = axis.any_orthonormal_pair();
        let mut squares = Squares::new();
        for point in &self.points {
            let [x, y, z] = [right, up, axis].map(|way| way.dot(*point - middle));
            squares.add(
                [x, y, 1.0, z * f64::from(kind == Kind::Cone)],
                (x * x + y * y) / 2.0,
                1.0,
            );
        }
        let [x, y, ..] = squares.solve(LIGHT);
        middle + right * x + up * y
    }

    fn centre_of_ball(&self, middle: DVec3) -> DVec3 {
        let mut squares = Squares::new();
        for at in self.points.iter().map(|&point| point - middle) {
            squares.add([at.x, at.y, at.z, 1.0], at.length_squared() / 2.0, 1.0);
        }
        middle + DVec3::from_slice(&squares.solve(LIGHT))
    }

    /// The two lines that come nearest to meeting all normals (Pottmann and Randrup, 1998). That
    /// through a facet's circumcentre meets the axis exactly, if one of its sides lies on a ring.
    fn axes(&self, middle: DVec3) -> [(DVec3, DVec3); 2] {
        let [mut ways, mut moments, mut mixed] = [DMat3::ZERO; 3];
        for &[a, b, c] in &self.triangles {
            let (u, v) = (b - a, c - a);
            let normal = u.cross(v);
            let pull = (v * u.length_squared() - u * v.length_squared()).cross(normal);
            let offset = pull / (2.0 * normal.length_squared());
            // A flat sliver has its circumcentre far away, and tells little.
            let weight = (triangle::longest([a, b, c]) / offset.length_squared()).min(1.0);
            let way = normal.normalize() * weight;
            let moment = (a - middle + offset).cross(way);
            ways += outer(way, way);
            moments += outer(moment, moment);
            mixed += outer(way, moment);
        }
        let to_moment = -(ways + DMat3::IDENTITY * LIGHT).inverse() * mixed;
        let [first, second, _] = eigenvectors(moments + mixed.transpose() * to_moment);
        // Few normals leave a pencil of solutions, of which two are lines.
        let pitch = |a: DVec3, b: DVec3| a.dot(to_moment * b);
        let (a, b, c) = (
            pitch(second, second),
            (pitch(first, second) + pitch(second, first)) / 2.0,
            pitch(first, first),
        );
        let root = -b - (b * b - a * c).max(0.0).sqrt().copysign(b);
        [first * root + second * c, first * a + second * root]
            .map(DVec3::normalize)
            .map(|axis| (middle + axis.cross(to_moment * axis), axis))
    }

    /// The best profile about a given axis.
    fn profile(&self, kind: Kind, origin: DVec3, axis: DVec3, middle: DVec3) -> Shape {
        let mut shape = Shape::plane(origin, axis);
        let places = || self.points.iter().map(move |&point| shape.place(point).at);
        let mean = places().sum::<DVec2>() / self.points.len() as f64;
        let (mut anchor, mut tube, mut slope) = (mean, 0.0, DVec2::X);
        match kind {
            Kind::Plane | Kind::Cylinder => {}
            Kind::Cone => {
                // At twice their angles, opposite directions add up.
                let doubled: DVec2 = places().map(|at| (at - mean).rotate(at - mean)).sum();
                slope = DVec2::from_angle(doubled.to_angle() / 2.0).perp();
                slope *= slope.x.signum();
            }
            Kind::Sphere => (anchor, tube) = (DVec2::ZERO, origin.distance(middle)),
            Kind::Torus => {
                let mut squares = Squares::new();
                for at in places().map(|at| at - mean) {
                    squares.add([at.x, at.y, 1.0], at.length_squared() / 2.0, 1.0);
                }
                let [x, y, rest] = squares.solve(LIGHT);
                (anchor, tube) = (mean + DVec2::new(x, y), (x * x + y * y + 2.0 * rest).sqrt());
            }
        }
        shape.origin += axis * anchor.y;
        (shape.kind, shape.radius, shape.tube, shape.slope) = (kind, anchor.x, tube, slope);
        shape
    }
}

/// The distance from a shape within which half of some points lie, and a few more than any would.
pub(super) fn misfit(shape: &Shape, points: &[DVec3]) -> f64 {
    let heights = points.iter().map(|&it| shape.height(it).abs().to_bits());
    let rank = ((points.len() + unknowns(shape.kind)) / 2)
        .max(unknowns(shape.kind) + SPARE)
        .min(points.len() - 1);
    f64::from_bits(*Vec::from_iter(heights).select_nth_unstable(rank).1)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// To pass within this distance of all the points. It is given up once that is out of reach.
    Within(f64),
    All,
    /// Points that lie far off count for little.
    Most,
}

/// Brings a shape nearer to the points.
pub(super) fn refine(shape: Shape, points: &[DVec3], noise: f64, aim: Aim) -> Shape {
    match unknowns(shape.kind) {
        4 => descend::<4>(shape, points, noise, aim),
        5 => descend::<5>(shape, points, noise, aim),
        6 => descend::<6>(shape, points, noise, aim),
        _ => descend::<7>(shape, points, noise, aim),
    }
}

fn descend<const N: usize>(mut shape: Shape, points: &[DVec3], noise: f64, aim: Aim) -> Shape {
    let (mut damping, mut stalls, count) = (LIGHT, 0, points.len() as f64);
    for _ in 0..MOST_STEPS {
        let per_scale = (aim == Aim::Most).then(|| noise.max(2.0 * misfit(&shape, points)).recip());
        let weight = |height: f64| per_scale.map_or(1.0, |it| 1.0 / (1.0 + (height * it).powi(2)));
        let (frame, mut squares, mut before) =
            (shape.axis.any_orthonormal_pair(), Squares::<N>::new(), 0.0);
        for &point in points {
            let (row, height) = slopes(&shape, frame, point);
            squares.add(
                std::array::from_fn(|k| row[k]),
                height,
                weight(height).powi(2),
            );
            before += height * height * weight(height);
        }
        if before.is_nan() || before <= (noise / 4.0).powi(2) * count {
            break;
        }
        let mut better = None;
        for _ in 0..3 {
            let by = squares.solve(damping);
            // What would be left if the shape answered the unknowns in proportion.
            let left = before - squares.gain(&by);
            if let Aim::Within(close) = aim
                && damping < 10.0 * LIGHT
                && left > HOPELESS.0 * before
                && left > HOPELESS.1 * close * close * count
            {
                return shape;
            }
            let tried = moved(
                &shape,
                frame,
                std::array::from_fn(|k| if k < N { by[k] } else { 0.0 }),
            );
            let after: f64 = points
                .iter()
                .map(|&it| tried.height(it))
                .map(|it| it * it * weight(it))
                .sum();
            if after < before {
                (damping, better) = (damping / 30.0 + LIGHT, Some((tried, after)));
                break;
            }
            damping = damping * 300.0 + 1e-7;
        }
        let Some((tried, after)) = better else { break };
        shape = tried;
        stalls += usize::from(after > 0.6 * before);
        if stalls > 1 || after > 0.97 * before {
            break;
        }
    }
    shape
}

pub(super) fn unknowns(kind: Kind) -> usize {
    match kind {
        Kind::Plane | Kind::Sphere => 4,
        Kind::Cylinder => 5,
        Kind::Cone => 6,
        Kind::Torus => 7,
    }
}

/// How fast each unknown of [`moved`] brings the shape up to a point, and the point's height.
#[inline(always)]
fn slopes(shape: &Shape, (right, up): (DVec3, DVec3), point: DVec3) -> (Row, f64) {
    let place = shape.place(point);
    let (normal, slope) = (shape.normal(&place), place.slope);
    let (x, y) = (right.dot(normal), up.dot(normal));
    let moment = (point - shape.origin).cross(normal);
    let (pitch, yaw) = (right.dot(moment), up.dot(moment));
    let flare = -slope.perp().dot(place.at - DVec2::X * shape.radius);
    let row = match shape.kind {
        Kind::Plane | Kind::Sphere => [x, y, slope.y, 1.0, 0.0, 0.0, 0.0],
        Kind::Cylinder | Kind::Cone => [x, y, pitch, yaw, 1.0, flare, 0.0],
        Kind::Torus => [x, y, pitch, yaw, slope.x, slope.y, 1.0],
    };
    (row, place.height)
}

fn moved(shape: &Shape, (right, up): (DVec3, DVec3), by: Row) -> Shape {
    let mut new = *shape;
    new.origin += right * by[0] + up * by[1];
    if shape.kind == Kind::Sphere {
        new.origin += shape.axis * by[2];
        new.tube += by[3];
        return new;
    }
    new.axis = (shape.axis + (right * by[2] + up * by[3]).cross(shape.axis)).normalize();
    if shape.kind == Kind::Torus {
        new.origin += shape.axis * by[5];
        (new.radius, new.tube) = (new.radius + by[4], new.tube + by[6]);
    } else {
        new.radius += by[4] * shape.slope.x;
        new.origin += shape.axis * (by[4] * shape.slope.y);
        new.slope = (shape.slope + shape.slope.perp() * by[5]).normalize();
    }
    new
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(512))]

        #[test]
        fn a_fit_that_would_arrive_is_not_given_up(
            kind in prop::sample::select(&[Kind::Cylinder, Kind::Cone, Kind::Sphere, Kind::Torus][..]),
            places in prop::collection::vec((0.0..1.5_f64, 0.0..1.5_f64, -1.0..1.0_f64), 15..30),
            error in prop::array::uniform7(-0.05..0.05_f64),
        ) {
            let (noise, close, is_ruled) = (1e-7, 1e-5, kind.is_ruled());
            let shape = Shape {
                kind,
                radius: if kind == Kind::Sphere { 0.0 } else { 2.0 },
                tube: if is_ruled { 0.0 } else { 0.7 },
                slope: DVec2::from_angle(if kind == Kind::Cone { 0.5 } else { 0.0 }),
                ..Shape::plane(DVec3::ZERO, DVec3::Z)
            };
            let point = |&(round, over, off): &(f64, f64, f64)| {
                let profile = if is_ruled { shape.slope.perp() * over } else { DVec2::from_angle(over) * shape.tube };
                (DVec2::from_angle(round) * (shape.radius + profile.x + off * noise)).extend(profile.y)
            };
            let (points, mut error) = (Vec::from_iter(places.iter().map(point)), error);
            error[unknowns(kind)..].fill(0.0);
            let guess = moved(&shape, (DVec3::X, DVec3::Y), error);
            let [patient, hasty] = [Aim::All, Aim::Within(close)].map(|aim| {
                let found = refine(guess, &points, noise, aim);
                points.iter().all(|&it| found.height(it).abs() <= close)
            });
            prop_assume!(patient);
            prop_assert!(hasty);
        }
    }
}
