//! The tables of a style file: one for all lines and one for each layer, at the top or in a rule.

use super::value::{Entry, Result};
use super::{Cap, Look, Style, settings};
use crate::base::layer::Layer;
use crate::base::order::sort_by_key;
use crate::trace::{CutPattern, HatchFollows, Screen};

pub(super) const MAX_LEVELS: u8 = 8;
pub(super) const MAX_STOPS: f64 = 8.0;
const MAX_BANDS: u32 = 8;
const MAX_PASSES: u32 = 4;
const MAX_DASHES: usize = 32;

pub(super) const TOP_KEYS: &str =
    "version, base, layers, background, seed, plotter, line-width, pen-width, font, exposure";
/// Pens are numbered like the layers that plotter software selects, below their lit halves.
const MAX_PEN: u32 = 99;
const LOOK_KEYS: &str = "color, opacity, object-color, darken, width, cap, dashes, min-length, \
    smoothing, taper, thinning, weight, pressure, wobble, wavelength, overshoot, passes, motif, \
    motif-length, pen";

/// Of tables that set one key, the one with the greatest wins.
pub(super) fn narrowness(key: &str) -> usize {
    let (layer, part) = subject(key).unwrap_or_default();
    usize::from(layer.is_some()) + 2 * usize::from(part.is_some())
}

/// The layer that a table is named for, unless it is for all lines, and the index of its lit or
/// shaded look.
fn subject(key: &str) -> Option<(Option<Layer>, Option<usize>)> {
    let (name, part) = match key.rsplit_once('-') {
        Some((name, "lit")) => (name, Some(1)),
        Some((name, "shaded")) => (name, Some(2)),
        _ => (key, None),
    };
    let layer = Layer::ALL.iter().copied().find(|it| it.id() == name);
    let layer = layer.filter(|it| part.is_none() || !it.is_whole());
    (layer.is_some() || name == "lines").then_some((layer, part))
}

fn is_among(keys: &str, key: &str) -> bool {
    keys.split(", ").any(|it| it == key)
}

/// Whether a key of a rule says how a part moves or is listed.
pub(super) fn is_of_part(key: &str) -> bool {
    is_among("move, label, number", key)
}

/// Says whether the entry is the table of a layer, or of all lines.
pub(super) fn set_table(style: &mut Style, table: Entry, in_rule: bool) -> Result<bool> {
    let Some((layer, part)) = subject(table.key) else {
        return Ok(false);
    };
    // What a rule singles out is not thinned to scraps, unless the rule goes on to say so.
    if in_rule && part.is_none() && layer.is_none_or(|it| it == Layer::Hidden) {
        style.thins_hidden = false;
    }
    let name = table.key;
    let known = layer.map_or(LOOK_KEYS.to_owned(), |layer| keys(layer, part));
    for entry in look_table(table)? {
        let key = entry.key;
        // A highlight in the colour of the other lines would be no highlight.
        let meant = Layer::ALL.iter().copied().filter(|&other| match layer {
            Some(layer) => other == layer,
            // Lettering has to stay legible, whatever character the model's lines have.
            None if other.is_note() => matches!(key, "color" | "opacity" | "pen"),
            None => !(other.is_area() || other == Layer::Highlight && key.ends_with("color")),
        });
        let is_cut = layer == Some(Layer::SectionHatch);
        let is_for_all =
            layer.is_some() && !is_cut && key != "crowded" && !is_among(LOOK_KEYS, key);
        if in_rule && key == "show" && part.is_none() {
            match (entry.flag()?, layer) {
                (false, _) => style.withheld = style.withheld | meant.collect(),
                (true, Some(layer)) => {
                    style.layers = style.layers.with(layer);
                    style.withheld = style.withheld.without(layer);
                }
                (true, None) => {
                    let cure = "turn layers on one by one, as in hidden = { show = true }";
                    return Err(entry.error(cure));
                }
            }
        } else if in_rule && is_for_all && is_among(&known, key) {
            return Err(entry.error(format_args!(
                "it holds for the whole drawing; move it out of the rule, to [{name}]"
            )));
        } else if !is_among(&known, key) {
            return Err(entry.unknown(&format!("in [{name}]"), &known));
        } else {
            style.section.has_own_angle |= in_rule && is_cut && key == "angle";
            style.section.has_own_spacing |= in_rule && is_cut && key == "spacing";
            for layer in meant {
                set_layer(style, layer, part, entry)?;
            }
        }
    }
    Ok(true)
}

pub(super) fn set_darkness(style: &mut Style, table: Entry) -> Result<()> {
    for entry in look_table(table)? {
        *match entry.key {
            "black" => &mut style.steering.black,
            "corners" => &mut style.steering.corners,
            "materials" => &mut style.steering.materials,
            _ => return Err(entry.unknown("in [darkness]", "black, corners, materials")),
        } = entry.share()? as f32;
    }
    Ok(())
}

/// A colour turns off an inherited `object-color`, but not one in its own table; and
/// likewise a spacing does `lpi`.
fn look_table(table: Entry) -> Result<Vec<Entry>> {
    let mut entries = table.table()?;
    sort_by_key(&mut entries, |entry| {
        usize::from(matches!(entry.key, "object-color" | "lpi"))
    });
    let is_stray = |it: &&Entry| is_among(TOP_KEYS, it.key) || is_among(settings::KEYS, it.key);
    if let Some(stray) = entries.iter().find(is_stray) {
        let cure = format!("move it out of [{}], to above the first table", table.key);
        return Err(stray.error(cure));
    }
    if let Some(stray) = entries.iter().find(|it| is_of_part(it.key)) {
        return Err(stray.error("it goes in a [[rule]], beside objects and above any table"));
    }
    Ok(entries)
}

