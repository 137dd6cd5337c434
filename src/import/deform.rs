//! Morph targets and skins.

use std::ops::IndexMut;

use glam::{DAffine3, DMat3, DMat4, DVec3, Vec3};
use rayon::prelude::*;

use super::accessor::{Accessor, BATCH, Rows};
use super::data::Data;
use super::error::{Result, item, refuse};
use super::mesh::Joined;
use super::schema::Primitive;
use super::values::Semantic;
use crate::base::diagnostic::Diagnostic;
use crate::scene::Geometry;

/// A mesh before it is posed, kept so that a sequence decodes and colours it once.
pub struct Rest {
    mesh: usize,
    geometry: Geometry,
    blocks: Vec<RestBlock>,
    pub unread: Vec<Diagnostic>,
}

struct RestBlock {
    primitive: usize,
    rows: Rows,
    start: usize,
    influences: Vec<Influences>,
}

/// Four of the joints of each vertex, and their weights.
struct Influences {
    joints: Vec<[f32; 4]>,
    weights: Vec<[f32; 4]>,
}

/// From a mesh's bind pose into the world, for each joint of a skin.
pub fn joint_matrices(data: &Data, skin: usize, to_world: &[DAffine3]) -> Result<Vec<DAffine3>> {
    let json = item(&data.document.skins, skin, "skin")?;
    let mut unbind = vec![glam::Mat4::IDENTITY.to_cols_array(); json.joints.len()];
    if let Some(accessor) = json.inverse_bind_matrices {
        Accessor::open(data, accessor.0)?.read(&Rows::Range(0..unbind.len()), &mut unbind)?;
    }
    let joints = json.joints.iter().zip(unbind).map(|(joint, unbind)| {
        let unbind = DAffine3::from_mat4(DMat4::from_cols_array(&unbind.map(f64::from)));
        Ok(*item(to_world, joint.0, "node")? * unbind)
    });
    joints.collect()
}

/// Adds a primitive's morph targets, in the given amounts, to one attribute of some of its vertices.
pub fn morph<const N: usize>(
    data: &Data,
    primitive: &Primitive,
    semantic: Semantic,
    rows: &Rows,
    weights: &[f64],
    values: &mut [impl IndexMut<usize, Output = f32>],
) -> Result<()> {
    let mut offsets = Vec::new();
    for (target, &weight) in primitive.targets.iter().zip(weights) {
        let accessor = primitive.attributes.get(semantic).and(target.get(semantic));
        let Some(accessor) = accessor.filter(|_| weight != 0.0) else {
            continue;
        };
        offsets.resize(rows.len(), [0.0_f32; N]);
        Accessor::open(data, accessor)?.read(rows, &mut offsets)?;
        for (value, offset) in values.iter_mut().zip(&offsets) {
            (0..N).for_each(|i| value[i] += offset[i] * weight as f32);
        }
    }
    Ok(())
}

impl Rest {
    pub fn new(data: &Data, mesh: usize, joined: Joined) -> Result<Self> {
        let blocks = joined.blocks.into_iter().map(|block| {
            let primitive = &joined.primitives[block.members[0]];
            let sets = (0..).take_while(|&set| {
                primitive.has(Semantic::Joints(set)) && primitive.has(Semantic::Weights(set))
            });
            let influences = sets.map(|set| {
                Ok(Influences {
                    joints: primitive.values(data, Semantic::Joints(set), &block.rows)?,
                    weights: primitive.values(data, Semantic::Weights(set), &block.rows)?,
                })
            });
            Ok(RestBlock {
                primitive: primitive.index,
                influences: influences.collect::<Result<_>>()?,
                rows: block.rows,
                start: block.start,
            })
        });
        Ok(Self {
            mesh,
            blocks: blocks.collect::<Result<_>>()?,
            geometry: joined.geometry,
            unread: joined.unread,
        })
    }

    /// The geometry with its morph targets added in the given amounts.
    pub fn morphed(&self, data: &Data, weights: &[f64]) -> Result<Geometry> {
        data.budget
            .spend(self.geometry.positions.len(), 2 * size_of::<Vec3>())?;
        let mut geometry = self.geometry.clone();
        for block in &self.blocks {
            let json = &data.document.meshes[self.mesh].primitives[block.primitive];
            for (semantic, values) in [
                (Semantic::Position, &mut geometry.positions),
                (Semantic::Normal, &mut geometry.normals),
            ] {
                let values = values.get_mut(block.start..).unwrap_or_default();
                morph::<3>(data, json, semantic, &block.rows, weights, values)?;
            }
        }
        Ok(geometry)
    }

    /// Moves the geometry by its joints, or by `node` where it has none, and returns the place in
    /// the world that its positions are now measured from. That place travels with the mesh, so
    /// `f32` serves as well far from the origin as it did in the file.
    pub fn skin(
        &self,
        geometry: &mut Geometry,
        joints: &[DAffine3],
        node: DAffine3,
    ) -> Result<DVec3> {
        let Some(first) = self.blocks.first() else {
            return Ok(node.translation);
        };
        for set in self.blocks.iter().flat_map(|block| &block.influences) {
            let mut all = set
                .joints
                .as_flattened()
                .iter()
                .zip(set.weights.as_flattened());
            if let Some((joint, _)) =
                all.find(|&(&joint, &weight)| weight != 0.0 && joint as usize >= joints.len())
            {
                refuse!(
                    "a vertex follows joint {joint}, but the skin has only {}",
                    joints.len()
                );
            }
        }
        let origin = first.blend(0, joints, node).translation;
        let origin = if origin.is_finite() {
            origin
        } else {
            DVec3::ZERO
        };
        for block in &self.blocks {
            let range = block.start..block.start + block.rows.len();
            let positions = geometry.positions[range.clone()].par_iter_mut().enumerate();
            positions
                .with_min_len(BATCH / 8)
                .for_each(|(vertex, position)| {
                    let moved = block
                        .blend(vertex, joints, node)
                        .transform_point3(position.as_dvec3());
                    *position = (moved - origin).as_vec3();
                });
            let normals = geometry
                .normals
                .get_mut(range)
                .unwrap_or_default()
                .par_iter_mut()
                .enumerate();
            normals
                .with_min_len(BATCH / 8)
                .for_each(|(vertex, normal)| {
                    let turn = block
                        .blend(vertex, joints, node)
                        .matrix3
                        .inverse()
                        .transpose();
                    *normal = (turn * normal.as_dvec3()).normalize_or_zero().as_vec3();
                });
        }
        Ok(origin)
    }
}

impl RestBlock {
    fn blend(&self, vertex: usize, joints: &[DAffine3], node: DAffine3) -> DAffine3 {
        let (mut linear, mut shift, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
        for set in &self.influences {
            for (joint, weight) in set.joints[vertex]
                .into_iter()
                .zip(set.weights[vertex].map(f64::from))
            {
                if weight != 0.0 {
                    let joint = &joints[joint as usize];
                    linear += joint.matrix3 * weight;
                    shift += joint.translation * weight;
                    total += weight;
                }
            }
        }
        // Quantized weights do not add up to 1, which far from the origin would tear the mesh.
        if total == 0.0 {
            node
        } else {
            DAffine3::from_mat3_translation(linear / total, shift / total)
        }
    }
}
