//! The search for cylinders, cones, spheres and tori: a shape is fitted to a small *patch* round a
//! seed, and then grown.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::fit::Sample;
use super::flats::{BROADEST, NONE, Region};
use super::grow::grow;
use super::growth::Growth;
use super::shape::Kind;
use crate::base::geom::triangle;
use crate::base::order::Extremes;
use crate::scene::surface::Edge;

/// The least flats and vertices of a patch: one or two more than any points would fit.
const LEAST: [(Kind, usize, usize); 4] = [
    (Kind::Cylinder, 3, 8),
    (Kind::Cone, 3, 8),
    (Kind::Sphere, 4, 9),
    (Kind::Torus, 8, 15),
];
/// In radians: over less than this, the normals of a torus do not show its axis.
const TELLING: f64 = 0.2;
const MOST_FLATS: usize = 4096;

/// The most points that one fit takes.
const MOST_POINTS: usize = 64;
/// Effort is counted in flats that are looked at. A fit costs as much as this many.
const FIT: f64 = 4.0;
/// What a region may spend in vain: a sum, and more for each root of its facets. Each face that is
/// found earns the second pair, so a scan costs next to nothing and a casting is searched through.
const ALLOWANCE: [[f64; 2]; 2] = [[400.0, 12.0], [800.0, 60.0]];
const PASSES: usize = 3;
/// After so many seeds from all over a region, the rest are taken in order.
const SCATTERED: usize = 2048;
/// Neighbours in one face mostly differ in area by less than this factor.
const ALIKE: f32 = 3.0;

/// What it costs a patch to take in a flat of another size, and to cross a short edge.
#[derive(Clone, Copy)]
struct Taste(f32, f32);

/// Keeps to one row of facets, as of a cylinder or a cone.
const STRIP: Taste = Taste(200.0, 1.0);
const BLOB: Taste = Taste(3.0, 0.0);

struct Search<'r, 'm> {
    region: &'r mut Region<'m>,
    credit: f64,
    /// The flats round the seed, from the nearest.
    patch: Vec<u32>,
    rim: Vec<(Edge, u32)>,
    sample: Sample,
    vertices: Vec<u32>,
}

pub(super) fn find_shapes(region: &mut Region) {
    // Normals can round a face and patches can bound it, so a miss then costs the drawing little.
    let thrift = if region.facets.geometry.normals.is_empty() {
        1.0
    } else {
        0.4
    };
    let earned =
        |[sum, each]: [f64; 2], facets: usize| thrift * (sum + each * (facets as f64).sqrt());
    let members = region.all;
    let mut search = Search {
        region,
        credit: earned(ALLOWANCE[0], members.len()),
        patch: Vec::new(),
        rim: Vec::new(),
        sample: Sample::default(),
        vertices: Vec::new(),
    };
    let (mut tried, mut seeds) = (Vec::new(), Vec::new());
    for pass in 0..PASSES {
        let (known, again) = (search.region.pieces.len(), std::mem::take(&mut seeds));
        let first = scattered(members)
            .take(SCATTERED)
            .chain(members.iter().copied());
        for facet in first.take_while(|_| pass == 0).chain(again) {
            if search.credit < 0.0 {
                return;
            } else if search.region.piece_of(facet) != NONE {
                continue;
            }
            let seed = search.region.flat_of(facet);
            tried.resize(search.region.flats.len(), usize::MAX);
            if std::mem::replace(&mut tried[seed as usize], pass) == pass
                || search.region.flat(seed).len() > BROADEST
            {
                continue;
            }
            match search.sprout(seed, pass > 0) {
                Some(growth) => {
                    search.credit += earned(ALLOWANCE[1], growth.flats.len());
                    growth.claim(search.region);
                }
                None => seeds.push(facet),
            }
        }
        // What was found no longer leads the patches beside it astray.
        if search.region.pieces.len() == known {
            return;
        }
    }
}

/// Each once, and any first few spread over them all.
fn scattered(members: &[u32]) -> impl Iterator<Item = u32> {
    let bits = members.len().next_power_of_two().trailing_zeros().max(1);
    (0..1_usize << bits).filter_map(move |k| {
        members
            .get(k.reverse_bits() >> (usize::BITS - bits))
            .copied()
    })
}

impl Search<'_, '_> {
    /// The largest face that has the seed, and the simplest where they differ little.
    fn sprout(&mut self, seed: u32, is_retry: bool) -> Option<Growth> {
        let is_like = |region: &Region, flat: u32| {
            (1.0 / ALIKE..ALIKE).contains(&(region.flat(flat).area / region.flat(seed).area))
        };
        self.rim.clear();
        self.region.rim(seed, &mut self.rim);
        self.credit -= 1.0;
        let beside = || self.rim.iter().map(|it| it.1);
        if !beside().any(|it| is_like(self.region, it))
            || is_retry && beside().all(|it| self.region.flat(it).piece == NONE)
        {
            return None;
        }
        let (facets, mut best, mut strip) = (self.region.facets, None::<Growth>, Vec::new());
        let rounder = if facets.precision.is_coarse(facets.size) {
            2
        } else {
            4
        };
        for (taste, count, kinds) in [(STRIP, 6, &LEAST[..2]), (BLOB, 14, &LEAST[..rounder])] {
            self.gather(seed, taste, count);
            // A rival needs facets like the seed that are still to be explained.
            let is_new = |it: &Growth, flat: u32| {
                is_like(self.region, flat) && it.seat(self.region, flat).is_err()
            };
            if best
                .as_ref()
                .is_some_and(|it| !self.patch.iter().take(8).any(|&flat| is_new(it, flat)))
            {
                break;
            }
            let mut sampled = None;
            for &(kind, flats, points) in kinds {
                if kind != Kind::Cone {
                    sampled = self.sample(kind, flats, points);
                }
                let Some(count) = sampled else { continue };
                let patch = &self.patch[..count];
                let is_tried = kind.is_ruled() && patch.iter().all(|it| strip.contains(it));
                if is_tried
                    || best
                        .as_ref()
                        .is_some_and(|it| it.explains(self.region, patch))
                {
                    continue;
                }
                let mut found = self.attempt(kind, seed);
                if kind == Kind::Torus && found.is_none() && self.widen(seed) {
                    found = self.attempt(kind, seed);
                }
                if found
                    .as_ref()
                    .is_some_and(|new| best.as_ref().is_none_or(|old| new.beats(old)))
                {
                    std::mem::swap(&mut found, &mut best);
                }
                found.into_iter().for_each(|it| it.abandon(self.region));
            }
            strip = self.patch[..sampled.unwrap_or(0)].to_vec();
        }
        best
    }

