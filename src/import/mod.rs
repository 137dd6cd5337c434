//! Reads glTF, STL or OBJ into a [`Scene`]. No type of a file format gets past this module.

mod accessor;
mod animation;
mod assemble;
mod assets;
mod attributes;
mod bytes;
mod codecs;
mod container;
mod contradicted;
mod data;
mod deform;
mod error;
mod image;
mod info;
mod limits;
mod material;
mod mesh;
mod meshopt;
mod nodes;
mod optics;
mod plain;
mod primitive;
mod schema;
#[cfg(test)]
mod tests;
mod units;
mod values;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use info::{Entry, FaceCounts, Info, ObjectInfo};
pub use units::{Units, UpAxis};

use crate::base::diagnostic::diagnostic;
use crate::scene::{Material, Scene};
use animation::{Instant, Property};
use assemble::{Assembly, Cache};
use assets::{Assets, names_a_file};
use bytes::Bytes;
use data::Data;
use error::{Result, item, refuse};
use nodes::NodeTree;
use schema::Document;

/// How to open a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Buffers and images are read only from below this folder. By default it is the model's own.
    pub asset_root: Option<PathBuf>,
    /// Whether textures and vertex colours may paint a drawing, as they do by default. Either way,
    /// an image is decoded only when a drawing needs it, and alpha makes cut-outs and glass.
    pub colors: bool,
    /// What the file's numbers count: by default what an OBJ's header states, millimetres in STL,
    /// and otherwise metres.
    pub units: Option<Units>,
    /// By default z in STL and in Tinkercad's OBJ, and otherwise y.
    pub up_axis: Option<UpAxis>,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            asset_root: None,
            colors: true,
            units: None,
            up_axis: None,
        }
    }
}

/// Which scene of a model to take, and at what instant. The default is the file's own scene at rest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pose {
    /// A scene's name, or its number from 0.
    pub scene: Option<String>,
    /// An animation's name, or its number from 0.
    pub animation: Option<String>,
    /// In seconds; 0 where only an animation is given. A time alone plays the first animation, and
    /// each later one that moves only other nodes.
    pub time: Option<f64>,
}

/// An open glTF, STL or OBJ file. The geometry of glTF is read when a scene first needs it.
pub struct Model {
    /// Empty for STL and OBJ, which have one scene and no pose.
    document: Document,
    plain: Option<Scene>,
    tree: NodeTree,
    buffers: Vec<Result<Bytes>>,
    assets: Arc<Assets>,
    /// The names of its buffer, material and image files.
    files: Vec<String>,
    colors: bool,
    units: Units,
    is_unit_assumed: bool,
    up_axis: UpAxis,
    /// All its scenes share their images.
    materials: OnceLock<Vec<Material>>,
    caches: Vec<Cache>,
}

impl Model {
    /// Opens a glTF, STL or OBJ file, whatever its name ends in.
    pub fn open(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Self> {
        Self::new(Bytes::open(path.as_ref())?, path.as_ref(), options)
    }

    /// Reads a model to its end. The files that it names are looked for in the asset root, which is
    /// the current folder by default.
    pub fn read(reader: impl Read, options: &ImportOptions) -> Result<Self> {
        let folder = options.asset_root.as_deref().unwrap_or(Path::new(""));
        Self::new(Bytes::from_reader(reader)?, &folder.join("model"), options)
    }

    fn new(file: Bytes, path: &Path, options: &ImportOptions) -> Result<Self> {
        let assets = Arc::new(Assets::new(path, options.asset_root.as_deref()));
        let mut plain = plain::read(&file, path, &assets, options.colors)?;
        let ((mut document, binary), mut files) = match &mut plain {
            Some(plain) => (Default::default(), std::mem::take(&mut plain.files)),
            None => (container::open(file)?, Vec::new()),
        };
        let uris = document.buffers.iter().map(|buffer| &buffer.uri);
        let uris = uris.chain(document.images.iter().map(|image| &image.uri));
        files.extend(uris.flatten().filter(|it| names_a_file(it)).cloned());
        let stated = options.units.or_else(|| plain.as_ref()?.units);
        let usual = plain.as_ref().map(|it| it.usual);
        let (units, up_axis) = usual.unwrap_or((Units::Metres, UpAxis::Y));
        Ok(Self {
            buffers: assets.buffers(std::mem::take(&mut document.buffers), binary),
            tree: NodeTree::new(&document.nodes)?,
            caches: document.meshes.iter().map(|_| Cache::default()).collect(),
            document,
            plain: plain.map(|it| it.scene),
            assets,
            materials: OnceLock::new(),
            files,
            colors: options.colors,
            units: stated.unwrap_or(units),
            is_unit_assumed: stated.is_none(),
            up_axis: options.up_axis.unwrap_or(up_axis),
        })
    }

    /// The real paths of the buffer, material and image files that it refers to, where they exist.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let found = self.files.iter().flat_map(|uri| self.assets.locate(uri));
        found.map(|(path, _)| path)
    }

