//! Materials, and the base colour of each triangle.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use color::{LinearSrgb, OpaqueColor};
use glam::{Affine2, Vec2, Vec3};
use image::RgbaImage;
use rayon::prelude::*;

use super::accessor::{BATCH, Rows};
use super::assets::{self, Assets};
use super::data::Data;
use super::deform::morph;
use super::error::{ImportError, Result, decode, item, refuse};
use super::mesh::{Block, Joined, split};
use super::primitive::Primitive;
use super::schema::{self, BaseColor, CLAMP_TO_EDGE, Document, MIRRORED_REPEAT};
use super::values::Semantic;
use crate::diagnostic::{Diagnostic, diagnostic};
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
    rgb.map_or(Vec3::ONE, |rgb| clamped(*rgb))
}

fn clamped(rgb: [f32; 3]) -> Vec3 {
    Vec3::from(rgb).clamp(Vec3::ZERO, Vec3::ONE)
}

fn uses_alpha(material: &schema::Material) -> bool {
    matches!(material.alpha_mode.as_deref(), Some("BLEND" | "MASK"))
}

/// The alpha, of texture and vertex together, below which a place has no colour worth keeping.
fn cutoff(material: &schema::Material) -> f32 {
    let opacity = base_color(material).factor.get(3).copied().unwrap_or(1.0);
    match material.alpha_mode.as_deref() {
        Some("MASK") => material.alpha_cutoff.unwrap_or(0.5) / opacity.max(f32::MIN_POSITIVE),
        Some("BLEND") => 0.5,
        _ => 0.0,
    }
}

/// Whether these weights change a mesh's vertex colours or texture coordinates.
pub fn is_morphed(mesh: &schema::Mesh, weights: &[f64]) -> bool {
    let targets = mesh
        .primitives
        .iter()
        .flat_map(|it| it.targets.iter().zip(weights));
    let mut moved = targets
        .filter(|(_, weight)| **weight != 0.0)
        .flat_map(|(it, _)| it.semantics());
    moved.any(|semantic| matches!(semantic, Semantic::Color | Semantic::TexCoord(_)))
}

/// Gives the first reason why a colour could not be had, and counts the different ones.
pub fn note(unread: &[&ImportError]) -> Option<Diagnostic> {
    let first = unread.first()?;
    let different: HashSet<_> = unread.iter().map(ToString::to_string).collect();
    let count = different.len();
    let note = diagnostic!(Skipped: "plain colours stand in for {count} of the textures and vertex colours; ");
    Some(note.and(&first.0))
}

fn encode(linear: Vec3) -> Rgb {
    let srgb = OpaqueColor::<LinearSrgb>::new(linear.into()).to_rgba8();
    [srgb.r, srgb.g, srgb.b]
}

fn to_linear(byte: usize) -> f32 {
    let red = OpaqueColor::from_rgb8(byte as u8, 0, 0);
    red.convert::<LinearSrgb>().components[0]
}

/// Decodes each image when it is first needed. Nothing that goes wrong here stops a drawing.
pub struct BaseColors<'m> {
    assets: &'m Assets,
    images: Vec<OnceLock<Result<RgbaImage>>>,
    linear: [f32; 256],
}

struct Texture<'p> {
    image: &'p RgbaImage,
    set: usize,
    transform: Affine2,
    wrap: [usize; 2],
    cutoff: f32,
}

impl<'m> BaseColors<'m> {
    pub fn new(document: &Document, assets: &'m Assets) -> Self {
        Self {
            assets,
            images: document.images.iter().map(|_| OnceLock::new()).collect(),
            linear: std::array::from_fn(to_linear),
        }
    }

    /// The colour of each triangle, or nothing where the materials' factors say it all; and why
    /// any texture or vertex colours were left out.
    pub fn paint(
        &self,
        data: &Data,
        mesh: &Joined,
        weights: &[f64],
    ) -> (Vec<Rgb>, Vec<ImportError>) {
        let mut unread = Vec::new();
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
        let textures: Vec<_> = textures
            .into_iter()
            .map(|texture| or_noted(texture, &mut unread)?)
            .collect();
        if textures.iter().all(Option::is_none)
            && !primitives.iter().any(|p| p.has(Semantic::Color))
        {
            return (Vec::new(), unread);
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
                .then(|| morphed::<3>(data, first, Semantic::Color, rows, weights));
            let tints = tints.and_then(|tints| or_noted(tints, &mut unread));
            let is_masked =
                |&i: &usize| material(&primitives[i]).alpha_mode.as_deref() == Some("MASK");
            let alphas = (members.iter().any(is_masked) && has_alpha(data.document, first))
                .then(|| morphed::<4>(data, first, Semantic::Color, rows, weights).ok())
                .flatten();
            let mut sets = HashMap::new();
            for &i in members {
                let textured = textures[i].as_ref().and_then(|texture| {
                    let set = Semantic::TexCoord(texture.set);
                    let read =
                        || or_noted(morphed::<2>(data, first, set, rows, weights), &mut unread);
                    Some((
                        texture,
                        sets.entry(texture.set).or_insert_with(read).as_ref()?,
                    ))
                });
                let alphas = alphas.as_ref().filter(|_| is_masked(&i));
                let factor = factor(material(&primitives[i]));
                let jobs = pieces[i]
                    .par_iter_mut()
                    .zip(triangles[i])
                    .with_min_len(BATCH / SAMPLES.len());
                jobs.for_each(|(out, triangle)| {
                    let corners = triangle.map(|corner| corner as usize - start);
                    let mut color = factor;
                    if let Some(tints) = &tints {
                        color *= corners.iter().map(|&v| clamped(tints[v])).sum::<Vec3>() / 3.0;
                    }
                    if let Some((texture, places)) = textured {
                        let alphas = corners.map(|v| alphas.map_or(1.0, |rgba| rgba[v][3]));
                        let texel = texture
                            .typical(corners.map(|v| Vec2::from(places[v])), clamped(alphas));
                        color *= Vec3::from(texel.map(|c| self.linear[c as usize]));
                    }
                    *out = encode(color);
                });
            }
        }
        (colors, unread)
    }

