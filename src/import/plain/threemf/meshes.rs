//! From the triangles of a 3MF object and their properties to meshes and materials.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::archive::Archive;
use super::part::Object;
use super::properties::{Properties, Property, Texture};
use crate::import::error::{Result, refuse};
use crate::import::plain::paints::{self, FEW_COLORS};
use crate::import::plain::polygons::{ABSENT, Mesher, Vertices};
use crate::import::{codecs, image};
use crate::scene::material::to_unit;
use crate::scene::{AlphaMode, Geometry, Image, Material, Rgb};

/// What tells one material from another.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Plain,
    Colored(Arc<str>, Rgb, u8),
    /// By the number of its part, and its id there.
    Textured(usize, u32),
}

pub struct Painter<'a> {
    archive: &'a Archive,
    /// Whether textures and the colours of vertices are wanted.
    colors: bool,
    numbers: HashMap<Key, u32>,
    images: HashMap<String, Arc<Image>>,
    pub materials: Vec<Material>,
    /// Triangles whose properties the file lacks.
    pub unpainted: u64,
}

impl<'a> Painter<'a> {
    pub fn new(archive: &'a Archive, colors: bool) -> Self {
        Self {
            archive,
            colors,
            numbers: HashMap::from([(Key::Plain, 0)]),
            images: HashMap::new(),
            materials: vec![Material::plain("")],
            unpainted: 0,
        }
    }

    /// One for each run of its triangles. The first has its beams too.
    pub fn geometries(
        &mut self,
        (part, properties): (usize, &Properties),
        object: &Object,
        runs: impl Iterator<Item = Range<usize>>,
    ) -> Result<Vec<Geometry>> {
        let (used, count) = (object.triangles.as_flattened(), object.positions.len());
        let greatest = used.iter().chain(object.beams.as_flattened()).max();
        if let Some(index) = greatest.filter(|&&it| it as usize >= count) {
            refuse!("it uses vertex {index}, but has only {count} vertices");
        }
        let paint = |triangle: usize| object.paints.get(triangle).unwrap_or(&object.paint).0;
        let is_picture = is_picture(properties, (0..object.triangles.len()).filter_map(paint));
        let mut vertices = Vertices::default();
        vertices.positions.clone_from(&object.positions);
        let (mut places, mut last, mut faces) = (HashMap::new(), None, Vec::new());
        for triangle in 0..object.triangles.len() {
            let paint = paint(triangle);
            let known = last.filter(|&(known, _)| known == paint).map(|it| it.1);
            let face = known.unwrap_or_else(|| {
                let Some((group, corners)) = paint else {
                    return (Some(0), [ABSENT; 3]);
                };
                let first = properties.get(group, corners[0]);
                let material = self.material((part, properties), first, is_picture);
                let varies = matches!(first, Property::Texel(..)) || is_picture;
                let mut place = |index| {
                    let add = || add_corner(&mut vertices, properties.get(group, index));
                    *places.entry((group, index)).or_insert_with(add)
                };
                let corners = corners.map(|it| {
                    if varies && self.colors {
                        place(it)
                    } else {
                        ABSENT
                    }
                });
                (material, corners)
            });
            last = Some((paint, face));
            self.unpainted += u64::from(face.0.is_none());
            // Those that follow the last paint of their own are all alike.
            if triangle <= object.paints.len() {
                faces.push((face.0.unwrap_or(0), face.1));
            }
        }

        let face = |triangle: usize| faces[triangle.min(faces.len() - 1)];
        let corners = |&triangle: &u32| {
            let (at, paints) = (
                object.triangles[triangle as usize],
                face(triangle as usize).1,
            );
            [0, 1, 2].map(|k| [at[k], paints[k], ABSENT])
        };
        let (mut mesher, mut beams) = (Mesher::new(&vertices), object.beams.iter());
        let geometries = runs.map(|run| {
            let (mut geometry, mut by_material) =
                (Geometry::default(), BTreeMap::<_, Vec<_>>::new());
            run.for_each(|it| by_material.entry(face(it).0).or_default().push(it as u32));
            for (material, triangles) in by_material {
                let is_mapped = self.materials[material as usize].base.texture.is_some();
                mesher.add(
                    &mut geometry,
                    triangles.iter().map(corners),
                    material,
                    is_mapped,
                );
            }
            let lines = beams
                .by_ref()
                .map(|ends| ends.map(|it| [it, ABSENT, ABSENT]));
            mesher.add(&mut geometry, lines, 0, false);
            geometry
        });
        Ok(geometries.collect())
    }

    /// `None` if the file lacks it.
    fn material(
        &mut self,
        (part, properties): (usize, &Properties),
        property: &Property,
        is_picture: bool,
    ) -> Option<u32> {
        let key = match *property {
            Property::Material(ref name, color, opacity) => {
                Key::Colored(name.clone(), color, opacity)
            }
            Property::Color(_) if is_picture => Key::Plain,
            Property::Color(color) => Key::Colored("".into(), color, u8::MAX),
            Property::Texel(id, _) => Key::Textured(part, id),
            Property::Missing => return None,
        };
        if let Some(&known) = self.numbers.get(&key) {
            return Some(known);
        }
        let material = match key {
            Key::Colored(ref name, color, opacity) => {
                let mut material = paints::colored(name, color);
                // Some writers leave an alpha of 0, and none exports what cannot be seen at all.
                if (1..u8::MAX).contains(&opacity) {
                    material.base.factor.w = f32::from(opacity) / 255.0;
                    material.alpha = AlphaMode::Blend;
                }
                material
            }
            Key::Textured(_, id) if self.colors => self.textured(properties.textures.get(&id)?),
            _ => Material::plain(""),
        };
        self.materials.push(material);
        let number = self.materials.len() as u32 - 1;
        Some(*self.numbers.entry(key).or_insert(number))
    }

    fn textured(&mut self, Texture { path, wrap }: &Texture) -> Material {
        let (archive, own) = (self.archive.clone(), path.clone());
        let decoder = move || {
            let mut bitmap = codecs::bitmap(&archive.bytes(&own)?)?;
            // Its alpha lets the material show through, and cuts no hole.
            for texel in &mut bitmap.texels {
                let alpha = u16::from(texel[3]);
                *texel = texel.map(|it| !((u16::from(!it) * alpha / 255) as u8));
                texel[3] = u8::MAX;
            }
            Ok(bitmap)
        };
        let open = || image::named(format!("\"{path}\""), decoder);
        let image = self.images.entry(path.clone()).or_insert_with(open);
        paints::textured(image.clone(), *wrap)
    }
}

/// Whether colours blend across a triangle, or are too many to be materials.
fn is_picture(properties: &Properties, paints: impl Iterator<Item = (u32, [u32; 3])>) -> bool {
    let (mut seen, mut last) = (HashSet::new(), None);
    let mut changes = paints.filter(|&it| last.replace(it) != Some(it));
    changes.any(|(group, corners)| {
        let colors = corners.map(|index| match properties.get(group, index) {
            Property::Color(color) => Some(*color),
            _ => None,
        });
        seen.extend(colors[0]);
        colors != [colors[0]; 3] || seen.len() > FEW_COLORS
    })
}

/// Gives the second index of a corner that has this property.
fn add_corner(vertices: &mut Vertices, property: &Property) -> u32 {
    let (uv, tint) = match *property {
        Property::Texel(_, uv) => (uv, Vec3::NAN),
        Property::Color(color) => (Vec2::NAN, to_unit(color)),
        _ => return ABSENT,
    };
    vertices.uvs.push(uv);
    vertices.tints.push(tint);
    vertices.uvs.len() as u32 - 1
}
