//! The tables of a style file: one for all lines and one for each layer, at the top or in a rule.

use super::value::Entry;
use super::{Cap, Look, Style, settings};
use crate::base::diagnostic::Diagnostic;
use crate::base::layer::Layer;
use crate::trace::{HatchFollows, Screen};

pub(super) const MAX_LEVELS: u8 = 8;
const MAX_BANDS: u32 = 8;
const MAX_PASSES: u32 = 4;
const MAX_DASHES: usize = 32;

pub(super) const TOP_KEYS: &str =
    "version, base, layers, background, seed, plotter, line-width, pen-width, font";
/// Pens are numbered like the layers that plotter software selects, below their lit halves.
const MAX_PEN: u32 = 99;
const LOOK_KEYS: &str = "color, opacity, object-color, darken, width, cap, dashes, min-length, \
    smoothing, taper, thinning, pressure, wobble, wavelength, overshoot, passes, motif, \
    motif-length, pen";

type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) fn narrowness(key: &str) -> u8 {
    match layer_table(key) {
        None => u8::from(matches!(key, "lines-lit" | "lines-shaded")) * 2,
        Some((_, None)) => 1,
        Some((_, Some(_))) => 3,
    }
}

/// The layer that a table is named for, and the index of its lit or shaded look.
fn layer_table(key: &str) -> Option<(Layer, Option<usize>)> {
    let part = |suffix, index| {
        let layer: Layer = key.strip_suffix(suffix)?.parse().ok()?;
        (!layer.is_whole()).then_some((layer, Some(index)))
    };
    let whole = Layer::ALL.iter().find(|layer| layer.id() == key);
    whole
        .map(|&layer| (layer, None))
        .or_else(|| part("-lit", 1))
        .or_else(|| part("-shaded", 2))
}

/// Says whether the entry is the table of a layer, or of all lines.
pub(super) fn set_table(style: &mut Style, table: Entry, in_rule: bool) -> Result<bool> {
    let (name, all) = (table.key, ["lines", "lines-lit", "lines-shaded"]);
    let (layer, part) = match (all.iter().position(|&it| it == name), layer_table(name)) {
        (Some(index), _) => (None, Some(index).filter(|&index| index > 0)),
        (_, Some((layer, part))) => (Some(layer), part),
        _ => return Ok(false),
    };
    // What a rule singles out is not thinned to scraps, unless the rule goes on to say so.
    if in_rule && part.is_none() && layer.is_none_or(|it| it == Layer::Hidden) {
        style.thins_hidden = false;
    }
    for entry in look_table(table)? {
        // A highlight in the colour of the other lines would be no highlight.
        let is_meant = |other: Layer| match layer {
            Some(layer) => other == layer,
            // Lettering has to stay legible, whatever character the model's lines have.
            None if other.is_note() => matches!(entry.key, "color" | "opacity" | "pen"),
            None => !(other.is_area() || other == Layer::Highlight && entry.key.ends_with("color")),
        };
        let is_known = if in_rule && entry.key == "show" && part.is_none() {
            let show = entry.flag()?;
            if show && layer.is_none() {
                return Err(
                    entry.error("turn layers on one by one, as in hidden = { show = true }")
                );
            }
            let meant = |&it: &Layer| is_meant(it);
            for layer in Layer::ALL.iter().copied().filter(meant) {
                (style.layers, style.withheld) = match show {
                    true => (style.layers.with(layer), style.withheld.without(layer)),
                    false => (style.layers, style.withheld.with(layer)),
                };
            }
            true
        } else if let Some(layer) = layer {
            if in_rule
                && entry.key != "crowded"
                && !LOOK_KEYS.split(", ").any(|key| key == entry.key)
                && keys(layer, part).contains(entry.key)
            {
                return Err(entry.error(format_args!(
                    "it holds for the whole drawing; move it out of the rule, to [{name}]"
                )));
            }
            set_layer(style, layer, part, entry)?
        } else {
            let layers = Layer::ALL
                .iter()
                .zip(&mut style.looks)
                .filter(|it| is_meant(*it.0));
            let parts =
                layers.flat_map(|(_, looks)| &mut looks[part.map_or(0..3, |it| it..it + 1)]);
            set_looks(&mut parts.collect::<Vec<_>>(), entry)?
        };
        if !is_known {
            let known = layer.map_or(LOOK_KEYS.to_owned(), |layer| keys(layer, part));
            return Err(entry.unknown(&format!("in [{name}]"), &known));
        }
    }
    Ok(true)
}

