//! Turns the camera and light options into a view, for one picture or each frame of a sequence.

use glam::{DMat3, DVec3};
use kurbo::Rect;

use super::cloud::{Bounds, Cloud, Clouds};
use super::fit::{self, Fit, GroundShadow, Pose};
use super::options::scale_needs_parallel;
use super::sun::Slopes;
use super::{CameraOptions, LightOptions, Viewpoint, axes, find, framing, lens};
use crate::base::diagnostic::{Diagnostic, diagnostic, require};
use crate::base::geom::tolerance::EXACT_FIT;
use crate::base::order::Extremes;
use crate::draw::sheet::scale::{PIXELS_PER_METRE, fitting, standard, too_large, with_slack};
use crate::scene::{Camera, Light, Scene, View};

/// The azimuth and elevation of the default view: three faces of a box, each a different size.
const THREE_QUARTERS: [f64; 2] = [35.0, 22.0];
/// In degrees. A longish lens keeps uprights nearly upright.
const DEFAULT_FOV: f64 = 30.0;
/// Our own perspective cameras see from this share of the way to what they look at.
const NEAR: f64 = 1e-4;
/// An orthographic camera backs away from the ground in its frame by at most this many model sizes.
const GROUND_REACH: f64 = 100.0;

/// What is asked of a rig.
#[derive(Clone)]
pub(crate) struct RigOptions {
    pub camera: CameraOptions,
    pub light: LightOptions,
    /// A scene without a light gets a default sun.
    pub needs_light: bool,
    /// The scale on the page. Without one, the model is fitted to the page, whatever `camera` says.
    pub scale: Option<f64>,
    /// A model that is too large at that scale is meant to be cut off.
    pub crop: bool,
    /// A fitted orthographic view goes down to a scale that a title block can give.
    pub standard_scale: bool,
    pub circles: bool,
    pub fly_to: Option<String>,
}

/// How far the camera has come in a sequence.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// Round the model, in degrees.
    pub turn: f64,
    /// Towards the other camera, from 0 to 1.
    pub flight: f64,
}

/// The frames that the framing has to suit, of which the first is the sequence's first.
pub(crate) struct Survey {
    options: RigOptions,
    /// Where on the page the picture may go: the first, unless a fitted one is larger in another.
    pub pictures: Vec<Rect>,
    clouds: Clouds,
    /// Of the first frame, if it needs a default sun.
    slopes: Slopes,
    frames: Vec<(Moment, Cloud)>,
}

/// Gives the view of any frame. Its framing, ground and default sun are the same for all of them.
pub(crate) struct Rig {
    options: RigOptions,
    pub frame: Rect,
    /// Of the model in all frames; just the origin if nothing depends on it.
    bounds: Bounds,
    fit: Option<Fit>,
    default_sun: Option<[f64; 2]>,
    pub notes: Vec<Diagnostic>,
    /// The error, if the model is too large for the page and is not to be cut off.
    pub overflow: Option<Diagnostic>,
}

/// What the options mean in one frame.
struct Moment {
    file_camera: Option<Camera>,
    eye: Option<DVec3>,
    target: Option<DVec3>,
    up: Option<DVec3>,
    light: Option<Light>,
    turn: f64,
}

impl RigOptions {
    /// The shape of the picture, if a camera of the file sets it.
    pub fn aspect(&self, scene: &Scene) -> Result<Option<f64>, Diagnostic> {
        Ok(find::camera(scene, &self.camera.viewpoint)?.and_then(lens::aspect))
    }

    fn moment(&self, scene: &Scene, frame: Rect, turn: f64) -> Result<Moment, Diagnostic> {
        let camera = find::camera(scene, &self.camera.viewpoint)?;
        let target = self.camera.target.as_ref();
        Ok(Moment {
            file_camera: (camera.map(|c| Camera::of_file(scene, c, frame))).transpose()?,
            eye: match self.camera.viewpoint {
                Viewpoint::Eye(eye) => Some(find::point(scene, eye)),
                _ => None,
            },
            up: self
                .camera
                .up
                .map(|up| scene.file_to_world.transform_vector3(up.into())),
            target: target.map(|t| find::target(scene, t)).transpose()?,
            light: find::light(scene, &self.light.source)?,
            turn,
        })
    }

