//! Draws the frames of an animation, a turntable or a flight.

use std::ops::RangeInclusive;

use super::options::Options;
use super::plan::Plan;
use super::steps::Pipeline;
use super::timeline::{Motion, Source, Timeline};
use crate::base::diagnostic::{Diagnostic, require};
use crate::draw::marks::Drawing;
use crate::import::{Model, Pose};
use crate::reshape::Selection;

/// Frames, numbered from 1, that share one framing. Each is the same whichever others are drawn.
pub struct Sequence<'a>(Pipeline<'a>);

impl<'a> Sequence<'a> {
    /// Finds the framing that suits every frame.
    ///
    /// # Errors
    ///
    /// If the model cannot be posed, lacks something that the other arguments ask for, or is too large
    /// for the page at its scale.
    pub fn new(
        model: &'a Model,
        pose: &'a Pose,
        selection: &'a Selection,
        options: &Options,
        motion: &Motion,
    ) -> Result<Self, Diagnostic> {
        motion.check()?;
        let plan = Plan::resolve(options)?;
        require!(plan.sheet.views.is_empty(), Views " makes one sheet, and not a sequence");
        let source = Source {
            model,
            pose,
            selection,
        };
        let timeline = Timeline::sequence(source, motion, &plan)?;
        Pipeline::new(plan, timeline).map(Self)
    }

    /// The numbers of all its frames.
    pub fn frames(&self) -> RangeInclusive<u32> {
        1..=self.0.timeline.frames
    }

    /// Draws those of these frames that it has, one at a time, each with its number.
    pub fn draw(
        &self,
        frames: RangeInclusive<u32>,
    ) -> impl Iterator<Item = (u32, Result<Drawing, Diagnostic>)> {
        let frames = *frames.start().max(&1)..=*frames.end().min(self.frames().end());
        frames.map(|frame| (frame, self.0.draw(frame - 1, &|_| {})))
    }
}
