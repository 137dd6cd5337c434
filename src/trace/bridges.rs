//! Closes the gaps in the boundary of a shape.

use kurbo::Vec2;

use crate::base::geom::tolerance::{COINCIDENT, SAME_BOUNDARY};
use crate::base::geom::{Junctions, Point};
use crate::base::order::sort_by_value;

/// Adds links, the shortest first, until as many leave each junction as enter it. One that carries
/// on a link counts as shorter: lines that cross at a hair's angle can lose a long way between them.
pub(super) fn bridge(points: &[Point], links: &mut Vec<[u32; 2]>) {
    /// By how much, past its first pixel. Up to there, it more likely undoes a step taken twice.
    const CARRIES_ON: f64 = 1.0 / 64.0;
    let mut surplus = vec![0_i32; points.len()];
    for &[from, to] in links.iter() {
        surplus[from as usize] -= 1;
        surplus[to as usize] += 1;
    }
    let mut loose: Vec<usize> = (0..points.len())
        .filter(|&index| surplus[index] != 0)
        .collect();
    let mut headings = vec![Vec2::ZERO; if loose.is_empty() { 0 } else { points.len() }];
    for [from, to] in links.iter().map(|link| link.map(|it| it as usize)) {
        for (end, is_loose) in [(from, surplus[from] < 0), (to, surplus[to] > 0)] {
            if is_loose {
                headings[end] = (points[to] - points[from]).normalize();
            }
        }
    }
    let cost = |from: usize, to: usize| {
        let way = points[to] - points[from];
        let carries_on = |end: usize| {
            headings[end].dot(way) > 0.0 && headings[end].cross(way).abs() < COINCIDENT
        };
        let rate = if carries_on(from) || carries_on(to) {
            CARRIES_ON
        } else {
            1.0
        };
        way.length().min(1.0) + (way.length() - 1.0).max(0.0) * rate
    };
    let (mut most, first) = (4.0 * SAME_BOUNDARY, links.len());
    while !loose.is_empty() && most.is_finite() {
        let mut starts = Junctions::new(most.max((most - 1.0) / CARRIES_ON + 1.0), loose.len());
        let (ends, beginnings): (Vec<usize>, Vec<usize>) =
            loose.iter().partition(|&&index| surplus[index] > 0);
        beginnings
            .iter()
            .for_each(|&index| _ = starts.add(points[index]));
        let mut pairs = Vec::new();
        for &from in &ends {
            starts.near(points[from], |k| {
                let to = beginnings[k as usize];
                pairs.extend(Some((cost(from, to), from, to)).filter(|it| it.0 <= most))
            });
        }
        sort_by_value(&mut pairs, |pair| pair.0);
        for (_, from, to) in pairs {
            let count = surplus[from].min(-surplus[to]);
            links.extend((0..count).map(|_| [from as u32, to as u32]));
            (surplus[from], surplus[to]) = (surplus[from] - count, surplus[to] + count);
        }
        loose.retain(|&index| surplus[index] != 0);
        most *= 2.0;
    }
    untangle(&mut links[first..], |[from, to]| {
        cost(from as usize, to as usize)
    });
}

/// Taking the cheapest first can leave the last ends far apart, and a bridge right across the shape,
/// or close a scrap between two gaps on itself. So two bridges swap their ends wherever that evens them out.
fn untangle(bridges: &mut [[u32; 2]], cost: impl Fn([u32; 2]) -> f64) {
    /// Only so many of the dearest take part, for so many rounds, which bounds the work.
    const MOST: (usize, usize) = (256, 16);
    sort_by_value(bridges, |&it| -cost(it));
    let count = bridges.partition_point(|&it| cost(it) > 1.0).min(MOST.0);
    let total = |pair: [[u32; 2]; 2]| cost(pair[0]).powi(2) + cost(pair[1]).powi(2);
    for _ in 0..MOST.1 {
        let mut is_settled = true;
        for (i, j) in (0..count).flat_map(|i| (i + 1..count).map(move |j| (i, j))) {
            let ([a, b], [c, d]) = (bridges[i], bridges[j]);
            if total([[a, d], [c, b]]) < total([[a, b], [c, d]]) {
                (bridges[i], bridges[j], is_settled) = ([a, d], [c, b], false);
            }
        }
        if is_settled {
            break;
        }
    }
}
