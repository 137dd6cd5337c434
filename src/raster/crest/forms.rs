//! Lines of the form, from crests at several sizes: those of `fold`, `tone` and `highlight`. A line is as
//! heavy as the crests near each point of it *support*, however they happen to be chained.

use std::ops::Range;

use super::chains::{Chain, link};
use super::lay::{Line, Pen, Sheet};
use super::points::{Crest, Crests};
use super::stress::{Along, SHORTEST, stress};
use super::support::{SUPPORT, Walk, worth};
use crate::base::parallel;
use crate::raster::grid::{Grid, SIGMA};

/// A ridge has to be this many times longer than a valley, since a short one reads as a scratch.
const RIDGES: f32 = 1.35;
/// A line ends where it is lighter than the first, and from the second keeps others away in full.
const HAIR: [f32; 2] = [0.16, 0.3];
/// One that is nowhere heavier than this would print as a scratch.
const GHOST: f32 = 0.35;
/// In samples: the step of a line's stress.
const STEP: usize = 3;
/// An end closes up to a line within so many samples ahead, in full from half as far. It keeps this share of
/// the most stress that it has within the last.
const CLOSES: (f32, f32, usize) = (12.0, 0.75, 20);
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
    let levels = parallel::map(levels, |level| Linked::new(level, fine, sheet));
    let mut lines = Vec::new();
    for (level, sign) in levels.iter().flat_map(|it| [(it, 1.0), (it, -1.0)]) {
        let own = level
            .chains
            .iter()
            .filter(|it| it.crests[0].ridge.x == sign);
        for (line, stress) in parallel::map(own, |chain| level.line(chain, sheet)) {
            sheet.add_faint(&line.points, line.closed, |k| {
                (stress[k] - HAIR[0]) / (HAIR[1] - HAIR[0])
            });
            let shown = runs(&stress, HAIR[0])
                .filter(|it| it.len() as f32 > SHORTEST * level.coarseness().sqrt() + 2.0)
                .filter(|it| stress[it.clone()].iter().any(|&it| it > GHOST));
            lines.extend(shown.map(|run| {
                let (closed, points) = (
                    line.closed && run.len() == stress.len(),
                    line.points[run.clone()].to_vec(),
                );
                (
                    Line {
                        points,
                        closed,
                        ..line
                    },
                    stress[run].to_vec(),
                )
            }));
        }
    }
    for (line, stress) in &mut lines {
        for _ in 0..2 * usize::from(!line.closed) {
            close_up(line, stress, sheet);
            line.points.reverse();
            stress.reverse();
        }
        *stress = stress.iter().copied().step_by(STEP).collect();
    }
    lines
}

struct Linked<'g> {
    grid: Grid,
    fine: &'g Grid,
    crests: Crests,
    chains: Vec<Chain>,
}

impl<'g> Linked<'g> {
    /// No chain crosses an edge.
    fn new(Level { grid, crests }: Level, fine: &'g Grid, sheet: &Sheet) -> Self {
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
        Self {
            grid,
            fine,
            crests,
            chains,
        }
    }

    fn coarseness(&self) -> f32 {
        (self.grid.pitch / self.fine.pitch) as f32
    }

    /// With its stress at each point.
    fn line(&self, chain: &Chain, sheet: &Sheet) -> (Line, Vec<f32>) {
        let Self {
            grid, fine, crests, ..
        } = self;
        let (scale, sign) = (
            self.coarseness() * chain.mean(|it| it.softness),
            chain.crests[0].ridge.x,
        );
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
            longer: longer / self.coarseness(),
        };
        let along = Along {
            strengths: own.iter().map(|&at| crests.strength_near(at)).collect(),
            support: walk.along(&own),
            doubled: sheet.doubled(&line.points, pen.clearance),
            crossed: sheet.crossed(&line.points),
        };
        let stress = stress(along, &line, scale, longer);
        (line, stress)
    }
}

/// Carries a line's last end on to another that lies just ahead, so that teeth and toes are closed shapes.
fn close_up(line: &mut Line, stress: &mut Vec<f32>, sheet: &Sheet) {
    let (reach, kept, within) = CLOSES;
    let (tip, last) = (line.points[stress.len() - 1], stress.len() - 1);
    let way = (tip - line.points[last.saturating_sub(6)]).normalize_or_zero();
    let Some((gap, firmness)) = sheet.ahead(tip, way, reach) else {
        return;
    };
    let end = &mut stress[last - within.min(last / 2)..];
    let most = end.iter().copied().fold(0.0, f32::max).min(1.0);
    let least = kept * most * firmness * (2.0 * (1.0 - gap / reach)).min(1.0);
    if least > HAIR[0] {
        end.iter_mut().for_each(|it| *it = it.max(least));
        line.points
            .extend((1..=gap.ceil() as usize).map(|k| tip + way * gap.min(k as f32)));
        stress.resize(line.points.len(), least);
    }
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
