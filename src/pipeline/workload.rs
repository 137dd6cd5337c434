//! Refuses a view with more edges than can be drawn, before any of them is made.
//!
//! Time and memory follow the lines, not the triangles: a smooth mesh gives one for every thirty
//! triangles, and a box one for each.

use super::plan::Plan;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::triangle;
use crate::base::layer::Layer;
use crate::base::parallel;
use crate::reshape::instances;
use crate::scene::{Camera, Mesh, Scene};
use crate::visibility::Frustum;

/// Each takes 300 to 650 bytes at the peak. `docs/input.md` lists the same figure.
const EDGES: usize = 10_000_000;
/// So many faces of a mesh tell its share of sharp edges to about a hundredth.
const SAMPLES: usize = 1 << 14;

pub(super) fn check(scene: &Scene, camera: &Camera, plan: &Plan) -> Result<(), Diagnostic> {
    let most = |mesh: &Mesh| 3 * mesh.geometry.triangles.len() + mesh.geometry.lines.len();
    if scene.objects.iter().map(|it| most(&it.mesh)).sum::<usize>() <= EDGES {
        return Ok(());
    }
    let frustum = Frustum::new(camera);
    let meshes = instances(&scene.objects, |it| {
        !it.is_collapsed() && frustum.may_show(it.mesh.bounds().placed(&it.to_world), None)
    });
    let has_creases = plan.shown().any(|layer| layer == Layer::Crease);
    let cosine = if has_creases {
        plan.crease_angle.cos()
    } else {
        -1.0
    };
    let each = parallel::map(meshes, |it| it.len() * edges(&it[0].mesh, cosine));
    let edges: usize = each.iter().sum();
    if edges > EDGES {
        let (found, limit) = (edges as f64 / 1e6, EDGES / 1_000_000);
        return Err(diagnostic!(Limit:
            "about {found:.1} million sharp or open edges are in view, and the limit is {limit} million; \
            draw a part with " Only " or " Zoom
        ));
    }
    Ok(())
}

/// About how many are lines from any side: the loose, the open, and those sharper than `cosine`.
fn edges(mesh: &Mesh, cosine: f64) -> usize {
    let surface = mesh.surface();
    let normal = |face: u32| {
        let corners = surface.corners(surface.stand_in(face));
        triangle::normal(corners.map(|it| it.as_dvec3())).normalize_or_zero()
    };
    let of_face = |face: u32| {
        let (links, own) = (&surface.links[face as usize], normal(face));
        let is_line = |&side: &usize| {
            let sign = if links.is_flipped(side) { -1.0 } else { 1.0 };
            let agreement = sign * own.dot(normal(links.next[side].face()));
            links.leads(face, side) && (!links.is_pair(side) || agreement < cosine)
        };
        (0..3).filter(is_line).count()
    };
    // Odd, since faces lie in leaves of eight that fill from the front.
    let stride = (surface.faces().len() / SAMPLES) | 1;
    let faces = (0..).zip(surface.faces()).step_by(stride);
    let sampled = faces
        .filter(|(_, face)| face.is_used())
        .map(|(at, _)| of_face(at));
    stride * sampled.sum::<usize>() + mesh.geometry.lines.len()
}
