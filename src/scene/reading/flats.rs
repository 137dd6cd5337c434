//! One region as it is being read: its *flats*, which are facets that lie in one plane to the last
//! digit, and the *pieces* that claim them. A flat is made when it is first asked for.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::DVec3;

use super::facets::{BATCH, Facets};
use super::joints::flood;
use super::shape::Shape;
use crate::base::geom::triangle;
use crate::base::parallel;
use crate::scene::surface::{Edge, Sides};

/// A share of the mesh's size. Allowing for coarser numbers would make a flat of any small form.
const ROUGHEST: f64 = 4e-6;

/// A flat of more facets than this is no facet of a curved face.
pub(super) const BROADEST: usize = 256;

pub(super) const NONE: u32 = u32::MAX;

/// What the regions of one mesh share.
#[derive(Clone, Copy)]
pub(super) struct Ground<'m> {
    pub facets: &'m Facets<'m>,
    pub soft: &'m Sides,
    /// For each facet, its flat and at last its face. A region writes only those of its own.
    pub numbers: &'m [AtomicU32],
}

impl Ground<'_> {
    pub fn set(&self, facets: &[u32], number: u32) {
        self.set_each(facets, |_| number);
    }

    pub fn set_each(&self, facets: &[u32], number: impl Fn(u32) -> u32 + Sync) {
        let set = |some: &[u32]| {
            for &facet in some {
                self.numbers[facet as usize].store(number(facet), Relaxed);
            }
        };
        match facets.len() {
            ..BATCH => set(facets),
            _ => parallel::each(facets.chunks(BATCH), set),
        }
    }
}

/// The facets that pass a test, in order.
pub(super) fn sift(facets: &[u32], test: impl Fn(u32) -> bool + Sync) -> Vec<u32> {
    let kept = |some: &[u32]| Vec::from_iter(some.iter().copied().filter(|&it| test(it)));
    match facets.len() {
        ..BATCH => kept(facets),
        _ => parallel::flat_map(facets.chunks(BATCH), kept),
    }
}

pub(super) struct Region<'m> {
    pub ground: Ground<'m>,
    pub facets: &'m Facets<'m>,
    /// Its facets. Those that follow each other mostly lie together.
    pub all: &'m [u32],
    pub flats: Vec<Flat>,
    pub pieces: Vec<Piece>,
    /// The facets, flat by flat.
    members: Vec<u32>,
    /// The number of the search under way.
    visit: u32,
}

/// Lengths are those of the mesh at about unit size.
pub(super) struct Flat {
    members: Range<u32>,
    /// Those of them that may have another flat beside them.
    outer: Range<u32>,
    /// The facet whose direction is surest.
    pub anchor: u32,
    pub area: f32,
    pub longest: f32,
    pub piece: u32,
    /// Its vertices lie on that piece's shape to the last digit.
    pub is_exact: bool,
    /// It is no flat, but the bulk of a fine face, which stands or falls with that.
    pub is_sweep: bool,
    /// The last search that has been here.
    visit: u32,
}

pub(super) struct Piece {
    pub shape: Shape,
    /// Some may have gone to other pieces since.
    pub flats: Vec<u32>,
    /// Those beside it that all but fit.
    pub fringe: Vec<u32>,
    /// The angle between a facet and the shape at its vertices, as most have it.
    pub lean: f64,
    /// How far the facets lie from the shape, at most.
    pub sag: f64,
    /// It is known to be a face.
    pub is_sure: bool,
}

impl Flat {
    pub fn len(&self) -> usize {
        self.members.len()
    }
}

impl<'m> Region<'m> {
    pub fn new(ground: Ground<'m>, all: &'m [u32]) -> Self {
        Self {
            ground,
            all,
            facets: ground.facets,
            flats: Vec::new(),
            pieces: Vec::new(),
            members: Vec::new(),
            visit: 0,
        }
    }

    #[inline]
    pub fn flat(&self, number: u32) -> &Flat {
        &self.flats[number as usize]
    }

    #[inline]
    pub fn members(&self, flat: u32) -> &[u32] {
        let Range { start, end } = self.flat(flat).members;
        &self.members[start as usize..end as usize]
    }

    pub fn normal(&self, flat: u32) -> DVec3 {
        self.facets.normal(self.flat(flat).anchor).as_dvec3()
    }

    /// The flat of a facet, if that has been made.
    #[inline]
    pub fn known_flat(&self, facet: u32) -> u32 {
        self.ground.numbers[facet as usize].load(Relaxed)
    }

    #[inline]
    pub fn piece_of(&self, facet: u32) -> u32 {
        (self.flats.get(self.known_flat(facet) as usize)).map_or(NONE, |flat| flat.piece)
    }

    #[inline]
    pub fn flat_of(&mut self, facet: u32) -> u32 {
        match self.known_flat(facet) {
            NONE => self.make_flat(facet),
            known => known,
        }
    }

