//! The lines that close: silhouettes, and the outline of the light. They are the rings of shapes.

use super::selection::{Ink, LayerChoice};
use crate::base::geom::tolerance::LEAST_AREA;
use crate::base::layer::Layer;
use crate::base::parallel;
use crate::trace::boundary::{Ring, Step, area, is_speck, less_cracks, shapes};
use crate::trace::brief::Seams;
use crate::trace::tracing::Segment;
use crate::visibility::{Batches, Beside, Stretch};

/// The number of a shape, a step round it, and what becomes of that.
type Inked<'s> = (u32, Step<'s>, Ink);

impl LayerChoice<'_> {
    /// The rings round each silhouette group.
    pub(super) fn silhouettes<'s>(&self, seen: &'s Batches<Stretch<'s>>) -> Vec<Segment> {
        let order = |stretch: &Stretch| {
            let is_own = self.can_be_silhouette(stretch);
            is_own.then(|| precedence(self.silhouette(stretch)))
        };
        let steps = |(own, rings): (u32, Vec<Ring<'s>>)| {
            let mut steps = Vec::new();
            for ring in rings.iter().filter(|ring| area(ring).abs() > LEAST_AREA) {
                let mut inks = Vec::with_capacity(ring.len());
                for arc in ring.chunk_by(|a, b| self.beyond(a) == self.beyond(b)) {
                    let is_drawn = !self.is_mostly_fitted(arc);
                    let ink = |step: &Step| self.silhouette(step.along.filter(|_| is_drawn)?.0);
                    inks.extend(arc.iter().map(ink));
                }
                // The line between two groups is in the rings of both.
                steps.extend(inked(own, ring, inks).filter(|it| self.beyond(&it.1) < Some(own)));
            }
            steps
        };
        let groups = shapes(self.observer.camera, seen, |it| self.group(it), order);
        self.lay(parallel::flat_map(groups, steps))
    }

    /// The rings round the lit area.
    pub(super) fn enclosed<'s>(&self, seen: &'s Batches<Stretch<'s>>) -> Vec<Segment> {
        let order = |it: &Stretch| Some(precedence(self.edge_of_light(it)));
        let lit = shapes(self.observer.camera, seen, |it| it.lit.then_some(()), order);
        let tells =
            |ring: &&Ring| self.brief.exact || !is_speck(ring, area(ring) > 0.0, self.brief.unit);
        let rings = lit.iter().flat_map(|(_, rings)| rings).filter(tells);
        let ink = |step: &Step| self.edge_of_light(step.along?.0);
        let steps = rings.flat_map(|ring| inked(0, ring, ring.iter().map(ink).collect()));
        self.lay(steps.collect())
    }

    fn lay(&self, mut steps: Vec<Inked>) -> Vec<Segment> {
        if self.brief.seams != Seams::All {
            steps = less_cracks(steps, self.observer.camera.frame, self.brief.unit);
        }
        let (mut segments, mut last) = (Vec::new(), None);
        for (_, step, ink) in steps {
            let line = step.along.map(|it| std::ptr::from_ref(it.0.line));
            let on_one_line = std::mem::replace(&mut last, line) == line && line.is_some();
            ink.add(step.ends, step.depths, on_one_line, &mut segments);
        }
        segments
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

    fn can_be_silhouette(&self, stretch: &Stretch) -> bool {
        !stretch.line.kinds.has(Layer::Shadow) && !self.observer.world.is_faceless(stretch.line)
    }

    pub(super) fn parts_groups(&self, stretch: &Stretch) -> bool {
        let [left, right] = &stretch.beside.0;
        self.has_silhouettes()
            && self.group(left) != self.group(right)
            && self.can_be_silhouette(stretch)
    }

    fn group(&self, beside: &Beside) -> Option<u32> {
        let object = self.observer.world.object(beside.face)?;
        Some(self.brief.groups[object as usize])
    }
}

/// As where segments coincide, and what is never inked comes last.
fn precedence(ink: Option<Ink>) -> (bool, Option<Ink>) {
    (ink.is_none(), ink)
}

/// The steps of a ring that have an ink. A bridge takes that of a step beside it.
fn inked<'s>(
    shape: u32,
    ring: &Ring<'s>,
    inks: Vec<Option<Ink>>,
) -> impl Iterator<Item = Inked<'s>> {
    ring.iter().enumerate().filter_map(move |(k, &step)| {
        let beside = || inks[(k + inks.len() - 1) % inks.len()].or(inks[(k + 1) % inks.len()]);
        Some((shape, step, step.along.map_or_else(beside, |_| inks[k])?))
    })
}
