//! Draws the frames of an animation, a turntable or a flight.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::base::diagnostic::{Diagnostic, diagnostic, require};
use crate::draw::marks::Drawing;
use crate::import::{Model, Pose};
use crate::pipeline::options::Options;
use crate::pipeline::render::{PreparedScene, Renderer, to_frame};
use crate::pipeline::rig::Progress;
use crate::pipeline::setup::Setup;
use crate::reshape::{Explosion, Section, Selection, Treatment, Zooms};
use crate::scene::Scene;

/// In seconds, where no animation gives one.
const DEFAULT_DURATION: f64 = 2.0;
/// Over eleven hours at 24 frames a second.
const MAX_FRAMES: u32 = 1_000_000;
/// The framing is fitted to at most this many frames, evenly spread, so that drawing a part of a
/// long sequence does not cost as much as the whole.
const SURVEYED: u32 = 120;

/// What changes from frame to frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Motion {
    /// Plays the pose's animation, from the pose's time.
    pub animate: bool,
    /// Takes the camera once round the model, in this many frames.
    pub turntable: Option<u32>,
    /// Takes the camera to this camera of the file, by name or number.
    pub fly_to: Option<String>,
    /// Frames a second; 24 by default.
    pub fps: f64,
    /// In seconds; by default what is left of the animation, else 2. A turntable has its own length.
    pub duration: Option<f64>,
}

impl Default for Motion {
    fn default() -> Self {
        Self {
            animate: false,
            turntable: None,
            fly_to: None,
            fps: 24.0,
            duration: None,
        }
    }
}

impl Motion {
    /// Finds the faults that no model could mend. [`Sequence::new`] checks them too.
    ///
    /// # Errors
    ///
    /// If a number is out of range.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let positive = |x: f64| x > 0.0 && x.is_finite();
        require!(positive(self.fps), Fps " must be above 0");
        require!(self.duration.is_none_or(positive), Duration " must be above 0 seconds");
        require!(self.turntable != Some(0), Turntable " needs at least 1 frame");
        let asked = self.frames(self.duration.unwrap_or(0.0));
        asked.map(drop).map_err(|why| diagnostic!(Invalid: "{why}"))
    }

    fn frames(&self, seconds: f64) -> Result<u32, String> {
        // A flight needs a frame for each of its ends.
        let fewest = if self.fly_to.is_some() { 2.0 } else { 1.0 };
        let timed = (seconds * self.fps).round().max(fewest);
        let count = self.turntable.map_or(timed, f64::from);
        if count > f64::from(MAX_FRAMES) {
            return Err(format!(
                "a sequence has at most {MAX_FRAMES} frames, and this one has more"
            ));
        }
        Ok(count as u32)
    }
}

/// Frames, numbered from 1, that share one framing. Each is the same whichever others are drawn.
pub struct Sequence<'a> {
    timeline: Timeline<'a>,
    setup: Setup<'a>,
    first: Scene,
    treatment: Treatment,
    section: Option<Section>,
}

impl<'a> Sequence<'a> {
    /// Finds the framing that suits every frame.
    ///
    /// # Errors
    ///
    /// If the model cannot be posed, or lacks something that the other arguments ask for.
    pub fn new(
        model: &'a Model,
        pose: &'a Pose,
        selection: &'a Selection,
        options: &'a Options,
        motion: &'a Motion,
    ) -> Result<Self, Diagnostic> {
        motion.check()?;
        options.check()?;
        require!(options.sheet.views.is_empty(), Views " makes one sheet, and not a sequence");
        let frames = motion.frames(duration(model, pose, motion)?);
        let frames = frames.map_err(|why| diagnostic!(Limit: "{why}"))?;
        let mut timeline = Timeline {
            model,
            pose,
            selection,
            motion,
            frames,
            explosion: None,
        };
        let assembled = timeline.scene(0)?;
        timeline.explosion = Explosion::new(&assembled, options.explode);
        let first = timeline.exploded(assembled.clone());
        let (circles, fly_to) = (motion.turntable.is_some(), motion.fly_to.as_deref());
        let frame = |shown: &dyn Fn(&Scene) -> Option<Scene>| {
            let (page, mut survey) = Setup::begin(&first, options, circles, fly_to)?;
            let start = shown(&first);
            for index in timeline.surveyed() {
                let scene = match timeline.scene_or(start.as_ref().unwrap_or(&first), index)? {
                    Cow::Owned(scene) => Cow::Owned(shown(&scene).unwrap_or(scene)),
                    start => start,
                };
                if !survey.add(&scene, timeline.progress(index))? {
                    break;
                }
            }
            Setup::new(&first, options, page, survey)
        };
        let mut setup = frame(&|_| None)?;
        let view = setup.rig.view(&first, timeline.progress(0)).ok();
        let is_behind = |plane: &_| view.as_ref().is_some_and(|it| it.camera.is_behind(plane));
        let section = Section::new(&options.section, &first, &assembled, is_behind)?;
        if (section.is_some() || options.is_sized()) && setup.rig.is_fitted() {
            setup = frame(&|scene| to_frame(scene, options, section.as_ref()))?;
        }
        Ok(Self {
            section,
            treatment: timeline.treatment(&first, &setup, options.exact)?,
            timeline,
            setup,
            first,
        })
    }

