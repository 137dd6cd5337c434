//! A mesh as the file gives it.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::attributes::Attributes;

/// All the primitives of one mesh, joined but not welded. Every index is in range and every
/// position is finite.
#[derive(Clone, Default)]
pub(crate) struct Geometry {
    pub positions: Vec<Vec3>,
    /// Empty, or one for each position: of unit length, or zero where the file has none. A mesh that
    /// was rounded or cut has those of its source.
    pub normals: Vec<Vec3>,
    /// Triangles that have no normals are flat, as in glTF. Else the file does not say.
    pub is_flat_by_default: bool,
    pub triangles: Vec<[u32; 3]>,
    /// Runs of triangles that share a material, in order from triangle 0.
    pub parts: Vec<Part>,
    pub attributes: Attributes,
    /// Its outline was cut from an image.
    pub is_cut: bool,
    pub lines: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub first_triangle: u32,
    pub material: u32,
}

impl Geometry {
    /// How many triangles and lines it has.
    pub fn size(&self) -> usize {
        self.triangles.len() + self.lines.len()
    }

    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|it| self.positions[it as usize].as_dvec3())
    }

    pub fn material(&self, triangle: u32) -> u32 {
        let started = |part: &Part| part.first_triangle <= triangle;
        let last = self.parts[..self.parts.partition_point(started)].last();
        last.map_or(0, |part| part.material)
    }

    /// Gives a material to the triangles from this one on, in a new part if the last has another.
    pub fn start_part(&mut self, first_triangle: u32, material: u32) {
        if self.parts.last().is_none_or(|it| it.material != material) {
            self.parts.push(Part {
                first_triangle,
                material,
            });
        }
    }

    /// The material and the triangles of each part that has any.
    pub fn runs(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        let ends = self.parts.iter().skip(1).map(|part| part.first_triangle);
        let ends = ends.chain([self.triangles.len() as u32]);
        let runs = self.parts.iter().zip(ends);
        runs.map(|(part, end)| (part.material, part.first_triangle..end))
            .filter(|it| !it.1.is_empty())
    }

    pub fn same_shape(&self, other: &Self) -> bool {
        self.positions == other.positions
            && self.triangles == other.triangles
            && self.lines == other.lines
    }
}
