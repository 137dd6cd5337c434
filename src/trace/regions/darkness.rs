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
    /// With the hatching that prints it.
    pub(in crate::trace) fn darkness<'b>(
        &self,
        buffer: &'b Buffer,
        view: &View,
        clock: &Clock,
    ) -> (Darkness<'b>, Vec<Stroke>) {
        let brief = self.brief;
        let darkness = clock.run("darkness", "images", || {
            let printing = Printing {
                steering: brief.steering,
                is_flat: brief.layers.has(Layer::Dots) && brief.dots.screen == Screen::Tones,
                unit: brief.unit,
                labelled: brief.by_object,
            };
            Darkness::new(buffer, view, self.exact(), printing)
        });
        let is_hatched = brief.layers.has(Layer::Hatch) && !brief.hatch.is_ruled();
        let hatch = || clock.run("hatch", "strokes", || darkness.hatch(brief.hatch));
        let strokes = is_hatched.then(hatch).unwrap_or_default();
        (darkness, strokes)
    }

    /// And the solid blacks among them.
    pub(in crate::trace) fn dots(
        &self,
        darkness: &Darkness,
        drawn: &[Stroke],
        clock: &Clock,
    ) -> (Vec<Stroke>, Option<Area>) {
        let mut rings = Vec::new();
        let dots = clock.run("dots", "strokes", || {
            let dots;
            (dots, rings) = darkness.dots(self.brief.dots, drawn);
            dots
        });
        let area = Area {
            layer: Layer::Dots,
            object: None,
            paint: None,
            rings,
        };
        (dots, Some(area).filter(|it| !it.rings.is_empty()))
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
