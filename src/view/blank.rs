//! Explains an empty picture.

use super::Camera;
use super::cloud::Clouds;
use crate::scene::Scene;

/// Why this camera's drawing of the scene has nothing in it.
pub(crate) fn why_blank(scene: &Scene, camera: &Camera) -> &'static str {
    match (scene.objects.len(), scene.left_out) {
        (0, 0) => return "the scene has no triangle or line",
        (0, _) => return "no object is selected",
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
        return "every object is scaled to nothing";
    }
    match inside.iter().position(|&distance| distance < 0.0) {
        Some(0) => "the camera faces away from the model; --orbit or --view would frame it",
        Some(1) => {
            "the model is nearer than the camera's near plane; --orbit or --view would frame it"
        }
        Some(2) => "the model is beyond the camera's far plane; --orbit or --view would frame it",
        Some(_) => "the model lies outside the camera's frame; --orbit or --view would frame it",
        None => "the camera sees nothing of the selected layers",
    }
}
