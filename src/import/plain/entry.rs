//! What the statements of one MTL material mean, which depends on who wrote them.

use glam::Vec3;

use super::maps::{Map, Role};
use super::statements::{Statement, number};
use crate::scene::material::decode as to_linear;
use crate::scene::{AlphaMode, Material, Texture};

/// What a library says of one material, in any order.
#[derive(Default)]
pub struct Entry {
    name: String,
    /// Blender writes colours in linear light, and its weight of transmission as `Tf`.
    is_blenders: bool,
    color: Option<Vec3>,
    opacity: Option<f32>,
    transparency: Option<f32>,
    filter: Option<Vec3>,
    metalness: f32,
    illumination: u8,
    image: Option<Map>,
    mask: Option<Map>,
    normals: Option<Map>,
    bumps: Option<Map>,
}

impl Entry {
    pub fn new(name: &str, is_blenders: bool) -> Self {
        Self {
            name: name.to_owned(),
            is_blenders,
            ..Self::default()
        }
    }

    pub fn set_map(&mut self, keyword: &str, map: Map) {
        match keyword {
            "map_kd" => self.image = Some(map),
            "map_d" => self.mask = Some(map),
            "norm" => self.normals = Some(map),
            "map_bump" | "bump" => self.bumps = Some(map),
            _ => {}
        }
    }

    /// `None` if a statement that matters has numbers that cannot be read.
    pub fn set_numbers(&mut self, statement: &Statement) -> Option<()> {
        let words = || statement.values().filter(|&word| word != "-halo");
        let share = |k: usize| {
            let value = number(words().nth(k)?).filter(|it| it.is_finite());
            Some(value?.clamp(0.0, 1.0))
        };
        let byte = |k: usize| Some(f32::from(words().nth(k)?.parse::<u8>().ok()?));
        // Scripts write `Kd 255 128 0`.
        let bytes =
            || Some(Vec3::new(byte(0)?, byte(1)?, byte(2)?)).filter(|it| it.max_element() > 1.0);
        let color = || match words().count() {
            3 if bytes().is_some() => bytes().map(|it| it / 255.0),
            1 => share(0).map(Vec3::splat),
            _ => Some(Vec3::new(share(0)?, share(1)?, share(2)?)),
        };
        match &*statement.keyword() {
            "kd" => self.color = Some(color()?),
            "tf" => self.filter = Some(color()?),
            "d" => self.opacity = Some(share(0)?),
            "tr" => self.transparency = Some(share(0)?),
            "pm" => self.metalness = share(0)?,
            "illum" => self.illumination = words().next().and_then(number).map_or(0, |it| it as u8),
            _ => {}
        }
        Some(())
    }

    /// Without `colors`, it has only the textures that can change its shape.
    pub fn material(
        &self,
        colors: bool,
        mut texture: impl FnMut(&Map, Role) -> Texture,
    ) -> Material {
        let linear = |color: Vec3| match self.is_blenders {
            true => color,
            false => to_linear(color),
        };
        let (mut color, mut opacity) = (self.color, self.opacity);
        opacity = opacity.or(self.transparency.map(|it| 1.0 - it));
        let mut material = Material::plain(&self.name);
        // Most exporters write a `Tf` of white or black for what is opaque.
        let filter = self.filter.filter(|&it| it != Vec3::ZERO);
        match filter.map(|it| (it, self.illumination)) {
            Some((filter, _)) if self.is_blenders => material.transmission.factor.x = filter.x,
            // The format's two models of refraction.
            Some((filter, 6 | 7)) => (material.transmission.factor.x, color) = (1.0, Some(filter)),
            // Maya gives every material this model, and its opacity as `Tf` in place of `d`.
            Some((filter, 4)) => opacity = opacity.or(Some(filter.element_sum() / 3.0)),
            _ => {}
        }
        material.finish.factor.z = self.metalness;
        // Programs disagree on which way `Tr` runs, but none exports what cannot be seen at all.
        let opacity = opacity.filter(|&it| it > 0.0).unwrap_or(1.0);
        if opacity < 1.0 || self.mask.is_some() {
            material.alpha = AlphaMode::Blend;
        }

        // An image stands in place of the colour, which beside it is often black and then no colour.
        if self.image.is_some() {
            material.bare = color.take().filter(|&it| it != Vec3::ZERO).map(linear);
        }
        material.base.factor = color.map_or(Vec3::ONE, linear).extend(opacity);
        // To name the colour's image again is to ask for its alpha, even if it has none.
        let is_alpha = |mask: &Map| {
            mask.channel.is_none() && self.image.as_ref().is_some_and(|it| it.file == mask.file)
        };
        let mask = self.mask.as_ref().filter(|&it| !is_alpha(it));
        material.mask = mask.map(|it| texture(it, Role::Mask(it.channel)));
        let is_wanted = colors || self.mask.is_some();
        let image = self.image.as_ref().filter(|_| is_wanted);
        material.base.texture = image.map(|it| texture(it, Role::AsItIs));

        let normals = self.normals.as_ref().map(|it| (it, Role::AsItIs));
        let bumps = self.bumps.as_ref().map(|it| (it, Role::Bump(it.channel)));
        if let Some((map, role)) = normals.or(bumps).filter(|_| colors) {
            material.normal.factor = Material::relief(map.strength);
            material.normal.texture = Some(texture(map, role));
        }
        material
    }
}
