//! Where the light would fall if nothing were in its way.

use glam::DVec3;

use super::Observer;
use super::cone::Cone;
use crate::base::geom::Span;
use crate::scene::Light;
use crate::trace::brief::Brief;
use crate::trace::clock::Counted;
use crate::trace::edges::{Field, LampRange, ShadingTerm};
use crate::visibility::{FaceId, LineSide, ViewBvh, ViewOrigin, World};

pub(in crate::trace) struct Illumination<'w> {
    pub world: &'w World,
    pub eye: ViewOrigin,
    pub light: ViewOrigin,
    pub(super) bvh: ViewBvh<'w>,
    pub(super) cone: Option<Cone>,
    pub(super) range: Option<LampRange>,
    /// Present if any surface is shaded smoothly.
    pub(super) field: Option<Field<'w>>,
}

impl Counted for Illumination<'_> {}

impl<'w> Illumination<'w> {
    pub fn new(observer: &Observer<'w>, source: &Light, brief: &Brief) -> Self {
        let (world, eye) = (observer.world, observer.eye);
        let light = ViewOrigin::of_light(source);
        let cone = match *source {
            Light::Spot {
                at,
                axis,
                half_angle,
                ..
            } => Some(Cone::new(at, axis, half_angle)),
            _ => None,
        };
        let range = match *source {
            Light::Sun { .. } => None,
            Light::Lamp { at, range } | Light::Spot { at, range, .. } => {
                range.is_finite().then_some(LampRange { at, radius: range })
            }
        };
        let field = Field::new(world, &eye, &light, ShadingTerm::Terminator, brief);
        Self {
            world,
            eye,
            light,
            bvh: ViewBvh::of_light(world, light),
            cone,
            range,
            field: Some(field).filter(|field| !field.is_empty()),
        }
    }

    /// The part of a segment that the light shines towards and can reach, on one side.
    pub(super) fn in_beam(&self, ends: [DVec3; 2], side: LineSide) -> Option<Span> {
        let cone = self.cone.as_ref();
        let span = cone.map_or(Some(Span::WHOLE), |cone| cone.inside(ends, side))?;
        (self.range).map_or(Some(span), |range| range.inside(ends)?.overlap(span))
    }

    /// The part of a segment of a face, on one side, that smooth shading and a lamp's range leave
    /// in the light.
    pub(super) fn falls_on(&self, face: FaceId, ends: [DVec3; 2], side: LineSide) -> Option<Span> {
        let span = self.field.as_ref().map_or(Some(Span::WHOLE), |field| {
            field.above(face, &self.light, ends, side, 0.0)
        })?;
        self.range.map_or(Some(span), |range| {
            let normal = self.world.normal(face, &self.light)?;
            let tolerance = self.world.body(face).place.tolerance;
            range.on_face(normal, ends, side, tolerance)?.overlap(span)
        })
    }
}
