//! One line along the middle of each rounded edge.
//!
//! The edges that bend most are seeds. A [`section`] across a seed looks for a strip that turns
//! tightly between two shoulders, and [`trace`] follows it both ways. The cost goes with the length
//! of the lines, and not with the number of faces.

mod finish;
mod section;
mod trace;
mod walk;

use super::facets::{Facets, Sides};
use super::{COARSE, FACES_A_TASK};
use crate::base::order::sort_by_value;
use crate::base::parallel;
use crate::scene::forms::Bevel;
use crate::scene::surface::Edge;
use section::{Section, Station};
use trace::{End, Tracer, Track};
use walk::Ground;

/// A line starts where a strip is this strong, in radians (33°).
const STRONG: f64 = 0.58;
/// Between flat shoulders this will do (17°), if the strip or its faces are `WIDE`, as a share of
/// the mesh's size, or if it turns at several edges.
const PLAIN: f64 = 0.3;
const WIDE: f64 = 0.015;
/// Shoulders are flat if they turn by less than this share of their strip.
const FLAT: f64 = 0.15;
/// A line with a free end is this many times as long as its strip is broad; and unless its shoulders
/// are flat, this share of the mesh's size.
const SLENDER: f64 = 2.5;
const LONG: f64 = 0.025;
/// The mean strength of a line whose shoulders are not flat (26°).
const STEADY: f64 = 0.45;
/// A ripple turns by less than this (60°), its shoulders by this share of that, and the faces round
/// it zigzag by this (1°).
const RIPPLE: (f64, f64, f64) = (1.05, 0.45, 0.015);
/// The cosine of the least turn at a seed: 1°.
const BENT: f32 = 0.99985;
/// The cosine of a turn (20°) at which an edge is tried although its neighbours were in vain.
const MARKED: f32 = 0.94;
/// The most seeds in one block of faces.
const SEEDS_A_BLOCK: usize = 12;
/// A larger mesh has larger blocks, and one is given up after so many seeds that led nowhere.
const MOST_BLOCKS: usize = 1024;
const MOST_FAILURES: u8 = 6;
/// Tracks in one thread's share.
const TRACKS_A_TASK: usize = 16;

pub(super) struct Bevels {
    pub pieces: Vec<Bevel>,
    /// The edges in their strips.
    pub edges: Vec<Edge>,
}

/// The sets of sides are those of a [`Ground`].
pub(super) fn bevels(facets: &Facets, walls: &Sides, hard: &Sides, creases: &Sides) -> Bevels {
    let ground = &Ground {
        facets,
        walls,
        hard,
        creases,
    };
    let (mut tracer, mut tracks, mut short) = (Tracer::new(ground), Vec::new(), Vec::new());
    let blocks = seeds(ground);
    let mut failed = vec![0; blocks.len()];
    // Every block's best seed goes before any block's second.
    for rank in 0..SEEDS_A_BLOCK {
        for (seeds, failed) in blocks.iter().zip(&mut failed) {
            let Some(&edge) = seeds.get(rank) else {
                continue;
            };
            if tracer.has_tried(edge)
                || *failed >= MOST_FAILURES
                || *failed > 0 && facets.agreement(edge) > MARKED
            {
                continue;
            }
            let Some(seed) = tracer.across(edge).filter(|seed| starts(facets, seed)) else {
                *failed += 1;
                continue;
            };
            match tracer.trace(seed) {
                Some(track) if is_noise(&track) => *failed += 1,
                Some(track) if stands_alone(facets, &track) => {
                    tracer.keep(&track);
                    tracks.push(track);
                }
                Some(track) if is_crisp(&track) && track.knots.len() > 1 => short.push(track),
                _ => *failed += 1,
            }
        }
    }

    // A short edge is drawn between corners, but not by itself.
    let long = tracks.len();
    tracks.extend(short);
    parallel::each(tracks.chunks_mut(TRACKS_A_TASK), |tracks| {
        for track in tracks {
            finish::smooth(ground, track, is_crisp(track));
        }
    });
    finish::join(ground, &mut tracks);
    let kept = |&(index, track): &(usize, &Track)| index < long || !track.ends.contains(&End::Free);
    let tracks: Vec<&Track> = (tracks.iter().enumerate().filter(kept))
        .map(|(_, track)| track)
        .collect();
    Bevels {
        pieces: parallel::gather(tracks.len(), TRACKS_A_TASK, |it| lay(ground, tracks[it])),
        edges: (tracks.iter().flat_map(|track| &track.edges).copied()).collect(),
    }
}

