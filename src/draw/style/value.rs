//! The values in a style file, each checked where it stands so that an error can name its line.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Measure;
use super::length::{Length, MAX_PX, split_unit};
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::base::order::sort_by_key;

/// What is wrong with a style file, after the line on which it is.
pub(super) fn fault_at(text: &str, offset: usize, message: impl Display) -> Diagnostic {
    let line = 1 + text.bytes().take(offset).filter(|&it| it == b'\n').count();
    let message = message.to_string().replace(char::is_control, " ");
    diagnostic!(Style: "line {line}: {message}")
}

pub(super) type Result<T> = std::result::Result<T, Diagnostic>;

/// A key and its value.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
    text: &'a str,
}

impl<'a> Entry<'a> {
    /// In the order of the file, so that the first mistake is the one reported.
    pub fn all(table: &'a DeTable<'a>, text: &'a str) -> Vec<Self> {
        let entry = |(key, value): (&'a Spanned<toml::de::DeString<'a>>, _)| Self {
            key: key.get_ref(),
            value,
            text,
        };
        let mut entries: Vec<_> = table.iter().map(entry).collect();
        sort_by_key(&mut entries, |entry| entry.value.span().start);
        entries
    }

    fn fault(self, message: impl Display) -> Diagnostic {
        fault_at(self.text, self.value.span().start, message)
    }

    pub fn error(self, message: impl Display) -> Diagnostic {
        self.fault(format_args!("{}: {message}", self.key))
    }

    /// `place` says where the key stands, and `known` what may stand there.
    pub fn unknown(self, place: &str, known: &str) -> Diagnostic {
        let key = self.key;
        self.fault(format!("unknown key {key:?} {place}; there are {known}"))
    }

    fn expected(self, what: impl Display) -> Diagnostic {
        let found = match self.value.get_ref() {
            DeValue::Table(_) => "a table",
            DeValue::Array(_) => "a list",
            _ => self.text.get(self.value.span()).unwrap_or_default(),
        };
        self.error(format_args!("expected {what}, not {found}"))
    }

    pub fn table(self) -> Result<Vec<Self>> {
        let table = self.value.get_ref().as_table();
        let table = table.ok_or_else(|| self.expected(format_args!("a table, [{}]", self.key)))?;
        Ok(Self::all(table, self.text))
    }

    pub fn list<T>(self, item: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        let list = self.value.get_ref().as_array();
        let list = list.ok_or_else(|| self.expected("a list in [square brackets]"))?;
        list.iter()
            .map(|value| item(Self { value, ..self }))
            .collect()
    }

    pub fn flag(self) -> Result<bool> {
        let flag = self.value.get_ref().as_bool();
        flag.ok_or_else(|| self.expected("true or false"))
    }

    pub fn string(self) -> Result<&'a str> {
        let text = self.value.get_ref().as_str();
        text.ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn parsed<T: FromStr<Err = String>>(self) -> Result<T> {
        self.string()?.parse().map_err(|why| self.error(why))
    }

    /// The index of the value among the choices.
    pub fn choice(self, choices: &[&str]) -> Result<usize> {
        let text = self.value.get_ref().as_str().unwrap_or_default().trim();
        let index = choices.iter().position(|it| it.eq_ignore_ascii_case(text));
        index.ok_or_else(|| self.expected(format_args!("one of {}", choices.join(", "))))
    }

    pub fn named<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let names = Vec::from_iter(choices.iter().map(|it| it.0));
        Ok(choices[self.choice(&names)?].1)
    }

    fn as_number(self) -> Option<f64> {
        match self.value.get_ref() {
            DeValue::Integer(n) => Some(i64::from_str_radix(n.as_str(), n.radix()).ok()? as f64),
            DeValue::Float(n) => n.as_str().parse().ok(),
            _ => None,
        }
    }

    pub fn number(self, range: RangeInclusive<f64>) -> Result<f64> {
        let (low, high) = (range.start(), range.end());
        let number = self.as_number().filter(|number| range.contains(number));
        number.ok_or_else(|| self.expected(format_args!("a number from {low} to {high}")))
    }

    pub fn share(self) -> Result<f64> {
        self.number(0.0..=1.0)
    }

    /// In degrees.
    pub fn angle(self) -> Result<f64> {
        self.number(-360.0..=360.0)
    }

    pub fn whole(self, low: u32, high: u32) -> Result<u32> {
        let range = f64::from(low)..=f64::from(high);
        match self.as_number() {
            Some(number) if range.contains(&number) && number.fract() == 0.0 => Ok(number as u32),
            _ => Err(self.expected(format_args!("a whole number from {low} to {high}"))),
        }
    }

    pub fn measure(self) -> Result<Measure> {
        let measure = match self.value.get_ref().as_str() {
            None => self.as_number().map(Measure::Px),
            Some(text) => match split_unit(text) {
                (number, "u" | "U") => number.parse().ok().map(Measure::Units),
                _ => text.parse().ok().map(Length::px).map(Measure::Px),
            },
        };
        match measure {
            Some(measure) if (0.0..=MAX_PX).contains(&measure.px(1.0)) => Ok(measure),
            _ => Err(self.expected(format_args!(
                "a length from 0 to {MAX_PX} px, in u, px, mm, cm, in or pt, such as \"0.5mm\""
            ))),
        }
    }

    /// A length that does not follow the page.
    pub fn length(self) -> Result<Length> {
        match self.measure()? {
            Measure::Px(px) => Ok(Length(px)),
            Measure::Units(_) => Err(self.expected("a length in px, mm, cm, in or pt")),
        }
    }

    /// A length of at least a hundredth of a pixel, the least that a drawing can hold.
    pub fn positive_measure(self) -> Result<Measure> {
        let measure = Some(self.measure()?).filter(|measure| measure.px(1.0) >= 0.01);
        measure.ok_or_else(|| self.expected("a length of 0.01 px or more"))
    }
}
