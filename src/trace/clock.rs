//! Times the stages, and counts what each one made.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::tracing::{Area, Segment, StageReport};
use crate::base::order::sort_by_key;
use crate::base::stroke::Stroke;
use crate::visibility::{Line, Stretch};

/// Is told the name of each stage as it starts.
pub(crate) type OnStage<'a> = &'a (dyn Fn(&str) + Sync);

/// What a stage makes.
pub(super) trait Counted {
    fn count(&self) -> usize {
        1
    }
}

impl Counted for () {}
impl Counted for Line {}
impl Counted for Stretch<'_> {}
impl Counted for Segment {}
impl Counted for Stroke {}
impl Counted for Area {}

impl<T: Counted> Counted for Vec<T> {
    fn count(&self) -> usize {
        self.iter().map(T::count).sum()
    }
}

impl<T: Counted, E> Counted for Result<T, E> {
    fn count(&self) -> usize {
        self.as_ref().map_or(0, T::count)
    }
}

pub(super) struct Clock<'a> {
    on_stage: OnStage<'a>,
    reports: Mutex<Vec<StageReport>>,
}

impl<'a> Clock<'a> {
    pub fn new(on_stage: OnStage<'a>) -> Self {
        Self {
            on_stage,
            reports: Mutex::default(),
        }
    }

    pub fn run<T: Counted>(
        &self,
        name: &'static str,
        unit: &'static str,
        stage: impl FnOnce() -> T,
    ) -> T {
        (self.on_stage)(name);
        let start = Instant::now();
        let made = stage();
        let mut reports = self.reports.lock().unwrap_or_else(PoisonError::into_inner);
        reports.push(StageReport::since(start, name, made.count(), unit));
        made
    }

    /// In order, with the stages that run beside the others last.
    pub fn reports(&self) -> Vec<StageReport> {
        let mut reports = self.reports.lock().unwrap_or_else(PoisonError::into_inner);
        sort_by_key(&mut reports, |it| {
            ["images", "fold", "texture", "tone", "highlight", "weight"]
                .iter()
                .position(|&name| name == it.name)
        });
        std::mem::take(&mut reports)
    }
}
