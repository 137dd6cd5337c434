//! The stages that find or judge lines in the buffer of what each pixel sees.

use super::materials::Surfaces;
use super::regions::Regions;
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::raster::{self, Finder, RasterQuery};
use crate::trace::brief::{Brief, Lighting};
use crate::trace::clock::Clock;

/// In the page's units: the line for which foliage is thinned.
const FOLIAGE_PEN: f64 = 2.0;

/// Thins the lines of cut-outs where they would clot. A drawing of shapes alone keeps them all.
pub(super) fn thin_foliage(
    strokes: Vec<Stroke>,
    surfaces: &Surfaces,
    brief: &Brief,
    clock: &Clock,
) -> Vec<Stroke> {
    let is_picture = brief.layers.has(Layer::Border) && brief.lighting != Lighting::Enclosed;
    let buffer = (is_picture && surfaces.materials.has_cut_outs).then(|| surfaces.buffer());
    let Some(buffer) = buffer.flatten() else {
        return strokes;
    };
    clock.run("foliage", "strokes", || {
        raster::foliage::thin(buffer, FOLIAGE_PEN * brief.unit, strokes)
    })
}

/// The lines that only the buffer knows of, less those that repeat one of `drawn`.
pub(super) fn lines(
    regions: &Regions,
    surfaces: &Surfaces,
    drawn: &[Stroke],
    clock: &Clock,
) -> Vec<Stroke> {
    let brief = regions.brief;
    let query = RasterQuery {
        fold_detail: brief.details.fold,
        tone_detail: brief.details.tone,
        texture_detail: brief.details.texture,
        tone_sun: surfaces.view.tone_sun,
        is_filled: brief.layers.has(Layer::Fill),
        by_object: brief.by_object,
        by_material: brief.by_material,
    };
    let layers = surfaces.traced();
    let Some(buffer) = (!layers.is_empty()).then(|| surfaces.buffer()).flatten() else {
        return Vec::new();
    };
    let mut finder = Finder::new(buffer, &query, drawn);
    let mut find = |layer: Layer| {
        let strokes = clock.run(layer.id(), "strokes", || finder.find(layer));
        match brief.lighting {
            Lighting::All => strokes,
            _ if matches!(layer, Layer::Tone | Layer::Highlight) => strokes,
            _ => regions.by_light(strokes),
        }
    };
    layers.into_iter().flat_map(&mut find).collect()
}
