//! The materials of an OBJ file. Nothing that goes wrong here stops a drawing, which is why `tobj`
//! does not read them: it drops a library for one odd line, and panics at a colour of one number.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::Contents;
use super::statements::{self, Statement};
use crate::diagnostic::{diagnostic, listed_names};
use crate::import::assets::Assets;
use crate::import::error::{ImportError, Result, refuse};
use crate::import::image;
use crate::scene::material::decode as to_linear;
use crate::scene::{AlphaMode, Image, LARGEST_SIDE, Material, Texture, Wrap};

/// The statements that name an image, besides those that start with `map_`.
const MAPS: &[&str] = &["bump", "decal", "disp", "refl"];

/// Adds the `used` materials to the scene, and gives the number of each. One that no library has
/// is plain, and keeps its name so that its edges are drawn.
pub fn read<'n>(
    libraries: &[String],
    used: impl Iterator<Item = &'n str>,
    assets: &Arc<Assets>,
    colors: bool,
    contents: &mut Contents,
) -> HashMap<&'n str, u32> {
    let mut shelf = Shelf {
        assets,
        colors,
        contents,
        materials: HashMap::new(),
        images: HashMap::new(),
    };
    let (mut seen, mut all_read) = (HashSet::new(), true);
    for name in libraries.iter().flat_map(|it| file_names(it, assets)) {
        if seen.insert(name)
            && let Err(cause) = shelf.library(name)
        {
            shelf.skip(cause.within(format_args!("skipped the materials in \"{name}\"")));
            all_read = false;
        }
    }
    let (mut numbers, mut missing) = (HashMap::new(), Vec::new());
    let scene = &mut shelf.contents.scene;
    for name in used {
        numbers.entry(name).or_insert_with(|| {
            let found = shelf.materials.remove(name);
            // The others are what exporters call no material.
            if found.is_none() && !["", "None", "(null)", "default"].contains(&name) {
                missing.push(name);
            }
            scene.materials.push(found.unwrap_or_else(|| plain(name)));
            scene.materials.len() as u32 - 1
        });
    }
    if all_read && !libraries.is_empty() && !missing.is_empty() {
        let names = listed_names(missing.into_iter());
        shelf.skip(ImportError::new(format_args!(
            "no .mtl file has the materials {names}, so they are plain"
        )));
    }
    numbers
}

/// Spaces part several names, unless they are part of one.
fn file_names<'t>(list: &'t str, assets: &Assets) -> Vec<&'t str> {
    let is_library = |word: &str| word.to_ascii_lowercase().ends_with(".mtl");
    match list.split_whitespace().all(is_library) && assets.locate(list).is_err() {
        true => list.split_whitespace().collect(),
        false => vec![list.trim_matches('"')],
    }
}

fn plain(name: &str) -> Material {
    let mut material = Material {
        name: name.to_owned(),
        ..Material::default()
    };
    material.base.factor = Vec4::ONE;
    material
}

struct Shelf<'a> {
    assets: &'a Arc<Assets>,
    colors: bool,
    contents: &'a mut Contents,
    materials: HashMap<String, Material>,
    images: HashMap<String, Arc<Image>>,
}

/// What a library says of one material, in any order.
#[derive(Default)]
struct Entry {
    name: String,
    color: Option<Vec3>,
    opacity: Option<f32>,
    transparency: Option<f32>,
    image: Option<Texture>,
    mask: Option<Texture>,
    normals: Option<Texture>,
}

