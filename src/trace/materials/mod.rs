//! What the materials in view ask of a drawing.

mod pages;

use std::sync::OnceLock;

use super::clock::{Clock, Counted};
use super::plan::Plan;
use super::prepared::{Shot, Store};
use super::regions::{self, FaceColors, Panes};
use super::stages::{bodies_in_frame, camera_pass, frame_lines, frame_pass};
use crate::base::layer::{Layer, Layers};
use crate::raster::Buffer;
use crate::scene::{Scene, Shader, Unread, View, Wanted, once};
use crate::trace::edges::{EdgeQuery, clip_lines, mesh_edges};
use crate::visibility::{ViewBvh, ViewOrigin, Want, World};
pub(super) use pages::join_pages;

/// The materials of the objects that reach into the frame, with the images that the plan needs.
#[derive(Default)]
pub(super) struct Materials<'s> {
    shaders: Vec<Shader<'s>>,
    pub unread: Vec<Unread>,
    has_vertex_colors: bool,
    pub has_cut_outs: bool,
    pub has_glass: bool,
}

impl Counted for Materials<'_> {
    fn count(&self) -> usize {
        self.shaders
            .iter()
            .filter(|it| it.has_colors() || it.has_relief())
            .count()
    }
}

impl<'s> Materials<'s> {
    pub fn new(scene: &'s Scene, shot: &Shot, plan: &Plan, clock: &Clock) -> Self {
        let (mut found, mut is_mapped) = (Self::default(), vec![false; scene.materials.len()]);
        let places = shot.prepared.world.bodies.iter().map(|body| &body.place);
        let shown = places.filter(|it| it.object.is_some() && !it.see_through);
        for place in shown.filter(|it| shot.frustum.may_show(it.extent.0, it.extent.1, None)) {
            let geometry = &place.mesh.geometry;
            found.has_vertex_colors |= !geometry.attributes.colors.is_empty();
            found.has_cut_outs |= geometry.is_cut;
            for index in geometry.parts.iter().map(|part| part.material as usize) {
                let material = &scene.materials[index];
                is_mapped[index] |= !geometry.attributes.uvs.is_empty() && !material.see_through;
                found.has_glass |= material.tint.is_some();
            }
        }
        let relief = plan.layers.has(Layer::Texture);
        let color =
            relief || plan.layers.has(Layer::Fill) || plan.object_colors || plan.needs_darkness();
        let wanted = |index: usize| Wanted {
            color: color && is_mapped[index],
            relief: relief && is_mapped[index],
            opacity: false,
        };
        let decode = || {
            found.shaders = Shader::all(&scene.materials, wanted, &mut found.unread);
            found
        };
        match color && is_mapped.contains(&true) {
            true => clock.run("images", "materials", decode),
            false => decode(),
        }
    }

    /// Whether the `texture` layer could have a line.
    pub fn have_marks(&self) -> bool {
        self.has_vertex_colors || self.count() > 0
    }
}

/// What is worked out from the materials, once the first stage asks for it.
pub(super) struct Surfaces<'s> {
    pub materials: &'s Materials<'s>,
    /// In the scene's coordinates.
    pub view: &'s View,
    scene: &'s Scene,
    buffer: OnceLock<Option<Buffer<'s>>>,
    colors: OnceLock<FaceColors<'s>>,
}

impl<'s> Surfaces<'s> {
    pub fn new(scene: &'s Scene, view: &'s View, materials: &'s Materials) -> Self {
        Self {
            materials,
            view,
            scene,
            buffer: OnceLock::new(),
            colors: OnceLock::new(),
        }
    }

    /// `None` if nothing is in the frame.
    pub fn buffer(&self) -> Option<&Buffer<'s>> {
        let buffer = || Buffer::new(self.scene, &self.view.camera, &self.materials.shaders);
        once(&self.buffer, buffer).as_ref()
    }

    pub fn colors(&self, world: &World) -> &FaceColors<'s> {
        once(&self.colors, || {
            FaceColors::new(self.scene, world, &self.materials.shaders)
        })
    }
}

/// Where glass is in front, found as any area is, in a scene whose glass is opaque.
pub(super) fn panes(scene: &Scene, view: &View, plan: &Plan) -> Panes {
    let mut opaque = scene.clone();
    for material in &mut opaque.materials {
        material.see_through &= material.tint.is_none();
    }
    let Shot {
        prepared,
        view,
        frustum,
    } = Store::new().prepare(&opaque, view, false);
    let (world, camera) = (&prepared.world, &view.camera);
    let creases = prepared.creases(plan.form_rule());
    let query = EdgeQuery {
        kinds: Layers::of(&[
            Layer::Contour,
            Layer::Border,
            Layer::Crease,
            Layer::Material,
        ]),
        frustum: &frustum,
        eye: &ViewOrigin::of_camera(camera),
        light: None,
        creases: Some(&creases),
    };
    let mut lines = mesh_edges(world, &query);
    lines.extend(prepared.crossings(bodies_in_frame(world, camera)).lines(
        world,
        true,
        Some(&creases),
    ));
    lines.extend(clip_lines(world, camera));
    let (bvh, frame) = (
        ViewBvh::of_camera(world, camera),
        frame_lines(world, camera),
    );
    let mut outlines = camera_pass(&bvh, camera, &lines, Want::Beside, Layers::NONE).visible;
    outlines.extend(frame_pass(&bvh, &frame));
    regions::panes(&opaque, world, camera, plan, &outlines)
}
