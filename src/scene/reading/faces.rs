//! Parts a mesh into faces, region by region.

use std::sync::atomic::AtomicU32;

use super::apart::settle;
use super::face::{Face, Given};
use super::facets::Facets;
use super::flats::{Ground, NONE, Region, sift};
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
/// Regions share a task up to about so many facets.
const SMALL: u32 = 512;

/// The faces, and the number of each facet's.
pub(super) fn faces(facets: &Facets, soft: &Sides) -> (Vec<Face>, Vec<u32>) {
    let count = facets.normals.len();
    let ((members, ends), numbers) = parallel::join(
        || regions(facets, soft),
        || Vec::from_iter((0..count).map(|_| AtomicU32::new(NONE))),
    );
    let ground = Ground {
        facets,
        soft,
        numbers: &numbers,
    };
    // Small regions share a task.
    let (mut start, mut tasks) = (0, Vec::new());
    for ends in ends.chunk_by(|a, b| a / SMALL == b / SMALL) {
        tasks.push((std::mem::replace(&mut start, ends[ends.len() - 1]), ends));
    }
    let found = parallel::map(&tasks, |&(mut start, ends)| {
        let mut faces = Vec::new();
        for &end in ends {
            let own = &members[std::mem::replace(&mut start, end) as usize..end as usize];
            read(ground, own, &mut faces);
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
fn read(ground: Ground, members: &[u32], faces: &mut Vec<Face>) {
    let mut region = Region::new(ground, members);
    let first = region.flat_of(members[0]);
    if region.flat(first).len() == members.len() {
        region.add_plane(vec![first], true);
    } else {
        find_shapes(&mut region);
        drop_overgrown(&mut region);
        settle(&mut region);
        for piece in 0..region.pieces.len() as u32 {
            part_polygon(&mut region, piece);
            take_fringe(&mut region, piece);
        }
    }
    number(&region, faces);
}

/// Appends a region's pieces, and a free-form face for each area that is left.
fn number(region: &Region, faces: &mut Vec<Face>) {
    let ground @ Ground { facets, soft, .. } = region.ground;
    let mut add = |shape: Option<Shape>, sag: f64, some: &[u32]| {
        faces.push(Face {
            shape,
            sag,
            given: Given::of(facets, some),
        });
        faces.len() as u32 - 1
    };
    let own = Vec::from_iter((0..).zip(&region.pieces).map(|(number, piece)| {
        let flats = piece
            .flats
            .iter()
            .map(|&it| region.flat(it))
            .filter(|it| it.piece == number);
        let some = Vec::from_iter(flats.map(|it| it.anchor));
        if some.is_empty() {
            NONE
        } else {
            add(Some(piece.shape), piece.sag, &some)
        }
    }));
    if own.iter().all(|&it| it == NONE) {
        return ground.set(region.all, add(None, 0.0, region.all));
    }
    const LEFT: u32 = NONE - 1;
    let left = sift(region.all, |it| region.piece_of(it) == NONE);
    ground.set(&left, LEFT);
    let take = |facet: u32| {
        region.known_flat(facet) == LEFT && {
            ground.set(&[facet], NONE);
            true
        }
    };
    let rests = Vec::from_iter(left.into_iter().filter(|&it| take(it)).map(|first| {
        let mut rest = vec![first];
        flood(facets, soft, &mut rest, 0, take);
        (
            host(region, &rest).map_or_else(|| add(None, 0.0, &rest), |piece| own[piece]),
            rest,
        )
    }));
    ground.set_each(region.all, |facet| {
        *own.get(region.piece_of(facet) as usize).unwrap_or(&NONE)
    });
    rests
        .iter()
        .for_each(|(number, rest)| ground.set(rest, *number));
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
        corners.all(|it| piece.shape.height(it).abs() <= room)
    })
}