    /// Whether the camera backs away or zooms to hold the model.
    fn fits(&self, moment: &Moment) -> bool {
        match (&self.camera.viewpoint, moment.file_camera) {
            (_, Some(_)) => false,
            (Viewpoint::Eye(_), _) => self.camera.orthographic,
            _ => true,
        }
    }

    /// Whether anything depends on where the model is. Reading its vertices takes time.
    fn needs_bounds(&self, moment: &Moment) -> bool {
        let as_in_file = moment.file_camera.is_some()
            && !self.circles
            && !self.camera.orthographic
            && self.camera.fov.is_none()
            && self.camera.scale.is_none();
        !as_in_file || self.light.ground
    }
}

impl Survey {
    pub fn new(options: RigOptions, pictures: Vec<Rect>) -> Self {
        Self {
            options,
            pictures,
            clouds: Clouds::default(),
            slopes: Slopes::default(),
            frames: Vec::new(),
        }
    }

    /// Takes in one frame, in which the picture is to hold what is `shown`, and says whether others
    /// could change the result.
    pub fn add(
        &mut self,
        scene: &Scene,
        shown: &Scene,
        progress: Progress,
    ) -> Result<bool, Diagnostic> {
        let moment = self
            .options
            .moment(scene, self.pictures[0], progress.turn)?;
        if self.frames.is_empty() && self.options.needs_light && moment.light.is_none() {
            self.slopes = Slopes::of(shown);
        }
        let needed = self.options.needs_bounds(&moment);
        let objects = if needed { &shown.objects[..] } else { &[] };
        self.frames.push((moment, self.clouds.of(objects)));
        Ok(needed)
    }

    /// Needs at least one frame.
    pub fn finish(&self) -> Result<Rig, Diagnostic> {
        let (options, frames) = (&self.options, &self.frames);
        let each = frames.iter().map(|(_, cloud)| cloud.bounds());
        let mut rig = Rig {
            options: options.clone(),
            frame: self.pictures[0],
            bounds: each.fold(Bounds::EMPTY, Bounds::union).or(DVec3::ZERO),
            fit: None,
            default_sun: None,
            notes: Vec::new(),
            overflow: None,
        };
        let first = &frames[0].0;
        if options.needs_light && first.light.is_none() {
            rig.add_default_sun(first, &self.slopes)?;
        }
        if options.fits(first) && self.pictures.len() > 1 {
            rig.frame = rig.roomiest(frames, &self.pictures)?;
        }
        if options.fits(first) || options.camera.scale.is_some() {
            rig.fit = Some(rig.fit(frames)?);
        }
        Ok(rig)
    }
}

impl Rig {
    pub fn view(&self, scene: &Scene, progress: Progress) -> Result<View, Diagnostic> {
        let moment = self.options.moment(scene, self.frame, progress.turn)?;
        let mut camera = self.camera(&moment)?;
        if let Some(name) = &self.options.fly_to {
            let end = Camera::of_file(scene, find::named_camera(scene, name)?, self.frame)?;
            if end.perspective != camera.perspective {
                return Err(diagnostic!(Unsuited:
                    FlyTo " {name:?}: cannot fly between a perspective and an orthographic camera"
                ));
            }
            camera = camera.towards(end, progress.flight);
            if let Some(target) = moment.target {
                camera = camera.placed(camera.eye, self.aim(&moment, camera.eye - target)?);
            }
        }
        if self.options.camera.upright && camera.perspective {
            camera = camera.upright(moment.up)?;
        }
        let tone_sun = self.options.light.tone_sun;
        Ok(View {
            camera: camera.framed(&self.options.camera),
            light: self.light(&moment),
            ground: self.ground(),
            tone_sun: tone_sun.map(|angles| axes::from_angles(angles).z_axis),
        })
    }

    /// Whether the camera has backed away or zoomed to hold the model.
    pub fn is_fitted(&self) -> bool {
        self.fit.is_some()
    }

    /// Whether every frame is seen from the same side, and through the same lens.
    pub fn stands_still(&self) -> bool {
        !self.options.circles && self.options.fly_to.is_none()
    }

    fn ground(&self) -> Option<f64> {
        self.options.light.ground.then(|| self.bounds.min().y)
    }

    /// The default sun goes round with a turntable's camera, so that no frame is all shade.
    fn light(&self, moment: &Moment) -> Option<Light> {
        moment.light.or_else(|| {
            let towards = self.turn(moment) * axes::from_angles(self.default_sun?).z_axis;
            Some(Light::Sun { towards })
        })
    }

