//! The part of a plane that loops enclose.
//!
//! Loops that cross are solids that overlap, and what they share is solid too. A loop inside a solid
//! is a hole in it, unless both are wound the same way: then one solid is sunk in the other.

use glam::DVec2;

use super::loops::Segment;
use crate::base::order::{Extremes, sort_by_value};

/// A loop lies inside another if this many of its sides do, and those at its four extremes.
const SAMPLES: usize = 12;

pub(super) struct Region {
    /// The ends of each segment, and its loop.
    sides: Vec<([DVec2; 2], usize)>,
    /// The sides that reach into each level strip.
    rows: Vec<Vec<u32>>,
    bottom: f64,
    rows_a_unit: f64,
    /// For each loop, 1, or -1 if it is a hole.
    signs: Vec<i32>,
}

impl Region {
    /// A loop `is_directed` if the way that it runs tells its inside from its outside.
    pub fn new(
        points: &[DVec2],
        loops: &[Vec<Segment>],
        is_directed: impl Fn(usize) -> bool,
    ) -> Self {
        let ends = |segment: &Segment| segment.map(|end| points[end as usize]);
        let mut sides = Vec::new();
        for (number, ring) in loops.iter().enumerate() {
            sides.extend(ring.iter().map(|segment| (ends(segment), number)));
        }
        let heights = || sides.iter().map(|([a, _], _)| a.y);
        let bottom = heights().fold(f64::INFINITY, f64::min);
        let top = heights().fold(f64::NEG_INFINITY, f64::max);
        // As many rows as leave each side in about three.
        let climbed: f64 = sides.iter().map(|([a, b], _)| (a.y - b.y).abs()).sum();
        let rows_a_unit = 2.0 * sides.len() as f64 / climbed.max(f64::MIN_POSITIVE.sqrt());
        let rows = (((top - bottom) * rows_a_unit) as usize).min(sides.len()) + 1;
        let mut region = Self {
            rows: vec![Vec::new(); rows],
            sides,
            bottom,
            rows_a_unit: rows_a_unit.min(rows as f64 / (top - bottom)),
            signs: Vec::new(),
        };
        for index in 0..region.sides.len() {
            let [a, b] = region.sides[index].0.map(|end| region.row(end.y));
            (region.rows[a.min(b)..=a.max(b)].iter_mut()).for_each(|row| row.push(index as u32));
        }
        region.signs = region.signs(is_directed);
        region
    }

    /// How many solids overlap at a point: negative if their loops run clockwise.
    pub fn solids_at(&self, point: DVec2) -> i8 {
        let (mut count, mut winding) = (0, 0);
        for (ring, turns) in self.around(point) {
            count += self.signs[ring] * turns.abs();
            winding += turns;
        }
        count.clamp(0, i8::MAX.into()) as i8 * if winding < 0 { -1 } else { 1 }
    }

    /// The loops that wind round a point, in order, and how often.
    fn around(&self, point: DVec2) -> Vec<(usize, i32)> {
        let mut windings: Vec<(usize, i32)> = Vec::new();
        for &index in &self.rows[self.row(point.y)] {
            let ([a, b], ring) = self.sides[index as usize];
            let (low, high, way) = if a.y < b.y { (a, b, 1) } else { (b, a, -1) };
            // A ray to the right crosses it.
            if (low.y..high.y).contains(&point.y) && (high - low).perp_dot(point - low) > 0.0 {
                match windings.last_mut() {
                    Some((last, winding)) if *last == ring => *winding += way,
                    _ => windings.push((ring, way)),
                }
            }
        }
        windings.retain(|it| it.1 != 0);
        windings
    }

    fn row(&self, y: f64) -> usize {
        (((y - self.bottom) * self.rows_a_unit) as usize).min(self.rows.len() - 1)
    }

    fn signs(&self, is_directed: impl Fn(usize) -> bool) -> Vec<i32> {
        let loops = || self.sides.chunk_by(|a, b| a.1 == b.1);
        let area = |sides: &[([DVec2; 2], usize)]| {
            let first = sides[0].0[0];
            let swept = |[a, b]: [DVec2; 2]| (a - first).perp_dot(b - first);
            sides.iter().map(|it| swept(it.0)).sum::<f64>()
        };
        let areas: Vec<f64> = loops().map(area).collect();
        let holders = |sides: &[([DVec2; 2], usize)], area: f64| {
            let middles = || sides.iter().map(|([a, b], _)| a.midpoint(*b));
            let extreme = |way: DVec2| middles().most_by(|it| it.dot(way));
            let extremes = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(extreme);
            let spread = middles().step_by(sides.len().div_ceil(SAMPLES));
            let mut samples = extremes.into_iter().flatten().chain(spread);
            let mut holders = samples.next().map_or(Vec::new(), |it| self.around(it));
            holders.retain(|&(ring, _)| areas[ring].abs() > area.abs());
            while let Some(sample) = samples.next().filter(|_| !holders.is_empty()) {
                let others = self.around(sample);
                holders.retain(|(ring, _)| others.binary_search_by_key(ring, |it| it.0).is_ok());
            }
            holders
        };
        let mut largest_first: Vec<_> = loops().enumerate().collect();
        sort_by_value(&mut largest_first, |it| -areas[it.0].abs());
        let mut signs = vec![1; areas.len()];
        for (ring, sides) in largest_first {
            let holders = holders(sides, areas[ring]).into_iter().map(|it| it.0);
            let solids = holders.clone().filter(|&it| signs[it] > 0);
            let nearest = solids.least_by(|&it| areas[it].abs());
            let is_sunk = nearest.is_some_and(|holder| {
                areas[holder] * areas[ring] > 0.0 && is_directed(holder) && is_directed(ring)
            });
            if holders.map(|it| signs[it]).sum::<i32>() > 0 && !is_sunk {
                signs[ring] = -1;
            }
        }
        signs
    }
}
