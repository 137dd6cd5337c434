//! From the stretches that bound a shape to its rings. Areas and outlines are both made of these,
//! so a fill stops where the line round it runs.
//!
//! Each step has the shape on its left. Within a tolerance, two slices can disagree on where their
//! lines cross. So a junction that more steps enter than leave is joined to the nearest one where
//! the reverse holds: a ring always closes, and a gap floods nothing.

use kurbo::Rect;

use super::bridges::bridge;
use super::tracing::part_of;
use crate::base::geom::tolerance::{HAIRLINE, MOST_MOVED, ONE_RIM, SAME_BOUNDARY, SHORTEST_STROKE};
use crate::base::geom::{
    Junctions, Likeness, Point, Run, Span, Spans, cycles, polyline, uncovered,
};
use crate::base::layer::{Layer, Layers};
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::scene::Camera;
use crate::visibility::{Batches, Beside, LineSide, Stretch};

/// The kinds of line at which a surface can end or pass behind another.
pub(super) const ENDS_SURFACE: Layers =
    Layers::of(&[Layer::Contour, Layer::Border, Layer::Intersection]);

/// Runs of steps are shared out in so many parts, of at least so many each.
const SHARES: usize = 8;
const LEAST_SHARE: usize = 1024;

/// A straight piece of a ring.
#[derive(Clone, Copy)]
pub(super) struct Step<'s> {
    pub ends: [Point; 2],
    pub depths: [f32; 2],
    /// The stretch that it runs along, and the shape's side of that. A bridge has none.
    pub along: Option<(&'s Stretch<'s>, LineSide)>,
}

pub(super) type Ring<'s> = Vec<Step<'s>>;
/// A step after its label, whether it is in doubt, and its order.
type Keyed<'s, L, K> = ((L, bool, K), Step<'s>);

impl Step<'_> {
    fn part(&self, span: Span) -> Self {
        let (ends, depths) = part_of(self.ends, self.depths, span);
        Self {
            ends,
            depths,
            ..*self
        }
    }

    /// Where a step would run that faced this one across a slit. The camera sees the background
    /// between two walls that are all but in line, and a cutter must not follow it there.
    fn across_slit(&self) -> Option<[Point; 2]> {
        /// Not quite the distance within which steps are one, so that a wire keeps its two sides.
        const OUT: f64 = 0.92 * SAME_BOUNDARY;
        let ((stretch, side), [a, b]) = (self.along?, self.ends);
        let out = (b - a).normalize().turn_90() * OUT;
        (!stretch.beside[!side].face.is_some() && a != b).then(|| [b + out, a + out])
    }

    /// Whether it runs along a stretch, and that is no side of a crack.
    fn is_firm(&self) -> bool {
        self.along
            .is_some_and(|(stretch, _)| !bounds_crack(stretch))
    }
}

/// Whether it is the side of a crack, or the shadow of one. Nothing lies behind an edge that has a
/// face on either side, unless they fail to meet.
fn bounds_crack(stretch: &Stretch) -> bool {
    let (line, beside) = (stretch.line, &stretch.beside.0);
    let is_leak = line.kinds.is_empty() && line.faces[0] == line.faces[1];
    beside.iter().any(|it| it.is_behind() || is_leak && it.lit)
        && !line.kinds.meets(ENDS_SURFACE)
        && line.faces[0].is_some()
}

