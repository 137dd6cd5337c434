//! The texture coordinates and colours of a mesh's vertices, where its materials have a use for them.

use std::collections::{BTreeSet, HashSet};

use glam::{Vec2, Vec4};

use super::accessor::Rows;
use super::data::Data;
use super::deform::morph;
use super::error::{Result, item, refuse};
use super::material::factor;
use super::mesh::Joined;
use super::primitive::Primitive;
use super::schema;
use super::values::Semantic;
use crate::base::diagnostic::{Diagnostic, diagnostic};
use crate::scene::{AlphaMode, Material};

/// Reads them as these morph weights leave them. One that cannot be read counts as left out.
/// Without `colors`, vertex colours are read only for their alpha.
pub fn read(
    data: &Data,
    materials: &[Material],
    colors: bool,
    weights: &[f64],
    mesh: &mut Joined,
) -> Result<()> {
    let (count, attributes) = (mesh.geometry.positions.len(), &mut mesh.geometry.attributes);
    for block in &mesh.blocks {
        let source = Source {
            data,
            primitive: &mesh.primitives[block.members[0]],
            rows: &block.rows,
            weights,
        };
        let members = block.members.iter().map(|&it| &mesh.primitives[it]);
        let used = members.filter(|it| it.topology.triangles() > 0).map(|it| {
            &materials[it
                .json
                .material
                .map_or(materials.len() - 1, |index| index.0)]
        });
        let textures = used.clone().flat_map(Material::textures);
        for set in textures.map(|it| it.set).collect::<BTreeSet<_>>() {
            let Ok(values) = source.uvs(set).map_err(|it| mesh.unread.push(it)) else {
                continue;
            };
            let uvs = &mut attributes.uvs;
            let slot = uvs.iter().position(|(number, _)| *number == set);
            let slot = slot.unwrap_or(uvs.len());
            if slot == uvs.len() {
                data.budget.spend(count, size_of::<Vec2>())?;
                uvs.push((set, vec![Vec2::NAN; count]));
            }
            for (uv, value) in uvs[slot].1[block.range()].iter_mut().zip(values) {
                *uv = Vec2::from_array(value);
            }
        }
        if used.clone().any(|it| colors || it.alpha != AlphaMode::Opaque)
            && let Ok(values) = source.colors().map_err(|it| mesh.unread.push(it))
            // Many exporters leave them all white.
            && values.iter().any(|&color| color != Vec4::ONE)
        {
            if attributes.colors.is_empty() {
                data.budget.spend(count, size_of::<Vec4>())?;
                attributes.colors = vec![Vec4::ONE; count];
            }
            attributes.colors[block.range()].copy_from_slice(&values);
        }
    }
    Ok(())
}

/// Some vertices of a primitive.
struct Source<'a> {
    data: &'a Data<'a>,
    primitive: &'a Primitive<'a>,
    rows: &'a Rows,
    weights: &'a [f64],
}

impl Source<'_> {
    fn uvs(&self, set: usize) -> Result<Vec<[f32; 2]>> {
        if !self.primitive.has(Semantic::TexCoord(set)) {
            refuse!("a texture is on a mesh that has no TEXCOORD_{set}");
        }
        self.morphed(Semantic::TexCoord(set))
    }

    /// Empty if it has none.
    fn colors(&self) -> Result<Vec<Vec4>> {
        let Some(index) = self.primitive.json.attributes.get(Semantic::Color) else {
            return Ok(Vec::new());
        };
        // A morph target may have no alpha, though the colours do.
        let rgb = self.morphed::<3>(Semantic::Color)?;
        let mut colors: Vec<_> = rgb.iter().map(|rgb| factor(rgb, 1.0)).collect();
        let kind = &item(&self.data.document.accessors, index, "accessor")?.r#type;
        if kind == "VEC4" {
            let still = || self.primitive.values(self.data, Semantic::Color, self.rows);
            let rgba = self.morphed::<4>(Semantic::Color).or_else(|_| still())?;
            (colors.iter_mut().zip(rgba)).for_each(|(color, it)| color.w = factor(&it, 1.0).w);
        }
        Ok(colors)
    }

    fn morphed<const N: usize>(&self, semantic: Semantic) -> Result<Vec<[f32; N]>> {
        let (data, json) = (self.data, self.primitive.json);
        let mut values = self.primitive.values(data, semantic, self.rows)?;
        morph::<N>(data, json, semantic, self.rows, self.weights, &mut values)?;
        Ok(values)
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
pub fn note(unread: &[&Diagnostic]) -> Option<Diagnostic> {
    let first = unread.first()?;
    let different: HashSet<_> = unread.iter().map(ToString::to_string).collect();
    let count = different.len();
    let note = diagnostic!(Skipped: "plain colours stand in for {count} of the textures and vertex colours; ");
    Some(note.and(first))
}
