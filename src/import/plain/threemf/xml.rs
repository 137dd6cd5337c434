//! Walks XML as it is unpacked, so that it is never in memory whole.

use std::borrow::Cow;
use std::io::{self, BufReader, Read};
use std::str::FromStr;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::escape::unescape;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Error, Reader};

use crate::base::diagnostic::Diagnostic;
use crate::import::error::{Result, refusal, refuse};
use crate::import::limits;
use crate::import::plain::statements::parsed;

/// In bytes: an XML declaration is no longer.
const DECLARATION: u64 = 256;

pub enum Item<'x> {
    Tag(Tag<'x>),
    Text(&'x str),
}

pub struct Tag<'x> {
    start: &'x BytesStart<'x>,
    /// Without its prefix.
    pub name: &'x str,
    pub prefix: Option<&'x str>,
}

/// One attribute of a tag, which it may lack.
#[derive(Clone, Copy)]
pub struct Value<'x> {
    tag: &'x Tag<'x>,
    name: &'static str,
    given: Option<&'x str>,
}

/// Calls `visit` with each tag and text, and with what it made of the tag round that. If it makes
/// nothing of a tag, it sees nothing inside it.
pub fn walk<P: Copy>(
    source: &mut dyn Read,
    outside: P,
    mut visit: impl FnMut(P, Item) -> Result<Option<P>>,
) -> Result<()> {
    let mut head = Vec::new();
    if let Err(cause) = source.take(DECLARATION).read_to_end(&mut head) {
        return Err(damaged(&cause));
    }
    let mut text = DecodeReaderBytesBuilder::new();
    let encoding = declared(&head).unwrap_or(encoding_rs::UTF_8);
    let text = text.encoding(Some(encoding)).bom_override(true);
    let text = text.build_with_buffer(head.chain(source), vec![0; 1 << 16]);
    let text = BufReader::with_capacity(1 << 16, text.expect("the buffer is large enough"));
    let mut reader = Reader::from_reader(text.take(0));
    reader.config_mut().trim_text(true);
    let (mut buffer, mut open) = (Vec::new(), Vec::new());
    loop {
        buffer.clear();
        reader.get_mut().set_limit(limits::XML_PIECE);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            let mib = limits::XML_PIECE >> 20;
            refuse!("it unpacks to a tag or text past the limit of {mib} MiB");
        }
        let parent = open.last().copied().unwrap_or(Some(outside));
        let mut visit = |item| parent.map_or(Ok(None), |parent| visit(parent, item));
        match &event {
            Ok(Event::Start(tag)) => {
                open.push(visit(Item::Tag(Tag::new(tag)))?);
                limits::check(open.len() as u64, limits::NESTING as u64, "nested tags")?;
            }
            Ok(Event::Empty(tag)) => _ = visit(Item::Tag(Tag::new(tag)))?,
            Ok(Event::Text(text)) => _ = visit(Item::Text(text))?,
            Ok(Event::End(_)) => _ = open.pop(),
            Ok(Event::Eof) if open.is_empty() => return Ok(()),
            Ok(Event::Eof) => refuse!("its XML is truncated; export the model again"),
            Ok(_) => {}
            Err(Error::Io(cause)) => return Err(damaged(cause)),
            Err(cause) => {
                let at = reader.error_position();
                refuse!("its XML is malformed at byte {at}: {cause}")
            }
        }
    }
}

fn damaged(cause: &io::Error) -> Diagnostic {
    refusal(format_args!(
        "it is damaged, and cannot be unpacked ({cause})"
    ))
}

/// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
fn declared(head: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(head).read_event() else {
        return None;
    };
    let label = declaration.encoding()?.ok()?;
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

impl<'x> Tag<'x> {
    fn new(start: &'x BytesStart<'x>) -> Self {
        let (name, prefix) = start.name().decompose();
        Self {
            start,
            name: name.into_inner(),
            prefix: prefix.map(|it| it.into_inner()),
        }
    }

    /// Gives each name and value, as they are written, to `take`.
    #[inline(always)]
    pub fn attributes(&self, mut take: impl FnMut(&'x str, &'x str)) -> Result<()> {
        for attribute in self.start.attributes().with_checks(false) {
            match attribute {
                Ok(Attribute {
                    key,
                    value: Cow::Borrowed(value),
                }) => take(key.0, value),
                Ok(_) => unreachable!("a tag lends its attributes"),
                Err(cause) => refuse!("a <{}> is malformed: {cause}", self.name),
            }
        }
        Ok(())
    }

    /// Finds attributes in one pass. A name that starts with a colon takes any prefix. It is
    /// inlined so that the names are constants.
    #[inline(always)]
    pub fn values<const N: usize>(&self, names: [&'static str; N]) -> Result<[Value<'_>; N]> {
        let mut values = [Value {
            tag: self,
            name: "",
            given: None,
        }; N];
        for (value, name) in values.iter_mut().zip(names) {
            value.name = name;
        }
        self.attributes(|key, text| {
            let is_it = |name: &&str| match name.as_bytes() {
                [b':', ..] => key.ends_with(name),
                name => name.len() == key.len() && key.bytes().zip(name).all(|(a, &b)| a == b),
            };
            if let Some(place) = names.iter().position(is_it) {
                values[place].given = Some(text.trim_ascii());
            }
        })?;
        Ok(values)
    }
}

impl Value<'_> {
    /// As it is written; empty if the tag lacks it.
    pub fn raw(&self) -> &str {
        self.given.unwrap_or_default()
    }

    /// Slicers have written a bare `&` in names, which then stand as they are.
    pub fn text(&self) -> String {
        let text = unescape(self.raw());
        let text = text.as_deref().unwrap_or(self.raw()).trim();
        text.chars().take(limits::NAME_LETTERS).collect()
    }

    /// What `read` makes of it, which is an error if that is nothing.
    pub fn read<T>(&self, wanted: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        read(self.raw()).ok_or_else(|| {
            let (tag, name, raw) = (self.tag.name, self.name, self.raw());
            match self.given {
                Some(_) => refusal(format_args!(
                    "a <{tag}> has {name}=\"{raw}\", which should be {wanted}"
                )),
                None => refusal(format_args!("a <{tag}> has no {name}")),
            }
        })
    }

    pub fn number(&self) -> Result<f32> {
        self.read("a number", parsed)
    }

    pub fn index(&self) -> Result<u32> {
        self.read("a whole number", |it| it.parse().ok())
    }

    pub fn index_if_any(&self) -> Result<Option<u32>> {
        (!self.raw().is_empty()).then(|| self.index()).transpose()
    }

    pub fn list<T: FromStr>(&self) -> Result<Vec<T>> {
        self.read("a list of numbers", |it| {
            it.split_whitespace().map(parsed).collect()
        })
    }
}
