//! A mesh, prepared once however many objects and frames share it.

use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::cut::Cut;
use super::forms::{FormRule, Forms};
use super::geometry::Geometry;
use super::once::once;
use super::origin::Origin;
use super::surface::Surface;
use crate::base::geom::Bounds;

/// A geometry, and what is worked out from it when a drawing first asks.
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
            origin: None,
            cut: None,
            bounds: OnceLock::new(),
            surface: OnceLock::new(),
            forms: OnceLock::new(),
        }
    }

    pub fn bounds(&self) -> Bounds {
        let of = |positions: &[Vec3]| Bounds::around(positions.iter().map(|&p| Vec3A::from(p)));
        *once(&self.bounds, || {
            self.geometry
                .positions
                .par_chunks(1 << 16)
                .map(of)
                .reduce(|| Bounds::EMPTY, Bounds::union)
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
        once(&self.surface, || {
            Arc::new(Surface::new(&self.geometry, self.bounds()))
        })
        .clone()
    }
}
