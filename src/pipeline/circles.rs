//! Where the round faces of a scene show as circles.

use glam::DVec3;

use crate::base::geom::arcs::Circle;
use crate::base::geom::tolerance::{MOST_MOVED, OFF_ROUND};
use crate::scene::reading::Kind;
use crate::scene::{Camera, Scene};

/// The sine of the angle within which an axis points at the camera.
const END_ON: f64 = 1e-3;

/// Lines that these do not fit, as under an uneven scale, simply stay lines.
pub(super) fn circles(scene: &Scene, camera: &Camera) -> Vec<Circle> {
    let mut all = Vec::new();
    for object in scene.objects.iter().filter(|_| !camera.perspective) {
        let (read, to_world) = (object.mesh.source().read(), &object.to_world);
        for face in read.faces().iter().filter(|face| !face.is_plane()) {
            let Some(shape) = &face.shape else { continue };
            let axis = to_world.transform_vector3(shape.axis).normalize();
            let scale = to_world
                .transform_vector3(shape.axis.any_orthonormal_vector())
                .length();
            let (origin, zoom) = (
                to_world.transform_point3(shape.origin),
                scale * camera.focal,
            );
            // Facets that are kept pass for a circle only where no line could show the difference.
            let sag = if read.is_round(face) {
                face.sag * zoom
            } else {
                0.0
            };
            let sag = MOST_MOVED + sag.max(OFF_ROUND.into());
            let mut add = |centre: DVec3, radius: Option<f64>| {
                all.push(Circle {
                    centre: camera.project(centre),
                    radius: radius.map(|it| it * zoom),
                    sag,
                });
            };
            let aside = axis.cross(camera.back);
            if shape.kind == Kind::Sphere || aside.length() < END_ON {
                add(
                    origin,
                    (shape.kind == Kind::Cylinder).then_some(shape.radius),
                );
            } else if shape.kind == Kind::Torus && axis.dot(camera.back).abs() < END_ON {
                for side in [aside, -aside] {
                    add(origin + side * shape.radius * scale, Some(shape.tube));
                }
            }
        }
    }
    all
}
