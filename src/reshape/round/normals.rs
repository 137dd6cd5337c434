//! What a mesh's normals really say about its shape.
//!
//! They are made for shading, and many are averages: a flat face takes on the normals of its bevel,
//! and a drum those of its lid. Believed as they stand, they would make such things swell.

use std::collections::HashMap;

use glam::Vec3A;

use super::BATCH;
use crate::base::geom::tolerance::{ONE_NORMAL, SAME_NORMAL};
use crate::base::order::Extremes;
use crate::base::parallel;
use crate::scene::Geometry;
use crate::scene::surface::{Edge, Face, Surface};

/// The cosine of the sharpest edge that shared normals can make smooth: a little over 60°, so that
/// a rod of six sides is round and one of five is not.
const COARSEST: f32 = 0.45;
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
    /// Its normals are missing or inside out, so its edges stay straight.
    Rigid,
}

impl Kind {
    /// As far as a face's own normals tell.
    pub fn of(corners: &[Vec3A; 3], facet: Vec3A) -> Self {
        if !corners.iter().all(|normal| normal.dot(facet) > 0.0) {
            Self::Rigid
        } else if corners[1..].iter().all(|n| n.dot(corners[0]) > ONE_NORMAL) {
            Self::Flat
        } else {
            Self::Curved
        }
    }
}

/// Lengths here are those of the mesh at about unit size.
pub(super) struct Normals {
    pub facets: Vec<Vec3A>,
    pub kinds: Vec<Kind>,
    /// For each corner of each face; zero at the tip of a cone.
    pub corners: Vec<[Vec3A; 3]>,
    /// For each face, a bit for each side across which the surface is smooth.
    smooth: Vec<u8>,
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

pub(super) fn sides(face: u32) -> impl Iterator<Item = Edge> {
    (0..3).map(move |side| Edge::new(face, side))
}

/// From the start of a side to its end.
#[inline]
pub(super) fn vector(surface: &Surface, side: Edge) -> Vec3A {
    let corners = surface.corners(side.face());
    (corners[(side.side() + 1) % 3] - corners[side.side()]) * surface.to_unit
}

impl Normals {
    pub fn new(surface: &Surface, geometry: &Geometry) -> Self {
        let given = |face: &Face| match face.is_used() {
            true => geometry.triangles[face.source as usize]
                .map(|vertex| Vec3A::from(geometry.normals[vertex as usize])),
            false => [Vec3A::ZERO; 3],
        };
        let mut normals = Self {
            facets: surface.facets(),
            kinds: Vec::new(),
            corners: surface.faces().iter().map(given).collect(),
            smooth: Vec::new(),
        };
        normals.kinds = (normals.corners.iter().zip(&normals.facets))
            .map(|(corners, &facet)| Kind::of(corners, facet))
            .collect();
        normals.smooth = parallel::gather(normals.kinds.len(), BATCH, |face| {
            let smooth = sides(face as u32).filter(|&it| normals.join(surface, it) == Some(true));
            [smooth.map(|side| 1_u8 << side.side()).sum::<u8>()]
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

    pub fn is_smooth(&self, side: Edge) -> bool {
        self.smooth[side.face() as usize] >> side.side() & 1 != 0
    }

    /// If the faces on a side share a normal at either end, whether their angle bears that out.
    fn join(&self, surface: &Surface, side: Edge) -> Option<bool> {
        let (links, other) = (&surface.links[side.face() as usize], surface.next(side));
        let sound = links.is_pair(side.side())
            && !links.is_flipped(side.side())
            && self.kind(side) != Kind::Rigid
            && self.kind(other) != Kind::Rigid;
        let same = |a, b| self.at(a).dot(self.at(b)) >= SAME_NORMAL;
        (sound && (same(side, turned(other, 1)) || same(turned(side, 1), other)))
            .then(|| self.facet(side).dot(self.facet(other)) > COARSEST)
    }

    /// The next corner round a vertex, one way or the other, unless a sharp edge comes first.
    pub fn step(&self, surface: &Surface, corner: Corner, onward: bool) -> Option<Corner> {
        let side = turned(corner, if onward { 0 } else { 2 });
        (self.is_smooth(side)).then(|| turned(surface.next(side), usize::from(onward)))
    }

    /// Gives each smooth fan of corners the normal that its shape calls for.
    pub fn mend(&mut self, surface: &Surface) {
        let mut done = vec![0_u8; self.kinds.len()];
        let (mut fan, mut spokes) = (Vec::new(), Vec::new());
        let (mut mended, mut leans) = (Vec::new(), Vec::new());
        for face in (0..self.kinds.len()).filter(|&face| self.kinds[face] == Kind::Curved) {
            for start in sides(face as u32) {
                if done[face] >> start.side() & 1 != 0 {
                    continue;
                }
                let closed = self.gather(surface, start, &mut fan);
                for corner in &fan {
                    done[corner.face() as usize] |= 1 << corner.side();
                }
                let flat = fan.iter().find(|&&corner| self.kind(corner) == Kind::Flat);
                let normal = match flat {
                    Some(&flat) => Some(self.facet(flat)),
                    None => self.remade(surface, &fan, closed),
                };
                if let Some(normal) = normal {
                    mended.extend(fan.iter().map(|&corner| (corner, normal)));
                }
                if flat.is_some() || normal == Some(Vec3A::ZERO) || fan.len() >= MOST_SPOKES {
                    continue;
                }
                spokes.clear();
                spokes.extend((!closed).then(|| Spoke::new(surface, fan[0], false)));
                spokes.extend(fan.iter().map(|&corner| Spoke::new(surface, corner, true)));
                let normal = normal.unwrap_or(self.at(start));
                leans.extend(leans_among(&spokes, start, normal));
            }
        }
        for (corner, normal) in mended {
            self.corners[corner.face() as usize][corner.side()] = normal;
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

    /// A new normal for a fan, if the one that it has was averaged over a sharp edge or a tip.
    fn remade(&self, surface: &Surface, fan: &[Corner], closed: bool) -> Option<Vec3A> {
        let bounds = [turned(fan[0], 2), fan[fan.len() - 1]];
        if !closed && bounds.iter().any(|&it| self.join(surface, it).is_some()) {
            let share = |&corner: &Corner| {
                let [a, b] = [true, false].map(|onward| Spoke::new(surface, corner, onward));
                self.facet(corner) * a.vector.angle_between(b.vector)
            };
            return Some(fan.iter().map(share).sum::<Vec3A>().normalize_or_zero());
        }
        let strays = |&corner: &Corner| self.at(corner).dot(self.facet(corner)) < TIP;
        fan.iter().all(strays).then_some(Vec3A::ZERO)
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
