//! Gathers all that the camera is to slice: the lines of the model, of the light and of the frame.

use super::heap::{bodies_in_sight, is_heap};
use super::light_buffer::{LIGHT_CONTOUR, light_buffer, light_contours, smooth_contours};
use super::pages::join_pages;
use super::shadow_cast::{leaks, shadow_cast};
use super::{Illumination, Observer, Sighting};
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::scene::Scene;
use crate::trace::brief::{Brief, Seams};
use crate::trace::clock::Clock;
use crate::trace::edges::{
    Crossings, EdgeQuery, clip_lines, form_lines, mesh_edges, mute_fitted, trail_lines,
};
use crate::trace::needs::{LitSides, Needs};
use crate::visibility::{Batches, Frustum, Line, ViewOrigin};

/// The lines of the model. Light contours are among them, reached or not.
pub(in crate::trace) struct Edges {
    lines: Batches<Line>,
    /// The sides of closed cracks. The light that gets through has no line, but areas end there.
    leaks: Batches<Line>,
}

pub(in crate::trace) struct Lines {
    model: Batches<Line>,
    light: Batches<Line>,
    frame: Vec<Line>,
}

pub(in crate::trace) fn edges(
    scene: &Scene,
    observer: &Observer,
    brief: &Brief,
    needs: &Needs,
    clock: &Clock,
) -> Edges {
    let Observer {
        world,
        camera,
        staging,
        ..
    } = *observer;
    let (prepared, rule, kinds) = (&staging.prepared, brief.form_rule(), needs.edge_kinds());
    let creases = |kinds: Layers| (kinds.has(Layer::Crease)).then(|| prepared.creases(rule));
    let mut leaks = Vec::new();
    let mut lines = clock.run("edges", "lines", || {
        let (light, creases) = (
            staging.view.light.as_ref().map(ViewOrigin::of_light),
            creases(kinds),
        );
        let query = EdgeQuery {
            light: light.as_ref().filter(|_| kinds.has(Layer::LightContour)),
            ..observer.query(kinds, creases.as_deref())
        };
        let mut lines = mesh_edges(world, &query);
        if brief.seams != Seams::All {
            leaks = (prepared.cracks()).close(&mut lines, world, &query, camera, brief.unit);
            join_pages(scene, world, &mut lines);
        }
        if rule.bevel || rule.tangent {
            let contours = brief.layers.has(Layer::Contour);
            lines.extend(form_lines(world, camera, &prepared.creases(rule), contours));
        }
        lines
    });
    if kinds.has(Layer::Intersection) {
        lines.extend(clock.run("intersections", "lines", || {
            let mut among = observer.bodies_in_frame();
            let skips_hidden = !needs.dashed.has(Layer::Intersection);
            if skips_hidden && is_heap(world) {
                among = bodies_in_sight(observer, among);
            }
            let before = needs.before(Layer::Intersection);
            let creases = creases(kinds & before);
            let crossings = match observer.cover().filter(|_| skips_hidden) {
                None => prepared.crossings(among),
                cover => Crossings::new(world, &among, among.clone(), cover).into(),
            };
            let mut lines = crossings.lines(world, before.has(Layer::Border), creases.as_deref());
            if brief.seams != Seams::All {
                mute_fitted(world, &mut lines);
            }
            lines
        }));
    }
    if brief.layers.has(Layer::Trail) {
        lines.push(trail_lines(world, &scene.trails));
    }
    Edges { lines, leaks }
}

impl Edges {
    /// The light's lines take the place of the light contours among the edges.
    pub fn and_light(
        mut self,
        lit: Option<&Illumination>,
        observer: &Observer,
        needs: &Needs,
        clock: &Clock,
    ) -> Lines {
        let (mut light, mut frame) = (Vec::new(), Vec::new());
        if let Some(lit) = lit.filter(|_| needs.edge_kinds().has(Layer::LightContour)) {
            light = self.light_lines(lit, &observer.staging.frustum, needs, clock);
            parallel::each(&mut self.lines, |lines| {
                lines.retain(|line| line.kinds != LIGHT_CONTOUR);
                (lines.iter_mut()).for_each(|it| it.kinds = it.kinds.without(Layer::LightContour));
            });
        }
        let mut model = self.lines;
        if needs.shapes() {
            model.extend(clip_lines(observer.world, observer.camera));
            frame = observer.frame_lines();
        }
        Lines {
            model,
            light,
            frame,
        }
    }

    /// Light contours and shadows.
    fn light_lines(
        &self,
        lit: &Illumination,
        frustum: &Frustum,
        needs: &Needs,
        clock: &Clock,
    ) -> Batches<Line> {
        let (has_shadows, mut lines) = (needs.kinds.has(Layer::Shadow), Vec::new());
        let reached = clock.run("light buffer", "stretches", || {
            let reached = light_buffer(lit, frustum, &self.lines, has_shadows);
            if needs.kinds.has(Layer::LightContour) {
                lines = light_contours(lit, &reached, needs.before(Layer::LightContour));
                lines.extend(smooth_contours(lit, frustum));
            }
            reached
        });
        if has_shadows {
            let cast = || shadow_cast(lit, frustum, &reached);
            lines.extend(clock.run("shadow cast", "lines", cast));
            if needs.sides == Some(LitSides::Both) {
                lines.extend(leaks(lit, frustum, &self.leaks));
            }
        }
        lines
    }
}

impl Lines {
    pub fn seen_by(&self, observer: &Observer, needs: &Needs) -> Sighting<'_> {
        let [of_model, of_light] = needs.wants();
        let (mut seen, more) = parallel::join(
            || observer.pass(&self.model, of_model, needs.dashed),
            || observer.pass(&self.light, of_light, needs.dashed),
        );
        seen.hidden.extend(more.hidden);
        seen.visible.extend(more.visible);
        seen.visible.extend(observer.frame_pass(&self.frame));
        seen
    }
}
