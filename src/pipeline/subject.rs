//! A scene with what its drawings share, and that scene reshaped for them.

use std::borrow::Cow;
use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::reshape::{Assembly, Finish, PartRule, Treatment, Zooms};
use crate::scene::{Latest, Scene};
use crate::trace::Store;

/// How the parts are numbered and moved, and the scene that this gives.
type Arranged = Option<(Arc<Assembly>, Arc<Subject>)>;

pub(super) struct Subject {
    pub scene: Scene,
    pub store: Store,
    /// `None` where that changes nothing.
    treated: Latest<(Zooms, Finish), Option<Arc<Self>>>,
    arranged: Latest<(Vec<PartRule>, f64, bool), Result<Arranged, Diagnostic>>,
}

impl Subject {
    pub fn new(scene: Scene) -> Arc<Self> {
        Arc::new(Self {
            scene,
            store: Store::default(),
            treated: Latest::new(),
            arranged: Latest::new(),
        })
    }

    /// Exploded by this factor and listed, if either is asked for. It is kept for the next drawing.
    pub fn arranged(
        &self,
        rules: &[PartRule],
        factor: f64,
        is_listed: bool,
    ) -> Result<Arranged, Diagnostic> {
        let arrange = |_: &_| {
            let assembly = Assembly::new(&self.scene, rules, factor, is_listed)?.map(Arc::new);
            Ok(assembly.map(|it| (it.clone(), Self::new(it.apply(&self.scene)))))
        };
        Result::clone(
            &self
                .arranged
                .get((rules.to_vec(), factor, is_listed), arrange),
        )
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::{ImportOptions, Model, Pose};

    #[test]
    fn an_arranged_scene_is_kept_until_its_options_change() {
        let model = Model::open("fixtures/bearing.glb", &ImportOptions::default()).unwrap();
        let subject = Subject::new(model.scene(&Pose::default()).unwrap());
        let [first, again, exploded] =
            [0.0, 0.0, 1.0].map(|it| subject.arranged(&[], it, true).unwrap().unwrap().1);
        assert!(Arc::ptr_eq(&first, &again) && !exploded.scene.trails.is_empty());
    }
}
