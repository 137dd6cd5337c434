//! The normals that light follows over a refined mesh.
//!
//! Its triangles are small and uneven, so whatever is measured on each of them would make the edge
//! of the light jitter. These values are set at the source's vertices, and blended in between.

use glam::{Vec3, Vec3A};

use super::fit::Fit;
use super::normals::Kind;
use crate::base::geom::tolerance::SAME_NORMAL;
use crate::base::geom::triangle::weighted;
use crate::scene::Geometry;
use crate::scene::origin::{Blend, Origin};
use crate::scene::surface::Face;

/// Rounds of averaging over the source's faces.
const CALMING: usize = 3;
/// Patches meet at slight angles, whose ridges would fray the edge of a light that came closer.
const LEAST_STRAY: f32 = 0.06;
/// A face that strays by more than this sine has no wider effect on its neighbours.
const WIDEST_STRAY: f32 = 0.2;

fn faces(fit: &Fit) -> impl Iterator<Item = (u32, &Face, Kind)> {
    let all = (0..).zip(fit.surface.faces()).zip(&fit.normals.kinds);
    let used = all.filter(|((_, face), _)| face.is_used());
    used.map(|((index, face), &kind)| (index, face, kind))
}

/// For each refined vertex: the normal that the surface was fitted to. One that was shared across
/// a sharp edge stays as it was.
pub(super) fn normals(fit: &Fit, blends: &[Blend]) -> Vec<Vec3> {
    let source = &fit.mesh.geometry;
    let (mut normals, mut set) = (source.normals.clone(), vec![false; source.normals.len()]);
    for (index, face, kind) in faces(fit) {
        let corners = source.triangles[face.source as usize].map(|v| v as usize);
        for (vertex, fitted) in corners.into_iter().zip(fit.normals.corners[index as usize]) {
            let disputed = set[vertex] && fitted.dot(normals[vertex].into()) < SAME_NORMAL;
            let keeps = disputed || kind == Kind::Rigid || fitted == Vec3A::ZERO;
            let given = source.normals[vertex];
            normals[vertex] = if keeps { given } else { fitted.into() };
            set[vertex] = true;
        }
    }
    normals.reserve_exact(blends.len());
    for &Blend { triangle, at } in blends {
        let corners = source.triangles[triangle as usize].map(|v| normals[v as usize]);
        normals.push(weighted(corners, at).normalize_or_zero());
    }
    normals
}

/// For each vertex of `refined` that is on a rounded face: see [`Geometry::strays`].
pub(super) fn strays(fit: &Fit, refined: &Geometry, origin: &Origin) -> Vec<Option<f32>> {
    let source = &fit.mesh.geometry;
    let mut of_source = vec![0.0_f32; source.triangles.len()];
    for (triangle, &source) in refined.triangles.iter().zip(&origin.sources) {
        let [a, b, c] =
            triangle.map(|v| Vec3A::from(refined.positions[v as usize]) * fit.surface.to_unit);
        let facet = (b - a).cross(c - a).normalize_or_zero();
        let sine = |&v: &u32| facet.cross(refined.normals[v as usize].into()).length();
        let worst = &mut of_source[source as usize];
        let sines = triangle.iter().map(sine);
        *worst = sines.fold(*worst, f32::max).min(WIDEST_STRAY);
    }

    let curved = || faces(fit).filter(|&(.., kind)| kind == Kind::Curved);
    let mut welded = vec![0.0_f32; source.positions.len()];
    let mut rounded = vec![false; source.positions.len()];
    for (index, face, _) in curved() {
        for vertex in face.vertices.map(|v| v as usize) {
            welded[vertex] = welded[vertex].max(of_source[face.source as usize]);
            rounded[vertex] |= fit.is_split(index);
        }
    }
    for _ in 0..CALMING {
        let mut sums = vec![[0.0_f32; 2]; welded.len()];
        for (_, face, _) in curved() {
            let sum: f32 = face.vertices.iter().map(|&v| welded[v as usize]).sum();
            for vertex in face.vertices.map(|v| v as usize) {
                sums[vertex] = [sums[vertex][0] + sum, sums[vertex][1] + 3.0];
            }
        }
        welded = Vec::from_iter(sums.iter().map(|[sum, count]| sum / count.max(1.0)));
    }

    // Flat faces come last, since light reaches right to their edge.
    let mut strays = vec![None; source.positions.len()];
    for (_, face, kind) in curved().chain(faces(fit).filter(|&(.., kind)| kind == Kind::Flat)) {
        let corners = source.triangles[face.source as usize];
        for (own, vertex) in corners.into_iter().zip(face.vertices) {
            let stray = match kind {
                Kind::Flat => 0.0,
                _ => (LEAST_STRAY + welded[vertex as usize]).min(WIDEST_STRAY),
            };
            strays[own as usize] = rounded[vertex as usize].then_some(stray);
        }
    }
    strays.reserve_exact(origin.blends.len());
    for &Blend { triangle, at } in &origin.blends {
        let corners =
            source.triangles[triangle as usize].map(|v| strays[v as usize].unwrap_or(0.0));
        strays.push(Some(at.dot(corners.into())));
    }
    strays
}
