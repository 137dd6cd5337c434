//! From the stretches that bound a shape to its rings. Areas and outlines are both made of these,
//! so a fill stops where the line round it runs.
//!
//! Each step has the shape on its left. Within a tolerance, two slices can disagree on where their
//! lines cross. So a junction that more steps enter than leave is joined to the nearest one where
//! the reverse holds: a ring always closes, and a gap floods nothing.

use kurbo::Rect;
use rayon::prelude::*;

use crate::geom::tolerance::{HAIRLINE, ONE_RIM, SAME_BOUNDARY, WIDEST_ANGLE};
use crate::geom::{Junctions, Likeness, Point, Run, Span, polyline, uncovered};
use crate::layer::{Layer, Layers};
use crate::trace::plan::{Plan, Seams};
use crate::view::Camera;
use crate::visibility::{Batches, Beside, Contact, LineSide, Stretch};

const NONE: u32 = u32::MAX;

/// The kinds of line at which a surface can end or pass behind another.
pub(super) const ENDS_SURFACE: Layers =
    Layers::of(&[Layer::Contour, Layer::Border, Layer::Intersection]);

/// A straight piece of a ring.
#[derive(Clone, Copy)]
pub(super) struct Step<'s> {
    pub ends: [Point; 2],
    pub depths: [f32; 2],
    /// The stretch that it runs along, and the shape's side of that. A bridge has none.
    pub along: Option<(&'s Stretch<'s>, LineSide)>,
}

pub(super) type Ring<'s> = Vec<Step<'s>>;

impl Step<'_> {
    fn part(&self, span: Span) -> Self {
        let ([a, b], [near, far]) = (self.ends, self.depths);
        Self {
            ends: [span.from, span.to].map(|t| a.lerp(b, t)),
            depths: [span.from, span.to].map(|t| near + (far - near) * t as f32),
            ..*self
        }
    }

    fn is_crack(&self) -> bool {
        self.along.is_some_and(|(stretch, _)| is_crack(stretch))
    }
}

/// Nothing lies behind an edge that has a face on either side, unless they fail to meet.
fn is_crack(stretch: &Stretch) -> bool {
    let is_behind = |beside: &Beside| {
        let depth = beside.depths[0] + beside.depths[1];
        beside.contact == Contact::Apart && (!beside.face.is_some() || depth < 0.0)
    };
    !stretch.line.kinds.meets(ENDS_SURFACE)
        && stretch.line.faces[0].is_some()
        && stretch.beside.0.iter().any(is_behind)
}

/// How the shapes of one view are found.
#[derive(Clone, Copy)]
pub(super) struct Shapes<'a> {
    pub camera: &'a Camera,
    /// The page's unit, if what shows through a hairline crack is to be no shape.
    pub mends: Option<f64>,
}

impl<'a> Shapes<'a> {
    pub fn new(camera: &'a Camera, plan: &Plan) -> Self {
        let mends = (plan.seams != Seams::All).then_some(plan.unit);
        Self { camera, mends }
    }

    /// For each label, in order, the rings round the part of the page where it is seen. Of
    /// stretches that coincide, the first by `order` counts; one that has none never does.
    pub fn rings<'s, L: Copy + Ord + Send + Sync, K: Ord + Send>(
        &self,
        stretches: &'s Batches<Stretch<'s>>,
        label: impl Fn(&Beside) -> Option<L> + Sync,
        order: impl Fn(&Stretch) -> Option<K> + Sync,
    ) -> Vec<(L, Vec<Ring<'s>>)> {
        let steps_of = |stretches: &'s Vec<Stretch<'s>>| {
            let mut steps = Vec::new();
            for stretch in stretches {
                let labels = stretch.beside.0.each_ref().map(&label);
                if labels[0] == labels[1] {
                    continue;
                }
                let mut ends = stretch.ends.map(|end| self.camera.project(end));
                let mut depths = stretch.ends.map(|end| self.camera.depth(end) as f32);
                for (side, label) in LineSide::BOTH.into_iter().zip(labels) {
                    let along = Some((stretch, side));
                    let step = Step {
                        ends,
                        depths,
                        along,
                    };
                    let key = || Some((label?, step.is_crack(), order(stretch)?));
                    steps.extend(key().map(|key| (key, step)));
                    ends.reverse();
                    depths.reverse();
                }
            }
            steps
        };
        let mut steps: Vec<_> = stretches.par_iter().flat_map_iter(steps_of).collect();
        steps.par_sort_by(|a, b| a.0.cmp(&b.0));
        let (mut labels, mut keyed) = (Vec::new(), Vec::with_capacity(steps.len()));
        for ((label, ..), step) in steps {
            if labels.last() != Some(&label) {
                labels.push(label);
            }
            keyed.push((step, labels.len() as u32 - 1));
        }
        let frame = self.camera.frame;
        let mut steps = less_repeats(&[], &keyed, frame, (SAME_BOUNDARY, WIDEST_ANGLE));
        if let Some(unit) = self.mends {
            steps = less_cracks(steps, frame, unit);
        }
        let shapes: Vec<_> = steps.chunk_by(|a, b| a.1 == b.1).collect();
        let rings = |steps: &[Keyed<'s>]| (labels[steps[0].1 as usize], close(steps));
        shapes.into_par_iter().with_max_len(1).map(rings).collect()
    }
}

/// A step, and the number of its shape.
type Keyed<'s> = (Step<'s>, u32);

