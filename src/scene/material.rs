//! What a material says of its surface.

use color::{LinearSrgb, OpaqueColor, Srgb};
use glam::{Vec3, Vec4};

use super::Rgb;
use super::texture::Texture;

#[derive(Clone, Default)]
pub(crate) struct Material {
    pub name: String,
    /// With its alpha.
    pub base: Input,
    pub emissive: Input,
    /// The colour of a metal whose base colour is black, as in the specular-glossiness model.
    pub specular: Input,
    /// The factor's x scales the slopes.
    pub normal: Input,
    /// In x.
    pub transmission: Input,
    pub alpha: AlphaMode,
    pub unlit: bool,
    /// Drawn, but hides nothing and casts no shadow.
    pub see_through: bool,
    /// Neither cut out nor glass, whatever it says.
    pub solid: bool,
    /// If it has been found to be glass, what it does to the colours behind it.
    pub tint: Option<Tint>,
}

/// A factor, in linear light, and the texture that it multiplies.
#[derive(Clone, Default)]
pub(crate) struct Input {
    pub factor: Vec4,
    pub texture: Option<Texture>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum AlphaMode {
    #[default]
    Opaque,
    /// With its cutoff.
    Mask(f32),
    Blend,
}

/// Glass multiplies what lies behind it by `filter`, and then covers it with `color` by `opacity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tint {
    pub filter: Rgb,
    pub color: Rgb,
    pub opacity: u8,
}

impl Tint {
    pub fn over(self, behind: Rgb) -> Rgb {
        let passed = to_unit(behind) * to_unit(self.filter);
        to_bytes(passed.lerp(to_unit(self.color), f32::from(self.opacity) / 255.0))
    }
}

impl Material {
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let inputs = [&self.base, &self.emissive, &self.specular, &self.normal];
        (inputs.into_iter().chain([&self.transmission])).filter_map(|it| it.texture.as_ref())
    }

    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let colors = [&mut self.base, &mut self.emissive, &mut self.specular];
        let others = [&mut self.normal, &mut self.transmission];
        (colors.into_iter().chain(others)).filter_map(|it| it.texture.as_mut())
    }
}

/// From linear light to sRGB.
pub(crate) fn encode(linear: Vec3) -> Vec3 {
    let color = OpaqueColor::<LinearSrgb>::new(linear.to_array());
    color.convert::<Srgb>().components.into()
}

pub(crate) fn decode(srgb: Vec3) -> Vec3 {
    let color = OpaqueColor::<Srgb>::new(srgb.to_array());
    color.convert::<LinearSrgb>().components.into()
}

pub(crate) fn to_bytes(unit: Vec3) -> Rgb {
    unit.to_array().map(|value| (value * 255.0).round() as u8)
}

pub(crate) fn to_unit(bytes: Rgb) -> Vec3 {
    Vec3::from(bytes.map(f32::from)) / 255.0
}