    fn add_default_sun(&mut self, first: &Moment, slopes: &Slopes) -> Result<(), Diagnostic> {
        let (_, axes) = self.stand(first)?;
        let [azimuth, elevation] = slopes.sun(axes, self.options.light.ground);
        self.default_sun = Some([azimuth, elevation]);
        self.notes.push(diagnostic!(Substituted:
            "the scene has no light, so a default sun is used: " Sun " {azimuth},{elevation}"
        ));
        Ok(())
    }

    fn pivot(&self, moment: &Moment) -> DVec3 {
        moment.target.unwrap_or(self.bounds.centre())
    }

    fn turn(&self, moment: &Moment) -> DMat3 {
        let axis = moment.up.and_then(DVec3::try_normalize);
        axes::turn(axis.unwrap_or(DVec3::Y), moment.turn)
    }

    /// Looking against `back`. Straight up or down, the page lies as in a bottom or top view.
    fn aim(&self, moment: &Moment, back: DVec3) -> Result<DMat3, Diagnostic> {
        require!(back != DVec3::ZERO, "the camera stands on its target; move " Eye " or " Target);
        let aimed = match moment.up {
            Some(up) => axes::looking(back, up),
            None => axes::looking(back, DVec3::Y).or(axes::looking(back, DVec3::Z * -back.y)),
        };
        aimed.ok_or_else(|| diagnostic!(Invalid: Up " lies along the line of sight, so it cannot point up the page"))
    }

    /// The eye, or the point that a fitted camera backs away from, and the camera's axes.
    fn stand(&self, moment: &Moment) -> Result<(DVec3, DMat3), Diagnostic> {
        let pivot = self.pivot(moment);
        let (origin, mut axes) = match (
            moment.file_camera,
            moment.eye,
            &self.options.camera.viewpoint,
        ) {
            (Some(camera), ..) if moment.target.is_none() => (camera.eye, camera.axes()),
            (Some(camera), ..) => (camera.eye, self.aim(moment, camera.eye - pivot)?),
            (_, Some(eye), _) => (eye, self.aim(moment, eye - pivot)?),
            (.., Viewpoint::Side(side)) => (pivot, axes::from_angles(side.angles())),
            (.., &Viewpoint::Orbit(angles)) => (pivot, axes::from_angles(angles)),
            _ => (pivot, axes::from_angles(THREE_QUARTERS)),
        };
        if moment.up.is_some() {
            axes = self.aim(moment, axes.z_axis)?;
        }
        if moment.turn == 0.0 {
            return Ok((origin, axes));
        }
        let turn = self.turn(moment);
        Ok((pivot + turn * (origin - pivot), turn * axes))
    }

    fn focal_length(&self, frame: Rect) -> f64 {
        let fov = self.options.camera.fov.unwrap_or(DEFAULT_FOV);
        lens::focal_length(fov.to_radians(), frame)
    }

    fn fit(&mut self, frames: &[(Moment, Cloud)]) -> Result<Fit, Diagnostic> {
        let (options, first) = (&self.options.camera, &frames[0].0);
        let poses = self.poses(frames)?;
        let aimed = first.target.is_some() || first.file_camera.is_some();
        if !options.is_parallel() && first.file_camera.is_none_or(|camera| camera.perspective) {
            if options.scale.is_some() {
                return Err(scale_needs_parallel());
            }
            let focal = self.focal_length(self.frame);
            let fit = fit::perspective(&poses, self.frame.size(), focal, aimed);
            if !options.upright {
                return Ok(fit);
            }
            let level = poses[0].axes.transpose() * framing::level(poses[0].axes, first.up)?;
            return Ok(fit::upright(
                &poses,
                self.frame.size(),
                fit,
                level.transpose(),
                aimed,
            ));
        }
        let (mut fit, greatest) = fit::orthographic(&poses, self.frame.size(), aimed);
        if matches!(options.viewpoint, Viewpoint::Eye(_)) {
            fit.eye.z = 0.0;
        }
        let greatest = greatest / PIXELS_PER_METRE;
        let standard = self.options.standard_scale.then(|| standard(greatest));
        let Some(scale) = self.options.scale.or(standard) else {
            return Ok(fit);
        };
        fit.focal = scale * PIXELS_PER_METRE;
        // What a shift gives on one side is of no use on the other.
        let ([right, up], page) = (options.shift.unwrap_or_default(), self.frame.center());
        let lost = kurbo::Size::new(right.abs() * page.x, up.abs() * page.y) * 4.0;
        let room = (self.frame.size() - lost).max(kurbo::Size::new(1.0, 1.0));
        let greatest = match options.shift {
            Some(_) => fit::orthographic(&poses, room, aimed).1 / PIXELS_PER_METRE,
            None => greatest,
        };
        if scale > greatest * (1.0 + EXACT_FIT) {
            self.overflow = (!self.options.crop).then(|| too_large(&fitting(greatest)));
        } else {
            self.frame = with_slack(self.frame, scale / greatest);
        }
        Ok(fit)
    }

