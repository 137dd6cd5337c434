//! The normals that light follows over a surface.

use std::iter::successors;

use glam::Vec3A;

use super::{LEAVES_A_TASK, Links, Surface, used};
use crate::base::geom::lanes::WIDTH;
use crate::base::geom::tolerance::{FLAT_NORMAL, SAME_NORMAL};
use crate::base::parallel;
use crate::scene::Geometry;

/// How many normals at one position are compared before another is taken to be new.
const MOST_NORMALS_COMPARED: usize = 16;
/// The sines of the angle within which directions are exactly one (about 0.1°), and of that past
/// which a normal belongs to a bevel and not to the flat face beside it (about 8°).
const EXACT: f32 = 0.002;
const BEVEL: f32 = 0.14;
/// Rounds of averaging. They calm the edge of the light on an irregular mesh.
const CALMING: usize = 2;
/// How far each round takes a vertex towards the mean of its neighbours.
const PULL: f32 = 2.0 / 3.0;
/// The margin for each unit of the sine by which normals stray from their faces, and its limit.
const MARGIN_FOR_STRAY: f32 = 1.25;
const WIDEST_MARGIN: f32 = 0.22;

/// A vertex here is one position with one normal.
pub(crate) struct ShadingNormals {
    /// For each face, its vertices.
    pub corners: Vec<[u32; 3]>,
    /// For each face, whether its normals point against its winding.
    pub reversed: Vec<bool>,
    pub vertices: Vec<ShadingVertex>,
}

#[derive(Clone, Copy)]
pub(crate) struct ShadingVertex {
    pub position: glam::Vec3,
    pub normal: glam::Vec3,
    /// By how much light ends early here, so that its edge stays clear of the facets' sawtooth.
    pub margin: f32,
}

impl ShadingNormals {
    /// Each face with its own normal.
    pub fn flat(surface: &Surface) -> Self {
        Self::gather(surface, &mut surface.facets(), |_, _| None)
    }

    pub fn smooth(surface: &Surface, geometry: &Geometry) -> Self {
        let given = |face: usize, corner: usize| {
            let normal = geometry.normals
                [geometry.triangles[surface.faces()[face].source as usize][corner] as usize];
            (normal != glam::Vec3::ZERO).then_some(normal.into())
        };
        let mut facets = surface.facets();
        let flat = plateaus(surface, &facets, given);
        let mut shading = Self::gather(surface, &mut facets, |face, corner| {
            given(face, corner).filter(|_| !flat[face])
        });

        let faces = shading.corners.iter().zip(&facets);
        let faces = faces.filter(|(_, facet)| **facet != Vec3A::ZERO);
        let mut normals = Vec::from_iter(shading.vertices.iter().map(|it| Vec3A::from(it.normal)));

        // The stray of each vertex that is pinned: to a flat face, or by the geometry.
        let mut pinned = vec![None; normals.len()];
        for (corners, facet) in faces.clone() {
            let is_flat = |&v: &u32| normals[v as usize].dot(*facet) > FLAT_NORMAL;
            if corners.iter().all(is_flat) {
                corners.iter().for_each(|&v| pinned[v as usize] = Some(0.0));
            }
        }
        if !geometry.strays.is_empty() {
            // Backwards, so that the first to be given is the one that stays.
            for (index, face) in used(surface.faces()).rev() {
                let given = geometry.triangles[face.source as usize];
                for (own, given) in shading.corners[index].into_iter().zip(given) {
                    pinned[own as usize] = geometry.strays[given as usize].or(pinned[own as usize]);
                }
            }
        }
        let weights = cotangent_weights(surface);
        // Weighted sums over the neighbours of each vertex, with the weight in the last place.
        let average = |values: &[Vec3A]| {
            let mut sums = vec![glam::Vec4::ZERO; values.len()];
            for (corners, weights) in shading.corners.iter().zip(&weights) {
                for side in (0..3).filter(|&side| weights[side] > 0.0) {
                    let [a, b] = [corners[side] as usize, corners[(side + 1) % 3] as usize];
                    sums[a] += values[b].extend(1.0) * weights[side];
                    sums[b] += values[a].extend(1.0) * weights[side];
                }
            }
            let mean = |(i, sum): (usize, glam::Vec4)| {
                if pinned[i].is_some() || sum.w == 0.0 {
                    values[i]
                } else {
                    values[i].lerp(Vec3A::from_vec4(sum) / sum.w, PULL)
                }
            };
            sums.into_iter().enumerate().map(mean).collect::<Vec<_>>()
        };
        for _ in 0..CALMING {
            let means = average(&normals).into_iter().zip(normals);
            normals = means.map(|(mean, old)| mean.normalize_or(old)).collect();
        }

        let mut agreement = vec![1.0_f32; normals.len()];
        for (corners, facet) in faces {
            for v in corners.map(|v| v as usize) {
                agreement[v] = agreement[v].min(normals[v].dot(*facet).max(0.0));
            }
        }
        let margin = |(cosine, pinned): (f32, &Option<f32>)| {
            let stray = pinned.unwrap_or_else(|| (1.0 - cosine * cosine).sqrt());
            Vec3A::splat((stray * MARGIN_FOR_STRAY).min(WIDEST_MARGIN))
        };
        let mut margins: Vec<Vec3A> = agreement.into_iter().zip(&pinned).map(margin).collect();
        for _ in 0..CALMING {
            margins = average(&margins);
        }
        for (v, vertex) in shading.vertices.iter_mut().enumerate() {
            (vertex.normal, vertex.margin) = (normals[v].into(), margins[v].x);
        }
        shading
    }

