//! The lines that close: silhouettes, and the outline of the light. They are the rings of shapes.

use rayon::prelude::*;

use super::selection::{Ink, LayerChoice};
use crate::layer::Layer;
use crate::trace::boundary::{Ring, Step, area, is_speck};
use crate::trace::tracing::Segment;
use crate::visibility::{Batches, Beside, Stretch};

impl LayerChoice<'_> {
    /// The rings round each silhouette group.
    pub(super) fn silhouettes<'s>(&self, seen: &'s Batches<Stretch<'s>>) -> Batches<Segment> {
        let order = |stretch: &Stretch| {
            let is_own = self.can_be_silhouette(stretch);
            is_own.then(|| precedence(self.silhouette(stretch)))
        };
        let groups = self.shapes().rings(seen, |it| self.group(it), order);
        let segments = |(own, rings): &(u32, Vec<Ring>)| {
            let (mut segments, mut inks) = (Vec::new(), Vec::new());
            for ring in rings {
                inks.clear();
                for arc in ring.chunk_by(|a, b| self.beyond(a) == self.beyond(b)) {
                    let is_seam = self.is_mostly_fitted(arc);
                    let ink = |stretch| match is_seam {
                        true => self.ink(stretch, stretch.line.kinds),
                        false => self.silhouette(stretch),
                    };
                    inks.extend(arc.iter().map(|step| ink(step.along?.0)));
                }
                // The line between two groups is in the rings of both.
                let is_ours = |step: &Step| self.beyond(step) < Some(*own);
                self.lay(ring, &inks, is_ours, &mut segments);
            }
            segments
        };
        groups.par_iter().map(segments).collect()
    }

    /// The rings round the lit area.
    pub(super) fn enclosed<'s>(&self, seen: &'s Batches<Stretch<'s>>) -> Batches<Segment> {
        let (lit, order) = (
            |it: &Beside| it.lit.then_some(()),
            |it: &Stretch| Some(precedence(self.edge_of_light(it))),
        );
        let rings = self.shapes().rings(seen, lit, order);
        let segments = |ring: &Ring| {
            let mut segments = Vec::new();
            if self.plan.exact || !is_speck(ring, area(ring) > 0.0, self.plan.unit) {
                let inks = ring.iter().map(|step| self.edge_of_light(step.along?.0));
                self.lay(ring, &inks.collect::<Vec<_>>(), |_| true, &mut segments);
            }
            segments
        };
        let rings = rings.par_iter().flat_map(|(_, rings)| rings);
        rings.map(segments).collect()
    }

    /// The group on the far side of a step.
    fn beyond(&self, step: &Step) -> Option<u32> {
        let (stretch, side) = step.along?;
        self.group(&stretch.beside[!side])
    }

    /// Where two objects lie against each other, only their facets cross. That holds for all of the
    /// line between them or for none, so that it has no gap.
    fn is_mostly_fitted(&self, arc: &[Step]) -> bool {
        let vote = |step: &Step| {
            let length = step.ends[0].distance(step.ends[1]);
            let is_fitted = step.along.is_some_and(|(stretch, _)| {
                let [a, b] = stretch.line.faces;
                stretch.line.kinds.is_empty() && a.body != b.body
            });
            if is_fitted { length } else { -length }
        };
        self.beyond(&arc[0]).is_some() && arc.iter().map(vote).sum::<f64>() > 0.0
    }

    /// Adds the steps that are `wanted`, each in its ink. A bridge takes that of a step beside it.
    fn lay(
        &self,
        ring: &Ring,
        inks: &[Option<Ink>],
        wanted: impl Fn(&Step) -> bool,
        segments: &mut Vec<Segment>,
    ) {
        let (count, mut last) = (ring.len(), None);
        for (k, step) in ring.iter().enumerate() {
            let beside = || inks[(k + count - 1) % count].or(inks[(k + 1) % count]);
            let ink = step.along.map_or_else(beside, |_| inks[k]);
            let Some(ink) = ink.filter(|_| wanted(step)) else {
                continue;
            };
            let line = step.along.map(|it| std::ptr::from_ref(it.0.line));
            let on_one_line = std::mem::replace(&mut last, line) == line && line.is_some();
            ink.add(step.ends, step.depths, on_one_line, segments);
        }
    }

    fn can_be_silhouette(&self, stretch: &Stretch) -> bool {
        !stretch.line.kinds.has(Layer::Shadow) && !self.world.is_faceless(stretch.line)
    }

    /// Whether the rings of the groups take care of a stretch.
    pub(super) fn parts_groups(&self, stretch: &Stretch) -> bool {
        let [left, right] = &stretch.beside.0;
        self.has_silhouettes()
            && self.group(left) != self.group(right)
            && self.can_be_silhouette(stretch)
    }

    fn group(&self, beside: &Beside) -> Option<u32> {
        let object = self.world.object(beside.face)?;
        Some(self.plan.groups[object as usize])
    }
}

/// As where segments coincide, and what is never inked comes last.
fn precedence(ink: Option<Ink>) -> (bool, Option<Ink>) {
    (ink.is_none(), ink)
}
