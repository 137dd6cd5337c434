//! Morph targets and skins.

use std::iter::zip;
use std::ops::{IndexMut, Range};

use glam::{DAffine3, DMat3, DMat4, DVec3, Vec3};

use super::accessor::{Accessor, Rows};
use super::data::Data;
use super::error::{Result, item, refuse};
use super::mesh::Block;
use super::schema::Primitive;
use super::values::Semantic;
use crate::base::parallel;
use crate::scene::Geometry;

/// The vertices that one task skins.
const STEP: usize = 2048;

/// A mesh before it is posed, kept so that a sequence decodes and colours it once.
pub struct Rest {
    mesh: usize,
    geometry: Geometry,
    blocks: Vec<RestBlock>,
}

struct RestBlock {
    primitive: usize,
    rows: Rows,
    range: Range<usize>,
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
        unbind = Accessor::open(data, accessor.0)?.range(0..unbind.len())?;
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
    pub fn new(data: &Data, mesh: usize, geometry: Geometry, blocks: Vec<Block>) -> Result<Self> {
        let blocks = blocks.into_iter().map(|block| {
            let primitive = &block.primitives[0];
            let sets = (0..).map(|set| [Semantic::Joints(set), Semantic::Weights(set)]);
            let sets = sets.take_while(|set| set.iter().all(|&it| primitive.has(it)));
            let influences = sets.map(|[joints, weights]| {
                Ok(Influences {
                    joints: block.values(data, joints)?,
                    weights: block.values(data, weights)?,
                })
            });
            Ok(RestBlock {
                primitive: primitive.index,
                influences: influences.collect::<Result<_>>()?,
                rows: block.rows,
                range: block.range,
            })
        });
        Ok(Self {
            mesh,
            geometry,
            blocks: blocks.collect::<Result<_>>()?,
        })
    }

    /// The geometry with its morph targets added in the given amounts.
    pub fn morphed(&self, data: &Data, weights: &[f64]) -> Result<Geometry> {
        let vertices = self.geometry.positions.len();
        data.budget.spend(vertices, 2 * size_of::<Vec3>())?;
        let mut geometry = self.geometry.clone();
        for block in &self.blocks {
            let json = &data.document.meshes[self.mesh].primitives[block.primitive];
            for (semantic, values) in [
                (Semantic::Position, &mut geometry.positions),
                (Semantic::Normal, &mut geometry.normals),
            ] {
                let values = values.get_mut(block.range.clone()).unwrap_or_default();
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
        let sets = self.blocks.iter().flat_map(|block| &block.influences);
        let mut all = sets.flat_map(|it| zip(it.joints.as_flattened(), it.weights.as_flattened()));
        let count = joints.len();
        if let Some((joint, _)) = all.find(|it| *it.1 != 0.0 && *it.0 as usize >= count) {
            refuse!("a vertex follows joint {joint}, but the skin has only {count}");
        }
        let origin = first.blend(0, joints, node).translation;
        let origin = Some(origin).filter(|it| it.is_finite()).unwrap_or_default();
        for block in &self.blocks {
            let normals = geometry.normals.get_mut(block.range.clone());
            let mut normals = normals.unwrap_or_default().chunks_mut(STEP);
            let positions = geometry.positions[block.range.clone()].chunks_mut(STEP);
            let batches = positions.map(|it| (it, normals.next().unwrap_or_default()));
            parallel::each(batches.enumerate(), |(batch, (positions, normals))| {
                for (k, position) in positions.iter_mut().enumerate() {
                    let blend = block.blend(batch * STEP + k, joints, node);
                    *position = (blend.transform_point3(position.as_dvec3()) - origin).as_vec3();
                    if let Some(normal) = normals.get_mut(k) {
                        let turn = blend.matrix3.inverse().transpose();
                        *normal = (turn * normal.as_dvec3()).normalize_or_zero().as_vec3();
                    }
                }
            });
        }
        Ok(origin)
    }
}

impl RestBlock {
    fn blend(&self, vertex: usize, joints: &[DAffine3], node: DAffine3) -> DAffine3 {
        let (mut linear, mut shift, mut total) = (DMat3::ZERO, DVec3::ZERO, 0.0);
        for set in &self.influences {
            for (joint, weight) in zip(set.joints[vertex], set.weights[vertex].map(f64::from)) {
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
