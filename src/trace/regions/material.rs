//! What a cutter has to leave standing.

use super::Regions;
use super::rings::{Rings, polygons};
use crate::base::layer::{Layer, Layers};
use crate::trace::boundary::{shapes, without_cracks};
use crate::trace::brief::Seams;
use crate::visibility::Beside;

impl Regions<'_> {
    /// The rings round each silhouette group. Where a section is drawn without the outline of what
    /// lies behind it, only its cut faces count.
    pub fn material(&self) -> Rings {
        let (brief, world, camera) = (self.brief, self.observer.world, self.observer.camera);
        let is_slice = brief.layers.has(Layer::Section)
            && !(brief.layers).meets(Layers::of(&[Layer::Silhouette, Layer::Contour]))
            && world.bodies.iter().any(|it| it.place.mesh.cut.is_some());
        let group = |beside: &Beside| {
            let group = brief.groups[world.object(beside.face)? as usize];
            (!is_slice || self.cap(beside).is_some()).then_some(if brief.seams == Seams::None {
                0
            } else {
                group
            })
        };
        let mut found = shapes(camera, self.outlines, group, |_| Some(()));
        for (_, rings) in found.iter_mut().filter(|_| brief.seams != Seams::All) {
            *rings = without_cracks(rings, camera.frame, brief.unit);
        }
        polygons(found).into_iter().flat_map(|it| it.1).collect()
    }
}
