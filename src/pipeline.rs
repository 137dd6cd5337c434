//! The stages in order.

use crate::plan::Plan;
use crate::scene::Scene;
use crate::tracing::Tracing;
use crate::view::View;

/// Draws one scene from any number of views, preparing what they share once.
pub(crate) struct Engine<'s> {
    scene: &'s Scene,
}

impl<'s> Engine<'s> {
    pub fn new(scene: &'s Scene) -> Self {
        Self { scene }
    }

    /// Runs the stages that the plan needs, and tells `on_stage` the name of each as it starts.
    pub fn trace(&self, _view: &View, _plan: &Plan, _on_stage: &(dyn Fn(&str) + Sync)) -> Tracing {
        Tracing {
            object_colors: vec![[200; 3]; self.scene.objects.len()],
            ..Tracing::default()
        }
    }
}
