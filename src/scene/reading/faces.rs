//! Parts a mesh into faces, region by region.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::apart::{is_promising, settle};
use super::face::{Face, Given};
use super::facets::{BATCH, Facets};
use super::flats::{Ground, NONE, Region};
use super::grow::take_fringe;
use super::joints::{flood, regions};
use super::seeds::find_shapes;
use super::shape::{Kind, Shape};
use crate::base::geom::tolerance::MOST_SAG;
use crate::base::parallel;
use crate::scene::surface::{Edge, Sides};

/// In radians: half the step of a circle of 18 sides. Coarser facets are flats, unless they are small.
const FINE: f64 = 0.18;
/// And of one of nine.
const COARSE: f64 = 0.36;
/// A free-form remnant of up to so many facets may be what a cut has left of its neighbour.
const REMNANT: usize = 1024;

/// The faces, and the number of each facet's.
pub(super) fn faces(facets: &Facets, soft: &Sides) -> (Vec<Face>, Vec<u32>) {
    let count = facets.normals.len();
    let ((members, ends), (numbers, promising)) = parallel::join(
        || regions(facets, soft),
        || {
            let numbers = Vec::from_iter((0..count).map(|_| AtomicU32::new(NONE)));
            (
                numbers,
                parallel::tabulate(count, BATCH, |it| is_promising(facets, soft, it as u32)),
            )
        },
    );
    let ground = Ground {
        facets,
        soft,
        numbers: &numbers,
    };
    // Small regions share a task.
    let (mut start, mut tasks) = (0, Vec::new());
    for ends in ends.chunk_by(|a, b| *a as usize / BATCH == *b as usize / BATCH) {
        tasks.push((std::mem::replace(&mut start, ends[ends.len() - 1]), ends));
    }
    let found = parallel::map(&tasks, |&(mut start, ends)| {
        let mut faces = Vec::new();
        for &end in ends {
            let own = &members[std::mem::replace(&mut start, end) as usize..end as usize];
            read(ground, own, &promising, &mut faces);
        }
        faces
    });
    let mut numbers = Vec::from_iter(numbers.into_iter().map(AtomicU32::into_inner));
    let mut faces = Vec::new();
    for (&(start, ends), own) in tasks.iter().zip(found) {
        for &facet in members[start as usize..ends[ends.len() - 1] as usize]
            .iter()
            .take_while(|_| start > 0)
        {
            numbers[facet as usize] += faces.len() as u32;
        }
        faces.extend(own);
    }
    (faces, numbers)
}

/// Appends the faces of a region, and numbers its facets by them.
fn read(ground: Ground, members: &[u32], promising: &[bool], faces: &mut Vec<Face>) {
    let (facets, mut region) = (ground.facets, Region::new(ground));
    let first = region.flat_of(members[0]);
    if region.flat(first).len() == members.len() {
        region.add_plane(vec![first], true);
    } else {
        find_shapes(&mut region, members);
        drop_overgrown(&mut region);
        let is_open = |&facet: &u32| promising[facet as usize];
        settle(&mut region, members.iter().copied().filter(is_open));
        for piece in 0..region.pieces.len() as u32 {
            part_polygon(&mut region, piece);
            take_fringe(&mut region, piece);
        }
    }
    let mut add = |shape: Option<Shape>, sag: f64, own: &[u32]| {
        faces.push(Face {
            shape,
            sag,
            given: Given::of(facets, own),
        });
        (own.iter())
            .for_each(|&it| ground.numbers[it as usize].store(faces.len() as u32 - 1, Relaxed));
    };
    if region.pieces.iter().all(|piece| piece.flats.is_empty()) {
        return add(None, 0.0, members);
    }
    let mut own = Vec::from_iter(region.pieces.iter().map(|_| Vec::new()));
    for flat in 0..region.flats.len() as u32 {
        if let Some(own) = own.get_mut(region.flat(flat).piece as usize) {
            own.extend(region.members(flat));
        }
    }
    // The numbers of flats are needed no more, once those of no piece say so.
    const LEFT: u32 = NONE - 1;
    let left = Vec::from_iter(
        members
            .iter()
            .copied()
            .filter(|&it| region.piece_of(it) == NONE),
    );
    (left.iter()).for_each(|&it| ground.numbers[it as usize].store(LEFT, Relaxed));
    let take = |facet: u32| {
        let number = &ground.numbers[facet as usize];
        number.load(Relaxed) == LEFT && {
            number.store(NONE, Relaxed);
            true
        }
    };
    let mut free = Vec::new();
    for first in left.into_iter().filter(|&it| take(it)) {
        let mut rest = vec![first];
        flood(facets, ground.soft, &mut rest, 0, take);
        match host(&region, &rest) {
            Some(piece) => own[piece].append(&mut rest),
            None => free.push(rest),
        }
    }
    for (piece, own) in region.pieces.iter().zip(own).filter(|it| !it.1.is_empty()) {
        add(Some(piece.shape), piece.sag, &own);
    }
    free.iter().for_each(|own| add(None, 0.0, own));
}

/// Gives up the shapes that others have left too little of.
fn drop_overgrown(region: &mut Region) {
    for number in 0..region.pieces.len() as u32 {
        let flats = &region.pieces[number as usize].flats;
        let left = flats
            .iter()
            .filter(|&&it| region.flat(it).piece == number)
            .count();
        if left < 3 || 2 * left < flats.len() {
            region.dissolve(number);
        }
    }
}

/// Makes planes of the flats of a prism or a pyramid, whose corners lie on a circle too.
fn part_polygon(region: &mut Region, number: u32) {
    let piece = &region.pieces[number as usize];
    let coarsest = if piece.sag > MOST_SAG * region.facets.size {
        FINE
    } else {
        COARSE
    };
    if piece.shape.kind.is_ruled() && piece.lean > coarsest {
        let anchors = Vec::from_iter(piece.flats.iter().take(8).map(|&it| region.flat(it).anchor));
        let is_twisted = piece.shape.kind == Kind::Cylinder
            && piece.flats.iter().all(|&it| region.flat(it).len() == 1);
        if !is_twisted && Given::of(region.facets, &anchors) < Given::Smooth {
            for flat in region.dissolve(number) {
                region.add_plane(vec![flat], true);
            }
        }
    }
}

/// The curved piece beside some facets, if they all lie between it and its own facets.
fn host(region: &Region, rest: &[u32]) -> Option<usize> {
    let (facets, mut tried) = (region.facets, Vec::new());
    let sides = rest
        .iter()
        .filter(|_| rest.len() <= REMNANT)
        .flat_map(|&it| Edge::all(it));
    let beside = sides
        .filter(|&it| region.ground.soft.has(it))
        .map(|it| region.piece_of(facets.beyond(it)));
    beside.map(|it| it as usize).find(|&number| {
        let Some(piece) = region
            .pieces
            .get(number)
            .filter(|_| !tried.contains(&number))
        else {
            return false;
        };
        tried.push(number);
        let room = piece.sag + facets.precision.tolerance;
        let mut corners = rest.iter().flat_map(|&it| facets.corners(it));
        corners.all(|it| piece.shape.place(it).height.abs() <= room)
    })
}