    fn attempt(&mut self, kind: Kind, seed: u32) -> Option<Growth> {
        let precision = self.region.facets.precision;
        self.credit -= FIT;
        let shape = self
            .sample
            .fit(kind, precision.tolerance / 2.0, precision.noise)?;
        let growth = grow(self.region, shape, &self.sample.points, seed);
        if growth.is_true {
            return Some(growth);
        }
        // By the root, as it was earned, so that one great failure does not end the search.
        self.credit -= 4.0 * (growth.flats.len() as f64).sqrt();
        growth.abandon(self.region);
        None
    }

    /// Samples a larger patch, if this one is so fine that it hardly bends.
    fn widen(&mut self, seed: u32) -> bool {
        let (normal, before) = (self.region.normal(seed), self.patch.len());
        let sines = self
            .patch
            .iter()
            .map(|&it| self.region.normal(it).cross(normal).length());
        let wanted = before as f64 * (TELLING / 2.0 / sines.fold(1e-9, f64::max)).powi(2);
        wanted > 1.5 * before as f64 && {
            self.gather(seed, BLOB, (wanted as usize).min(MOST_FLATS));
            self.sample(Kind::Torus, self.patch.len(), 0).is_some()
        }
    }

    /// Makes the patch of the flats that are cheapest to reach.
    fn gather(&mut self, seed: u32, Taste(unlike, short): Taste, count: usize) {
        let (region, mut next) = (&mut *self.region, BinaryHeap::from([Reverse((0, seed))]));
        region.start_search();
        self.patch.clear();
        while self.patch.len() < count
            && let Some(Reverse((cost, flat))) = next.pop()
        {
            if !region.visit(flat) {
                continue;
            }
            self.patch.push(flat);
            self.rim.clear();
            region.rim(flat, &mut self.rim);
            for &(side, number) in self.rim.iter().filter(|it| !region.is_visited(it.1)) {
                let (own, other) = (region.flat(flat), region.flat(number));
                let ratio = |a: f32, b: f32| a.max(b) / a.min(b) - 1.0;
                let crossed = || region.facets.length(side) as f32 * region.facets.surface.to_unit;
                let step = 1.0
                    + unlike * (ratio(own.area, other.area) + ratio(own.longest, other.longest))
                    + if short > 0.0 {
                        short * ratio(own.longest, crossed())
                    } else {
                        0.0
                    }
                    + if other.piece == NONE {
                        0.0
                    } else {
                        unlike * unlike
                    };
                // The bits of positive numbers rise with them.
                let cost = (f32::from_bits(cost) + step).to_bits();
                next.extend((other.len() <= BROADEST).then_some(Reverse((cost, number))));
            }
        }
        self.credit -= 4.0 * (self.patch.len() as f64).sqrt();
    }

    /// Samples the first flats of the patch that have enough points, and says how many they are.
    fn sample(&mut self, kind: Kind, flats: usize, points: usize) -> Option<usize> {
        let (region, sample, facets) = (&*self.region, &mut self.sample, self.region.facets);
        sample.points.clear();
        sample.triangles.clear();
        sample.rims.clear();
        self.vertices.clear();
        let stride = (3 * flats / MOST_POINTS).max(1);
        let mut count = 0;
        while count < flats || sample.points.len() < points {
            let flat = *self.patch.get(count)?;
            count = (count + stride).min(flats.max(count + 1));
            let members = region.members(flat);
            let area = |&&facet: &&u32| triangle::area(facets.corners(facet));
            sample
                .triangles
                .push(facets.corners(*members.iter().most_by(area)?));
            // Where a polyhedron was cut, only the ends of its own edges still lie on the shape.
            let is_telling = |&side: &Edge| {
                members.len() <= 2
                    || region.ground.soft.has(side)
                        && region.known_flat(facets.beyond(side)) != flat
            };
            let sides = members
                .iter()
                .flat_map(|&it| Edge::all(it))
                .filter(is_telling);
            for side in sides.take(12) {
                for (end, vertex) in facets.vertices(side).into_iter().enumerate() {
                    if !self.vertices.contains(&vertex) {
                        self.vertices.push(vertex);
                        sample.points.push(facets.ends(side)[end]);
                    }
                }
            }
        }
        let patch = &self.patch[..count];
        let is_outer = |&side: &Edge| {
            !region.ground.soft.has(side)
                || !patch.contains(&region.known_flat(facets.beyond(side)))
        };
        let members = patch
            .iter()
            .take_while(|_| kind.is_ruled())
            .flat_map(|&it| region.members(it));
        for &facet in members.take(MOST_POINTS) {
            let mut outer = Edge::all(facet).into_iter().filter(is_outer);
            if let (Some(side), None) = (outer.next(), outer.next()) {
                let [from, to] = facets.ends(side);
                sample.rims.push(DVec3::normalize_or_zero(to - from));
            }
        }
        Some(count)
    }
}
