//! The records that follow a PLY header, as text or in either order of bytes.

use std::str::SplitWhitespace;

use super::header::{Element, Type};
use crate::import::error::{Result, refuse};
use crate::import::plain::statements::{self, parsed};

pub enum Fault {
    Ended,
    /// In the words that follow the record's place.
    Damaged(&'static str),
}

pub type Outcome<T> = std::result::Result<T, Fault>;

pub trait Source {
    fn next(&mut self, kind: Type) -> Outcome<f64>;

    fn start_record(&mut self) -> Outcome<()> {
        Ok(())
    }

    fn end_record(&mut self) -> Outcome<()> {
        Ok(())
    }

    /// For a message about the last record, if it has a line.
    fn place(&self) -> Option<String> {
        None
    }

    /// How much is left that is not padding, and what that counts.
    fn rest(self) -> (usize, [&'static str; 2]);

    /// Gives each record of an element to `take`, as the numbers of each property. No room is made
    /// for what a count promises, so it takes no more than the file holds.
    fn each(
        &mut self,
        element: &Element,
        mut take: impl FnMut(&[Vec<f64>]) -> Outcome<()>,
    ) -> Result<()> {
        let Element { name, count, .. } = element;
        let mut record = vec![Vec::new(); element.properties.len()];
        for index in (0..*count).take_while(|_| !element.properties.is_empty()) {
            match self.fill(element, &mut record).and_then(|()| take(&record)) {
                Ok(()) => {}
                Err(Fault::Ended) => refuse!(
                    "it is truncated: its header counts {count} of \"{name}\", and it holds {index}; \
                     copy or export it again"
                ),
                Err(Fault::Damaged(why)) => {
                    let place = self.place().unwrap_or_else(|| format!("{name} {index}"));
                    refuse!("its PLY data is damaged: {place} {why}")
                }
            }
        }
        Ok(())
    }

    fn fill(&mut self, element: &Element, record: &mut [Vec<f64>]) -> Outcome<()> {
        self.start_record()?;
        for (property, numbers) in element.properties.iter().zip(record) {
            let length = match property.length {
                Some(kind) => whole(self.next(kind)?),
                None => Some(1),
            };
            numbers.clear();
            for _ in 0..length.ok_or(Fault::Damaged("has a list with an impossible length"))? {
                numbers.push(self.next(property.kind)?);
            }
        }
        self.end_record()
    }
}

pub fn whole(number: f64) -> Option<u32> {
    Some(number as u32).filter(|&it| f64::from(it) == number)
}

pub struct Binary<'b> {
    pub rest: &'b [u8],
    pub is_big_endian: bool,
}

impl Binary<'_> {
    /// With the least byte first.
    fn take<const N: usize>(&mut self) -> Outcome<[u8; N]> {
        let (&(mut bytes), rest) = self.rest.split_first_chunk::<N>().ok_or(Fault::Ended)?;
        self.rest = rest;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl Source for Binary<'_> {
    fn next(&mut self, kind: Type) -> Outcome<f64> {
        Ok(match kind {
            Type::I8 => i8::from_le_bytes(self.take()?).into(),
            Type::U8 => u8::from_le_bytes(self.take()?).into(),
            Type::I16 => i16::from_le_bytes(self.take()?).into(),
            Type::U16 => u16::from_le_bytes(self.take()?).into(),
            Type::I32 => i32::from_le_bytes(self.take()?).into(),
            Type::U32 => u32::from_le_bytes(self.take()?).into(),
            Type::I64 => i64::from_le_bytes(self.take()?) as f64,
            Type::U64 => u64::from_le_bytes(self.take()?) as f64,
            Type::F32 => f32::from_le_bytes(self.take()?).into(),
            Type::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    fn rest(self) -> (usize, [&'static str; 2]) {
        let is_padding = self.rest.trim_ascii().iter().all(|&it| it == 0);
        let count = if is_padding { 0 } else { self.rest.len() };
        (count, ["byte", "bytes"])
    }
}

/// One record to a line, so that a lost number cannot shift all that follows.
pub struct Text<'t, L> {
    lines: L,
    line: (usize, &'t str),
    words: SplitWhitespace<'t>,
}

impl<'t, L: Iterator<Item = (usize, &'t str)>> Text<'t, L> {
    pub fn new(lines: L) -> Self {
        Self {
            lines,
            line: (0, ""),
            words: "".split_whitespace(),
        }
    }
}

impl<'t, L: Iterator<Item = (usize, &'t str)>> Source for Text<'t, L> {
    fn next(&mut self, _: Type) -> Outcome<f64> {
        let Some(word) = self.words.next() else {
            let last = self.line;
            self.start_record()?;
            self.line = last;
            return Err(Fault::Damaged("has fewer numbers than the header lists"));
        };
        let number = parsed(word).or_else(|| statements::is_no_number(word).then_some(f64::NAN));
        number.ok_or(Fault::Damaged("should have only numbers"))
    }

    fn start_record(&mut self) -> Outcome<()> {
        let is_remark =
            |it: &str| it.is_empty() || it.starts_with('#') || it.starts_with("comment");
        self.line = (self.lines.find(|it| !is_remark(it.1))).ok_or(Fault::Ended)?;
        self.words = self.line.1.split_whitespace();
        Ok(())
    }

    fn end_record(&mut self) -> Outcome<()> {
        match self.words.next().filter(|it| !it.starts_with('#')) {
            Some(_) => Err(Fault::Damaged("has more numbers than the header lists")),
            None => Ok(()),
        }
    }

    fn place(&self) -> Option<String> {
        Some(statements::quoted(self.line.0, self.line.1))
    }

    fn rest(mut self) -> (usize, [&'static str; 2]) {
        let count = std::iter::from_fn(|| self.start_record().ok()).count();
        (count, ["line", "lines"])
    }
}
