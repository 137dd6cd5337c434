//! How far things reach in a direction.

use glam::DVec3;

use super::{Object, Scene};
use crate::base::parallel;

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
        let faces = parallel::map(geometry.triangles.as_flattened().chunks(CORNERS_A_TASK), of);
        let faces = faces.into_iter().fold(EMPTY, union);
        let range = union(faces, of(geometry.lines.as_flattened()));
        (range[0] <= range[1] && !self.is_collapsed())
            .then(|| range.map(|end| end + self.to_world.translation.dot(way)))
    }
}

impl Scene {
    /// As [`Object::range`], over all objects.
    pub(crate) fn range(&self, way: DVec3) -> Option<[f64; 2]> {
        let each = parallel::map(&self.objects, |it| it.range(way));
        each.into_iter().flatten().reduce(union)
    }
}
