//! Gives darkness the exact areas and edges, and has it printed.

use super::Regions;
use super::rings::rings;
use crate::base::geom::Zone;
use crate::base::layer::{Layer, Layers};
use crate::base::stroke::Stroke;
use crate::raster::Buffer;
use crate::raster::darkness::{Darkness, Outlines};
use crate::scene::View;
use crate::trace::clock::{Clock, Counted};
use crate::trace::plan::Lighting;
use crate::trace::stages::{LayerChoice, Sighting};
use crate::trace::tracing::{Area, Rank, Role, Segment};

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
        clock: &Clock,
    ) -> (Vec<Stroke>, Vec<Area>) {
        let (plan, outlines) = (self.plan, std::sync::OnceLock::new());
        let darkness = clock.run("darkness", "images", || {
            let outlines = outlines.get_or_init(|| self.exact());
            Darkness::new(
                buffer,
                view,
                outlines,
                plan.crease_angle,
                plan.unit,
                plan.by_object,
            )
        });
        let (mut strokes, mut areas) = (Vec::new(), Vec::new());
        if plan.layers.has(Layer::Hatch) && !plan.hatch.is_ruled() {
            strokes = clock.run("hatch", "strokes", || darkness.hatch(plan.hatch));
        }
        if plan.layers.has(Layer::Dots) {
            strokes.extend(clock.run("dots", "strokes", || {
                let (dots, rings) =
                    rayon::join(|| darkness.dots(plan.dots), || darkness.blacks(plan.dots));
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
        let (frame, pitch) = (self.camera.frame, ROW * self.plan.unit);
        let shade = || {
            Zone::new(
                self.shade().iter().flat_map(|area| &area.rings),
                frame,
                pitch,
            )
        };
        let objects = || {
            let found = rings(self.camera, self.outlines, |it| {
                self.world.object(it.face).map(drop)
            });
            Zone::new(found.iter().flat_map(|(_, rings)| rings), frame, pitch)
        };
        let choice = LayerChoice {
            world: self.world,
            camera: self.camera,
            plan: self.plan,
            layers: EDGES,
            lighting: Lighting::All,
            lit: false,
        };
        let is_opaque = |it: &&crate::visibility::Stretch| {
            it.line.kinds.meets(EDGES) && !self.world.is_faceless(it.line)
        };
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
        let (shade, objects) = rayon::join(shade, objects);
        Outlines {
            shade,
            objects,
            edges: edges.map(|it| it.ends).collect(),
        }
    }
}
