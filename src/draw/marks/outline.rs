//! The outline of a stroke whose width varies, which SVG can only show as a filled shape.

use std::f64::consts::PI;

use kurbo::{Rect, Vec2};

use super::character::within;
use super::mark::Mark;
use crate::base::geom::Point;
use crate::base::geom::tolerance::CAP_SAG;
use crate::base::geom::tolerance::SAME_PLACE;

/// The cosine of the largest turn at which a mitre cannot be told from a round join: 35 degrees.
const GENTLE: f64 = 0.82;
const MAX_ARC_STEPS: f64 = 16.0;

/// Rings to fill by the non-zero rule. Every mark winds the same way, so many can share a path.
pub(super) fn outline(mark: &Mark, frame: Rect) -> Vec<Vec<Point>> {
    let radii = mark.widths.iter().map(|&width| f64::from(width) / 2.0);
    let mut spine: Vec<_> = mark.points.iter().copied().zip(radii).collect();
    spine.dedup_by(|a, b| a.0.distance_squared(b.0) < SAME_PLACE * SAME_PLACE);
    if mark.closed && spine[0].0.distance(spine[spine.len() - 1].0) < SAME_PLACE {
        spine.pop();
    }
    if spine.len() < 2 {
        return Vec::new();
    }
    let mut rings = if mark.closed {
        let forward = flank(&spine);
        spine.reverse();
        vec![forward, flank(&spine)]
    } else {
        // There and back is a loop, and its two about-turns are the caps.
        for back in (1..spine.len() - 1).rev() {
            spine.push(spine[back]);
        }
        vec![flank(&spine)]
    };
    rings
        .iter_mut()
        .flatten()
        .for_each(|point| *point = within(frame, *point));
    rings
}

/// One side of a loop of centres and radii.
fn flank(spine: &[(Point, f64)]) -> Vec<Point> {
    let side = |from: Point, to: Point| {
        let ahead = to - from;
        Vec2::new(ahead.y, -ahead.x) / ahead.length()
    };
    let mut ring = Vec::with_capacity(spine.len() + 8);
    let mut before = side(spine[spine.len() - 1].0, spine[0].0);
    for (i, &(centre, radius)) in spine.iter().enumerate() {
        let after = side(centre, spine[(i + 1) % spine.len()].0);
        let (cos, sin) = (before.dot(after), before.cross(after));
        if cos > GENTLE {
            ring.push(centre + (before + after) * (radius / (1.0 + cos)));
        } else if sin < -SAME_PLACE {
            // On the inside of a turn, going by the centre keeps the overlap wound the right way.
            ring.extend([centre + before * radius, centre, centre + after * radius]);
        } else {
            let turn = sin.abs().atan2(cos).min(PI);
            let steps = (turn * (radius / (8.0 * CAP_SAG)).sqrt())
                .ceil()
                .clamp(1.0, MAX_ARC_STEPS);
            let (step, mut spoke) = (Vec2::from_angle(turn / steps), before * radius);
            for _ in 0..=steps as u32 {
                ring.push(centre + spoke);
                spoke = Vec2::new(
                    spoke.x * step.x - spoke.y * step.y,
                    spoke.x * step.y + spoke.y * step.x,
                );
            }
        }
        before = after;
    }
    ring
}
