//! Puts a camera's picture on the page.

use glam::{DMat3, DQuat, DVec3};
use kurbo::{Rect, Size};

use super::axes;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::tolerance::THINNEST_BARS;
use crate::scene::{Camera, Lens, Scene, SceneCamera};

impl Camera {
    /// A camera that fills the frame and sees all that is ahead of it.
    pub(super) fn new(eye: DVec3, axes: DMat3, focal: f64, frame: Rect) -> Self {
        Self {
            eye,
            right: axes.x_axis,
            up: axes.y_axis,
            back: axes.z_axis,
            perspective: false,
            focal,
            centre: frame.center(),
            frame,
            near: 0.0,
            far: f64::INFINITY,
        }
    }

    /// A camera as the file has it, letterboxed if its shape is not the frame's.
    pub(super) fn of_file(
        scene: &Scene,
        camera: &SceneCamera,
        frame: Rect,
    ) -> Result<Self, Diagnostic> {
        let to_world = &scene.nodes[camera.node as usize].to_world;
        let axes = axes::looking(camera.axes.z_axis, camera.axes.y_axis).ok_or_else(|| {
            let index = camera.index;
 diagnostic!(Unsuited: "camera {index} is scaled to nothing, so it points nowhere; use " Orbit " or " Side)
        })?;
        let frame = aspect(camera).map_or(frame, |aspect| letterbox(frame, aspect));
        let focal = match camera.lens {
            Lens::Perspective { yfov, .. } => focal_length(yfov, frame),
            Lens::Orthographic { half_height, .. } => frame.height() / 2.0 / half_height,
        };
        Ok(Self {
            perspective: matches!(camera.lens, Lens::Perspective { .. }),
            near: camera.near,
            far: camera.far,
            ..Self::new(to_world.translation, axes, focal, frame)
        })
    }

    pub(super) fn axes(&self) -> DMat3 {
        DMat3::from_cols(self.right, self.up, self.back)
    }

    pub(super) fn placed(self, eye: DVec3, axes: DMat3) -> Self {
        Self {
            eye,
            right: axes.x_axis,
            up: axes.y_axis,
            back: axes.z_axis,
            ..self
        }
    }

    /// The camera a share `t` of the way to another with the same projection.
    pub(super) fn towards(self, other: Self, t: f64) -> Self {
        if t <= 0.0 || t >= 1.0 {
            return if t <= 0.0 { self } else { other };
        }
        let [from, to] = [self, other].map(|camera| DQuat::from_mat3(&camera.axes()));
        let axes = DMat3::from_quat(from.slerp(to, t).normalize());
        let corner = |pick: fn(Rect) -> kurbo::Point| pick(self.frame).lerp(pick(other.frame), t);
        Self {
            // Equal ratios in equal times look like a steady zoom.
            focal: self.focal * (other.focal / self.focal).powf(t),
            centre: self.centre.lerp(other.centre, t),
            frame: Rect::from_points(corner(|r| r.origin()), corner(|r| (r.x1, r.y1).into())),
            near: self.near.min(other.near),
            far: self.far.max(other.far),
            ..self.placed(self.eye.lerp(other.eye, t), axes)
        }
    }
}

/// Width over height, where the file says.
pub(super) fn aspect(camera: &SceneCamera) -> Option<f64> {
    match camera.lens {
        Lens::Perspective { aspect, .. } => aspect,
        Lens::Orthographic {
            half_width,
            half_height,
        } => Some(half_width / half_height),
    }
}

/// In pixels, for a vertical field of view in radians.
pub(super) fn focal_length(fov: f64, frame: Rect) -> f64 {
    frame.height() / 2.0 / (fov / 2.0).tan()
}

fn letterbox(frame: Rect, aspect: f64) -> Rect {
    let Size { width, height } = frame.size();
    let bars = Size::new(width - height * aspect, height - width / aspect);
    if bars.width.abs().min(bars.height.abs()) < THINNEST_BARS {
        return frame;
    }
    frame.inflate(-bars.width.max(0.0) / 2.0, -bars.height.max(0.0) / 2.0)
}
