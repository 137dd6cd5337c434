//! The scene in each frame, and how far the camera has come. A still has one frame.

use std::sync::Arc;
use std::time::Instant;

use super::plan::Plan;
use super::subject::Subject;
use crate::base::diagnostic::{Diagnostic, diagnostic, require};
use crate::base::layer::Layer;
use crate::import::{Model, Pose};
use crate::pipeline::rig::Progress;
use crate::reshape::{Assembly, Selection};
use crate::scene::Scene;
use crate::trace::StageReport;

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
    /// Finds the faults that no model could mend. [`Sequence::new`](crate::Sequence::new) checks them too.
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

/// Its frames are counted from 0.
pub(super) struct Timeline<'a> {
    pub frames: u32,
    pub motion: Motion,
    pub first: Arc<Subject>,
    /// The first, before any explosion.
    pub assembled: Arc<Subject>,
    /// Objects move, and not just cameras and lights.
    pub moves: bool,
    /// For a sequence.
    pub source: Option<Source<'a>>,
    assembly: Option<Arc<Assembly>>,
    /// What the explosion of a still cost.
    pub report: Option<StageReport>,
}

#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub model: &'a Model,
    pub pose: &'a Pose,
    pub selection: &'a Selection,
}

impl Source<'_> {
    fn scene(&self, motion: &Motion, index: u32) -> Result<Scene, Diagnostic> {
        let mut pose = self.pose.clone();
        if motion.animate {
            pose.time = Some(pose.time.unwrap_or(0.0) + f64::from(index) / motion.fps);
        }
        // An animation may hide for a while what a pattern matched at the start.
        let mut selection = self.selection.clone();
        selection.lenient |= index > 0;
        selection.apply(self.model.scene(&pose)?)
    }
}

impl<'a> Timeline<'a> {
    pub fn still(assembled: Arc<Subject>, plan: &Plan) -> Result<Self, Diagnostic> {
        let (start, rules) = (Instant::now(), &plan.style.rules.parts);
        let arranged = assembled.arranged(rules, plan.explode, plan.layers.has(Layer::Balloon))?;
        let (assembly, first) = arranged.unzip();
        let exploded = first.as_ref().filter(|_| plan.explode > 0.0);
        Ok(Self {
            frames: 1,
            motion: Motion::default(),
            report: exploded
                .map(|it| StageReport::since(start, "explode", it.scene.trails.len(), "moves")),
            first: first.unwrap_or_else(|| assembled.clone()),
            assembled,
            moves: false,
            source: None,
            assembly,
        })
    }

    pub fn sequence(source: Source<'a>, motion: &Motion, plan: &Plan) -> Result<Self, Diagnostic> {
        let Source { model, pose, .. } = source;
        let frames = motion.frames(duration(model, pose, motion)?);
        Ok(Self {
            frames: frames.map_err(|why| diagnostic!(Limit: "{why}"))?,
            motion: motion.clone(),
            moves: motion.animate && model.moves_geometry(pose).unwrap_or(true),
            source: Some(source),
            report: None,
            ..Self::still(Subject::new(source.scene(motion, 0)?), plan)?
        })
    }

    /// The frames that stand for all.
    pub fn surveyed(&self) -> impl Iterator<Item = u32> {
        let samples = self.frames.min(SURVEYED);
        (0..samples).map(move |sample| sample * (self.frames - 1) / (samples - 1).max(1))
    }

    /// `first` itself, where the frame has no scene of its own.
    pub fn scene(&self, index: u32) -> Result<Arc<Subject>, Diagnostic> {
        let Some(source) = self.source.filter(|_| index > 0 && self.motion.animate) else {
            return Ok(self.first.clone());
        };
        let scene = source.scene(&self.motion, index)?;
        let changed = self.assembly.as_ref().map(|it| it.apply(&scene));
        Ok(Subject::new(changed.unwrap_or(scene)))
    }

    /// A turntable stops one step short of its start, so that it loops. A flight arrives.
    pub fn progress(&self, index: u32) -> Progress {
        let (index, frames) = (f64::from(index), f64::from(self.frames));
        Progress {
            turn: (self.motion.turntable).map_or(0.0, |_| 360.0 * index / frames),
            flight: index / (frames - 1.0).max(1.0),
        }
    }
}