    /// The numbers of all its frames.
    pub fn frames(&self) -> RangeInclusive<u32> {
        1..=self.timeline.frames
    }

    /// Draws those of these frames that it has, one at a time, each with its number.
    pub fn draw(
        &self,
        frames: RangeInclusive<u32>,
    ) -> impl Iterator<Item = (u32, Result<Drawing, Diagnostic>)> {
        let Timeline {
            model,
            pose,
            motion,
            ..
        } = self.timeline;
        let moves = motion.animate && model.moves_geometry(pose).unwrap_or(true);
        let section = self.section.as_ref();
        let still = (!moves).then(|| PreparedScene::new(self.reshape(&self.first).into_owned()));
        let draw = move |index| {
            let scene = self.timeline.scene_or(&self.first, index)?;
            let view = self.setup.rig.view(&scene, self.timeline.progress(index))?;
            match &still {
                Some(prepared) => prepared.renderer().draw(&self.setup, &view, section),
                None => Renderer::new(&self.reshape(&scene)).draw(&self.setup, &view, section),
            }
        };
        let frames = *frames.start().max(&1)..=*frames.end().min(&self.timeline.frames);
        frames.map(move |frame| (frame, draw(frame - 1)))
    }

    fn reshape<'s>(&self, scene: &'s Scene) -> Cow<'s, Scene> {
        let treated = self.treatment.apply(scene);
        let cut = self.section.as_ref().map(|it| it.apply(&treated));
        cut.map_or(treated, Cow::Owned)
    }
}

fn duration(model: &Model, pose: &Pose, motion: &Motion) -> Result<f64, Diagnostic> {
    let mut left = DEFAULT_DURATION;
    if motion.animate {
        let Some(length) = model.duration(pose)? else {
            return Err(diagnostic!(Unsuited:
                "the file has no animation to play; " Turntable " N moves the camera instead"
            ));
        };
        left = length - pose.time.unwrap_or(0.0);
        if left < 0.0 && motion.duration.is_none() && motion.turntable.is_none() {
            return Err(
                diagnostic!(Unsuited: Time " is past the end of the animation, at {length:.3} s"),
            );
        }
    }
    Ok(motion.duration.unwrap_or(left))
}

/// The scene and the camera's progress in each frame, counted from 0.
struct Timeline<'a> {
    model: &'a Model,
    pose: &'a Pose,
    selection: &'a Selection,
    motion: &'a Motion,
    frames: u32,
    explosion: Option<Explosion>,
}

impl Timeline<'_> {
    fn surveyed(&self) -> impl Iterator<Item = u32> {
        let samples = self.frames.min(SURVEYED);
        (0..samples).map(move |sample| sample * (self.frames - 1) / (samples - 1).max(1))
    }

    /// Refines each mesh for the largest that it gets, so that no outline pops between frames.
    fn treatment(
        &self,
        first: &Scene,
        setup: &Setup,
        exact: bool,
    ) -> Result<Treatment, Diagnostic> {
        let (mut zooms, needed) = (Zooms::default(), Treatment::needs_zooms(first, exact));
        for index in self.surveyed().filter(|_| needed) {
            let scene = self.scene_or(first, index)?;
            // A frame with no view fails when it is drawn, and the others need not.
            if let Ok(view) = setup.rig.view(&scene, self.progress(index)) {
                view.camera.measure(&scene, &mut zooms);
            }
        }
        Ok(Treatment::new(first, zooms, exact))
    }

    fn scene(&self, index: u32) -> Result<Scene, Diagnostic> {
        let mut pose = self.pose.clone();
        if self.motion.animate {
            pose.time = Some(pose.time.unwrap_or(0.0) + f64::from(index) / self.motion.fps);
        }
        // An animation may hide for a while what a pattern matched at the start.
        let mut selection = self.selection.clone();
        selection.lenient |= index > 0;
        Ok(self.exploded(selection.apply(self.model.scene(&pose)?)?))
    }

    fn exploded(&self, scene: Scene) -> Scene {
        (self.explosion.as_ref())
            .map(|it| it.apply(&scene))
            .unwrap_or(scene)
    }

    fn scene_or<'s>(&self, first: &'s Scene, index: u32) -> Result<Cow<'s, Scene>, Diagnostic> {
        if index == 0 || !self.motion.animate {
            return Ok(Cow::Borrowed(first));
        }
        self.scene(index).map(Cow::Owned)
    }

    /// A turntable stops one step short of its start, so that it loops. A flight arrives.
    fn progress(&self, index: u32) -> Progress {
        let (index, frames) = (f64::from(index), f64::from(self.frames));
        Progress {
            turn: self
                .motion
                .turntable
                .map_or(0.0, |_| 360.0 * index / frames),
            flight: index / (frames - 1.0).max(1.0),
        }
    }
}
