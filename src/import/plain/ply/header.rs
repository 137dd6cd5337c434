//! The header of a PLY file: its elements, and the properties that each record of them has.

use crate::import::error::{Result, refuse};
use crate::import::plain::statements::{self, first_word};

pub const END: &str = "end_header";

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Type {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return None,
        })
    }
}

pub struct Property {
    name: String,
    pub kind: Type,
    /// That of its length, if it is a list.
    pub length: Option<Type>,
}

pub struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

impl Element {
    fn find(&self, names: &[&str], is_list: bool) -> Option<usize> {
        let is_it = |it: &Property| it.length.is_some() == is_list && names.contains(&&*it.name);
        self.properties.iter().position(is_it)
    }

    /// The place among its properties of a list with one of these names.
    pub fn list(&self, names: &[&str]) -> Option<usize> {
        self.find(names, true)
    }

    /// The places of the numbers that go together, by the first of their spellings that it has.
    pub fn numbers<const N: usize>(&self, spellings: &[[&str; N]]) -> Option<[usize; N]> {
        spellings.iter().find_map(|names| {
            let places = names.iter().filter_map(|&it| self.find(&[it], false));
            Vec::from_iter(places).try_into().ok()
        })
    }
}

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The files that `comment TextureFile` names.
    pub images: Vec<String>,
}

impl Header {
    /// Takes the lines up to its end.
    pub fn read<'t>(lines: &mut impl Iterator<Item = (usize, &'t str)>) -> Result<Self> {
        let mut lines = lines.filter(|(_, line)| !line.is_empty());
        if !(lines.next()).is_some_and(|(_, line)| line.eq_ignore_ascii_case("ply")) {
            refuse!("it does not start with \"ply\", as a PLY file does; export the model again");
        }
        let (mut encoding, mut elements, mut images) = (None, Vec::<Element>::new(), Vec::new());
        for (number, line) in lines {
            let lower = line.to_ascii_lowercase();
            let words = Vec::from_iter(lower.split_whitespace().take(5));
            let property = |name: &str, kind, length: Option<&str>| {
                Some(Property {
                    name: name.to_owned(),
                    kind: Type::named(kind)?,
                    length: length.map_or(Some(None), |it| Type::named(it).map(Some))?,
                })
            };
            let (taken, wanted) = match words[..] {
                [END, ..] => {
                    let Some(encoding) = encoding else {
                        refuse!("its PLY header is damaged: it has no \"format\" line");
                    };
                    return Ok(Self {
                        encoding,
                        elements,
                        images,
                    });
                }
                ["format", ref rest @ ..] => {
                    encoding = match rest {
                        ["ascii", ..] => Some(Encoding::Text),
                        ["binary_little_endian", ..] => Some(Encoding::LittleEndian),
                        ["binary_big_endian", ..] => Some(Encoding::BigEndian),
                        _ => None,
                    };
                    let wanted = "name ascii, binary_little_endian or binary_big_endian";
                    (encoding.map(drop), wanted)
                }
                ["element", ref rest @ ..] => {
                    let count = rest.get(1).and_then(|it| it.parse().ok());
                    let element = count.map(|count| Element {
                        name: rest[0].to_owned(),
                        count,
                        properties: Vec::new(),
                    });
                    (
                        element.map(|it| elements.push(it)),
                        "have a name and a count",
                    )
                }
                ["property", ref rest @ ..] => {
                    let property = match *rest {
                        ["list", length, kind, name] => property(name, kind, Some(length)),
                        [kind, name, ..] => property(name, kind, None),
                        _ => None,
                    };
                    let both = elements.last_mut().zip(property);
                    let taken = both.map(|(element, it)| element.properties.push(it));
                    (taken, "follow an element, with a known type and a name")
                }
                ["comment", "texturefile", _, ..] => {
                    images.push(first_word(first_word(line).1).1.to_owned());
                    continue;
                }
                // Some writers leave out the word "comment".
                _ => continue,
            };
            if taken.is_none() {
                let place = statements::quoted(number, line);
                refuse!("its PLY header is damaged: {place} should {wanted}");
            }
        }
        refuse!("it is truncated: its PLY header has no \"{END}\"; copy or export it again")
    }
}

/// Where the data starts, in a file whose header is not UTF-16.
pub fn length(file: &[u8]) -> Option<usize> {
    let mut lines = file.split_inclusive(|it| matches!(it, b'\n' | b'\r'));
    let first = lines.clone().next()?;
    let mut end = 0;
    lines.find(|line| {
        end += line.len();
        line.trim_ascii().eq_ignore_ascii_case(END.as_bytes())
    })?;
    // Where lines end in a carriage return alone, a line feed after the last is data.
    let is_alone = first.ends_with(b"\r") && file.get(first.len()) != Some(&b'\n');
    Some(end + usize::from(!is_alone && file[end - 1..].starts_with(b"\r\n")))
}
