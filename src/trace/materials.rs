//! What the materials in view ask of a drawing.

use std::sync::OnceLock;

use super::brief::Brief;
use super::clock::{Clock, Counted};
use super::prepared::Staging;
use super::regions::FaceColors;
use crate::base::layer::Layer;
use crate::base::parallel;
use crate::raster::Buffer;
use crate::scene::{Scene, Shader, Unread, View, Wanted, once};
use crate::visibility::World;

/// The materials of the objects that reach into the frame, with the images that the brief needs.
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
    pub fn new(scene: &'s Scene, staging: &Staging, brief: &Brief, clock: &Clock) -> Self {
        let (mut found, mut is_mapped) = (Self::default(), vec![false; scene.materials.len()]);
        let places = staging.prepared.world.bodies.iter().map(|body| &body.place);
        let shown = places.filter(|it| it.object.is_some() && !it.see_through);
        for place in shown.filter(|it| staging.frustum.may_show(it.extent, None)) {
            let geometry = &place.mesh.geometry;
            found.has_vertex_colors |= !geometry.attributes.colors.is_empty();
            found.has_cut_outs |= geometry.is_cut;
            for index in geometry.parts.iter().map(|part| part.material as usize) {
                let material = &scene.materials[index];
                is_mapped[index] |= !geometry.attributes.uvs.is_empty() && !material.see_through;
                found.has_glass |= material.tint.is_some();
            }
        }
        let relief = brief.layers.has(Layer::Texture);
        let color = relief
            || brief.layers.has(Layer::Fill)
            || brief.object_colors
            || brief.needs_darkness();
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
    brief: &'s Brief,
    buffer: OnceLock<Option<Buffer<'s>>>,
    colors: OnceLock<FaceColors<'s>>,
}

impl<'s> Surfaces<'s> {
    pub fn new(
        scene: &'s Scene,
        view: &'s View,
        materials: &'s Materials,
        brief: &'s Brief,
    ) -> Self {
        Self {
            materials,
            view,
            scene,
            brief,
            buffer: OnceLock::new(),
            colors: OnceLock::new(),
        }
    }

    /// The layers that may have lines in the buffer. Where two want one place, the earlier has it.
    pub fn traced(&self) -> Vec<Layer> {
        let may_have = |&layer: &Layer| match layer {
            _ if !self.brief.layers.has(layer) => false,
            Layer::Fold => self.scene.has_free_form(),
            Layer::Texture => self.materials.have_marks(),
            _ => true,
        };
        let layers = [Layer::Fold, Layer::Texture, Layer::Tone, Layer::Highlight];
        layers.into_iter().filter(may_have).collect()
    }

    /// Fills the buffers that two of the later stages would otherwise each fill at once.
    pub fn sample(&self, world: &World) {
        let brief = self.brief;
        let (traced, is_dark) = (self.traced(), brief.needs_darkness());
        let is_painted = is_dark || traced.contains(&Layer::Texture);
        let is_formed = is_dark || traced.iter().any(|&it| it != Layer::Texture);
        let fill = || {
            let buffer = (is_painted || is_formed).then(|| self.buffer())??;
            is_formed.then(|| buffer.relief());
            is_painted.then(|| buffer.paint())
        };
        parallel::join(fill, || {
            brief.layers.has(Layer::Fill).then(|| self.colors(world))
        });
    }

    /// `None` if nothing is in the frame.
    pub fn buffer(&self) -> Option<&Buffer<'s>> {
        let buffer = || {
            let is_toned = self.brief.needs_darkness() || self.brief.layers.has(Layer::Fill);
            let is_for_folds =
                !is_toned && !self.materials.has_cut_outs && self.traced() == [Layer::Fold];
            let new = if is_for_folds {
                Buffer::for_folds
            } else {
                Buffer::new
            };
            new(self.scene, &self.view.camera, &self.materials.shaders)
        };
        once(&self.buffer, buffer).as_ref()
    }

    pub fn colors(&self, world: &World) -> &FaceColors<'s> {
        once(&self.colors, || {
            FaceColors::new(self.scene, world, &self.materials.shaders)
        })
    }
}
