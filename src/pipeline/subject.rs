//! A scene with what its drawings share, and that scene reshaped for them.

use std::borrow::Cow;
use std::sync::Arc;

use crate::reshape::{Finish, Treatment, Zooms};
use crate::scene::{Latest, Scene};
use crate::trace::Store;

pub(super) struct Subject {
    pub scene: Scene,
    pub store: Store,
    /// `None` where that changes nothing.
    treated: Latest<(Zooms, Finish), Option<Arc<Self>>>,
}

impl Subject {
    pub fn new(scene: Scene) -> Arc<Self> {
        Arc::new(Self {
            scene,
            store: Store::default(),
            treated: Latest::new(),
        })
    }

    /// Cut out and rounded, if that changes it.
    pub fn treated(&self, treatment: &Treatment) -> Option<Arc<Self>> {
        match treatment.apply(&self.scene) {
            Cow::Owned(scene) => Some(Self::new(scene)),
            Cow::Borrowed(_) => None,
        }
    }

    /// The same, for these zooms. It is kept for the next drawing.
    pub fn treated_for(&self, zooms: &Zooms, finish: Finish) -> Option<Arc<Self>> {
        let treat = |_: &_| self.treated(&Treatment::new(&self.scene, zooms.clone(), finish));
        Option::clone(&self.treated.get((zooms.clone(), finish), treat))
    }
}

/// What the shots of one frame are traced in.
pub(super) struct Reshaped {
    pub whole: Arc<Subject>,
    /// By each section.
    pub cuts: Vec<Arc<Subject>>,
}

impl Reshaped {
    /// What that section leaves, if there is one.
    pub fn subject(&self, cut: Option<usize>) -> &Subject {
        cut.and_then(|it| self.cuts.get(it)).unwrap_or(&self.whole)
    }
}
