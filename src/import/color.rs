//! Materials, and the base colour of each triangle.

use std::collections::HashMap;
use std::sync::OnceLock;

use glam::{Affine2, Vec2, Vec3};
use gltf::json::texture::{CLAMP_TO_EDGE, MIRRORED_REPEAT};
use image::RgbaImage;
use rayon::prelude::*;

use super::accessor::BATCH;
use super::assets::{Assets, names_a_file};
use super::data::Data;
use super::error::{Result, decode, item, refuse};
use super::mesh::{Block, Joined, split};
use super::primitive::Primitive;
use super::schema::{self, BaseColor, Document};
use super::values::Semantic;
use crate::scene::{Material, Rgb};

/// Where a triangle's texture is sampled: well inside it, clear of the neighbouring swatch.
const SAMPLES: [[f32; 3]; 7] = [
    [0.34, 0.33, 0.33],
    [0.6, 0.2, 0.2],
    [0.2, 0.6, 0.2],
    [0.2, 0.2, 0.6],
    [0.1, 0.45, 0.45],
    [0.45, 0.1, 0.45],
    [0.45, 0.45, 0.1],
];

/// The file's materials, and after them the one for faces that have none.
pub fn materials(document: &Document) -> Vec<Material> {
    let default = schema::Material::default();
    let all = document
        .materials
        .iter()
        .map(|material| &material.0)
        .chain([&default]);
    all.map(|material| Material {
        name: material.name.clone(),
        color: encode(factor(material)),
        transparent: uses_alpha(material)
            || material.extensions.transmission.transmission_factor > 0.0,
        see_through: false,
    })
    .collect()
}

fn base_color(material: &schema::Material) -> &BaseColor {
    let diffuse = material.extensions.specular_glossiness.as_ref();
    diffuse.unwrap_or(&material.pbr_metallic_roughness)
}

fn factor(material: &schema::Material) -> Vec3 {
    let rgb = base_color(material).factor.first_chunk();
    rgb.map_or(Vec3::ONE, |rgb| Vec3::from_array(*rgb))
}

fn uses_alpha(material: &schema::Material) -> bool {
    matches!(material.alpha_mode.as_deref(), Some("BLEND" | "MASK"))
}

/// From linear light to sRGB (IEC 61966-2-1).
fn encode(linear: Vec3) -> Rgb {
    linear.to_array().map(|c| {
        let curved = if c <= 0.003_130_8 {
            c * 12.92
        } else {
            1.055 * c.powf(1.0 / 2.4) - 0.055
        };
        (curved * 255.0).round() as u8
    })
}

fn to_linear(byte: usize) -> f32 {
    let c = byte as f32 / 255.0;
    if c <= 0.040_45 {
        c / 12.92
    } else {
        ((c + 0.055) / 1.055).powf(2.4)
    }
}

/// Decodes each image when it is first needed. Nothing that goes wrong here stops a drawing.
pub struct Palette<'m> {
    assets: &'m Assets,
    images: Vec<OnceLock<Result<RgbaImage>>>,
    linear: [f32; 256],
}

struct Texture<'p> {
    image: &'p RgbaImage,
    set: usize,
    transform: Affine2,
    wrap: [usize; 2],
    uses_alpha: bool,
}

impl<'m> Palette<'m> {
    pub fn new(document: &Document, assets: &'m Assets) -> Self {
        Self {
            assets,
            images: document.images.iter().map(|_| OnceLock::new()).collect(),
            linear: std::array::from_fn(to_linear),
        }
    }

    /// Says why the first image that was wanted in vain could not be had.
    pub fn note(&self) -> Option<String> {
        let mut failures = self
            .images
            .iter()
            .filter_map(|image| image.get()?.as_ref().err());
        let first = failures.next()?;
        Some(format!(
            "plain colours stand in for {} of the images; {first}",
            1 + failures.count()
        ))
    }

    /// The colour of each triangle, or nothing where the materials' factors say it all.
    pub fn paint(&self, data: &Data, mesh: &Joined) -> Vec<Rgb> {
        let default = schema::Material::default();
        let material = |primitive: &Primitive| {
            primitive
                .json
                .material
                .map_or(&default, |i| &data.document.materials[i.0])
        };
        let primitives = &mesh.primitives;
        let textures: Vec<_> = primitives
            .par_iter()
            .map(|p| self.texture(data, p, material(p)))
            .collect();
        if textures.iter().all(Option::is_none)
            && !primitives.iter().any(|p| p.has(Semantic::Color))
        {
            return Vec::new();
        }

        let mut colors = vec![[0; 3]; mesh.geometry.triangles.len()];
        let mut pieces = split(
            &mut colors,
            primitives.iter().map(|p| p.topology.triangles()),
        );
        let mut rest = &mesh.geometry.triangles[..];
        let triangles: Vec<_> = pieces
            .iter()
            .filter_map(|piece| rest.split_off(..piece.len()))
            .collect();
        for Block {
            members,
            rows,
            start,
        } in &mesh.blocks
        {
            let first = &primitives[members[0]];
            let tints = first
                .has(Semantic::Color)
                .then(|| first.values::<3>(data, Semantic::Color, rows));
            let tints = tints.and_then(Result::ok);
            let mut sets = HashMap::new();
            for &i in members {
                let textured = textures[i].as_ref().and_then(|texture| {
                    let read = || first.values::<2>(data, Semantic::TexCoord(texture.set), rows);
                    Some((
                        texture,
                        sets.entry(texture.set).or_insert_with(read).as_ref().ok()?,
                    ))
                });
                let factor = factor(material(&primitives[i]));
                let jobs = pieces[i]
                    .par_iter_mut()
                    .zip(triangles[i])
                    .with_min_len(BATCH / SAMPLES.len());
                jobs.for_each(|(out, triangle)| {
                    let corners = triangle.map(|corner| corner as usize - start);
                    let mut color = factor;
                    if let Some(tints) = &tints {
                        color *= corners.iter().map(|&v| Vec3::from(tints[v])).sum::<Vec3>() / 3.0;
                    }
                    if let Some((texture, places)) = textured {
                        let texel = texture.typical(corners.map(|v| Vec2::from(places[v])));
                        color *= Vec3::from(texel.map(|c| self.linear[c as usize]));
                    }
                    *out = encode(color);
                });
            }
        }
        colors
    }

