//! A tile of blue noise: points of which any first so many are evenly spread, with no grid.

use std::sync::LazyLock;

use glam::Vec2;

use crate::base::geom::Noise;

/// Its side, in which it holds a point for each unit of area.
pub(super) const SIDE: usize = 72;
/// Points stand on a grid with so many cells to a unit.
const FINE: usize = 4;
const CELLS: usize = SIDE * FINE;
/// The first so many are placed at one scale, and from then on it is set anew as they double.
const SEEDS: usize = 41;
/// In mean spacings: how far a point crowds the cells round it.
const REACH: f32 = 2.5;

/// Each point lies where those before it crowd least (Ulichney, 1993). The farthest place from them
/// would do as well close up, but leaves the darks mottled.
pub(super) static TILE: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    let (mut points, mut crowd) = (Vec::new(), Crowd::new(SEEDS));
    for index in 0..SIDE * SIDE {
        if index == crowd.count {
            crowd = Crowd::new(2 * index);
            points.iter().for_each(|&it| crowd.add(it));
            (0..CELLS).for_each(|y| crowd.refresh(y));
        }
        // From a place of its own, so that no side of the tile wins the ties.
        let start =
            [0, 1].map(|k| ((Noise(index as u64).value(k) + 1.0) / 2.0 * CELLS as f64) as usize);
        let point @ [_, y] = crowd.least(start);
        crowd.add(point);
        crowd.rows(y).for_each(|y| crowd.refresh(y));
        points.push(point);
    }
    let place = |[x, y]: [usize; 2]| Vec2::new(x as f32, y as f32) / FINE as f32;
    points.into_iter().map(place).collect()
});

/// How crowded each cell is, at the scale of so many points.
struct Crowd {
    count: usize,
    /// What a point adds to the square of cells round it.
    bump: Vec<Vec<i16>>,
    cells: Vec<[i16; CELLS]>,
    least_in_row: [i16; CELLS],
}

impl Crowd {
    fn new(count: usize) -> Self {
        let radius = REACH * CELLS as f32 / (0.8 * count as f32).sqrt();
        let steps = || -(radius as i32)..=radius as i32;
        let height = |x: i32, y: i32| {
            (1.0 - ((x * x + y * y) as f32).sqrt() / radius)
                .max(0.0)
                .powi(4)
        };
        let row = |y| steps().map(|x| (8000.0 * height(x, y)) as i16).collect();
        Self {
            count,
            bump: steps().map(row).collect(),
            cells: vec![[0; CELLS]; CELLS],
            least_in_row: [0; CELLS],
        }
    }

    fn rows(&self, y: usize) -> impl Iterator<Item = usize> + use<> {
        let first = y + CELLS - self.bump.len() / 2;
        (first..first + self.bump.len()).map(|it| it % CELLS)
    }

    fn add(&mut self, [x, y]: [usize; 2]) {
        let left = (x + CELLS - self.bump.len() / 2) % CELLS;
        for (y, bump) in self.rows(y).zip(&self.bump) {
            let (before, after) = self.cells[y].split_at_mut(left);
            let wrapped = bump.get(after.len()..).unwrap_or(&[]);
            for (cells, bump) in [(after, &bump[..]), (before, wrapped)] {
                cells
                    .iter_mut()
                    .zip(bump)
                    .for_each(|(cell, more)| *cell += more);
            }
        }
    }

    fn refresh(&mut self, y: usize) {
        self.least_in_row[y] = self.cells[y].iter().copied().fold(i16::MAX, i16::min);
    }

    /// The first such cell from this one on.
    fn least(&self, [left, top]: [usize; 2]) -> [usize; 2] {
        let least = self.least_in_row.iter().copied().fold(i16::MAX, i16::min);
        let first = |line: &[i16; CELLS], from: usize| {
            (from..CELLS)
                .chain(0..from)
                .find(|&k| line[k] == least)
                .unwrap_or(0)
        };
        let y = first(&self.least_in_row, top);
        [first(&self.cells[y], left), y]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_first_so_many_points_keep_apart() {
        for count in [20, 300, 2000, TILE.len()] {
            let points = &TILE[..count];
            let gaps =
                (1..count).flat_map(|b| points[..b].iter().map(move |a| a.distance(points[b])));
            let mean = SIDE as f32 / (count as f32).sqrt();
            assert!(gaps.fold(f32::INFINITY, f32::min) > 0.5 * mean, "{count}");
        }
    }

    #[test]
    fn any_first_so_many_points_give_an_even_tone() {
        for count in [1000, 3000, TILE.len()] {
            let sigma = 1.2 * SIDE as f32 / (count as f32).sqrt();
            let tone = |k: usize| {
                let at = Vec2::new((k % 12) as f32, (k / 12) as f32) * 4.0 + 14.0;
                let bell = |it: &Vec2| (-0.5 * it.distance_squared(at) / (sigma * sigma)).exp();
                TILE[..count].iter().map(bell).sum::<f32>() / (1.44 * std::f32::consts::TAU)
            };
            let variance = (0..144).map(|k| (tone(k) - 1.0).powi(2)).sum::<f32>() / 144.0;
            assert!(variance.sqrt() < 0.055, "{count}: {}", variance.sqrt());
        }
    }
}
