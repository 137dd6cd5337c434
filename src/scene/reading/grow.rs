//! Grows a shape over the flats that lie on it, and doubts what comes of that.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::fit::{SPARE, misfit, refine, unknowns};
use super::flats::{NONE, Piece, Region};
use super::shape::{Kind, Shape};
use crate::base::geom::algebra::{eigenvectors, outer};
use crate::base::order::{rank, sort_by_value};
use crate::scene::surface::Edge;

/// The cosine (35°) of the most that a facet leans from its shape: a rod has six sides or more.
const STEEPEST: f64 = 0.82;
/// The cosine (80°) of the most that a facet reaches round the axis. A lid reaches all the way.
const WIDEST: f64 = 0.17;
/// A flat that leans this many times as much as most is milled onto the shape, as on a D-shaft.
const MILLED: f64 = 2.2;
/// The steps of one tessellation differ by less than this share.
const EVEN: f64 = 0.02;
/// A true shape fits within this share of the tolerance. One that only resembles a spline fills it.
const SURE: f64 = 0.02;
/// In radians: over less than this, a spline can keep to a circle to the last digit.
const GENTLE: f64 = 0.25;
/// A face bends away from any plane by this many times the noise of its numbers.
const DEEP: f64 = 10.0;
/// A vertex is on a shape within this many times the distance of most.
const ROOM: f64 = 8.0;
/// The most flats whose vertices one fit takes.
const SAMPLED: usize = 24;

/// How a flat lies on a shape.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    flat: u32,
    /// The greatest distance of a vertex, and the least cosine between their normals there.
    misfit: f32,
    cosine: f64,
}

pub(super) struct Growth {
    shape: Shape,
    tolerance: f64,
    pub flats: Vec<Seat>,
    fringe: Vec<u32>,
    /// That of most of its area, in radians.
    lean: f64,
    pub is_true: bool,
}

/// Why a flat is no part of a shape: the height of a vertex that is off it.
type Miss = f64;

/// The shape was fitted to these `points`.
pub(super) fn grow(region: &mut Region, shape: Shape, points: &[DVec3], seed: u32) -> Growth {
    let (facets, precision) = (region.facets, region.facets.precision);
    // No wider than it needs, or it would run on into the fine facets of a fillet.
    let tolerance = |shape: &Shape, points: &[DVec3]| {
        (ROOM * misfit(shape, points).max(precision.noise)).min(precision.tolerance)
    };
    let mut growth = Growth {
        tolerance: tolerance(&shape, points),
        shape,
        flats: Vec::new(),
        fringe: Vec::new(),
        lean: 0.0,
        is_true: false,
    };
    // Each flat comes with the side that leads to it.
    let mut next = vec![(Edge::new(region.flat(seed).anchor, 0), seed)];
    let (mut missed, mut rim, mut points, mut fitted) = (Vec::new(), Vec::new(), Vec::new(), 0);
    region.start_search();
    region.visit(seed);
    loop {
        // Breadth first, so that the shape is known well wherever it is carried on.
        let (mut done, enough) = (0, 8 * fitted.max(8));
        while growth.flats.len() < enough
            && let Some(&(side, flat)) = next.get(done)
        {
            done += 1;
            match growth.seat(region, flat) {
                Ok(seat) => {
                    growth.flats.push(seat);
                    rim.clear();
                    region.rim(flat, &mut rim);
                    next.extend(rim.iter().filter(|it| region.visit(it.1)));
                }
                Err(miss) => missed.push((side, flat, miss)),
            }
        }
        next.drain(..done);
        if growth.flats.len() <= fitted + fitted / 8 {
            break;
        }
        (points, fitted) = (growth.points(region), growth.flats.len());
        growth.shape = refine(growth.shape, &points, precision.noise, true);
        growth.tolerance = tolerance(&growth.shape, &points);
        next.extend(missed.drain(..).map(|it| (it.0, it.1)));
    }
    if growth.flats.len() >= 3 {
        growth.trim(region);
        let is_cut = |it: &(Edge, u32, Miss)| it.2 < 0.0 && growth.is_remnant(region, it.1);
        let fringe = missed
            .iter()
            .filter(|it| it.2.abs() <= precision.tolerance || is_cut(it));
        let fringe = Vec::from_iter(fringe.map(|it| it.1));
        missed.retain(|it| !is_cut(it));
        // The longest say most.
        sort_by_value(&mut missed, |it| -facets.length(it.0));
        let is_abrupt = |least: f64| {
            let lead = |&(side, _, miss): &(Edge, u32, Miss)| {
                let jumps = miss.abs() > least.max(3.0 * growth.tolerance)
                    && facets.jumps(&growth.shape, None, facets.surface.next(side));
                facets.length(side) * if jumps { 1.0 } else { -1.0 }
            };
            missed.iter().take(SAMPLED).map(lead).sum::<f64>() >= 0.0
        };
        growth.is_true = growth.holds(region, &points, &is_abrupt);
        growth.fringe = fringe;
    }
    growth
}

