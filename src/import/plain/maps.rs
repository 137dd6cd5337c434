//! The statements of an MTL file that name an image, and how a mask or a bump map is made of one.

use glam::{Affine2, Vec2, Vec3};

use super::statements::{first_word, number};
use crate::scene::material::{LUMA, to_bytes, to_unit};
use crate::scene::{Bitmap, Wrap};

/// Each option, and the most values that it takes. All after the first are numbers.
const OPTIONS: &[(&str, usize)] = &[
    ("-blendu", 1),
    ("-blendv", 1),
    ("-bm", 1),
    ("-boost", 1),
    ("-cc", 1),
    ("-clamp", 1),
    ("-colorspace", 1),
    ("-imfchan", 1),
    ("-mm", 2),
    ("-o", 3),
    ("-s", 3),
    ("-t", 3),
    ("-texres", 1),
    ("-type", 1),
];
/// The format gives heights no unit. White stands this share of the image's size above black.
const RELIEF: f32 = 0.01;

#[derive(Clone)]
pub struct Map {
    pub file: String,
    scale: Vec2,
    offset: Vec2,
    pub wrap: Wrap,
    /// It scales the slopes of a bump map.
    pub strength: f32,
    /// That of a mask or a height: one of RGBA.
    pub channel: Option<usize>,
}

pub fn names_an_image(keyword: &str) -> bool {
    keyword.starts_with("map_") || ["bump", "decal", "disp", "norm", "refl"].contains(&keyword)
}

impl Map {
    /// From a file's name, which may hold spaces, and options before it or, from Maya, after it.
    pub fn parse(mut rest: &str) -> Self {
        let mut map = Self {
            file: String::new(),
            scale: Vec2::ONE,
            offset: Vec2::ZERO,
            wrap: Wrap::Repeat,
            strength: 1.0,
            channel: None,
        };
        while !rest.is_empty() {
            let (word, mut after) = first_word(rest);
            if let Some(&(_, most)) = OPTIONS.iter().find(|it| it.0 == word) {
                let mut values = Vec::new();
                while let (value, next) = first_word(after)
                    && (values.is_empty() || values.len() < most && number(value).is_some())
                {
                    values.push(value);
                    after = next;
                }
                map.set(word, &values);
            } else {
                map.file += &rest[..rest.len() - after.len()];
            }
            rest = after;
        }
        map.file = map.file.trim_end().trim_matches('"').to_owned();
        map
    }

    fn set(&mut self, option: &str, values: &[&str]) {
        let value = |k: usize| number(values.get(k)?).filter(|it| it.is_finite());
        let pair = |absent: f32| Vec2::from([0, 1].map(|k| value(k).unwrap_or(absent)));
        match option {
            "-s" => self.scale = pair(1.0),
            "-o" => self.offset = pair(0.0),
            "-bm" => self.strength = pair(1.0).x,
            "-clamp" if values == ["on"] => self.wrap = Wrap::Clamp,
            "-imfchan" => self.channel = ["r", "g", "b", "m"].iter().position(|it| [*it] == values),
            _ => {}
        }
    }

    pub fn transform(&self) -> Affine2 {
        // The file's v runs up the image, and ours down.
        let offset = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        Affine2::from_scale_angle_translation(self.scale, 0.0, offset)
    }
}

/// What an image is for, with the channel that is asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    AsItIs,
    Mask(Option<usize>),
    Bump(Option<usize>),
}

impl Role {
    /// Gives a mask its value as alpha, and makes a normal map of heights.
    pub fn apply(self, mut image: Bitmap) -> Bitmap {
        match self {
            Self::Mask(channel) => {
                // The format says luminance, but a PNG that has an alpha is named for that.
                let has_alpha = || image.texels.iter().any(|texel| texel[3] < u8::MAX);
                let channel = channel.or_else(|| has_alpha().then_some(3));
                for texel in &mut image.texels {
                    texel[3] = (scalar(*texel, channel) * 255.0).round() as u8;
                }
                image
            }
            Self::Bump(channel) if !is_normal_map(&image) => normal_map(&image, channel),
            _ => image,
        }
    }
}

/// From 0 to 1: a channel, or else the luminance.
fn scalar(texel @ [r, g, b, _]: [u8; 4], channel: Option<usize>) -> f32 {
    channel.map_or(to_unit([r, g, b]).dot(LUMA), |k| {
        f32::from(texel[k]) / 255.0
    })
}

/// The format means heights, and most exporters now put a normal map in their place. Those of its
/// texels that are used are vectors of unit length that point out of the surface, as no grey is.
fn is_normal_map(image: &Bitmap) -> bool {
    let used = || image.texels.iter().filter(|it| it[..3] != [0; 3]);
    let is_normal = |&&[r, g, b, _]: &&[u8; 4]| {
        let vector = to_unit([r, g, b]) * 2.0 - 1.0;
        vector.z > vector.truncate().length() && vector.z > 0.5
    };
    2 * used().filter(is_normal).count() > used().count()
}

fn normal_map(heights: &Bitmap, channel: Option<usize>) -> Bitmap {
    let &Bitmap { width, height, .. } = heights;
    let at = |x: usize, y: usize| scalar(heights.texels[y * width + x], channel);
    let gain = RELIEF * (heights.texels.len() as f32).sqrt() / 2.0;
    let normal = |index: usize| {
        let (x, y) = (index % width, index / width);
        let right = at((x + 1).min(width - 1), y) - at(x.saturating_sub(1), y);
        let up = at(x, y.saturating_sub(1)) - at(x, (y + 1).min(height - 1));
        let normal = Vec3::new(-right * gain, -up * gain, 1.0).normalize();
        let [r, g, b] = to_bytes(normal / 2.0 + 0.5);
        [r, g, b, u8::MAX]
    };
    Bitmap {
        width,
        height,
        texels: (0..heights.texels.len()).map(normal).collect(),
    }
}