    /// Turns each of the `facets` to agree with its vertices.
    fn gather(
        surface: &Surface,
        facets: &mut [Vec3A],
        given: impl Fn(usize, usize) -> Option<Vec3A>,
    ) -> Self {
        const NONE: u32 = u32::MAX;
        let faces = surface.faces();

        let mut shading = Self {
            corners: vec![[0; 3]; faces.len()],
            reversed: vec![false; faces.len()],
            vertices: Vec::new(),
        };
        // A list for each position of the vertices there.
        let last = used(faces).flat_map(|(_, face)| face.vertices).max();
        let (mut latest, mut earlier) = (vec![NONE; last.unwrap_or(0) as usize + 1], Vec::new());
        for (index, face) in used(faces) {
            let mut sum = Vec3A::ZERO;
            for (corner, &welded) in face.vertices.iter().enumerate() {
                let given = given(index, corner);
                let normal = given.unwrap_or(facets[index]);
                sum += normal;
                let latest = &mut latest[welded as usize];
                let some = |vertex: u32| (vertex != NONE).then_some(vertex);
                let here = successors(some(*latest), |&vertex| some(earlier[vertex as usize]));
                let same = given.map_or(1.0 - f32::EPSILON, |_| SAME_NORMAL);
                let found = here
                    .take(MOST_NORMALS_COMPARED)
                    .find(|&v| normal.dot(shading.vertices[v as usize].normal.into()) >= same);
                shading.corners[index][corner] = found.unwrap_or_else(|| {
                    let position = surface.corners(index as u32)[corner].into();
                    earlier.push(std::mem::replace(latest, shading.vertices.len() as u32));
                    shading.vertices.push(ShadingVertex {
                        position,
                        normal: normal.into(),
                        margin: 0.0,
                    });
                    *latest
                });
            }
            if sum.dot(facets[index]) < 0.0 {
                (shading.reversed[index], facets[index]) = (true, -facets[index]);
            }
        }
        shading
    }
}

/// Each face's share of the weight of its sides (Pinkall and Polthier, 1993). The diagonal of a
/// quad weighs nothing, so the way that it was split cannot twist what is averaged.
fn cotangent_weights(surface: &Surface) -> Vec<[f32; 3]> {
    let opposite = |face: usize| {
        let [a, b, c] = surface.corners(face as u32);
        let [ab, bc, ca] = [b - a, c - b, a - c].map(|side| side * surface.to_unit);
        let cotangents = -Vec3A::new(bc.dot(ca), ca.dot(ab), ab.dot(bc)) / ab.cross(bc).length();
        let finite = cotangents.is_finite().then_some(cotangents);
        finite.unwrap_or_default()
    };
    let cotangents = parallel::tabulate(surface.faces().len(), LEAVES_A_TASK * WIDTH, opposite);
    let weights = |(own, links): (&Vec3A, &Links)| {
        [0, 1, 2].map(|side| match links.next[side] {
            other if links.is_pair(side) => {
                own[side] + cotangents[other.face() as usize][other.side()]
            }
            _ => own[side] + own[side],
        })
    };
    cotangents.iter().zip(&surface.links).map(weights).collect()
}

/// The faces of flat areas whose rims have taken the normals of a bevel. Light would end in a
/// wandering line across them, where the eye expects it to end at the edge.
fn plateaus(
    surface: &Surface,
    facets: &[Vec3A],
    given: impl Fn(usize, usize) -> Option<Vec3A>,
) -> Vec<bool> {
    let is_rim = |&face: &usize| {
        let stray = |corner| {
            given(face, corner).map_or(0.0, |normal| normal.cross(facets[face]).length_squared())
        };
        let strays = Vec3A::new(stray(0), stray(1), stray(2));
        strays.min_element() < EXACT * EXACT && strays.max_element() > BEVEL * BEVEL
    };
    let used = (0..facets.len()).filter(|&face| facets[face] != Vec3A::ZERO);
    let mut todo = Vec::from_iter(used.filter(is_rim).map(|face| (face, facets[face])));
    let mut flat = vec![false; facets.len()];
    while let Some((face, normal)) = todo.pop() {
        // A face counts once a neighbour vouches for it, so that no lone one does by chance.
        for other in surface.links[face].next.map(|edge| edge.face() as usize) {
            if other != face
                && !flat[other]
                && facets[other].cross(normal).length_squared() < EXACT * EXACT
                && facets[other] != Vec3A::ZERO
            {
                flat[other] = true;
                todo.push((other, normal));
            }
        }
    }
    flat
}
