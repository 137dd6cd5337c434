//! A mesh as the file gives it.

use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::Rgb;
use super::surface::Surface;
use crate::geom::Bounds;

/// All the primitives of one mesh, joined but not welded. Every index is in range and every
/// position is finite.
#[derive(Clone, Default)]
pub(crate) struct Geometry {
    pub positions: Vec<Vec3>,
    /// Empty, or one for each position: of unit length, or zero where the file has none.
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Runs of triangles that share a material, in order from triangle 0.
    pub parts: Vec<Part>,
    /// Empty, or the base colour of each triangle, with texture and vertex colours applied.
    pub colors: Vec<Rgb>,
    pub lines: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub first_triangle: u32,
    pub material: u32,
}

impl Geometry {
    pub fn material(&self, triangle: u32) -> u32 {
        let after = self
            .parts
            .partition_point(|part| part.first_triangle <= triangle);
        self.parts
            .get(after.wrapping_sub(1))
            .map_or(0, |part| part.material)
    }

    pub fn same_shape(&self, other: &Self) -> bool {
        self.positions == other.positions
            && self.triangles == other.triangles
            && self.lines == other.lines
    }
}

/// A geometry, and what is worked out from it when a drawing first asks.
pub(crate) struct Mesh {
    pub geometry: Geometry,
    bounds: OnceLock<Bounds>,
    surface: OnceLock<Arc<Surface>>,
}

impl Mesh {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            bounds: OnceLock::new(),
            surface: OnceLock::new(),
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

    pub fn surface(&self) -> Arc<Surface> {
        once(&self.surface, || {
            Arc::new(Surface::new(&self.geometry, self.bounds()))
        })
        .clone()
    }
}

/// Fills a cell without holding it meanwhile: a thread that waits for rayon takes up other work,
/// which may ask for the same cell.
pub(crate) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