/// For each label, in order, the rings round the part of the page where it is seen. Of stretches
/// that coincide, the first by `order` counts; one that has none never does.
pub(super) fn shapes<'s, L: Copy + Ord + Send + Sync, K: Ord + Send + Sync>(
    camera: &Camera,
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
            let mut ends = stretch.ends.map(|end| camera.project(end));
            let mut depths = stretch.ends.map(|end| camera.depth(end) as f32);
            for (side, label) in LineSide::BOTH.into_iter().zip(labels) {
                let along = Some((stretch, side));
                let step = Step {
                    ends,
                    depths,
                    along,
                };
                let key = || Some((label?, !step.is_firm(), order(stretch)?));
                steps.extend(key().map(|key| (key, step)));
                ends.reverse();
                depths.reverse();
            }
        }
        steps
    };
    // Neighbours mostly share a key, so it is runs of them that get sorted.
    let batches = parallel::map(stretches, steps_of);
    let groups = Vec::from_iter(batches.iter().flat_map(|it| it.chunk_by(|a, b| a.0 == b.0)));
    let likeness = Likeness {
        distance: usual_doubt(camera, batches.iter().flatten().map(|it| &it.1))
            .clamp(SAME_BOUNDARY, SHORTEST_STROKE),
        sine: ONE_RIM.1,
        directed: true,
    };
    // No shape bears on another, so the threads share them by a few labels picked from among them.
    let label_of = |group: &[Keyed<'s, L, K>]| group[0].0.0;
    let stride = LEAST_SHARE.max(groups.len() / SHARES + 1);
    let mut limits = Vec::from_iter(groups.iter().step_by(stride).skip(1).map(|it| label_of(it)));
    sort_by_key(&mut limits, |&it| it);
    let mut shares = vec![Vec::new(); limits.len() + 1];
    for group in groups {
        shares[limits.partition_point(|&it| it < label_of(group))].push(group);
    }
    parallel::flat_map(shares, |groups| rings(groups, camera.frame, likeness))
}

/// The shapes that some runs of steps bound, each run with one key.
fn rings<'s, L: Copy + Ord + Send, K: Ord>(
    mut groups: Vec<&[Keyed<'s, L, K>]>,
    frame: Rect,
    likeness: Likeness,
) -> Vec<(L, Vec<Ring<'s>>)> {
    sort_by_key(&mut groups, |&group| &group[0].0);
    let steps = Vec::from_iter(groups.into_iter().flatten());
    let (mut shapes, mut runs, mut across_slits) = (
        Vec::new(),
        Vec::<Run>::with_capacity(steps.len()),
        Vec::new(),
    );
    for own in steps.chunk_by(|a, b| a.0.0 == b.0.0) {
        let shape = shapes.len() as u32;
        shapes.push((own[0].0.0, Vec::with_capacity(own.len())));
        runs.extend(own.iter().map(|it| (it.1.ends, shape)));
        across_slits.extend(
            own.iter()
                .filter_map(|it| Some((it.1.across_slit()?, shape))),
        );
    }
    let first = across_slits.len();
    runs.splice(..0, across_slits);
    uncovered(&runs, frame, likeness, |index, span| {
        let step = index.checked_sub(first).map(|it| steps[it].1.part(span));
        (shapes[runs[index].1 as usize].1).extend(step)
    });
    parallel::map(shapes, |(label, steps)| (label, close(&steps)))
}

/// In pixels: how far apart two slices may put one boundary, for most of these steps. It is felt
/// where small things share a mesh with a vast one.
fn usual_doubt<'s>(camera: &Camera, steps: impl Iterator<Item = &'s Step<'s>>) -> f64 {
    let doubt = |it: &Stretch| 2.0 * f64::from(it.line.tolerance) / camera.pixel_at(it.ends[0]);
    let mut doubts = Vec::from_iter(steps.filter_map(|step| Some(doubt(step.along?.0))));
    match doubts.len() {
        0 => 0.0,
        count => *doubts.select_nth_unstable_by(count / 2, f64::total_cmp).1,
    }
}

