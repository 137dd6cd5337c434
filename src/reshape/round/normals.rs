//! The normals that a mesh is rounded by.
//!
//! Those of a free-form face were made for shading, and many are averages: a broad facet takes on
//! the normals of a narrow one. Believed as they stand, they would make it swell.

use std::collections::HashMap;

use glam::Vec3A;

use super::BATCH;
use crate::base::geom::triangle;
use crate::base::order::Extremes;
use crate::base::parallel;
use crate::scene::Mesh;
use crate::scene::reading::Given;
use crate::scene::surface::{Edge, Sides, Surface};

/// A vertex whose normal strays from all its faces by more than this cosine (35°) is a cone's tip.
const TIP: f32 = 0.82;
/// Between these ratios of an edge's length to that of the edge which carries it on, the turn
/// between them comes to belong to the short one alone.
const UNEVEN: [f32; 2] = [2.0, 3.5];
/// The cosine within which two edges at a vertex carry each other on.
const ONWARD: f32 = 0.6;
/// The edges at a vertex are compared in pairs only up to this number.
const MOST_SPOKES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Curved,
    /// It keeps its plane, though its rim may curve in that.
    Flat,
    /// Nothing says that it is round, so its edges stay straight.
    Rigid,
}

/// Lengths here are those of the mesh at about unit size.
pub(super) struct Normals {
    pub facets: Vec<Vec3A>,
    pub kinds: Vec<Kind>,
    /// For each corner of each face; zero at the tip of a cone.
    pub corners: Vec<[Vec3A; 3]>,
    /// For each face, a bit for each side across which the surface is smooth.
    smooth: Sides,
    /// For each welded vertex, how many sharp sides start there.
    creases: Vec<u8>,
}

/// A corner of a face, named by the side that starts there.
pub(super) type Corner = Edge;

/// An edge as it leaves a vertex.
#[derive(Clone, Copy)]
pub(super) struct Spoke {
    pub vector: Vec3A,
    /// At its other end.
    pub far: Corner,
}

impl Spoke {
    /// To the next corner of the face, or else to the one before.
    pub fn new(surface: &Surface, corner: Corner, onward: bool) -> Self {
        let (vector, far) = match onward {
            true => (vector(surface, corner), turned(corner, 1)),
            false => (-vector(surface, turned(corner, 2)), turned(corner, 2)),
        };
        Self { vector, far }
    }
}

/// A long edge at a vertex whose normal leans towards a bevel.
struct Lean {
    /// Any one of the fan that has that normal.
    corner: Corner,
    spoke: Spoke,
    /// How sure that is, from 0 to 1.
    weight: f32,
}

pub(super) fn turned(corner: Corner, by: usize) -> Corner {
    Edge::new(corner.face(), (corner.side() + by) % 3)
}

/// From the start of a side to its end.
#[inline]
pub(super) fn vector(surface: &Surface, side: Edge) -> Vec3A {
    let corners = surface.corners(side.face());
    (corners[(side.side() + 1) % 3] - corners[side.side()]) * surface.to_unit
}

