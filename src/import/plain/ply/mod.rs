//! PLY. `ply-rs-bw` holds a header to the letter of the format, and reads text only as UTF-8.

mod elements;
mod header;
mod records;

use std::sync::Arc;

use glam::DAffine3;

use super::polygons::{ABSENT, Mesher};
use super::{Contents, paints, statements};
use crate::import::assets::Assets;
use crate::import::error::Result;
use crate::import::{Units, UpAxis, image};
use crate::scene::material::to_unit;
use crate::scene::{Geometry, Image, Material, Unread, Wrap};
use elements::{Elements, Face};
use header::{Encoding, Header};
use records::{Binary, Source, Text};

pub fn read(file: Vec<u8>, stem: &str, assets: &Arc<Assets>, colors: bool) -> Result<Contents> {
    let start = header::length(&file).unwrap_or(file.len());
    let text = statements::decode(file[..start].to_vec());
    let header = Header::read(&mut statements::lines(&text))?;
    drop(text);
    let (mut all, (rest, what)) = if header.encoding == Encoding::Text {
        let text = statements::decode(file);
        let mut lines = statements::lines(&text);
        Header::read(&mut lines)?;
        let mut source = Text::new(lines);
        let all = Elements::read(&mut source, &header.elements, colors)?;
        (all, source.rest())
    } else {
        let mut source = Binary {
            rest: &file[start..],
            is_big_endian: header.encoding == Encoding::BigEndian,
        };
        let all = Elements::read(&mut source, &header.elements, colors)?;
        let rest = source.rest();
        drop(file);
        (all, rest)
    };

    let mut contents = Contents::new(None, (Units::Metres, UpAxis::Y));
    let scene = &mut contents.scene;
    scene.skip(rest as u64, what, "the header does not count so much");
    if all.faces.is_empty() {
        let points = all.vertices.positions.len() as u64;
        let why = "only polygons and lines are drawn";
        scene.skip(points, ["point", "points"], why);
    }
    let open = |name: &String| image::in_file(assets.clone(), name, |it| it);
    let mut images = Vec::from_iter(header.images.iter().map(open));
    if all.vertices.uvs.is_empty() {
        images.clear();
    }
    // Images are tried this early only where other colours could stand in for them.
    if colors && (all.has_vertex_colors || !all.palette.is_empty()) {
        let fault = |it: &Arc<Image>| {
            let (cause, image) = (it.mipmap(1).err()?, it.name.clone());
            Some(Unread { cause, image })
        };
        if let Some(unread) = images.iter().map(fault).collect::<Option<Vec<_>>>() {
            scene.notes.extend(Unread::notes(&unread));
            images.clear();
        }
    }
    let material = paint(&mut all, images, colors, &mut scene.materials);
    all.faces.sort_by_key(material);
    let (mut geometry, mut mesher) = (Geometry::default(), Mesher::new(&all.vertices));
    for run in all.faces.chunk_by(|a, b| material(a) == material(b)) {
        let corners = |it: &Face| &all.corners[it.corners[0] as usize..it.corners[1] as usize];
        let number = material(&run[0]).min(scene.materials.len() as u32 - 1);
        let is_mapped = scene.materials[number as usize].base.texture.is_some();
        mesher.add(&mut geometry, run.iter().map(corners), number, is_mapped);
    }
    contents.add_node(stem, None, geometry);
    contents.scene.nodes[0].to_world = DAffine3::from_translation(all.origin);
    contents.files = header.images;
    Ok(contents)
}

/// Makes the materials, the last of them plain, and says which one a face has. MeshLab writes all
/// three kinds of colour if it has them, and the finest is the one that is meant.
fn paint(
    all: &mut Elements,
    images: Vec<Arc<Image>>,
    colors: bool,
    materials: &mut Vec<Material>,
) -> fn(&Face) -> u32 {
    let mut palette = vec![[0; 3]; all.palette.len()];
    for (&color, &number) in &all.palette {
        palette[number as usize] = color;
    }
    let material: fn(&Face) -> u32 = if !images.is_empty() {
        all.vertices.drop_colors();
        let textured = |image| paints::textured(image, [Wrap::Repeat; 2]);
        materials.extend(images.into_iter().filter(|_| colors).map(textured));
        |face| face.image.into()
    } else if all.has_vertex_colors {
        |_| 0
    } else if palette.len() <= paints::FEW_COLORS {
        materials.extend(palette.iter().map(|&it| paints::colored("", it)));
        |face| face.color.unwrap_or(u32::MAX)
    } else {
        for face in all.faces.iter().filter(|_| colors) {
            let [start, end] = face.corners.map(|it| it as usize);
            (all.corners[start..end].iter_mut())
                .for_each(|it| it[1] = face.color.unwrap_or(ABSENT));
        }
        let tints = palette.into_iter().filter(|_| colors).map(to_unit);
        all.vertices.tints = tints.collect();
        |_| 0
    };
    materials.push(Material::plain(""));
    material
}
