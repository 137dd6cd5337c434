//! The normals that light follows over a surface.

use std::iter::successors;

use glam::Vec3A;

use super::{LEAVES_A_TASK, Links, Surface, used};
use crate::base::geom::lanes::WIDTH;
use crate::base::geom::tolerance::SAME_NORMAL;
use crate::base::parallel;

/// How many normals at one position are compared before another is taken to be new.
const MOST_NORMALS_COMPARED: usize = 16;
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
    pub vertices: Vec<ShadingVertex>,
}

#[derive(Clone, Copy)]
pub(crate) struct ShadingVertex {
    pub position: glam::Vec3,
    pub normal: glam::Vec3,
    /// By how much light ends early here, so that its edge stays clear of the facets' sawtooth.
    pub margin: f32,
}

/// What light follows at the corners of a face.
#[derive(Clone, Copy)]
pub(crate) struct Corners {
    /// On the side that the face looks to.
    pub normals: [Vec3A; 3],
    /// Where it was rounded, the sine by which the faces round each stray from their normals. Light
    /// takes such normals as they are.
    pub strays: [Option<f32>; 3],
    pub is_plane: bool,
    /// The file asks for light by its facets.
    pub is_faceted: bool,
}

impl Corners {
    pub fn flat(normal: Vec3A) -> Self {
        Self {
            normals: [normal; 3],
            strays: [None; 3],
            is_plane: true,
            is_faceted: false,
        }
    }
}

impl ShadingNormals {
    /// Each face with its own normal.
    pub fn flat(surface: &Surface) -> Self {
        let facets = surface.facets();
        Self::gather(surface, |face| ([facets[face]; 3], true))
    }

    pub fn smooth(surface: &Surface, corners: &(dyn Fn(u32) -> Corners + Sync)) -> Self {
        let facets = surface.facets();
        let given = parallel::tabulate(facets.len(), LEAVES_A_TASK * WIDTH, |face| {
            let own = surface.faces()[face]
                .is_used()
                .then(|| corners(face as u32));
            let own = own
                .filter(|it| !it.is_faceted)
                .unwrap_or(Corners::flat(facets[face]));
            let strays = if own.is_plane {
                [Some(0.0); 3]
            } else {
                own.strays
            };
            (own.normals.map(glam::Vec3::from), strays, own.is_plane)
        });
        let mut shading = Self::gather(surface, |face| {
            (given[face].0.map(Vec3A::from), given[face].2)
        });
        let faces = shading.corners.iter().zip(&facets);
        let faces = faces.filter(|(_, facet)| **facet != Vec3A::ZERO);
        let mut normals = Vec::from_iter(shading.vertices.iter().map(|it| Vec3A::from(it.normal)));

        // The stray of each vertex that is pinned: to a plane, which light reaches to its edge, or by rounding.
        let mut pinned = vec![None; normals.len()];
        for (face, _) in used(surface.faces()) {
            for (vertex, stray) in shading.corners[face].into_iter().zip(given[face].1) {
                let known = &mut pinned[vertex as usize];
                *known = stray.into_iter().chain(*known).reduce(f32::min);
            }
        }
        drop(given);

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

    /// `given` has a face's normals, and whether they are exact.
    fn gather(surface: &Surface, given: impl Fn(usize) -> ([Vec3A; 3], bool)) -> Self {
        const NONE: u32 = u32::MAX;
        let faces = surface.faces();

        let mut shading = Self {
            corners: vec![[0; 3]; faces.len()],
            vertices: Vec::new(),
        };
        // A list for each position of the vertices there.
        let last = used(faces).flat_map(|(_, face)| face.vertices).max();
        let (mut latest, mut earlier) = (vec![NONE; last.unwrap_or(0) as usize + 1], Vec::new());
        for (index, face) in used(faces) {
            let (normals, are_exact) = given(index);
            for (corner, (&welded, normal)) in face.vertices.iter().zip(normals).enumerate() {
                let latest = &mut latest[welded as usize];
                let some = |vertex: u32| (vertex != NONE).then_some(vertex);
                let here = successors(some(*latest), |&vertex| some(earlier[vertex as usize]));
                let same = if are_exact {
                    1.0 - 4.0 * f32::EPSILON
                } else {
                    SAME_NORMAL
                };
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
