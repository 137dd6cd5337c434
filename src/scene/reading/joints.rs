//! Which edges may lie within a face, and the regions that those join.

use super::facets::{BATCH, Facets};
use super::splits::split_edges;
use crate::base::geom::{Partition, triangle};
use crate::base::parallel;
use crate::scene::surface::{Edge, Sides};

/// In radians: faces whose own normals differ by 10° meet sharply, and a fit may miss that by a little.
pub(super) const SHARP: f32 = 0.165;
/// A face is this many times as wide as the facets beside it.
pub(super) const WIDER: f64 = 2.5;

/// The cosine of the crease angle (40°). An octagon stays one, and nine sides can be a circle.
pub(super) const SOFT: f32 = 0.766;
/// The cosine of the sharpest edge that shared normals can make smooth: a little over 60°, so that
/// a rod of six sides is round and one of five is not.
const COARSEST: f32 = 0.45;
/// The cosine (50°) of the middle edge of a right angle that is rounded in two steps.
const TWO_STEPS: f32 = 0.64;

/// The *soft* edges: those across which the surface may be smooth.
pub(super) fn soft_edges(facets: &Facets) -> Sides {
    let is_soft = |edge: Edge| {
        let cosine = facets.agreement(edge);
        facets.is_pair(edge)
            && (cosine > SOFT
                || cosine > COARSEST && facets.shares_normals(edge) == Some(true)
                || cosine > TWO_STEPS && is_middle_of_two(facets, edge))
    };
    let sides = |facet: usize| match facets.least_agreement(facet as u32) > SOFT {
        true => Sides::ALL,
        false => triangle::side_bits(|side| is_soft(Edge::new(facet as u32, side))),
    };
    let mut soft = Sides(parallel::tabulate(facets.normals.len(), BATCH, sides));
    if !facets.geometry.normals.is_empty() {
        for edge in split_edges(facets, &soft) {
            soft.set(facets.surface, edge, false);
        }
    }
    soft
}

/// Two facets of one width, beyond each of which the surface turns by half as much.
fn is_middle_of_two(facets: &Facets, edge: Edge) -> bool {
    let sides = [edge, facets.surface.next(edge)];
    let [a, b] = sides.map(|side| facets.walk_flat(side));
    let shares = [
        a.turn / facets.dihedral(sides[0]),
        b.turn / facets.dihedral(sides[1]),
    ];
    shares.iter().all(|share| (0.4..0.6).contains(share))
        && (a.width - b.width).abs() < 0.1 * (a.width + b.width)
}

/// Appends the facets that `enter` lets one reach from those that `list` has from `start` on.
#[inline]
pub(super) fn flood(
    facets: &Facets,
    soft: &Sides,
    list: &mut Vec<u32>,
    mut start: usize,
    mut enter: impl FnMut(u32) -> bool,
) {
    while let Some(&facet) = list.get(start) {
        for side in Edge::all(facet) {
            if soft.has(side) && enter(facets.beyond(side)) {
                list.push(facets.beyond(side));
            }
        }
        start += 1;
    }
}

/// The facets by *region*, which is all that soft edges join, and where each region ends.
pub(super) fn regions(facets: &Facets, soft: &Sides) -> (Vec<u32>, Vec<u32>) {
    let (all, links) = (facets.surface.faces(), &facets.surface.links);
    let mut groups = Partition::new(all.len());
    for (facet, (links, bits)) in (0..).zip(links.iter().zip(&soft.0)) {
        for (side, next) in links.next.iter().enumerate() {
            if bits >> side & 1 != 0 && next.face() < facet {
                groups.join(facet, next.face());
            }
        }
    }
    // A region has the number of its first facet, and then that of the next place for one.
    let (mut groups, mut places) = (groups.into_groups(), Vec::<u32>::new());
    for facet in (0..all.len()).filter(|&it| all[it].is_used()) {
        groups[facet] = match groups[facet] as usize {
            first if first == facet => {
                places.push(0);
                places.len() as u32 - 1
            }
            first => groups[first],
        };
        places[groups[facet] as usize] += 1;
    }
    let count = places
        .iter_mut()
        .fold(0, |start, place| start + std::mem::replace(place, start));
    let mut list = vec![0; count as usize];
    for facet in (0..all.len()).filter(|&it| all[it].is_used()) {
        let place = &mut places[groups[facet] as usize];
        (list[*place as usize], *place) = (facet as u32, *place + 1);
    }
    (list, places)
}
