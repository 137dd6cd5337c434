//! Holes, bosses and fillets: the turned faces, measured as a drawing sizes them.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DVec2, DVec3};

use super::Read;
use super::facets::Facets;
use super::shape::{Kind, Shape};
use crate::base::geom::{Junctions, Partition, Point, triangle};
use crate::base::order::{Extremes, sort_by_key, sort_by_value};
use crate::base::parallel;
use crate::scene::surface::Edge;

/// Fitted axes are one within this share of the mesh's size, and this sine.
const COAXIAL: (f64, f64) = (2e-4, 2e-3);
/// In degrees: an arc of more than half a turn is sized by its diameter (ISO 129), if this much of it is there.
const WHOLE: (usize, usize) = (190, 120);
/// Points along a profile.
const STEPS: usize = 7;

/// A cylinder, a cone or a torus, however many faces a seam or a slot has made of it.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    pub kind: Kind,
    pub origin: DVec3,
    pub axis: DVec3,
    /// From end to end: how far from the axis, and how far along it.
    pub profile: [DVec2; STEPS],
    /// That of a cylinder, or of a torus's tube.
    pub radius: f64,
    /// How far its facets may lie from it.
    pub sag: f64,
    /// From the axis to the middle of its arc, and how far that reaches to each side, in radians.
    pub middle: DVec3,
    pub reach: f64,
    /// It goes round its axis, and so has a diameter and a centre line.
    pub is_whole: bool,
    /// The material lies outside it.
    pub is_hollow: bool,
    /// Its object is a small one among others, as a bolt in a machine or a stool in a house.
    pub is_minor: bool,
}

impl Round {
    pub fn is_hole(&self) -> bool {
        self.is_whole && self.is_hollow && self.kind.is_ruled()
    }

    /// Whether it is the end of one: half a hole.
    pub fn is_slot(&self) -> bool {
        self.is_hollow && !self.is_whole && self.reach > 0.48 * PI
    }

    /// A point of its profile, turned towards a unit vector that is square to its axis.
    pub fn point(&self, profile: DVec2, outward: DVec3) -> DVec3 {
        self.origin + outward * profile.x + self.axis * profile.y
    }

    /// Whether its arc reaches that way.
    pub fn faces(&self, outward: DVec3) -> bool {
        self.middle.dot(outward) >= self.reach.cos() - 1e-9
    }

    /// How far it gets from its axis.
    pub fn widest(&self) -> f64 {
        self.profile.iter().map(|it| it.x).fold(0.0, f64::max)
    }

    /// `None` where that leaves it no longer round.
    pub fn placed(&self, by: &DAffine3) -> Option<Self> {
        let [axis, middle, aside] = [self.axis, self.middle, self.axis.cross(self.middle)]
            .map(|it| by.transform_vector3(it));
        let scales = DVec2::new(middle.length(), axis.length());
        let is_square = |a: DVec3, b: DVec3| a.dot(b).abs() < COAXIAL.0 * a.length() * b.length();
        let is_even = |scale: f64| (scale - scales.x).abs() < COAXIAL.0 * scales.x;
        let is_round = is_square(axis, middle)
            && is_square(axis, aside)
            && is_square(middle, aside)
            && is_even(aside.length());
        (is_round && (self.kind.is_ruled() || is_even(scales.y))).then(|| Self {
            origin: by.transform_point3(self.origin),
            axis: axis / scales.y,
            profile: self.profile.map(|it| it * scales),
            radius: self.radius * scales.x,
            sag: self.sag * scales.x,
            middle: middle / scales.x,
            ..*self
        })
    }
}

/// Some facets of one shape.
struct Patch {
    shape: Shape,
    facets: Vec<u32>,
    sag: f64,
    is_hollow: bool,
    /// On its axis.
    ends: [DVec3; 2],
}

impl Read<'_> {
    pub fn rounds(&self) -> Vec<Round> {
        let (facets, faces) = (&self.facets, self.faces());
        let mut members = vec![Vec::new(); faces.len()];
        for (facet, _) in (0..)
            .zip(facets.surface.faces())
            .filter(|it| it.1.is_used())
        {
            if matches!(
                self.face(facet).kind(),
                Some(Kind::Cylinder | Kind::Cone | Kind::Torus)
            ) {
                members[self.number(facet) as usize].push(facet);
            }
        }
        if members.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        let (outward, turned) = (
            outward(facets),
            faces.iter().zip(members).filter(|it| !it.1.is_empty()),
        );
        let patches = parallel::flat_map(turned, |(face, own)| {
            let shape = face.shape?;
            let lean = |&facet: &u32| {
                let corners = facets.corners(facet);
                triangle::normal(corners).dot(shape.normal(&shape.place(corners[0])))
                    * outward[facet as usize]
            };
            let heights = own
                .iter()
                .flat_map(|&it| facets.corners(it))
                .map(|it| shape.axis.dot(it - shape.origin));
            let range = heights.fold([f64::MAX, f64::MIN], |[low, high], it| {
                [low.min(it), high.max(it)]
            });
            Some(Patch {
                shape,
                sag: face.sag,
                is_hollow: own.iter().map(lean).sum::<f64>() < 0.0,
                ends: range.map(|it| shape.origin + shape.axis * it),
                facets: own,
            })
        });
        parallel::map(joined(facets, patches), |it| it.measure(facets))
    }
}

