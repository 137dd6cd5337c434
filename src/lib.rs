//! Turns glTF, STL, OBJ, 3MF and PLY into line drawings, with exact hidden lines and cast shadows.
//!
//! Open a [`Model`], take a [`Scene`] from it, [`render`] that with [`Options`], and write the
//! [`Drawing`]:
//!
//! ```
//! use lineart::{Format, ImportOptions, LightSource, Model, Options, Pose, Side, Viewpoint};
//!
//! let model = Model::open("fixtures/cube.glb", &ImportOptions::default())?;
//! let scene = model.scene(&Pose::default())?;
//!
//! let mut options = Options::default();
//! options.camera.viewpoint = Viewpoint::Side(Side::Iso);
//! options.light.source = LightSource::Sun([-40.0, 50.0]);
//! options.light.ground = true;
//! options.page.size = Some("a4".parse()?);
//!
//! let mut svg = Vec::new();
//! lineart::render(&scene, &options)?.write(Format::Svg, &mut svg)?;
//! assert!(String::from_utf8(svg)?.contains(r#"width="210mm""#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Selection`] picks objects by name, a [`PreparedScene`] draws one scene many times, and a
//! [`Sequence`] draws the frames of an animation, a turntable or a flight. The work runs on the
//! current `rayon` pool, and its result is the same on any number of threads.
//!
//! Every error and note is a [`Diagnostic`], which has a [`Cause`] and lets a program call each
//! [`Setting`] by a name of its own.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod base;
mod draw;
mod import;
mod pipeline;
mod raster;
mod reshape;
mod scene;
mod trace;
mod visibility;

pub use base::diagnostic::{Cause, Diagnostic, Setting, printable};
pub use base::layer::Layer;
pub use base::memory::Memory;
pub use draw::marks::{Drawing, PenReport};
pub use draw::sheet::{Font, Projection, SheetOptions};
pub use draw::style::{Color, Length, PageSize, Style};
pub use draw::write::Format;
pub use import::{Entry, FaceCounts, ImportOptions, Info, Model, ObjectInfo, Pose, Units, UpAxis};
pub use pipeline::{
    CameraOptions, LightOptions, LightSource, Motion, Options, PageOptions, PreparedScene,
    Sequence, Target, Viewpoint, render,
};
pub use reshape::{Plane, SectionOptions, Selection, SilhouetteOptions};
pub use scene::{Scene, Side};
pub use trace::{HatchFollows, Lighting, Seams, Shading, StageReport};
