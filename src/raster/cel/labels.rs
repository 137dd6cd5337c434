//! Gives each sample of a painted surface one colour of its palette, in calm shapes.

use glam::Vec4;

use super::palette::{Palette, apart};
use crate::base::order::Extremes;

/// Marks the samples that see something else.
pub const OTHER: u8 = u8::MAX;
/// How far the labels reach past the samples, so that they cover the exact area.
pub const OVERHANG: usize = 3;
/// Smoothing keeps this much of a colour from one sample to the next, and is stopped by a change of
/// this much between them.
const CARRY: f32 = 0.86;
const BARRIER: f32 = 0.045;
/// A shape is a speck if its area in samples, times the square of its contrast, is less than this.
const SPECK: f32 = 0.9;
const LARGEST_SPECK: usize = 400;
/// A colour this far from the nearest of the palette is a blend.
const MISFIT: f32 = 0.1;
/// An edge is steep if the colour changes by this much across it.
const STEEP: f32 = 0.12;

/// A window on the buffer, with a rim of at least [`OVERHANG`] and one samples that are `OTHER`.
pub struct Window {
    pub width: usize,
    pub colors: Vec<Vec4>,
    /// At first, how many samples wide a sharp edge comes out.
    pub labels: Vec<u8>,
}

impl Window {
    pub fn label(&mut self, palette: &Palette) {
        self.smooth();
        let (blurs, mut guess) = (self.labels.clone(), 0);
        for (label, &color) in self.labels.iter_mut().zip(&self.colors) {
            if *label != OTHER {
                guess = palette.nearest(color, guess);
                *label = guess;
            }
        }
        self.drop_fringes(palette, &blurs);
        self.drop_specks(palette);
    }

    /// Evens out grain and keeps edges, with a recursive filter (Gastal and Oliveira, 2011).
    fn smooth(&mut self) {
        let (width, count) = (self.width, self.colors.len());
        let carries = [1, width].map(|step| {
            let (colors, labels) = (&self.colors, &self.labels);
            let carry = |to: usize| {
                if labels[to] == OTHER || labels[to - step] == OTHER {
                    return 0.0;
                }
                // Along the edge too, since grain cancels there and an edge does not.
                let aside = width + 1 - step;
                let change = |to: usize| colors[to] - colors[to - step];
                let known = |to: usize| labels[to] != OTHER && labels[to - step] != OTHER;
                let beside = |at: usize| change(if known(at) { at } else { to });
                let change = (change(to) * 2.0 + beside(to - aside) + beside(to + aside)) / 4.0;
                CARRY / (1.0 + change.length_squared() / (BARRIER * BARRIER)).powi(2)
            };
            (0..count).map(carry).collect::<Vec<f32>>()
        });
        for (step, carries) in [1, width].into_iter().zip(&carries).cycle().take(4) {
            let colors = &mut self.colors;
            for to in (step..count).filter(|&to| carries[to] > 0.0) {
                colors[to] = colors[to].lerp(colors[to - step], carries[to]);
            }
            for from in (step..count).rev().filter(|&from| carries[from] > 0.0) {
                colors[from - step] = colors[from - step].lerp(colors[from], carries[from]);
            }
        }
    }

    /// The blend along an edge may be nearest to a third colour, which would run there as a thread.
    fn drop_fringes(&mut self, palette: &Palette, blurs: &[u8]) {
        let (width, labels) = (self.width, self.labels.clone());
        for (index, &own) in labels.iter().enumerate().filter(|it| *it.1 != OTHER) {
            let reach = 2 + usize::from(blurs[index]).min(12) * 3 / 4;
            let (color, entry) = (self.colors[index], |label: u8| {
                palette.colors[usize::from(label)]
            });
            // A stroke finer than a sample never reaches its own colour, and fits none well.
            let misfit = color.distance_squared(entry(own)) > MISFIT * MISFIT;
            let mut best = (f32::INFINITY, own);
            if misfit {
                best.0 = color.distance(entry(own));
            }
            let mut consider = |a: u8, b: u8| {
                let (from, to) = (entry(a), entry(b));
                let along = (color - from).dot(to - from) / from.distance_squared(to);
                let off = color.distance(from.lerp(to, along.clamp(0.0, 1.0)));
                if off < best.0.min(0.25 * from.distance(to)) {
                    best = (off, if along > 0.45 { b } else { a });
                }
            };
            for step in [reach, width * reach] {
                let ends = [
                    index.saturating_sub(step),
                    (index + step).min(labels.len() - 1),
                ];
                let [a, b] = ends.map(|end| labels[end]);
                let is_steep = || self.colors[ends[0]].distance(self.colors[ends[1]]) > STEEP;
                if a == own || b == own || a == OTHER || b == OTHER {
                    continue;
                } else if a != b && is_steep() {
                    consider(a, b);
                } else if misfit {
                    (0..palette.colors.len() as u8).for_each(|other| consider(a, other));
                }
            }
            self.labels[index] = best.1;
        }
    }

    /// Gives each speck to the neighbour that is most like it.
    fn drop_specks(&mut self, palette: &Palette) {
        let (width, labels) = (self.width, &mut self.labels);
        let (mut reached, mut shape) = (vec![false; labels.len()], Vec::new());
        for start in 0..labels.len() {
            let own = labels[start];
            if own == OTHER || std::mem::replace(&mut reached[start], true) {
                continue;
            }
            shape.clear();
            shape.push(start);
            let (mut next, mut neighbours) = (0, 0_u32);
            while let Some(&at) = shape.get(next) {
                for at in [at - 1, at + 1, at - width, at + width] {
                    if labels[at] != own {
                        neighbours |= 1_u32.checked_shl(labels[at].into()).unwrap_or(0);
                    } else if !std::mem::replace(&mut reached[at], true) {
                        shape.push(at);
                    }
                }
                next += 1;
            }
            let color = |label: u8| palette.colors[usize::from(label)];
            let beside =
                (0..palette.colors.len() as u8).filter(|label| neighbours >> label & 1 != 0);
            let likest = beside.map(|label| (apart(color(own), color(label)), label));
            if shape.len() <= LARGEST_SPECK
                && let Some((contrast, label)) = likest.least_by(|it| it.0)
                && shape.len() as f32 * contrast < SPECK
            {
                shape.iter().for_each(|&at| labels[at] = label);
            }
        }
    }

    /// The labels, carried on past the samples. What they do not reach gets the first colour.
    pub fn overhanging(&self) -> Vec<u8> {
        let (width, mut labels) = (self.width, self.labels.clone());
        let around = |at: usize| [at - 1, at + 1, at - width, at + width];
        let is_rim =
            |&at: &usize| labels[at] != OTHER && around(at).iter().any(|&it| labels[it] == OTHER);
        let mut rim: Vec<_> = (0..labels.len()).filter(is_rim).collect();
        for _ in 0..OVERHANG {
            for from in std::mem::take(&mut rim) {
                for to in around(from) {
                    if labels[to] == OTHER {
                        labels[to] = labels[from];
                        rim.push(to);
                    }
                }
            }
        }
        (labels.iter_mut().filter(|label| **label == OTHER)).for_each(|label| *label = 0);
        labels
    }
}