/// For each facet, 1 if it winds anticlockwise as seen from outside the material, and else -1.
fn outward(facets: &Facets) -> Vec<f64> {
    let (surface, mut shells) = (facets.surface, Vec::new());
    let (mut signs, middle) = (
        vec![0.0; surface.faces().len()],
        surface.bounds.centre().as_dvec3(),
    );
    let (mut whole, mut is_closed) = (0.0, true);
    for (first, face) in (0..).zip(surface.faces()) {
        if !face.is_used() || signs[first as usize] != 0.0 {
            continue;
        }
        signs[first as usize] = 1.0;
        let (mut shell, mut done, mut volume, mut is_mixed) = (vec![first], 0, 0.0, false);
        while let Some(&facet) = shell.get(done) {
            let (sign, [a, b, c]) = (
                signs[facet as usize],
                facets.corners(facet).map(|it| it - middle),
            );
            (done, volume, is_mixed) = (
                done + 1,
                volume + sign * a.dot(b.cross(c)),
                is_mixed || sign < 0.0,
            );
            for edge in Edge::all(facet) {
                let next = facets.beyond(edge);
                is_closed &= next != facet;
                if facets.is_pair(edge) && signs[next as usize] == 0.0 {
                    signs[next as usize] = sign * f64::from(facets.winding(edge));
                    shell.push(next);
                }
            }
        }
        whole += if is_mixed { 0.0 } else { volume };
        shells.push((shell, is_mixed.then_some(volume)));
    }
    // A cavity is wound against its solid, and an open patch has no volume to go by: both are taken at their word.
    for (shell, volume) in shells {
        if volume
            .or(is_closed.then_some(whole))
            .is_some_and(|it| it < 0.0)
        {
            shell.iter().for_each(|&it| signs[it as usize] *= -1.0);
        }
    }
    signs
}

/// Makes one of the patches of a shape that lie side by side round its axis, or end to end. A bore carries on past a groove.
fn joined(facets: &Facets, patches: Vec<Patch>) -> Vec<Patch> {
    let (close, middle) = (
        COAXIAL.0 * facets.size,
        facets.surface.bounds.centre().as_dvec3(),
    );
    // Axes are gathered by where they pass the middle of the mesh, as seen from no special direction.
    let mut feet = Junctions::new(8.0 * close, patches.len());
    let foot = |(patch, index): (&Patch, u32)| {
        let at = (patch.ends[0] - middle).reject_from_normalized(patch.shape.axis);
        (
            feet.at(Point::new(at.x + 0.37 * at.z, at.y + 0.61 * at.z)),
            index,
        )
    };
    let (mut order, mut groups) = (
        Vec::from_iter(patches.iter().zip(0..).map(foot)),
        Partition::new(patches.len()),
    );
    sort_by_key(&mut order, |it| it.0);
    for near in order.chunk_by(|a, b| a.0 == b.0) {
        for &(_, index) in near {
            let own = &patches[index as usize];
            let along = |&(_, other): &(u32, u32)| {
                Some((own.range_of(&patches[other as usize], close)?, other))
            };
            let mut ahead = Vec::from_iter(near.iter().filter_map(along));
            sort_by_value(&mut ahead, |it| it.0[0]);
            let Some([start, mut reach]) = own.range_of(own, close) else {
                continue;
            };
            for ([from, to], other) in ahead {
                let (patch, touches) = (
                    &patches[other as usize],
                    from < reach + close && to > start - close,
                );
                let is_groove = own.is_hollow
                    && patch.shape.radius + patch.shape.tube > own.shape.radius - close;
                if touches && own.is_like(patch, close) {
                    groups.join(index, other);
                } else if touches && is_groove && own.shape.kind == Kind::Cylinder {
                    reach = reach.max(to);
                }
            }
        }
    }
    let mut patches = Vec::from_iter(groups.into_groups().into_iter().zip(patches));
    // The largest has the surest fit.
    sort_by_key(&mut patches, |it| {
        (it.0, std::cmp::Reverse(it.1.facets.len()))
    });
    patches.dedup_by(|next, first| {
        next.0 == first.0 && {
            first.1.facets.append(&mut next.1.facets);
            true
        }
    });
    patches.into_iter().map(|it| it.1).collect()
}

