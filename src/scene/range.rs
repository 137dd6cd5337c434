//! How far things reach in a direction.

use glam::DVec3;

use super::reading::Round;
use super::{Geometry, Object, Scene};
use crate::base::parallel;

const EMPTY: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
/// Enough work to be worth handing to another thread.
const CORNERS_A_TASK: usize = 1 << 16;
/// An object under this share of the largest is a minor one.
const MINOR: f64 = 0.5;

fn union(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

impl Object {
    /// Whether it is opaque, and has a face that was read as free-form.
    pub(crate) fn has_free_form(&self) -> bool {
        !self.see_through
            && self
                .mesh
                .source()
                .read()
                .faces()
                .iter()
                .any(|it| it.shape.is_none())
    }

    /// The least and the greatest of `way · point` over its triangles and lines, if it has any.
    pub fn range(&self, way: DVec3) -> Option<[f64; 2]> {
        let range = heights(&self.mesh.geometry, self.to_world.matrix3.transpose() * way);
        (range[0] <= range[1] && !self.is_collapsed())
            .then(|| range.map(|end| end + self.to_world.translation.dot(way)))
    }

    /// The same for the object that its mesh stands for, however finely that has been rounded.
    pub fn true_range(&self, way: DVec3) -> Option<[f64; 2]> {
        let (mesh, slope) = (self.mesh.source(), self.to_world.matrix3.transpose() * way);
        let shift = self.to_world.translation.dot(way);
        let ([least, most], read) = (heights(&mesh.geometry, slope), mesh.read());
        let whole = [-read.reach(-slope, -least), read.reach(slope, most)].map(|end| end + shift);
        let own = self.range(way)?;
        let Some((uncut, _)) = self
            .mesh
            .origin
            .as_ref()
            .filter(|_| self.mesh.cut.is_some())
        else {
            return Some(whole);
        };
        // A section may have taken off the very vertex that stood for an end.
        let sag = read.faces().iter().map(|face| face.sag).fold(0.0, f64::max) * slope.length();
        let uncut = heights(&uncut.geometry, slope).map(|end| end + shift);
        Some([0, 1].map(|k| {
            if (own[k] - uncut[k]).abs() <= sag {
                whole[k]
            } else {
                own[k]
            }
        }))
    }
}

fn heights(geometry: &Geometry, slope: DVec3) -> [f64; 2] {
    let height = |&vertex: &u32| [geometry.positions[vertex as usize].as_dvec3().dot(slope); 2];
    let of = |corners: &[u32]| corners.iter().map(height).fold(EMPTY, union);
    let faces = parallel::map(geometry.triangles.as_flattened().chunks(CORNERS_A_TASK), of);
    faces
        .into_iter()
        .fold(of(geometry.lines.as_flattened()), union)
}

impl Scene {
    /// As [`Object::true_range`], over all objects.
    pub(crate) fn true_range(&self, way: DVec3) -> Option<[f64; 2]> {
        self.objects
            .iter()
            .filter_map(|it| it.true_range(way))
            .reduce(union)
    }

    /// The holes, bosses and fillets of its objects, in the world.
    pub(crate) fn rounds(&self) -> Vec<Round> {
        let size = |it: &Object| it.mesh.source().bounds().placed(&it.to_world).1.length();
        let largest = self.objects.iter().map(size).fold(0.0, f64::max);
        let each = self.objects.iter().flat_map(|object| {
            let (rounds, is_minor) = (
                object.mesh.source().rounds(),
                size(object) < MINOR * largest,
            );
            rounds.iter().filter_map(move |it| {
                Some(Round {
                    is_minor,
                    ..it.placed(&object.to_world)?
                })
            })
        });
        each.collect()
    }

    /// As [`Object::range`], over all objects.
    pub(crate) fn range(&self, way: DVec3) -> Option<[f64; 2]> {
        let each = parallel::map(&self.objects, |it| it.range(way));
        each.into_iter().flatten().reduce(union)
    }
}
