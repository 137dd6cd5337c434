//! A shape with the flats that lie on it.

use glam::DVec3;

use super::flats::{BROADEST, NONE, Piece, Region};
use super::shape::{Kind, Shape};
use crate::base::geom::triangle;
use crate::base::order::rank;
use crate::scene::surface::Edge;

/// The cosine (35°) of the most that a facet leans from its shape: a rod has six sides or more.
const STEEPEST: f64 = 0.82;
/// The cosine (80°) of the most that a facet reaches round the axis. A lid reaches all the way.
const WIDEST: f64 = 0.17;
/// A flat that leans this many times as much as most is milled onto the shape, as on a D-shaft.
const MILLED: f64 = 2.2;
/// The steps of one tessellation differ by less than this share.
pub(super) const EVEN: f64 = 0.02;
/// A true shape fits within this share of the tolerance. One that only resembles a spline fills it.
pub(super) const SURE: f64 = 0.02;
/// The most flats whose vertices one fit takes.
pub(super) const SAMPLED: usize = 24;

/// How a flat lies on a shape.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub flat: u32,
    /// The greatest distance of a vertex, and the least cosine between their normals there.
    pub misfit: f32,
    pub cosine: f64,
}

pub(super) struct Growth {
    pub shape: Shape,
    pub tolerance: f64,
    pub flats: Vec<Seat>,
    pub fringe: Vec<u32>,
    /// That of most of its area, in radians.
    pub lean: f64,
    pub is_true: bool,
}

/// Why a flat is no part of a shape: the height of a vertex that is off it.
pub(super) type Miss = f64;

impl Growth {
    pub fn seat(&self, region: &Region, flat: u32) -> Result<Seat, Miss> {
        if region.flat(flat).is_sweep {
            return Err(Miss::INFINITY);
        }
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
                    if place.height > 0.0
                        || !shape.kind.is_ruled()
                        || !(2..=BROADEST).contains(&members.len())
                    {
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
    pub fn is_remnant(&self, region: &Region, flat: u32) -> bool {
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
    pub fn points(&self, region: &Region) -> Vec<DVec3> {
        let (facets, mut vertices, mut points) = (region.facets, Vec::new(), Vec::new());
        for seat in self.flats.iter().step_by((self.flats.len() / SAMPLED) | 1) {
            for &facet in region.members(seat.flat).iter().take(2) {
                let own = facets.surface.faces()[facet as usize].vertices;
                for (vertex, point) in own.into_iter().zip(facets.corners(facet)) {
                    if !vertices.contains(&vertex)
                        && self.shape.height(point).abs() < 2.0 * self.tolerance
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
    pub fn trim(&mut self, region: &Region) {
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
        self.flats.retain(|it| {
            it.cosine >= least || region.flat(it.flat).len() == 1 || region.flat(it.flat).is_sweep
        });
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

    pub fn abandon(self, region: &mut Region) {
        self.flats.iter().for_each(|seat| region.release(seat.flat));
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
                let middles = triangle::sides(corners).map(|[a, b]| a.midpoint(b));
                sag = middles
                    .iter()
                    .map(|&it| self.shape.height(it).abs())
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
