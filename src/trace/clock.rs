//! Times the stages, and counts what each one made.

use std::time::Instant;

use crate::trace::StageReport;

pub(super) struct Clock<'a> {
    pub on_stage: &'a (dyn Fn(&str) + Sync),
    pub reports: Vec<StageReport>,
}

impl Clock<'_> {
    pub fn run<T>(
        &mut self,
        name: &'static str,
        unit: &'static str,
        count: impl Fn(&T) -> usize,
        stage: impl FnOnce() -> T,
    ) -> T {
        (self.on_stage)(name);
        let start = Instant::now();
        let made = stage();
        self.reports.push(StageReport {
            name,
            time: start.elapsed(),
            count: count(&made),
            unit,
        });
        made
    }

    /// A stage that makes a list.
    pub fn list<T>(
        &mut self,
        name: &'static str,
        unit: &'static str,
        stage: impl FnOnce() -> Vec<T>,
    ) -> Vec<T> {
        self.run(name, unit, Vec::len, stage)
    }

    /// A stage that makes a list in batches.
    pub fn batches<T>(
        &mut self,
        name: &'static str,
        unit: &'static str,
        stage: impl FnOnce() -> Vec<Vec<T>>,
    ) -> Vec<Vec<T>> {
        self.run(name, unit, |batches| total(batches), stage)
    }
}

pub(super) fn total<T>(batches: &[Vec<T>]) -> usize {
    batches.iter().map(Vec::len).sum()
}
