//! A mesh, prepared once however many objects and frames share it.

use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec3A};

use super::cut::Cut;
use super::forms::{FormRule, Forms};
use super::geometry::Geometry;
use super::once::once;
use super::origin::Origin;
use super::reading::{Bevels, Read, Reading, Round};
use super::surface::Surface;
use crate::base::geom::Bounds;
use crate::base::parallel;

/// A geometry, and what is worked out from it when a drawing first asks.
#[derive(Default)]
pub(crate) struct Mesh {
    pub geometry: Geometry,
    /// The mesh that it was refined or cut from, if any, and how.
    pub origin: Option<(Arc<Mesh>, Origin)>,
    /// The same triangles at rest, if a skin or morph targets have moved them.
    pub rest: Option<Arc<Mesh>>,
    /// If a section has gone through it.
    pub cut: Option<Cut>,
    bounds: OnceLock<Bounds>,
    surface: OnceLock<Arc<Surface>>,
    reading: OnceLock<Reading>,
    bevels: OnceLock<Bevels>,
    rounds: OnceLock<Vec<Round>>,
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

    pub fn surface(&self) -> &Arc<Surface> {
        once(&self.surface, || {
            Arc::new(Surface::new(&self.geometry, self.bounds()))
        })
    }

    /// That of the faces with which a section has closed it, if it has any.
    pub fn cut_material(&self) -> Option<u32> {
        let cap = self.cut.as_ref()?.caps.iter().find(|it| !it.is_empty())?;
        Some(self.geometry.material(cap.start))
    }

    /// The mesh as the file gave it, before it was rounded or cut.
    pub fn source(&self) -> &Self {
        self.origin
            .as_ref()
            .map_or(self, |(source, _)| source.source())
    }

    /// Of a mesh that is its own [`source`](Self::source).
    pub fn read(&self) -> Read<'_> {
        let (surface, geometry) = (self.surface(), &self.geometry);
        let make = || match &self.rest {
            Some(rest) => rest.read().posed(surface, geometry),
            None => Reading::new(surface, geometry),
        };
        once(&self.reading, make).of(surface, geometry)
    }

    /// Likewise.
    pub fn rounds(&self) -> &[Round] {
        once::<Vec<_>>(&self.rounds, || self.read().rounds())
    }

    /// Likewise.
    pub fn bevels(&self) -> &Bevels {
        once(&self.bevels, || match &self.rest {
            Some(rest) => rest.bevels().posed(&rest.read(), &self.read()),
            None => self.read().bevels(),
        })
    }
}
