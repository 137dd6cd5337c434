//! Creases within a free-form face, which are judged by the chains that they make.

use std::collections::HashMap;

use super::facets::Facets;
use super::joints::SOFT;
use crate::base::geom::Partition;
use crate::base::order::sort_by_key;
use crate::scene::surface::{Edge, Sides};

/// The cosine (28°) down to which a crease is followed, so that none is dashed where it wavers about
/// the crease angle.
pub(super) const FADING: f32 = 0.883;
/// An edge carries on from another within this cosine (45°).
const STRAIGHT: f64 = 0.7;
/// A chain is a crease if this share of its length is too coarse to be smooth.
const COARSE_SHARE: f64 = 0.25;
/// A chain that touches no other crease is a crumb, if it has fewer edges than this and is shorter
/// than this share of the mesh's size.
const CRUMB: (usize, f64) = (4, 0.04);
/// No chain runs through a vertex with more edges than this.
const CROWD: usize = 8;

#[derive(Default)]
struct Chain {
    edges: usize,
    length: f64,
    /// The length that is past the crease angle, and how much of that no curve explains.
    steep: f64,
    coarse: f64,
    joined: bool,
}

/// `edges` are soft though near the crease angle or past it, and those that no curve explains are `sharp`.
/// Each chain of them becomes a crease from end to end or not at all, so that none is dashed.
pub(super) fn make_whole(facets: &Facets, edges: &[Edge], sharp: &mut Sides) {
    if !edges.iter().any(|&edge| sharp.has(edge)) {
        return;
    }
    let ends =
        |(&edge, index): (&Edge, u32)| [0, 1].map(|end| (facets.vertices(edge)[end], index, end));
    let mut ends: Vec<(u32, u32, usize)> = edges.iter().zip(0..).flat_map(ends).collect();
    sort_by_key(&mut ends, |end| end.0);
    let mut groups = Partition::new(edges.len());
    let away = |&(_, index, end): &(u32, u32, usize)| {
        let points = facets.ends(edges[index as usize]);
        (points[1 - end] - points[end]).normalize()
    };
    let at_vertices = || ends.chunk_by(|a, b| a.0 == b.0);
    for here in at_vertices().filter(|here| here.len() <= CROWD) {
        for (count, a) in here.iter().enumerate() {
            let earlier = here[..count].iter();
            for b in earlier.filter(|b| away(a).dot(away(b)) < -STRAIGHT) {
                groups.join(a.1, b.1);
            }
        }
    }

    // How many faces' creases and borders start at each vertex. A chain has two at its inner ones.
    let mut starts = vec![0_u8; facets.geometry.positions.len()];
    for (face, links) in (0..).zip(&facets.surface.links) {
        for edge in (0..3).map(|side| Edge::new(face, side)) {
            if sharp.has(edge) || links.is_border(edge.side()) {
                let count = &mut starts[facets.vertices(edge)[0] as usize];
                *count = count.saturating_add(1);
            }
        }
    }
    let groups = groups.into_groups();
    let is_steep = |edge: Edge| facets.agreement(edge) <= SOFT;
    let mut chains: HashMap<u32, Chain> = HashMap::new();
    for (&edge, &group) in edges.iter().zip(&groups) {
        let (chain, length) = (chains.entry(group).or_default(), facets.length(edge));
        chain.length += length;
        if is_steep(edge) {
            (chain.edges, chain.steep) = (chain.edges + 1, chain.steep + length);
        }
        chain.coarse += if sharp.has(edge) { length } else { 0.0 };
    }
    for here in at_vertices() {
        for &(vertex, index, _) in here.iter().take(CROWD) {
            let group = groups[index as usize];
            let own = |end: &&(u32, u32, usize)| {
                groups[end.1 as usize] == group && sharp.has(edges[end.1 as usize])
            };
            let others = usize::from(starts[vertex as usize]) > here.iter().filter(own).count();
            chains.entry(group).or_default().joined |= others;
        }
    }
    for (&edge, group) in edges.iter().zip(&groups) {
        let chain = &chains[group];
        let crumb = !chain.joined && chain.edges < CRUMB.0 && chain.steep < CRUMB.1 * facets.size;
        let kept = match chain.coarse >= COARSE_SHARE * chain.length {
            true => !crumb,
            false => is_steep(edge) && chain.joined && chain.coarse >= 0.9 * chain.steep,
        };
        sharp.set(facets.surface, edge, kept);
    }
}
