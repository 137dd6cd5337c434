//! Where the light would fall if nothing were in its way.

use glam::DVec3;

use super::cone::Cone;
use crate::edges::{Field, Gleam};
use crate::geom::Span;
use crate::view::Light;
use crate::visibility::{FaceId, Outlook, Viewpoint, World};

pub(crate) struct Illumination<'w> {
    pub world: &'w World,
    pub eye: Viewpoint,
    pub light: Viewpoint,
    pub(super) outlook: Outlook<'w>,
    pub(super) cone: Option<Cone>,
    /// Present if any surface is shaded smoothly.
    pub(super) field: Option<Field<'w>>,
}

impl<'w> Illumination<'w> {
    pub fn new(world: &'w World, eye: Viewpoint, source: &Light, smooth: bool) -> Self {
        let light = Viewpoint::of_light(source);
        let cone = match *source {
            Light::Spot {
                at,
                axis,
                half_angle,
                ..
            } => Some(Cone::new(at, axis, half_angle)),
            _ => None,
        };
        let field = Some(Field::new(world, &eye, &light, Gleam::Terminator, smooth))
            .filter(|field| !field.is_empty());
        Self {
            world,
            eye,
            light,
            outlook: Outlook::of_light(world, light),
            cone,
            field,
        }
    }

    /// The part of a segment that the light shines towards, on one side.
    pub(super) fn in_beam(&self, ends: [DVec3; 2], side: usize) -> Option<Span> {
        self.cone
            .as_ref()
            .map_or(Some(Span::WHOLE), |cone| cone.inside(ends, side))
    }

    /// The part of a segment of a face, on one side, that smooth shading leaves in the light.
    pub(super) fn before_terminator(
        &self,
        face: FaceId,
        ends: [DVec3; 2],
        side: usize,
    ) -> Option<Span> {
        self.field.as_ref().map_or(Some(Span::WHOLE), |field| {
            field.above(face, &self.light, ends, side, 0.0)
        })
    }
}