    fn roomiest(&self, frames: &[(Moment, Cloud)], pictures: &[Rect]) -> Result<Rect, Diagnostic> {
        let poses = self.poses(frames)?;
        let scale = |picture: &Rect| {
            let greatest = fit::orthographic(&poses, picture.size(), false).1 / PIXELS_PER_METRE;
            match self.options.scale {
                Some(scale) => scale.min(greatest),
                None if self.options.standard_scale => standard(greatest),
                None => greatest,
            }
        };
        let roomiest = pictures.iter().rev().most_by(|it| scale(it));
        Ok(roomiest.copied().unwrap_or(self.frame))
    }

    fn poses<'c>(&self, frames: &'c [(Moment, Cloud)]) -> Result<Vec<Pose<'c>>, Diagnostic> {
        let pose = |(moment, cloud): &'c (Moment, Cloud)| {
            let (origin, axes) = self.stand(moment)?;
            let room = axes.z_axis.y > 0.0 && self.options.scale.is_none();
            let lit_ground = self.light(moment).zip(self.ground()).filter(|_| room);
            Ok(Pose {
                cloud,
                axes,
                origin,
                shadow: lit_ground.map(|(light, height)| GroundShadow {
                    light,
                    height,
                    reach: self.bounds.size(),
                }),
            })
        };
        frames.iter().map(pose).collect()
    }

    fn camera(&self, moment: &Moment) -> Result<Camera, Diagnostic> {
        let (origin, axes) = self.stand(moment)?;
        if let Some(camera) = moment.file_camera {
            return Ok(self.refocused(camera.placed(origin, axes), moment));
        }
        let fit = self.fit.unwrap_or(Fit {
            eye: DVec3::ZERO,
            focal: self.focal_length(self.frame),
            shift: kurbo::Vec2::ZERO,
        });
        let mut camera = Camera::new(origin + axes * fit.eye, axes, fit.focal, self.frame);
        camera.centre += fit.shift;
        if !self.options.camera.is_parallel() {
            camera.perspective = true;
            camera.near = self.near(&camera, moment);
        } else if fit.eye.z != 0.0 {
            camera.eye += camera.back * self.ground_behind(&camera);
        }
        Ok(camera)
    }

    fn near(&self, camera: &Camera, moment: &Moment) -> f64 {
        let distance = camera.eye.distance(self.pivot(moment));
        NEAR * distance.min(self.bounds.size()).max(NEAR * distance)
    }

    /// How far behind an orthographic camera the ground in its frame reaches.
    fn ground_behind(&self, camera: &Camera) -> f64 {
        let Some(ground) = self.ground().filter(|_| camera.back.y > 0.0) else {
            return 0.0;
        };
        let Rect { x0, y0, x1, y1 } = camera.frame;
        let behind = [(x0, y0), (x1, y0), (x0, y1), (x1, y1)]
            .map(|corner| (ground - camera.unproject(corner.into(), 0.0).y) / camera.back.y);
        (behind.into_iter().fold(0.0, f64::max)).min(GROUND_REACH * self.bounds.size())
    }

    /// A camera of the file with the lens that the options ask for.
    fn refocused(&self, mut camera: Camera, moment: &Moment) -> Camera {
        if self.options.camera.fov.is_some() {
            camera.perspective = true;
            camera.focal = self.focal_length(camera.frame);
            if camera.near <= 0.0 {
                camera.near = self.near(&camera, moment);
            }
        } else if self.options.camera.orthographic && camera.perspective {
            // What the camera looks at keeps its size.
            camera.perspective = false;
            camera.focal /= camera.depth(self.pivot(moment)).abs().max(camera.near);
        }
        if let Some(fit) = self.fit {
            (camera.focal, camera.frame) = (fit.focal, self.frame);
        }
        camera
    }
}
