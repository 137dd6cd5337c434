//! Applies a style to what the engine found.

use std::collections::BTreeMap;

use kurbo::Rect;
use rayon::prelude::*;

use super::character::{Character, DepthRange};
use super::drawing::{Drawing, DrawnLayer, Patch};
use super::mark::Mark;
use super::order::order_for_pen;
use super::paths::has_extent;
use super::smooth::smooth_rings;
use crate::diagnostic::diagnostic;
use crate::layer::Layer;
use crate::stroke::Stroke;
use crate::style::{Look, Page, Style};
use crate::trace::{Area, Tracing};

/// The parts of a layer, from the bottom up.
const PARTS: [Option<bool>; 3] = [None, Some(false), Some(true)];

/// A tracing, and the part of the page that its camera fills.
#[derive(Clone, Copy)]
pub(crate) struct Figure<'t> {
    pub tracing: &'t Tracing,
    pub frame: Rect,
}

impl Drawing {
    /// Draws figures of one scene on a page, where they share their layers. `names` has one for each
    /// object; it may be empty if no stroke or area has an object. `split` parts the layers into lit
    /// and shaded ones.
    pub(crate) fn compose(
        figures: &[Figure],
        style: &Style,
        page: &Page,
        names: Vec<String>,
        split: bool,
        grouped: bool,
    ) -> Self {
        let sort = |&figure| Sorted::new(figure, style, split);
        let painter = Painter {
            figures: figures.iter().map(sort).collect(),
            style,
            page,
            grouped,
        };
        let mut notes = Vec::new();
        if style.plotter
            && figures
                .iter()
                .any(|figure| !figure.tracing.areas.is_empty())
        {
            notes.push(diagnostic!(NoEffect:
                "a plotter style has no filled layers; hatch gives shade in strokes"
            ));
        }
        let parts = Layer::stacked()
            .into_iter()
            .flat_map(|layer| PARTS.map(|lit| (layer, lit)));
        let parts: Vec<Part> = parts.filter(|&part| painter.has(part)).collect();
        let layers = parts
            .into_par_iter()
            .map(|part| painter.layer(part))
            .filter(|drawn| !(drawn.marks.is_empty() && drawn.patches.is_empty()))
            .collect();
        Self {
            page: *page,
            background: style.background,
            plotted: style.plotter,
            layers,
            names,
            grouped,
            curves: false,
            sag: 0.0,
            camera: None,
            stages: Vec::new(),
            notes: notes.into(),
        }
    }
}

/// A layer, or its lit or shaded half.
type Part = (Layer, Option<bool>);

/// A figure with its strokes sorted into the parts that they are drawn in.
struct Sorted<'t> {
    figure: Figure<'t>,
    strokes: BTreeMap<Part, Vec<&'t Stroke>>,
    depths: Option<DepthRange>,
}

impl<'t> Sorted<'t> {
    fn new(figure: Figure<'t>, style: &Style, split: bool) -> Self {
        let part = |Stroke { layer, lit, .. }: &Stroke| {
            (*layer, lit.filter(|_| split && !layer.is_whole()))
        };
        let (all, mut strokes) = (&figure.tracing.strokes, BTreeMap::<_, Vec<_>>::new());
        for run in all.chunk_by(|a, b| part(a) == part(b)) {
            strokes.entry(part(&run[0])).or_default().extend(run);
        }
        let thins = |&(layer, lit): &Part| style.look(layer, lit).thinning > 0.0;
        let depths = strokes.keys().any(thins).then(|| DepthRange::of(all));
        Self {
            figure,
            strokes,
            depths: depths.flatten(),
        }
    }

    fn strokes(&self, part: Part) -> &[&'t Stroke] {
        self.strokes.get(&part).map_or(&[], Vec::as_slice)
    }
}

struct Painter<'a> {
    figures: Vec<Sorted<'a>>,
    style: &'a Style,
    page: &'a Page,
    grouped: bool,
}

