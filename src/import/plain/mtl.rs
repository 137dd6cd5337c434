//! The material libraries of an OBJ file. Nothing that goes wrong here stops a drawing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::entry::Entry;
use super::header::Header;
use super::maps::{self, Map, Role};
use super::{Contents, paints, statements};
use crate::base::diagnostic::{diagnostic, listed_names};
use crate::import::assets::Assets;
use crate::import::error::{Result, refuse, terse};
use crate::import::image;
use crate::scene::{Image, Material, Texture};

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
            let note = terse(diagnostic!(Skipped: "skipped the materials in \"{name}\": "));
            shelf.contents.scene.notes.push(note.and(&cause));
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
            let material = found.unwrap_or_else(|| Material::plain(name));
            scene.materials.push(material);
            scene.materials.len() as u32 - 1
        });
    }
    if all_read && !libraries.is_empty() && !missing.is_empty() {
        let names = listed_names(missing.into_iter());
        let note =
            diagnostic!(Skipped: "no .mtl file has the materials {names}, so they are plain");
        scene.notes.push(terse(note));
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

struct Shelf<'a> {
    assets: &'a Arc<Assets>,
    colors: bool,
    contents: &'a mut Contents,
    materials: HashMap<String, Material>,
    images: HashMap<(String, Role), Arc<Image>>,
}

impl Shelf<'_> {
    fn library(&mut self, name: &str) -> Result<()> {
        self.contents.files.push(name.to_owned());
        let text = statements::decode(self.assets.fetch(name, true)?.to_vec()?);
        let folder = name.rfind(['/', '\\']).map_or("", |end| &name[..=end]);
        let is_blenders = Header::of(&text).is_blenders();
        let (mut entries, mut damaged) = (Vec::<Entry>::new(), None);
        for statement in statements::of(&text) {
            let keyword = statement.keyword();
            if keyword == "newmtl" {
                entries.push(Entry::new(statement.name(), is_blenders));
            } else if maps::names_an_image(&keyword) {
                let mut map = Map::parse(statement.name());
                map.file = self.locate(&map.file, folder);
                if let Some(entry) = entries.last_mut() {
                    entry.set_map(&keyword, map);
                }
            } else if let Some(entry) = entries.last_mut()
                && entry.set_numbers(&statement).is_none()
            {
                damaged.get_or_insert_with(|| statement.quoted());
            }
        }
        if entries.is_empty() && !statements::is_text(&text) {
            refuse!("it is not text");
        }
        if let Some(line) = damaged {
            let note =
                diagnostic!(Skipped: "skipped {line} of \"{name}\": its numbers cannot be read");
            self.contents.scene.notes.push(terse(note));
        }
        for entry in entries {
            let material = entry.material(self.colors, |map, role| self.texture(map, role));
            let name = material.name.clone();
            self.materials.entry(name).or_insert(material);
        }
        Ok(())
    }

    fn texture(&mut self, map: &Map, role: Role) -> Texture {
        let open = || image::in_file(self.assets.clone(), &map.file, move |it| role.apply(it));
        let image = self.images.entry((map.file.clone(), role));
        Texture {
            transform: map.transform(),
            ..paints::texture(image.or_insert_with(open).clone(), [map.wrap; 2])
        }
    }

    /// A name counts from the library's folder. Many exporters write the path on their own machine,
    /// and the image then comes beside the library. Each file that could be meant is listed, used
    /// or not, so that no output replaces it.
    fn locate(&mut self, name: &str, folder: &str) -> String {
        let bare = name.rsplit(['/', '\\']).next().unwrap_or(name);
        let mut choices = vec![
            format!("{folder}{name}"),
            name.to_owned(),
            format!("{folder}{bare}"),
        ];
        choices.dedup();
        self.contents.files.extend_from_slice(&choices);
        let found = choices.iter().find(|it| self.assets.resolve(it).is_ok());
        found.unwrap_or(&choices[0]).clone()
    }
}
