//! The edges of the object that a mesh stands for: creases as the modeller made them, rounded
//! edges, and tangent edges. They are found on the mesh as the file gave it, whatever the view.

mod bevel;
mod carry;
mod facets;
mod hard;
mod soft;
mod tangent;

use std::sync::Arc;

use glam::Vec3;

use super::sharp::{face_normals, sharp_sides};
use crate::base::geom::triangle;
use crate::scene::Mesh;
use crate::scene::forms::{FormRule, Forms, Trace};
use crate::scene::surface::Edge;
use facets::{Facets, Sides, at_sides};

/// Faces in one thread's share of a pass over a mesh.
const FACES_A_TASK: usize = 4096;
/// The cosine of the sharpest edge that shared normals can make smooth: a little over 60°, so that
/// a rod of six sides is round and one of five is not.
const COARSE: f32 = 0.45;
/// The cosine of the sharpest crease (52°) that can be one facet of a rounded edge.
const FACET: f32 = 0.62;
/// The cosine of an edge (150°) at which a surface folds back on itself.
const FOLDED: f32 = -0.866;

/// A mesh has none if only angles are asked about.
pub(super) fn has_forms(mesh: &Mesh, rule: FormRule) -> bool {
    let by_normals = !mesh.geometry.normals.is_empty() && (rule.tangent || !rule.by_angle);
    rule.bevel || by_normals || mesh.origin.is_some()
}

/// The forms of a mesh, found once.
pub(super) fn forms(mesh: &Mesh, rule: FormRule) -> Arc<Forms> {
    mesh.forms(rule, || match &mesh.origin {
        Some((source, origin)) => carry::carry(&forms(source, rule), source, origin, mesh, rule),
        None => find(mesh, rule),
    })
}

fn find(mesh: &Mesh, rule: FormRule) -> Forms {
    let surface = &*mesh.surface();
    let facets = &Facets {
        surface,
        geometry: &mesh.geometry,
        normals: face_normals(surface, None),
        size: surface.bounds.diagonal(),
    };
    let mut sharp = Sides(sharp_sides(surface, &facets.normals, rule.angle));
    let mut settled = Sides::none(surface);
    let mut walls = sharp.clone();
    let mut tangents = Vec::new();
    if !mesh.geometry.normals.is_empty() {
        // Under the user's own angle they are no creases, but no tangent edges or bevels either.
        for edge in hard::hard_edges(facets, &sharp) {
            walls.set(surface, edge, true);
            sharp.set(surface, edge, !rule.by_angle);
            settled.set(surface, edge, !rule.by_angle);
        }
        if rule.tangent {
            let edges = tangent::tangent_edges(facets, &walls);
            tangents.extend(edges.into_iter().map(along));
        }
    }
    let mut bevels = Vec::new();
    if rule.bevel && rule.by_angle {
        bevels = bevel::bevels(facets, &walls, &walls, &walls).pieces;
    } else if rule.bevel {
        let (mut hard, mut soft) = (walls.clone(), Vec::new());
        let joint = |edge: Edge| (edge, facets.shares_normals(edge) == Some(true));
        let joints = at_sides(&hard.0, |edge| facets.leads(edge).then(|| joint(edge)));
        for (edge, is_shared) in joints {
            let cosine = facets.agreement(edge);
            if is_shared && cosine > FOLDED {
                soft.push(edge);
                hard.set(surface, edge, false);
                sharp.set(surface, edge, cosine <= COARSE);
                settled.set(surface, edge, cosine > COARSE);
            }
            walls.set(surface, edge, hard.has(edge) && cosine < FACET);
        }
        let found = bevel::bevels(facets, &walls, &hard, &sharp);
        let mut covered = Sides::none(surface);
        for &edge in &found.edges {
            covered.set(surface, edge, true);
            sharp.set(surface, edge, false);
            settled.set(surface, edge, true);
        }
        soft.retain(|&edge| !covered.has(edge));
        soft::make_whole(facets, &soft, &mut sharp);
        bevels = found.pieces;
    }
    Forms {
        sharp: sharp.0,
        settled: settled.0,
        bevels,
        tangents,
    }
}

fn along(edge: Edge) -> Trace {
    Trace {
        face: edge.face(),
        ends: triangle::ends(Vec3::AXES, edge.side()),
    }
}
