//! Tangent edges: where two faces of a CAD model meet smoothly.
//!
//! Exporters write each face as a *patch*, a run of triangles that share indices. A seam in a
//! texture's layout parts patches too, as does the seam of a cylinder, but there the surface bends
//! alike on both sides. Between two faces its curvature jumps.

use std::collections::BTreeMap;

use super::FACES_A_TASK;
use super::facets::{Facets, Sides};
use crate::base::geom::Partition;
use crate::base::parallel;
use crate::scene::Geometry;
use crate::scene::surface::Edge;

/// Normals that turn by less than this across a face, in radians, say nothing of its curvature.
const FAINT: f32 = 0.008;
/// Curvature jumps if it changes by this share of the greater.
const JUMP: f64 = 0.3;
/// The share of two patches' common edges, by length, at which it must jump the same way.
const MOSTLY: f64 = 0.6;
/// The share of all smooth seams that are tangent edges, at least, in a mesh that came from CAD.
const FROM_CAD: f64 = 0.5;
/// A curved patch of CAD has this many triangles on average, at least. A facet has one or two.
const LEAST_TRIANGLES: usize = 3;
/// The sine of the angle within which a flat face has its own normal at every corner: 0.1°.
const EXACT: f32 = 0.002;
/// A face beside a flat one curves away if its normals turn by this much: 1.5°.
const CURVED: f32 = 0.026;

pub(super) fn tangent_edges(facets: &Facets, sharp: &Sides) -> Vec<Edge> {
    let (surface, faces) = (facets.surface, facets.normals.len());
    let used = |face: u32| surface.faces()[face as usize].is_used();
    let flat = parallel::gather(faces, FACES_A_TASK, |face| {
        [used(face as u32) && is_flat(facets, face as u32)]
    });
    let sides = |edge: Edge| [edge, surface.next(edge)].map(Edge::face);

    let patches = patches(facets.geometry);
    let patch = |face: u32| patches[facets.indices(face)[0] as usize];
    let curved = (0..faces as u32).filter(|&face| used(face) && !flat[face as usize]);
    let (triangles, curved) = tally(curved.map(patch), patches.len());
    if triangles >= LEAST_TRIANGLES * curved && are_runs(facets.geometry, &patches) {
        let seams = facets.at_pairs(|edge| {
            let [a, b] = sides(edge).map(patch);
            let forwards = if a < b { edge } else { surface.next(edge) };
            (a != b && !sharp.has(edge)).then_some(([a.min(b), a.max(b)], forwards))
        });
        let found = between_faces(facets, seams);
        if !found.is_empty() {
            return found;
        }
    }

    // The exporter merged the faces. The rims of the flat ones can still be told.
    facets.at_pairs(|edge| {
        let [a, b] = sides(edge).map(|face| flat[face as usize]);
        if a == b || sharp.has(edge) {
            return None;
        }
        let curved = facets.leans(edge)?[usize::from(a)];
        ((curved.far - curved.near).abs() > CURVED).then_some(edge)
    })
}

fn is_flat(facets: &Facets, face: u32) -> bool {
    let own = facets.normals[face as usize];
    let exact = |normal: glam::Vec3A| normal.cross(own).length_squared() < EXACT * EXACT;
    facets.given(face).is_some_and(|n| n.into_iter().all(exact))
}

/// The patch of each vertex.
fn patches(geometry: &Geometry) -> Vec<u32> {
    let mut patches = Partition::new(geometry.positions.len());
    for &[a, b, c] in &geometry.triangles {
        patches.join(a, b);
        patches.join(a, c);
    }
    patches.into_groups()
}

/// Whether nearly every patch is written in one go. The islands of a texture's layout seldom are.
fn are_runs(geometry: &Geometry, patches: &[u32]) -> bool {
    let patch = |triangle: &[u32; 3]| patches[triangle[0] as usize];
    let runs = geometry.triangles.chunk_by(|a, b| patch(a) == patch(b));
    let (runs, distinct) = tally(runs.map(|run| patch(&run[0])), patches.len());
    runs * 4 <= distinct * 5
}

/// How many numbers there are, and how many different ones. All are below `bound`.
fn tally(numbers: impl Iterator<Item = u32>, bound: usize) -> (usize, usize) {
    let mut unseen = vec![true; bound];
    numbers.fold((0, 0), |(all, distinct), number| {
        let is_new = std::mem::take(&mut unseen[number as usize]);
        (all + 1, distinct + usize::from(is_new))
    })
}

/// The `seams` between those pairs of patches that bend differently, if that is most of them.
fn between_faces(facets: &Facets, seams: Vec<([u32; 2], Edge)>) -> Vec<Edge> {
    // For each pair: its length, and how much of that the first patch bends more along, and less.
    let mut pairs: BTreeMap<[u32; 2], [f64; 3]> = BTreeMap::new();
    for &(pair, edge) in &seams {
        let (Some(leans), length) = (facets.leans(edge), facets.length(edge)) else {
            continue;
        };
        let turns = leans.map(|lean| lean.far - lean.near);
        if turns[0].abs().max(turns[1].abs()) < FAINT {
            continue;
        }
        let [a, b] = [0, 1].map(|k| f64::from(turns[k]) / leans[k].width);
        let lengths = pairs.entry(pair).or_default();
        lengths[0] += length;
        if (a - b).abs() > JUMP * a.abs().max(b.abs()) {
            lengths[1 + usize::from(a < b)] += length;
        }
    }
    let total = |pairs: &BTreeMap<_, [f64; 3]>| pairs.values().map(|pair| pair[0]).sum::<f64>();
    let all = total(&pairs);
    pairs.retain(|_, &mut [length, more, less]| more.max(less) >= MOSTLY * length);
    if total(&pairs) < FROM_CAD * all {
        return Vec::new();
    }
    let kept = seams
        .into_iter()
        .filter(|(pair, _)| pairs.contains_key(pair));
    kept.map(|(_, edge)| edge).collect()
}