impl Shelf<'_> {
    fn skip(&mut self, why: ImportError) {
        self.contents
            .scene
            .notes
            .push(diagnostic!(Skipped: "").and(&why.0));
    }

    fn library(&mut self, name: &str) -> Result<()> {
        self.contents.files.push(name.to_owned());
        let bytes = self.assets.fetch(name, true)?.to_vec()?;
        let folder = name.rfind(['/', '\\']).map_or("", |end| &name[..=end]);
        let (mut entries, mut damaged) = (Vec::<Entry>::new(), None);
        for statement in statements::of(&statements::decode(&bytes)) {
            let keyword = statement.parts().0.to_ascii_lowercase();
            if keyword == "newmtl" {
                entries.push(Entry {
                    name: statement.name().to_owned(),
                    ..Entry::default()
                });
            }
            let Some(entry) = entries.last_mut() else {
                continue;
            };
            let numbers = statement.numbers().filter(|word| word != "-halo");
            let numbers = numbers.map(|word| word.parse().ok().filter(|it: &f32| it.is_finite()));
            let numbers = numbers
                .map(|it| Some(it?.clamp(0.0, 1.0)))
                .collect::<Option<Vec<_>>>();
            match (&*keyword, numbers.as_deref()) {
                ("kd", Some(&[grey])) => entry.color = Some(Vec3::splat(grey)),
                ("kd", Some(&[r, g, b, ..])) => entry.color = Some(Vec3::new(r, g, b)),
                ("d", Some(&[share])) => entry.opacity = Some(share),
                ("tr", Some(&[share, ..])) => entry.transparency = Some(share),
                ("kd" | "d" | "tr", _) => _ = damaged.get_or_insert_with(|| statement.quoted()),
                ("map_kd", _) => entry.image = Some(self.texture(&statement, folder)),
                ("map_d", _) => entry.mask = Some(self.texture(&statement, folder)),
                ("norm", _) => entry.normals = Some(self.texture(&statement, folder)),
                // No drawing uses these, but none may overwrite them either.
                (other, _) if other.starts_with("map_") || MAPS.contains(&other) => {
                    self.texture(&statement, folder);
                }
                _ => {}
            }
        }
        if entries.is_empty() && bytes.contains(&0) {
            refuse!("it is not text");
        }
        if let Some(line) = damaged {
            self.skip(ImportError::new(format_args!(
                "skipped {line} of \"{name}\": its numbers cannot be read"
            )));
        }
        for entry in entries {
            let material = entry.material(self.colors);
            self.materials
                .entry(material.name.clone())
                .or_insert(material);
        }
        Ok(())
    }

    /// From options, and then a file's name, which may hold spaces.
    fn texture(&mut self, statement: &Statement, folder: &str) -> Texture {
        let (mut rest, mut scale, mut offset, mut wrap) =
            (statement.name(), Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
        let word = |text| {
            str::split_once(text, char::is_whitespace).map(|(it, rest)| (it, rest.trim_start()))
        };
        while let Some((option, after)) = word(rest).filter(|(option, _)| option.starts_with('-')) {
            let mut values = Vec::new();
            rest = after;
            while let Some((value, after)) = word(rest)
                && (values.is_empty() || values.len() < 3 && value.parse::<f32>().is_ok())
            {
                values.push(value);
                rest = after;
            }
            let pair = |absent: f32| {
                let number = |k: usize| {
                    values
                        .get(k)?
                        .parse()
                        .ok()
                        .filter(|it: &f32| it.is_finite())
                };
                Vec2::from([0, 1].map(|k| number(k).unwrap_or(absent)))
            };
            match option {
                "-s" => scale = pair(1.0),
                "-o" => offset = pair(0.0),
                "-clamp" if values == ["on"] => wrap = Wrap::Clamp,
                _ => {}
            }
        }
        let file = self.locate(rest.trim_matches('"'), folder);
        let image = self.images.entry(file).or_insert_with_key(|file| {
            self.contents.files.push(file.clone());
            Arc::new(image::in_file(self.assets, file))
        });
        // The file's v runs up the image, and ours down.
        let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        Texture {
            image: image.clone(),
            set: 0,
            transform: Affine2::from_scale_angle_translation(scale, 0.0, offset),
            wrap: [wrap; 2],
            nearest: false,
            side: LARGEST_SIDE,
        }
    }

    /// A name counts from the library's folder. Many exporters write the path on their own machine,
    /// and the image then comes beside the library.
    fn locate(&self, name: &str, folder: &str) -> String {
        let bare = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let choices = [
            format!("{folder}{name}"),
            name.to_owned(),
            format!("{folder}{bare}"),
        ];
        let found = choices.iter().find(|it| self.assets.resolve(it).is_ok());
        found.unwrap_or(&choices[0]).clone()
    }
}

impl Entry {
    fn material(self, colors: bool) -> Material {
        let mut material = plain(&self.name);
        // Programs disagree on which way `Tr` runs, but none exports what cannot be seen at all.
        let opacity = self.opacity.or(self.transparency.map(|it| 1.0 - it));
        let opacity = opacity.filter(|&it| it > 0.0).unwrap_or(1.0);
        // An image stands in place of the colour, which is often black or grey beside it.
        let color = self.color.filter(|_| self.image.is_none());
        material.base.factor = color.map_or(Vec3::ONE, to_linear).extend(opacity);
        let images = self.image.as_ref().zip(self.mask.as_ref());
        let has_alpha = images.is_some_and(|(image, mask)| Arc::ptr_eq(&image.image, &mask.image));
        if has_alpha || opacity < 1.0 {
            material.alpha = AlphaMode::Blend;
        }
        material.base.texture = self.image.filter(|_| colors || has_alpha);
        material.normal.factor = Vec4::ONE;
        material.normal.texture = self.normals.filter(|_| colors);
        material
    }
}
