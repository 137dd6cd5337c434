//! The cubic curve that an edge stands for, after the PN triangles of Vlachos et al. (2001).

use std::iter::successors;

use glam::Vec3A;

use super::normals::{Corner, Kind, Normals, Spoke, turned, vector};
use crate::base::geom::triangle;
use crate::base::order::Extremes;
use crate::scene::reading::Read;
use crate::scene::surface::{Edge, Surface};

/// The sine of the angle between two normals below which they no longer fix a crease's direction.
const SHALLOW: f32 = 0.1;
/// The cosine of the widest angle between a crease and its chord: a little over 30°.
const WIDEST_CREASE: f32 = 0.82;
/// A face is a needle if its shortest side is less than this share of the next.
const NEEDLE: f32 = 0.75;
/// An edge at a vertex runs across another if their cosine is less than this.
const ACROSS: f32 = 0.6;
/// How much normals must turn across an edge to say how it veers, in radians.
const TELLING: f32 = 0.04;
/// How many faces round a vertex are searched for the edge that runs across.
const SEARCHED: usize = 3;

/// How far a curve's inner control points lie from the thirds of its chord.
pub(super) type Handles = [Vec3A; 2];

/// The curve of a side, from its start to its end.
pub(super) fn handles(
    surface: &Surface,
    read: &Read,
    normals: &Normals,
    side: Edge,
) -> Option<Handles> {
    let (links, beyond) = (&surface.links[side.face() as usize], surface.next(side));
    let kinds = [side, beyond].map(|edge| normals.kind(edge));
    if links.is_many(side.side())
        || links.is_flipped(side.side())
        || kinds.contains(&Kind::Rigid)
        || !kinds.contains(&Kind::Curved)
    {
        return None;
    }
    if let Some(curve) = read.curve(side) {
        // The cubic through its thirds.
        let [start, end] =
            triangle::ends(surface.corners(side.face()), side.side()).map(|it| it.as_dvec3());
        let [a, b] = [1.0 / 3.0, 2.0 / 3.0]
            .map(|t| ((curve.at(t) - start.lerp(end, t)) * f64::from(surface.to_unit)).as_vec3a());
        return (a + b)
            .is_finite()
            .then_some([3.0 * a - 1.5 * b, 3.0 * b - 1.5 * a]);
    }
    if kinds[0] == Kind::Flat {
        return handles(surface, read, normals, beyond).map(|[a, b]| [b, a]);
    }
    let normal = |corner: Corner| match normals.at(corner) {
        normal if normal != Vec3A::ZERO && normals.kind(corner) != Kind::Flat => normal,
        _ => normals.facet(corner),
    };
    let own = [side, turned(side, 1)].map(normal);
    let edge = Ends {
        surface,
        normals,
        side,
        beyond,
        chord: vector(surface, side),
        own,
        other: match beyond == side {
            true => own,
            false => [turned(beyond, 1), beyond].map(normal),
        },
    };
    let [start, end] = edge.crease().unwrap_or_else(|| Some(edge.smooth()))?;
    let handles = [start - edge.chord / 3.0, edge.chord / 3.0 - end];
    handles.iter().all(|h| h.is_finite()).then_some(handles)
}

/// The shortest side of a face, if the face is a needle.
pub(super) fn eye_of_needle(surface: &Surface, face: u32) -> Option<usize> {
    let lengths = [0, 1, 2].map(|side| vector(surface, Edge::new(face, side)).length_squared());
    (0..3).find(|&k| lengths[k] < NEEDLE * NEEDLE * lengths[(k + 1) % 3].min(lengths[(k + 2) % 3]))
}

/// A side of a curved face. Its curve is found as the handle at each end, pointing along the chord.
struct Ends<'a> {
    surface: &'a Surface,
    normals: &'a Normals,
    side: Edge,
    /// The other face's side.
    beyond: Edge,
    chord: Vec3A,
    /// The normals at both ends, on this face and on the other. A border has its own twice.
    own: [Vec3A; 2],
    other: [Vec3A; 2],
}

/// How places and normals change across an edge, at one of its ends.
#[derive(Clone, Copy, Default)]
struct Rail {
    step: Vec3A,
    turn: Vec3A,
}

