//! Reads glTF, STL, OBJ, 3MF or PLY into a [`Scene`]. No type of a file format gets past this module.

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
mod joined;
mod limits;
mod material;
mod mesh;
mod meshopt;
mod nodes;
mod optics;
mod options;
mod plain;
mod primitive;
mod schema;
mod source;
#[cfg(test)]
mod tests;
mod units;
mod values;

use std::io::Read;
use std::path::{Path, PathBuf};

pub use info::{Entry, FaceCounts, Info, ObjectInfo};
pub use options::{ImportOptions, Pose};
pub use units::{Units, UpAxis};

use crate::base::diagnostic::diagnostic;
use crate::scene::Scene;
use bytes::Bytes;
use error::{Result, in_order};
use source::Source;

/// An open file, and any that were added to it. The geometry of glTF is read when a scene first
/// needs it.
pub struct Model {
    /// Never empty.
    sources: Vec<Source>,
}

impl Model {
    /// Opens a glTF, STL, OBJ, 3MF or PLY file, whatever its name ends in.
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
        let sources = vec![Source::new(file, path, options)?];
        Ok(Self { sources })
    }

    /// Puts another model into each of its scenes, where that model's own numbers, unit and up axis
    /// put it. Each file is then a node with the file's name. A [`Pose`] names a scene and an
    /// animation of the first file; a time alone plays them all.
    pub fn add(&mut self, other: Self) {
        for mut source in other.sources {
            source.follow(&self.sources[self.sources.len() - 1]);
            self.sources.push(source);
        }
    }

    /// The real paths of the buffer, material and image files that it refers to, where they exist.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.sources.iter().flat_map(Source::files)
    }

    /// The paths by which it names those files, whether or not they exist.
    pub fn expected_files(&self) -> impl Iterator<Item = PathBuf> {
        self.sources.iter().flat_map(Source::expected_files)
    }

    /// The model in one pose. Meshes that keep their shape are shared between the scenes of a model.
    pub fn scene(&self, pose: &Pose) -> Result<Scene> {
        let mut scene = match &self.sources[..] {
            [only] => only.scene(pose)?,
            _ => self.joined(pose)?,
        };
        if pose.time.is_some_and(|time| time != 0.0)
            && !self.sources.iter().any(Source::is_animated)
        {
            let note =
                diagnostic!(NoEffect: "the file has no animation, so the time changes nothing");
            scene.notes.push(note);
        }
        Ok(scene)
    }

    fn joined(&self, pose: &Pose) -> Result<Scene> {
        let labels = joined::labels(&Vec::from_iter(self.sources.iter().map(|it| &*it.path)));
        let poses = self.playing(pose).map(|it| it.1);
        let poses = poses.chain(std::iter::repeat_with(Pose::default));
        let files = self.sources.iter().zip(poses).zip(labels).enumerate();
        joined::join(in_order(
            files,
            |(index, ((source, pose), label))| match source.scene(&pose) {
                Ok(scene) => Ok(joined::File { label, scene }),
                Err(cause) if index > 0 => Err(cause.within(label)),
                Err(cause) => Err(cause),
            },
        )?)
    }

    /// The files that a pose moves, each with its own share of it.
    fn playing(&self, pose: &Pose) -> impl Iterator<Item = (&Source, Pose)> {
        let added = self.sources[1..]
            .iter()
            .filter(|_| pose.animation.is_none());
        let timed = || Pose {
            time: pose.time,
            ..Pose::default()
        };
        let first = (&self.sources[0], pose.clone());
        [first]
            .into_iter()
            .chain(added.map(move |it| (it, timed())))
    }

    /// The length in seconds of what the pose plays once it has a time; `None` for a model with no
    /// animation.
    pub fn duration(&self, pose: &Pose) -> Result<Option<f64>> {
        let each = self.playing(pose).map(|(it, pose)| it.duration(&pose));
        Ok(each
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .reduce(f64::max))
    }

    /// Whether what the pose plays once it has a time can change any surface. If not, only cameras
    /// and lights differ between its scenes.
    pub fn moves_geometry(&self, pose: &Pose) -> Result<bool> {
        let mut each = self.playing(pose);
        each.try_fold(false, |moves, (it, pose)| {
            Ok(moves | it.moves_geometry(&pose)?)
        })
    }

    /// Describes the model, and one scene of it. The unit, the scenes and the animations are those
    /// of its first file.
    pub fn info(&self, scene: &Scene) -> Info {
        self.sources[0].info(scene)
    }
}
