//! Lines of the form, from crests at several sizes: those of `fold`, `tone` and `highlight`.
//!
//! Nothing here is all or nothing. A line is as heavy as the crests near each point of it *support*,
//! however they happen to be chained, so from frame to frame lines grow and fade.

use std::ops::Range;

use super::chains::{Chain, link};
use super::lay::{Line, Pen, Sheet, heading};
use super::points::{Crest, Crests};
use super::support::{Walk, passed, worth};
use crate::base::parallel;
use crate::base::stroke::Stress;
use crate::raster::grid::{Grid, SIGMA};

/// In samples, for a sharp line: how far along it support carries, and the length of the shortest.
const CARRIES: f32 = 22.0;
const SHORTEST: f32 = 8.0;
/// A ridge has to be this many times longer than a valley, since a short one reads as a scratch.
const RIDGES: f32 = 1.35;
/// With the first support a line has no width, and with the second all of it.
const SUPPORT: [f32; 2] = [10.0, 36.0];
/// That width as far as a strength of 1 makes it, and what each unit adds besides.
const STRESS: [f32; 2] = [0.55, 0.26];
/// A line ends where it is lighter than the first, and from the second keeps others away in full.
const HAIR: [f32; 2] = [0.16, 0.3];
/// One that is nowhere heavier than this would print as a scratch.
const GHOST: f32 = 0.35;
/// In samples: how far from a free end a line narrows, at most; and the step of its stress.
const TAPER: f32 = 22.0;
const STEP: usize = 3;
/// The worth from which a stretch counts in full towards that.
const FIRM: f32 = 0.6;
/// A hook is a turn of more than 45° between two arms of so many crests, this near an end.
const HOOK: (f32, usize, usize) = (0.7, 3, 5);

/// The crests that were found in an image blurred by [`SIGMA`] of its own samples.
pub struct Level {
    pub grid: Grid,
    pub crests: Vec<Crest>,
}

/// Each line with its stress. An earlier level has the first claim to a place, and within one the
/// valleys do: an order by strength would swap from frame to frame.
pub fn lay_forms(levels: Vec<Level>, fine: &Grid, sheet: &mut Sheet) -> Vec<(Line, Vec<f32>)> {
    let linked = parallel::map(levels, |Level { grid, crests }| {
        let crests = Crests::new(crests, grid.size());
        let chains = link(&crests, vec![false; crests.all.len()], 0.0);
        let place = |it: &Crest| fine.place(grid.on_page(it.at));
        let parted = |chain: Chain| {
            let runs = chain
                .crests
                .chunk_by(|a, b| !sheet.is_edge_between(place(a), place(b)));
            let run = |crests: &[Crest]| Chain {
                crests: crests.to_vec(),
                closed: chain.closed && crests.len() == chain.crests.len(),
                ..Chain::default()
            };
            Vec::from_iter(runs.map(run))
        };
        let mut chains = Vec::from_iter(chains.into_iter().flat_map(parted));
        chains.iter_mut().for_each(unhook);
        chains.retain(|it| {
            it.length() > SHORTEST && it.mean(|it| worth(it.strength)) * it.length() > SUPPORT[0]
        });
        (grid, crests, chains)
    });
    let mut lines = Vec::new();
    for ((grid, crests, chains), sign) in linked.iter().flat_map(|it| [(it, 1.0), (it, -1.0)]) {
        let coarseness = (grid.pitch / fine.pitch) as f32;
        let own = chains.iter().filter(|it| it.crests[0].ridge.x == sign);
        let found = parallel::map(own, |chain| {
            let scale = coarseness * chain.mean(|it| it.softness);
            let pen = Pen {
                clearance: 2.0 * SIGMA * scale + 1.0,
                slack: 0.6 * SIGMA * scale.sqrt(),
                smoothing: 1.2 * SIGMA * scale + 1.5,
                run_on: SIGMA * scale.sqrt() + 4.0,
            };
            let points = Vec::from_iter(
                chain
                    .crests
                    .iter()
                    .map(|it| fine.place(grid.on_page(it.at))),
            );
            let line = sheet.whole(&points, chain.closed, pen);
            let own = Vec::from_iter(line.points.iter().map(|&it| grid.place(fine.on_page(it))));
            let longer = scale.sqrt() * if sign < 0.0 { RIDGES } else { 1.0 };
            let walk = Walk {
                crests,
                sign,
                reach: CARRIES * longer / coarseness,
                // With some to spare for what is doubled.
                enough: 2.0 * SUPPORT[1] * longer / coarseness,
            };
            let (last, knots) = (own.len() - 1, own.len().div_ceil(STEP));
            let support = |k: usize| walk.support(own[k], heading(&own, k)) * coarseness / longer;
            let along = Along {
                strengths: own.iter().map(|&at| crests.strength_near(at)).collect(),
                support: Stress((0..=knots).map(|k| support(k * last / knots)).collect()),
                doubled: sheet.doubled(&line.points, pen.clearance),
                crossed: sheet.crossed(&line.points),
            };
            let stress = stress(along, &line, scale, longer);
            (line, stress)
        });
        for (line, stress) in found {
            sheet.add_faint(&line.points, line.closed, |k| {
                (stress[k] - HAIR[0]) / (HAIR[1] - HAIR[0])
            });
            for run in runs(&stress, HAIR[0])
                .filter(|it| it.len() as f32 > SHORTEST * coarseness.sqrt() + 2.0)
                .filter(|it| stress[it.clone()].iter().any(|&it| it > GHOST))
            {
                let (closed, points) = (
                    line.closed && run.len() == stress.len(),
                    line.points[run.clone()].to_vec(),
                );
                lines.push((
                    Line {
                        points,
                        closed,
                        ..line
                    },
                    stress[run].iter().copied().step_by(STEP).collect(),
                ));
            }
        }
    }
    lines
}

