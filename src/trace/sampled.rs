//! The stages that find or judge lines in the buffer of what each pixel sees.

use super::materials::Surfaces;
use super::regions::Regions;
use crate::base::layer::{Layer, Layers, Need};
use crate::base::stroke::Stroke;
use crate::raster::{self, Buffer, RasterQuery};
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
        layers: brief.layers & Layers::needing(Need::Raster),
        detail: brief.tone.detail,
        texture_detail: brief.texture_detail,
        is_filled: brief.layers.has(Layer::Fill),
        by_object: brief.by_object,
        by_material: brief.by_material,
    };
    let mut strokes = Vec::new();
    let mut add = |name, find: &dyn Fn(&Buffer) -> Vec<Stroke>| {
        let find = || surfaces.buffer().map(find).unwrap_or_default();
        strokes.extend(clock.run(name, "strokes", find))
    };
    if query.layers.has(Layer::Texture) && surfaces.materials.have_marks() {
        add("texture", &|buffer| {
            let marks = raster::texture::lines(buffer, &query, drawn);
            match brief.lighting {
                Lighting::All => marks,
                _ => regions.by_light(marks),
            }
        });
    }
    if !query.layers.without(Layer::Texture).is_empty() {
        add("tone", &|buffer| {
            raster::trace(buffer, surfaces.view, &query, drawn)
        });
    }
    strokes
}