/// Gives a piece the flats that stray vertices or a cut kept out of it, and that no other has claimed.
pub(super) fn take_fringe(region: &mut Region, number: u32) {
    let piece = &mut region.pieces[number as usize];
    let (mut next, mut rim) = (std::mem::take(&mut piece.fringe), Vec::new());
    let tolerance = region.facets.precision.tolerance;
    let growth = Growth {
        shape: piece.shape,
        tolerance,
        flats: Vec::new(),
        fringe: Vec::new(),
        lean: piece.lean,
        is_true: true,
    };
    while let Some(flat) = next.pop() {
        if region.flat(flat).piece == NONE
            && (growth.seat(region, flat).is_ok() || growth.is_remnant(region, flat))
        {
            region.flats[flat as usize].piece = number;
            region.pieces[number as usize].flats.push(flat);
            region.rim(flat, &mut rim);
            next.extend(rim.drain(..).map(|it| it.1));
        }
    }
}

impl Growth {
    fn seat(&self, region: &Region, flat: u32) -> Result<Seat, Miss> {
        let (facets, shape) = (region.facets, &self.shape);
        let (tolerance, normal) = (self.tolerance, region.normal(flat));
        let (mut misfit, mut cosine, mut first) = (0.0_f64, 1.0_f64, DVec3::ZERO);
        let (members, mut last) = (region.members(flat), [NONE; 3]);
        // How far the vertices that are not on the shape miss it, and how many are on it.
        let (mut miss, mut on) = (0.0_f64, 0);
        for &facet in members {
            let vertices = facets.surface.faces()[facet as usize].vertices;
            for (_, corner) in vertices
                .iter()
                .zip(facets.corners(facet))
                .filter(|it| !last.contains(it.0))
            {
                let place = shape.place(corner);
                if place.height.abs() > tolerance {
                    miss = miss.min(place.height);
                    if place.height > 0.0 || !shape.kind.is_ruled() || members.len() < 2 {
                        return Err(place.height);
                    }
                    continue;
                }
                (misfit, on) = (misfit.max(place.height.abs()), on + 1);
                if !shape.is_tip(&place, facets.precision.tolerance) {
                    cosine = cosine.min(shape.normal(&place).dot(normal).abs());
                }
                if place.at.x > 4.0 * facets.precision.tolerance && shape.kind != Kind::Sphere {
                    first = if first == DVec3::ZERO {
                        place.outward
                    } else {
                        first
                    };
                    cosine = if first.dot(place.outward) < WIDEST {
                        0.0
                    } else {
                        cosine
                    };
                }
                if cosine < STEEPEST {
                    return Err(Miss::INFINITY);
                }
            }
            last = vertices;
        }
        // A program that cuts polyhedra leaves vertices inside the shape, on facets like the rest.
        let is_like = |other: &Seat| {
            let slack: f32 = [flat, other.flat]
                .iter()
                .map(|&it| facets.slack(region.flat(it).anchor))
                .sum();
            (cosine.acos() - other.cosine.acos()).abs()
                < EVEN / 2.0 * cosine.acos() + f64::from(slack)
        };
        if miss < 0.0
            && (on < 2
                || !self
                    .flats
                    .first()
                    .map_or(on > 3 && members.len() > 2, is_like))
        {
            return Err(miss);
        }
        let misfit = if miss < 0.0 { tolerance } else { misfit } as f32;
        Ok(Seat {
            flat,
            misfit,
            cosine,
        })
    }

    /// Whether a flat is what a cut has left of a facet, in a file with no normals to tell its edges.
    fn is_remnant(&self, region: &Region, flat: u32) -> bool {
        let (facets, shape, normal) = (region.facets, &self.shape, region.normal(flat));
        let mut corners = region
            .members(flat)
            .iter()
            .flat_map(|&it| facets.corners(it));
        let is_cut = |side: Edge| {
            !region.ground.soft.has(side)
                || f64::from(facets.dihedral(side).abs()) > 4.0 * self.lean
        };
        let (lean, slack) = (1.25 * self.lean, 2.0 * facets.precision.noise);
        facets.geometry.normals.is_empty()
            && !shape.kind.is_ruled()
            && region
                .members(flat)
                .iter()
                .flat_map(|&it| Edge::all(it))
                .take(48)
                .any(is_cut)
            && corners.all(|corner| {
                let place = shape.place(corner);
                (-shape.tube * lean * lean / 2.0 - slack..=slack).contains(&place.height)
                    && shape.normal(&place).cross(normal).length() <= lean
            })
    }