impl Normals {
    pub fn new(mesh: &Mesh) -> Self {
        let (read, surface) = (mesh.read(), &**mesh.surface());
        let own = |facet: usize| {
            let (used, facet) = (&surface.faces()[facet], facet as u32);
            if !used.is_used() {
                return [(Kind::Rigid, [Vec3A::ZERO; 3])];
            }
            let (face, normals) = (read.face(facet), &mesh.geometry.normals);
            let is_sound =
                |&vertex: &u32| read.facet(facet).dot(normals[vertex as usize].into()) > 0.0;
            let is_curved = match face.shape {
                Some(_) => read.is_fitted(facet),
                None => {
                    face.given >= Given::Smooth
                        && !read.is_vague(facet)
                        && mesh.geometry.triangles[used.source as usize]
                            .iter()
                            .all(is_sound)
                }
            };
            [match (is_curved, face.is_plane()) {
                (true, _) => (Kind::Curved, read.normals(facet)),
                (_, true) => (Kind::Flat, read.normals(facet)),
                _ => (Kind::Rigid, [read.facet(facet); 3]),
            }]
        };
        let count = surface.faces().len();
        let (kinds, corners): (Vec<_>, _) = parallel::gather(count, BATCH, own).into_iter().unzip();
        let is_smooth = |side: Edge| {
            let links = &surface.links[side.face() as usize];
            links.is_pair(side.side())
                && !links.is_flipped(side.side())
                && !read.sharp().has(side)
                && [side, surface.next(side)]
                    .iter()
                    .all(|it| kinds[it.face() as usize] != Kind::Rigid)
        };
        let bits =
            |face: usize| triangle::side_bits(|side| is_smooth(Edge::new(face as u32, side)));
        let mut normals = Self {
            facets: Vec::from_iter((0..count as u32).map(|it| read.facet(it))),
            smooth: Sides(parallel::tabulate(count, BATCH, bits)),
            creases: vec![0; mesh.geometry.positions.len()],
            kinds,
            corners,
        };
        for (facet, face) in (0..).zip(surface.faces()).filter(|it| it.1.is_used()) {
            for side in Edge::all(facet)
                .into_iter()
                .filter(|&side| read.sharp().has(side))
            {
                let count = &mut normals.creases[face.vertices[side.side()] as usize];
                *count = count.saturating_add(1);
            }
        }
        normals.mend(surface, &|facet| {
            read.face(facet).shape.is_none() && read.face(facet).given != Given::True
        });
        normals
    }

    pub fn at(&self, corner: Corner) -> Vec3A {
        self.corners[corner.face() as usize][corner.side()]
    }

    pub fn kind(&self, edge: Edge) -> Kind {
        self.kinds[edge.face() as usize]
    }

    pub fn facet(&self, edge: Edge) -> Vec3A {
        self.facets[edge.face() as usize]
    }

    /// Whether three sharp edges or more meet at a corner.
    pub fn is_junction(&self, surface: &Surface, corner: Corner) -> bool {
        self.creases[surface.faces()[corner.face() as usize].vertices[corner.side()] as usize] > 2
    }

    pub fn is_smooth(&self, side: Edge) -> bool {
        self.smooth.has(side)
    }

    /// The next corner round a vertex, one way or the other, unless a sharp edge comes first.
    pub fn step(&self, surface: &Surface, corner: Corner, onward: bool) -> Option<Corner> {
        let side = turned(corner, if onward { 0 } else { 2 });
        (self.is_smooth(side)).then(|| turned(surface.next(side), usize::from(onward)))
    }

    /// Gives each smooth fan of free-form corners the normal that its shape calls for.
    fn mend(&mut self, surface: &Surface, is_free: &dyn Fn(u32) -> bool) {
        let mut done = vec![0_u8; self.kinds.len()];
        let (mut fan, mut spokes) = (Vec::new(), Vec::new());
        let (mut tips, mut leans) = (Vec::<Corner>::new(), Vec::new());
        for face in (0..self.kinds.len())
            .filter(|&face| self.kinds[face] == Kind::Curved && is_free(face as u32))
        {
            for start in Edge::all(face as u32) {
                if done[face] >> start.side() & 1 != 0 {
                    continue;
                }
                let closed = self.gather(surface, start, &mut fan);
                for corner in &fan {
                    done[corner.face() as usize] |= 1 << corner.side();
                }
                if !fan.iter().all(|corner| is_free(corner.face())) {
                    continue;
                } else if fan
                    .iter()
                    .all(|&corner| self.at(corner).dot(self.facet(corner)) < TIP)
                {
                    tips.extend(&fan);
                    continue;
                } else if fan.len() >= MOST_SPOKES {
                    continue;
                }
                spokes.clear();
                spokes.extend((!closed).then(|| Spoke::new(surface, fan[0], false)));
                spokes.extend(fan.iter().map(|&corner| Spoke::new(surface, corner, true)));
                leans.extend(leans_among(&spokes, start, self.at(start)));
            }
        }
        for corner in tips {
            self.corners[corner.face() as usize][corner.side()] = Vec3A::ZERO;
        }
        self.right(surface, &leans);
    }

