//! Puts the rounded and tangent edges of meshes where their objects stand.

use glam::Vec3;

use super::{Creases, FACES_A_BATCH};
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::scene::Camera;
use crate::scene::reading::{Bevel, Trace};
use crate::visibility::{Batches, Body, Frustum, Line, ViewOrigin, World};

/// In pixels: a bevel's line this close to the outline of its own edge would only thicken that.
const TOUCHING: f64 = 2.0;

/// The lines of the bodies that reach into the frame. With `contours`, those are drawn too.
pub(crate) fn form_lines(
    world: &World,
    camera: &Camera,
    creases: &Creases,
    contours: bool,
) -> Batches<Line> {
    let frustum = Frustum::new(camera);
    let lines = parallel::flat_map(&world.bodies, |body| {
        let (centre, half) = body.place.extent;
        let shows = !body.is_ground() && frustum.may_show((centre, half), None);
        let Some(forms) = creases.forms(body).filter(|_| shows) else {
            return Vec::new();
        };
        let bevels = forms.bevels.iter().filter_map(|bevel| {
            let line = line(body, &bevel.trace, Layer::Bevel);
            (!contours || !is_outline(body, camera, bevel, &line)).then_some(line)
        });
        let tangents = (forms.tangents.iter()).map(|trace| line(body, trace, Layer::Tangent));
        bevels.chain(tangents).collect()
    });
    lines.chunks(FACES_A_BATCH / 4).map(<[_]>::to_vec).collect()
}

/// Whether the surface turns away from the camera within a bevel, and all but on its line.
fn is_outline(body: &Body, camera: &Camera, bevel: &Bevel, line: &Line) -> bool {
    let normal = bevel.normal.as_dvec3();
    let height = 1.0 / (body.to_local.matrix3.transpose() * normal).length();
    line.ends.iter().all(|&end| {
        let towards = body.to_local.matrix3 * ViewOrigin::of_camera(camera).from(end);
        let along = body.to_local.matrix3 * (line.ends[1] - line.ends[0]);
        let sine = towards.reject_from(along).normalize().dot(normal).abs();
        let depth = if camera.perspective {
            camera.depth(end)
        } else {
            1.0
        };
        let gap = 0.4 * f64::from(bevel.width) * sine * height * camera.focal;
        sine < f64::from(bevel.turn / 2.0).sin() && bevel.width > 0.0 && gap < TOUCHING * depth
    })
}

fn line(body: &Body, trace: &Trace, layer: Layer) -> Line {
    let corners = body.corners(trace.face);
    let point = |at: Vec3| {
        let at = at.as_dvec3() / at.as_dvec3().element_sum();
        corners[0] * at.x + corners[1] * at.y + corners[2] * at.z
    };
    let next = body.surface.links[trace.face as usize].next;
    let other = trace.side().map_or(trace.face, |side| next[side].face());
    let ends = trace.ends.map(point);
    body.line(ends, [trace.face, other], Layers::of(&[layer]))
}
