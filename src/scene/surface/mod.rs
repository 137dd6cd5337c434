//! A mesh made ready for drawing: welded, connected and ordered in a tree. It lies in the mesh's
//! own space, so every instance and every frame shares it.

mod bundles;
mod connect;
mod shading;
mod sides;
mod weld;

use std::sync::{Arc, OnceLock};

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};
use rayon::prelude::*;

use super::Geometry;
use super::once::once;
use crate::base::geom::lanes::{Mask, Points, WIDTH, Wide, wide};
use crate::base::geom::tree::{Item, Tree};
use crate::base::geom::{Bounds, tolerance};
use crate::base::order::Extremes;
use crate::base::parallel;

pub(crate) use bundles::{Bundle, Slab};
pub(crate) use connect::{Edge, Links};
pub(crate) use shading::{Corners, ShadingNormals, ShadingVertex};
pub(crate) use sides::Sides;

/// Leaves in one thread's share of a pass over a surface.
pub(crate) const LEAVES_A_TASK: usize = 256;
/// How many slivers in a row are crossed in search of a face with a usable normal.
const SLIVER_STEPS: usize = 8;

/// Faces are numbered by leaf and lane, so some numbers are unused.
pub(crate) struct Surface {
    pub tree: Tree,
    pub leaves: Vec<Leaf>,
    faces: Vec<[Face; WIDTH]>,
    pub links: Vec<Links>,
    pub slivers: Vec<Sliver>,
    pub bundles: Vec<Bundle>,
    pub bounds: Bounds,
    /// In the mesh's own units.
    pub tolerance: f64,
    /// A power of two that brings the mesh to about unit size, so that products of four or six
    /// lengths stay within `f32`.
    pub to_unit: f32,
    /// Where the surface cuts through itself, once that has been asked.
    pub self_crossings: OnceLock<Vec<Crossing>>,
    /// The face of each triangle.
    by_source: OnceLock<Vec<u32>>,
    /// Flat, and smooth.
    shadings: [OnceLock<Arc<ShadingNormals>>; 2],
}

/// The corners of eight faces.
#[derive(Clone, Copy)]
pub(crate) struct Leaf(pub [Points; 3]);

#[derive(Clone, Copy)]
pub(crate) struct Face {
    /// Welded: for each corner, the first of the mesh's positions that equals it.
    pub vertices: [u32; 3],
    /// The triangle of the mesh that this is.
    pub source: u32,
}

/// A face too thin to have a direction, and the neighbour that lends it one.
#[derive(Clone, Copy)]
pub(crate) struct Sliver {
    pub face: u32,
    pub stand_in: u32,
    pub flipped: bool,
}

/// A segment along which two faces meet.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub ends: [DVec3; 2],
    pub faces: [u32; 2],
    /// For each face, the edge of it that the segment runs along, if any.
    pub along: [Option<u8>; 2],
}

impl Face {
    const UNUSED: Self = Self {
        vertices: [u32::MAX; 3],
        source: u32::MAX,
    };

    pub fn is_used(&self) -> bool {
        self.source != u32::MAX
    }
}

