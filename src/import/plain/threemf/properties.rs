//! The groups of properties that colour a 3MF's triangles.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::xml::{Tag, Value};
use crate::import::error::Result;
use crate::scene::material::{to_bytes, to_unit};
use crate::scene::{Rgb, Wrap};

#[derive(Clone)]
pub enum Property {
    /// With its name and opacity.
    Material(Arc<str>, Rgb, u8),
    Color(Rgb),
    /// A place in the texture of this id.
    Texel(u32, Vec2),
    /// It refers to what the file lacks.
    Missing,
}

pub struct Texture {
    pub path: String,
    pub wrap: [Wrap; 2],
}

#[derive(Default)]
pub struct Properties {
    groups: HashMap<u32, Vec<Property>>,
    pub textures: HashMap<u32, Texture>,
    /// The id of the group that is being read.
    open: u32,
    /// What its entries refer to: a texture, layers, or a group and the materials of it that are mixed.
    sources: Vec<u32>,
}

impl Properties {
    pub fn get(&self, group: u32, index: u32) -> &Property {
        let found = self
            .groups
            .get(&group)
            .and_then(|it| it.get(index as usize));
        found.unwrap_or(&Property::Missing)
    }

    /// Takes a resource, and says whether it is a group, whose entries follow.
    pub fn open(&mut self, tag: &Tag) -> Result<bool> {
        let [id, texture, layers, base, mixed] =
            tag.values(["id", "texid", "pids", "matid", "matindices"])?;
        self.sources = match tag.name {
            "basematerials" | "colorgroup" => Vec::new(),
            "texture2dgroup" => vec![texture.index()?],
            "multiproperties" => layers.list()?,
            "compositematerials" => [vec![base.index()?], mixed.list()?].concat(),
            "texture2d" => {
                let [path, u, v] = tag.values(["path", "tilestyleu", "tilestylev"])?;
                let wrap = [u, v].map(|style| match style.raw() {
                    "mirror" => Wrap::Mirror,
                    "clamp" | "none" => Wrap::Clamp,
                    _ => Wrap::Repeat,
                });
                let path = path.text();
                self.textures.insert(id.index()?, Texture { path, wrap });
                return Ok(false);
            }
            _ => return Ok(false),
        };
        self.open = id.index()?;
        Ok(true)
    }

    pub fn add(&mut self, tag: &Tag) -> Result<()> {
        let property = match (tag.name, &self.sources[..]) {
            ("base", _) => {
                let [name, color] = tag.values(["name", "displaycolor"])?;
                let [r, g, b, opacity] = rgba(&color)?;
                Property::Material(name.text().into(), [r, g, b], opacity)
            }
            ("color", _) => {
                // Its alpha is for blending layers.
                let [r, g, b, _] = rgba(&tag.values(["color"])?[0])?;
                Property::Color([r, g, b])
            }
            ("tex2coord", &[texture]) => {
                let [u, v] = tag.values(["u", "v"])?;
                Property::Texel(texture, Vec2::new(u.number()?, 1.0 - v.number()?))
            }
            ("multi", [under @ .., top]) => {
                let indices = tag.values(["pindices"])?[0].list()?;
                let index = indices.get(under.len()).copied();
                self.get(*top, index.unwrap_or(0)).clone()
            }
            ("composite", [group, mixed @ ..]) => {
                let shares = tag.values(["values"])?[0].list::<f32>()?;
                let (mut sum, mut total) = (Vec3::ZERO, 0.0);
                for (&index, share) in mixed.iter().zip(shares) {
                    if let Property::Material(_, color, _) = self.get(*group, index) {
                        // Shares that are all 0 count as equal.
                        let share = share.max(1e-6);
                        (sum, total) = (sum + to_unit(*color) * share, total + share);
                    }
                }
                match total > 0.0 {
                    true => Property::Color(to_bytes(sum / total)),
                    false => Property::Missing,
                }
            }
            _ => return Ok(()),
        };
        self.groups.entry(self.open).or_default().push(property);
        Ok(())
    }
}

/// White if there is none.
fn rgba(value: &Value) -> Result<[u8; 4]> {
    value.read("a colour such as #1A2B3C", |text| {
        let digits = text.trim_start_matches('#');
        let number = || u32::from_str_radix(digits, 16).ok();
        match digits.len() {
            0 => Some(u32::MAX),
            6 => number().map(|it| it << 8 | 0xff),
            8 => number(),
            _ => None,
        }
        .map(u32::to_be_bytes)
    })
}
