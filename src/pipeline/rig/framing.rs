//! Moves and enlarges a camera's picture on the page, and keeps its verticals upright.

use glam::{DMat3, DVec3};
use kurbo::Vec2;

use super::{CameraOptions, axes};
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::scene::Camera;

/// In degrees. From higher up, an upright picture is stretched to over twice its height.
const STEEPEST: f64 = 60.0;

/// The same bearing, looking at the horizon.
pub(super) fn level(axes: DMat3, up: Option<DVec3>) -> Result<DMat3, Diagnostic> {
    let up = up.and_then(DVec3::try_normalize).unwrap_or(DVec3::Y);
    let back = axes.z_axis.reject_from_normalized(up);
    let is_gentle = back.length() > STEEPEST.to_radians().cos() - f64::from(f32::EPSILON);
    axes::looking(back, up).filter(|_| is_gentle).ok_or_else(|| {
        diagnostic!(Unsuited: Upright " needs a camera that looks at most {STEEPEST} degrees up or down")
    })
}

impl Camera {
    /// Turned to the horizon, with its lens shifted so that what it looked at keeps its place and
    /// its width.
    pub(super) fn upright(self, up: Option<DVec3>) -> Result<Self, Diagnostic> {
        let mut camera = self.placed(self.eye, level(self.axes(), up)?);
        let run = self.back.dot(camera.back);
        camera.centre.y -= self.focal * self.back.dot(camera.up);
        camera.focal *= run;
        camera.near *= run;
        Ok(camera)
    }

    pub(super) fn framed(mut self, options: &CameraOptions) -> Self {
        let middle = self.frame.center();
        if let Some(zoom) = options.zoom {
            self.focal *= zoom;
            self.centre = middle + (self.centre - middle) * zoom;
        }
        if let Some([right, up]) = options.shift {
            // The frame lies in the middle of its page.
            self.centre += Vec2::new(right * 2.0 * middle.x, -up * 2.0 * middle.y);
        }
        self
    }
}
