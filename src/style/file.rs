//! The keys of a style file. Files are stored data: a key, once here, keeps its meaning.

use toml::de::DeTable;

use super::value::{Entry, StyleError};
use super::{AREAS, Cap, Pen, Style, WHOLE};
use crate::layer::Layer;

const VERSION: u32 = 1;
pub(super) const MAX_LEVELS: u8 = 8;
const MAX_BANDS: u32 = 8;
const MAX_PASSES: u32 = 4;
const MAX_DASHES: usize = 32;

const TOP_KEYS: &str = "version, base, layers, background, seed, plotter";
const PEN_KEYS: &str = "color, opacity, object-color, darken, width, cap, dashes, min-length, \
    smoothing, taper, thinning, pressure, wobble, wavelength, overshoot, passes, motif, \
    motif-length";

type Result<T> = std::result::Result<T, StyleError>;

/// `default_base` gives the style to start from where the file names none.
pub(super) fn read(text: &str, default_base: fn() -> Style) -> Result<Style> {
    let document = DeTable::parse(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let line = text.get(..at).and_then(|before| before.rsplit('\n').next());
        let hint = match line {
            Some(line) if line.contains('=') && !line.contains(['"', '\'']) => {
                "; words and lengths with a unit go in quotes, as in width = \"0.5mm\""
            }
            _ => "",
        };
        StyleError::at(
            text,
            at,
            format_args!("not valid TOML: {}{hint}", error.message()),
        )
    })?;
    let mut entries = Entry::all(document.get_ref(), text);
    let find = |key| entries.iter().copied().find(|entry| entry.key == key);

    // First, since a later version's keys would otherwise be reported as mistakes.
    if let Some(entry) = find("version") {
        let version = entry.whole(1, u32::MAX)?;
        if version > VERSION {
            return Err(entry.error(format_args!(
                "this release reads version {VERSION}, not {version}; update lineart"
            )));
        }
    }
    let mut style = match find("base") {
        Some(entry) => Style::built_in(Style::NAMES[entry.choice(Style::NAMES)?]),
        None => None,
    }
    .unwrap_or_else(default_base);

    if let Some(entry) = find("plotter")
        && entry.flag()?
    {
        style.background = None;
    }

    // The narrower table wins, wherever it stands in the file.
    entries.sort_by_key(|entry| match layer_table(entry.key) {
        None => 0,
        Some((_, None)) => 1,
        Some((_, Some(_))) => 2,
    });
    for entry in entries {
        set_top(&mut style, entry)?;
    }
    Ok(style)
}

/// The layer that a table is named for, and the index of its lit or shaded pen.
fn layer_table(key: &str) -> Option<(Layer, Option<usize>)> {
    let part = |suffix, index| {
        let layer = key.strip_suffix(suffix)?.parse().ok()?;
        (!WHOLE.has(layer)).then_some((layer, Some(index)))
    };
    let whole = Layer::ALL.iter().find(|layer| layer.id() == key);
    whole
        .map(|&layer| (layer, None))
        .or_else(|| part("-lit", 1))
        .or_else(|| part("-shaded", 2))
}

fn set_top(style: &mut Style, entry: Entry) -> Result<()> {
    match entry.key {
        "version" | "base" => {}
        "layers" => style.set_layers(entry.list(Entry::parsed)?),
        "background" => style.background = Some(entry.parsed()?),
        "seed" => style.seed = entry.whole(0, u32::MAX)?.into(),
        "plotter" => style.plotter = entry.flag()?,
        "lines" => {
            for entry in pen_table(entry)? {
                let layers = Layer::ALL.iter().zip(&mut style.pens);
                // A highlight in the colour of the other lines would be no highlight.
                let own = |layer| layer == Layer::Highlight && entry.key.ends_with("color");
                let lines = layers.filter(|&(&layer, _)| !AREAS.has(layer) && !own(layer));
                let mut pens: Vec<_> = lines.flat_map(|(_, pens)| pens).collect();
                if !set_pens(&mut pens, entry)? {
                    return Err(entry.unknown("in [lines]", PEN_KEYS));
                }
            }
        }
        name => {
            let Some((layer, part)) = layer_table(name) else {
                let tables: Vec<_> = Layer::ALL
                    .iter()
                    .map(|layer| format!("[{layer}]"))
                    .collect();
                let known = format!("{TOP_KEYS}, [lines], {}", tables.join(", "));
                return Err(entry.unknown("at the top", &known));
            };
            for entry in pen_table(entry)? {
                if !set_layer(style, layer, part, entry)? {
                    return Err(entry.unknown(&format!("in [{name}]"), &keys(layer, part)));
                }
            }
        }
    }
    Ok(())
}

