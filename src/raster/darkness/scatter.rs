//! A tile of blue noise: points of which any first so many are evenly spread, with no grid.

use std::sync::LazyLock;

use glam::Vec2;

use crate::base::geom::Noise;

/// Its side, in which it holds a point for each unit of area.
pub(super) const SIDE: usize = 72;
/// Points stand on a grid with so many cells to a unit, and the first few are put anywhere.
const FINE: usize = 4;
const SEEDS: u64 = 40;

/// Each point lies in the widest void that those before it leave (Eldar et al., 1997).
pub(super) static TILE: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    const CELLS: usize = SIDE * FINE;
    // The square of each cell's distance from the nearest point, and the greatest in each row.
    let (mut room, mut rows) = (vec![[i32::MAX; CELLS]; CELLS], [i32::MAX; CELLS]);
    let place = |index: u64| {
        // From a place of its own, so that no side of the tile wins the ties.
        let [left, top] =
            [0, 1].map(|k| ((Noise(index).value(k) + 1.0) / 2.0 * CELLS as f64) as usize);
        let most = rows.into_iter().max().unwrap_or(0);
        let is_void = |it: i32| {
            if index < SEEDS {
                it >= most / 2
            } else {
                it == most
            }
        };
        let round = |from: usize| (from..from + CELLS).map(|it| it % CELLS);
        let y = round(top).find(|&y| is_void(rows[y])).unwrap_or(0);
        let x = round(left).find(|&x| is_void(room[y][x])).unwrap_or(0);
        let reach = most.isqrt().min(CELLS as i32 / 2);
        let moved = |at: usize, by: i32| (at as i32 + by).rem_euclid(CELLS as i32) as usize;
        for down in -reach..=reach {
            let row = &mut room[moved(y, down)];
            for across in -reach..=reach {
                let cell = &mut row[moved(x, across)];
                *cell = (across * across + down * down).min(*cell);
            }
            rows[moved(y, down)] = row.iter().copied().fold(0, i32::max);
        }
        Vec2::new(x as f32, y as f32) / FINE as f32
    };
    (0..(SIDE * SIDE) as u64).map(place).collect()
});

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
}