/// Where values are over the `least`.
fn runs(values: &[f32], least: f32) -> impl Iterator<Item = Range<usize>> {
    let runs = values.chunk_by(move |&a, &b| (a > least) == (b > least));
    let ranges = runs.scan(0, |end, run| {
        Some(std::mem::replace(end, *end + run.len())..*end)
    });
    ranges.filter(move |it| values[it.start] > least)
}

/// Cuts the hooks off a chain's ends, where a fading crest has led it astray.
fn unhook(chain: &mut Chain) {
    let (cosine, arm, longest) = HOOK;
    for _ in 0..2 * usize::from(!chain.closed) {
        let is_hook = |bend: &[Crest]| {
            let heading = |from: usize| (bend[from + arm].at - bend[from].at).normalize_or_zero();
            heading(0).dot(heading(arm)) < cosine
        };
        let mut bends = chain
            .crests
            .windows(2 * arm + 1)
            .enumerate()
            .rev()
            .take(longest - arm + 1);
        if let Some((before, _)) = bends.rfind(|(_, bend)| is_hook(bend)) {
            chain.crests.truncate(before + arm + 1);
        }
        chain.crests.reverse();
    }
}

/// What is found along a line.
struct Along {
    /// At even steps from end to end.
    support: Stress,
    /// The rest are for each of its points.
    strengths: Vec<f32>,
    doubled: Vec<f32>,
    crossed: Vec<f32>,
}

/// At each point. It swells where it is strong, gives way where it is doubled, and tapers to each end
/// that meets no line. It has to be so many times `longer` than a sharp valley.
fn stress(along: Along, line: &Line, scale: f32, longer: f32) -> Vec<f32> {
    let Along {
        strengths,
        support,
        doubled,
        crossed,
    } = along;
    let (last, length) = (
        strengths.len() - 1,
        super::length(line.points.iter().copied()),
    );
    let step = length / last.max(1) as f32;
    // The sum of values to both sides, each less by its distance and by the share that each point `passes`.
    let spread = |values: Vec<f32>, reach: f32, passes: &dyn Fn(usize) -> f32| {
        let (fading, mut sums) = ((-step / reach).exp(), vec![0.0; values.len()]);
        let kept = |k: usize| fading * passes(k);
        let (mut ahead, mut behind) = (0.0, 0.0);
        for (k, back) in (0..=last).zip((0..=last).rev()) {
            (ahead, behind) = (
                ahead * kept(k) + values[k],
                behind * kept(back) + values[back],
            );
            sums[k] += ahead * step;
            sums[back] += (behind - values[back]) * step;
        }
        sums
    };
    // What lies beside another line, or beyond one, bears out nothing.
    let [clear, whole] = [1.0, 0.0].map(|others: f32| {
        let own = |k: usize| worth(strengths[k]) * (1.0 - others * doubled[k]) / longer;
        let passes = |k: usize| passed(strengths[k]) * (1.0 - others * crossed[k]);
        spread((0..=last).map(own).collect(), CARRIES * longer, &passes)
    });
    let mean = |values: Vec<f32>, reach: f32| {
        let [sums, counts] = [values, vec![1.0; last + 1]].map(|it| spread(it, reach, &|_| 1.0));
        Vec::from_iter(sums.iter().zip(counts).map(|(sum, count)| sum / count))
    };
    let usual = mean(
        strengths.iter().map(|it| it.min(2.5)).collect(),
        5.0 * scale,
    );
    let doubled = mean(doubled, 2.5);
    // The length so far, to which a faint tail adds nothing: it comes and goes from frame to frame.
    let firm = Vec::from_iter(strengths.iter().scan(0.0, |sum, &it| {
        *sum += step * (worth(it) / FIRM).min(1.0);
        Some(*sum)
    }));
    let grown = (length / SHORTEST - 1.2).clamp(0.0, 1.0);
    let eased = |share: f32| 1.0 - (1.0 - share.clamp(0.0, 1.0)).powi(2);
    let at = |k: usize| {
        let ends = [firm[k], firm[last] - firm[k]]
            .into_iter()
            .zip(line.meets)
            .filter(|_| !line.closed);
        let free = ends
            .map(|it| 0.12 + it.1 + it.0 / TAPER.min(firm[last] / 2.0).max(1.0))
            .fold(1.0, f32::min);
        let support = support.at(k as f64 / last as f64) * (clear[k] + 1.0) / (whole[k] + 1.0);
        let supported = (support - SUPPORT[0]) / (SUPPORT[1] - SUPPORT[0]);
        let strength = usual[k];
        (STRESS[0] * strength.min(1.0) + STRESS[1] * strength)
            * grown
            * eased(free)
            * (1.0 - doubled[k].powi(2))
            * supported.clamp(0.0, 1.0)
    };
    (0..=last).map(at).collect()
}
