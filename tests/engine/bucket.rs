//! A paint bucket, on a page whose pen is half a pixel wide.

use kurbo::{Point, Vec2};

use crate::engine::lattice::grid;
use crate::engine::page::Page;

/// Cells of half a pixel.
const SIZE: [usize; 2] = [1600, 1200];
const DRY: u16 = 0;
const INK: u16 = u16::MAX;
const CORNERS: [Vec2; 4] = [
    Vec2::new(1.0, 1.0),
    Vec2::new(1.0, -1.0),
    Vec2::new(-1.0, 1.0),
    Vec2::new(-1.0, -1.0),
];

/// Paint that is poured anywhere stays inside the area, or outside it.
pub fn assert_bounds(ink: &Page, inside: impl Fn(Point) -> bool) {
    let cell = |it: Point| {
        let [x, y] = [it.x, it.y].map(|it| (it * 2.0) as usize);
        (x.min(SIZE[0] - 1), y.min(SIZE[1] - 1))
    };
    let mut rows = vec![vec![DRY; SIZE[0]]; SIZE[1]];
    for segment in ink.segments() {
        let steps = (segment.length() * 4.0) as u32 + 1;
        let along =
            (0..=steps).map(|k| segment.p0.lerp(segment.p1, f64::from(k) / f64::from(steps)));
        for (x, y) in along.flat_map(|at| CORNERS.map(|it| cell(at + it * 0.25))) {
            rows[y][x] = INK;
        }
    }
    // A speck or a hair has no line of its own.
    let is_sure = |at: Point| {
        CORNERS
            .iter()
            .all(|&it| inside(at + it * 1.5) == inside(at))
    };
    // For each pool, where it was poured, and whether that is inside.
    let mut pools = Vec::new();
    for at in grid() {
        let (x, y) = cell(at);
        match rows[y][x] {
            DRY if is_sure(at) => {
                pools.push((at, inside(at)));
                pour(&mut rows, (x, y), pools.len() as u16);
            }
            DRY | INK => {}
            pool => {
                let (from, is_inside) = pools[usize::from(pool) - 1];
                let is_kept = is_inside == inside(at) || !is_sure(at);
                assert!(is_kept, "paint runs from {from} to {at}");
            }
        }
    }
}

fn pour(rows: &mut [Vec<u16>], at: (usize, usize), pool: u16) {
    let mut wet = vec![at];
    while let Some((x, y)) = wet.pop() {
        let row = &mut rows[y];
        if row[x] != DRY {
            continue;
        }
        let from = x - row[..x].iter().rev().take_while(|&&it| it == DRY).count();
        let to = x + row[x..].iter().take_while(|&&it| it == DRY).count();
        row[from..to].fill(pool);
        for y in [y.wrapping_sub(1), y + 1] {
            let Some(row) = rows.get(y) else { continue };
            let starts = (from..to).filter(|&x| row[x] == DRY && (x == from || row[x - 1] != DRY));
            wet.extend(starts.map(|x| (x, y)));
        }
    }
}