    /// Some of its vertices, from all over it.
    fn points(&self, region: &Region) -> Vec<DVec3> {
        let (facets, mut vertices, mut points) = (region.facets, Vec::new(), Vec::new());
        for seat in self.flats.iter().step_by((self.flats.len() / SAMPLED) | 1) {
            for &facet in region.members(seat.flat).iter().take(2) {
                let own = facets.surface.faces()[facet as usize].vertices;
                for (vertex, point) in own.into_iter().zip(facets.corners(facet)) {
                    if !vertices.contains(&vertex)
                        && self.shape.place(point).height.abs() < 2.0 * self.tolerance
                    {
                        vertices.push(vertex);
                        points.push(point);
                    }
                }
            }
        }
        points.extend(points.is_empty().then_some(self.shape.origin));
        points
    }

    /// Drops the flats that are too wide for facets of it.
    fn trim(&mut self, region: &Region) {
        let some = self.flats.iter().step_by((self.flats.len() / 64) | 1);
        let mut some = Vec::from_iter(some.map(|it| (rank(it.cosine), it.flat)));
        some.sort_unstable();
        let area = |it: &(i64, u32)| region.flat(it.1).area;
        let mut left = some.iter().map(area).sum::<f32>() / 2.0;
        let middle = some.iter().find(|it| {
            left -= area(it);
            left <= 0.0
        });
        self.lean = middle.map_or(0.0, |it| f64::from_bits(it.0 as u64).min(1.0).acos());
        let least = (MILLED * self.lean).cos();
        self.flats
            .retain(|it| it.cosine >= least || region.flat(it.flat).len() == 1);
    }

    /// Whether it is too good to be chance. A face `is_abrupt` if what lies beside it mostly bends otherwise,
    /// and misses it by more than a given height.
    fn holds(&self, region: &Region, points: &[DVec3], is_abrupt: &dyn Fn(f64) -> bool) -> bool {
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
            Kind::Sphere => self.has_inner_vertices(region) && latitudes(points, shape).count > 3,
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
        let allowed = match is_abrupt(0.0) {
            _ if precision.is_coarse(region.facets.size) && !(is_ring && is_abrupt(0.0)) => {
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

    pub fn explains(&self, region: &Region, flats: &[u32]) -> bool {
        flats.iter().all(|&flat| self.seat(region, flat).is_ok())
    }

    /// A freer shape can always reach a little farther.
    pub fn beats(&self, other: &Self) -> bool {
        let handicap = |it: &Self, rival: &Self| {
            if it.shape.kind > rival.shape.kind {
                4
            } else {
                5
            }
        };
        self.flats.len() * handicap(self, other) > other.flats.len() * handicap(other, self)
    }

    /// A flat goes to the shape that it lies on exactly, and else to the larger.
    pub fn claim(self, region: &mut Region) {
        let precision = region.facets.precision;
        let exact = (4.0 * SURE * precision.tolerance).max(precision.noise) as f32;
        let (mut flats, mut sag) = (Vec::new(), 0.0_f64);
        for (index, seat) in self.flats.iter().enumerate() {
            let (flat, is_exact) = (&mut region.flats[seat.flat as usize], seat.misfit <= exact);
            let owner = region.pieces.get(flat.piece as usize);
            if owner.is_none_or(|it| (is_exact, self.flats.len()) > (flat.is_exact, it.flats.len()))
            {
                flat.is_exact = is_exact;
                flats.push(seat.flat);
            }
            if index % (self.flats.len() / 256 + 1) == 0 {
                let corners = region.facets.corners(flat.anchor);
                let middles =
                    crate::base::geom::triangle::sides(corners).map(|[a, b]| a.midpoint(b));
                sag = middles
                    .iter()
                    .map(|&it| self.shape.place(it).height.abs())
                    .fold(sag, f64::max);
            }
        }
        region.add(Piece {
            shape: self.shape,
            flats,
            fringe: self.fringe,
            lean: self.lean,
            sag,
            is_sure: false,
        });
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
fn latitudes(points: &[DVec3], sphere: &Shape) -> Steps {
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
        0.015,
    )
}
