//! How far light has to keep from the edge of a refined mesh's shade.
//!
//! Its triangles are small and uneven, so whatever is measured on each of them would make the edge
//! of the light jitter. These values are set at the source's vertices, and blended in between.

use glam::Vec3A;

use super::fit::Fit;
use super::normals::Kind;
use crate::base::geom::triangle::weighted;
use crate::scene::Geometry;
use crate::scene::origin::Origin;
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

/// See [`Origin::strays`].
pub(super) fn strays(fit: &Fit, refined: &Geometry, origin: &Origin) -> Vec<Option<f32>> {
    let source = &fit.mesh.geometry;
    let mut of_source = vec![0.0_f32; source.triangles.len()];
    for ((index, triangle), &from) in (0..).zip(&refined.triangles).zip(&origin.sources) {
        let Some(face) = fit.surface.face_of(from).filter(|&it| fit.is_curved(it)) else {
            continue;
        };
        let [a, b, c] =
            triangle.map(|v| Vec3A::from(refined.positions[v as usize]) * fit.surface.to_unit);
        let (facet, normals) = (
            (b - a).cross(c - a).normalize_or_zero(),
            fit.normals.corners[face as usize],
        );
        let sines = origin.corners(source, refined, index).map(|at| {
            facet
                .cross(weighted(normals, at).normalize_or_zero())
                .length()
        });
        let worst = &mut of_source[from as usize];
        *worst = sines.into_iter().fold(*worst, f32::max).min(WIDEST_STRAY);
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

    let mut strays = vec![None; source.positions.len()];
    for (_, face, _) in curved() {
        for (own, vertex) in source.triangles[face.source as usize]
            .into_iter()
            .zip(face.vertices)
        {
            let stray = (LEAST_STRAY + welded[vertex as usize]).min(WIDEST_STRAY);
            strays[own as usize] = rounded[vertex as usize].then_some(stray);
        }
    }
    strays
}
