//! The cut faces of a section: their areas and their hatching.

use std::f64::consts::PI;

use super::hatch::Ruling;
use super::rings::{Rings, rings};
use super::{Regions, hatch};
use crate::base::layer::Layer;
use crate::base::stroke::Stroke;
use crate::scene::Cut;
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
    /// Of its hatching; none if it is too thin for any.
    spacing: Option<f64>,
    angle: f64,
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
    pub fn cut_faces(&self) -> Vec<CutFace> {
        let (hatching, bodies) = (self.brief.section.hatching, &self.observer.world.bodies);
        let label = |&Beside { face, .. }: &Beside| {
            let body = bodies.get(face.body as usize)?;
            let source = body.surface.faces().get(face.index as usize)?.source;
            Some((face.body, body.place.mesh.cut.as_ref()?.cap(source)?))
        };
        let face = |((body, plane), rings): ((u32, usize), Rings)| {
            let place = &bodies[body as usize].place;
            let cut = place.mesh.cut.as_ref()?;
            let width = cut.thickness / self.observer.camera.pixel_at(place.extent.0);
            let spacing = (width / LINES_ACROSS).clamp(hatching.spacing / 2.0, hatching.spacing);
            // The faces of a corner mirror each other, as if the hatching were folded round it.
            let turn = Cut::WAYS[usize::from(cut.way)].to_radians() + plane as f64 * PI / 2.0;
            Some(CutFace {
                object: place.object.filter(|_| self.brief.by_object),
                rings,
                spacing: (width >= THIN * hatching.spacing).then_some(spacing),
                angle: hatching.angle + turn,
            })
        };
        let found = rings(self.observer.camera, self.outlines, label);
        found.into_iter().filter_map(face).collect()
    }

    pub fn section_fill(&self, faces: &[CutFace]) -> Vec<Area> {
        let layer = |face: &CutFace| face.spacing.map_or(Layer::Section, |_| Layer::SectionFill);
        faces.iter().map(|face| face.area(layer(face))).collect()
    }

    pub fn section_hatch(&self, faces: &[CutFace]) -> Result<Vec<Stroke>, TooManyMarks> {
        let brief = self.brief.section;
        let ruling = |face: &CutFace| {
            Some(Ruling {
                spacing: face.spacing.or(brief.solid)?,
                angle: face.angle,
                area: face.area(Layer::SectionHatch),
            })
        };
        hatch::rule(
            &Vec::from_iter(faces.iter().filter_map(ruling)),
            brief.hatching.spacing,
        )
    }
}
