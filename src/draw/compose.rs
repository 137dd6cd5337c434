//! Applies a style to what the engine found.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::drawing::{Drawing, Patch, Sheet};
use super::page::Page;
use super::path_data::has_extent;
use super::style::{AREAS, Pen, Style, WHOLE};
use crate::diagnostic::{Cause, Diagnostic};
use crate::layer::Layer;
use crate::scene::Rgb;
use crate::strokes::{Character, DepthRange, Mark, order_for_pen, smooth_rings};
use crate::tracing::{Area, Stroke, Tracing};

/// From the bottom up: fills, then shading, then lines from the lightest to the heaviest.
const STACK: [Layer; Layer::ALL.len()] = [
    Layer::Fill,
    Layer::Shade,
    Layer::Cast,
    Layer::Hatch,
    Layer::Highlight,
    Layer::Tone,
    Layer::Hidden,
    Layer::Shadow,
    Layer::LightContour,
    Layer::Loose,
    Layer::Intersection,
    Layer::Material,
    Layer::Crease,
    Layer::Border,
    Layer::Contour,
    Layer::Silhouette,
];

/// The parts of a layer, from the bottom up.
const PARTS: [Option<bool>; 3] = [None, Some(false), Some(true)];

impl Drawing {
    /// `names` has one for each of the scene's objects; it may be empty if no stroke or area has an
    /// object. `split` parts the layers into lit and shaded ones.
    pub(crate) fn compose(
        tracing: Tracing,
        style: &Style,
        page: &Page,
        names: Vec<String>,
        split: bool,
        group_by_object: bool,
    ) -> Self {
        let Tracing {
            strokes,
            mut areas,
            object_colors,
            stages,
        } = tracing;
        let part = |stroke: &Stroke| stroke.lit.filter(|_| split && !WHOLE.has(stroke.layer));
        let thins = |stroke: &Stroke| style.pen(stroke.layer, part(stroke)).thinning > 0.0;
        let depths = strokes
            .iter()
            .any(thins)
            .then(|| DepthRange::of(&strokes))
            .flatten();

        let slot = |stroke: &Stroke| {
            stroke.layer as usize * PARTS.len() + part(stroke).map_or(0, |lit| 1 + usize::from(lit))
        };
        let mut counts = [0; STACK.len() * PARTS.len()];
        strokes.iter().for_each(|stroke| counts[slot(stroke)] += 1);
        let mut sorted = counts.map(Vec::with_capacity);
        strokes
            .into_iter()
            .for_each(|stroke| sorted[slot(&stroke)].push(stroke));

        let mut notes = Vec::new();
        if style.plotter && !areas.is_empty() {
            let text = "a plotter style has no filled layers; hatch gives shade in strokes";
            notes.push(Diagnostic::new(Cause::NoEffect, text));
            areas.clear();
        }

        let painter = Painter {
            style,
            page,
            object_colors,
            depths,
            grouped: group_by_object,
        };
        let mut work = Vec::new();
        for layer in STACK {
            for (index, lit) in PARTS.into_iter().enumerate() {
                let strokes = std::mem::take(&mut sorted[layer as usize * PARTS.len() + index]);
                let areas: Vec<_> = areas.extract_if(.., |area| area.layer == layer).collect();
                if !(strokes.is_empty() && areas.is_empty()) {
                    work.push((layer, lit, strokes, areas));
                }
            }
        }
        let sheets = work
            .into_par_iter()
            .map(|(layer, lit, strokes, areas)| painter.sheet(layer, lit, strokes, areas))
            .filter(|sheet| !(sheet.marks.is_empty() && sheet.patches.is_empty()))
            .collect();
        Self {
            page: *page,
            background: style.background,
            plotted: style.plotter,
            sheets,
            names,
            grouped: group_by_object,
            stages,
            notes: notes.into(),
        }
    }
}

struct Painter<'a> {
    style: &'a Style,
    page: &'a Page,
    object_colors: Vec<Rgb>,
    depths: Option<DepthRange>,
    grouped: bool,
}

