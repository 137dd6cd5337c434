//! One open file, and the scenes that it can give.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::animation::{self, Instant, Property};
use super::assemble::{Assembly, Cache};
use super::assets::{Assets, names_a_file};
use super::bytes::Bytes;
use super::data::Data;
use super::error::{Result, item, refuse};
use super::info::{Entry, Info};
use super::nodes::NodeTree;
use super::options::{ImportOptions, Pose};
use super::schema::Document;
use super::units::{self, Units, UpAxis};
use super::{container, material, mesh, plain};
use crate::scene::{Material, Mesh, Scene};

/// The geometry of glTF is read when a scene first needs it.
pub struct Source {
    pub path: PathBuf,
    /// Empty for the plain formats, which have one scene and no pose.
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
    /// The number that the first of them has in a scene of several files.
    first_material: u32,
    caches: Vec<Cache>,
}

impl Source {
    pub fn new(file: Bytes, path: &Path, options: &ImportOptions) -> Result<Self> {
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
            path: path.to_owned(),
            first_material: 0,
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

    /// Counts its materials on from those of another file.
    pub fn follow(&mut self, last: &Self) {
        let count = last.plain.as_ref().map(|it| it.materials.len());
        let first = last.first_material + count.unwrap_or(last.document.materials.len() + 1) as u32;
        let by = first - std::mem::replace(&mut self.first_material, first);
        self.caches.fill_with(Cache::default);
        let mut shifted = HashMap::new();
        for object in self.plain.iter_mut().flat_map(|it| &mut it.objects) {
            let shift = || {
                let mut geometry = object.mesh.geometry.clone();
                mesh::shift_materials(&mut geometry, by);
                // Holding the old one keeps its address from being used again.
                [object.mesh.clone(), Arc::new(Mesh::new(geometry))]
            };
            object.mesh = shifted
                .entry(Arc::as_ptr(&object.mesh))
                .or_insert_with(shift)[1]
                .clone();
        }
    }

    pub fn is_animated(&self) -> bool {
        !self.document.animations.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let found = self.files.iter().flat_map(|uri| self.assets.locate(uri));
        found.map(|(path, _)| path)
    }

    pub fn expected_files(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().flat_map(|uri| self.assets.expected(uri))
    }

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
            first_material: self.first_material,
            colors: self.colors,
            instant,
        };
        let mut scene = match &self.plain {
            Some(scene) => scene.clone(),
            None => assembly.scene(index)?,
        };
        scene.is_unit_assumed = self.is_unit_assumed;
        units::to_world(&mut scene, self.units, self.up_axis);
        Ok(scene)
    }

    pub fn duration(&self, pose: &Pose) -> Result<Option<f64>> {
        let (data, mut longest) = (self.data(), None::<f64>);
        for index in self.playing(pose)? {
            let own = animation::duration(&data, index)?;
            longest = Some(longest.map_or(own, |other| other.max(own)));
        }
        Ok(longest)
    }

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
