//! Whether a camera sees any of the model, and if not, why.

use glam::DVec3;

use super::cloud::Clouds;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::scene::{Camera, Object, Scene};

/// The eye's own plane, the near and far planes, and the four sides of the frame.
const WALLS: usize = 7;

/// Why none of the scene is in this camera's view, if that is so.
pub(crate) fn why_unseen(scene: &Scene, camera: &Camera) -> Option<Diagnostic> {
    if scene.objects.iter().any(|object| is_seen(object, camera)) {
        return None;
    }
    let blank = |why| diagnostic!(Blank: "the page is blank: {why}");
    match (scene.objects.len(), scene.left_out.len()) {
        (0, 0) => return Some(blank("the scene has no triangle or line")),
        (0, _) => return Some(blank("no object is selected")),
        _ if scene.objects.iter().all(|it| it.mesh.bounds().is_empty()) => {
            return Some(blank("all of the model is cut away"));
        }
        _ => {}
    }
    let cloud = Clouds::default().of(&scene.objects);
    let inside = cloud.greatest(|point| inside_walls(camera, point));
    if inside[0] == f64::NEG_INFINITY {
        return Some(blank("every object is scaled to nothing"));
    }
    let why = match inside.iter().position(|&distance| distance < 0.0) {
        Some(0) => "the camera faces away from the model",
        Some(1) => "the model is nearer than the camera's near plane",
        Some(2) => "the model is beyond the camera's far plane",
        _ => "the model lies outside the camera's frame",
    };
    Some(blank(why).and(&diagnostic!(Blank: "; " Orbit " or " Side " would frame it")))
}

/// How far a point lies on the seen side of each wall of the view. All are affine in the point.
fn inside_walls(camera: &Camera, point: DVec3) -> [f64; WALLS] {
    let (offset, depth) = (point - camera.eye, camera.depth(point));
    let scale = if camera.perspective { depth } else { 1.0 } / camera.focal;
    let (x, y) = camera.on_page(offset).into();
    let frame = camera.frame - camera.centre.to_vec2();
    [
        if camera.perspective {
            depth
        } else {
            depth - camera.near
        },
        depth - camera.near,
        camera.far.min(f64::MAX) - depth,
        x - frame.x0 * scale,
        frame.x1 * scale - x,
        y - frame.y0 * scale,
        frame.y1 * scale - y,
    ]
}

/// Whether anything of a triangle or a line is left when each wall has cut it.
fn is_seen(object: &Object, camera: &Camera) -> bool {
    let geometry = &object.mesh.geometry;
    let (mut left, mut kept) = (Vec::new(), Vec::new());
    let is_left = |corners: &[u32]| {
        let place = |&corner: &u32| geometry.positions[corner as usize].as_dvec3();
        let placed = corners.iter().map(place);
        if placed.clone().all(|it| it == place(&corners[0])) {
            return false;
        }
        left.clear();
        left.extend(placed.map(|it| inside_walls(camera, object.to_world.transform_point3(it))));
        (0..WALLS).all(|wall| {
            kept.clear();
            for (&a, b) in left.iter().zip(left.iter().cycle().skip(1)) {
                kept.extend((a[wall] >= 0.0).then_some(a));
                if (a[wall] >= 0.0) != (b[wall] >= 0.0) {
                    let share = a[wall] / (a[wall] - b[wall]);
                    kept.push(std::array::from_fn(|k| a[k] + (b[k] - a[k]) * share));
                }
            }
            std::mem::swap(&mut left, &mut kept);
            !left.is_empty()
        })
    };
    let faces = geometry.triangles.iter().map(|it| &it[..]);
    let mut all = faces.chain(geometry.lines.iter().map(|it| &it[..]));
    !object.is_collapsed() && all.any(is_left)
}
