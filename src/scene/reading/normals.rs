//! The normals of the faces themselves, whatever the file gives.

use glam::{Vec3A, Vec3Swizzles};

use super::face::Given;
use super::read::Read;
use crate::base::geom::triangle;
use crate::scene::surface::Edge;

/// How many facets are gathered each way round a vertex, which bounds the work at a cone's tip.
const LONGEST_FAN: usize = 32;
/// The cosine (22°) by which the facets round a vertex all lean away from the tip of a cone.
const TIP: f32 = 0.927;

impl Read<'_> {
    /// At the corners of a facet, on the side that it looks to.
    pub fn normals(&self, facet: u32) -> [Vec3A; 3] {
        [0, 1, 2].map(|corner| self.normal(facet, corner))
    }

    pub(super) fn normal(&self, facet: u32, corner: usize) -> Vec3A {
        let (facets, face) = (&self.facets, self.face(facet));
        if let Some(shape) = &face.shape {
            return facets.on_shape(shape, facet, corner);
        }
        let given = (face.given >= Given::Smooth)
            .then(|| facets.geometry.normals[facets.indices(facet)[corner] as usize].into());
        let given = given.filter(|&it: &Vec3A| it.dot(facets.normal(facet)) > 0.0);
        let vertex = facets.surface.faces()[facet as usize].vertices[corner];
        let mean = || {
            let means = self.reading.means.get_or_init(|| self.means());
            Some(means[vertex as usize]).filter(|it| it.dot(facets.normal(facet)) > TIP)
        };
        let is_inner = !self.reading.edges.is_on_edge[vertex as usize];
        let quick = is_inner.then(|| given.or_else(mean)).flatten();
        quick.unwrap_or_else(|| self.of_fan(facet, corner, given))
    }

    /// The weight of a facet's normal at each corner. They are exact on a sphere (Max, 1999), but for a sliver's.
    #[inline]
    fn weights(&self, facet: u32) -> Vec3A {
        let surface = self.facets.surface;
        let [a, b, c] =
            triangle::sides(surface.corners(facet)).map(|[from, to]| (to - from) * surface.to_unit);
        let squares = Vec3A::from([a, b, c].map(Vec3A::length_squared));
        let weights = a.cross(b).length() / (squares * squares.zxy());
        Vec3A::select(weights.is_finite_mask(), weights, Vec3A::ZERO)
    }

    /// One pass over the facets does for most corners what a walk round each would.
    fn means(&self) -> Vec<Vec3A> {
        let (facets, mut sums) = (
            &self.facets,
            vec![Vec3A::ZERO; self.reading.edges.is_on_edge.len()],
        );
        for (facet, face) in (0..)
            .zip(facets.surface.faces())
            .filter(|it| it.1.is_used())
        {
            let edges = [0, 1, 2].map(|side| Edge::new(facet, side));
            let is_sheet = edges
                .iter()
                .all(|&it| facets.is_pair(it) && facets.winding(it) > 0.0);
            let weights = if is_sheet {
                self.weights(facet)
            } else {
                Vec3A::NAN
            };
            for (vertex, weight) in face.vertices.into_iter().zip(weights.to_array()) {
                sums[vertex as usize] += facets.normal(facet) * weight;
            }
        }
        sums.iter_mut().for_each(|it| *it = it.normalize_or_zero());
        sums
    }

    /// From the facets round a free-form corner, as far as the nearest sharp edges. A fitted face
    /// among them has the say. Else the file has, unless it averaged over one of those edges.
    pub(super) fn of_fan(&self, start: u32, corner: usize, mut given: Option<Vec3A>) -> Vec3A {
        let (facets, own) = (&self.facets, self.facets.normal(start));
        let vote = |facet: u32, corner: usize| facets.normal(facet) * self.weights(facet)[corner];
        let (mut sum, mut fitted, mut fan) =
            (vote(start, corner), None, [own; 2 * LONGEST_FAN + 1]);
        let (mut count, mut met) = (1, start);
        'ways: for mut side in [corner, (corner + 2) % 3] {
            let (mut facet, mut corner, mut sign) = (start, corner, 1.0);
            for _ in 0..LONGEST_FAN {
                let edge = Edge::new(facet, side);
                if !facets.is_pair(edge) || self.sharp().has(edge) {
                    given = given.filter(|_| {
                        !facets.is_pair(edge) || facets.shares_normals(edge) != Some(true)
                    });
                    break;
                }
                let entry = facets.surface.next(edge);
                if entry.face() == met {
                    break 'ways;
                }
                corner = facets.mates(edge)[usize::from(side != corner)];
                (facet, sign) = (entry.face(), sign * facets.winding(edge));
                side = if entry.side() == corner {
                    (corner + 2) % 3
                } else {
                    corner
                };
                sum += vote(facet, corner) * sign;
                (fan[count], count) = (facets.normal(facet) * sign, count + 1);
                if let Some(shape) = &self.face(facet).shape {
                    let rank = (shape.kind, self.number(facet));
                    fitted = fitted
                        .filter(|(best, _)| *best <= rank)
                        .or_else(|| Some((rank, facets.on_shape(shape, facet, corner) * sign)));
                }
            }
            met = facet;
        }
        let mean = || {
            sum.try_normalize()
                .filter(|mean| fan[..count].iter().any(|it| it.dot(*mean) > TIP))
        };
        fitted.map(|it| it.1).or(given).or_else(mean).unwrap_or(own)
    }
}
