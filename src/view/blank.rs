//! Explains an empty picture.

use super::Camera;
use super::cloud::Clouds;
use crate::diagnostic::{Diagnostic, diagnostic};
use crate::scene::Scene;

/// Why this camera's drawing of the scene has nothing in it.
pub(crate) fn why_blank(scene: &Scene, camera: &Camera) -> Diagnostic {
    let blank = |why| diagnostic!(Blank: "the page is blank: {why}");
    match (scene.objects.len(), scene.left_out) {
        (0, 0) => return blank("the scene has no triangle or line"),
        (0, _) => return blank("no object is selected"),
        _ if scene.objects.iter().all(|it| it.mesh.bounds().is_empty()) => {
            return blank("all of the model is cut away");
        }
        _ => {}
    }
    // Each is how far a vertex lies on the seen side of one wall of the view.
    let inside = Clouds::default().of(&scene.objects).greatest(|point| {
        let (offset, depth) = (point - camera.eye, camera.depth(point));
        let scale = if camera.perspective { depth } else { 1.0 } / camera.focal;
        let (x, y) = (offset.dot(camera.right), -offset.dot(camera.up));
        let frame = camera.frame - camera.centre.to_vec2();
        [
            depth,
            depth - camera.near,
            camera.far - depth,
            x - frame.x0 * scale,
            frame.x1 * scale - x,
            y - frame.y0 * scale,
            frame.y1 * scale - y,
        ]
    });
    if inside[0] == f64::NEG_INFINITY {
        return blank("every object is scaled to nothing");
    }
    let why = match inside.iter().position(|&distance| distance < 0.0) {
        Some(0) => "the camera faces away from the model",
        Some(1) => "the model is nearer than the camera's near plane",
        Some(2) => "the model is beyond the camera's far plane",
        Some(_) => "the model lies outside the camera's frame",
        None => return blank("the camera sees nothing of the selected layers"),
    };
    blank(why).and(&diagnostic!(Blank: "; " Orbit " or " Side " would frame it"))
}