/// A colour turns off an inherited `object-color`, but not one in its own table; and
/// likewise a spacing does `lpi`.
fn look_table(entry: Entry) -> Result<Vec<Entry>> {
    let mut entries = entry.table()?;
    entries.sort_by_key(|entry| matches!(entry.key, "object-color" | "lpi"));
    match entries.iter().find(|inner| {
        TOP_KEYS
            .split(", ")
            .chain(settings::KEYS.split(", "))
            .any(|key| key == inner.key)
    }) {
        Some(stray) => Err(stray.error(format_args!(
            "move it out of [{}], to above the first table",
            entry.key
        ))),
        None => Ok(entries),
    }
}

fn keys(layer: Layer, part: Option<usize>) -> String {
    match (layer, part) {
        (Layer::Fill, _) => {
            "opacity, smoothing, bands, specular, contrast, shade-tint, min-lightness".to_owned()
        }
        (Layer::SectionHatch, _) => format!("spacing, angle, {LOOK_KEYS}"),
        (Layer::Shade | Layer::Cast | Layer::SectionFill, _) => {
            "color, opacity, smoothing".to_owned()
        }
        (Layer::Hatch, _) => format!("spacing, angle, levels, follow, swell, {LOOK_KEYS}"),
        (Layer::Dots, _) => format!("pattern, spacing, lpi, {LOOK_KEYS}"),
        (Layer::Hidden, _) => format!("tangents, opened, crowded, {LOOK_KEYS}"),
        (Layer::Tone | Layer::Texture, None) => format!("detail, {LOOK_KEYS}"),
        _ => LOOK_KEYS.to_owned(),
    }
}

/// Says whether the layer has this key.
fn set_layer(style: &mut Style, layer: Layer, part: Option<usize>, entry: Entry) -> Result<bool> {
    let cel = &mut style.cel;
    match (layer, entry.key) {
        (Layer::Hatch, "spacing") => style.hatch_spacing = entry.positive_measure()?,
        (Layer::Hatch, "angle") => style.hatch_degrees = entry.number(-360.0..=360.0)?,
        (Layer::Hatch, "levels") => style.hatch_levels = entry.whole(1, MAX_LEVELS.into())? as u8,
        (Layer::SectionHatch, "spacing") => style.section_spacing = entry.positive_measure()?,
        (Layer::SectionHatch, "angle") => style.section_degrees = entry.number(-360.0..=360.0)?,
        (Layer::Hatch, "follow") => {
            let all = [HatchFollows::Page, HatchFollows::Form, HatchFollows::Slices];
            style.hatch_follows = all[entry.choice(&["page", "form", "slices"])?];
        }
        (Layer::Hatch, "swell") => style.hatch_swells = entry.flag()?,
        (Layer::Dots, "pattern") => {
            style.dot_screen =
                [Screen::Stipple, Screen::Tones][entry.choice(&["stipple", "screen"])?]
        }
        (Layer::Dots, "spacing") => {
            (style.dot_spacing, style.dot_lpi) = (entry.positive_measure()?, None)
        }
        (Layer::Dots, "lpi") => style.dot_lpi = Some(entry.number(1.0..=300.0)?),
        (Layer::Tone, "detail") if part.is_none() => {
            style.tone_detail = entry.number(0.1..=10.0)?
        }
        (Layer::Hidden, "tangents") => style.hidden_tangents = entry.flag()?,
        (Layer::Hidden, "crowded") => style.thins_hidden = entry.choice(&["keep", "thin"])? == 1,
        (Layer::Hidden, "opened") => style.hidden_when_opened = entry.flag()?,
        (Layer::Texture, "detail") if part.is_none() => {
            style.texture_detail = entry.number(0.1..=10.0)?
        }
        (Layer::Fill, "bands") => cel.bands = entry.whole(2, MAX_BANDS)? as u8,
        (Layer::Fill, "specular") => cel.specular = entry.flag()?,
        (Layer::Fill, "contrast") => cel.contrast = entry.share()?,
        (Layer::Fill, "shade-tint") => cel.shade_tint = entry.parsed()?,
        (Layer::Fill, "min-lightness") => cel.min_lightness = entry.share()?,
        (Layer::Fill, "color") => return Ok(false),
        (_, key) if layer.is_area() && !matches!(key, "color" | "opacity" | "smoothing") => {
            return Ok(false);
        }
        _ => {
            let looks =
                &mut style.looks[layer as usize][part.map_or(0..3, |index| index..index + 1)];
            return set_looks(&mut looks.iter_mut().collect::<Vec<_>>(), entry);
        }
    }
    Ok(true)
}

