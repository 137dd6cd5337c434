//! Judges each edge by the faces on its two sides: sharp, tangent, or a seam.

use super::chains::{FADING, make_whole};
use super::face::{Face, Given};
use super::facets::{ALIKE, BATCH, Facets, OWN};
use super::joints::{SHARP, SOFT};
use super::patches::follow_patches;
use super::ragged::{Ragged, ragged_edges};
use super::shape::{Kind, Shape};
use crate::base::geom::triangle;
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::scene::surface::{Edge, Sides};

/// At its side, a facet leans from a free-form surface by up to this share of the step to the next.
const LEAN: f32 = 0.6;
/// The sides of a rod differ in width by less than this factor.
const ROD: f64 = 3.5;
/// A share of the mesh's size. Steps of a curve that are closer would read as hatching.
const NARROW: f64 = 0.008;

pub(super) struct Edges {
    pub sharp: Sides,
    /// They are not among the sharp ones.
    pub ragged: Ragged,
    pub tangents: Vec<Edge>,
    /// The soft edges between two faces, sharp or not.
    pub joins: Vec<Edge>,
    /// For each welded vertex, whether a sharp edge or another face reaches it.
    pub is_on_edge: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Joint {
    Sharp,
    Tangent,
    /// Tangent if most of the two faces' other edges say so too, and else a seam.
    Doubtful(bool),
}

impl Edges {
    pub fn new(facets: &Facets, sharp: Sides, tangents: Vec<Edge>, joins: Vec<Edge>) -> Self {
        let mut is_on_edge = vec![false; facets.geometry.positions.len()];
        let ends = sharp.gather(|edge| facets.leads(edge).then(|| facets.vertices(edge)));
        for vertex in ends
            .into_iter()
            .chain(joins.iter().map(|&it| facets.vertices(it)))
            .flatten()
        {
            is_on_edge[vertex as usize] = true;
        }
        Self {
            sharp,
            ragged: Ragged::default(),
            tangents,
            joins,
            is_on_edge,
        }
    }
}

pub(super) fn edges(
    facets: &Facets,
    soft: &Sides,
    faces: &mut Vec<Face>,
    numbers: &mut [u32],
) -> Edges {
    let pair = |numbers: &[u32], edge: Edge| {
        [edge.face(), facets.beyond(edge)].map(|it| numbers[it as usize])
    };
    let notable = |numbers: &[u32]| {
        let is_inner = |facet: u32| {
            let mut beside = facets.surface.links[facet as usize].next.into_iter();
            beside.all(|it| numbers[it.face() as usize] == numbers[facet as usize])
                && facets.least_agreement(facet) > FADING
        };
        let found = facets.at_pairs(is_inner, |edge| {
            let [a, b] = pair(numbers, edge);
            (soft.has(edge) && (a != b || facets.agreement(edge) <= FADING))
                .then_some((edge, a != b))
        });
        [true, false]
            .map(|kind| Vec::from_iter(found.iter().filter(|it| it.1 == kind).map(|it| it.0)))
    };
    let [mut joins, mut steep] = notable(numbers);
    let has_patches = follow_patches(facets, &joins, faces, numbers);
    if has_patches {
        [joins, steep] = notable(numbers);
    }
    let judge = Judge {
        facets,
        soft,
        faces,
        numbers,
        has_patches,
    };
    let mut sharp = Sides(parallel::tabulate(numbers.len(), BATCH, |it| {
        judge.hard_sides(it as u32)
    }));

    let joints = parallel::gather(joins.len(), BATCH / 8, |k| [judge.joint(joins[k])]);
    let (mut tangents, mut doubtful) = (Vec::new(), Vec::new());
    for (&edge, joint) in joins.iter().zip(joints) {
        let [a, b] = pair(numbers, edge);
        match joint {
            Joint::Sharp => sharp.set(facets.surface, edge, true),
            Joint::Tangent => tangents.push(edge),
            Joint::Doubtful(vote) => doubtful.push(([a.min(b), a.max(b)], edge, vote)),
        }
    }
    sort_by_key(&mut doubtful, |it| it.0);
    for votes in doubtful.chunk_by(|a, b| a.0 == b.0) {
        if 2 * votes.iter().filter(|it| it.2).count() > votes.len() {
            tangents.extend(votes.iter().map(|it| it.1));
        }
    }

    for edge in sharp.gather(|it| Some(it).filter(|&it| facets.leads(it) && judge.is_fine_step(it)))
    {
        sharp.set(facets.surface, edge, false);
    }

    steep.retain(|edge| !judge.is_whole(edge.face()));
    for edge in parallel::gather(steep.len(), BATCH / 8, |k| {
        Some(steep[k]).filter(|&it| facets.agreement(it) <= SOFT && judge.is_kinked(it))
    }) {
        sharp.set(facets.surface, edge, true);
    }
    make_whole(facets, &steep, &mut sharp);
    let ragged = ragged_edges(facets, &sharp, faces, numbers);
    ragged
        .edges
        .iter()
        .for_each(|&edge| sharp.set(facets.surface, edge, false));
    Edges {
        ragged,
        ..Edges::new(facets, sharp, tangents, joins)
    }
}

struct Judge<'m> {
    facets: &'m Facets<'m>,
    soft: &'m Sides,
    faces: &'m [Face],
    numbers: &'m [u32],
    has_patches: bool,
}

