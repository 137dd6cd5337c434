//! What a style's hatching and dots come to on a page.

use super::{Measure, PX_PER_INCH, Page, Style};
use crate::base::layer::{Layer, Layers};
use crate::reshape::Way;
use crate::trace::{
    CutPattern, Dots, Grading, HatchFollows, Hatching, SectionHatching, TooManyMarks,
};

/// Closer hatching is a flat tone that `shade` gives for far less work.
const MIN_HATCH_SPACING: f64 = 0.25;

/// Lines of hatching lie this many widths of the pen apart, at least.
const PENS_APART: f64 = 2.0;

impl Style {
    pub(super) fn grades_hatching(&self) -> bool {
        self.hatch_swells || self.hatch_follows != HatchFollows::Page && self.hatch_levels > 1
    }

    pub(crate) fn hatching(&self, page: &Page) -> Hatching {
        let grading = match self.hatch_swells {
            true if !self.plotter => Grading::Swelling,
            _ if self.grades_hatching() => Grading::Spacing,
            _ => Grading::Shade,
        };
        let least = MIN_HATCH_SPACING.max(PENS_APART * self.pen_px(page));
        Hatching {
            spacing: self
                .spacing(self.hatch_spacing, self.hatch_lpi, page)
                .max(least),
            angle: self.hatch_degrees.to_radians(),
            levels: self.hatch_levels,
            follows: self.hatch_follows,
            grading,
        }
    }

    fn spacing(&self, spacing: Measure, lpi: Option<f64>, page: &Page) -> f64 {
        // Larger paper is seen from farther off, and a pen cannot lay a printer's screen.
        let lpi = lpi.filter(|_| page.is_paper() && !self.plotter);
        lpi.map_or(page.px(spacing), |lpi| {
            (PX_PER_INCH / lpi * page.unit().max(1.0)).max(TooManyMarks::least_spread(page.frame()))
        })
    }

    pub(crate) fn dots(&self, page: &Page) -> Dots {
        Dots {
            screen: self.dot_screen,
            spacing: self
                .spacing(self.dot_spacing, self.dot_lpi, page)
                .max(self.pen_px(page)),
            touches: self.plotter,
        }
    }

    pub(crate) fn section_hatching(&self, page: &Page, layers: Layers) -> SectionHatching {
        /// The share of its width by which each line of a solid face moves on.
        const OVERLAPPING: f64 = 0.8;
        let pen = self.width(self.look(Layer::SectionHatch, None), page).0;
        let is_filled = layers.has(Layer::SectionFill) && !self.plotter;
        SectionHatching {
            pattern: self.section.pattern,
            spacing: page.px(self.section.spacing).max(MIN_HATCH_SPACING),
            has_own_spacing: self.section.has_own_spacing,
            way: Way {
                degrees: self.section.degrees,
                is_given: self.section.has_own_angle,
                is_crossed: self.section.pattern == CutPattern::Crossed,
                is_staggered: false,
            },
            solid: (!is_filled).then(|| (OVERLAPPING * pen).max(MIN_HATCH_SPACING)),
        }
    }
}
