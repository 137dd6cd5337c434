//! What a material says of its surface.

use color::{LinearSrgb, OpaqueColor, Srgb};
use glam::{Vec3, Vec4};

use super::Rgb;
use super::texture::Texture;

/// The shares of red, green and blue in the lightness of an sRGB colour.
pub(crate) const LUMA: Vec3 = Vec3::new(0.299, 0.587, 0.114);

#[derive(Clone, Default)]
pub(crate) struct Material {
    pub name: String,
    /// With its alpha.
    pub base: Input,
    /// In linear light, what stands in for the base colour's image where that is missing.
    pub bare: Option<Vec3>,
    /// Its alpha takes the place of that of the base colour's image.
    pub mask: Option<Texture>,
    pub emissive: Input,
    /// The colour of a metal whose base colour is black, as in the specular-glossiness model.
    pub specular: Input,
    /// The factor's x scales the slopes.
    pub normal: Input,
    /// In x.
    pub transmission: Input,
    /// Roughness in y, and metalness in z.
    pub finish: Input,
    pub alpha: AlphaMode,
    pub unlit: bool,
    /// A viewer culls its faces from behind. A drawing does not, but finds hulls by it.
    pub one_sided: bool,
    /// It has been found to be the paint of an inverted hull.
    pub is_hull: bool,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// White and opaque.
    pub fn plain(name: &str) -> Self {
        let mut material = Self {
            name: name.to_owned(),
            ..Self::default()
        };
        material.base.factor = Vec4::ONE;
        material
    }

    /// The factor of a normal map whose slopes a file scales by this.
    pub fn relief(scale: f32) -> Vec4 {
        Vec4::splat(scale.clamp(-8.0, 8.0))
    }

    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let colors = [&self.base, &self.emissive, &self.specular];
        let others = [&self.normal, &self.transmission, &self.finish];
        (colors.into_iter().chain(others))
            .filter_map(|it| it.texture.as_ref())
            .chain(&self.mask)
    }

    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut Texture> {
        let colors = [&mut self.base, &mut self.emissive, &mut self.specular];
        let others = [&mut self.normal, &mut self.transmission, &mut self.finish];
        (colors.into_iter().chain(others))
            .filter_map(|it| it.texture.as_mut())
            .chain(&mut self.mask)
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