impl Leaf {
    #[inline(always)]
    pub fn corners(&self, lane: usize) -> [Vec3A; 3] {
        let [a, b, c] = &self.0;
        [a.get(lane), b.get(lane), c.get(lane)]
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> [Wide<S>; 3] {
        let [a, b, c] = &self.0;
        [a.load(simd), b.load(simd), c.load(simd)]
    }

    /// Each face's normal, as long as twice its area, and the square of its longest edge, after
    /// scaling by `to_unit`.
    #[inline(always)]
    pub fn shapes<S: Simd>(&self, simd: S, to_unit: f32) -> (Wide<S>, f32x8<S>) {
        let ([a, b, c], scale) = (self.load(simd), f32x8::splat(simd, to_unit));
        let (ab, ac, bc) = (
            (b - a).scaled(scale),
            (c - a).scaled(scale),
            (c - b).scaled(scale),
        );
        (ab.cross(ac), ab.dot(ab).max(ac.dot(ac)).max(bc.dot(bc)))
    }
}

impl Surface {
    pub fn new(geometry: &Geometry, bounds: Bounds) -> Self {
        let corner = |v: u32| Vec3A::from(geometry.positions[v as usize]);
        let item = |index: usize| {
            let [a, b, c] = geometry.triangles[index];
            let own = Bounds::around([corner(a), corner(b), corner(c)]);
            Item::new(index as u32, own, &bounds)
        };
        let arrange = || {
            let mut items =
                parallel::tabulate(geometry.triangles.len(), LEAVES_A_TASK * WIDTH, item);
            (Tree::arrange(&mut items, WIDTH), items)
        };
        let (((mut tree, ranges), items), welded) =
            parallel::join(arrange, || weld::weld(&geometry.positions));

        let faces_of = |leaf: usize| {
            let mut faces = [Face::UNUSED; WIDTH];
            let own = &items[ranges[leaf].start as usize..ranges[leaf].end as usize];
            for (face, item) in faces.iter_mut().zip(own) {
                let [a, b, c] = geometry.triangles[item.id() as usize];
                let [a, b, c] = [welded[a as usize], welded[b as usize], welded[c as usize]];
                if a != b && b != c && c != a {
                    *face = Face {
                        vertices: [a, b, c],
                        source: item.id(),
                    };
                }
            }
            faces
        };
        let mut faces = parallel::tabulate(ranges.len(), LEAVES_A_TASK, faces_of);
        drop((items, welded));
        let links = connect::connect(faces.as_flattened_mut(), geometry);

        let leaf_of = |faces: &[Face; WIDTH]| {
            let (mut leaf, mut bounds) = (Leaf([Points::UNUSED; 3]), Bounds::EMPTY);
            for (lane, face) in used(faces) {
                for (points, vertex) in leaf.0.iter_mut().zip(face.vertices) {
                    let point = corner(vertex);
                    points.set(lane, point);
                    (bounds.min, bounds.max) = (bounds.min.min(point), bounds.max.max(point));
                }
            }
            (leaf, bounds)
        };
        let (mut leaves, mut boxes) = (Vec::new(), Vec::new());
        let each = faces.par_iter().with_min_len(LEAVES_A_TASK).map(leaf_of);
        each.unzip_into_vecs(&mut leaves, &mut boxes);
        tree.fit(&boxes);

        let size = bounds.diagonal();
        let magnitude = size.max(bounds.reach().max_element().into());
        let mut surface = Self {
            tree,
            leaves,
            faces,
            links,
            slivers: Vec::new(),
            bundles: Vec::new(),
            bounds,
            tolerance: tolerance::of_object(size, magnitude),
            to_unit: (-size.log2().round().clamp(-120.0, 120.0)).exp2() as f32,
            self_crossings: OnceLock::new(),
            by_source: OnceLock::new(),
            shadings: Default::default(),
        };
        surface.slivers = surface.find_slivers();
        bundles::find(&mut surface);
        surface
    }

    #[inline(always)]
    pub fn faces(&self) -> &[Face] {
        self.faces.as_flattened()
    }

    #[inline(always)]
    pub fn corners(&self, face: u32) -> [Vec3A; 3] {
        self.leaves[face as usize / WIDTH].corners(face as usize % WIDTH)
    }

    /// The vertices of a leaf's faces, by corner.
    #[inline(always)]
    pub fn vertices(&self, leaf: usize) -> [[u32; WIDTH]; 3] {
        let mut vertices = [[0; WIDTH]; 3];
        for (lane, face) in self.faces[leaf].iter().enumerate() {
            [vertices[0][lane], vertices[1][lane], vertices[2][lane]] = face.vertices;
        }
        vertices
    }

    /// The next use of an edge by a face: itself on a border, and otherwise round a ring.
    #[inline(always)]
    pub fn next(&self, edge: Edge) -> Edge {
        self.links[edge.face() as usize].next[edge.side()]
    }

    /// Whether the three faces or more of an edge all lie within this cosine of one plane, as where a
    /// part has been pasted onto itself.
    pub fn is_doubled(&self, edge: Edge, normals: &[Vec3A], cosine: f32) -> bool {
        let ring = std::iter::successors(Some(self.next(edge)), |&it| Some(self.next(it)));
        let own = normals[edge.face() as usize];
        ring.take_while(|&it| it != edge)
            .all(|it| own.dot(normals[it.face() as usize]).abs() > cosine)
    }

