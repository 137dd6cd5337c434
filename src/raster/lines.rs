//! The layers whose lines are traced in the buffer, from their crests to strokes on the page.

use glam::DVec3;

use super::crest::{Line, Sheet, lay_forms};
use super::{Buffer, fold, texture, tone};
use crate::base::geom::simplify;
use crate::base::layer::Layer;
use crate::base::stroke::{Stress, Stroke};

/// In samples: how far leaving out points may move a line.
const TOLERANCE: f64 = 0.05;

pub(crate) struct RasterQuery {
    /// Each scales how faint a line of its layer is still drawn.
    pub fold_detail: f32,
    pub tone_detail: f32,
    pub texture_detail: f32,
    pub tone_sun: Option<DVec3>,
    /// Whether `fill` paints the textures.
    pub is_filled: bool,
    /// End strokes where the object changes, and where the material does.
    pub by_object: bool,
    pub by_material: bool,
}

/// Finds one layer after another, less what would double a line that is drawn already.
pub(crate) struct Finder<'a> {
    buffer: &'a Buffer<'a>,
    query: &'a RasterQuery,
    sheet: Sheet,
}

impl<'a> Finder<'a> {
    pub fn new(buffer: &'a Buffer, query: &'a RasterQuery, drawn: &[Stroke]) -> Self {
        let sheet = Sheet::new(&buffer.raster.grid, drawn);
        Self {
            buffer,
            query,
            sheet,
        }
    }

    pub fn find(&mut self, layer: Layer) -> Vec<Stroke> {
        let (buffer, query) = (self.buffer, self.query);
        let mut lay = |levels| lay_forms(levels, &buffer.raster.grid, &mut self.sheet);
        let lines = match layer {
            Layer::Fold => lay(vec![fold::crests(buffer, query.fold_detail)]),
            Layer::Tone => lay(tone::valleys(buffer, query.tone_sun, query.tone_detail)),
            Layer::Highlight => lay(tone::gleams(buffer, query.tone_sun)),
            _ => texture::lines(
                buffer,
                query.texture_detail,
                query.is_filled,
                &mut self.sheet,
            ),
        };
        let strokes = |(line, stress)| self.strokes(&line, &Stress(stress), layer);
        lines.into_iter().flat_map(strokes).collect()
    }

    /// One, or one for each object or material that the line runs over.
    fn strokes(&self, line: &Line, stress: &Stress, layer: Layer) -> Vec<Stroke> {
        let (raster, query, last) = (&self.buffer.raster, self.query, line.points.len() - 1);
        let seen = |k: usize| {
            // The very ends may have run on to an outline, and belong to the surface before it.
            let inner = k.clamp(2.min(last / 2), last - 2.min(last / 2));
            let sample = raster.seen_at(raster.grid.on_page(line.points[inner]))?;
            let owner = (query.by_object || query.by_material).then(|| raster.owner(sample.id));
            let (object, material) = owner.unzip();
            let owner = (
                object.filter(|_| query.by_object),
                material.filter(|_| query.by_material),
            );
            Some((k, sample.depth, owner))
        };
        let seen = Vec::from_iter((0..=last).filter_map(seen));
        let runs = seen.chunk_by(|a, b| a.2 == b.2).filter(|run| run.len() > 1);
        runs.map(|run| {
            let points =
                Vec::from_iter(run.iter().map(|it| raster.grid.on_page(line.points[it.0])));
            let (kept, (object, material)) =
                (simplify(&points, TOLERANCE * raster.grid.pitch), run[0].2);
            Stroke {
                object,
                material,
                depths: kept.iter().map(|&k| run[k].1).collect(),
                stress: stress
                    .part([run[0].0, run[run.len() - 1].0].map(|k| k as f64 / last as f64)),
                closed: line.closed && run.len() == seen.len(),
                ..Stroke::flat(layer, kept.iter().map(|&k| points[k]).collect())
            }
        })
        .collect()
    }
}
