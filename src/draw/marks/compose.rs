//! Applies a style to what the engine found.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use kurbo::Rect;

use super::character::{Character, DepthRange};
use super::drawing::{Drawing, DrawnLayer, Patch};
use super::mark::Mark;
use super::paths::has_extent;
use super::pens;
use super::smooth::smooth_rings;
use super::thinning::thin_for_pen;
use crate::base::diagnostic::diagnostic;
use crate::base::layer::Layer;
use crate::base::order::{rank, sort_by_key};
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::draw::style::{Cap, Look, Measure, Page, Style};
use crate::reshape::RuleSet;
use crate::trace::{Area, Tracing};

/// In the page's units: weight makes no line of the model thinner, so that it still prints.
const LIGHTEST: f64 = 0.6;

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
        let rules_of = |it: &Figure| {
            let (tracing, rules) = (it.tracing, &it.tracing.rules);
            let owners = tracing.strokes.iter().map(|it| (it.object, it.material));
            let owners = owners.chain(tracing.areas.iter().map(|it| (it.object, None)));
            let owners = owners.take_while(|_| !rules.is_empty());
            Vec::from_iter(owners.map(|(object, material)| rules.of(object, material)))
        };
        let styles = style
            .rules
            .applied(style, figures.iter().flat_map(rules_of).chain([0]));
        let thinned: Vec<_> = figures
            .iter()
            .map(|it| thin_for_pen(&it.tracing.strokes, it.frame, style.pen_px(page)))
            .collect();
        let sorted = figures
            .iter()
            .zip(&thinned)
            .map(|(&figure, strokes)| Sorted::new(figure, strokes, &styles, split));
        let painter = Painter {
            figures: sorted.collect(),
            style,
            styles: &styles,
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
        let parts = painter
            .figures
            .iter()
            .flat_map(|it| it.strokes.keys().chain(it.areas.keys()));
        let parts = BTreeSet::from_iter(parts.copied());
        let mut layers = parallel::map(parts, |part| painter.layer(part));
        layers.retain(|drawn| !(drawn.marks.is_empty() && drawn.patches.is_empty()));
        let layers = pens::gather(layers, style.plotter, grouped);
        Self {
            page: *page,
            background: style.background,
            plotted: style.plotter,
            layers,
            names,
            grouped,
            curves: false,
            sag: 0.0,
            circles: Default::default(),
            cuts: Default::default(),
            camera: None,
            light: None,
            view: Rect::ZERO,
            origin: (0.0, page.size().height).into(),
            labels: Vec::new(),
            stages: Vec::new(),
            notes,
        }
    }
}

/// What is drawn with one look. They sort from the bottom of the page up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    height: u8,
    layer: Layer,
    /// For the lit or shaded half of a layer.
    lit: Option<bool>,
    rules: RuleSet,
    is_area: bool,
    /// The bits of the width of dots that have their own.
    size: Option<u32>,
}

/// A figure with its strokes and areas sorted into the parts that they are drawn in.
struct Sorted<'t> {
    figure: Figure<'t>,
    strokes: BTreeMap<Part, Vec<&'t Stroke>>,
    areas: BTreeMap<Part, Vec<&'t Area>>,
    depths: Option<DepthRange>,
}

