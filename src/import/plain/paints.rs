//! The materials of PLY and 3MF, which have one colour or one image.

use std::sync::Arc;

use glam::Affine2;

use crate::scene::material::{decode as to_linear, to_unit};
use crate::scene::{Image, LARGEST_SIDE, Material, Rgb, Texture, Wrap};

/// Faces in up to so many colours were painted by hand, and each colour is a material with a line
/// round it. More are a picture, as of a scan, and become the colours of vertices.
pub const FEW_COLORS: usize = 64;

pub fn colored(name: &str, color: Rgb) -> Material {
    let mut material = Material::plain(name);
    material.base.factor = to_linear(to_unit(color)).extend(1.0);
    material
}

pub fn texture(image: Arc<Image>, wrap: [Wrap; 2]) -> Texture {
    Texture {
        image,
        set: 0,
        transform: Affine2::IDENTITY,
        wrap,
        nearest: false,
        side: LARGEST_SIDE,
    }
}

pub fn textured(image: Arc<Image>, wrap: [Wrap; 2]) -> Material {
    let mut material = Material::plain("");
    material.base.texture = Some(texture(image, wrap));
    material
}
