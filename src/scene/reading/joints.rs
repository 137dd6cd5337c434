//! Which edges may lie within a face, and the regions that those join.

use super::facets::{BATCH, Facets};
use super::splits::split_edges;
use crate::base::geom::lanes::Mask;
use crate::base::geom::{Partition, triangle};
use crate::base::order::sort_by_key;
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
    // Facets that follow each other lie together, so each batch joins most of its own by itself.
    let batches = parallel::map((0..all.len() as u32).step_by(BATCH), |first| {
        let facets = first..(all.len() as u32).min(first + BATCH as u32);
        let (mut groups, mut earlier) = (Partition::new(facets.len()), Vec::new());
        for facet in facets.clone() {
            for side in Mask(soft.0[facet as usize].into()) {
                match links[facet as usize].next[side].face() {
                    other if other < first => earlier.push([facet, other]),
                    other if other < facet => groups.join(facet - first, other - first),
                    _ => {}
                }
            }
        }
        let used = facets.filter(|&it| all[it as usize].is_used());
        let groups = groups.into_groups();
        let mut members = Vec::from_iter(used);
        let group = |facet: &u32| groups[(facet - first) as usize];
        if !members.is_sorted_by_key(group) {
            sort_by_key(&mut members, group);
        }
        let mut parts = vec![0; groups.len()];
        let ends = members.chunk_by(|a, b| group(a) == group(b)).zip(0_u16..);
        let ends = Vec::from_iter(ends.scan(0, |end, (own, part)| {
            own.iter()
                .for_each(|it| parts[(it - first) as usize] = part);
            *end += own.len();
            Some(*end)
        }));
        Batch {
            members,
            ends,
            parts,
            earlier,
        }
    });
    let (mut parts, mut firsts) = (Vec::<&[u32]>::new(), Vec::new());
    for Batch { members, ends, .. } in &batches {
        firsts.push(parts.len() as u32);
        let starts = [0].iter().chain(ends);
        parts.extend(starts.zip(ends).map(|(&start, &end)| &members[start..end]));
    }
    let part = |facet: u32| {
        let (batch, place) = (facet as usize / BATCH, facet as usize % BATCH);
        firsts[batch] + u32::from(batches[batch].parts[place])
    };
    let mut groups = Partition::new(parts.len());
    for &[facet, other] in batches.iter().flat_map(|it| &it.earlier) {
        groups.join(part(facet), part(other));
    }
    let mut parts = Vec::from_iter(groups.into_groups().into_iter().zip(parts));
    sort_by_key(&mut parts, |it| it.0);
    let (mut list, mut ends) = (Vec::with_capacity(all.len()), Vec::new());
    for region in parts.chunk_by(|a, b| a.0 == b.0) {
        region.iter().for_each(|it| list.extend_from_slice(it.1));
        ends.push(list.len() as u32);
    }
    (list, ends)
}

/// A run of facets, in the *parts* that its own soft edges join.
struct Batch {
    /// Part by part, and where each ends.
    members: Vec<u32>,
    ends: Vec<usize>,
    /// The part of each facet.
    parts: Vec<u16>,
    /// The soft edges to earlier batches.
    earlier: Vec<[u32; 2]>,
}
