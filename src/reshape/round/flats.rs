//! Which faces are flat, whatever their normals say.

use glam::Vec3A;

use super::normals::{Kind, Normals, sides, vector};
use crate::base::geom::tolerance::COPLANAR;
use crate::scene::surface::{Edge, Surface};

/// A plane area this many times as wide as those round it is a face between bevels.
const WIDER: f32 = 2.5;

pub(super) fn coplanar(a: Vec3A, b: Vec3A) -> bool {
    a.cross(b).length_squared() < COPLANAR * COPLANAR && a.dot(b) > 0.0
}

/// Smoothly joined faces in one plane.
#[derive(Clone, Copy, Default)]
struct Area {
    faces: u32,
    size: f32,
    perimeter: f32,
    has_flat_face: bool,
    /// Sums over its smooth rim, weighted by length and turn: the weights, and the widths beyond.
    turn: f32,
    beyond: f32,
}

impl Area {
    fn width(&self) -> f32 {
        self.size / self.perimeter
    }

    /// A facet of a drum is a plane area too, but no wider than its neighbours.
    fn is_flat(&self) -> bool {
        self.has_flat_face || self.faces > 1 && self.width() * self.turn > WIDER * self.beyond
    }
}

/// Marks as flat the plane areas that have taken on the normals of their bevels.
pub(super) fn mark(surface: &Surface, normals: &mut Normals) {
    const NONE: u32 = u32::MAX;
    let faces = 0..normals.kinds.len() as u32;
    let (mut area_of, mut areas) = (vec![NONE; faces.len()], Vec::<Area>::new());
    let mut todo = Vec::new();
    for seed in faces.clone() {
        if area_of[seed as usize] != NONE || normals.kinds[seed as usize] == Kind::Rigid {
            continue;
        }
        let (plane, index) = (normals.facets[seed as usize], areas.len() as u32);
        let mut area = Area::default();
        area_of[seed as usize] = index;
        todo.push(seed);
        while let Some(face) = todo.pop() {
            let [a, b] = [0, 1].map(|side| vector(surface, Edge::new(face, side)));
            area.faces += 1;
            area.size += a.cross(b).length();
            area.has_flat_face |= normals.kinds[face as usize] == Kind::Flat;
            for (side, vector) in sides(face).zip([a, b, a + b]) {
                let other = surface.next(side);
                let known = &mut area_of[other.face() as usize];
                if !normals.is_smooth(side) || !coplanar(plane, normals.facet(other)) {
                    area.perimeter += vector.length();
                } else if *known == NONE {
                    *known = index;
                    todo.push(other.face());
                }
            }
        }
        areas.push(area);
    }
    for side in faces.flat_map(sides).filter(|&it| normals.is_smooth(it)) {
        let other = surface.next(side);
        let [own, beyond] = [side, other].map(|edge| area_of[edge.face() as usize] as usize);
        if own != beyond && areas[own].faces > 1 {
            let turn = normals.facet(side).distance(normals.facet(other));
            let weight = turn * vector(surface, side).length();
            areas[own].turn += weight;
            areas[own].beyond += weight * areas[beyond].width();
        }
    }
    for (kind, &area) in normals.kinds.iter_mut().zip(&area_of) {
        if area != NONE && areas[area as usize].is_flat() {
            *kind = Kind::Flat;
        }
    }
}
