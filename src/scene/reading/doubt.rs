//! Doubts a shape that has grown. Without this, splines are chopped into false cylinders and tori.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::fit::{SPARE, misfit, unknowns};
use super::flats::Region;
use super::growth::{EVEN, Growth, SAMPLED, SURE};
use super::shape::{Kind, Shape};
use crate::base::geom::algebra::{eigenvectors, outer};

/// In radians: over less than this, a spline can keep to a circle to the last digit.
const GENTLE: f64 = 0.25;
/// A face bends away from any plane by this many times the noise of its numbers.
const DEEP: f64 = 10.0;

impl Growth {
    /// Whether it is too good to be chance. A face `is_abrupt` if what lies beside it mostly bends otherwise,
    /// and misses it by more than a given height.
    pub(super) fn holds(
        &self,
        region: &Region,
        points: &[DVec3],
        is_abrupt: &dyn Fn(f64) -> bool,
    ) -> bool {
        let (shape, precision) = (&self.shape, region.facets.precision);
        let places = points.iter().map(|&it| shape.place(it));
        let places = Vec::from_iter(places.filter(|it| it.height.abs() <= self.tolerance));
        if places.is_empty() {
            return false;
        }
        let radius = places.iter().map(|it| it.at.x).fold(0.0, f64::max);
        let aside = places.iter().filter(|it| it.at.x > radius / 100.0);
        let (right, up) = shape.axis.any_orthonormal_pair();
        let around = aside.map(|it| it.outward.dot(up).atan2(it.outward.dot(right)));
        let around = Steps::of(around, precision.tolerance / radius);
        let (steps, bend) = match shape.kind {
            Kind::Torus => {
                let over = places.iter().map(|it| it.slope.to_angle());
                (
                    Steps::of(over, precision.tolerance / shape.tube),
                    shape.tube,
                )
            }
            _ => (around, radius),
        };
        let anchors = self.flats.iter().map(|it| region.flat(it.flat).anchor);
        let is_telling = match shape.kind {
            Kind::Sphere => {
                self.has_inner_vertices(region) && latitudes(points, shape, self.lean).count > 3
            }
            Kind::Torus => {
                shape.radius.abs() > shape.tube / 100.0
                    && steps.are_telling()
                    && 2.0 * steps.widest < steps.turn
                    && around.count >= 3
                    && (steps.count > 5
                        || anchors
                            .take(SAMPLED)
                            .all(|it| region.facets.has_own_normals(shape, it)))
            }
            _ => {
                steps.are_telling()
                    && (steps.are_even || points.len() >= unknowns(shape.kind) + SPARE)
            }
        };
        let turn = match shape.kind {
            Kind::Sphere => places
                .iter()
                .map(|it| shape.normal(it).distance(shape.normal(&places[0])))
                .fold(0.0, f64::max),
            Kind::Torus => steps.turn,
            _ => steps.turn * shape.slope.x.abs(),
        };
        let is_deep = bend.max(shape.tube) * turn * turn / 8.0 > DEEP * precision.noise;
        let (rounded, solved) = (precision.noise / 2.0, SURE * precision.tolerance);
        // A whole ring, or even steps, are what no spline has.
        let is_ring = around.turn > 1.5 * PI && shape.kind.is_ruled();
        let is_regular = is_ring || steps.are_even && steps.count > 4 && shape.kind.is_ruled();
        let ends_abruptly = is_abrupt(0.0);
        let allowed = match ends_abruptly {
            _ if precision.is_coarse(region.facets.size) && !(is_ring && ends_abruptly) => {
                return false;
            }
            true if turn < GENTLE && !is_ring => rounded * if is_regular { 2.0 } else { 1.0 },
            // With no normals to fall back on, a bore or a fillet may have one rim on a roughly solved curve.
            true if shape.kind == Kind::Cylinder
                && turn > 2.0 * GENTLE
                && region.facets.geometry.normals.is_empty()
                && is_abrupt(bend * self.lean * self.lean / 2.0) =>
            {
                precision.tolerance / 2.0
            }
            true if is_regular => precision.tolerance / 4.0,
            true => rounded.max(solved),
            false if !shape.kind.is_ruled() || turn < GENTLE || steps.count < 8 && !is_ring => {
                return false;
            }
            false if is_ring => rounded,
            false => rounded.max(solved / 4.0).min(solved),
        };
        is_telling && is_deep && misfit(shape, points) <= allowed
    }

    /// Whether a round profile fits too loosely to hold, however far it grows.
    pub(super) fn is_hopeless(&self, region: &Region, points: &[DVec3]) -> bool {
        let precision = region.facets.precision;
        !self.shape.kind.is_ruled()
            && misfit(&self.shape, points) > precision.noise.max(2.0 * SURE * precision.tolerance)
    }

    /// Any two rings about one axis lie on a sphere, and a strip between them has none.
    fn has_inner_vertices(&self, region: &Region) -> bool {
        let flats = || self.flats.iter().take(64).map(|it| it.flat);
        let least = flats().map(|it| region.flat(it).area).fold(0.0, f32::max) / 16.0;
        let members = flats()
            .filter(|&it| region.flat(it).area > least)
            .flat_map(|it| region.members(it));
        let faces = region.facets.surface.faces();
        let mut vertices = Vec::from_iter(members.flat_map(|&it| faces[it as usize].vertices));
        let facets = vertices.len() / 3;
        vertices.sort_unstable();
        vertices.dedup();
        vertices.len() < facets + usize::from(facets < 16)
    }
}

/// The rulings or the rings of a face, by their angles.
#[derive(Clone, Copy)]
struct Steps {
    count: usize,
    turn: f64,
    widest: f64,
    are_even: bool,
}

impl Steps {
    fn of(angles: impl Iterator<Item = f64>, slack: f64) -> Self {
        let mut angles = Vec::from_iter(angles.map(|it| (it + TAU).to_bits()));
        angles.sort_unstable();
        let wrapped = angles.first().map(|&it| f64::from_bits(it) + TAU);
        let ahead = angles
            .iter()
            .skip(1)
            .map(|&it| f64::from_bits(it))
            .chain(wrapped);
        let gaps = ahead
            .zip(&angles)
            .map(|(to, &from)| to - f64::from_bits(from));
        let mut gaps = Vec::from_iter(gaps.filter(|&it| it > slack).map(f64::to_bits));
        gaps.sort_unstable();
        let gap = |k: usize| gaps.get(k).map_or(TAU, |&it| f64::from_bits(it));
        let count = gaps.len();
        Self {
            count,
            // The widest gap is what lies outside the face.
            turn: TAU - gap(count.wrapping_sub(1)),
            widest: gap(count.wrapping_sub(2)),
            are_even: gap(count.wrapping_sub(2)) < gap(0) * (1.0 + EVEN) + slack,
        }
    }

    /// Any three lie on a circle, and four or five do by mere symmetry.
    fn are_telling(&self) -> bool {
        self.count > 5 || self.count > 3 && self.are_even
    }
}

/// Those of a sphere's points, about the axis of the zone that they lie in. Three rings of a turned form
/// lie on a sphere now and then.
fn latitudes(points: &[DVec3], sphere: &Shape, lean: f64) -> Steps {
    let middle = points.iter().sum::<DVec3>() / points.len() as f64;
    let axis = eigenvectors(
        points
            .iter()
            .map(|&it| outer(it - middle, it - middle))
            .sum(),
    )[0];
    Steps::of(
        points
            .iter()
            .map(|&it| (it - sphere.origin).dot(axis) / sphere.tube),
        lean / 8.0,
    )
}