impl Painter<'_> {
    fn has(&self, part @ (layer, lit): Part) -> bool {
        if layer.is_area() {
            lit.is_none() && !self.style.plotter
        } else {
            self.figures
                .iter()
                .any(|sorted| sorted.strokes.contains_key(&part))
        }
    }

    fn layer(&self, part @ (layer, lit): Part) -> DrawnLayer {
        let look = self.style.look(layer, lit);
        let mut drawn = DrawnLayer {
            layer,
            lit,
            color: look.color.rgb,
            opacity: look.opacity * look.color.opacity(),
            width: self.style.width(look, self.page).0,
            cap: look.cap,
            dashes: Vec::new(),
            marks: Vec::new(),
            patches: Vec::new(),
        };
        if layer.is_area() {
            drawn.patches = self.patches(layer, look);
            return drawn;
        }
        let strokes = self.figures.iter().flat_map(|sorted| sorted.strokes(part));
        let character = self.character(layer, look).bounded(strokes.copied());
        drawn.dashes = character.uncut_dashes().to_vec();
        for sorted in &self.figures {
            drawn.marks.extend(self.marks(sorted, part, &character));
        }
        drawn.marks = self.ordered(drawn.marks, look);
        drawn
    }

    fn group(&self, object: Option<u32>) -> Option<u32> {
        object.filter(|_| self.grouped)
    }

    fn character<'p>(&self, layer: Layer, look: &'p Look) -> Character<'p> {
        let unit = self.page.unit();
        let (width, widened) = self.style.width(look, self.page);
        // As in SVG, an odd number of lengths is said twice.
        let lengths = look
            .dashes
            .iter()
            .cycle()
            .take(look.dashes.len() << (look.dashes.len() % 2));
        Character {
            width,
            // The caps of a wider line would close the gaps, so dashes in `u` grow with it.
            dashes: lengths
                .map(|dash| dash.px(unit * widened.max(1.0)))
                .collect(),
            min_length: look.min_length.px(unit),
            smoothing: look.smoothing.px(unit),
            taper: look.taper.px(unit),
            thinning: look.thinning,
            pressure: look.pressure,
            wobble: look.wobble.px(unit),
            wavelength: look.wavelength.px(unit),
            overshoot: look.overshoot.px(unit),
            passes: look.passes,
            motif: look.motif.as_ref(),
            motif_length: look.motif_length.px(unit),
            plotted: self.style.plotter,
            seed: self.style.seed << 8 | u64::from(layer.number() - 1),
            frame: self.page.frame(),
            depths: None,
        }
    }

    fn marks(&self, sorted: &Sorted, part: Part, character: &Character) -> Vec<Mark> {
        let (look, Figure { tracing, frame }) = (self.style.look(part.0, part.1), sorted.figure);
        let character = Character {
            frame,
            depths: sorted.depths,
            ..character.clone()
        };
        let mut marks = character.draw(sorted.strokes(part), look.color.rgb);
        marks.retain(|mark| has_extent(&mark.points));
        if look.object_color {
            let mut tones = BTreeMap::new();
            for mark in &mut marks {
                let own = mark
                    .object
                    .and_then(|object| tracing.object_colors.get(object as usize));
                if let Some(&own) = own {
                    let tone = || self.style.cel.outline(own, look.darken);
                    mark.color = *tones.entry(own).or_insert_with(tone);
                }
            }
        }
        marks
    }

    fn ordered(&self, mut marks: Vec<Mark>, look: &Look) -> Vec<Mark> {
        let key = |mark: &Mark| (self.group(mark.object), mark.color);
        if self.grouped || look.object_color {
            marks.sort_by_key(key);
        }
        if !self.style.plotter {
            return marks;
        }
        // A joined mark could not say which object, material or lighting it has.
        let key = |mark: &Mark| (key(mark), mark.object, mark.material, mark.lit);
        marks.sort_by_key(key);
        let sizes: Vec<_> = marks
            .chunk_by(|a, b| key(a) == key(b))
            .map(<[_]>::len)
            .collect();
        let mut marks = marks.into_iter();
        let ordered = |size| order_for_pen(marks.by_ref().take(size).collect());
        sizes.into_iter().flat_map(ordered).collect()
    }

    fn patches(&self, layer: Layer, look: &Look) -> Vec<Patch> {
        let areas = self
            .figures
            .iter()
            .flat_map(|sorted| &sorted.figure.tracing.areas);
        let mut colors = BTreeMap::new();
        let own = |area: &Area| match area.layer {
            Layer::Section => (Layer::SectionFill, self.style.look(area.layer, None)),
            layer => (layer, look),
        };
        let patch = |area: &Area| Patch {
            object: area.object,
            color: area.paint.map_or(own(area).1.color.rgb, |paint| {
                let base = paint.color.unwrap_or(self.style.paper());
                let banded = || {
                    let color = self.style.cel.paint(base, paint.band);
                    paint.tint.map_or(color, |tint| tint.over(color))
                };
                *colors.entry(paint).or_insert_with(banded)
            }),
            band: area.paint.map(|paint| paint.band),
            rings: area.rings.clone(),
        };
        let mut patches: Vec<_> = areas
            .filter(|area| own(area).0 == layer)
            .map(patch)
            .collect();
        let smoothing = look.smoothing.px(self.page.unit());
        if smoothing > 0.0 {
            let rings = patches.iter_mut().flat_map(|patch| &mut patch.rings);
            smooth_rings(rings.collect(), smoothing);
        }
        patches.retain_mut(|Patch { rings, .. }| {
            rings.retain(|ring| ring.len() > 2 && has_extent(ring));
            !rings.is_empty()
        });
        patches.sort_by_key(|patch| (self.group(patch.object), patch.band, patch.color));
        patches
    }
}