    /// The face itself, or for a sliver the one beyond it, which is what shows beside its edges.
    pub fn stand_in(&self, face: u32) -> u32 {
        let found = self.slivers.binary_search_by_key(&face, |it| it.face);
        found.map_or(face, |index| self.slivers[index].stand_in)
    }

    /// The face that a triangle of the mesh is, unless it is empty or repeats another.
    pub fn face_of(&self, triangle: u32) -> Option<u32> {
        let faces = self.by_source.get_or_init(|| {
            let last = used(self.faces()).map(|it| it.1.source as usize).max();
            let mut faces = vec![u32::MAX; last.unwrap_or(0) + 1];
            used(self.faces()).for_each(|(index, face)| faces[face.source as usize] = index as u32);
            faces
        });
        faces
            .get(triangle as usize)
            .copied()
            .filter(|&it| it != u32::MAX)
    }

    /// The normals of the facets, or else those that each face is given.
    pub fn shading(&self, smooth: Option<&(dyn Fn(u32) -> Corners + Sync)>) -> Arc<ShadingNormals> {
        let make = || match smooth {
            Some(corners) => Arc::new(ShadingNormals::smooth(self, corners)),
            None => Arc::new(ShadingNormals::flat(self)),
        };
        once(&self.shadings[usize::from(smooth.is_some())], make).clone()
    }

    /// Each face's unit normal; zero for a face that has none.
    pub fn facets(&self) -> Vec<Vec3A> {
        let facet = |face: usize| {
            let [a, b, c] = self.corners(face as u32);
            let (ab, ac) = ((b - a) * self.to_unit, (c - a) * self.to_unit);
            ab.cross(ac).normalize_or_zero()
        };
        let mut facets = parallel::tabulate(self.faces().len(), LEAVES_A_TASK * WIDTH, facet);
        for sliver in &self.slivers {
            facets[sliver.face as usize] =
                facets[sliver.stand_in as usize] * if sliver.flipped { -1.0 } else { 1.0 };
        }
        facets
    }

    fn find_slivers(&self) -> Vec<Sliver> {
        let height = self.tolerance as f32 * self.to_unit;
        let thin_in = |leaf: usize| {
            wide!(simd => {
                let (normal, longest) = self.leaves[leaf].shapes(simd, self.to_unit);
                Mask::of(normal.dot(normal).simd_le(longest * (height * height))).0 as u8
            })
        };
        let thin = parallel::gather(self.leaves.len(), LEAVES_A_TASK, |leaf| [thin_in(leaf)]);
        let is_thin = |face: u32| thin[face as usize / WIDTH] >> (face as usize % WIDTH) & 1 != 0;
        let resolve = |face: u32| {
            let (mut at, mut from, mut flipped) = (face, face, false);
            for _ in 0..SLIVER_STEPS {
                let (links, corners) = (&self.links[at as usize], self.corners(at));
                let length = |side: usize| corners[side].distance_squared(corners[(side + 1) % 3]);
                let exits =
                    (0..3).filter(|&side| links.is_pair(side) && links.next[side].face() != from);
                let side = exits.most_by(|&side| length(side))?;
                (from, at) = (at, links.next[side].face());
                flipped ^= links.is_flipped(side);
                if !is_thin(at) {
                    return Some(Sliver {
                        face,
                        stand_in: at,
                        flipped,
                    });
                }
            }
            None
        };
        let lanes = |(leaf, &mask): (usize, &u8)| {
            Mask(mask.into()).map(move |lane| (leaf * WIDTH + lane) as u32)
        };
        let faces = thin.iter().enumerate().flat_map(lanes);
        faces.filter_map(resolve).collect()
    }
}

/// The faces that are in use, each after its place in the list.
fn used(faces: &[Face]) -> impl DoubleEndedIterator<Item = (usize, &Face)> {
    faces.iter().enumerate().filter(|(_, face)| face.is_used())
}