impl Ends<'_> {
    /// A sharp edge runs where its faces' tangent planes meet. The inner `None` says that this is
    /// too far from the chord to be believed.
    fn crease(&self) -> Option<Option<[Vec3A; 2]>> {
        let tangents = [0, 1].map(|end| self.own[end].cross(self.other[end]));
        if self.normals.is_smooth(self.side) || tangents.iter().any(|t| t.length() < SHALLOW) {
            return None;
        }
        let along = self.chord.normalize();
        let tangents = tangents.map(|t| t.normalize() * t.dot(along).signum());
        // At a junction no next chord bears a tangent out, so the other end has the say.
        let mirrored = |tangent: Vec3A| 2.0 * along * along.dot(tangent) - tangent;
        let tangents = match [0, 1].map(|end| {
            self.normals
                .is_junction(self.surface, turned(self.side, end))
        }) {
            [true, true] => return Some(None),
            [true, false] => [mirrored(tangents[1]), tangents[1]],
            [false, true] => [tangents[0], mirrored(tangents[0])],
            [false, false] => tangents,
        };
        let sound = tangents.iter().all(|t| t.dot(along) > WIDEST_CREASE);
        Some(sound.then(|| tangents.map(|tangent| self.on_arc(tangent))))
    }

    /// The handle in this direction that makes the curve an arc of a circle.
    fn on_arc(&self, tangent: Vec3A) -> Vec3A {
        let length = self.chord.length();
        tangent * (2.0 * length / (3.0 + 3.0 * tangent.dot(self.chord) / length))
    }

    fn smooth(&self) -> [Vec3A; 2] {
        let (own, other) = (self.own, self.other);
        let normals = [0, 1].map(|end| match self.normals.kind(self.beyond) {
            Kind::Flat => other[end],
            _ if self.normals.at(turned(self.side, end)) == Vec3A::ZERO => {
                (own[end] + other[end]).reject_from(self.chord).normalize()
            }
            _ => (own[end] + other[end]).normalize(),
        });
        let projected = normals.map(|normal| self.chord.reject_from_normalized(normal));
        let (veer, ring) = self.veer(normals);

        // Only the part of the chord that goes round is lengthened to fit an arc, so that a drum's
        // diagonals bulge exactly as its rims do.
        let cosine = (0.5 + 0.5 * normals[0].dot(normals[1]).max(0.0)).sqrt();
        let gain = 2.0 / (cosine * (1.0 + cosine)) - 1.0;
        let axis = normals[0].cross(normals[1]).normalize_or_zero();
        let (sine, cosine) = veer.sin_cos();
        [(0, sine), (1, -sine)].map(|(end, sine)| {
            let straight = projected[end];
            let handle = match ring {
                true => self.on_arc(straight.normalize()),
                false => (straight + (straight - axis * straight.dot(axis)) * gain) / 3.0,
            };
            (handle * cosine + normals[end].cross(handle) * sine) * (2.0 / (1.0 + cosine))
        })
    }

    /// By what angle the curve leaves its chord within the surface, and whether it is a ring of a
    /// narrow bevel.
    ///
    /// Normals alone give geodesics. But the rings of a wheel's bevel must all bulge the same way,
    /// or they cross, and the hem of a lampshade must stay level. Such a curve runs square to the
    /// short edges across it, as far as the normals agree.
    fn veer(&self, normals: [Vec3A; 2]) -> (f32, bool) {
        let (surface, beyond) = (self.surface, self.beyond);
        let parts_materials =
            |it: Edge| surface.links[it.face() as usize].parts_materials(it.side());
        let needles = [self.side, beyond].map(|edge| {
            let eye = eye_of_needle(surface, edge.face()).filter(|&eye| eye != edge.side())?;
            (self.normals.kind(edge) == Kind::Curved).then(|| Edge::new(edge.face(), eye))
        });
        let drawn = !self.normals.is_smooth(self.side)
            || self.normals.kind(beyond) == Kind::Flat
            || [self.side, beyond].into_iter().any(parts_materials);
        if !drawn && needles == [None; 2] {
            return (0.0, false);
        }
        let along = normals.map(|normal| self.chord.reject_from_normalized(normal).normalize());
        let rails = [0, 1].map(|end| self.rail(end, normals[end], along[end]));
        if rails.iter().any(|rail| rail.step == Vec3A::ZERO) {
            return (0.0, false);
        }
        let aside = [0, 1].map(|end| normals[end].cross(along[end]));
        // What both ends have in common is shear, and only the rest is an arc.
        let square_to = |across: [Vec3A; 2]| {
            let angle =
                |end: usize| (-along[end].dot(across[end]) / aside[end].dot(across[end])).atan();
            (angle(0) - angle(1)) / 2.0
        };
        let by_places = square_to(rails.map(|rail| rail.step));
        if (0..2).all(|end| aside[end].dot(rails[end].turn).abs() > TELLING) {
            let by_normals = square_to(rails.map(|rail| rail.turn));
            let turn = (normals[1] - normals[0]).normalize_or_zero();
            let round = self.chord.dot(turn);
            let narrow = |eye: &Edge| round.abs() > 2.0 * vector(surface, *eye).length();
            let agreed = by_places.clamp(by_normals.min(0.0), by_normals.max(0.0));
            return (agreed, needles.iter().flatten().any(narrow));
        }
        // A cone's normals do not change across its rings, but they do along them.
        let between_creases = needles.iter().flatten().any(|&eye| {
            [1, 2].iter().any(|&by| {
                let side = turned(eye, by);
                side != self.side && side != beyond && !self.normals.is_smooth(side)
            })
        });
        let least = if between_creases { 0.02 } else { 0.3 };
        let conical = normals[0].distance(normals[1]) > least * by_places.abs();
        (if conical { by_places } else { 0.0 }, false)
    }

    /// Along the edges that run most squarely across, on both sides of one end.
    fn rail(&self, end: usize, normal: Vec3A, along: Vec3A) -> Rail {
        let start = turned(self.side, end);
        let mut rail = Rail::default();
        for onward in [true, false] {
            let next = |&corner: &Corner| self.normals.step(self.surface, corner, onward);
            // One way round starts in this face, and the other beyond the side.
            let skipped = usize::from(onward != (end == 1));
            let fan = successors(Some(start), next).skip(skipped).take(SEARCHED);
            let spokes = fan.take_while(|&corner| self.normals.kind(corner) == Kind::Curved);
            let spokes = spokes.map(|corner| {
                let Spoke { vector, far } = Spoke::new(self.surface, corner, onward);
                let heading = vector.reject_from_normalized(normal).normalize_or(along);
                (heading.dot(along).abs(), heading, self.normals.at(far))
            });
            let best = spokes.least_by(|it| it.0);
            if let Some((_, heading, far)) = best.filter(|best| best.0 < ACROSS) {
                let sign = normal.cross(along).dot(heading).signum();
                rail.step += heading * sign;
                rail.turn += far.reject_from_normalized(normal) * sign;
            }
        }
        rail
    }
}
