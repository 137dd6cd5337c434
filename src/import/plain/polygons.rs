//! From faces, whose corners have three indices each, to triangles and lines.

use std::collections::HashMap;

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;
use glam::{DVec2, Vec2, Vec3, Vec4};

use crate::scene::Geometry;
use crate::scene::material::decode as to_linear;

/// The indices of a position, a texture coordinate and a normal. The last two may be out of range,
/// and the corner then has none.
pub type Corner = [u32; 3];
pub const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub struct Vertices {
    pub positions: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// In sRGB, from 0 to 1. A corner finds one as it does a texture coordinate, and has it in place
    /// of its position's colour. Those that stand for none are not finite.
    pub tints: Vec<Vec3>,
    /// In sRGB, up to the last position that has one. Those that have none are not finite.
    colors: Vec<Vec3>,
}

impl Vertices {
    pub fn push(&mut self, position: Vec3, color: Option<Vec3>) {
        if let Some(color) = color {
            self.colors.resize(self.positions.len(), Vec3::NAN);
            self.colors.push(color);
        }
        self.positions.push(position);
    }

    pub fn drop_colors(&mut self) {
        self.colors.clear();
    }

    /// In the order of a [`Corner`].
    pub fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }
}

pub struct Mesher<'v> {
    vertices: &'v Vertices,
    /// Colours run up to 1 in most files, and to 255 in some.
    white: f32,
    /// The different corners of the faces that are being added.
    corners: Vec<Corner>,
    /// For each position, the first of those that has it, which spares most corners a hash.
    firsts: Vec<u32>,
    earcut: Earcut<f64>,
}

impl<'v> Mesher<'v> {
    pub fn new(vertices: &'v Vertices) -> Self {
        let in_bytes = vertices.colors.iter().any(|it| it.max_element() > 2.0);
        Self {
            vertices,
            white: if in_bytes { 255.0 } else { 1.0 },
            corners: Vec::new(),
            firsts: vec![ABSENT; vertices.positions.len()],
            earcut: Earcut::new(),
        }
    }

    /// Adds faces of one material, which `is_mapped` if it has a use for texture coordinates.
    pub fn add(
        &mut self,
        geometry: &mut Geometry,
        faces: impl Iterator<Item = impl AsRef<[Corner]>>,
        material: u32,
        is_mapped: bool,
    ) {
        let (start, first_triangle) = (geometry.positions.len(), geometry.triangles.len() as u32);
        let (mut others, mut own) = (HashMap::new(), Vec::new());
        for face in faces {
            let face = face.as_ref();
            own.clear();
            own.extend((face.iter()).map(|&it| start as u32 + self.number(it, &mut others)));
            match *own {
                [a, b] => geometry.lines.push([a, b]),
                [a, b, c] => geometry.triangles.push([a, b, c]),
                _ => {
                    let ears = self.ears(face);
                    let ears = ears.as_chunks::<3>().0.iter();
                    (geometry.triangles).extend(ears.map(|ear| ear.map(|k| own[k as usize])));
                }
            }
        }
        if geometry.triangles.len() as u32 > first_triangle {
            geometry.start_part(first_triangle, material);
        }
        self.add_vertices(geometry, is_mapped);
        for [position, ..] in self.corners.drain(..) {
            self.firsts[position as usize] = ABSENT;
        }
    }

    /// A corner's place in `corners`. `others` has those that are not the first at their position.
    fn number(&mut self, corner: Corner, others: &mut HashMap<Corner, u32>) -> u32 {
        let next = self.corners.len() as u32;
        let first = &mut self.firsts[corner[0] as usize];
        if *first == ABSENT {
            *first = next;
        }
        let number = match self.corners.get(*first as usize) {
            Some(&known) if known != corner => *others.entry(corner).or_insert(next),
            _ => *first,
        };
        self.corners.extend((number == next).then_some(corner));
        number
    }

    /// The triangles of a polygon, as three of its corners each.
    fn ears(&mut self, face: &[Corner]) -> Vec<u32> {
        let place = |corner: &Corner| self.vertices.positions[corner[0] as usize].as_dvec3();
        let corners: Vec<_> = face.iter().map(|it| place(it).to_array()).collect();
        let (mut flat, mut ears) = (Vec::new(), Vec::new());
        let is_finite = corners.as_flattened().iter().all(|it| it.is_finite());
        if is_finite && project3d_to_2d(&corners, face.len(), &mut flat) && !is_convex_quad(&flat) {
            self.earcut.earcut(flat, &[], &mut ears);
        } else {
            ears.extend((2..face.len() as u32).flat_map(|k| [0, k - 1, k]));
        }
        ears
    }

    fn add_vertices(&self, geometry: &mut Geometry, is_mapped: bool) {
        let (all, start) = (self.vertices, geometry.positions.len());
        let indices = |list: usize| self.corners.iter().map(move |it| it[list] as usize);
        (geometry.positions).extend(indices(0).map(|it| all.positions[it]));
        let normals = indices(2).map(|it| all.normals.get(it).copied());
        extend(&mut geometry.normals, start, normals, Vec3::ZERO);

        let attributes = &mut geometry.attributes;
        let colors = indices(0).zip(indices(1)).map(|(position, tint)| {
            let own = || Some(all.colors.get(position)? / self.white);
            let srgb = all.tints.get(tint).copied().or_else(own);
            let srgb = srgb.filter(|it| it.is_finite())?;
            Some(to_linear(srgb.clamp(Vec3::ZERO, Vec3::ONE)).extend(1.0))
        });
        extend(&mut attributes.colors, start, colors, Vec4::ONE);
        let mut uvs = attributes.uvs.pop().unwrap_or_default().1;
        let given = indices(1).map(|it| all.uvs.get(it).copied().filter(|_| is_mapped));
        extend(&mut uvs, start, given, Vec2::NAN);
        attributes.uvs.extend((!uvs.is_empty()).then_some((0, uvs)));
    }
}

/// Such a face is parted from its first corner, as modellers show it. It runs anticlockwise.
fn is_convex_quad(flat: &[[f64; 2]]) -> bool {
    let corner = |k: usize| DVec2::from(flat[k % 4]);
    let turn = |k| (corner(k + 1) - corner(k)).perp_dot(corner(k + 2) - corner(k + 1));
    flat.len() == 4 && (0..4).all(|k| turn(k) > 0.0)
}

/// Keeps a list empty, or with an entry for each vertex, as those from `start` on join.
fn extend<T: Copy>(
    list: &mut Vec<T>,
    start: usize,
    given: impl Iterator<Item = Option<T>> + Clone,
    absent: T,
) {
    if !list.is_empty() || given.clone().any(|it| it.is_some()) {
        list.resize(start, absent);
        list.extend(given.map(|it| it.unwrap_or(absent)));
    }
}
