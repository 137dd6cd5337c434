//! The part of a plane that loops enclose.
//!
//! A loop inside another is a hole in it, by the even-odd rule. Loops that cross are solids that
//! overlap, and what they share is solid too.

use glam::DVec2;

use super::loops::Segment;

/// A loop lies inside another if this many of its sides do, and those at its four extremes.
const SAMPLES: usize = 12;

pub(super) struct Region {
    pub segments: Vec<Segment>,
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
    pub fn new(points: &[DVec2], loops: &[Vec<Segment>]) -> Self {
        let (mut segments, mut sides) = (Vec::new(), Vec::new());
        for (number, ring) in loops.iter().enumerate() {
            for &[a, b] in ring {
                segments.push([a, b]);
                sides.push(([a, b].map(|point| points[point as usize]), number));
            }
        }
        let heights = || sides.iter().map(|([a, _], _)| a.y);
        let bottom = heights().fold(f64::INFINITY, f64::min);
        let top = heights().fold(f64::NEG_INFINITY, f64::max);
        // As many rows as leave each side in about three.
        let climbed: f64 = sides.iter().map(|([a, b], _)| (a.y - b.y).abs()).sum();
        let rows_a_unit = 2.0 * sides.len() as f64 / climbed.max(f64::MIN_POSITIVE.sqrt());
        let mut region = Self {
            segments,
            rows: vec![Vec::new(); (((top - bottom) * rows_a_unit) as usize).min(sides.len()) + 1],
            sides,
            bottom,
            rows_a_unit,
            signs: Vec::new(),
        };
        region.rows_a_unit = rows_a_unit.min(region.rows.len() as f64 / (top - bottom));
        for index in 0..region.sides.len() {
            let [a, b] = region.sides[index].0.map(|end| region.row(end.y));
            (region.rows[a.min(b)..=a.max(b)].iter_mut()).for_each(|row| row.push(index as u32));
        }
        region.signs = region.signs();
        region
    }

    pub fn contains(&self, point: DVec2) -> bool {
        let signs = self.around(point).into_iter().map(|ring| self.signs[ring]);
        signs.sum::<i32>() > 0
    }

    /// The loops that wind round a point, in order.
    fn around(&self, point: DVec2) -> Vec<usize> {
        let mut windings: Vec<(usize, i32)> = Vec::new();
        for (ring, way) in self.crossings(point) {
            match windings.last_mut() {
                Some((last, winding)) if *last == ring => *winding += way,
                _ => windings.push((ring, way)),
            }
        }
        windings
            .into_iter()
            .filter(|it| it.1 != 0)
            .map(|it| it.0)
            .collect()
    }

    fn row(&self, y: f64) -> usize {
        (((y - self.bottom) * self.rows_a_unit) as usize).min(self.rows.len() - 1)
    }

    /// The loops that a ray to the right crosses, in order of their numbers, with 1 where they rise.
    fn crossings(&self, point: DVec2) -> impl Iterator<Item = (usize, i32)> {
        self.rows[self.row(point.y)]
            .iter()
            .filter_map(move |&index| {
                let ([a, b], ring) = self.sides[index as usize];
                let (low, high, way) = if a.y < b.y { (a, b, 1) } else { (b, a, -1) };
                let spans = low.y <= point.y && point.y < high.y;
                (spans && (high - low).perp_dot(point - low) > 0.0).then_some((ring, way))
            })
    }

    fn signs(&self) -> Vec<i32> {
        let loops = || self.sides.chunk_by(|a, b| a.1 == b.1);
        let area = |sides: &[([DVec2; 2], usize)]| {
            let first = sides[0].0[0];
            let each = sides
                .iter()
                .map(|([a, b], _)| (a - first).perp_dot(b - first));
            each.sum::<f64>()
        };
        let areas: Vec<f64> = loops().map(area).collect();
        let around = |point: DVec2, least: f64| {
            let mut larger = self.around(point);
            larger.retain(|&ring| areas[ring].abs() > least);
            larger
        };
        let sign = |(sides, area): (&[([DVec2; 2], usize)], &f64)| {
            let middles = || sides.iter().map(|([a, b], _)| a.midpoint(*b));
            let extreme = |way: DVec2| middles().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
            let extremes = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(extreme);
            let spread = middles().step_by(sides.len().div_ceil(SAMPLES));
            let mut samples = extremes.into_iter().flatten().chain(spread);
            let mut holders = samples
                .next()
                .map_or(Vec::new(), |it| around(it, area.abs()));
            while let Some(sample) = samples.next().filter(|_| !holders.is_empty()) {
                let others = around(sample, area.abs());
                holders.retain(|ring| others.binary_search(ring).is_ok());
            }
            if holders.len().is_multiple_of(2) {
                1
            } else {
                -1
            }
        };
        loops().zip(&areas).map(sign).collect()
    }
}
