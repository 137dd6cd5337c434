//! Materials.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};

use super::assets::Assets;
use super::data::Data;
use super::image;
use super::schema::{self, CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST, TextureUse};
use crate::scene::{AlphaMode, Image, Input, LARGEST_SIDE, Material, Texture, Wrap};

/// The file's materials, and after them the one for faces that have none. No image is read yet.
/// Without `colors`, they have only the textures that can change their shape.
pub fn materials(data: &Data, assets: &Arc<Assets>, colors: bool) -> Vec<Material> {
    let mut reader = Reader {
        data,
        assets,
        colors,
        images: HashMap::new(),
    };
    let default = schema::Material::default();
    let listed = data.document.materials.iter().map(|material| &material.0);
    let all = listed.chain([&default]);
    all.map(|json| reader.material(json)).collect()
}

struct Reader<'a> {
    data: &'a Data<'a>,
    assets: &'a Arc<Assets>,
    colors: bool,
    /// By the images of the file that can stand for each, the best first.
    images: HashMap<Vec<usize>, Arc<Image>>,
}

impl Reader<'_> {
    fn material(&mut self, json: &schema::Material) -> Material {
        let extensions = &json.extensions;
        let glossy = extensions.specular_glossiness.as_ref();
        let pbr = glossy.unwrap_or(&json.pbr_metallic_roughness);
        let alpha = match json.alpha_mode.as_deref() {
            Some("MASK") => AlphaMode::Mask(json.alpha_cutoff.unwrap_or(0.5)),
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        let unlit = extensions.unlit.is_some();
        let lit = f32::from(!unlit);
        let strength = extensions.emission.emissive_strength.unwrap_or(1.0) * lit;
        // A specular colour that is only the default says nothing about metal.
        let specular = f32::from(pbr.specular_glossiness_texture.is_some());
        let relief = json.normal_texture.as_ref().and_then(|used| used.scale);
        let transmission = &extensions.transmission;
        let colors = self.colors;
        let mut input = |factor: Vec4, used: &Option<TextureUse>, wanted: bool| Input {
            factor,
            texture: self.texture(used.as_ref().filter(|_| wanted)),
        };
        let added = |factor: Vec4| colors && factor.truncate() != glam::Vec3::ZERO;
        let emissive = factor(&json.emissive_factor, 0.0) * bounded(strength, f32::MAX.sqrt());
        let specular = factor(&pbr.specular_factor, specular) * lit;
        // Without their images, the factors of these two would cover the whole surface.
        let unless_unread =
            |factor: Vec4, used: &Option<_>| factor * f32::from(colors || used.is_none());
        let emissive = unless_unread(emissive, &json.emissive_texture);
        let specular = unless_unread(specular, &pbr.specular_glossiness_texture);
        let passed = bounded(transmission.transmission_factor, 1.0);
        // The specular-glossiness model has no metalness.
        let metalness = pbr.metallic_factor.unwrap_or(glossy.is_none().into());
        let finish = [0.0, pbr.roughness_factor.unwrap_or(1.0), metalness];
        Material {
            name: json.name.clone(),
            base: input(
                factor(&pbr.factor, 1.0),
                &pbr.texture,
                colors || alpha != AlphaMode::Opaque,
            ),
            emissive: input(emissive, &json.emissive_texture, added(emissive)),
            specular: input(specular, &pbr.specular_glossiness_texture, added(specular)),
            normal: input(
                Material::relief(relief.unwrap_or(1.0)),
                &json.normal_texture,
                colors && !unlit,
            ),
            transmission: input(
                Vec4::splat(passed),
                &transmission.transmission_texture,
                passed > 0.0,
            ),
            finish: input(
                factor(&finish, 0.0),
                &pbr.metallic_roughness_texture,
                passed > 0.0 && metalness > 0.0,
            ),
            alpha,
            unlit,
            one_sided: !*json.double_sided,
            ..Material::default()
        }
    }

    fn texture(&mut self, used: Option<&TextureUse>) -> Option<Texture> {
        let (used, document) = (used?, self.data.document);
        let index = used.index?.0;
        let absent = schema::Texture::default();
        let json = document.textures.get(index).map_or(&absent, |json| json);
        // The plain source is the fallback for WebP. It is truer than KTX2, which is taken without it.
        let webp = json.extensions.get("EXT_texture_webp");
        let others = json.extensions.values().map(|it| it.source);
        let sources = [webp.and_then(|it| it.source), json.source].into_iter();
        let mut sources: Vec<_> = sources.flatten().map(|source| source.0).collect();
        if sources.is_empty() {
            sources.extend(others.flatten().map(|source| source.0));
        }
        let image = if sources.is_empty() {
            image::absent(index)
        } else {
            let lazy = |key: &Vec<usize>| image::lazy(self.data, self.assets.clone(), key);
            self.images.entry(sources).or_insert_with_key(lazy).clone()
        };
        let sampler = json.sampler.and_then(|i| document.samplers.get(i.0));
        let wrap = |mode: usize| match mode {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let moved = &used.extensions.transform;
        Some(Texture {
            image,
            set: moved.tex_coord.unwrap_or(used.tex_coord).0,
            // The rotation is anticlockwise, with v running down.
            transform: Affine2::from_scale_angle_translation(
                moved.scale.map_or(Vec2::ONE, Vec2::from),
                -moved.rotation,
                moved.offset.into(),
            ),
            wrap: sampler
                .map_or([0; 2], |it| [it.wrap_s.0, it.wrap_t.0])
                .map(wrap),
            nearest: sampler.is_some_and(|it| it.mag_filter.0 == NEAREST),
            side: LARGEST_SIDE,
        })
    }
}

/// A colour of three numbers or four, each from 0 to 1.
pub fn factor(given: &[f32], default: f32) -> Vec4 {
    let rgb = given.first_chunk().map_or([default; 3], |rgb| *rgb);
    let alpha = given.get(3).copied().unwrap_or(1.0);
    glam::Vec3::from(rgb).extend(alpha).map(|c| bounded(c, 1.0))
}

fn bounded(value: f32, most: f32) -> f32 {
    if value > 0.0 { value.min(most) } else { 0.0 }
}
