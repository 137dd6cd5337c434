//! A mesh, prepared once however many objects and frames share it.

use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec3A};

use super::cut::Cut;
use super::forms::{FormRule, Forms};
use super::geometry::Geometry;
use super::once::once;
use super::origin::Origin;
use super::surface::Surface;
use crate::base::geom::Bounds;
use crate::base::parallel;

/// A geometry, and what is worked out from it when a drawing first asks.
#[derive(Default)]
pub(crate) struct Mesh {
    pub geometry: Geometry,
    /// The mesh that it was refined or cut from, if any, and how.
    pub origin: Option<(Arc<Mesh>, Origin)>,
    /// If a section has gone through it.
    pub cut: Option<Cut>,
    bounds: OnceLock<Bounds>,
    surface: OnceLock<Arc<Surface>>,
    forms: OnceLock<(FormRule, Arc<Forms>)>,
}

impl Mesh {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            ..Self::default()
        }
    }

    pub fn bounds(&self) -> Bounds {
        let of = |positions: &[Vec3]| Bounds::around(positions.iter().map(|&p| Vec3A::from(p)));
        *once(&self.bounds, || {
            let each = parallel::map(self.geometry.positions.chunks(1 << 16), of);
            each.into_iter().fold(Bounds::EMPTY, Bounds::union)
        })
    }

    /// Those of the first rule that was asked for are kept.
    pub fn forms(&self, rule: FormRule, find: impl Fn() -> Forms) -> Arc<Forms> {
        match once(&self.forms, || (rule, Arc::new(find()))) {
            (kept, forms) if *kept == rule => forms.clone(),
            _ => Arc::new(find()),
        }
    }

    pub fn surface(&self) -> Arc<Surface> {
        let make = || Arc::new(Surface::new(&self.geometry, self.bounds()));
        once(&self.surface, make).clone()
    }
}
