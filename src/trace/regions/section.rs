//! The cut faces of a section: their areas and their hatching.

use super::hatch::Ruling;
use super::rings::{Rings, rings};
use super::{Regions, hatch};
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::trace::brief::{CutPattern, SectionHatching};
use crate::trace::clock::Counted;
use crate::trace::tracing::{Area, TooManyMarks};
use crate::visibility::Beside;

/// In spacings: a face narrower than this is filled solid, since hatching could not be read on it.
const THIN: f64 = 0.55;
/// Hatching is closer on a small part, so that this many lines fit across it, down to half the
/// style's spacing.
const LINES_ACROSS: f64 = 2.5;

/// What shows of one object's cap in one plane.
pub(crate) struct CutFace {
    object: Option<u32>,
    rings: Rings,
    material: Option<u32>,
    /// As it suits this face.
    hatching: SectionHatching,
}

impl Counted for CutFace {}

impl CutFace {
    fn area(&self, layer: Layer) -> Area {
        Area {
            layer,
            object: self.object,
            paint: None,
            rings: self.rings.clone(),
        }
    }
}

impl Regions<'_> {
    /// The body and the plane, where a cut face is seen.
    pub(super) fn cap(&self, &Beside { face, .. }: &Beside) -> Option<(u32, usize)> {
        let body = self.observer.world.bodies.get(face.body as usize)?;
        let source = body.surface.faces().get(face.index as usize)?.source;
        Some((face.body, body.place.mesh.cut.as_ref()?.cap(source)?))
    }

    pub fn cut_faces(&self) -> Vec<CutFace> {
        let (brief, bodies) = (self.brief, &self.observer.world.bodies);
        let face = |((body, plane), rings): ((u32, usize), Rings)| {
            let place = &bodies[body as usize].place;
            let cut = place.mesh.cut.as_ref()?;
            let width = cut.thickness / self.observer.camera.pixel_at(place.extent.0);
            let mut hatching = *brief.cuts.get(&place.object?)?;
            let is_thin = width < THIN * hatching.spacing.min(brief.section.spacing);
            if is_thin && hatching.pattern != CutPattern::None {
                hatching.pattern = CutPattern::Solid;
            }
            if !hatching.has_own_spacing {
                hatching.spacing =
                    (width / LINES_ACROSS).clamp(hatching.spacing / 2.0, hatching.spacing);
            }
            // The faces of a corner mirror each other, as if the hatching were folded round it.
            hatching.way.degrees += plane as f64 * 90.0;
            Some(CutFace {
                object: place.object.filter(|_| brief.by_object),
                material: place.mesh.cut_material().filter(|_| brief.by_material),
                rings,
                hatching,
            })
        };
        let found = rings(self.observer.camera, self.outlines, |it| self.cap(it));
        found.into_iter().filter_map(face).collect()
    }

    pub fn section_fill(&self, faces: &[CutFace]) -> Vec<Area> {
        let layer = |face: &CutFace| match face.hatching.pattern {
            CutPattern::Solid => Layer::Section,
            _ => Layer::SectionFill,
        };
        faces.iter().map(|face| face.area(layer(face))).collect()
    }

    pub fn section_hatch(&self, faces: &[CutFace]) -> Result<Vec<Stroke>, TooManyMarks> {
        let mut rulings = Vec::new();
        for face @ CutFace { hatching, .. } in faces {
            let (spacing, turns) = match (hatching.pattern, hatching.solid) {
                (CutPattern::Lines, _) => (hatching.spacing, 1),
                (CutPattern::Crossed, _) => (hatching.spacing, 2),
                (CutPattern::Solid, Some(spacing)) => (spacing, 1),
                _ => continue,
            };
            rulings.extend((0..turns).map(|turn| Ruling {
                area: face.area(Layer::SectionHatch),
                material: face.material,
                spacing,
                angle: (hatching.way.degrees + 90.0 * f64::from(turn)).to_radians(),
                is_staggered: hatching.way.is_staggered,
            }));
        }
        hatch::rule(&rulings, self.brief.section.spacing)
    }
}