    /// Puts the smooth fan round a corner in order, and says whether it goes all the way round.
    fn gather(&self, surface: &Surface, start: Corner, fan: &mut Vec<Corner>) -> bool {
        let round = |onward| {
            let next = move |&corner: &Corner| self.step(surface, corner, onward);
            std::iter::successors(next(&start), next).take_while(move |&corner| corner != start)
        };
        fan.clear();
        fan.push(start);
        fan.extend(round(true));
        let closed = self.step(surface, fan[fan.len() - 1], true).is_some();
        if !closed {
            fan.reverse();
            fan.extend(round(false));
            fan.reverse();
        }
        closed
    }

    /// Tilts leaning normals back, until each long edge bends no more there than at its other end.
    fn right(&mut self, surface: &Surface, leans: &[Lean]) {
        let vertex = |c: Corner| surface.faces()[c.face() as usize].vertices[c.side()];
        let ends = |lean: &Lean| (vertex(lean.corner), vertex(lean.spoke.far));
        let weights: HashMap<_, _> = leans.iter().map(|lean| (ends(lean), lean.weight)).collect();
        let allowed = |lean: &Lean| {
            let (near, far) = ends(lean);
            let trust = 1.0 - weights.get(&(far, near)).unwrap_or(&0.0);
            -lean.spoke.vector.normalize().dot(self.at(lean.spoke.far)) * trust
        };
        let allowed: Vec<f32> = leans.iter().map(allowed).collect();
        let mut fan = Vec::new();
        for (lean, allowed) in leans.iter().zip(allowed) {
            self.gather(surface, lean.corner, &mut fan);
            let (normal, along) = (self.at(fan[0]), lean.spoke.vector.normalize());
            let rise = normal.dot(along);
            let wanted =
                rise + (rise.clamp(allowed.min(0.0), allowed.max(0.0)) - rise) * lean.weight;
            let square = (normal - along * rise).normalize_or(normal);
            for corner in &fan {
                self.corners[corner.face() as usize][corner.side()] =
                    square * (1.0 - wanted * wanted).max(0.0).sqrt() + along * wanted;
            }
        }
    }
}

/// The long spokes that carry on a short one, and that the normal would bend far less tightly.
/// A true normal bends both alike.
fn leans_among(spokes: &[Spoke], corner: Corner, normal: Vec3A) -> impl Iterator<Item = Lean> {
    let lengths = || spokes.iter().map(|spoke| spoke.vector.length_squared());
    let long = lengths().fold(f32::INFINITY, f32::min) * UNEVEN[0] * UNEVEN[0];
    let mut headings = [Vec3A::ZERO; MOST_SPOKES];
    if lengths().any(|length| length > long) {
        for (heading, Spoke { vector, .. }) in headings.iter_mut().zip(spokes) {
            *heading = vector.reject_from_normalized(normal).normalize_or_zero();
        }
    }
    let opposite = move |i: usize| {
        let cosine = |j: &usize| headings[i].dot(headings[*j]);
        let best = (0..spokes.len()).least_by(cosine);
        best.filter(|j| cosine(j) < -ONWARD)
    };
    let candidates = (0..spokes.len()).filter(move |&i| spokes[i].vector.length_squared() > long);
    candidates.filter_map(move |i| {
        let j = opposite(i).filter(|&j| opposite(j) == Some(i))?;
        let [long, short] = [i, j].map(|k| spokes[k].vector);
        let bend = |v: Vec3A| v.dot(normal).abs() / v.length_squared();
        let uneven = (long.length() / short.length()).min(bend(short) / bend(long));
        let weight = ((uneven - UNEVEN[0]) / (UNEVEN[1] - UNEVEN[0])).min(1.0);
        // A long edge that sags no more than the short one does is doing no harm.
        let swells = long.dot(normal).abs() > short.dot(normal).abs();
        (weight > 0.0 && swells).then_some(Lean {
            corner,
            spoke: spokes[i],
            weight,
        })
    })
}
