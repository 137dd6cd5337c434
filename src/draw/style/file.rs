//! The keys of a style file. Files are stored data: a key, once here, keeps its meaning.

use toml::de::DeTable;

use super::tables::{MAX_STOPS, TOP_KEYS, narrowness, set_darkness, set_table};
use super::value::{Entry, Result, fault_at};
use super::{BUILT_IN, Rules, Style, settings};
use crate::base::layer::Layer;
use crate::base::order::sort_by_key;

const VERSION: u32 = 1;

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
        let message = format!("not valid TOML: {}{hint}", error.message());
        fault_at(text, at, message)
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
        Some(entry) => Style::from_toml(BUILT_IN[entry.choice(Style::NAMES)?])?,
        None => default_base(),
    };

    if let Some(entry) = find("plotter")
        && entry.flag()?
    {
        style.background = None;
    }

    let is_listed = find("layers").is_some();
    // The narrower table wins, wherever it stands in the file.
    sort_by_key(&mut entries, |entry| narrowness(entry.key));
    for entry in entries {
        match entry.key {
            "rule" => style.rules = Rules::read(entry, text, &style)?,
            _ => set_top(&mut style, entry)?,
        }
    }
    style.is_listed_as_exact = style.settings.exact && is_listed;
    Ok(style)
}

fn set_top(style: &mut Style, entry: Entry) -> Result<()> {
    let width = || entry.positive_measure().and_then(|_| entry.length());
    match entry.key {
        "version" | "base" => {}
        "layers" => style.layers = entry.list(Entry::parsed)?.into_iter().collect(),
        "background" => style.background = Some(entry.parsed()?),
        "font" => style.font = Some(entry.string()?.into()),
        "seed" => style.seed = entry.whole(0, u32::MAX)?.into(),
        "plotter" => style.plotter = entry.flag()?,
        "line-width" => style.line_width = Some(width()?),
        "exposure" => style.set_exposure(entry.number(-MAX_STOPS..=MAX_STOPS)?),
        "darkness" => set_darkness(style, entry)?,
        "pen-width" => style.pen_width = Some(width()?),
        _ if style.settings.set(entry)? || set_table(style, entry, false)? => {}
        _ => {
            let mut known = format!(
                "{TOP_KEYS}, {}, [[rule]], [darkness], [lines]",
                settings::KEYS
            );
            known.extend(Layer::ALL.iter().map(|layer| format!(", [{layer}]")));
            return Err(entry.unknown("at the top", &known));
        }
    }
    Ok(())
}
