//! How near two things in the scene must be to count as touching.

const EPSILON: f64 = f32::EPSILON as f64;

/// The tolerance of something whose coordinates reach `magnitude`. Files hold `f32`, so contact is
/// never exact, and a few roundings pass between the artist's intent and the file.
pub(crate) fn of(magnitude: f64) -> f64 {
    4.0 * EPSILON * magnitude
}

/// A bound on the error of a dot product in `f32` whose terms add up to `magnitude`. Filters are
/// widened by it, so that they never lose what `f64` would find.
pub(crate) const FILTER_ERROR: f32 = 3.0 * f32::EPSILON;

/// The sine of the steepest angle at which a face can count as edge-on, however thin it is.
pub(crate) const STEEPEST_GRAZE: f64 = 0.01;

/// Along a grazing ray, a tolerance stretches; but never to more than this many times itself.
pub(crate) const LONGEST_STRETCH: f64 = 1000.0;

/// The sine of the angle below which two faces in contact lie flush, and no line parts them.
pub(crate) const FLUSH: f64 = 1e-3;
