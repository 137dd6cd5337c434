//! Turns glTF, STL and OBJ models into line drawings, with exact hidden lines and cast shadows.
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

mod diagnostic;
mod draw;
mod edges;
mod geom;
mod import;
mod layer;
mod memory;
mod options;
mod raster;
mod render;
mod reshape;
mod scene;
mod sequence;
mod setup;
mod sheet;
mod stroke;
mod style;
mod trace;
mod view;
mod views;
mod visibility;
mod workload;
mod write;

pub use diagnostic::{Cause, Diagnostic, Setting, printable};
pub use draw::{Drawing, PenReport};
pub use import::{Entry, ImportOptions, Info, Model, ObjectInfo, Pose, Units, UpAxis};
pub use layer::Layer;
pub use memory::Memory;
pub use options::{Options, PageOptions};
pub use render::{PreparedScene, render};
pub use reshape::{Plane, SectionOptions, Selection, SilhouetteOptions};
pub use scene::Scene;
pub use sequence::{Motion, Sequence};
pub use sheet::{Font, Projection, SheetOptions};
pub use style::{Color, Length, PageSize, Style};
pub use trace::{HatchFollows, Lighting, Seams, Shading, StageReport};
pub use view::{CameraOptions, LightOptions, LightSource, Side, Target, Viewpoint};
pub use write::Format;
