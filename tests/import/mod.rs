//! Reading glTF, STL and OBJ, through the library's public face.

mod damage;
mod exporters;
mod files;
mod geometry;
mod limits;
mod plain;
mod poses;
mod samples;
pub mod support;