    fn make_flat(&mut self, first: u32) -> u32 {
        let (
            Ground {
                facets,
                soft,
                numbers,
            },
            start,
        ) = (self.ground, self.members.len());
        let (number, to_unit) = (self.flats.len() as u32, facets.surface.to_unit);
        let noise = facets.precision.noise.min(ROUGHEST * facets.size) as f32 * to_unit;
        let mut flat = Flat {
            members: 0..0,
            outer: 0..0,
            anchor: first,
            area: 0.0,
            longest: 0.0,
            piece: NONE,
            is_exact: false,
            is_sweep: false,
            visit: 0,
        };
        let mut surest = f32::INFINITY;
        let mut enter = |facet: u32| {
            if numbers[facet as usize].load(Relaxed) != NONE {
                return false;
            }
            let [a, b, c] = facets.surface.corners(facet);
            let sides = [(b - a) * to_unit, (c - b) * to_unit, (a - c) * to_unit];
            let longest = sides
                .iter()
                .map(|it| it.length_squared())
                .fold(0.0, f32::max)
                .sqrt();
            let area = sides[0].cross(sides[1]).length();
            let slack = 2.0 * noise * longest / area + f32::EPSILON;
            let sine = facets
                .normal(facet)
                .cross(facets.normal(flat.anchor))
                .length();
            if sine > slack + surest {
                return false;
            }
            // Only for a far better one, or a gentle curve could lead it on.
            if slack < surest / 2.0 {
                (flat.anchor, surest) = (facet, slack);
            }
            (flat.area, flat.longest) = (flat.area + area / 2.0, flat.longest.max(longest));
            numbers[facet as usize].store(number, Relaxed);
            true
        };
        enter(first);
        self.members.push(first);
        flood(facets, soft, &mut self.members, start, enter);
        flat.members = start as u32..self.members.len() as u32;
        flat.outer = flat.members.clone();
        self.flats.push(flat);
        number
    }

    pub fn add_sweep(&mut self, members: &[u32]) -> u32 {
        let (number, start) = (self.flats.len() as u32, self.members.len() as u32);
        self.ground.set(members, number);
        let outer = sift(members, |facet| {
            let beside = &self.facets.surface.links[facet as usize].next;
            beside.iter().any(|it| self.known_flat(it.face()) != number)
        });
        self.members.extend(members);
        let end = self.members.len() as u32;
        self.members.extend(outer);
        let area = triangle::area(self.facets.corners(members[0])) as f32
            * self.facets.surface.to_unit.powi(2);
        self.flats.push(Flat {
            members: start..end,
            outer: end..self.members.len() as u32,
            anchor: members[0],
            area: area * members.len() as f32,
            longest: 0.0,
            piece: NONE,
            is_exact: true,
            is_sweep: true,
            visit: 0,
        });
        number
    }

    /// If it is a sweep, its facets are free to make flats again.
    pub fn release(&mut self, flat: u32) {
        if self.flat(flat).is_sweep {
            self.ground.set(self.members(flat), NONE);
        }
    }

    /// Appends the soft sides round a flat, each with the flat beyond it.
    pub fn rim(&mut self, flat: u32, found: &mut Vec<(Edge, u32)>) {
        let (links, soft) = (&self.facets.surface.links, self.ground.soft);
        for member in self.flat(flat).outer.clone() {
            let facet = self.members[member as usize];
            for (side, next) in links[facet as usize].next.iter().enumerate() {
                if self.known_flat(next.face()) != flat && soft.has(Edge::new(facet, side)) {
                    found.push((Edge::new(facet, side), self.flat_of(next.face())));
                }
            }
        }
    }

    pub fn start_search(&mut self) {
        self.visit += 1;
    }

    /// Whether this search comes to a flat for the first time.
    #[inline]
    pub fn visit(&mut self, flat: u32) -> bool {
        std::mem::replace(&mut self.flats[flat as usize].visit, self.visit) != self.visit
    }

    pub fn is_visited(&self, flat: u32) -> bool {
        self.flat(flat).visit == self.visit
    }

    /// Gives a piece its flats.
    pub fn add(&mut self, piece: Piece) -> u32 {
        let number = self.pieces.len() as u32;
        (piece.flats.iter()).for_each(|&flat| self.flats[flat as usize].piece = number);
        self.pieces.push(piece);
        number
    }

    /// Takes its flats away from a piece, and returns them.
    pub fn dissolve(&mut self, piece: u32) -> Vec<u32> {
        let mut own = std::mem::take(&mut self.pieces[piece as usize].flats);
        self.pieces[piece as usize].fringe.clear();
        own.retain(|&flat| self.flat(flat).piece == piece);
        for &flat in &own {
            self.flats[flat as usize].piece = NONE;
            self.release(flat);
        }
        own
    }

    /// Makes a plane of one flat, or of several of which the first is the largest.
    pub fn add_plane(&mut self, flats: Vec<u32>, is_sure: bool) -> u32 {
        let origin = self.facets.corners(self.flat(flats[0]).anchor)[0];
        self.add(Piece {
            shape: Shape::plane(origin, self.normal(flats[0])),
            flats,
            fringe: Vec::new(),
            lean: 0.0,
            sag: 0.0,
            is_sure,
        })
    }
}
