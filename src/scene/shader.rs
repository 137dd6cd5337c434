//! Evaluates a material at a place on a triangle.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::geometry::Geometry;
use super::material::{AlphaMode, Input, Material, decode, encode};
use super::texture::{Footprint, Sampler, Texture};
use crate::base::diagnostic::{Diagnostic, diagnostic, listed};
use crate::base::geom::triangle::blend;
use crate::base::parallel;

/// Above its toe, sRGB plus this is a power of linear light, so factors can multiply it as it is.
const SRGB_OFFSET: f32 = 0.055;
const SRGB_POWER: f32 = 2.4;
/// In linear light: a surface glows if it gives off this much, and half of what it reflects.
const FAINTEST_GLOW: f32 = 0.05;
/// In linear light: a base colour darker than this shows the specular colour.
const METAL: f32 = 0.03;

/// Which of a material's textures to decode.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted {
    pub color: bool,
    pub relief: bool,
    pub opacity: bool,
}

/// An image that is done without, and why.
#[derive(Clone, Debug)]
pub(crate) struct Unread {
    pub cause: Diagnostic,
    pub image: String,
}

impl Unread {
    /// One for each cause, which names its images.
    pub fn notes<'u>(all: impl IntoIterator<Item = &'u Self>) -> Vec<Diagnostic> {
        let mut by_cause = BTreeMap::new();
        for Self { cause, image } in all {
            let alike = by_cause.entry(cause.to_string());
            alike.or_insert((cause, BTreeSet::new())).1.insert(image);
        }
        let note = |(cause, names): (_, BTreeSet<&String>)| {
            let images = if names.len() > 1 { "images" } else { "image" };
            let names = listed(names.into_iter().cloned());
            diagnostic!(Skipped: "drawn without {images} {names}: ").and(cause)
        };
        by_cause.into_values().map(note).collect()
    }
}

/// A material with its images decoded.
pub(crate) struct Shader<'m> {
    pub material: &'m Material,
    base: Option<Sampler<'m>>,
    mask: Option<Sampler<'m>>,
    emissive: Option<Sampler<'m>>,
    specular: Option<Sampler<'m>>,
    normal: Option<Sampler<'m>>,
    transmission: Option<Sampler<'m>>,
    finish: Option<Sampler<'m>>,
    /// The base colour factor, as it multiplies sRGB.
    gain: Vec3,
}

impl<'m> Shader<'m> {
    /// One for each material. Their images are decoded in parallel.
    pub fn all(
        materials: &'m [Material],
        wanted: impl Fn(usize) -> Wanted + Sync,
        unread: &mut Vec<Unread>,
    ) -> Vec<Self> {
        let textures = |(index, material): (usize, &'m Material)| {
            let wanted = wanted(index);
            let wants_alpha = wanted.opacity && material.alpha != AlphaMode::Opaque;
            [
                (&material.base.texture, wanted.color || wants_alpha),
                (&material.mask, wanted.opacity),
                (&material.emissive.texture, wanted.color),
                (&material.specular.texture, wanted.color),
                (&material.normal.texture, wanted.relief),
                (&material.transmission.texture, wanted.opacity),
                (&material.finish.texture, wanted.opacity),
            ]
            .map(|(texture, wanted)| texture.as_ref().filter(|_| wanted))
        };
        let textures = Vec::from_iter(materials.iter().enumerate().map(textures));
        // One job for each image, or threads would queue for those that materials share.
        let (all, mut seen) = (textures.iter().flatten().flatten(), HashSet::new());
        let distinct = all.filter(|texture| seen.insert(Arc::as_ptr(&texture.image)));
        parallel::each(distinct, |texture| drop(Sampler::new(texture)));

        let mut open = |texture: Option<&'m Texture>| {
            let image = texture?.image.name.clone();
            let sampler = Sampler::new(texture?);
            (sampler.map_err(|cause| unread.push(Unread { cause, image }))).ok()
        };
        let shader = |(material, textures): (&'m Material, [_; 7])| {
            let [base, mask, emissive, specular, normal, transmission, finish] =
                textures.map(&mut open);
            Self {
                material,
                base,
                mask,
                emissive,
                specular,
                normal,
                transmission,
                finish,
                gain: material.base.factor.truncate().powf(SRGB_POWER.recip()),
            }
        };
        materials.iter().zip(textures).map(shader).collect()
    }

    /// Whether its colour can change from place to place on this mesh.
    pub fn has_paint(&self, geometry: &Geometry) -> bool {
        !geometry.attributes.colors.is_empty()
            || self.has_colors() && !geometry.attributes.uvs.is_empty()
    }

    /// Whether any of its images gives a colour.
    pub fn has_colors(&self) -> bool {
        self.base.is_some() || self.emissive.is_some() || self.specular.is_some()
    }

    /// Whether an image says where light gets through it.
    pub fn has_openings(&self) -> bool {
        self.mask.is_some() || self.transmission.is_some() || self.finish.is_some()
    }

    /// The image that has its alpha.
    pub fn cover(&self) -> Option<&Sampler<'m>> {
        self.mask.as_ref().or(self.base.as_ref())
    }

    pub fn has_relief(&self) -> bool {
        self.normal.is_some()
    }

    pub fn on(&self, geometry: &Geometry, triangle: u32) -> Shaded<'_> {
        let corners = geometry.triangles[triangle as usize];
        let bind = |sampler| Mapping::new(sampler, geometry, corners);
        Shaded {
            shader: self,
            base: bind(&self.base),
            mask: bind(&self.mask),
            emissive: bind(&self.emissive),
            specular: bind(&self.specular),
            normal: bind(&self.normal),
            transmission: bind(&self.transmission),
            finish: bind(&self.finish),
            colors: geometry.attributes.colors_at(corners),
        }
    }
}

