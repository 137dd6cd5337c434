//! Thins the lines of cut-outs where they would run together into a clot, as in a distant tree.
//! The outline of the crown and the edges of its clumps stay, and what lies within them goes first.

use glam::Vec2;
use rayon::prelude::*;

use super::Buffer;
use super::image::Image;
use crate::base::geom::Point;
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::scene::AlphaMode;

/// Ink is counted in cells of so many pen widths, and at least so many samples.
const CELL_PENS: f32 = 2.0;
const SMALLEST_CELL: f32 = 3.0;
/// Lines are thinned where they would cover this share of the paper, over so many cells.
const CLOT: f32 = 0.3;
const CLOT_SIGMA: f32 = 2.5;
/// There a line is drawn while others cover less than this share round it: one within the crown,
/// and one on its outline.
const ROOM: [f32; 2] = [0.015, 0.3];
/// How many samples to its side a line looks for what lies behind it, and the step in depth, also
/// in samples, that makes it an outline.
const LOOK: [f32; 2] = [1.5, 7.0];
const DEEP: f32 = 250.0;
/// Room for the blur.
const RIM: usize = 10;

/// `pen` is the width of the lines, in pixels.
pub(crate) fn thin(buffer: &Buffer, pen: f64, strokes: Vec<Stroke>) -> Vec<Stroke> {
    let grid = &buffer.raster.grid;
    let pen = grid.place(Point::new(pen, 0.0)).x - grid.place(Point::ZERO).x;
    let side = (CELL_PENS * pen).max(SMALLEST_CELL);
    let cells = |samples: usize| (samples as f32 / side) as usize + 2 * RIM;
    let blank = || Cover {
        shares: Image::new(cells(grid.width), cells(grid.height)),
        side,
        pen,
    };
    let places = |stroke: &Stroke| -> Vec<Vec2> {
        let closing = stroke.points.first().filter(|_| stroke.closed);
        stroke
            .points
            .iter()
            .chain(closing)
            .map(|&it| grid.place(it))
            .collect()
    };
    let rate = |stroke: &Stroke| prominence(buffer, stroke.layer, &places(stroke));
    let prominences: Vec<_> = strokes.par_iter().map(rate).collect();
    let leafy = || {
        (strokes.iter().zip(&prominences).enumerate())
            .filter_map(|(k, (it, rated))| Some((k, it, (*rated)?)))
    };
    let mut all = blank();
    leafy().for_each(|(_, stroke, _)| all.add(&places(stroke)));
    all.shares = all.shares.blurred_by(CLOT_SIGMA);

    let mut order: Vec<_> = leafy().collect();
    order.sort_by(|a, b| b.2.1.total_cmp(&a.2.1));
    let (mut laid, mut kept) = (blank(), vec![None; strokes.len()]);
    for (index, stroke, (prominence, _)) in order {
        let (places, room) = (places(stroke), ROOM[0] + (ROOM[1] - ROOM[0]) * prominence);
        let has_room = |pair: &[Vec2]| {
            let at = pair[0].midpoint(pair[1]);
            all.around(at) < CLOT || laid.around(at) < room
        };
        let mut fits: Vec<bool> = places.windows(2).map(has_room).collect();
        if stroke.layer == Layer::Silhouette && stroke.closed {
            // A ring stays or goes whole.
            let stays = 2 * fits.iter().filter(|&&it| it).count() >= fits.len();
            fits.fill(stays);
        }
        let (mut runs, mut first) = (Vec::new(), 0);
        for run in fits.chunk_by(|a, b| a == b) {
            let points = first..first + run.len() + 1;
            let steps = places[points.clone()].windows(2);
            let is_crumb = steps.map(|it| it[0].distance(it[1])).sum::<f32>() < 1.5 * side;
            if run[0] && (run.len() == fits.len() || !is_crumb) {
                laid.add(&places[points.clone()]);
                runs.push(points);
            }
            first += run.len();
        }
        kept[index] = fits.contains(&false).then_some(runs);
    }
    let pieces = strokes.into_iter().zip(kept).flat_map(|(stroke, runs)| {
        let Some(runs) = runs else {
            return vec![stroke];
        };
        let count = stroke.points.len();
        let piece = |run: std::ops::Range<usize>| Stroke {
            points: run.clone().map(|k| stroke.points[k % count]).collect(),
            depths: run.map(|k| stroke.depths[k % count]).collect(),
            weights: Vec::new(),
            closed: false,
            ..stroke
        };
        runs.into_iter().map(piece).collect()
    });
    pieces.collect()
}

/// For a line of a cut-out or a shadow: from 0 to 1, how far it stands before what is behind it;
/// and its claim to a place.
fn prominence(buffer: &Buffer, layer: Layer, places: &[Vec2]) -> Option<(f32, f32)> {
    let raster = &buffer.raster;
    let (mut length, mut on_leaves, mut deep) = (0.0, 0.0, 0.0);
    for pair in places.windows(2) {
        let (at, step) = (pair[0].midpoint(pair[1]), pair[1] - pair[0]);
        let normal = step.perp().normalize_or_zero();
        let seen = |by: f32| raster.seen_at(raster.grid.on_page(at + normal * by));
        let beside = [-LOOK[0], 0.0, LOOK[0]].into_iter().filter_map(seen);
        let own = beside.min_by(|a, b| a.depth.total_cmp(&b.depth));
        let is_leaf = own.as_ref().is_none_or(|own| {
            let (seen, face) = raster.face(own.id);
            let material = seen.material(face);
            seen.geometry.is_cut
                && buffer.shaders[material as usize].material.alpha != AlphaMode::Opaque
        });
        let behind = |by: f32| {
            let (own, other) = (own.as_ref()?, seen(by)?);
            Some((other.depth - own.depth) / (DEEP * raster.grid.sample_size(own.depth)))
        };
        let gap = |sign: f32| LOOK.map(|by| behind(sign * by).unwrap_or(1.0));
        let gap = [-1.0, 1.0].map(gap).map(|[near, far]| near.min(far));
        length += step.length();
        on_leaves += step.length() * f32::from(is_leaf && own.is_some());
        on_leaves += step.length() * 0.49 * f32::from(own.is_none());
        deep += step.length() * gap[0].max(gap[1]).clamp(0.0, 1.0).powi(2);
    }
    let is_leafy = layer == Layer::Shadow || layer != Layer::Loose && on_leaves > 0.495 * length;
    is_leafy.then(|| (deep / length, (deep / length + 0.02) * length.sqrt()))
}

/// The share of each cell that ink covers.
struct Cover {
    shares: Image<f32>,
    side: f32,
    pen: f32,
}

impl Cover {
    fn cell(&self, at: Vec2) -> (usize, usize) {
        let within = |at: f32, size: usize| ((at / self.side) as usize + RIM).min(size - 2);
        (
            within(at.x, self.shares.width),
            within(at.y, self.shares.height),
        )
    }

    fn add(&mut self, places: &[Vec2]) {
        for pair in places.windows(2) {
            let length = pair[0].distance(pair[1]);
            let steps = (length / self.side).ceil().max(1.0);
            for step in 0..steps as usize {
                let (x, y) = self.cell(pair[0].lerp(pair[1], (step as f32 + 0.5) / steps));
                *self.shares.get_mut(x, y) += self.pen * length / steps / (self.side * self.side);
            }
        }
    }

    fn around(&self, at: Vec2) -> f32 {
        let (x, y) = self.cell(at);
        let rows = (y - 1..=y + 1).map(|y| &self.shares.row(y)[x - 1..=x + 1]);
        rows.flatten().sum::<f32>() / 9.0
    }
}
