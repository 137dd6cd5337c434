//! From the stretches that bound an area to its rings.
//!
//! Each piece of boundary has the area on its left. A junction that more pieces enter than leave is
//! joined to the nearest one where the reverse holds, so a gap costs a sliver and floods nothing.

use rayon::prelude::*;

use crate::geom::tolerance::{LEAST_AREA, SAME_BOUNDARY, WIDEST_ANGLE};
use crate::geom::{Junctions, Likeness, Point, Run, polyline, simplify, uncovered};
use crate::view::Camera;
use crate::visibility::{Batches, Beside, Stretch};

const NONE: u32 = u32::MAX;

pub(super) type Rings = Vec<Vec<Point>>;

/// For each label, in order, the rings round the part of the page where it is seen.
pub(super) fn rings<L: Copy + Ord + Send + Sync>(
    camera: &Camera,
    stretches: &Batches<Stretch>,
    label: impl Fn(&Beside) -> Option<L> + Sync,
) -> Vec<(L, Rings)> {
    let pieces_of = |stretches: &Vec<Stretch>| {
        let mut pieces = Vec::new();
        for stretch in stretches {
            let [left, right] = stretch.beside.0.each_ref().map(&label);
            if left != right {
                let [a, b] = stretch.ends.map(|end| camera.project(end));
                pieces.extend(
                    [(left, [a, b]), (right, [b, a])]
                        .into_iter()
                        .filter_map(|(label, ends)| Some((label?, ends))),
                );
            }
        }
        pieces
    };
    let mut pieces = stretches
        .par_iter()
        .map(pieces_of)
        .collect::<Vec<_>>()
        .concat();
    pieces.par_sort_by_key(|piece| piece.0);
    let groups = || pieces.chunk_by(|a, b| a.0 == b.0);
    let runs: Vec<Run> = groups()
        .zip(0..)
        .flat_map(|(group, key)| group.iter().map(move |piece| (piece.1, key)))
        .collect();
    let mut bounds: Vec<(L, Vec<[Point; 2]>)> =
        groups().map(|group| (group[0].0, Vec::new())).collect();
    uncovered(
        &runs,
        camera.frame,
        Likeness {
            distance: SAME_BOUNDARY,
            sine: WIDEST_ANGLE,
            directed: true,
        },
        |index, span| {
            let ([a, b], key) = runs[index];
            bounds[key as usize]
                .1
                .push([a.lerp(b, span.from), a.lerp(b, span.to)]);
        },
    );
    bounds
        .into_par_iter()
        .with_max_len(1)
        .map(|(label, pieces)| (label, close(&pieces)))
        .filter(|(_, rings)| !rings.is_empty())
        .collect()
}

/// Closes the holes in an area that are specks or hairlines, and drops such islands of it.
pub(super) fn close_pinholes(rings: &mut Rings, unit: f64) {
    /// In the page's units: the least area of a hole and of an island, and the least mean width.
    const LEAST: (f64, f64, f64) = (6.0, 0.5, 0.3);
    let areas: Vec<f64> = rings.iter().map(|ring| polyline::area(ring)).collect();
    let (outer, mut areas) = (areas.iter().sum::<f64>(), areas.into_iter());
    rings.retain(|ring| {
        let area = areas.next().unwrap_or(0.0) * outer.signum() / (unit * unit);
        let width = 2.0 * area.abs() * unit / polyline::length(ring, true);
        area > LEAST.1 || -area > LEAST.0 && width > LEAST.2
    });
}

fn close(pieces: &[[Point; 2]]) -> Rings {
    let mut junctions = Junctions::new(2.0 * SAME_BOUNDARY, pieces.len());
    let mut steps: Vec<[u32; 2]> = pieces
        .iter()
        .map(|ends| ends.map(|end| junctions.at(end)))
        .filter(|[from, to]| from != to)
        .collect();
    let points = junctions.points;
    bridge(&points, &mut steps);

    // For each junction, a list of the steps that leave it and are yet to be taken.
    let mut latest = vec![NONE; points.len()];
    let earlier: Vec<u32> = steps
        .iter()
        .zip(0..)
        .map(|(step, index)| std::mem::replace(&mut latest[step[0] as usize], index))
        .collect();
    let (mut rings, mut ring, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for start in 0..points.len() {
        while latest[start] != NONE {
            ring.clear();
            ring.push(points[start]);
            let mut at = start;
            while let Some(step) = steps
                .get(latest[at] as usize)
                .filter(|_| at != start || ring.len() == 1)
            {
                latest[at] = earlier[latest[at] as usize];
                at = step[1] as usize;
                ring.push(points[at]);
            }
            simplify(&ring, &mut kept);
            let ring: Vec<Point> = kept[1..].iter().map(|&k| ring[k]).collect();
            let area: f64 = ring
                .windows(2)
                .map(|pair| (pair[0] - ring[0]).cross(pair[1] - ring[0]).abs())
                .sum();
            if area > 2.0 * LEAST_AREA {
                rings.push(ring);
            }
        }
    }
    rings
}

/// Adds steps, the shortest first, until as many leave each junction as enter it.
fn bridge(points: &[Point], steps: &mut Vec<[u32; 2]>) {
    let mut surplus = vec![0_i32; points.len()];
    for &[from, to] in steps.iter() {
        surplus[from as usize] -= 1;
        surplus[to as usize] += 1;
    }
    let mut loose: Vec<usize> = (0..points.len())
        .filter(|&index| surplus[index] != 0)
        .collect();
    let mut radius = 4.0 * SAME_BOUNDARY;
    while !loose.is_empty() && radius.is_finite() {
        let mut starts = Junctions::new(radius, loose.len());
        let (ends, beginnings): (Vec<usize>, Vec<usize>) =
            loose.iter().partition(|&&index| surplus[index] > 0);
        beginnings
            .iter()
            .for_each(|&index| _ = starts.add(points[index]));
        let mut pairs = Vec::new();
        for &from in &ends {
            starts.near(points[from], |k| {
                pairs.push((
                    points[from].distance_squared(starts.points[k as usize]),
                    from,
                    beginnings[k as usize],
                ))
            });
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, from, to) in pairs {
            let count = surplus[from].min(-surplus[to]);
            steps.extend((0..count).map(|_| [from as u32, to as u32]));
            (surplus[from], surplus[to]) = (surplus[from] - count, surplus[to] + count);
        }
        loose.retain(|&index| surplus[index] != 0);
        radius *= 2.0;
    }
}