/// How one texture lies on one triangle.
#[derive(Clone, Copy)]
pub(crate) struct Mapping<'s> {
    pub sampler: &'s Sampler<'s>,
    /// With the texture's transform applied.
    pub uvs: [Vec2; 3],
    pub footprint: Footprint,
    /// From one sample to the next, across and down.
    steps: [Vec2; 2],
}

impl<'s> Mapping<'s> {
    fn new(sampler: &'s Option<Sampler>, geometry: &Geometry, corners: [u32; 3]) -> Option<Self> {
        let sampler = sampler.as_ref()?;
        let uvs = geometry.attributes.uvs_at(sampler.texture.set, corners)?;
        let uvs = uvs.map(|uv| sampler.texture.transform.transform_point2(uv));
        uvs.iter().all(|uv| uv.is_finite()).then(|| Self {
            sampler,
            uvs,
            footprint: Footprint::default(),
            steps: [Vec2::ZERO; 2],
        })
    }

    /// As a share of the image.
    pub fn area(&self) -> f32 {
        let [a, b, c] = self.uvs;
        (b - a).perp_dot(c - a).abs() / 2.0
    }

    fn set_steps(&mut self, steps: [Vec2; 2]) {
        (self.steps, self.footprint) = (steps, self.sampler.footprint(steps));
    }

    #[inline(always)]
    fn at(&self, weights: Vec3) -> Vec4 {
        let at = blend(self.uvs, weights);
        self.sampler.sample(at, &self.footprint)
    }
}

/// A material on one triangle. Places on it are barycentric weights. Until it is given a filter, it
/// reads single texels.
#[derive(Clone, Copy)]
pub(crate) struct Shaded<'s> {
    shader: &'s Shader<'s>,
    pub base: Option<Mapping<'s>>,
    mask: Option<Mapping<'s>>,
    emissive: Option<Mapping<'s>>,
    specular: Option<Mapping<'s>>,
    pub normal: Option<Mapping<'s>>,
    transmission: Option<Mapping<'s>>,
    finish: Option<Mapping<'s>>,
    pub colors: Option<[Vec4; 3]>,
}