/// Leaves out the two sides of each hairline crack, in rings that each have the number of their
/// shape. A side that faces no other across its crack is a true boundary, and stays.
pub(super) fn less_cracks<'s, T: Copy>(
    steps: Vec<(u32, Step<'s>, T)>,
    frame: Rect,
    unit: f64,
) -> Vec<(u32, Step<'s>, T)> {
    let (mut cracks, mut kept): (Vec<_>, Vec<_>) =
        (steps.into_iter()).partition(|it| it.1.along.is_some() && !it.1.is_firm());
    let likeness = Likeness {
        distance: HAIRLINE * unit,
        sine: ONE_RIM.1,
        directed: true,
    };
    let run = |(shape, step, _): &(u32, Step, T)| (step.ends, *shape);
    let part = |(shape, step, more): (u32, Step<'s>, T), span| (shape, step.part(span), more);
    // One side cancels only one other. Where more run the same way, the rest wait for the next round.
    while !cracks.is_empty() {
        let (mut sides, mut taken) = (Vec::new(), vec![Spans::default(); cracks.len()]);
        uncovered(
            &Vec::from_iter(cracks.iter().map(run)),
            frame,
            likeness,
            |index, span| {
                sides.push(part(cracks[index], span));
                taken[index].push(span, 0.0);
            },
        );
        let facing = sides.iter().map(run).map(|([a, b], shape)| ([b, a], shape));
        let runs = Vec::from_iter(facing.chain(sides.iter().map(run)));
        uncovered(&runs, frame, likeness, |index, span| {
            kept.extend(
                index
                    .checked_sub(sides.len())
                    .map(|it| part(sides[it], span)),
            )
        });
        let rest = cracks.iter().zip(&taken);
        cracks = Vec::from_iter(
            rest.flat_map(|(&it, taken)| taken.gaps(Span::WHOLE).map(move |span| part(it, span))),
        );
    }
    kept
}

/// The same for the rings of one shape, which close again across each crack.
pub(super) fn without_cracks<'s>(rings: &[Ring<'s>], frame: Rect, unit: f64) -> Vec<Ring<'s>> {
    let steps = rings.iter().flatten().filter(|it| it.along.is_some());
    let kept = less_cracks(steps.map(|&it| (0, it, ())).collect(), frame, unit);
    close(&Vec::from_iter(kept.into_iter().map(|it| it.1)))
}

/// Whether a ring of light, or of shade, is too small to tell of anything. One that runs round a
/// whole part, or far along its outline, tells of that.
pub(super) fn is_speck(ring: &Ring, holds_light: bool, unit: f64) -> bool {
    /// In the page's units: the least way round a shape, and the least mean width of light. The
    /// shadow of a wire may be any thinner.
    const LEAST: (f64, f64) = (10.0, 0.3);
    /// The least way round a streak that follows an outline.
    const RIM: f64 = 60.0;
    let length: f64 = ring.iter().map(|it| it.ends[0].distance(it.ends[1])).sum();
    let is_thin = || holds_light && 2.0 * area(ring).abs() < LEAST.1 * unit * length;
    let stretches = ring.iter().filter_map(|step| Some(step.along?.0));
    let mut inner = stretches.map(|it| it.beside.0[0].face.body == it.beside.0[1].face.body);
    // No area can show a thinner one, so no line stands for it either.
    let is_hair = 2.0 * area(ring).abs() < MOST_MOVED * length;
    is_hair
        || (length < LEAST.0 * unit || is_thin())
            && match length < RIM * unit {
                true => inner.any(|it| it),
                false => inner.all(|it| it),
            }
}

/// Positive round a shape, and negative round a hole in it.
pub(super) fn area(ring: &Ring) -> f64 {
    -polyline::area(&ring.iter().map(|step| step.ends[0]).collect::<Vec<_>>())
}

fn close<'s>(steps: &[Step<'s>]) -> Vec<Ring<'s>> {
    let mut junctions = Junctions::new(2.0 * SAME_BOUNDARY, steps.len());
    let (mut links, mut sources) = (Vec::with_capacity(steps.len()), Vec::new());
    let mut depths = Vec::with_capacity(steps.len());
    for step in steps {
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

    // A ring is cut off wherever the walk meets itself, so that each loop is judged alone.
    let mut rings = Vec::new();
    cycles(points.len(), &links, true, |ends| {
        rings.push(ends.iter().map(|end| step(end / 2)).collect())
    });
    rings
}
