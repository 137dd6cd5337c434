//! What each stage of one tracing is given, and when it has nothing to do.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::clock::{Clock, Counted};
use super::materials::{self, Surfaces};
use super::needs::Needs;
use super::plan::{Lighting, Plan, Seams, Shading};
use super::prepared::Shot;
use super::regions::{Regions, object_colors, spots};
use super::stages::{self, Illumination, LayerChoice, LitSides, Sighting};
use super::strokes;
use super::tracing::{Area, Segment, Spot, TooManyMarks};
use crate::base::layer::{Layer, Layers, Need};
use crate::base::stroke::Stroke;
use crate::raster::{self, Buffer, RasterQuery};
use crate::scene::{Camera, Rgb, Scene, once};
use crate::trace::edges::{EdgeQuery, clip_lines, form_lines, is_fitted, mesh_edges, trail_lines};
use crate::visibility::{Batches, Line, Stretch, ViewBvh, ViewOrigin, World};

/// In the page's units: the line for which foliage is thinned.
const FOLIAGE_PEN: f64 = 2.0;

pub(super) struct Job<'a> {
    scene: &'a Scene,
    shot: &'a Shot,
    world: &'a World,
    camera: &'a Camera,
    plan: &'a Plan,
    needs: &'a Needs,
    clock: &'a Clock<'a>,
    bvh: OnceLock<ViewBvh<'a>>,
}

/// The edges and intersections that are lines. Light contours are among them, reached or not.
pub(super) struct Edges {
    lines: Batches<Line>,
    /// The sides of closed cracks. The light that gets through has no line, but areas end there.
    leaks: Batches<Line>,
}

#[derive(Default)]
pub(super) struct LightBuffer<'l> {
    /// The light contours that the light reaches, with what it sees beside them.
    reached: Batches<Stretch<'l>>,
    /// Those that are lines of their own.
    contours: Batches<Line>,
}

/// Light contours and shadows.
pub(super) struct LightLines(Batches<Line>);

/// All that the camera is to slice.
pub(super) struct Lines {
    model: Batches<Line>,
    light: Batches<Line>,
    frame: Vec<Line>,
}

/// A sighting whose stretches know where the light falls, as far as the plan needs that.
pub(super) struct LitSighting<'l>(Sighting<'l>);

impl Counted for Shot {
    fn count(&self) -> usize {
        self.prepared.world.bodies.len()
    }
}

impl Counted for Illumination<'_> {}

impl Counted for LightBuffer<'_> {
    fn count(&self) -> usize {
        self.reached.count()
    }
}

impl Counted for Sighting<'_> {
    fn count(&self) -> usize {
        self.visible.count()
    }
}

impl<'a> Job<'a> {
    pub fn new(
        scene: &'a Scene,
        shot: &'a Shot,
        plan: &'a Plan,
        needs: &'a Needs,
        clock: &'a Clock,
    ) -> Self {
        Self {
            scene,
            shot,
            world: &shot.prepared.world,
            camera: &shot.view.camera,
            plan,
            needs,
            clock,
            bvh: OnceLock::new(),
        }
    }

