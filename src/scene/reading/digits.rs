//! How closely a file's numbers can put a vertex on its surface.

use crate::base::geom::Bounds;
use crate::scene::Geometry;

/// A share of the mesh's size. CAD programs find the curves along which faces meet no more exactly.
const SOLVED: f64 = 2e-5;
/// A step of more than this share of the mesh's size is the designer's grid, and no rounding.
const COARSEST: f64 = 6e-4;
const SAMPLES: usize = 64;

/// In the mesh's own units.
#[derive(Clone, Copy)]
pub(crate) struct Precision {
    /// About the most by which rounding moves a vertex.
    pub noise: f64,
    /// A vertex this near a surface is on it.
    pub tolerance: f64,
}

impl Precision {
    /// Whether the numbers are so coarse that much fits them by chance.
    pub(super) fn is_coarse(&self, size: f64) -> bool {
        self.noise > 2.0 * SOLVED * size
    }

    pub(super) fn of(geometry: &Geometry, bounds: &Bounds) -> Self {
        let (size, reach) = (bounds.diagonal(), f64::from(bounds.reach().max_element()));
        let binary = f64::from(f32::EPSILON) * reach;
        let is_fine = |step: &f64| *step < COARSEST * size;
        let step = last_digit(geometry, reach, binary)
            .filter(is_fine)
            .or_else(|| grid(geometry, binary).filter(is_fine));
        let noise = (binary + step.unwrap_or(0.0) * 0.75).min(COARSEST * size);
        Self {
            noise,
            tolerance: (SOLVED * size).max(2.0 * noise),
        }
    }
}

/// What the last digit of the largest numbers is worth, if that is more than `finest`. Text has a
/// fixed count either of decimals or of significant digits.
fn last_digit(geometry: &Geometry, reach: f64, finest: f64) -> Option<f64> {
    let stride = (geometry.positions.len() / SAMPLES) | 1;
    let numbers = geometry
        .positions
        .iter()
        .step_by(stride)
        .flat_map(|it| it.to_array());
    let top = Some(reach).filter(|it| it.is_normal())?.log10().floor() as i32;
    let (mut decimals, mut digits) = (-top, 0);
    for number in numbers.filter(|it| it.is_normal()) {
        let (exact, first) = (
            f64::from(number),
            f64::from(number).abs().log10().floor() as i32,
        );
        let is_enough = |&count: &i32| {
            let scale = 10_f64.powi(count);
            ((exact * scale).round() / scale) as f32 == number
        };
        let needed = (-first..9 - first).find(is_enough)?;
        (decimals, digits) = (decimals.max(needed), digits.max(needed + first));
        if 10_f64.powi(-decimals.min(digits - top)) < finest {
            return None;
        }
    }
    Some(10_f64.powi(-decimals.min(digits - top)))
}

/// The step of the grid that a compressor has put the vertices on, if it has.
fn grid(geometry: &Geometry, binary: f64) -> Option<f64> {
    let first = &geometry.positions[..geometry.positions.len().min(4 * SAMPLES)];
    let mut gaps = Vec::new();
    for axis in (0..3).filter(|_| first.len() >= SAMPLES) {
        let mut numbers = Vec::from_iter(first.iter().map(|it| f64::from(it[axis])));
        numbers.sort_unstable_by(f64::total_cmp);
        gaps.extend(
            numbers
                .windows(2)
                .map(|two| two[1] - two[0])
                .filter(|&gap| gap > 4.0 * binary),
        );
    }
    let step = gaps.iter().copied().reduce(f64::min)?;
    let error = |gap: f64| binary * (1.0 + gap / step);
    gaps.retain(|&gap| error(gap) < step / 8.0 && gap < 64.0 * step);
    let is_whole = |&gap: &f64| ((gap / step).round() * step - gap).abs() <= error(gap);
    (gaps.len() >= 16 && gaps.iter().all(is_whole)).then_some(step)
}
