//! How far things reach in a direction.

use glam::DVec3;
use rayon::prelude::*;

use super::{Object, Scene};

const EMPTY: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
/// Enough work to be worth handing to another thread.
const CORNERS_A_TASK: usize = 1 << 16;

fn union(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

impl Object {
    /// The least and the greatest of `way · point` over its triangles and lines, if it has any.
    pub fn range(&self, way: DVec3) -> Option<[f64; 2]> {
        let (geometry, slope) = (&self.mesh.geometry, self.to_world.matrix3.transpose() * way);
        let height = |&vertex: &u32| [geometry.positions[vertex as usize].as_dvec3().dot(slope); 2];
        let of = |corners: &[u32]| corners.iter().map(height).fold(EMPTY, union);
        let faces = geometry.triangles.as_flattened().par_chunks(CORNERS_A_TASK);
        let range = union(
            faces.map(of).reduce(|| EMPTY, union),
            of(geometry.lines.as_flattened()),
        );
        (range[0] <= range[1] && !self.is_collapsed())
            .then(|| range.map(|end| end + self.to_world.translation.dot(way)))
    }
}

impl Scene {
    /// As [`Object::range`], over all objects.
    pub(crate) fn range(&self, way: DVec3) -> Option<[f64; 2]> {
        let each = self.objects.par_iter().filter_map(|it| it.range(way));
        each.reduce_with(union)
    }
}