    /// The model in one pose. Meshes that keep their shape are shared between the scenes of a model.
    pub fn scene(&self, pose: &Pose) -> Result<Scene> {
        let (data, index) = (self.data(), self.scene_index(pose)?);
        let instant = match (pose.time, &pose.animation) {
            (None, None) => Instant::default(),
            (Some(time), _) if !time.is_finite() => {
                refuse!("the time must be a finite number of seconds")
            }
            (time, _) => Instant::new(&data, &self.playing(pose)?, time.unwrap_or(0.0))?,
        };
        let assembly = Assembly {
            data: &data,
            tree: &self.tree,
            caches: &self.caches,
            materials: (self.materials)
                .get_or_init(|| material::materials(&data, &self.assets, self.colors)),
            colors: self.colors,
            instant,
        };
        let mut scene = match &self.plain {
            Some(scene) => scene.clone(),
            None => assembly.scene(index)?,
        };
        scene.is_unit_assumed = self.is_unit_assumed;
        units::to_world(&mut scene, self.units, self.up_axis);
        if pose.time.is_some_and(|time| time != 0.0) && self.document.animations.is_empty() {
            let note =
                diagnostic!(NoEffect: "the file has no animation, so the time changes nothing");
            scene.notes.push(note);
        }
        Ok(scene)
    }

    /// The length in seconds of what the pose plays once it has a time; `None` for a file with no
    /// animation.
    pub fn duration(&self, pose: &Pose) -> Result<Option<f64>> {
        let (data, mut longest) = (self.data(), None::<f64>);
        for index in self.playing(pose)? {
            let own = animation::duration(&data, index)?;
            longest = Some(longest.map_or(own, |other| other.max(own)));
        }
        Ok(longest)
    }

    /// Whether what the pose plays once it has a time can change any surface. If not, only cameras
    /// and lights differ between its scenes.
    pub fn moves_geometry(&self, pose: &Pose) -> Result<bool> {
        let file = &self.document;
        let mut carries: Vec<bool> = file.nodes.iter().map(|node| node.mesh.is_some()).collect();
        for joint in file.skins.iter().flat_map(|skin| &skin.joints) {
            if let Some(carries) = carries.get_mut(joint.0) {
                *carries = true;
            }
        }
        for node in self.tree.downwards().rev() {
            if let Some(parent) = self.tree.parent(node) {
                carries[parent] |= carries[node];
            }
        }
        let playing = self.playing(pose)?.into_iter();
        let driven = playing.flat_map(|index| animation::properties(&file.animations[index]));
        let mut moved = driven.filter_map(Property::node);
        Ok(moved.any(|node| carries.get(node) == Some(&true)))
    }

    /// Describes the model, and one scene of it.
    pub fn info(&self, scene: &Scene) -> Info {
        let data = self.data();
        let scenes = self.document.scenes.iter().enumerate();
        let scenes = scenes.map(|(index, scene)| Entry::new(index, scene.name.as_deref()));
        let animations = self.document.animations.iter().enumerate();
        let animations = animations.map(|(index, animation)| Entry {
            duration: animation::duration(&data, index).ok(),
            ..Entry::new(index, animation.name.as_deref())
        });
        Info {
            scenes: scenes.collect(),
            animations: animations.collect(),
            ..Info::new(scene, self.units, self.up_axis)
        }
    }

    fn data(&self) -> Data<'_> {
        Data::new(&self.document, &self.buffers)
    }

    fn scene_index(&self, pose: &Pose) -> Result<Option<usize>> {
        let scenes = &self.document.scenes;
        if let Some(wanted) = &pose.scene {
            let names = scenes.iter().map(|scene| scene.name.as_deref());
            return choose("scene", wanted, names.collect()).map(Some);
        }
        if scenes.is_empty() {
            return Ok(None);
        }
        let index = self.document.scene.unwrap_or_default().0;
        item(scenes, index, "scene").map(|_| Some(index))
    }

    fn playing(&self, pose: &Pose) -> Result<Vec<usize>> {
        let names = self.document.animations.iter().map(|it| it.name.as_deref());
        match &pose.animation {
            Some(wanted) => Ok(vec![choose("animation", wanted, names.collect())?]),
            None => Ok(animation::compatible(&self.document)),
        }
    }
}

/// Finds an entry by its name, else by its number.
fn choose(kind: &str, wanted: &str, names: Vec<Option<&str>>) -> Result<usize> {
    let named = names.iter().position(|&name| name == Some(wanted));
    if let Some(index) = named.or_else(|| wanted.parse().ok().filter(|&index| index < names.len()))
    {
        return Ok(index);
    }
    if names.is_empty() {
        refuse!("there is no {kind} \"{wanted}\"; the file has none");
    }
    let listed = names.iter().enumerate().map(|(index, name)| match name {
        Some(name) => format!("{index} \"{name}\""),
        None => index.to_string(),
    });
    let listed = Vec::from_iter(listed).join(", ");
    refuse!("there is no {kind} \"{wanted}\"; the file has {listed}")
}
