//! What a caller asks of a model.

use std::path::PathBuf;

use super::units::{Units, UpAxis};

/// How to open a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Buffers and images are read only from below this folder. By default it is the model's own.
    pub asset_root: Option<PathBuf>,
    /// Whether textures and vertex colours may paint a drawing, as they do by default. Either way,
    /// an image is decoded only when a drawing needs it, and alpha makes cut-outs and glass.
    pub colors: bool,
    /// What the file's numbers count: by default what a 3MF or an OBJ's header states, millimetres
    /// in STL, and otherwise metres.
    pub units: Option<Units>,
    /// By default z in STL, 3MF and Tinkercad's OBJ, and otherwise y.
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