/// A colour turns off an inherited `object-color`, but not one in its own table.
fn pen_table(entry: Entry) -> Result<Vec<Entry>> {
    let mut entries = entry.table()?;
    entries.sort_by_key(|entry| entry.key == "object-color");
    match entries
        .iter()
        .find(|inner| TOP_KEYS.split(", ").any(|key| key == inner.key))
    {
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
        (Layer::Shade | Layer::Cast, _) => "color, opacity, smoothing".to_owned(),
        (Layer::Hatch, _) => format!("spacing, angle, levels, {PEN_KEYS}"),
        (Layer::Tone, None) => format!("detail, {PEN_KEYS}"),
        _ => PEN_KEYS.to_owned(),
    }
}

/// Says whether the layer has this key.
fn set_layer(style: &mut Style, layer: Layer, part: Option<usize>, entry: Entry) -> Result<bool> {
    let palette = &mut style.palette;
    match (layer, entry.key) {
        (Layer::Hatch, "spacing") => style.hatch_spacing = entry.positive_measure()?,
        (Layer::Hatch, "angle") => style.hatch_degrees = entry.number(-360.0..=360.0)?,
        (Layer::Hatch, "levels") => style.hatch_levels = entry.whole(1, MAX_LEVELS.into())? as u8,
        (Layer::Tone, "detail") if part.is_none() => {
            style.tone_detail = entry.number(0.1..=10.0)?
        }
        (Layer::Fill, "bands") => palette.bands = entry.whole(2, MAX_BANDS)? as u8,
        (Layer::Fill, "specular") => palette.specular = entry.flag()?,
        (Layer::Fill, "contrast") => palette.contrast = entry.share()?,
        (Layer::Fill, "shade-tint") => palette.shade_tint = entry.parsed()?,
        (Layer::Fill, "min-lightness") => palette.min_lightness = entry.share()?,
        (Layer::Fill, "color") => return Ok(false),
        (_, key) if AREAS.has(layer) && !matches!(key, "color" | "opacity" | "smoothing") => {
            return Ok(false);
        }
        _ => {
            let pens = &mut style.pens[layer as usize][part.map_or(0..3, |index| index..index + 1)];
            return set_pens(&mut pens.iter_mut().collect::<Vec<_>>(), entry);
        }
    }
    Ok(true)
}

/// Says whether a pen has this key.
fn set_pens(pens: &mut [&mut Pen], entry: Entry) -> Result<bool> {
    fn set<T: Clone>(pens: &mut [&mut Pen], value: T, field: fn(&mut Pen) -> &mut T) {
        pens.iter_mut().for_each(|pen| *field(pen) = value.clone());
    }
    match entry.key {
        "color" => {
            set(pens, entry.parsed()?, |pen| &mut pen.color);
            set(pens, false, |pen| &mut pen.object_color);
        }
        "opacity" => set(pens, entry.share()?, |pen| &mut pen.opacity),
        "object-color" => set(pens, entry.flag()?, |pen| &mut pen.object_color),
        "darken" => set(pens, entry.share()?, |pen| &mut pen.darken),
        "width" => set(pens, entry.positive_measure()?, |pen| &mut pen.width),
        "cap" => {
            let index = entry.choice(&["round", "butt", "square"])?;
            set(pens, [Cap::Round, Cap::Butt, Cap::Square][index], |pen| {
                &mut pen.cap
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
            set(pens, dashes, |pen| &mut pen.dashes);
        }
        "min-length" => set(pens, entry.measure()?, |pen| &mut pen.min_length),
        "smoothing" => set(pens, entry.measure()?, |pen| &mut pen.smoothing),
        "taper" => set(pens, entry.measure()?, |pen| &mut pen.taper),
        "thinning" => set(pens, entry.share()?, |pen| &mut pen.thinning),
        "pressure" => set(pens, entry.share()?, |pen| &mut pen.pressure),
        "wobble" => set(pens, entry.measure()?, |pen| &mut pen.wobble),
        "wavelength" => set(pens, entry.positive_measure()?, |pen| &mut pen.wavelength),
        "overshoot" => set(pens, entry.measure()?, |pen| &mut pen.overshoot),
        "passes" => set(pens, entry.whole(1, MAX_PASSES)? as u8, |pen| {
            &mut pen.passes
        }),
        "motif" => {
            let motif = if entry.string()?.is_empty() {
                None
            } else {
                Some(entry.parsed()?)
            };
            set(pens, motif, |pen| &mut pen.motif);
        }
        "motif-length" => set(pens, entry.positive_measure()?, |pen| &mut pen.motif_length),
        _ => return Ok(false),
    }
    Ok(true)
}
