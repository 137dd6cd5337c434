//! The stages that fill or hatch a part of the page.

use super::materials::Surfaces;
use super::regions::{Regions, glaze, panes};
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::trace::clock::Clock;
use crate::trace::tracing::{Area, TooManyMarks};

/// The strokes and the areas of every such layer in the brief.
pub(super) fn areas(
    regions: &Regions,
    surfaces: &Surfaces,
    clock: &Clock,
) -> Result<(Vec<Stroke>, Vec<Area>), TooManyMarks> {
    let (brief, mut strokes, mut areas) = (regions.brief, Vec::new(), Vec::new());
    for layer in brief.layers.iter() {
        let mut add =
            |find: &dyn Fn() -> Vec<Area>| areas.extend(clock.run(layer.id(), "areas", find));
        match (layer, regions.lit) {
            (Layer::Hatch, Some(light)) if brief.hatch.is_ruled() => {
                strokes = clock.run("hatch", "strokes", || regions.hatch(light))?
            }
            (Layer::Shade, _) => add(&|| regions.shade()),
            (Layer::Cast, Some(light)) => add(&|| regions.cast(light)),
            (Layer::Fill, _) => add(&|| fill(regions, surfaces)),
            _ => {}
        }
    }
    let [hatched, filled] =
        [Layer::SectionHatch, Layer::SectionFill].map(|it| brief.layers.has(it));
    if hatched || filled {
        let faces = clock.run("cut faces", "areas", || regions.cut_faces());
        if hatched {
            strokes.extend(regions.section_hatch(&faces)?);
        }
        if filled {
            areas.extend(regions.section_fill(&faces));
        }
    }
    Ok((strokes, areas))
}

fn fill(regions: &Regions, surfaces: &Surfaces) -> Vec<Area> {
    let Regions { scene, brief, .. } = *regions;
    let areas = regions.fill(surfaces.colors(regions.observer.world), || {
        surfaces.buffer()
    });
    match surfaces.materials.has_glass {
        true => glaze(
            areas,
            panes(scene, surfaces.view, brief),
            brief.bands.count - 1,
        ),
        false => areas,
    }
}
