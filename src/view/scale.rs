//! Scales, as length on paper over true length.

use crate::geom::tolerance::EXACT_FIT;

pub(crate) const PIXELS_PER_METRE: f64 = 96.0 / 0.0254;

/// The largest of ISO 5455's scales up to `greatest`: 1, 2 or 5 times a power of ten.
pub(crate) fn standard(greatest: f64) -> f64 {
    let greatest = greatest * (1.0 + EXACT_FIT);
    let decade = 10f64.powi(greatest.log10().floor() as i32);
    let step = [5.0, 2.0]
        .into_iter()
        .find(|step| step * decade <= greatest);
    step.unwrap_or(1.0) * decade
}

/// Such as `1:50` or `2.5:1`.
pub(crate) fn worded(scale: f64) -> String {
    let number = (scale.max(scale.recip()) * 100.0).round() / 100.0;
    match scale < 1.0 {
        true => format!("1:{number}"),
        false => format!("{number}:1"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_goes_down_to_a_standard_one() {
        let scales = [0.0199, 0.02, 0.49, 0.999, 1.0, 4.9, 12.0].map(|it| worded(standard(it)));
        assert_eq!(
            scales,
            ["1:100", "1:50", "1:5", "1:2", "1:1", "2:1", "10:1"]
        );
    }
}
