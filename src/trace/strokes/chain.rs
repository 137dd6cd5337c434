//! Joins segments into the longest strokes that they form.

use kurbo::Vec2;

use crate::base::geom::tolerance::{COINCIDENT, SHORTEST_STROKE};
use crate::base::geom::{Junctions, Point, simplify};
use crate::base::stroke::Stroke;
use crate::trace::tracing::StrokeKey;

/// More ends than this at one junction are paired with those opposite, in the order of their angles.
const CROWD: usize = 12;
const NONE: u32 = u32::MAX;

pub(super) struct Link {
    pub ends: [Point; 2],
    pub depths: [f32; 2],
}

/// Ends are numbered so that those of link `i` are `2i` and `2i + 1`.
pub(super) fn chain(key: StrokeKey, links: &[Link]) -> Vec<Stroke> {
    let partners = pair_ends(links);
    let mut used: Vec<bool> = partners.chunks(2).map(|ends| ends[0].is_none()).collect();
    let partner = |end: usize| {
        partners[end]
            .filter(|&other| other != NONE)
            .map(|other| other as usize)
    };
    let (mut strokes, mut points, mut depths, mut kept) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    // Whatever is left after starting from every free end is a loop.
    let free = (0..partners.len())
        .filter(|&end| partner(end).is_none())
        .map(|end| (end, false));
    for (start, closed) in free.chain((0..links.len()).map(|link| (2 * link, true))) {
        if used[start / 2] {
            continue;
        }
        points.clear();
        depths.clear();
        let mut add = |end: usize| {
            points.push(links[end / 2].ends[end % 2]);
            depths.push(links[end / 2].depths[end % 2]);
        };
        add(start);
        let mut next = Some(start);
        while let Some(end) = next.filter(|end| !used[end / 2]) {
            used[end / 2] = true;
            add(end ^ 1);
            next = partner(end ^ 1);
        }
        simplify(&points, &mut kept);
        let length: f64 = kept
            .windows(2)
            .map(|pair| (points[pair[1]] - points[pair[0]]).hypot2().sqrt())
            .sum();
        if length >= SHORTEST_STROKE {
            if closed {
                kept.pop();
                drop_straight_start(&points, &mut kept);
            }
            strokes.push(Stroke {
                layer: key.layer,
                lit: key.lit,
                object: key.object,
                material: key.material,
                points: kept.iter().map(|&k| points[k]).collect(),
                depths: kept.iter().map(|&k| depths[k]).collect(),
                weights: Vec::new(),
                closed: closed && kept.len() > 2,
            });
        }
    }
    strokes
}

/// A loop starts anywhere, perhaps in the middle of a straight side.
fn drop_straight_start(points: &[Point], kept: &mut Vec<usize>) {
    if let [_, second, _, .., last] = kept[..] {
        let mut left = Vec::new();
        simplify(&[&points[last..], &points[..=second]].concat(), &mut left);
        if left.len() == 2 {
            kept.remove(0);
        }
    }
}

/// For each end, the end that it runs on into, or `NONE`. A link too short to leave its junction
/// has no ends.
fn pair_ends(links: &[Link]) -> Vec<Option<u32>> {
    let mut junctions = Junctions::new(COINCIDENT * 1.01, links.len() * 3 / 2);
    // For each junction, a list of its ends.
    let (mut latest, mut earlier) = (
        Vec::with_capacity(links.len() * 3 / 2),
        vec![NONE; 2 * links.len()],
    );
    let mut partners = vec![None; 2 * links.len()];
    for (index, link) in links.iter().enumerate() {
        let at = link.ends.map(|end| junctions.at(end));
        latest.resize(junctions.points.len(), NONE);
        if at[0] != at[1] {
            for (end, junction) in (2 * index..).zip(at) {
                earlier[end] = std::mem::replace(&mut latest[junction as usize], end as u32);
                partners[end] = Some(NONE);
            }
        }
    }
    let mut join =
        |a: u32, b: u32| (partners[a as usize], partners[b as usize]) = (Some(b), Some(a));
    let mut ends: Vec<(u32, Vec2)> = Vec::new();
    for first in latest
        .into_iter()
        .filter(|&first| first != NONE && earlier[first as usize] != NONE)
    {
        let second = earlier[first as usize];
        if earlier[second as usize] == NONE {
            join(first, second);
            continue;
        }
        let heading = |end: u32| {
            let ends = links[end as usize / 2].ends;
            let along = ends[1 - end as usize % 2] - ends[end as usize % 2];
            (end, along / along.hypot2().sqrt())
        };
        ends.clear();
        ends.extend(
            std::iter::successors(Some(first), |&end| {
                Some(earlier[end as usize]).filter(|&end| end != NONE)
            })
            .map(heading),
        );
        pair_straightest(&mut ends, &mut join);
    }
    partners
}

fn pair_straightest(ends: &mut Vec<(u32, Vec2)>, mut join: impl FnMut(u32, u32)) {
    if ends.len() > CROWD {
        ends.sort_by(|a, b| a.1.atan2().total_cmp(&b.1.atan2()));
        let (some, others) = ends.split_at(ends.len() / 2);
        return some.iter().zip(others).for_each(|(a, b)| join(a.0, b.0));
    }
    loop {
        let pairs = (1..ends.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
        let cosine = |&(i, j): &(usize, usize)| ends[i].1.dot(ends[j].1);
        let Some((i, j)) = pairs.min_by(|a, b| cosine(a).total_cmp(&cosine(b))) else {
            return;
        };
        join(ends.swap_remove(j).0, ends.swap_remove(i).0);
    }
}
