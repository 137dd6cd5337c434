//! Pages, lengths, colours and style files, read from text.

mod pages;
mod style_files;

use super::*;

pub(crate) fn page(size: &str) -> Page {
    Page::new(Some(size.parse().unwrap()), None, None, None).unwrap()
}

pub(crate) fn style(toml: &str) -> Style {
    Style::from_toml(toml).unwrap()
}

#[track_caller]
pub(crate) fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not {expected} ± {tolerance}"
    );
}
