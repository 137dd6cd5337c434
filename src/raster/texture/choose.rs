//! Which chains are worth a line: those that stand out from their surroundings by more than chance.

use glam::Vec2;

use crate::raster::crest::{Chain, length};

/// No crest counts for more than this.
const LOUDEST: f32 = 3.5;
/// A chain of this length has to be twice as strong as an endless one.
const SHORT: f32 = 26.0;
const SHORTEST: f32 = 9.0;
/// Chance lines up the grain now and then, but not for long, and not smoothly. So a chain has to outdo the
/// unrest once more at this length, and again at this much wavering.
const BY_CHANCE: (f32, f32) = (50.0, 0.11);
/// Wavering is taken between chords of so many crests, and a corner counts for no more than so many radians.
const CHORDS: (usize, f32) = (4, 0.9);

pub struct Mark {
    pub points: Vec<Vec2>,
    pub closed: bool,
    pub kind: Kind,
    /// How many samples one of the image that it was found in spans.
    pub scale: f32,
    /// Which of two marks keeps a place that both want.
    pub weight: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Each with its width; an edge of paint has none.
    Paint(f32),
    Groove(f32),
    /// The outline of a letter.
    Letter,
    /// Lettering that is too small to read. It keeps other lines away, and is not drawn.
    Blot,
    /// One hole of a grille, with its width.
    Dot(f32),
}

pub fn mark(chain: Chain, kind: fn(f32) -> Kind) -> Option<Mark> {
    let (strength, width) = (chain.mean(|it| it.strength), chain.mean(|it| it.width));
    let length =
        chain.length() / chain.mean(|it| it.softness).sqrt() * if chain.closed { 1.5 } else { 1.0 };
    let points = Vec::from_iter(chain.crests.iter().map(|it| it.at));
    // A middle has two rows of crests, and a groove often follows an edge of paint.
    let claim = if width > 0.0 { 2.0 } else { 1.0 }
        * if kind(0.0) == Kind::Groove(0.0) {
            0.5
        } else {
            1.0
        };
    let chance =
        chain.mean(|it| it.unrest) * (BY_CHANCE.0 / length + wavering(&points) / BY_CHANCE.1);
    (strength > 1.0 + SHORT / length + chance && length > SHORTEST).then(|| Mark {
        points,
        closed: chain.closed,
        kind: kind(width),
        scale: 1.0,
        weight: length * strength.min(LOUDEST) * claim,
    })
}

/// How its turn changes, in radians for each sample. An arc has none.
fn wavering(points: &[Vec2]) -> f32 {
    let corners = Vec::from_iter(points.iter().copied().step_by(CHORDS.0));
    let turns = Vec::from_iter(
        corners
            .windows(3)
            .map(|it| (it[1] - it[0]).angle_to(it[2] - it[1])),
    );
    let changes = turns
        .windows(2)
        .map(|it| (it[1] - it[0]).abs().min(CHORDS.1));
    changes.sum::<f32>() / length(points.iter().copied())
}