fn keys(layer: Layer, part: Option<usize>) -> String {
    match (layer, part) {
        (Layer::Fill, _) => {
            "opacity, smoothing, bands, specular, contrast, shade-tint, min-lightness".to_owned()
        }
        (Layer::SectionHatch, _) => format!("pattern, spacing, angle, {LOOK_KEYS}"),
        (Layer::Shade | Layer::Cast | Layer::SectionFill, _) => {
            "color, opacity, smoothing".to_owned()
        }
        (Layer::Hatch, _) => format!("spacing, lpi, angle, levels, follow, swell, {LOOK_KEYS}"),
        (Layer::Dots, _) => format!("pattern, spacing, lpi, {LOOK_KEYS}"),
        (Layer::Hidden, _) => format!("tangents, opened, crowded, {LOOK_KEYS}"),
        (Layer::Fold | Layer::Tone | Layer::Texture, None) => format!("detail, {LOOK_KEYS}"),
        _ => LOOK_KEYS.to_owned(),
    }
}

/// The key is one of the layer's [`keys`].
fn set_layer(style: &mut Style, layer: Layer, part: Option<usize>, entry: Entry) -> Result<()> {
    let (cel, detail) = (&mut style.cel, || {
        entry.number(0.1..=10.0).map(|it| it as f32)
    });
    match (layer, entry.key) {
        (Layer::Hatch, "spacing") => {
            (style.hatch_spacing, style.hatch_lpi) = (entry.positive_measure()?, None)
        }
        (Layer::Hatch, "lpi") => style.hatch_lpi = Some(entry.number(1.0..=300.0)?),
        (Layer::Hatch, "angle") => style.hatch_degrees = entry.angle()?,
        (Layer::Hatch, "levels") => style.hatch_levels = entry.whole(1, MAX_LEVELS.into())? as u8,
        (Layer::SectionHatch, "spacing") => style.section.spacing = entry.positive_measure()?,
        (Layer::SectionHatch, "angle") => style.section.degrees = entry.angle()?,
        (Layer::SectionHatch, "pattern") => {
            style.section.pattern = entry.named(CutPattern::NAMED)?
        }
        (Layer::Hatch, "follow") => style.hatch_follows = entry.named(HatchFollows::NAMED)?,
        (Layer::Hatch, "swell") => style.hatch_swells = entry.flag()?,
        (Layer::Dots, "pattern") => {
            let all = [Screen::Stipple, Screen::Tones];
            style.dot_screen = all[entry.choice(&["stipple", "screen"])?];
        }
        (Layer::Dots, "spacing") => {
            (style.dot_spacing, style.dot_lpi) = (entry.positive_measure()?, None)
        }
        (Layer::Dots, "lpi") => style.dot_lpi = Some(entry.number(1.0..=300.0)?),
        (Layer::Tone, "detail") => style.details.tone = detail()?,
        (Layer::Fold, "detail") => style.details.fold = detail()?,
        (Layer::Hidden, "tangents") => style.hidden_tangents = entry.flag()?,
        (Layer::Hidden, "crowded") => style.thins_hidden = entry.choice(&["keep", "thin"])? == 1,
        (Layer::Hidden, "opened") => style.hidden_when_opened = entry.flag()?,
        (Layer::Texture, "detail") => style.details.texture = detail()?,
        (Layer::Fill, "bands") => cel.bands = entry.whole(2, MAX_BANDS)? as u8,
        (Layer::Fill, "specular") => cel.specular = entry.flag()?,
        (Layer::Fill, "contrast") => cel.contrast = entry.share()?,
        (Layer::Fill, "shade-tint") => cel.shade_tint = entry.parsed()?,
        (Layer::Fill, "min-lightness") => cel.min_lightness = entry.share()?,
        _ => {
            for look in &mut style.looks[layer as usize][part.map_or(0..3, |it| it..it + 1)] {
                set_look(look, entry)?;
            }
        }
    }
    Ok(())
}

fn set_look(look: &mut Look, entry: Entry) -> Result<()> {
    match entry.key {
        "color" => (look.color, look.object_color) = (entry.parsed()?, false),
        "opacity" => look.opacity = entry.share()?,
        "object-color" => look.object_color = entry.flag()?,
        "darken" => look.darken = entry.share()?,
        "width" => look.width = entry.positive_measure()?,
        "cap" => look.cap = [Cap::Round, Cap::Butt, Cap::Square][entry.choice(&Cap::NAMES)?],
        "dashes" => {
            let dashes = entry.list(Entry::measure)?;
            let all_zero = !dashes.is_empty() && dashes.iter().all(|dash| dash.px(1.0) == 0.0);
            if dashes.len() > MAX_DASHES || all_zero {
                return Err(entry.error(format_args!(
                    "expected up to {MAX_DASHES} lengths that are not all 0, or [] for a solid line"
                )));
            }
            look.dashes = dashes;
        }
        "min-length" => look.min_length = entry.measure()?,
        "smoothing" => look.smoothing = entry.measure()?,
        "taper" => look.taper = entry.measure()?,
        "thinning" => look.thinning = entry.share()?,
        "weight" => look.weight = entry.share()?,
        "pressure" => look.pressure = entry.share()?,
        "wobble" => look.wobble = entry.measure()?,
        "wavelength" => look.wavelength = entry.positive_measure()?,
        "overshoot" => look.overshoot = entry.measure()?,
        "passes" => look.passes = entry.whole(1, MAX_PASSES)? as u8,
        "motif" if entry.string()?.is_empty() => look.motif = None,
        "motif" => look.motif = Some(entry.parsed()?),
        "motif-length" => look.motif_length = entry.positive_measure()?,
        "pen" => look.pen = Some(entry.whole(1, MAX_PEN)?),
        key => unreachable!("a look has no {key}"),
    }
    Ok(())
}