    fn texture(
        &self,
        data: &Data,
        primitive: &Primitive,
        material: &schema::Material,
    ) -> Result<Option<Texture<'_>>> {
        let Some(used) = base_color(material).texture.as_ref() else {
            return Ok(None);
        };
        let Some(index) = used.index.map(|index| index.0) else {
            return Ok(None);
        };
        let moved = &used.extensions.transform;
        let set = moved.tex_coord.unwrap_or(used.tex_coord).0;
        if !primitive.has(Semantic::TexCoord(set)) {
            refuse!("texture {index} is on a mesh that has no TEXCOORD_{set}");
        }
        let texture = item(&data.document.textures, index, "texture")?;
        let sampler = texture
            .sampler
            .and_then(|i| data.document.samplers.get(i.0));
        let image = self.image(data, texture, index)?;
        let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
        Ok(Some(Texture {
            image,
            set,
            // The rotation is anticlockwise, with v running down.
            transform: Affine2::from_scale_angle_translation(
                scale,
                -moved.rotation,
                moved.offset.into(),
            ),
            wrap: sampler.map_or([0; 2], |sampler| [sampler.wrap_s.0, sampler.wrap_t.0]),
            cutoff: cutoff(material),
        }))
    }

    /// The first of a texture's images that can be read, else why the first cannot. The plain
    /// source is the fallback for WebP, and stands in for the formats that are not read.
    fn image(&self, data: &Data, texture: &schema::Texture, index: usize) -> Result<&RgbaImage> {
        let webp = texture.extensions.get("EXT_texture_webp");
        let others = texture.extensions.values().map(|it| it.source);
        let sources = [webp.and_then(|it| it.source), texture.source].into_iter();
        let mut failure = None;
        for source in sources.chain(others).flatten().map(|source| source.0) {
            let load = || {
                self.load(data, source).map_err(|it| {
                    it.within(assets::label(
                        "image",
                        source,
                        data.document.images[source].uri.as_deref(),
                    ))
                })
            };
            match item(&self.images, source, "image")
                .and_then(|slot| slot.get_or_init(load).as_ref().map_err(Clone::clone))
            {
                Ok(image) => return Ok(image),
                Err(cause) => _ = failure.get_or_insert(cause),
            }
        }
        Err(failure
            .unwrap_or_else(|| ImportError::new(format_args!("texture {index} has no image"))))
    }

    fn load(&self, data: &Data, index: usize) -> Result<RgbaImage> {
        let json = item(&data.document.images, index, "image")?;
        let bytes = match (json.buffer_view, &json.uri) {
            (Some(view), _) => data.view(view.0)?,
            (None, Some(uri)) => self.assets.fetch(uri, true)?,
            (None, None) => refuse!("it has no data"),
        };
        let bytes = bytes.to_vec()?;
        if !image::guess_format(&bytes).is_ok_and(|format| format.reading_enabled()) {
            refuse!("it is not PNG, JPEG or WebP, which are the formats that are read");
        }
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

fn or_noted<T>(result: Result<T>, unread: &mut Vec<ImportError>) -> Option<T> {
    result.map_err(|cause| unread.push(cause)).ok()
}

/// An attribute of some of a primitive's vertices, as these morph weights leave it.
fn morphed<const N: usize>(
    data: &Data,
    primitive: &Primitive,
    semantic: Semantic,
    rows: &Rows,
    weights: &[f64],
) -> Result<Vec<[f32; N]>> {
    let mut values = primitive.values(data, semantic, rows)?;
    morph::<N>(data, primitive.json, semantic, rows, weights, &mut values)?;
    Ok(values)
}

fn has_alpha(document: &Document, primitive: &Primitive) -> bool {
    let colors = primitive.json.attributes.get(Semantic::Color);
    let accessor = colors.and_then(|index| document.accessors.get(index));
    accessor.is_some_and(|accessor| accessor.r#type == "VEC4")
}

impl Texture<'_> {
    /// The sample nearest the mean of all, so that a palette gives one of its own colours.
    fn typical(&self, corners: [Vec2; 3], alphas: Vec3) -> Rgb {
        let [a, b, c] = corners.map(|corner| self.transform.transform_point2(corner));
        let texels = SAMPLES.map(|[_, v, w]| self.texel(a + (b - a) * v + (c - a) * w));
        let solid = |&i: &usize| {
            // Measured from one corner, so that equal alphas stay exact.
            let alpha = alphas.x + (alphas - alphas.x).dot(SAMPLES[i].into());
            f32::from(texels[i][3]) / 255.0 * alpha >= self.cutoff
        };
        let rgb = |texel: &[u8; 4]| glam::vec3(texel[0].into(), texel[1].into(), texel[2].into());
        let shown = || (0..SAMPLES.len()).filter(solid).map(|i| &texels[i]);
        let mean = shown().map(rgb).sum::<Vec3>() / shown().count() as f32;
        let nearest = shown().min_by_key(|texel| rgb(texel).distance_squared(mean) as u32);
        let [r, g, b, _] = *nearest.unwrap_or(&texels[0]);
        [r, g, b]
    }

    fn texel(&self, place: Vec2) -> [u8; 4] {
        let wrapped = |at: f32, mode: usize, size: u32| {
            let at = match mode {
                CLAMP_TO_EDGE => at,
                MIRRORED_REPEAT => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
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
