//! Gives darkness the exact areas and edges, and has it printed.

use super::Regions;
use super::rings::rings;
use crate::base::geom::Zone;
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::raster::Buffer;
use crate::raster::darkness::{Darkness, Outlines, Printing, Screen};
use crate::scene::View;
use crate::trace::brief::Lighting;
use crate::trace::clock::{Clock, Counted};
use crate::trace::stages::{LayerChoice, Sighting};
use crate::trace::tracing::{Area, Rank, Role, Segment};
use crate::visibility::Stretch;

/// In the page's units: the rows by which a mark is placed inside an area or out.
const ROW: f64 = 0.3;
/// The lines at which strokes end.
const EDGES: Layers = Layers::of(&[
    Layer::Contour,
    Layer::Border,
    Layer::Crease,
    Layer::Intersection,
]);

impl Counted for Darkness<'_> {}

impl Regions<'_> {
    pub(in crate::trace) fn print(
        &self,
        buffer: &Buffer,
        view: &View,
        drawn: &[Stroke],
        clock: &Clock,
    ) -> (Vec<Stroke>, Vec<Area>) {
        let brief = self.brief;
        let darkness = clock.run("darkness", "images", || {
            let printing = Printing {
                steering: brief.steering,
                is_flat: brief.layers.has(Layer::Dots) && brief.dots.screen == Screen::Tones,
                unit: brief.unit,
                labelled: brief.by_object,
            };
            Darkness::new(buffer, view, self.exact(), drawn, printing)
        });
        let (mut strokes, mut areas) = (Vec::new(), Vec::new());
        if brief.layers.has(Layer::Hatch) && !brief.hatch.is_ruled() {
            strokes = clock.run("hatch", "strokes", || darkness.hatch(brief.hatch));
        }
        if brief.layers.has(Layer::Dots) {
            strokes.extend(clock.run("dots", "strokes", || {
                let (dots, rings) =
                    parallel::join(|| darkness.dots(brief.dots), || darkness.blacks(brief.dots));
                let area = Area {
                    layer: Layer::Dots,
                    object: None,
                    paint: None,
                    rings,
                };
                areas.extend(Some(area).filter(|it| !it.rings.is_empty()));
                dots
            }));
        }
        (strokes, areas)
    }

    fn exact(&self) -> Outlines {
        let (frame, pitch) = (self.observer.camera.frame, ROW * self.brief.unit);

        let objects = || {
            let found = rings(self.observer.camera, self.outlines, |it| {
                self.observer.world.object(it.face).map(drop)
            });
            Zone::new(found.iter().flat_map(|(_, rings)| rings), frame, pitch)
        };
        let choice = LayerChoice {
            observer: self.observer,
            brief: self.brief,
            layers: EDGES,
            lighting: Lighting::All,
            lit: false,
        };
        let is_opaque =
            |it: &&Stretch| it.line.kinds.meets(EDGES) && !self.observer.world.is_faceless(it.line);
        let visible = self
            .outlines
            .iter()
            .map(|it| it.iter().filter(is_opaque).copied().collect());
        let seen = Sighting {
            visible: visible.collect(),
            hidden: Vec::new(),
        };
        let is_edge = |it: &Segment| {
            it.rank != Rank::Unwanted && it.key.is_none_or(|key| key.role != Role::Faint)
        };
        let edges = choice.segments(&seen).into_iter().flatten().filter(is_edge);
        let (shade, objects) = parallel::join(|| self.shade_zone(pitch), objects);
        Outlines {
            shade,
            objects,
            edges: edges.map(|it| it.ends).collect(),
        }
    }
}
