//! A face of the object that a mesh stands for.

use glam::Vec3A;

use super::facets::Facets;
use super::shape::{Kind, Shape};

#[derive(Clone, Copy)]
pub(crate) struct Face {
    /// A free-form face has none.
    pub shape: Option<Shape>,
    /// How far its facets lie from the shape, at most.
    pub sag: f64,
    pub given: Given,
}

/// What the file's normals say of a face.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Given {
    /// It has none, or none that make sense.
    Nothing,
    Facets,
    Smooth,
    /// Those of the surface itself, as a CAD program writes them.
    True,
}

impl Face {
    pub fn kind(&self) -> Option<Kind> {
        self.shape.map(|shape| shape.kind)
    }

    pub fn is_plane(&self) -> bool {
        self.kind() == Some(Kind::Plane)
    }
}

impl Given {
    pub(super) fn of(facets: &Facets, members: &[u32]) -> Self {
        let (mut sound, mut varied, mut all) = (0, 0, 0);
        let members = if facets.geometry.normals.is_empty() {
            &[]
        } else {
            members
        };
        for &facet in members.iter().step_by((members.len() / 16) | 1) {
            let given = |vertex: u32| {
                facets
                    .geometry
                    .normals
                    .get(vertex as usize)
                    .map(|&it| it.into())
            };
            let [a, b, c] = facets
                .indices(facet)
                .map(|it| given(it).unwrap_or(Vec3A::ZERO));
            let is_sound = [a, b, c]
                .iter()
                .all(|it| it.dot(facets.normal(facet)) > 0.0);
            let is_flat = a.abs_diff_eq(b, 1e-4) && a.abs_diff_eq(c, 1e-4);
            (sound, all) = (sound + usize::from(is_sound), all + 1);
            varied += usize::from(is_sound && !is_flat);
        }
        match varied {
            _ if 2 * sound <= all && facets.geometry.is_flat_by_default => Self::Facets,
            _ if 2 * sound <= all => Self::Nothing,
            0 => Self::Facets,
            _ => Self::Smooth,
        }
    }
}
