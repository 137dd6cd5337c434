//! Reads the values of flags.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use lineart::{Format, Layer, Length, Plane, Projection, Side, Target, Units};

use super::input;

type Result<T> = std::result::Result<T, String>;
type Choices<T> = &'static [(&'static str, T)];

pub const SIDES: Choices<Side> = &[
    ("front", Side::Front),
    ("back", Side::Back),
    ("left", Side::Left),
    ("right", Side::Right),
    ("top", Side::Top),
    ("bottom", Side::Bottom),
    ("iso", Side::Iso),
];

pub const UNITS: Choices<Units> = &[
    ("m", Units::Metres),
    ("cm", Units::Centimetres),
    ("mm", Units::Millimetres),
    ("in", Units::Inches),
    ("ft", Units::Feet),
];

pub const PROJECTIONS: Choices<Projection> =
    &[("third", Projection::Third), ("first", Projection::First)];

pub fn choice<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(move |given| {
        let found = choices.iter().find(|it| it.0.eq_ignore_ascii_case(&given));
        found.expect("only these names pass").1
    })
}

pub fn formats() -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL.iter().map(|format| format.extension());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>())
}

pub fn layer(text: &str) -> Result<Layer> {
    text.trim().to_ascii_lowercase().parse()
}

/// Standard input can be read only once, and is the input's.
pub fn added() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match input::is_standard(&path) || path.is_dir() {
        true => Err("it takes one file; give each its own --add"),
        false => Ok(path),
    })
}

pub fn number(text: &str) -> Result<f64> {
    // Text pasted from a document has a real minus sign.
    let number = text.trim().replace('\u{2212}', "-").parse().ok();
    let finite = number.filter(|number: &f64| number.is_finite());
    finite.ok_or_else(|| format!("{text:?} is not a number"))
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N]> {
    let numbers = text.split(',').map(number).collect::<Result<Vec<_>>>()?;
    let wrong_count = |_| format!("write {N} numbers, with commas between them");
    numbers.try_into().map_err(wrong_count)
}

/// Numbers with a comma are meant as a point, even where there are too few.
pub fn target(text: &str) -> Result<Target> {
    if text.contains(',') && text.split(',').all(|part| number(part).is_ok()) {
        return numbers(text).map(Target::Point);
    }
    Ok(Target::Node(text.to_owned()))
}

/// `x`, `y=1.2`, or a point and a normal.
pub fn plane(text: &str) -> Result<Plane> {
    let (axis, at) = text
        .split_once('=')
        .map_or((text, None), |it| (it.0, Some(it.1)));
    let across = match &*axis.trim().to_ascii_lowercase() {
        "x" => Plane::X,
        "y" => Plane::Y,
        "z" => Plane::Z,
        _ => {
            let form = |_| "write x, y or z, a place such as y=1.2, or X,Y,Z,NX,NY,NZ".to_owned();
            let [x, y, z, normal @ ..] = numbers::<6>(text).map_err(form)?;
            return Ok(Plane::Through([x, y, z], normal));
        }
    };
    Ok(across(at.map(number).transpose()?))
}

pub fn ratio(text: &str) -> Result<f64> {
    let form = || "write a ratio, such as 1:50 or 2:1".to_owned();
    let (paper, model) = text.split_once([':', '/']).ok_or_else(form)?;
    let (paper, model) = (number(paper)?, number(model)?);
    (paper > 0.0 && model > 0.0)
        .then_some(paper / model)
        .ok_or_else(form)
}

pub fn positive_length(text: &str) -> Result<Length> {
    let length = Some(text.parse::<Length>()?).filter(|length| length.px() > 0.0);
    length.ok_or_else(|| "it must be above 0".to_owned())
}

/// With whether it names its unit.
pub fn length_and_unit(text: &str) -> Result<(Length, bool)> {
    Ok((text.parse()?, text.trim().ends_with(char::is_alphabetic)))
}

/// `7..9`, `7..`, `..9` or `7`.
pub fn frames(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let end = |text: &str, open| match text.trim() {
        "" => Some(open),
        text => text.parse().ok(),
    };
    match (end(first, 1), end(last, u32::MAX)) {
        (Some(first), Some(last)) if 1 <= first && first <= last => Ok(first..=last),
        _ => Err("write the first and the last frame, counted from 1, such as 7..9".to_owned()),
    }
}

/// The patterns of one group.
pub type Globs = Vec<String>;

/// Parts a list at its commas, except those inside a glob's brackets or after a backslash.
pub fn globs(text: &str) -> Result<Globs> {
    let (mut depth, mut escaped) = (0u32, false);
    let parts = text.split(|c| {
        if std::mem::take(&mut escaped) {
            return false;
        }
        match c {
            '\\' => escaped = true,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    });
    let parts = parts.map(str::trim).filter(|part| !part.is_empty());
    let globs: Vec<_> = parts.map(str::to_owned).collect();
    if globs.is_empty() {
        return Err("name at least one node".to_owned());
    }
    Ok(globs)
}

pub fn stops(text: &str) -> Result<f64> {
    let stops = Some(number(text)?).filter(|it| it.abs() <= 8.0);
    stops.ok_or_else(|| "expected from -8 to 8 stops".into())
}
