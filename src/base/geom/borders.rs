//! The borders between the labels of a grid, by marching squares for any number of labels.

use super::Point;

/// Runs from one junction or rim of the grid to the next, or round to its start.
pub(crate) struct Border {
    /// Samples lie at whole coordinates. A closed border does not repeat its first point.
    pub points: Vec<Point>,
    pub closed: bool,
    /// The label on the side that a quarter turn from x to y leads to, and the other.
    pub sides: [u8; 2],
}

/// `crossing` says how far from one sample to its neighbour the border passes, from 0 to 1. Borders
/// never cross, and those that meet end in the very same point.
pub(crate) fn borders(
    labels: &[u8],
    width: usize,
    crossing: impl Fn(usize, usize) -> f64,
) -> Vec<Border> {
    let mut grid = Grid {
        labels,
        width,
        crossing,
        visited: vec![[false; 2]; labels.len()],
    };
    let mut borders = Vec::new();
    for (y, row) in labels.chunks(width).enumerate() {
        let below = labels.get((y + 1) * width..(y + 2) * width).unwrap_or(row);
        for x in 0..width {
            let across = row.get(x + 1).is_some_and(|&next| next != row[x]);
            for (down, differs) in [across, below[x] != row[x]].into_iter().enumerate() {
                if differs && !grid.visited[y * width + x][down] {
                    borders.push(grid.border(x, y, down));
                }
            }
        }
    }
    borders
}

/// A cell lies between four samples, and is named for the first. Its corners and sides go round
/// from that sample: the top, the right, the bottom and the left.
struct Grid<'l, F> {
    labels: &'l [u8],
    width: usize,
    crossing: F,
    /// For each sample, the step across and the step down.
    visited: Vec<[bool; 2]>,
}

impl<F: Fn(usize, usize) -> f64> Grid<'_, F> {
    fn border(&mut self, x: usize, y: usize, down: usize) -> Border {
        let index = y * self.width + x;
        let (x, y) = (x as isize, y as isize);
        let (ahead, behind, sides) = if down == 0 {
            ((x, y, 0), (x, y - 1, 2), [index, index + 1])
        } else {
            ((x, y, 3), (x - 1, y, 1), [index + self.width, index])
        };
        self.visited[index][down] = true;
        let mut points = vec![self.point(index, down)];
        let closed = self.walk(ahead, &mut points);
        if !closed {
            points.reverse();
            self.walk(behind, &mut points);
            points.reverse();
        }
        Border {
            points,
            closed,
            sides: sides.map(|index| self.labels[index]),
        }
    }

    /// Enters a cell by one side and goes on. Says whether that led back to the start.
    fn walk(&mut self, from: (isize, isize, usize), points: &mut Vec<Point>) -> bool {
        let ((mut x, mut y, mut entry), width) = (from, self.width);
        let height = self.labels.len() / width;
        while (0..width as isize - 1).contains(&x) && (0..height as isize - 1).contains(&y) {
            let first = y as usize * width + x as usize;
            let corners = [first, first + 1, first + width + 1, first + width];
            let corners = corners.map(|index| self.labels[index]);
            let steps = [(first, 0), (first + 1, 1), (first + width, 0), (first, 1)];
            let crossed = (0..4).filter(|&side| corners[side] != corners[(side + 1) % 4]);
            let exit = if crossed.clone().count() == 2 {
                crossed.sum::<usize>() - entry
            } else if corners[0] == corners[2] && corners[1] == corners[3] {
                // At a saddle the greater label stays in one piece.
                let first_is_less = corners[entry] < corners[(entry + 1) % 4];
                (entry + if first_is_less { 3 } else { 1 }) % 4
            } else {
                let count = crossed.clone().count() as f64;
                let each = crossed.map(|side| self.point(steps[side].0, steps[side].1).to_vec2());
                points.push((each.sum::<kurbo::Vec2>() / count).to_point());
                return false;
            };
            let (index, down) = steps[exit];
            if std::mem::replace(&mut self.visited[index][down], true) {
                return true;
            }
            points.push(self.point(index, down));
            let (dx, dy) = [(0, -1), (1, 0), (0, 1), (-1, 0)][exit];
            (x, y, entry) = (x + dx, y + dy, (exit + 2) % 4);
        }
        false
    }

    fn point(&self, index: usize, down: usize) -> Point {
        let (x, y) = ((index % self.width) as f64, (index / self.width) as f64);
        if down == 0 {
            Point::new(x + (self.crossing)(index, index + 1), y)
        } else {
            Point::new(x, y + (self.crossing)(index, index + self.width))
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(256))]

        #[test]
        fn borders_of_a_label_wind_once_round_its_samples(inner in prop::array::uniform25(0..4_u8)) {
            let mut labels = [9; 49];
            for (k, label) in inner.into_iter().enumerate() {
                labels[(k / 5 + 1) * 7 + k % 5 + 1] = label;
            }
            let borders = borders(&labels, 7, |_, _| 0.4);
            for (index, label) in (0..49).flat_map(|index| (0..4).map(move |label| (index, label))) {
                let sample = Point::new((index % 7) as f64, (index / 7) as f64);
                let mut angle = 0.0;
                for border in &borders {
                    let sign = f64::from(border.sides[0] == label) - f64::from(border.sides[1] == label);
                    let points = border.points.iter().chain(border.points.first().filter(|_| border.closed));
                    for (a, b) in points.clone().zip(points.skip(1)) {
                        let (a, b) = (*a - sample, *b - sample);
                        angle += sign * a.cross(b).atan2(a.dot(b));
                    }
                }
                let turns = angle / std::f64::consts::TAU;
                prop_assert!((turns - f64::from(labels[index] == label)).abs() < 1e-9);
            }
        }
    }
}
