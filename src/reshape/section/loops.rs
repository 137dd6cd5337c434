//! Joins the segments that a mesh leaves in a plane into loops.
//!
//! Where solids of one mesh abut or overlap, their outlines share points and can be walked in many
//! ways. If their faces are wound alike, the segments' directions settle that; otherwise winding is
//! not used.

use glam::DVec2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::base::geom::tolerance::MOST_BRIDGED;
use crate::base::geom::{Joints, Partition, cycles};
use crate::base::order::sort_by_key;

/// How many other loose ends each one is offered.
const NEAREST: usize = 6;

/// Two points, by number.
pub(super) type Segment = [u32; 2];

pub(super) struct Loops {
    /// Each has as many segments into a point as out of it, and encloses what they wind round.
    pub closed: Vec<Vec<Segment>>,
    /// So many of the first run as their faces are wound.
    pub wound: usize,
    /// Whether a line longer than a gap is in no loop.
    pub is_open: bool,
}

/// Each segment runs as its triangle is wound, and comes with what tells its triangle from any other that is not a repeat of it. Loose
/// ends that lie within `gap` are joined.
pub(super) fn loops<K: Ord + Copy>(points: &[DVec2], found: Vec<(Segment, K)>, gap: f64) -> Loops {
    let (mut closed, rest) = wound(points.len(), found);
    let wound = closed.len();
    let mut segments = boundary(points.len(), rest);
    let real = segments.len();
    segments.extend(bridges(points, &segments, gap));
    let length = |index: usize| {
        let [a, b] = segments[index];
        points[a as usize].distance(points[b as usize])
    };
    let mut left: f64 = (0..real).map(length).sum();
    cycles(points.len(), &segments, false, |entries| {
        let total = |is_real: bool| {
            entries
                .iter()
                .map(|end| end / 2)
                .filter(|&it| (it < real) == is_real)
                .map(length)
                .sum::<f64>()
        };
        let (along, ends) = (total(true), segments.as_flattened());
        if entries.len() > 2 && total(false) <= MOST_BRIDGED * along {
            left -= along;
            closed.push(
                entries
                    .iter()
                    .map(|&end| [ends[end], ends[end ^ 1]])
                    .collect(),
            );
        }
    });
    Loops {
        closed,
        wound,
        is_open: left > gap,
    }
}

/// The connected sets of segments that close as they are wound, and the segments that are in none.
fn wound<K: Ord + Copy>(
    points: usize,
    mut found: Vec<(Segment, K)>,
) -> (Vec<Vec<Segment>>, Vec<(Segment, K)>) {
    let undirected = |[a, b]: Segment| [a.min(b), a.max(b)];
    found.retain(|([a, b], _)| a != b);
    sort_by_key(&mut found, |&(segment, key)| {
        (undirected(segment), key, segment)
    });
    found.dedup();
    let (mut sets, mut surplus) = (Partition::new(points), vec![0_i32; points]);
    for &([a, b], _) in &found {
        sets.join(a, b);
        surplus[a as usize] -= 1;
        surplus[b as usize] += 1;
    }
    let (sets, mut is_broken) = (sets.into_groups(), vec![false; points]);
    let set = |segment: Segment| sets[segment[0] as usize] as usize;
    for (&set, surplus) in sets.iter().zip(surplus) {
        is_broken[set as usize] |= surplus != 0;
    }
    // Faces that are all two-sided tell nothing. Among others, such a face is a shared wall.
    let mut has_sides = vec![false; points];
    for uses in found.chunk_by(|a, b| (undirected(a.0), a.1) == (undirected(b.0), b.1)) {
        has_sides[set(uses[0].0)] |= uses.len() == 1;
    }
    let (rest, whole): (Vec<_>, Vec<_>) = found
        .into_iter()
        .partition(|it| is_broken[set(it.0)] || !has_sides[set(it.0)]);
    let mut closed = vec![Vec::new(); points];
    for uses in whole.chunk_by(|a, b| undirected(a.0) == undirected(b.0)) {
        let [a, b] = undirected(uses[0].0);
        let forwards = uses.iter().filter(|it| it.0 == [a, b]).count();
        let backwards = uses.len() - forwards;
        let segment = if forwards > backwards { [a, b] } else { [b, a] };
        closed[set(segment)].extend(std::iter::repeat_n(segment, forwards.abs_diff(backwards)));
    }
    closed.retain(|segments| !segments.is_empty());
    (closed, rest)
}

/// The segments with material on just one side. Two that coincide cancel, unless their triangles
/// repeat each other and the outline needs them: that is a two-sided face, and not a shared wall.
fn boundary<K: Ord + Copy>(points: usize, mut found: Vec<(Segment, K)>) -> Vec<Segment> {
    (found.iter_mut()).for_each(|(segment, _)| segment.sort_unstable());
    sort_by_key(&mut found, |&it| it);
    let (mut single, mut repeated) = (Vec::new(), Vec::new());
    for uses in found.chunk_by(|a, b| a.0 == b.0) {
        let triangles = uses.chunk_by(|a, b| a.1 == b.1).count();
        if uses.len() % 2 == 1 {
            single.push(uses[0].0);
        } else if triangles % 2 == 1 {
            repeated.push(uses[0].0);
        }
    }
    if repeated.is_empty() {
        return single;
    }
    let mut chains = Partition::new(points);
    repeated.iter().for_each(|&[a, b]| chains.join(a, b));
    // For each chain, whether it meets the outline where that is whole, and where it is broken.
    let mut meets = vec![[false; 2]; points];
    for (point, degree) in (0..).zip(degrees(points, &single)) {
        meets[chains.group(point) as usize][degree as usize % 2] |= degree > 0;
    }
    repeated.retain(|&[a, _]| meets[chains.group(a) as usize] != [true, false]);
    [single, repeated].concat()
}

fn degrees(points: usize, segments: &[Segment]) -> Vec<u32> {
    let mut degrees = vec![0; points];
    (segments.as_flattened().iter()).for_each(|&point| degrees[point as usize] += 1);
    degrees
}

/// Pairs the loose ends, the nearest first.
fn bridges(points: &[DVec2], segments: &[Segment], gap: f64) -> Vec<Segment> {
    let degrees = degrees(points.len(), segments);
    let ends = (0..points.len()).filter(|&point| degrees[point] % 2 == 1);
    let ends = ends.map(|point| GeomWithData::new(points[point].to_array(), point));
    let tree = RTree::bulk_load(ends.collect());
    let mut pairs = Vec::new();
    for end in &tree {
        let near = tree.nearest_neighbor_iter_with_distance_2(*end.geom());
        let near = near.take(NEAREST + 1).take_while(|it| it.1 <= gap * gap);
        pairs.extend(near.map(|(other, squared)| (squared, end.data, other.data)));
    }
    // Of equal gaps, that with the lowest numbers.
    sort_by_key(&mut pairs, |it| (it.1, it.2));
    let joints = Joints::cheapest(points.len().div_ceil(2), pairs);
    let bridge = |a: usize| {
        joints
            .mate(a)
            .filter(|&b| a < b)
            .map(|b| [a as u32, b as u32])
    };
    (0..points.len()).filter_map(bridge).collect()
}
