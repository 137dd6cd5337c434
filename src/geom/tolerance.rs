//! How near two things in the scene must be to count as touching.

const EPSILON: f64 = f32::EPSILON as f64;

/// The share of an object's size that rounding is never allowed to stand for, however far out the
/// object lies: a fifth of a pixel if it fills the default page.
const COARSEST: f64 = 1.0 / 8192.0;

/// What rounding can do to numbers that reach `magnitude`. Files hold `f32`, so contact is never
/// exact, and a few roundings pass between the artist's intent and the file.
pub(crate) fn of(magnitude: f64) -> f64 {
    4.0 * EPSILON * magnitude
}

/// The tolerance of an object of this size, whose numbers reach `magnitude`.
pub(crate) fn of_object(size: f64, magnitude: f64) -> f64 {
    of(magnitude).min(COARSEST * size)
}

/// The share of a line that the tolerance between two objects can close as a gap.
pub(crate) const WIDEST_GAP: f64 = 0.01;

/// A bound on the error of a dot product in `f32` whose terms add up to `magnitude`. Filters are
/// widened by it, so that they never lose what `f64` would find.
pub(crate) const FILTER_ERROR: f32 = 3.0 * f32::EPSILON;

/// The sine of the steepest angle at which a face can count as edge-on, however thin it is.
pub(crate) const STEEPEST_GRAZE: f64 = 0.01;

/// Along a grazing ray, a tolerance stretches; but never to more than this many times itself.
pub(crate) const LONGEST_STRETCH: f64 = 1000.0;

/// The sine of the angle below which two faces in contact lie flush, and no line parts them.
pub(crate) const FLUSH: f64 = 1e-3;

/// The rim of a spot light or of a lamp's range is drawn with this many sides, which stray from it
/// by 0.02 px where it is 2,000 px across.
pub(crate) const RIM_SIDES: usize = 512;

/// The share of its distance from the light within which a point is on such a rim: well above the
/// rounding of `f64`, and far below anything seen.
pub(crate) const ON_RIM: f64 = 1e-9;
