//! From the meshes of a file to the objects that they stand for.

use std::borrow::Cow;

use super::Zooms;
use super::materials::Materials;
use super::round::Rounding;
use crate::scene::Scene;

/// How much of it is done.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Finish {
    /// Images are only fitted to the page.
    Exact,
    Faceted,
    Rounded,
}

/// Treats all frames of a drawing or sequence alike, and each mesh that they share only once.
pub(crate) struct Treatment {
    zooms: Zooms,
    materials: Materials,
    rounding: Option<Rounding>,
}

impl Treatment {
    pub fn new(first: &Scene, zooms: Zooms, finish: Finish) -> Self {
        let zoom = |object: &_| zooms.most(object);
        let materials = Materials::new(first, &zoom, finish == Finish::Exact);
        let rounding = (finish == Finish::Rounded)
            .then(|| Rounding::new(&materials.apply(first, &zoom), zooms.clone()));
        Self {
            zooms,
            materials,
            rounding,
        }
    }

    /// Whether it depends on how large things are on the page.
    pub fn needs_zooms(scene: &Scene, finish: Finish) -> bool {
        finish != Finish::Exact
            || scene
                .materials
                .iter()
                .any(|it| it.textures().next().is_some())
    }

    /// Borrowed if that changes nothing.
    pub fn apply<'s>(&self, scene: &'s Scene) -> Cow<'s, Scene> {
        let zooms = &self.zooms;
        let scene = self.materials.apply(scene, &|object| zooms.most(object));
        match self.rounding.as_ref().map(|it| it.apply(&scene)) {
            Some(Cow::Owned(rounded)) => Cow::Owned(rounded),
            _ => scene,
        }
    }
}