impl<'t> Sorted<'t> {
    fn new(
        figure: Figure<'t>,
        all: &'t [Stroke],
        styles: &BTreeMap<RuleSet, Style>,
        split: bool,
    ) -> Self {
        let tracing = figure.tracing;
        let part = |layer: Layer, object, material| {
            let rules = tracing.rules.of(object, material);
            let shows = |&layer: &Layer| styles[&rules].shows(layer);
            // Where a rule has no silhouette, its lines are still there.
            let stand_in = Some(Layer::Contour).filter(|_| layer == Layer::Silhouette);
            let layer = Some(layer).into_iter().chain(stand_in).find(shows)?;
            Some(Part {
                height: layer.height(),
                layer,
                lit: None,
                rules,
                is_area: false,
                size: None,
            })
        };
        let of_stroke = |it: &Stroke| {
            Some(Part {
                lit: it.lit.filter(|_| split && !it.layer.is_whole()),
                size: it
                    .weights
                    .first()
                    .filter(|_| it.layer == Layer::Dots)
                    .map(|it| it.to_bits()),
                ..part(it.layer, it.object, it.material)?
            })
        };
        let (mut strokes, mut areas) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for stroke in all {
            if let Some(part) = of_stroke(stroke) {
                strokes.entry(part).or_default().push(stroke);
            }
        }
        for area in tracing.areas.iter().filter(|_| !styles[&0].plotter) {
            // A thin cut face is filled in the colour of its outline.
            let layer = if area.layer == Layer::Section {
                Layer::SectionFill
            } else {
                area.layer
            };
            if let Some(mut part) = part(layer, area.object, None) {
                part.is_area = true;
                areas.entry(part).or_default().push(area);
            }
        }
        let thins = |it: &Part| styles[&it.rules].look(it.layer, it.lit).thinning > 0.0;
        let depths = strokes.keys().any(thins).then(|| DepthRange::of(all));
        Self {
            figure,
            strokes,
            areas,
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
    /// As each set of rules that is met leaves it.
    styles: &'a BTreeMap<RuleSet, Style>,
    page: &'a Page,
    grouped: bool,
}

impl Painter<'_> {
    fn look(&self, part: Part) -> &Look {
        self.styles[&part.rules].look(part.layer, part.lit)
    }

    fn layer(&self, part @ Part { layer, lit, .. }: Part) -> DrawnLayer {
        let (look, size) = (self.look(part), part.size.map(f32::from_bits));
        let mut drawn = DrawnLayer {
            layer,
            lit,
            pen: look.pen,
            color: look.color.rgb,
            opacity: look.opacity * look.color.opacity(),
            width: size.map_or(self.style.width(look, self.page).0, f64::from),
            cap: if layer == Layer::Dots {
                Cap::Round
            } else {
                look.cap
            },
            dashes: Vec::new(),
            marks: Vec::new(),
            patches: Vec::new(),
        };
        let strokes = self.figures.iter().flat_map(|sorted| sorted.strokes(part));
        if part.is_area {
            drawn.patches = self.patches(part);
        } else if layer == Layer::Dots {
            let dot = |it: &&Stroke| Mark::along(it, it.points.clone(), drawn.color);
            drawn.marks = self.ordered(strokes.map(dot).collect(), look);
        } else {
            let character = self.character(layer, look).bounded(strokes.copied());
            drawn.dashes = character.uncut_dashes().to_vec();
            let marks = self
                .figures
                .iter()
                .flat_map(|it| self.marks(it, part, &character));
            drawn.marks = self.ordered(marks.collect(), look);
        }
        drawn
    }

    fn group(&self, object: Option<u32>) -> Option<u32> {
        object.filter(|_| self.grouped)
    }

    fn character<'p>(&self, layer: Layer, look: &'p Look) -> Character<'p> {
        let page = self.page;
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
                .map(|&dash| match dash {
                    Measure::Units(_) => page.px(dash) * widened.max(1.0),
                    Measure::Px(_) => page.px(dash),
                })
                .collect(),
            min_length: page.px(look.min_length),
            smoothing: page.px(look.smoothing),
            taper: page.px(look.taper),
            thinning: look.thinning,
            weight: look.weight,
            lightest: (if matches!(layer, Layer::Fold | Layer::Tone | Layer::Highlight) {
                0.0
            } else {
                LIGHTEST * page.unit() / width
            })
            .min(0.8) as f32,
            is_opaque: look.opacity * look.color.opacity() == 1.0,
            pressure: look.pressure,
            wobble: page.px(look.wobble),
            wavelength: page.px(look.wavelength),
            overshoot: page.px(look.overshoot),
            passes: look.passes,
            motif: look.motif.as_ref(),
            motif_length: page.px(look.motif_length),
            plotted: self.style.plotter,
            seed: self.style.seed << 8 | u64::from(layer.number() - 1),
            frame: self.page.frame(),
            depths: None,
            anchors: None,
            swells: false,
        }
    }

    fn marks(&self, sorted: &Sorted, part: Part, character: &Character) -> Vec<Mark> {
        let (look, Figure { tracing, frame }) = (self.look(part), sorted.figure);
        let character = Character {
            frame,
            depths: sorted.depths,
            anchors: tracing.anchors.as_ref(),
            ..character.clone()
        };
        let mut marks = character.draw(sorted.strokes(part), look.color.rgb);
        marks.retain(|mark| has_extent(&mark.points));
        if look.object_color {
            let mut tones = HashMap::new();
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
        if self.grouped || look.object_color || marks.iter().any(|it| !it.stress.0.is_empty()) {
            sort_by_key(&mut marks, |it| (key(it), rank(it.share())));
        }
        marks
    }

    fn patches(&self, part: Part) -> Vec<Patch> {
        let look = self.look(part);
        let areas = self
            .figures
            .iter()
            .flat_map(|it| it.areas.get(&part))
            .flatten();
        let mut colors = HashMap::new();
        let own = |area: &Area| match area.layer {
            Layer::Section => self.styles[&part.rules].look(area.layer, None),
            _ => look,
        };
        let patch = |area: &Area| Patch {
            object: area.object,
            color: area.paint.map_or(own(area).color.rgb, |paint| {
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
        let mut patches: Vec<_> = areas.copied().map(patch).collect();
        let smoothing = self.page.px(look.smoothing);
        if smoothing > 0.0 {
            let rings = patches.iter_mut().flat_map(|patch| &mut patch.rings);
            smooth_rings(rings.collect(), smoothing);
        }
        patches.retain_mut(|Patch { rings, .. }| {
            rings.retain(|ring| ring.len() > 2 && has_extent(ring));
            !rings.is_empty()
        });
        sort_by_key(&mut patches, |patch| {
            (self.group(patch.object), patch.band, patch.color)
        });
        patches
    }
}
