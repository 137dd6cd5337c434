//! What can be asked of the camera and the light.

use crate::base::diagnostic::{Diagnostic, Setting, diagnostic, require};
use crate::base::geom::tolerance::NARROWEST_FOV;
use crate::scene::Side;

/// Past this, the rounding of a model's own numbers would show.
const MOST_ZOOM: f64 = 1000.0;

/// Where the picture is seen from. Points and directions are in the file's own numbers. Angles are
/// in degrees, and are named as if y were up.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CameraOptions {
    /// Where the camera stands.
    pub viewpoint: Viewpoint,
    /// What it aims at, in the middle of the page.
    pub target: Option<Target>,
    /// The direction that points up the page, and about which a turntable turns.
    pub up: Option<[f64; 3]>,
    /// The vertical field of view, in perspective.
    pub fov: Option<f64>,
    /// Parallel projection, whatever the viewpoint.
    pub orthographic: bool,
    /// Length on paper over true length, so 0.02 for 1:50.
    pub scale: Option<f64>,
    /// Enlarges the picture about the middle of the frame, once it is fitted.
    pub zoom: Option<f64>,
    /// Then moves it right and up, by these shares of the page's width and height.
    pub shift: Option<[f64; 2]>,
    /// Keeps verticals vertical in perspective, as a camera with a shift lens does.
    pub upright: bool,
}

/// Where the camera stands.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Viewpoint {
    /// The scene's first camera or, with none, a three-quarter view that fits the model.
    #[default]
    Auto,
    /// A camera of the file, by name or number.
    Camera(String),
    /// An orthographic view that fits the model.
    Side(Side),
    /// An azimuth and an elevation, from which the model is fitted. Azimuth 0 looks from +z, and
    /// 90 from +x.
    Orbit([f64; 2]),
    /// A point, from which the camera looks at the target or else at the middle of the model.
    Eye([f64; 3]),
}

/// What a camera aims at.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Target {
    /// A point of the scene.
    Point([f64; 3]),
    /// The middle of the node of this name and its descendants, wherever they move.
    Node(String),
}

/// What lights the picture, and what its shadows fall on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LightOptions {
    /// The one light.
    pub source: LightSource,
    /// Gives a scene without a light the default sun, even if only `light-contour` and `shadow`
    /// would show it.
    pub required: bool,
    /// Puts an endless plane under the model, to take shadows.
    pub ground: bool,
    /// The azimuth and elevation from which `fill`, `tone` and `highlight` are shaded, if not the
    /// light's.
    pub tone_sun: Option<[f64; 2]>,
    /// For `cast`: casters nearer than this, in scene units, do not count. By default, 2% of the
    /// model's size.
    pub shadow_bias: Option<f64>,
}

/// Where the light comes from.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum LightSource {
    /// The scene's first directional light, else its first of any kind, of those that are on.
    /// With none, a drawing that needs a light gets a sun at the viewer's upper left.
    #[default]
    Auto,
    /// A light of the file, by name or number.
    Light(String),
    /// A sun at this azimuth and elevation, in degrees.
    Sun([f64; 2]),
    /// A point light here.
    Lamp([f64; 3]),
}

impl CameraOptions {
    /// Whether the options alone make the view orthographic.
    pub(super) fn is_parallel(&self) -> bool {
        self.orthographic || matches!(self.viewpoint, Viewpoint::Side(_))
    }

    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        match self.viewpoint {
            Viewpoint::Orbit(angles) => check_angles(Setting::Orbit, angles)?,
            Viewpoint::Eye(eye) => check_point(Setting::Eye, eye)?,
            _ => {}
        }
        if let Some(Target::Point(target)) = self.target {
            check_point(Setting::Target, target)?;
        }
        if let Some(up) = self.up {
            check_point(Setting::Up, up)?;
            require!(up != [0.0; 3], Up " must be a direction, and not 0,0,0");
        }
        if let Some(fov) = self.fov {
            let range = NARROWEST_FOV..=180.0 - NARROWEST_FOV;
            require!(range.contains(&fov), Fov " must lie between 0 and 180 degrees");
            require!(!self.is_parallel(),
                Fov " has no meaning in the orthographic view of " Orthographic " or " Side);
        }
        if let Some(scale) = self.scale {
            let is_positive = scale > 0.0 && (scale as f32).is_normal();
            require!(is_positive, Scale " must be a positive ratio, such as 1:50");
            let placed = matches!(self.viewpoint, Viewpoint::Orbit(_) | Viewpoint::Eye(_));
            if self.fov.is_some() || placed && !self.orthographic {
                return Err(scale_needs_parallel());
            }
            require!(self.zoom.is_none_or(|zoom| zoom == 1.0), Zoom " would make " Scale " untrue; change the scale instead");
        }
        require!(self.zoom.is_none_or(|zoom| (1.0 / MOST_ZOOM..=MOST_ZOOM).contains(&zoom)),
            Zoom " must be from 1/{MOST_ZOOM} to {MOST_ZOOM}");
        require!(self.shift.iter().flatten().all(|share| share.abs() <= MOST_ZOOM),
            Shift " needs two shares of the page, each from -{MOST_ZOOM} to {MOST_ZOOM}");
        Ok(())
    }
}

impl LightOptions {
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        match self.source {
            LightSource::Sun(angles) => check_angles(Setting::Sun, angles)?,
            LightSource::Lamp(at) => check_point(Setting::Lamp, at)?,
            _ => {}
        }
        if let Some(angles) = self.tone_sun {
            check_angles(Setting::ToneSun, angles)?;
        }
        require!(self.shadow_bias.is_none_or(|d| d >= 0.0 && d.is_finite()),
            ShadowBias " must be a distance of 0 or more");
        Ok(())
    }
}

pub(super) fn scale_needs_parallel() -> Diagnostic {
    diagnostic!(Invalid: Scale " needs an orthographic view: add " Side " or " Orthographic)
}

/// A scene's own coordinates are `f32`, so a point beyond that range has no place in it.
fn check_point(setting: Setting, point: [f64; 3]) -> Result<(), Diagnostic> {
    require!(point.iter().all(|&x| (x as f32).is_finite()),
        [setting] " needs three finite numbers, each below 1e38");
    Ok(())
}

fn check_angles(setting: Setting, [azimuth, elevation]: [f64; 2]) -> Result<(), Diagnostic> {
    require!(azimuth.is_finite() && elevation.abs() <= 90.0,
        [setting] " needs an azimuth, and an elevation from -90 to 90 degrees");
    Ok(())
}