impl Judge<'_> {
    fn face(&self, facet: u32) -> &Face {
        &self.faces[self.numbers[facet as usize] as usize]
    }

    fn shape(&self, facet: u32) -> Option<&Shape> {
        self.face(facet).shape.as_ref()
    }

    /// Whether a facet's face is known to be smooth all over, whatever slivers it has.
    fn is_whole(&self, facet: u32) -> bool {
        self.shape(facet).is_some() || self.face(facet).given == Given::True
    }

    fn is_within(&self, edge: Edge) -> bool {
        self.numbers[edge.face() as usize] == self.numbers[self.facets.beyond(edge) as usize]
    }

    /// Those that are not soft are sharp, but for the sides of a sliver in a fitted face.
    fn hard_sides(&self, facet: u32) -> u8 {
        let (facets, links) = (self.facets, &self.facets.surface.links[facet as usize]);
        if self.soft.has_all(facet) || !facets.surface.faces()[facet as usize].is_used() {
            return 0;
        }
        triangle::side_bits(|side| {
            let edge = Edge::new(facet, side);
            let has_way = |facet: u32| facets.normal(facet) != glam::Vec3A::ZERO;
            links.is_many(side) && !facets.surface.is_doubled(edge, facets.normals, SOFT)
                || links.is_pair(side)
                    && !self.soft.has(edge)
                    && has_way(facet)
                    && has_way(facets.beyond(edge))
                    && !(self.is_within(edge) && self.is_whole(facet))
        })
    }

    /// Whether a steep edge is no step of a rod, which soon turns as far again on either side.
    fn is_kinked(&self, edge: Edge) -> bool {
        let (facets, sides) = (self.facets, [edge, self.facets.surface.next(edge)]);
        let [(a, turns), (b, turns_too)] =
            sides.map(|side| facets.onward(side, &|it| self.soft.has(it), 0.6));
        let width = sides
            .map(|side| facets.walk_flat(side).width)
            .into_iter()
            .fold(0.0, f64::max);
        !(turns || turns_too) || a.max(b) > ROD * a.min(b).min(width)
    }

    /// Whether the surface turns alike close by on both sides, as in a pin hole that is shaded flat.
    fn is_fine_step(&self, edge: Edge) -> bool {
        let (facets, sides) = (self.facets, [edge, self.facets.surface.next(edge)]);
        let is_slight = |it: Edge| facets.is_pair(it) && facets.agreement(it) > SOFT;
        let is_facet = |side: Edge| {
            self.shape(side.face())
                .is_none_or(|it| it.kind == Kind::Plane)
        };
        is_slight(edge)
            && sides.into_iter().all(|side| {
                is_facet(side)
                    && matches!(facets.onward(side, &is_slight, ALIKE), (width, true) if width < NARROW * facets.size)
            })
    }

    /// How far a free-form face turns from one facet to the next, behind a side of it.
    fn step(&self, side: Edge) -> f32 {
        let exit = self.facets.walk_flat(side).exit;
        let around = Edge::all(side.face()).into_iter().chain(exit);
        let inner = around.filter(|&it| self.soft.has(it) && self.is_within(it));
        inner
            .map(|it| self.facets.dihedral(it).abs())
            .fold(0.0, f32::max)
    }

    fn joint(&self, edge: Edge) -> Joint {
        let (facets, beyond) = (self.facets, self.facets.surface.next(edge));
        if self.has_patches
            && let Some((ours, theirs)) = facets.given(edge.face()).zip(facets.given(beyond.face()))
        {
            let ends = triangle::ends(ours, edge.side())
                .into_iter()
                .zip(facets.mates(edge));
            let kink: f32 = ends
                .map(|(own, mate)| own.cross(theirs[mate]).length() / 2.0)
                .sum();
            return if kink >= SHARP {
                Joint::Sharp
            } else {
                Joint::Tangent
            };
        }
        let (shape, other) = match [edge, beyond].map(|it| self.shape(it.face())) {
            [None, None] => return Joint::Tangent,
            [None, Some(_)] => return self.joint(beyond),
            [Some(shape), other] => (shape, other),
        };
        let (ours, theirs) = (triangle::ends([0, 1, 2], edge.side()), facets.mates(edge));
        let own = ours.map(|corner| facets.on_shape(shape, edge.face(), corner));
        let kink = |end: usize| {
            let normal = other.map_or(facets.normal(beyond.face()), |it| {
                facets.on_shape(it, beyond.face(), theirs[end])
            });
            own[end].distance(normal * facets.winding(edge))
        };
        let kink = (kink(0) + kink(1)) / 2.0;

        let is_own =
            |given: [glam::Vec3A; 3]| (0..2).all(|k| given[theirs[k]].cross(own[k]).length() < OWN);
        let is_sharp = kink >= SHARP
            && (other.is_some()
                || !facets.given(beyond.face()).is_some_and(is_own)
                    && kink - LEAN * self.step(beyond) - facets.slack(beyond.face()) >= SHARP);
        // Where the file shades over a ring between two bands of a turned form, or shades that by its
        // facets, the ring is one step of its profile.
        let kinds = [Some(shape), other].map(|it| it.map(|it| it.kind));
        let is_step = match facets.shares_normals(edge) {
            Some(true) => {
                !kinds.contains(&Some(Kind::Plane))
                    && (facets.agreement(edge) > SOFT || !self.is_kinked(edge))
            }
            _ => kinds == [Some(Kind::Cone); 2] && self.face(edge.face()).given == Given::Facets,
        };
        if is_sharp && !is_step {
            Joint::Sharp
        } else if [Some(shape), other]
            .iter()
            .flatten()
            .any(|it| it.kind == Kind::Plane)
        {
            Joint::Tangent
        } else {
            Joint::Doubtful(facets.jumps(shape, other, beyond, facets.apex(beyond)))
        }
    }
}
