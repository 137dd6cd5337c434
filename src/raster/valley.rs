//! The shape of an image about one place, from a quadratic fitted to nine samples.

use glam::Vec2;

use super::crest::{across, greater};
use super::grid::{MARGIN, SIGMA};
use crate::base::geom::Image;

/// From one of the nine samples to the next.
const SPACING: usize = (1.5 * SIGMA) as usize;
const SCALE: f32 = SIGMA * SIGMA / (SPACING * SPACING) as f32;

/// Curvatures are multiplied by σ², so that they are in grey levels.
#[derive(Clone, Copy)]
pub struct Valley {
    /// The greater principal curvature, and the other.
    pub across: f32,
    pub along: f32,
    /// Of unit length, either way along the floor.
    pub direction: Vec2,
    /// From the place to the nearest point of the floor.
    pub to_floor: Vec2,
    /// The radius of the level line where it crosses the floor: small in a narrow valley, and the
    /// distance from the centre in a round pit.
    pub bluntness: f32,
    pub value: f32,
}

impl Valley {
    /// Those of a row that curve upwards by more than `least`, and whose floor lies within a sample.
    pub fn in_row(image: &Image, y: usize, least: f32) -> impl Iterator<Item = (usize, Self)> {
        let columns = image.passing(y, MARGIN..image.width - MARGIN, SPACING, move |it| {
            Quadratic::fit(it).has_floor(least)
        });
        columns.filter_map(move |x| {
            let row = |y: usize| [x - SPACING, x, x + SPACING].map(|x| image.get(x, y));
            Some((x, Self::new([row(y - SPACING), row(y), row(y + SPACING)])?))
        })
    }

    /// The places 3σ to either side of a point of the floor.
    pub fn banks(&self, floor: Vec2) -> [Vec2; 2] {
        [-3.0, 3.0].map(|sigmas| floor + self.direction.perp() * sigmas * SIGMA)
    }

    fn new(samples: [[f32; 3]; 3]) -> Option<Self> {
        let Quadratic {
            tensor,
            slope,
            greater,
            lesser,
        } = Quadratic::fit(samples);
        let normal = across(tensor)?;
        Some(Self {
            across: greater * SCALE,
            along: lesser * SCALE,
            direction: normal.perp(),
            to_floor: normal * (-slope.dot(normal) / greater * SPACING as f32),
            bluntness: slope.perp_dot(normal).abs() / greater * SPACING as f32,
            value: samples[1][1],
        })
    }
}

/// In steps from one of the nine samples to the next.
struct Quadratic {
    tensor: [f32; 3],
    slope: Vec2,
    /// Its principal curvatures.
    greater: f32,
    lesser: f32,
}

impl Quadratic {
    /// On a 3×3 grid the least-squares matrix comes down to sums of rows and of columns.
    #[inline(always)]
    fn fit([[a, b, c], [d, e, f], [g, h, i]]: [[f32; 3]; 3]) -> Self {
        let (left, centre, right) = (a + d + g, b + e + h, c + f + i);
        let (top, middle, bottom) = (a + b + c, d + e + f, g + h + i);
        let (xx, yy) = (
            (left + right - 2.0 * centre) / 3.0,
            (top + bottom - 2.0 * middle) / 3.0,
        );
        let tensor = [xx, (a + i - c - g) / 4.0, yy];
        Self {
            tensor,
            slope: Vec2::new(right - left, bottom - top) / 6.0,
            greater: greater(tensor),
            lesser: xx + yy - greater(tensor),
        }
    }

    #[inline(always)]
    fn has_floor(&self, least: f32) -> bool {
        let Self {
            tensor: [xx, xy, yy],
            slope: Vec2 { x, y },
            greater,
            lesser,
        } = *self;
        // The square of the slope across, times the gap between the curvatures.
        let steepness = (xx - lesser) * x * x + 2.0 * xy * x * y + (yy - lesser) * y * y;
        (greater * SCALE > least)
            & (steepness * (SPACING * SPACING) as f32 <= greater * greater * (greater - lesser))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded(512))]

        #[test]
        fn a_floor_is_known_without_its_direction(samples in prop::array::uniform3(prop::array::uniform3(0.0..1.0_f32))) {
            let is_near = |it: Valley| it.across > 0.01 && it.to_floor.length() <= 1.0;
            prop_assert_eq!(Quadratic::fit(samples).has_floor(0.01), Valley::new(samples).is_some_and(is_near));
        }
    }
}
