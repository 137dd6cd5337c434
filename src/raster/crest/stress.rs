//! How heavy a line of the form is at each point. Nothing here is all or nothing, so from frame to frame
//! lines grow and fade.

use super::lay::Line;
use super::support::{CARRIES, SUPPORT, passed, worth};

/// In samples: the length of the shortest sharp line.
pub const SHORTEST: f32 = 8.0;
/// Its width as far as a strength of 1 makes it, and what each unit adds besides.
const STRESS: [f32; 2] = [0.55, 0.26];
/// In samples: how far from a free end a line narrows, at most.
const TAPER: f32 = 22.0;
/// The worth from which a stretch counts in full towards that.
const FIRM: f32 = 0.6;

/// What is found at each point of a line.
pub struct Along {
    pub support: Vec<f32>,
    pub strengths: Vec<f32>,
    pub doubled: Vec<f32>,
    pub crossed: Vec<f32>,
}

/// At each point. It swells where it is strong, gives way where it is doubled, and tapers to each end
/// that meets no line. It has to be so many times `longer` than a sharp valley.
pub fn stress(along: Along, line: &Line, scale: f32, longer: f32) -> Vec<f32> {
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
        let support = support[k] * (clear[k] + 1.0) / (whole[k] + 1.0);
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
