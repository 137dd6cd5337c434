//! The edges that the modeller made sharp, however shallow they are.

use std::collections::HashMap;

use super::facets::{BATCH, Facets};
use crate::base::geom::Partition;
use crate::base::parallel;
use crate::scene::surface::{Edge, Sides};

/// The cosine of the least turn that can be an edge: 3°.
const BENT: f32 = 0.9986;
/// The same angle.
const LEAST_TURN: f32 = 0.052;
/// The share of a chain's length along which its faces must meet at an angle.
const MOSTLY: f64 = 0.7;
/// A chain between curved faces is a crumb if it is shorter than this share of the mesh's size,
/// and has fewer edges than `FEW`.
const CRUMB: f64 = 0.03;
const FEW: usize = 4;
/// A face whose normals turn by less than this, in radians, is flat.
const FLAT: f32 = 0.005;

/// The `soft` edges with split normals, in those parts of the mesh that are smooth for a third or
/// more. In the others, split normals are merely flat shading.
pub(super) fn split_edges(facets: &Facets, soft: &Sides) -> Vec<Edge> {
    let surface = facets.surface;
    let is_bent = |edge: Edge| facets.agreement(edge) < BENT && soft.has(edge);
    // Facets share the normals of a vertex that has no double.
    let mut is_double = vec![false; facets.geometry.positions.len()];
    let welded = |facet: usize| {
        let own = &surface.faces()[facet];
        let given = if own.is_used() {
            facets.indices(facet as u32)
        } else {
            own.vertices
        };
        (0..if given == own.vertices { 0 } else { 3 })
            .filter(move |&k| given[k] != own.vertices[k])
            .map(|k| own.vertices[k])
    };
    for vertex in parallel::gather(facets.normals.len(), BATCH, welded) {
        is_double[vertex as usize] = true;
    }
    let has_double = |facet: u32| {
        surface.faces()[facet as usize]
            .vertices
            .iter()
            .any(|&it| is_double.get(it as usize) == Some(&true))
    };
    let is_split = |edge: Edge| facets.shares_normals(edge) == Some(false);
    let mut split = facets.at_pairs(
        |facet| !has_double(facet) || facets.least_agreement(facet) >= BENT,
        |edge| (is_bent(edge) && is_split(edge)).then_some(edge),
    );
    if split.is_empty() {
        return split;
    }

    let pairs = || (0..surface.links.len() as u32).flat_map(|face| facets.pairs(face));
    let mut parts = Partition::new(surface.links.len());
    for edge in pairs() {
        parts.join(edge.face(), surface.next(edge).face());
    }
    let parts = parts.into_groups();
    let part = |edge: &Edge| parts[edge.face() as usize] as usize;
    // By how many a part's smooth edges, counted twice, outnumber its split ones.
    let mut lead = vec![0_i32; parts.len()];
    let bent = pairs().filter(|&edge| is_bent(edge));
    bent.for_each(|edge| lead[part(&edge)] += 2);
    split.iter().for_each(|edge| lead[part(edge)] -= 3);
    split.retain(|edge| lead[part(edge)] > 0);
    in_true_chains(facets, split)
}

#[derive(Default)]
struct Chain {
    edges: usize,
    length: f64,
    /// The length along which the faces meet at an angle.
    angled: f64,
    curved: bool,
}

/// Judges edges by the chains that they make, so that a line is drawn whole or not at all.
fn in_true_chains(facets: &Facets, mut edges: Vec<Edge>) -> Vec<Edge> {
    let mut groups = Partition::new(facets.geometry.positions.len());
    for &edge in &edges {
        let [start, end] = facets.vertices(edge);
        groups.join(start, end);
    }
    let mut chains: HashMap<u32, Chain> = HashMap::new();
    for &edge in &edges {
        let chain = chains.entry(groups.group(facets.vertices(edge)[0]));
        let (chain, length) = (chain.or_default(), facets.length(edge));
        chain.edges += 1;
        chain.length += length;
        let Some([a, b]) = facets.leans(edge) else {
            continue;
        };
        // Exporters that work out normals for each side of a seam split them there too. The far
        // normals then account for all that the surface turns, as they do where it is smooth.
        let dihedral = facets.dihedral(edge);
        let (split, unexplained) = (dihedral + a.near + b.near, dihedral - a.far - b.far);
        if unexplained * split.signum() > LEAST_TURN.max(split.abs() / 2.0) {
            chain.angled += length;
        }
        chain.curved |= (a.far - a.near).abs().max((b.far - b.near).abs()) > FLAT;
    }
    edges.retain(|&edge| {
        let chain = &chains[&groups.group(facets.vertices(edge)[0])];
        let crumb = chain.curved && chain.edges < FEW && chain.length < CRUMB * facets.size;
        chain.angled >= MOSTLY * chain.length && !crumb
    });
    edges
}
