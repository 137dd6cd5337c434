//! Reads a mesh as the object that it stands for: its *faces*, and the edges between them. All that
//! needs to know what is flat, round or sharp asks here.
//!
//! | step | in |
//! | --- | --- |
//! | Soft edges join the facets into regions | `joints`, `splits` |
//! | In each, shapes are fitted round seeds and grown | `flats`, `seeds`, `fit`, `grow`, `doubt` |
//! | Planes and straight bands are told from mere facets; the rest is free-form | `apart`, `faces` |
//! | Each edge between faces is sharp, tangent or a seam | `patches`, `edges`, `chains`, `ragged` |
//! | Normals, curves, bevels and holes are worked out from that when they are asked for | `normals`, `curve`, `blends`, `bevel`, `rounds` |
//!
//! After Bénière et al., *A comprehensive process of reverse engineering from 3D meshes to CAD
//! models* (2013).

mod apart;
mod bevel;
mod blends;
mod chains;
mod curve;
mod digits;
mod doubt;
mod edges;
mod face;
mod faces;
mod facets;
mod fit;
mod flats;
mod grow;
mod growth;
mod joints;
mod normals;
mod patches;
mod posed;
mod ragged;
mod read;
mod rounds;
mod seeds;
mod shape;
mod splits;
#[cfg(test)]
mod tests;

pub(crate) use bevel::{Bevel, Bevels, Trace};
pub(crate) use face::{Face, Given};
pub(crate) use read::{Read, Reading};
pub(crate) use rounds::Round;
pub(crate) use shape::Kind;
