//! What the vertices of a mesh carry for its materials.

use glam::{Vec2, Vec3, Vec4};

use crate::base::geom::triangle::blend;

/// Each list is empty, or has one entry for each position.
#[derive(Clone, Default)]
pub(crate) struct Attributes {
    /// The sets of texture coordinates that a material uses, each with its number. They are not
    /// finite where a primitive lacks the set.
    pub uvs: Vec<(usize, Vec<Vec2>)>,
    /// In linear light, with alpha.
    pub colors: Vec<Vec4>,
}

impl Attributes {
    pub fn is_empty(&self) -> bool {
        self.uvs.is_empty() && self.colors.is_empty()
    }

    /// The texture coordinates of a triangle, if it has this set.
    pub fn uvs_at(&self, set: usize, corners: [u32; 3]) -> Option<[Vec2; 3]> {
        let (_, uvs) = self.uvs.iter().find(|(number, _)| *number == set)?;
        Some(corners.map(|corner| uvs[corner as usize]))
            .filter(|uvs| uvs.iter().all(|uv| uv.is_finite()))
    }

    pub fn colors_at(&self, corners: [u32; 3]) -> Option<[Vec4; 3]> {
        (!self.colors.is_empty()).then(|| corners.map(|corner| self.colors[corner as usize]))
    }

    /// Adds a vertex inside a triangle.
    pub fn push_blend(&mut self, corners: [u32; 3], weights: Vec3) {
        for (_, uvs) in &mut self.uvs {
            uvs.push(blend(corners.map(|corner| uvs[corner as usize]), weights));
        }
        if let Some(colors) = self.colors_at(corners) {
            self.colors.push(blend(colors, weights));
        }
    }
}

/// Places spread evenly over a triangle, however many of them are taken: the R2 sequence (Roberts,
/// 2018) from its `first` point, folded.
pub(crate) fn spread(first: usize) -> impl Iterator<Item = Vec3> {
    const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];
    (first..).map(|index| {
        let [u, v] = STEPS.map(|step| (0.33 + step * index as f64).fract() as f32);
        let [u, v] = [u, v].map(|it| if u + v > 1.0 { 1.0 - it } else { it });
        Vec3::new(1.0 - u - v, u, v)
    })
}
