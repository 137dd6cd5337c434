//! Where lines already are.

use glam::Vec2;

use super::SIGMA;
use super::grid::Grid;
use crate::base::stroke::Stroke;

/// Square cells with a side of σ, marked where a line passes.
#[derive(Clone)]
pub struct Ink<'g> {
    pub grid: &'g Grid,
    width: usize,
    cells: Vec<bool>,
}

impl<'g> Ink<'g> {
    pub fn new(grid: &'g Grid) -> Self {
        let [width, height] =
            [grid.width, grid.height].map(|size| (size as f32 / SIGMA) as usize + 1);
        Self {
            grid,
            width,
            cells: vec![false; width * height],
        }
    }

    pub fn with<'s>(mut self, strokes: impl Iterator<Item = &'s Stroke>) -> Self {
        let (width, height) = (self.width, self.cells.len() / self.width);
        for stroke in strokes {
            let points = stroke
                .points
                .iter()
                .chain(stroke.points.first().filter(|_| stroke.closed));
            let points = points.map(|&point| self.grid.place(point) / SIGMA + 0.5);
            for (from, to) in points.clone().zip(points.skip(1)) {
                let steps = (to - from).abs().max_element() as usize + 1;
                for step in 0..=steps {
                    let at = from.lerp(to, step as f32 / steps as f32);
                    self.cells[(at.y as usize).min(height - 1) * width
                        + (at.x as usize).min(width - 1)] = true;
                }
            }
        }
        self
    }

    /// Whether a line passes within so many σ of a place that the grid holds.
    pub fn is_within(&self, at: Vec2, sigmas: usize) -> bool {
        let (x, y) = ((at.x / SIGMA + 0.5) as usize, (at.y / SIGMA + 0.5) as usize);
        (y - sigmas..=y + sigmas).any(|row| {
            let half = (sigmas * sigmas + 1 - row.abs_diff(y).pow(2)).isqrt();
            self.cells[row * self.width + x - half..][..2 * half + 1].contains(&true)
        })
    }
}