    fn texture(
        &self,
        data: &Data,
        primitive: &Primitive,
        material: &schema::Material,
    ) -> Option<Texture<'_>> {
        let used = base_color(material).texture.as_ref()?;
        let moved = &used.extensions.transform;
        let set = moved.tex_coord.unwrap_or(used.tex_coord).0;
        primitive.json.attributes.get(Semantic::TexCoord(set))?;
        let texture = data.document.textures.get(used.index?.0)?;
        let sampler = texture
            .sampler
            .and_then(|i| data.document.samplers.get(i.0));
        let mut sources = [texture.extensions.webp.source, texture.source]
            .into_iter()
            .flatten();
        let image = sources.find_map(|i| {
            self.images
                .get(i.0)?
                .get_or_init(|| {
                    self.load(data, i.0)
                        .map_err(|cause| cause.within(image_name(data, i.0)))
                })
                .as_ref()
                .ok()
        })?;
        let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
        Some(Texture {
            image,
            set,
            // The rotation is anticlockwise, with v running down.
            transform: Affine2::from_scale_angle_translation(
                scale,
                -moved.rotation,
                moved.offset.into(),
            ),
            wrap: sampler.map_or([0; 2], |sampler| [sampler.wrap_s.0, sampler.wrap_t.0]),
            uses_alpha: uses_alpha(material),
        })
    }

    fn load(&self, data: &Data, index: usize) -> Result<RgbaImage> {
        let json = item(&data.document.images, index, "image")?;
        let bytes = match (json.buffer_view, &json.uri) {
            (Some(view), _) => data.view(view.0)?,
            (None, Some(uri)) => self.assets.fetch(uri, true)?,
            (None, None) => refuse!("it has no data"),
        };
        let bytes = bytes.to_vec()?;
        // The crate's own limit refuses an image of more than 512 MiB before it is decoded.
        let image = decode("image", || image::load_from_memory(&bytes))?;
        let pixels = image.width() as usize * image.height() as usize;
        if pixels == 0 {
            refuse!("it is empty");
        }
        data.budget.spend(pixels, 4)?;
        Ok(image.into_rgba8())
    }
}

fn image_name(data: &Data, index: usize) -> String {
    match data.document.images[index]
        .uri
        .as_deref()
        .filter(|uri| names_a_file(uri))
    {
        Some(uri) => format!("image \"{uri}\""),
        None => format!("image {index}"),
    }
}

impl Texture<'_> {
    /// The sample nearest the mean of all, so that a palette gives one of its own colours.
    fn typical(&self, corners: [Vec2; 3]) -> Rgb {
        let [a, b, c] = corners.map(|corner| self.transform.transform_point2(corner));
        let texels = SAMPLES.map(|[_, v, w]| self.texel(a + (b - a) * v + (c - a) * w));
        // What is cut away has no colour worth keeping.
        let solid = |texel: &&[u8; 4]| !self.uses_alpha || texel[3] >= 128;
        let rgb = |texel: &[u8; 4]| glam::vec3(texel[0].into(), texel[1].into(), texel[2].into());
        let shown = || texels.iter().filter(solid);
        let mean = shown().map(rgb).sum::<Vec3>() / shown().count() as f32;
        let nearest = shown().min_by_key(|texel| rgb(texel).distance_squared(mean) as u32);
        let [r, g, b, _] = *nearest.unwrap_or(&texels[0]);
        [r, g, b]
    }

    fn texel(&self, place: Vec2) -> [u8; 4] {
        let wrapped = |at: f32, mode: usize, size: u32| {
            let at = match mode.try_into() {
                Ok(CLAMP_TO_EDGE) => at,
                Ok(MIRRORED_REPEAT) => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
                _ => at.rem_euclid(1.0),
            };
            ((at * size as f32) as u32).min(size - 1)
        };
        let (width, height) = self.image.dimensions();
        self.image
            .get_pixel(
                wrapped(place.x, self.wrap[0], width),
                wrapped(place.y, self.wrap[1], height),
            )
            .0
    }
}