/// For each block of neighbouring faces that may hold a strip, its edges that bend most. The
/// blocks with the strongest strips come first.
fn seeds(ground: &Ground) -> Vec<Vec<Edge>> {
    let facets = ground.facets;
    let faces = facets.normals.len();
    // Sections grow with the square root too, so that together they cross each face a few times.
    let block = (faces.isqrt() / 8)
        .max(faces / MOST_BLOCKS)
        .next_multiple_of(8)
        .max(8);
    let seeds_in = |(section, edges): &mut (Section, Vec<(f32, Edge)>), index: usize| {
        edges.clear();
        for face in index * block..faces.min((index + 1) * block) {
            let corners = facets.surface.corners(face as u32);
            for edge in facets.pairs(face as u32) {
                let cosine = facets.agreement(edge);
                if cosine < BENT && cosine > COARSE && !ground.walls.has(edge) {
                    let side = corners[edge.side()] - corners[(edge.side() + 1) % 3];
                    let length = (side * facets.surface.to_unit).length();
                    edges.push(((1.0 - cosine) * length, edge));
                }
            }
        }
        let order = |a: &(f32, Edge), b: &(f32, Edge)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        let (_, best) = *edges.iter().min_by(|a, b| order(a, b))?;
        let seed = section.across(best).filter(|seed| starts(facets, seed));
        if seed.is_none() {
            edges.retain(|&(_, edge)| edge != best && facets.agreement(edge) < MARKED);
        }
        edges.sort_unstable_by(order);
        let seeds: Vec<Edge> = edges
            .iter()
            .take(SEEDS_A_BLOCK)
            .map(|seed| seed.1)
            .collect();
        (!seeds.is_empty()).then(|| (seed.map_or(0.0, |seed| seed.strength), seeds))
    };
    let (count, batch) = (faces.div_ceil(block), FACES_A_TASK / block / 4 + 1);
    let mut blocks = parallel::flat_map((0..count).step_by(batch), |first| {
        let mut scratch = (Section::new(ground), Vec::new());
        (first..count.min(first + batch)).filter_map(move |index| seeds_in(&mut scratch, index))
    });
    sort_by_value(&mut blocks, |block| -block.0);
    blocks.into_iter().map(|(_, seeds)| seeds).collect()
}

fn has_flat_shoulders(station: &Station) -> bool {
    station.unrest < FLAT * station.turn
}

fn starts(facets: &Facets, seed: &Station) -> bool {
    let plain = has_flat_shoulders(seed) && (seed.width > 0.0 || seed.breadth > WIDE * facets.size);
    seed.strength > if plain { PLAIN } else { STRONG }
}

/// Whether it is an edge between faces, and not a fold in something soft or rough.
fn is_crisp(track: &Track) -> bool {
    let crisp = |station: &&Station| has_flat_shoulders(station);
    2 * track.stations.iter().filter(crisp).count() > track.stations.len()
}

/// Whether it only strings together the ripples of a rough surface.
fn is_noise(track: &Track) -> bool {
    let turn = mean(track, |station| station.turn);
    turn < RIPPLE.0
        && mean(track, |station| station.unrest) > RIPPLE.1 * turn
        && mean(track, |station| station.roughness) > RIPPLE.2
}

fn mean(track: &Track, of: fn(&Station) -> f64) -> f64 {
    track.stations.iter().map(of).sum::<f64>() / track.stations.len() as f64
}

fn stands_alone(facets: &Facets, track: &Track) -> bool {
    let mean = |of| mean(track, of);
    let length = track.length();
    let steady = match track.ends[0] {
        End::Closed => true,
        _ => mean(|station| station.strength) > STEADY && length > LONG * facets.size,
    };
    length > SLENDER * mean(|station| station.breadth) && (steady || is_crisp(track))
}

fn lay(ground: &Ground, track: &Track) -> Vec<Bevel> {
    let (mut pieces, mut traces) = (Vec::new(), Vec::new());
    for pair in track.knots.windows(2) {
        let (from, to) = (&pair[0], &pair[1]);
        let normal = from.normal_to(to);
        ground.connect([&from.spot, &to.spot], normal, &mut traces);
        pieces.extend(traces.drain(..).map(|trace| Bevel {
            trace,
            normal: normal.as_vec3(),
            turn: from.turn.min(to.turn) as f32,
            width: from.width.max(to.width) as f32,
        }));
    }
    pieces
}
