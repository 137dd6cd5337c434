//! Lines of the form, from crests at several sizes: those of `fold`, `tone` and `highlight`.
//!
//! Nothing here is all or nothing. A line's *merit* grows with its length and strength, and one that
//! has just enough is a hairline, so from frame to frame lines grow and fade.

use glam::Vec2;

use super::chains::{Chain, link};
use super::lay::{Line, Pen, Sheet};
use super::points::{Crest, Crests};
use crate::base::order::sort_by_value;
use crate::base::parallel;
use crate::raster::grid::{Grid, SIGMA};

/// A crest adds to its line's merit by its strength within these.
const COUNTED: [f32; 2] = [0.3, 2.0];
/// In samples of its level: the length that a line of strength 1.3 needs, and that any does.
const MERIT: f32 = 11.0;
const SHORTEST: f32 = 9.0;
/// The width of a line at no strength, and what each unit adds.
const STRESS: [f32; 2] = [0.5, 0.36];
/// The share of its width that is left at a free end, or of a line that has just enough merit.
const HAIR: f32 = 0.25;
/// In samples: how far from a free end a line narrows, at most; and the step of its stress.
const TAPER: f32 = 26.0;
const STEP: usize = 3;
/// A hook is a turn of more than 45° between two arms of so many crests, this near an end.
const HOOK: (f32, usize, usize) = (0.7, 3, 5);

/// The crests that were found in an image blurred by [`SIGMA`] of its own samples.
pub struct Level {
    pub grid: Grid,
    pub crests: Vec<Crest>,
}

/// From the finest level to the coarsest, each line with its stress.
pub fn lay_forms(levels: Vec<Level>, fine: &Grid, sheet: &mut Sheet) -> Vec<(Line, Vec<f32>)> {
    let linked = parallel::map(levels, |Level { grid, crests }| {
        let crests = Crests::new(crests, grid.size());
        let mut chains = link(&crests, vec![false; crests.all.len()], 0.0);
        chains.iter_mut().for_each(unhook);
        let merit =
            |it: &Chain| it.mean(|crest| worth(crest.strength)) * it.length() / tu!("MERIT", MERIT);
        chains.retain(|it| merit(it) > 1.0 && it.length() > SHORTEST);
        sort_by_value(&mut chains, |it| -merit(it));
        (grid, crests, chains)
    });
    let mut lines = Vec::new();
    for (grid, crests, chains) in &linked {
        let scale = (grid.pitch / fine.pitch) as f32;
        let pen = Pen {
            clearance: 2.0 * SIGMA * scale + 1.0,
            slack: 0.6 * SIGMA * scale.sqrt(),
            smoothing: 1.2 * SIGMA * scale + 1.5,
            run_on: SIGMA * scale + 4.0,
        };
        let strength = |at: Vec2| {
            let near = crests.near(grid.place(fine.on_page(at)), 2);
            near.map(|k| crests.all[k].strength).fold(0.0, f32::max)
        };
        for chain in chains {
            let points = Vec::from_iter(
                chain
                    .crests
                    .iter()
                    .map(|it| fine.place(grid.on_page(it.at))),
            );
            for line in sheet.fit(&points, chain.closed, pen) {
                let strengths =
                    Vec::from_iter(line.points.iter().step_by(STEP).map(|&at| strength(at)));
                let length = super::length(line.points.iter().copied());
                let worth =
                    strengths.iter().map(|&it| worth(it)).sum::<f32>() / strengths.len() as f32;
                let merit = (worth / tu!("MERIT", MERIT)).min(1.0 / SHORTEST) * length / scale;
                if merit > 1.0 {
                    sheet.add(&line.points, line.closed);
                    let stress = stress(&strengths, &line, length, merit);
                    lines.push((line, stress));
                }
            }
        }
    }
    lines
}

fn worth(strength: f32) -> f32 {
    strength.clamp(COUNTED[0], COUNTED[1]) - COUNTED[0]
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

/// It swells where it is strong, and tapers to each end that meets no line.
fn stress(strengths: &[f32], line: &Line, length: f32, merit: f32) -> Vec<f32> {
    let eased = |share: f32| 1.0 - (1.0 - HAIR) * (1.0 - share.min(1.0)).powi(2);
    let (last, taper) = (strengths.len() - 1, TAPER.min(length / 2.0));
    let at = |k: usize| {
        let near = &strengths[k.saturating_sub(3)..=(k + 3).min(last)];
        let strength = near.iter().map(|it| it.min(2.5)).sum::<f32>() / near.len() as f32;
        let along = length * k as f32 / last.max(1) as f32;
        let ends = [along, length - along].into_iter().zip(line.meets);
        let free = ends
            .filter(|it| !it.1 && !line.closed)
            .map(|it| it.0 / taper);
        (STRESS[0] + STRESS[1] * strength) * eased(free.fold((merit - 1.0) / 0.8, f32::min))
    };
    (0..=last).map(at).collect()
}
