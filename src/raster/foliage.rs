//! Thins the lines of cut-outs where they would run together into a clot, as in a distant tree.
//! The outline of the crown and the edges of its clumps stay, and what lies within them goes first.

use super::Buffer;
use crate::base::geom::{Cells, polyline};
use crate::base::layer::Layer;
use crate::base::order::{Extremes, sort_by_value};
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::scene::AlphaMode;

/// Ink is counted in cells of so many pen widths, and at least so many samples.
const CELL_PENS: f64 = 2.0;
const SMALLEST_CELL: f64 = 3.0;
/// Lines are thinned where they would cover this share of the paper, over so many cells.
const CLOT: f32 = 0.45;
const CLOT_SIGMA: f32 = 6.0;
/// There a line is drawn while others cover less than this share round it: one within the crown,
/// and one on its outline.
const ROOM: [f32; 2] = [0.015, 0.3];
/// How many samples to its side a line looks for what lies behind it, and the step in depth, also
/// in samples, that makes it an outline.
const LOOK: [f32; 2] = [1.5, 7.0];
const DEEP: f32 = 250.0;
/// Room for the blur.
const RIM: f64 = 20.0;

/// `pen` is the width of the lines, in pixels.
pub(crate) fn thin(buffer: &Buffer, pen: f64, strokes: Vec<Stroke>) -> Vec<Stroke> {
    let grid = &buffer.raster.grid;
    let side = (CELL_PENS * pen).max(SMALLEST_CELL * grid.pitch);
    let mut laid = Cells::<f32>::new(grid.camera.frame.inset(RIM * side), side);
    let rated = parallel::map(&strokes, |stroke| prominence(buffer, stroke));
    let mut leafy = Vec::from_iter((0..strokes.len()).filter_map(|k| Some((k, rated[k]?))));
    sort_by_value(&mut leafy, |(_, (_, claim))| -claim);
    let mut all = laid.clone();
    for stroke in leafy.iter().map(|it| &strokes[it.0]) {
        all.cover(&stroke.points, stroke.closed, pen);
    }
    all.values = all.values.blurred_by(CLOT_SIGMA);

    let mut kept = vec![None; strokes.len()];
    for (index, (prominence, _)) in leafy {
        let (stroke, room) = (&strokes[index], ROOM[0] + (ROOM[1] - ROOM[0]) * prominence);
        let middles = polyline::sides(&stroke.points, stroke.closed).map(|[a, b]| a.midpoint(b));
        let mut fits =
            Vec::from_iter(middles.map(|at| all.mean(at) < CLOT || laid.mean(at) < room));
        if stroke.layer == Layer::Silhouette && stroke.closed {
            // A ring stays or goes whole.
            let stays = 2 * fits.iter().filter(|&&it| it).count() >= fits.len();
            fits.fill(stays);
        }
        let (stations, mut parts, mut first) = (stroke.stations(f64::INFINITY), Vec::new(), 0);
        for run in fits.chunk_by(|a, b| a == b) {
            let part = stroke.part(&stations[first..=first + run.len()]);
            if run[0] && (run.len() == fits.len() || part.length() >= 1.5 * side) {
                laid.cover(&part.points, false, pen);
                parts.push(part);
            }
            first += run.len();
        }
        kept[index] = fits.contains(&false).then_some(parts);
    }
    let each = strokes.into_iter().zip(kept);
    Vec::from_iter(each.flat_map(|(stroke, parts)| parts.unwrap_or_else(|| vec![stroke])))
}

/// For a line of a cut-out or a shadow: from 0 to 1, how far it stands before what is behind it;
/// and its claim to a place.
fn prominence(buffer: &Buffer, stroke: &Stroke) -> Option<(f32, f32)> {
    let (raster, layer) = (&buffer.raster, stroke.layer);
    let (mut length, mut on_leaves, mut deep) = (0.0, 0.0, 0.0);
    for side in polyline::sides(&stroke.points, stroke.closed) {
        let pair = side.map(|end| raster.grid.place(end));
        let (at, step) = (pair[0].midpoint(pair[1]), pair[1] - pair[0]);
        let normal = step.perp().normalize_or_zero();
        let seen = |by: f32| raster.seen_at(raster.grid.on_page(at + normal * by));
        let beside = [-LOOK[0], 0.0, LOOK[0]].into_iter().filter_map(seen);
        let own = beside.least_by(|it| it.depth);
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