impl Patch {
    /// From where to where another lies along its axis, if it shares that and has the material on the same side.
    fn range_of(&self, other: &Self, close: f64) -> Option<[f64; 2]> {
        let [a, b] = other.ends.map(|end| self.shape.place(end).at);
        let is_coaxial =
            self.shape.axis.cross(other.shape.axis).length() < COAXIAL.1 && a.x.max(b.x) < close;
        (is_coaxial && self.is_hollow == other.is_hollow).then(|| [a.y.min(b.y), a.y.max(b.y)])
    }

    /// Of one on the same axis.
    fn is_like(&self, other: &Self, close: f64) -> bool {
        let (own, shape) = (&self.shape, &other.shape);
        let on_other =
            shape.origin + shape.axis.any_orthonormal_vector() * (shape.radius + shape.tube);
        own.kind == shape.kind
            && (own.tube - shape.tube)
                .abs()
                .max(own.height(on_other).abs())
                < close / 4.0
    }

    fn measure(&self, facets: &Facets) -> Round {
        let (shape, (right, up)) = (&self.shape, self.shape.axis.any_orthonormal_pair());
        let (mut around, mut over) = (Dial([false; 360]), Dial([false; 360]));
        let mut ends = [DVec2::MAX, DVec2::MIN];
        for &facet in &self.facets {
            let places = facets.corners(facet).map(|it| shape.place(it));
            let off_axis = places
                .iter()
                .filter(|it| !shape.is_tip(it, facets.precision.tolerance));
            around.mark(off_axis.map(|it| DVec2::new(it.outward.dot(right), it.outward.dot(up))));
            over.mark(
                places
                    .iter()
                    .filter(|_| shape.kind == Kind::Torus)
                    .map(|it| it.slope),
            );
            for at in places.map(|it| it.at - it.slope * it.height) {
                ends = [
                    if at.y < ends[0].y { at } else { ends[0] },
                    if at.y > ends[1].y { at } else { ends[1] },
                ];
            }
        }
        let ((middle, span), (top, bend)) = (around.arc(), over.arc());
        let profile = |k: usize| match (shape.kind, k as f64 / (STEPS - 1) as f64) {
            (Kind::Torus, t) => {
                let angle = top + (t - 0.5) * (bend as f64).to_radians();
                DVec2::X * shape.radius + DVec2::from_angle(angle) * shape.tube
            }
            (_, t) => ends[0].lerp(ends[1], t),
        };
        Round {
            kind: shape.kind,
            origin: shape.origin,
            axis: shape.axis,
            profile: std::array::from_fn(profile),
            radius: shape.bend().unwrap_or(0.0),
            sag: self.sag,
            middle: right * middle.cos() + up * middle.sin(),
            reach: (span as f64).to_radians() / 2.0,
            is_whole: span > WHOLE.0 && around.0.iter().filter(|&&it| it).count() >= WHOLE.1,
            is_hollow: self.is_hollow,
            is_minor: false,
        }
    }
}

/// The degrees of a circle that something covers.
struct Dial([bool; 360]);

impl Dial {
    /// Those between some directions, which lie within half a turn.
    fn mark(&mut self, ways: impl Iterator<Item = DVec2>) {
        let mut angles = ways.map(DVec2::to_angle);
        let Some(first) = angles.next() else { return };
        let turns = angles.map(|it| (it - first + PI).rem_euclid(TAU) - PI);
        let range = turns.fold([0.0_f64; 2], |[low, high], it| [low.min(it), high.max(it)]);
        let [from, to] = range.map(|it| ((first + it).to_degrees() + 720.5) as usize);
        (from..to).for_each(|degree| self.0[degree % 360] = true);
    }

    /// All but the widest gap: its middle in radians, and its length in degrees.
    fn arc(&self) -> (f64, usize) {
        let gaps = (0..720).scan(0, |gap, degree| {
            *gap = if self.0[degree % 360] {
                0
            } else {
                360.min(*gap + 1)
            };
            Some((degree + 1, *gap))
        });
        let (start, gap) = gaps.most_by(|it| it.1 as f64).unwrap_or_default();
        (
            (start as f64 + (360 - gap) as f64 / 2.0).to_radians(),
            360 - gap,
        )
    }
}
