//! Reading each format, through the library's public face.

mod damage;
mod exporters;
mod files;
mod geometry;
mod limits;
mod plain;
pub mod ply;
mod poses;
mod samples;
pub mod support;
pub mod threemf;
