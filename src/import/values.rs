//! JSON values, read as exporters really write them.

use std::fmt;
use std::ops::Deref;

use serde::de::{
    self, Deserialize, DeserializeOwned, Deserializer, IgnoredAny, MapAccess, Visitor,
};

/// A count or an index, which may be written `3`, `3.0` or `3e0`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Whole(pub usize);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Number;
        impl Visitor<'_> for Number {
            type Value = Whole;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a whole number, 0 or more")
            }

            fn visit_u64<E>(self, number: u64) -> Result<Whole, E> {
                Ok(Whole(number.try_into().unwrap_or(usize::MAX)))
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Whole, E> {
                if number >= 0.0 && number.fract() == 0.0 {
                    Ok(Whole(number as usize))
                } else {
                    Err(E::invalid_value(de::Unexpected::Float(number), &self))
                }
            }
        }
        deserializer.deserialize_u64(Number)
    }
}

/// A value that affects only colours, so that a malformed one counts as left out.
#[derive(Default)]
pub struct Lenient<T>(pub T);

impl<'de, T: DeserializeOwned + Default> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        Ok(Self(T::deserialize(value).unwrap_or_default()))
    }
}

impl<T> Deref for Lenient<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The vertex attributes that a drawing can depend on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Semantic {
    Position,
    Normal,
    Color,
    TexCoord(usize),
    Joints(usize),
    Weights(usize),
}

impl Semantic {
    /// `None` for one that we do not use.
    fn named(name: &str) -> Option<Self> {
        match name.split_once('_').unwrap_or((name, "")) {
            ("POSITION", "") => Some(Self::Position),
            ("NORMAL", "") => Some(Self::Normal),
            ("COLOR", "0") => Some(Self::Color),
            ("TEXCOORD", set) => set.parse().ok().map(Self::TexCoord),
            ("JOINTS", set) => set.parse().ok().map(Self::Joints),
            ("WEIGHTS", set) => set.parse().ok().map(Self::Weights),
            _ => None,
        }
    }
}

/// The accessor, or the Draco id, of each attribute; sorted, so that equal sets compare equal.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Attributes(Vec<(Semantic, usize)>);

impl Attributes {
    pub fn semantics(&self) -> impl Iterator<Item = Semantic> {
        self.0.iter().map(|entry| entry.0)
    }

    pub fn get(&self, semantic: Semantic) -> Option<usize> {
        let found = self.0.binary_search_by_key(&semantic, |entry| entry.0);
        Some(self.0[found.ok()?].1)
    }
}

impl<'de> Deserialize<'de> for Attributes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;
        impl<'de> Visitor<'de> for Entries {
            type Value = Attributes;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object of attributes")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Attributes, M::Error> {
                let mut entries = Vec::new();
                while let Some(name) = map.next_key::<String>()? {
                    match Semantic::named(&name) {
                        Some(semantic) => entries.push((semantic, map.next_value::<Whole>()?.0)),
                        None => _ = map.next_value::<IgnoredAny>()?,
                    }
                }
                entries.sort_unstable();
                Ok(Attributes(entries))
            }
        }
        deserializer.deserialize_map(Entries)
    }
}