    /// The camera's, which the first stage to slice from there builds.
    fn bvh(&self) -> &ViewBvh<'a> {
        once(&self.bvh, || ViewBvh::of_camera(self.world, self.camera))
    }

    pub fn edges(&self) -> Edges {
        let (prepared, needs, kinds) = (&self.shot.prepared, self.needs, self.needs.edge_kinds());
        let rule = self.plan.form_rule();
        let creases = |kinds: Layers| (kinds.has(Layer::Crease)).then(|| prepared.creases(rule));
        let mut leaks = Vec::new();
        let mut lines = self.clock.run("edges", "lines", || {
            let light = self.shot.view.light.as_ref().map(ViewOrigin::of_light);
            let creases = creases(kinds);
            let query = EdgeQuery {
                kinds,
                frustum: &self.shot.frustum,
                eye: &ViewOrigin::of_camera(self.camera),
                light: light.as_ref().filter(|_| kinds.has(Layer::LightContour)),
                creases: creases.as_deref(),
            };
            let mut lines = mesh_edges(self.world, &query);
            if self.plan.seams != Seams::All {
                leaks = (prepared.cracks()).close(
                    &mut lines,
                    self.world,
                    &query,
                    self.camera,
                    self.plan.unit,
                );
                materials::join_pages(self.scene, self.world, &mut lines);
            }
            if rule.bevel || rule.tangent {
                let (creases, contours) =
                    (prepared.creases(rule), needs.layers.has(Layer::Contour));
                lines.extend(form_lines(self.world, self.camera, &creases, contours));
            }
            lines
        });
        if kinds.has(Layer::Intersection) {
            lines.extend(self.clock.run("intersections", "lines", || {
                let mut among = stages::bodies_in_frame(self.world, self.camera);
                if !needs.dashed.has(Layer::Intersection) && stages::is_heap(self.world) {
                    among = stages::bodies_in_sight(self.bvh(), self.camera, among);
                }
                let before = needs.before(Layer::Intersection);
                let creases = creases(kinds & before);
                let crossings = prepared.crossings(among);
                let mut lines =
                    crossings.lines(self.world, before.has(Layer::Border), creases.as_deref());
                if self.plan.seams != Seams::All {
                    let all = lines.par_iter_mut().flatten_iter();
                    (all.filter(|line| is_fitted(self.world, line)))
                        .for_each(|line| line.kinds = Layers::NONE);
                }
                lines
            }));
        }
        Edges { lines, leaks }
    }

    pub fn illumination(&self) -> Option<Illumination<'a>> {
        let light = self.shot.view.light.filter(|_| self.needs.light())?;
        let (eye, smooth) = (
            ViewOrigin::of_camera(self.camera),
            self.plan.shading == Shading::Smooth,
        );
        let illumination = || Illumination::new(self.world, eye, &light, smooth);
        Some(self.clock.run("shading", "lights", illumination))
    }

    pub fn light_buffer<'l>(
        &self,
        light: Option<&Illumination>,
        edges: &'l Edges,
    ) -> LightBuffer<'l> {
        let (needs, frustum) = (self.needs, &self.shot.frustum);
        let Some(light) = light.filter(|_| needs.edge_kinds().has(Layer::LightContour)) else {
            return LightBuffer::default();
        };
        self.clock.run("light buffer", "stretches", || {
            let reached =
                stages::light_buffer(light, frustum, &edges.lines, needs.kinds.has(Layer::Shadow));
            let mut contours = Vec::new();
            if needs.kinds.has(Layer::LightContour) {
                contours =
                    stages::light_contours(light, &reached, needs.before(Layer::LightContour));
                contours.extend(stages::smooth_contours(light, frustum));
            }
            LightBuffer { reached, contours }
        })
    }

    pub fn shadow_cast(
        &self,
        light: Option<&Illumination>,
        buffer: LightBuffer,
        edges: &Edges,
    ) -> LightLines {
        let mut lines = buffer.contours;
        if let Some(light) = light.filter(|_| self.needs.kinds.has(Layer::Shadow)) {
            let cast = || stages::shadow_cast(light, &self.shot.frustum, &buffer.reached);
            lines.extend(self.clock.run("shadow cast", "lines", cast));
            if self.needs.sides == Some(LitSides::Both) {
                lines.extend(stages::leaks(light, &self.shot.frustum, &edges.leaks));
            }
        }
        LightLines(lines)
    }

    /// The light's lines take the place of the light contours among the edges.
    pub fn lines(&self, edges: Edges, LightLines(light): LightLines) -> Lines {
        let mut model = edges.lines;
        if self.needs.edge_kinds().has(Layer::LightContour) {
            model.par_iter_mut().for_each(|lines| {
                lines.retain_mut(|line| {
                    let only = line.kinds == Layers::of(&[Layer::LightContour]);
                    line.kinds = line.kinds.without(Layer::LightContour);
                    !only
                })
            });
        }
        if self.needs.layers.has(Layer::Trail) {
            model.push(trail_lines(self.world, &self.scene.trails));
        }
        let mut frame = Vec::new();
        if self.needs.shapes() {
            model.extend(clip_lines(self.world, self.camera));
            frame = stages::frame_lines(self.world, self.camera);
        }
        Lines {
            model,
            light,
            frame,
        }
    }

    pub fn camera_pass<'l>(&self, lines: &'l Lines) -> Sighting<'l> {
        self.clock.run("camera pass", "stretches", || {
            let (bvh, [of_model, of_light]) = (self.bvh(), self.needs.wants());
            let pass =
                |lines, want| stages::camera_pass(bvh, self.camera, lines, want, self.needs.dashed);
            let (mut sighting, more) = rayon::join(
                || pass(&lines.model, of_model),
                || pass(&lines.light, of_light),
            );
            sighting.add(more);
            sighting
                .visible
                .extend(stages::frame_pass(bvh, &lines.frame));
            sighting
        })
    }

    pub fn lit_and_shaded<'l>(
        &self,
        light: Option<&Illumination>,
        sighting: Sighting<'l>,
    ) -> LitSighting<'l> {
        let Some((light, sides)) = light.zip(self.needs.sides) else {
            return LitSighting(sighting);
        };
        LitSighting(self.clock.run("lighting", "stretches", || Sighting {
            visible: stages::light_lines(
                light,
                stages::light_surfaces(light, sighting.visible, sides),
            ),
            hidden: sighting.hidden,
        }))
    }

    pub fn silhouette(&self, lit: &LitSighting) -> Batches<Segment> {
        let choice = LayerChoice {
            world: self.world,
            camera: self.camera,
            plan: self.plan,
            layers: self.needs.layers,
            lighting: self.needs.lighting,
            lit: self.needs.sides.is_some(),
        };
        let name = if self.needs.silhouettes {
            "silhouette"
        } else {
            "selection"
        };
        self.clock.run(name, "segments", || choice.segments(&lit.0))
    }

    pub fn strokes(&self, segments: &Batches<Segment>) -> Vec<Stroke> {
        (self.clock).run("strokes", "strokes", || match self.plan.exact {
            true => strokes::exact(segments, self.camera.frame),
            false => strokes::whole(segments, self.camera.frame, self.plan.unit),
        })
    }

    /// Thins the lines of cut-outs where they would clot. A drawing of shapes alone keeps them all.
    pub fn foliage(&self, surfaces: &Surfaces, strokes: Vec<Stroke>) -> Vec<Stroke> {
        let is_picture =
            self.needs.layers.has(Layer::Border) && self.needs.lighting != Lighting::Enclosed;
        let buffer = (is_picture && surfaces.materials.has_cut_outs).then(|| surfaces.buffer());
        let Some(buffer) = buffer.flatten() else {
            return strokes;
        };
        (self.clock).run("foliage", "strokes", || {
            raster::foliage::thin(buffer, FOLIAGE_PEN * self.plan.unit, strokes)
        })
    }

    /// Fills the buffers that two of the later stages would otherwise each fill at once.
    pub fn sample(&self, surfaces: &Surfaces) {
        let (layers, is_marked) = (self.needs.layers, surfaces.materials.have_marks());
        let is_painted = self.plan.needs_darkness() || is_marked && layers.has(Layer::Texture);
        let is_toned = layers.has(Layer::Tone) || layers.has(Layer::Highlight);
        let buffer = || {
            (is_painted || is_toned)
                .then(|| surfaces.buffer())
                .flatten()
        };
        rayon::join(
            || buffer().filter(|_| is_painted).map(Buffer::paint),
            || layers.has(Layer::Fill).then(|| surfaces.colors(self.world)),
        );
    }

    fn areas<'r>(&'r self, light: Option<&'r Illumination>, lit: &'r LitSighting) -> Regions<'r> {
        Regions {
            scene: self.scene,
            world: self.world,
            camera: self.camera,
            bvh: self.bvh(),
            plan: self.plan,
            lit: light,
            outlines: &lit.0.visible,
        }
    }

    /// The hatching and the dots that print darkness, and its solid blacks.
    pub fn darkness(
        &self,
        light: Option<&Illumination>,
        lit: &LitSighting,
        surfaces: &Surfaces,
    ) -> (Vec<Stroke>, Vec<Area>) {
        let is_wanted = self.plan.needs_darkness() && light.is_some();
        match is_wanted.then(|| surfaces.buffer()).flatten() {
            Some(buffer) => self
                .areas(light, lit)
                .print(buffer, surfaces.view, self.clock),
            None => Default::default(),
        }
    }

    /// Ruled hatching, and areas.
    pub fn regions(
        &self,
        light: Option<&Illumination>,
        lit: &LitSighting,
        surfaces: &Surfaces,
    ) -> Result<(Vec<Stroke>, Vec<Area>), TooManyMarks> {
        let regions = self.areas(light, lit);
        let tone_sun = self.shot.view.tone_sun.map(|v| ViewOrigin { v, w: 0.0 });
        let (mut strokes, mut areas) = (Vec::new(), Vec::new());
        for layer in self.needs.layers.iter() {
            let mut add = |find: &dyn Fn() -> Vec<Area>| {
                areas.extend(self.clock.run(layer.id(), "areas", find))
            };
            match (layer, light) {
                (Layer::Hatch, Some(light)) if self.plan.hatch.is_ruled() => {
                    strokes = self
                        .clock
                        .run("hatch", "strokes", || regions.hatch(light))?
                }
                (Layer::Shade, _) => add(&|| regions.shade()),
                (Layer::Cast, Some(light)) => add(&|| regions.cast(light)),
                (Layer::Fill, _) => add(&|| {
                    let areas =
                        regions.fill(surfaces.colors(self.world), || surfaces.buffer(), tone_sun);
                    match surfaces.materials.has_glass {
                        true => regions.glaze(
                            areas,
                            materials::panes(self.scene, surfaces.view, self.plan),
                        ),
                        false => areas,
                    }
                }),
                _ => {}
            }
        }
        let [hatched, filled] =
            [Layer::SectionHatch, Layer::SectionFill].map(|it| self.needs.layers.has(it));
        if hatched || filled {
            let faces = self.clock.run("cut faces", "areas", || regions.cut_faces());
            if hatched {
                strokes.extend(regions.section_hatch(&faces)?);
            }
            if filled {
                areas.extend(regions.section_fill(&faces));
            }
        }
        Ok((strokes, areas))
    }

    pub fn spots(&self, lit: &LitSighting) -> Vec<Spot> {
        let find = || spots(self.world, self.camera, &lit.0.visible);
        match self.needs.layers.has(Layer::Balloon) {
            true => self.clock.run("spots", "points", find),
            false => Vec::new(),
        }
    }

    /// The lines that only the raster knows of, less those that repeat one of `drawn`.
    pub fn raster(
        &self,
        light: Option<&Illumination>,
        lit: &LitSighting,
        surfaces: &Surfaces,
        drawn: &[Stroke],
    ) -> Vec<Stroke> {
        let query = RasterQuery {
            layers: self.needs.layers & Layers::needing(Need::Raster),
            crease_angle: self.plan.crease_angle,
            detail: self.plan.tone.detail,
            texture_detail: self.plan.texture_detail,
            is_filled: self.plan.layers.has(Layer::Fill),
            by_object: self.plan.by_object,
            by_material: self.plan.by_material,
        };
        let mut strokes = Vec::new();
        let mut add = |name, find: &dyn Fn(&Buffer) -> Vec<Stroke>| {
            let find = || surfaces.buffer().map(find).unwrap_or_default();
            strokes.extend(self.clock.run(name, "strokes", find))
        };
        if query.layers.has(Layer::Texture) && surfaces.materials.have_marks() {
            add("texture", &|buffer| {
                let marks = raster::texture::lines(buffer, &query, drawn);
                match self.needs.lighting {
                    Lighting::All => marks,
                    _ => self.areas(light, lit).by_light(marks),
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

    pub fn object_colors(&self, surfaces: &Surfaces) -> Vec<Rgb> {
        let colors = || object_colors(self.scene, self.world, surfaces.colors(self.world));
        self.plan.object_colors.then(colors).unwrap_or_default()
    }
}