/// Says whether a look has this key.
fn set_looks(looks: &mut [&mut Look], entry: Entry) -> Result<bool> {
    fn set<T: Clone>(looks: &mut [&mut Look], value: T, field: fn(&mut Look) -> &mut T) {
        looks
            .iter_mut()
            .for_each(|look| *field(look) = value.clone());
    }
    match entry.key {
        "color" => {
            set(looks, entry.parsed()?, |look| &mut look.color);
            set(looks, false, |look| &mut look.object_color);
        }
        "opacity" => set(looks, entry.share()?, |look| &mut look.opacity),
        "object-color" => set(looks, entry.flag()?, |look| &mut look.object_color),
        "darken" => set(looks, entry.share()?, |look| &mut look.darken),
        "width" => set(looks, entry.positive_measure()?, |look| &mut look.width),
        "cap" => {
            let index = entry.choice(&["round", "butt", "square"])?;
            set(looks, [Cap::Round, Cap::Butt, Cap::Square][index], |look| {
                &mut look.cap
            });
        }
        "dashes" => {
            let dashes = entry.list(Entry::measure)?;
            let all_zero = !dashes.is_empty() && dashes.iter().all(|dash| dash.px(1.0) == 0.0);
            if dashes.len() > MAX_DASHES || all_zero {
                return Err(entry.error(format_args!(
                    "expected up to {MAX_DASHES} lengths that are not all 0, or [] for a solid line"
                )));
            }
            set(looks, dashes, |look| &mut look.dashes);
        }
        "min-length" => set(looks, entry.measure()?, |look| &mut look.min_length),
        "smoothing" => set(looks, entry.measure()?, |look| &mut look.smoothing),
        "taper" => set(looks, entry.measure()?, |look| &mut look.taper),
        "thinning" => set(looks, entry.share()?, |look| &mut look.thinning),
        "pressure" => set(looks, entry.share()?, |look| &mut look.pressure),
        "wobble" => set(looks, entry.measure()?, |look| &mut look.wobble),
        "wavelength" => set(looks, entry.positive_measure()?, |look| {
            &mut look.wavelength
        }),
        "overshoot" => set(looks, entry.measure()?, |look| &mut look.overshoot),
        "passes" => set(looks, entry.whole(1, MAX_PASSES)? as u8, |look| {
            &mut look.passes
        }),
        "motif" => {
            let motif = if entry.string()?.is_empty() {
                None
            } else {
                Some(entry.parsed()?)
            };
            set(looks, motif, |look| &mut look.motif);
        }
        "pen" => set(looks, Some(entry.whole(1, MAX_PEN)?), |look| &mut look.pen),
        "motif-length" => set(looks, entry.positive_measure()?, |look| {
            &mut look.motif_length
        }),
        _ => return Ok(false),
    }
    Ok(true)
}