impl Painter<'_> {
    fn sheet(
        &self,
        layer: Layer,
        lit: Option<bool>,
        strokes: Vec<Stroke>,
        areas: Vec<Area>,
    ) -> Sheet {
        let pen = self.style.pen(layer, lit);
        let mut sheet = Sheet {
            layer,
            lit,
            color: pen.color.rgb,
            opacity: pen.opacity * pen.color.opacity(),
            width: self.style.width(pen, self.page).0,
            cap: pen.cap,
            dashes: Vec::new(),
            marks: Vec::new(),
            patches: Vec::new(),
        };
        if AREAS.has(layer) {
            sheet.patches = self.patches(pen, areas);
        } else {
            let character = self.character(layer, pen).bounded(&strokes);
            sheet.dashes = character.uncut_dashes().to_vec();
            sheet.marks = self.marks(pen, &character, strokes);
        }
        sheet
    }

    fn group(&self, object: Option<u32>) -> Option<u32> {
        object.filter(|_| self.grouped)
    }

    fn character<'p>(&self, layer: Layer, pen: &'p Pen) -> Character<'p> {
        let unit = self.page.unit();
        let (width, widened) = self.style.width(pen, self.page);
        // As in SVG, an odd number of lengths is said twice.
        let lengths = pen
            .dashes
            .iter()
            .cycle()
            .take(pen.dashes.len() << (pen.dashes.len() % 2));
        Character {
            width,
            // The caps of a wider line would close the gaps, so dashes in `u` grow with it.
            dashes: lengths
                .map(|dash| dash.px(unit * widened.max(1.0)))
                .collect(),
            min_length: pen.min_length.px(unit),
            smoothing: pen.smoothing.px(unit),
            taper: pen.taper.px(unit),
            thinning: pen.thinning,
            pressure: pen.pressure,
            wobble: pen.wobble.px(unit),
            wavelength: pen.wavelength.px(unit),
            overshoot: pen.overshoot.px(unit),
            passes: pen.passes,
            motif: pen.motif.as_ref(),
            motif_length: pen.motif_length.px(unit),
            plotted: self.style.plotter,
            seed: self.style.seed << 8 | layer as u64,
            frame: self.page.frame(),
            depths: self.depths,
        }
    }

    fn marks(&self, pen: &Pen, character: &Character, strokes: Vec<Stroke>) -> Vec<Mark> {
        let mut marks = character.draw(strokes, pen.color.rgb);
        marks.retain(|mark| has_extent(&mark.points));
        if pen.object_color {
            let mut tones = BTreeMap::new();
            for mark in &mut marks {
                let own = mark
                    .object
                    .and_then(|object| self.object_colors.get(object as usize));
                if let Some(&own) = own {
                    let tone = || self.style.palette.outline(own, pen.darken);
                    mark.color = *tones.entry(own).or_insert_with(tone);
                }
            }
        }
        let key = |mark: &Mark| (self.group(mark.object), mark.color);
        if self.grouped || pen.object_color {
            marks.sort_by_key(key);
        }
        if !self.style.plotter {
            return marks;
        }
        // A joined mark could not say which object or lighting it has.
        let key = |mark: &Mark| (key(mark), mark.object, mark.lit);
        marks.sort_by_key(key);
        let sizes: Vec<_> = marks
            .chunk_by(|a, b| key(a) == key(b))
            .map(<[_]>::len)
            .collect();
        let mut marks = marks.into_iter();
        let ordered = |size| order_for_pen(marks.by_ref().take(size).collect());
        sizes.into_iter().flat_map(ordered).collect()
    }

    fn patches(&self, pen: &Pen, mut areas: Vec<Area>) -> Vec<Patch> {
        let smoothing = pen.smoothing.px(self.page.unit());
        if smoothing > 0.0 {
            smooth_rings(
                areas.iter_mut().flat_map(|area| &mut area.rings).collect(),
                smoothing,
            );
        }
        let mut colors = BTreeMap::new();
        let mut patches = Vec::with_capacity(areas.len());
        for Area {
            object,
            paint,
            mut rings,
            ..
        } in areas
        {
            rings.retain(|ring| ring.len() > 2 && has_extent(ring));
            let color = paint.map_or(pen.color.rgb, |paint| {
                *colors
                    .entry(paint)
                    .or_insert_with(|| self.style.palette.paint(paint))
            });
            if !rings.is_empty() {
                patches.push(Patch {
                    object,
                    color,
                    band: paint.map(|paint| paint.band),
                    rings,
                });
            }
        }
        patches.sort_by_key(|patch| (self.group(patch.object), patch.band, patch.color));
        patches
    }
}
