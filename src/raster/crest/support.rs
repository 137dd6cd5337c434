//! How much the crests along a line bear it out. They are walked afresh from each place, and each counts
//! by how well it lines up. So the result does not jump when a link of a chain is made or lost.

use glam::{FloatExt, Vec2};

use super::lay::heading;
use super::points::Crests;

/// In samples, for a sharp line: how far along it support carries, and the step at which it is found.
pub const CARRIES: f32 = 22.0;
const STEP: usize = 3;
/// With the first support a line has no width, and with the second all of it.
pub const SUPPORT: [f32; 2] = [10.0, 36.0];
/// A crest adds to the support by its strength within these.
const COUNTED: [f32; 2] = [0.35, 2.4];
/// Support carries on in full through crests of this strength, and a walk ends where this share is left.
const THREAD: f32 = 0.8;
const SPENT: f32 = 0.04;
/// In samples: a step, and how far to the side a crest still counts.
const STRIDE: f32 = 2.0;
const ASIDE: f32 = 2.2;
/// The cosines of a crest's turn from the way at which it has no say, and all of it.
const AIMED: [f32; 2] = [0.7, 0.9];
/// The least say that the crests of a whole line have at a step, and that of the way so far.
const SAY: (f32, f32) = (1.2, 0.3);

pub fn worth(strength: f32) -> f32 {
    strength.clamp(COUNTED[0], COUNTED[1]) - COUNTED[0]
}

/// The share of support that passes a sample of this strength.
pub fn passed(strength: f32) -> f32 {
    (0.5 + 0.5 * strength / THREAD).min(1.0)
}

pub struct Walk<'c> {
    pub crests: &'c Crests,
    /// Of the crests that count.
    pub sign: f32,
    /// How many times longer than a sharp valley the line has to be, in the samples of its crests.
    pub longer: f32,
}

impl Walk<'_> {
    /// At each point of a line.
    pub fn along(&self, points: &[Vec2]) -> Vec<f32> {
        let (last, steps) = (points.len() - 1, points.len().div_ceil(STEP));
        let knot = |k: usize| self.support(points[k], heading(points, k)) / self.longer;
        let knots = Vec::from_iter((0..=steps).map(|k| knot(k * last / steps)));
        let between = |k: usize| {
            let at = (k * steps) as f32 / last.max(1) as f32;
            knots[at as usize].lerp(knots[steps.min(at as usize + 1)], at.fract())
        };
        (0..=last).map(between).collect()
    }

    /// The worth of the crests to both sides of a place, each less by its distance.
    fn support(&self, place: Vec2, way: Vec2) -> f32 {
        let (fading, mut sum) = ((-STRIDE / (CARRIES * self.longer)).exp(), 0.0);
        // With some to spare for what is doubled.
        let enough = 2.0 * SUPPORT[1] * self.longer;
        for mut way in [way, -way] {
            let (mut at, mut kept) = (place - way * STRIDE / 2.0, 1.0);
            while kept > SPENT && sum < enough {
                let strength;
                (at, way, strength) = self.line_at(at + way * STRIDE, way);
                sum += STRIDE * kept * worth(strength);
                kept *= fading * passed(strength).powi(STRIDE as i32);
            }
        }
        sum
    }

    /// The place, the way and the strength of the line near a place, which runs about this way.
    fn line_at(&self, at: Vec2, way: Vec2) -> (Vec2, Vec2, f32) {
        let (mut total, mut strength, mut aside, mut heading) = (0.0, 0.0, 0.0, way * SAY.1);
        let near = self
            .crests
            .near(at, STRIDE as usize)
            .map(|k| &self.crests.all[k]);
        for crest in near.filter(|it| it.ridge.x == self.sign) {
            let (off, aim) = (crest.at - at, crest.normal.perp().dot(way));
            let say = (1.0 - off.dot(way).abs() / STRIDE).max(0.0)
                * (1.0 - (off.dot(way.perp()) / ASIDE).powi(2)).max(0.0)
                * ((aim.abs() - AIMED[0]) / (AIMED[1] - AIMED[0])).clamp(0.0, 1.0);
            total += say;
            strength += say * crest.strength;
            aside += say * off.dot(way.perp());
            heading += crest.normal.perp() * (say * aim.signum());
        }
        let total = f32::max(total, SAY.0);
        (
            at + way.perp() * aside / total,
            heading.normalize(),
            strength / total,
        )
    }
}
