//! The texture coordinates and colours of a mesh's vertices, where its materials have a use for them.

use std::collections::{BTreeSet, HashSet};

use glam::{Vec2, Vec4};

use super::data::Data;
use super::deform::morph;
use super::error::{Result, item, refuse};
use super::material::factor;
use super::mesh::Block;
use super::schema;
use super::values::Semantic;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::scene::{AlphaMode, Geometry, Material};

/// Reads them as these morph weights leave them, and says why any could not be read. Those count
/// as left out. Without `colors`, vertex colours are read only for their alpha.
pub fn read(
    data: &Data,
    materials: &[Material],
    colors: bool,
    weights: &[f64],
    blocks: &[Block],
    geometry: &mut Geometry,
) -> Result<Vec<Diagnostic>> {
    let (count, attributes) = (geometry.positions.len(), &mut geometry.attributes);
    let mut unread = Vec::new();
    for block in blocks {
        let primitives = block.primitives.iter();
        let surfaces = primitives.filter(|it| it.topology.triangles() > 0);
        let used = surfaces.map(|it| &materials[it.material]);
        let textures = used.clone().flat_map(Material::textures);
        for set in textures.map(|it| it.set).collect::<BTreeSet<_>>() {
            let Ok(values) = block.uvs(data, set, weights).map_err(|it| unread.push(it)) else {
                continue;
            };
            let uvs = &mut attributes.uvs;
            let slot = uvs.iter().position(|(number, _)| *number == set);
            let slot = slot.unwrap_or(uvs.len());
            if slot == uvs.len() {
                data.budget.spend(count, size_of::<Vec2>())?;
                uvs.push((set, vec![Vec2::NAN; count]));
            }
            for (uv, value) in uvs[slot].1[block.range.clone()].iter_mut().zip(values) {
                *uv = Vec2::from_array(value);
            }
        }
        if used.clone().any(|it| colors || it.alpha != AlphaMode::Opaque)
            && let Ok(values) = block.colors(data, weights).map_err(|it| unread.push(it))
            // Many exporters leave them all white.
            && values.iter().any(|&color| color != Vec4::ONE)
        {
            if attributes.colors.is_empty() {
                data.budget.spend(count, size_of::<Vec4>())?;
                attributes.colors = vec![Vec4::ONE; count];
            }
            attributes.colors[block.range.clone()].copy_from_slice(&values);
        }
    }
    Ok(unread)
}

impl Block<'_> {
    fn uvs(&self, data: &Data, set: usize, weights: &[f64]) -> Result<Vec<[f32; 2]>> {
        if !self.primitives[0].has(Semantic::TexCoord(set)) {
            refuse!("a texture is on a mesh that has no TEXCOORD_{set}");
        }
        self.morphed(data, Semantic::TexCoord(set), weights)
    }

    /// Empty if it has none.
    fn colors(&self, data: &Data, weights: &[f64]) -> Result<Vec<Vec4>> {
        let Some(index) = self.primitives[0].json.attributes.get(Semantic::Color) else {
            return Ok(Vec::new());
        };
        // A morph target may have no alpha, though the colours do.
        let rgb = self.morphed::<3>(data, Semantic::Color, weights)?;
        let mut colors: Vec<_> = rgb.iter().map(|rgb| factor(rgb, 1.0)).collect();
        if item(&data.document.accessors, index, "accessor")?.r#type == "VEC4" {
            let rgba = self.morphed::<4>(data, Semantic::Color, weights);
            let rgba = rgba.or_else(|_| self.values(data, Semantic::Color))?;
            (colors.iter_mut().zip(rgba)).for_each(|(color, it)| color.w = factor(&it, 1.0).w);
        }
        Ok(colors)
    }

    fn morphed<const N: usize>(
        &self,
        data: &Data,
        semantic: Semantic,
        weights: &[f64],
    ) -> Result<Vec<[f32; N]>> {
        let (mut values, json) = (self.values(data, semantic)?, self.primitives[0].json);
        morph::<N>(data, json, semantic, &self.rows, weights, &mut values)?;
        Ok(values)
    }
}

/// Whether these weights change a mesh's vertex colours or texture coordinates.
pub fn is_morphed(mesh: &schema::Mesh, weights: &[f64]) -> bool {
    let is_paint = |semantic| matches!(semantic, Semantic::Color | Semantic::TexCoord(_));
    let targets = mesh.primitives.iter().map(|it| &it.targets);
    let mut weighted = targets.flat_map(|targets| targets.iter().zip(weights));
    weighted.any(|(target, &weight)| weight != 0.0 && target.semantics().any(is_paint))
}

/// Gives the first reason why a colour could not be had, and counts the different ones.
pub fn note(unread: &[&Diagnostic]) -> Option<Diagnostic> {
    let first = unread.first()?;
    let different: HashSet<_> = unread.iter().map(ToString::to_string).collect();
    let count = different.len();
    let note = diagnostic!(Skipped: "plain colours stand in for {count} of the textures and vertex colours; ");
    Some(note.and(first))
}
