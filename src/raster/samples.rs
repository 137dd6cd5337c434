//! The buffer, with the images that are made from it when they are first asked for.

use std::sync::OnceLock;

use super::buffer::Raster;
use super::grid::{FOLD_REACH, Grid};
use super::paint::Paint;
use super::relief::Relief;
use crate::scene::{Camera, Scene, Shader, once};

/// What each sample sees: the object, the face and its depth, and on request its normal and what its
/// material says.
pub(crate) struct Buffer<'s> {
    pub(super) raster: Raster<'s>,
    pub(super) shaders: &'s [Shader<'s>],
    paint: OnceLock<Paint>,
    relief: OnceLock<Relief>,
}

impl<'s> Buffer<'s> {
    /// `None` if nothing is in the frame.
    pub fn new(scene: &'s Scene, camera: &Camera, shaders: &'s [Shader]) -> Option<Self> {
        Some(Self::on(
            Grid::around(&scene.objects, 0, camera)?,
            scene,
            shaders,
        ))
    }

    /// Of no more of the frame than folds need, which leaves out most of a floor.
    pub fn for_folds(scene: &'s Scene, camera: &Camera, shaders: &'s [Shader]) -> Option<Self> {
        let objects = Vec::from_iter(scene.objects.iter().filter(|it| it.has_free_form()));
        let rim = if objects.len() == scene.objects.len() {
            0
        } else {
            FOLD_REACH
        };
        Some(Self::on(
            Grid::around(objects, rim, camera)?,
            scene,
            shaders,
        ))
    }

    fn on(grid: Grid, scene: &'s Scene, shaders: &'s [Shader]) -> Self {
        Self {
            raster: Raster::new(scene, grid),
            shaders,
            paint: OnceLock::new(),
            relief: OnceLock::new(),
        }
    }

    pub fn paint(&self) -> &Paint {
        once(&self.paint, || Paint::new(&self.raster, self.shaders))
    }

    pub fn relief(&self) -> &Relief {
        once(&self.relief, || Relief::new(&self.raster))
    }
}