/// The parts of steps that run along no earlier one, nor along any of `taken`.
fn less_repeats<'s>(
    taken: &[Run],
    steps: &[Keyed<'s>],
    frame: Rect,
    (distance, sine): (f64, f32),
) -> Vec<Keyed<'s>> {
    let own = steps.iter().map(|(step, key)| (step.ends, *key));
    let runs: Vec<Run> = taken.iter().copied().chain(own).collect();
    let likeness = Likeness {
        distance,
        sine,
        directed: true,
    };
    let mut kept = Vec::with_capacity(steps.len());
    uncovered(&runs, frame, likeness, |index, span| {
        if let Some(index) = index.checked_sub(taken.len()) {
            kept.push((steps[index].0.part(span), steps[index].1));
        }
    });
    kept
}

/// The two sides of a hairline crack cancel. One that has no other beside it is a true boundary.
fn less_cracks(steps: Vec<Keyed>, frame: Rect, unit: f64) -> Vec<Keyed> {
    let (cracks, mut firm): (Vec<_>, Vec<_>) = steps.into_iter().partition(|it| it.0.is_crack());
    if !cracks.is_empty() {
        let back = |&(Step { ends: [a, b], .. }, key): &Keyed| ([b, a], key);
        let opposite: Vec<Run> = cracks.iter().map(back).collect();
        let likeness = (HAIRLINE * unit, ONE_RIM.1);
        firm.extend(less_repeats(&opposite, &cracks, frame, likeness));
        firm.sort_by_key(|it| it.1);
    }
    firm
}

/// Whether a ring of light, or of shade, is too small to tell of anything. Where it parts two
/// objects, it tells of one of them.
pub(super) fn is_speck(ring: &Ring, holds_light: bool, unit: f64) -> bool {
    /// In the page's units: the least way round a shape, and the least mean width of light. The
    /// shadow of a wire may be any thinner.
    const LEAST: (f64, f64) = (10.0, 0.3);
    let length: f64 = ring.iter().map(|it| it.ends[0].distance(it.ends[1])).sum();
    let is_thin = || holds_light && 2.0 * area(ring).abs() < LEAST.1 * unit * length;
    let mut stretches = ring.iter().filter_map(|step| Some(step.along?.0));
    (length < LEAST.0 * unit || is_thin())
        && stretches.all(|it| it.beside.0[0].face.body == it.beside.0[1].face.body)
}

/// Positive round a shape, and negative round a hole in it.
pub(super) fn area(ring: &Ring) -> f64 {
    -polyline::area(&ring.iter().map(|step| step.ends[0]).collect::<Vec<_>>())
}

fn close<'s>(steps: &[Keyed<'s>]) -> Vec<Ring<'s>> {
    let mut junctions = Junctions::new(2.0 * SAME_BOUNDARY, steps.len());
    let (mut links, mut sources) = (Vec::with_capacity(steps.len()), Vec::new());
    let mut depths = Vec::with_capacity(steps.len());
    for (step, _) in steps {
        let at = [0, 1].map(|end| {
            let at = junctions.at(step.ends[end]);
            depths.resize(junctions.points.len(), step.depths[end]);
            at
        });
        if at[0] != at[1] {
            links.push(at);
            sources.push(step);
        }
    }
    let points = junctions.points;
    bridge(&points, &mut links);
    let step = |link: usize| {
        let at = links[link].map(|junction| junction as usize);
        let source = sources.get(link);
        Step {
            ends: at.map(|junction| points[junction]),
            depths: source.map_or(at.map(|junction| depths[junction]), |it| it.depths),
            along: source.and_then(|it| it.along),
        }
    };

    // For each junction, a list of the links that leave it and are yet to be taken.
    let mut latest = vec![NONE; points.len()];
    let earlier: Vec<u32> = (links.iter().zip(0..))
        .map(|(link, index)| std::mem::replace(&mut latest[link[0] as usize], index))
        .collect();
    let mut rings = Vec::new();
    for start in 0..points.len() {
        while latest[start] != NONE {
            let (mut ring, mut at) = (Vec::new(), start);
            while latest[at] != NONE && (at != start || ring.is_empty()) {
                let link = latest[at] as usize;
                latest[at] = earlier[link];
                at = links[link][1] as usize;
                ring.push(step(link));
            }
            rings.push(ring);
        }
    }
    rings
}

/// Adds links, the shortest first, until as many leave each junction as enter it.
fn bridge(points: &[Point], links: &mut Vec<[u32; 2]>) {
    let mut surplus = vec![0_i32; points.len()];
    for &[from, to] in links.iter() {
        surplus[from as usize] -= 1;
        surplus[to as usize] += 1;
    }
    let mut loose: Vec<usize> = (0..points.len())
        .filter(|&index| surplus[index] != 0)
        .collect();
    let mut radius = 4.0 * SAME_BOUNDARY;
    while !loose.is_empty() && radius.is_finite() {
        let mut starts = Junctions::new(radius, loose.len());
        let (ends, beginnings): (Vec<usize>, Vec<usize>) =
            loose.iter().partition(|&&index| surplus[index] > 0);
        beginnings
            .iter()
            .for_each(|&index| _ = starts.add(points[index]));
        let mut pairs = Vec::new();
        for &from in &ends {
            starts.near(points[from], |k| {
                pairs.push((
                    points[from].distance_squared(starts.points[k as usize]),
                    from,
                    beginnings[k as usize],
                ))
            });
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, from, to) in pairs {
            let count = surplus[from].min(-surplus[to]);
            links.extend((0..count).map(|_| [from as u32, to as u32]));
            (surplus[from], surplus[to]) = (surplus[from] - count, surplus[to] + count);
        }
        loose.retain(|&index| surplus[index] != 0);
        radius *= 2.0;
    }
}