impl<'s> Shaded<'s> {
    /// The texture that has most to say about its colour or, failing that, its opacity.
    pub fn main(&self) -> Option<&Mapping<'s>> {
        let colors = [&self.base, &self.emissive, &self.specular];
        let openings = [&self.mask, &self.transmission, &self.finish];
        colors.into_iter().chain(openings).flatten().next()
    }

    /// The texture that has its alpha.
    pub fn cover(&self) -> Option<Mapping<'s>> {
        self.mask.or(self.base)
    }

    fn filtered(&mut self) -> impl Iterator<Item = &mut Mapping<'s>> {
        let colors = [&mut self.base, &mut self.emissive, &mut self.specular];
        colors.into_iter().flatten().chain(&mut self.normal)
    }

    /// Filters for samples whose weights change by `steps`, across and down.
    pub fn filter_by(&mut self, steps: [Vec3; 2]) {
        for mapping in self.filtered() {
            let [a, b, c] = mapping.uvs;
            mapping.set_steps(steps.map(|step| (b - a) * step.y + (c - a) * step.z));
        }
    }

    /// Filters over a square of so many texels each way.
    pub fn filter_over(&mut self, texels: f32) {
        for mapping in self.filtered() {
            let side = texels / mapping.sampler.size();
            mapping.set_steps([side.with_y(0.0), side.with_x(0.0)]);
        }
    }

    /// In sRGB, with what it gives off added. `w` is 1 where it glows or is unlit, else 0.
    #[inline]
    pub fn color(&self, at: Vec3) -> Vec4 {
        let material = self.shader.material;
        let added = |input: &Input, mapping: &Option<Mapping>| match mapping {
            Some(it) if !it.sampler.is_black_at(blend(it.uvs, at), &it.footprint) => {
                decode(it.at(at).truncate()) * input.factor.truncate()
            }
            // Where its image is missing, a mask of the parts that glow is better taken as black.
            _ if input.texture.is_some() => Vec3::ZERO,
            _ => input.factor.truncate(),
        };
        let base = self.base.as_ref().map(|it| it.at(at).truncate());
        let unlit = f32::from(material.unlit);
        let emitted = added(&material.emissive, &self.emissive);
        let mirrored = added(&material.specular, &self.specular);
        if let (Some(base), None, Vec3::ZERO) = (base, self.colors, emitted + mirrored) {
            let color = (base + SRGB_OFFSET) * self.shader.gain - SRGB_OFFSET;
            return color.clamp(Vec3::ZERO, Vec3::ONE).extend(unlit);
        }
        let texel = base.map(decode).or(material.bare).unwrap_or(Vec3::ONE);
        let mut color = material.base.factor.truncate() * texel;
        if let Some(colors) = self.colors {
            color *= blend(colors, at).truncate();
        }
        color += mirrored * (1.0 - color.max_element() / METAL).max(0.0);
        let glows = emitted.max_element() > FAINTEST_GLOW.max(color.max_element() / 2.0);
        // A bright light keeps its hue, where clipping each channel would turn it white.
        let sum = (color + emitted).max(Vec3::ZERO);
        encode(sum / sum.max_element().max(1.0)).extend(unlit.max(glows.into()))
    }

    pub fn alpha(&self, at: Vec3) -> f32 {
        self.shader.material.base.factor.w
            * self.cover().map_or(1.0, |cover| cover.at(at).w)
            * self.colors.map_or(1.0, |colors| blend(colors, at).w)
    }

    /// A metal lets no light through, whatever its transmission is.
    pub fn transmission(&self, at: Vec3) -> f32 {
        let material = self.shader.material;
        let texel = self.transmission.map_or(1.0, |mapping| mapping.at(at).x);
        // Where the image that picks out its metal is missing, the transmission is believed.
        let unmapped = f32::from(material.finish.texture.is_none());
        let metal = self.finish.map_or(unmapped, |mapping| mapping.at(at).z);
        material.transmission.factor.x * texel * (1.0 - material.finish.factor.z * metal)
    }

    /// How the normal map rises, along the two steps of the filter, as if seen square on. Unlike
    /// the map's own x and y, that carries on across a seam of the texture.
    #[inline]
    pub fn slope(&self, at: Vec3) -> Vec2 {
        let Some(mapping) = &self.normal else {
            return Vec2::ZERO;
        };
        let lean = (mapping.at(at) * 2.0 - 1.0) * self.shader.material.normal.factor.x;
        let [across, down] = mapping.steps;
        let towards_u = Vec2::new(across.x, down.x).normalize_or_zero();
        let towards_v = Vec2::new(across.y, down.y).normalize_or_zero();
        // The map's y runs against v.
        towards_v * lean.y - towards_u * lean.x
    }
}
