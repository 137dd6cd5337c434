//! Grows a shape over the flats that lie on it.

use glam::DVec3;

use super::facets::BATCH;
use super::fit::{Aim, misfit, refine};
use super::flats::{NONE, Region};
use super::growth::{Growth, Miss, SAMPLED, Seat};
use super::shape::Shape;
use crate::base::geom::triangle;
use crate::base::order::sort_by_value;
use crate::base::parallel;
use crate::scene::surface::Edge;

/// A vertex is on a shape within this many times the distance of most.
const ROOM: f64 = 8.0;
/// A shape that so many flats lie on exactly is sought all over its region at once.
const MANY: usize = 256;
/// Facets that follow each other lie together, and so many are passed over if the first and last are far off.
const RUN: usize = 32;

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
        if next.is_empty() && growth.flats.len() <= fitted + fitted / 8 {
            break;
        }
        (points, fitted) = (growth.points(region), growth.flats.len());
        growth.shape = refine(growth.shape, &points, precision.noise, Aim::Most);
        growth.tolerance = tolerance(&growth.shape, &points);
        if fitted >= MANY && growth.is_hopeless(region, &points) {
            return growth;
        }
        let is_exact = |it: &Growth| it.tolerance <= ROOM * precision.noise;
        let first = growth.flats.len();
        while is_exact(&growth)
            && fitted >= MANY
            && next.len() > 4
            && let Some(seat) = sweep(region, &growth)
        {
            let members = region.members(seat.flat);
            let some = members.iter().step_by(members.len() / SAMPLED);
            points.extend(some.map(|&it| facets.corners(it)[0]));
            // The farthest show best what is amiss, so none counts as a stray.
            growth.shape = refine(growth.shape, &points, precision.noise / 16.0, Aim::All);
            growth.flats.push(seat);
            region.visit(seat.flat);
        }
        for seat in &growth.flats[first..] {
            rim.clear();
            region.rim(seat.flat, &mut rim);
            next.extend(rim.iter().filter(|it| region.visit(it.1)));
        }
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
            let lead = |&(side, flat, miss): &(Edge, u32, Miss)| {
                // A flat of slivers may have taken in a small facet of the shape itself.
                let beyond = facets.surface.next(side);
                let corners = region
                    .members(flat)
                    .iter()
                    .take(8)
                    .flat_map(|&it| facets.corners(it));
                let is_off = |it: &DVec3| growth.shape.height(*it).abs() > growth.tolerance;
                let apex = [facets.apex(beyond)]
                    .into_iter()
                    .chain(corners)
                    .find(is_off);
                let jumps = miss.abs() > least.max(3.0 * growth.tolerance)
                    && facets.jumps(
                        &growth.shape,
                        None,
                        beyond,
                        apex.unwrap_or(facets.apex(beyond)),
                    );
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

/// Makes one *sweep* of the facets that plainly lie on a shape, and that no flat has yet. That goes
/// through memory in order, and on all threads.
fn sweep(region: &mut Region, growth: &Growth) -> Option<Seat> {
    let (facets, soft, all) = (region.facets, region.ground.soft, region.all);
    let seats = || growth.flats.iter().take(MANY);
    let longest = seats()
        .map(|it| region.flat(it.flat).longest)
        .fold(0.0, f32::max);
    let longest = 2.0 * f64::from(longest / facets.surface.to_unit);
    let cosine = seats().map(|it| it.cosine).fold(1.0, f64::min);
    // A lid has its corners on a fillet too, and a milled flat on its shaft.
    let calm = (4.0 * cosine.acos()).cos() as f32 - f32::EPSILON;
    let is_on = |&facet: &u32| {
        let corners = facets.corners(facet);
        region.known_flat(facet) == NONE
            && corners
                .iter()
                .all(|&it| growth.shape.height(it).abs() <= growth.tolerance)
            && triangle::longest(corners) <= longest * longest
            && soft.has_all(facet)
            && facets.least_agreement(facet) >= calm
    };
    let found = parallel::gather(all.len().div_ceil(RUN), BATCH / RUN, |run| {
        let own = &all[run * RUN..all.len().min((run + 1) * RUN)];
        let is_near = [own[0], own[own.len() - 1]].iter().any(|&it| {
            region.known_flat(it) == NONE
                && growth
                    .shape
                    .height(facets.surface.corners(it)[0].as_dvec3())
                    .abs()
                    <= growth.tolerance
        });
        own[..if is_near { own.len() } else { 0 }]
            .iter()
            .copied()
            .filter(is_on)
    });
    (found.len() >= 4 * MANY).then(|| Seat {
        flat: region.add_sweep(&found),
        misfit: 0.0,
        cosine,
    })
}
