//! The `lineart` command, called as users call it.

mod added;
mod assemblies;
mod batch;
mod check;
mod commands;
mod conduct;
mod cut_faces;
mod cut_files;
mod drafting;
mod dxf;
mod explosions;
mod faces;
mod fixtures;
mod flags;
mod framing;
mod hidden;
mod holes;
mod inputs;
mod kerf;
mod lettering;
mod limits;
mod other_files;
mod own_files;
#[cfg(feature = "preview")]
mod preview;
mod sequences;
mod sheet;
mod strict;
mod support;
mod usage;
mod views;
