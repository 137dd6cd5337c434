//! What the elements of a PLY file mean: vertices, faces, strips and edges.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

use super::header::{Element, Type};
use super::records::{Fault, Outcome, Source, whole};
use crate::import::error::{Result, refuse};
use crate::import::limits;
use crate::import::plain::polygons::{Corner, Vertices};
use crate::scene::Rgb;
use crate::scene::material::to_bytes;

const COLORS: &[[&str; 3]] = &[
    ["red", "green", "blue"],
    ["r", "g", "b"],
    ["diffuse_red", "diffuse_green", "diffuse_blue"],
];
const UVS: &[[&str; 2]] = &[["s", "t"], ["u", "v"], ["texture_u", "texture_v"]];
const INDICES: &[&str] = &["vertex_indices", "vertex_index"];
/// From here on, single precision has steps of a thousandth.
const FAR: f64 = 1e4;

type Record<'r> = &'r [Vec<f64>];

#[derive(Default)]
pub struct Elements {
    pub vertices: Vertices,
    /// What the positions count from. A survey has doubles, and lies far from its grid's origin.
    pub origin: DVec3,
    pub has_vertex_colors: bool,
    pub corners: Vec<Corner>,
    pub faces: Vec<Face>,
    /// The number of each colour that a face has.
    pub palette: HashMap<Rgb, u32>,
    /// Triangles and line segments.
    size: u64,
    widest: u64,
}

/// A line segment is a face of two corners.
#[derive(Clone, Copy)]
pub struct Face {
    pub corners: [u32; 2],
    /// In the palette.
    pub color: Option<u32>,
    pub image: u16,
}

impl Elements {
    /// Without `colors`, those of vertices are not kept.
    pub fn read(source: &mut impl Source, elements: &[Element], colors: bool) -> Result<Self> {
        let mut all = Self::default();
        let vertices = elements.iter().filter(|it| it.name == "vertex");
        let count = vertices.fold(0_u64, |sum, it| sum.saturating_add(it.count));
        for element in elements.iter().filter(|it| it.count > 0) {
            let ends = element.numbers(&[["vertex1", "vertex2"]]);
            match (&*element.name, element.list(INDICES), ends) {
                ("vertex", ..) => all.add_vertices(source, element, colors)?,
                ("face", Some(list), _) => all.add_faces(source, element, list, count)?,
                ("face", None, _) => refuse!("its PLY faces have no list \"{}\"", INDICES[0]),
                ("tristrips", Some(list), _) => source.each(element, |record| {
                    let strips = record[list].split(|&it| it == -1.0);
                    for (k, it) in strips.flat_map(|strip| strip.windows(3).enumerate()) {
                        all.add_face(&[it[k % 2], it[1 - k % 2], it[2]], count)?;
                    }
                    Ok(())
                })?,
                ("edge", _, Some(ends)) => source.each(element, |record| {
                    all.add_face(&ends.map(|it| record[it][0]), count).map(drop)
                })?,
                _ => source.each(element, |_| Ok(()))?,
            }
        }
        limits::check(all.size, limits::TRIANGLES, "triangles and lines")?;
        limits::check(all.widest, limits::POLYGON_CORNERS, "corners in one face")?;
        Ok(all)
    }

    fn add_vertices(&mut self, source: &mut impl Source, of: &Element, colors: bool) -> Result<()> {
        let Some(position) = of.numbers(&[["x", "y", "z"]]) else {
            refuse!("its PLY vertices do not have x, y and z");
        };
        let is_double = of.properties[position[0]].kind == Type::F64;
        let (normal, uv) = (of.numbers(&[["nx", "ny", "nz"]]), of.numbers(UVS));
        self.has_vertex_colors = of.numbers(COLORS).is_some();
        let color = of.numbers(COLORS).filter(|_| colors);
        source.each(of, |record| {
            let (at, all) = (triple(record, position), &mut self.vertices);
            if is_double && all.positions.is_empty() && at.is_finite() {
                self.origin = at.map(|it| if it.abs() > FAR { it.round() } else { 0.0 });
            }
            let color = color.map(|it| srgb(of, record, it));
            all.push((at - self.origin).as_vec3(), color);
            (all.normals).extend(normal.map(|it| triple(record, it).as_vec3()));
            (all.uvs).extend(uv.map(|it| in_image(it.map(|k| record[k][0]))));
            Ok(())
        })
    }

    fn add_faces(
        &mut self,
        source: &mut impl Source,
        of: &Element,
        indices: usize,
        vertices: u64,
    ) -> Result<()> {
        let (color, uvs) = (of.numbers(COLORS), of.list(&["texcoord"]));
        let image = of.numbers(&[["texnumber"]]);
        source.each(of, |record| {
            let Some(last) = self.add_face(&record[indices], vertices)? else {
                return Ok(());
            };
            let face = &mut self.faces[last];
            face.image = image.map_or(0, |[it]| record[it][0] as u16);
            face.color = color.map(|it| {
                let (color, next) = (srgb(of, record, it), self.palette.len() as u32);
                // Floats may run up to 255 too.
                let white = if color.max_element() > 2.0 {
                    255.0
                } else {
                    1.0
                };
                *self.palette.entry(to_bytes(color / white)).or_insert(next)
            });
            let uvs = uvs.map_or(&[][..], |it| record[it].as_chunks().0);
            for (corner, &uv) in self.corners[face.corners[0] as usize..].iter_mut().zip(uvs) {
                corner[1] = self.vertices.uvs.len() as u32;
                self.vertices.uvs.push(in_image(uv));
            }
            Ok(())
        })
    }

    /// Gives its number, unless it is a point or is past the limit, where faces are only counted.
    fn add_face(&mut self, indices: &[f64], vertices: u64) -> Outcome<Option<usize>> {
        let (count, start) = (indices.len() as u64, self.corners.len() as u32);
        self.widest = self.widest.max(count);
        self.size += count.max(3) - 2;
        if count < 2 || self.size > limits::TRIANGLES {
            return Ok(None);
        }
        for &index in indices {
            let index = whole(index).filter(|&it| u64::from(it) < vertices);
            let index = index.ok_or(Fault::Damaged("has a vertex that the file has not given"))?;
            self.corners.push([index; 3]);
        }
        self.faces.push(Face {
            corners: [start, self.corners.len() as u32],
            color: None,
            image: 0,
        });
        Ok(Some(self.faces.len() - 1))
    }
}

fn triple(record: Record, places: [usize; 3]) -> DVec3 {
    places.map(|it| record[it][0]).into()
}

fn srgb(element: &Element, record: Record, places: [usize; 3]) -> Vec3 {
    let white = match element.properties[places[0]].kind {
        Type::F32 | Type::F64 => 1.0,
        Type::U16 => 65535.0,
        _ => 255.0,
    };
    (triple(record, places) / white).as_vec3()
}

/// The file's v runs up the image.
fn in_image([u, v]: [f64; 2]) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}
