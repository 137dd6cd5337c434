//! Normals that have nothing to do with their faces, as when an exporter turns a mesh to another
//! up axis and forgets them. Light that followed them would fall on the wrong side of the model.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;

use crate::scene::Geometry;

/// The cosine (60°) past which a normal contradicts its face. Those of a smoothed cube stray by 55°.
const CONTRADICTS: f32 = 0.5;
/// How many triangles of a part are asked.
const SAMPLES: usize = 256;

/// Where most of a part's normals contradict its faces, works them out from those. Edges that the
/// file made hard stay hard.
pub fn mend(geometry: &mut Geometry) {
    if geometry.normals.is_empty() {
        return;
    }
    let runs = geometry.runs().map(|(_, run)| run);
    let wrong = runs.filter(|run| is_contradicted(geometry, run.clone()));
    let triangles: Vec<[u32; 3]> = (wrong.flatten())
        .map(|index| geometry.triangles[index as usize])
        .collect();
    let key = |vertex: u32| {
        let given = [&geometry.positions, &geometry.normals].map(|all| all[vertex as usize]);
        given.map(|it| (it + Vec3::ZERO).to_array().map(f32::to_bits))
    };
    let mut sums = HashMap::<_, Vec3>::new();
    for &triangle in &triangles {
        let (corners, normal) = facet(geometry, triangle);
        for k in (0..3).filter(|_| normal != Vec3::ZERO) {
            let sides = [1, 2].map(|by| (corners[(k + by) % 3] - corners[k]).normalize_or_zero());
            let angle = sides[0].dot(sides[1]).clamp(-1.0, 1.0).acos();
            *sums.entry(key(triangle[k])).or_default() += normal * angle;
        }
    }
    let mean = |&vertex: &u32| (vertex, sums.get(&key(vertex)).copied().unwrap_or_default());
    for (vertex, sum) in triangles.iter().flatten().map(mean).collect::<Vec<_>>() {
        geometry.normals[vertex as usize] = sum.normalize_or_zero();
    }
}

fn is_contradicted(geometry: &Geometry, run: Range<u32>) -> bool {
    let (stride, mut votes) = (run.len().div_ceil(SAMPLES).max(1), 0);
    for index in run.step_by(stride) {
        let triangle = geometry.triangles[index as usize];
        let (_, facet) = facet(geometry, triangle);
        for given in triangle.map(|vertex| geometry.normals[vertex as usize]) {
            if given != Vec3::ZERO && facet != Vec3::ZERO {
                let contradicts = given.dot(facet).abs() < CONTRADICTS;
                votes += if contradicts { 1 } else { -1 };
            }
        }
    }
    votes > 0
}

/// A triangle's corners, and its unit normal or zero.
fn facet(geometry: &Geometry, triangle: [u32; 3]) -> ([Vec3; 3], Vec3) {
    let corners = triangle.map(|vertex| geometry.positions[vertex as usize]);
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    (corners, (b - a).cross(c - a).normalize_or_zero().as_vec3())
}
