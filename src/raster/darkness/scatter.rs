//! A tile of blue noise: points of which any first so many are evenly spread, with no grid.

use std::sync::LazyLock;

use glam::Vec2;

use crate::base::geom::Noise;

/// Its side, in which it holds a point for each unit of area.
pub(super) const SIDE: usize = 72;
const CANDIDATES: u64 = 24;

/// Each point is the farthest of some candidates from all before it (Mitchell, 1991).
pub(super) static TILE: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
    let (side, mut points) = (SIDE as f32, Vec::with_capacity(SIDE * SIDE));
    // Points stay over 0.7 apart, so no two share a cell.
    let (cells, mut grid) = (2 * SIDE, vec![Vec2::NAN; 4 * SIDE * SIDE]);
    let cell = |point: Vec2| [point.x, point.y].map(|it| (2.0 * it) as usize % cells);
    for index in 0..(SIDE * SIDE) as u64 {
        let reach = ((2.0 * side / (index as f32 + 1.0).sqrt()).ceil() as usize).min(SIDE);
        let (mut best, mut most) = (Vec2::ZERO, -1.0);
        for noise in (0..CANDIDATES).map(|k| Noise(index).fork(k)) {
            let point = (Vec2::from([0, 1].map(|k| noise.value(k) as f32)) + 1.0) * side / 2.0;
            let around = |at: usize| (at + cells - reach..=at + cells + reach).map(|it| it % cells);
            let ([x, y], mut room) = (cell(point), side * side);
            for y in around(y) {
                for x in around(x) {
                    let apart = (grid[y * cells + x] - point).abs();
                    room = room.min(
                        Vec2::new(apart.x.min(side - apart.x), apart.y.min(side - apart.y))
                            .length_squared(),
                    );
                }
                if room <= most {
                    break;
                }
            }
            if room > most {
                (best, most) = (point, room);
            }
        }
        let [x, y] = cell(best);
        grid[y * cells + x] = best;
        points.push(best);
    }
    points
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
