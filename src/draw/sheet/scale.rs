//! Scales, as length on paper over true length.

use kurbo::{Rect, Size};

use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::geom::tolerance::EXACT_FIT;

pub(crate) const PIXELS_PER_METRE: f64 = 96.0 / 0.0254;

/// A rounded surface reaches past its facets by less than this share of the model's size.
const BULGE: f64 = 0.005;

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

/// The largest scale of two figures up to `greatest`, in words.
pub(crate) fn fitting(greatest: f64) -> String {
    let greatest = greatest * (1.0 + EXACT_FIT);
    let two_figures = |x: f64, round: fn(f64) -> f64| {
        let unit = 10f64.powi(x.log10().floor() as i32);
        round(x / unit * 10.0) * unit / 10.0
    };
    match greatest < 1.0 {
        true => format!("1:{}", two_figures(greatest.recip(), f64::ceil)),
        false => format!("{}:1", two_figures(greatest, f64::floor)),
    }
}

pub(crate) fn too_large(fitting: &str) -> Diagnostic {
    diagnostic!(CutOff:
        "the model does not fit the page at this scale; " Scale " {fitting} would, or a larger "
        Size ", and " Crop " cuts it off"
    )
}

/// A frame that a model fills by this share, widened if need be so that it cuts no outline that
/// lies along it.
pub(crate) fn with_slack(frame: Rect, filled: f64) -> Rect {
    let Size { width, height } = frame.size();
    let spare = (1.0 - filled) / 2.0 * width.min(height);
    frame.inset((BULGE * width.hypot(height) - spare).max(0.0))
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
