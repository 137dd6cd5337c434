//! The one question that every stage asks: what does a viewpoint see along a line?

mod bvh;
mod chart;
mod chord;
mod cover;
mod descent;
mod envelope;
mod filter;
mod findings;
mod frustum;
mod line;
mod placement;
#[cfg(test)]
pub(crate) mod samples;
mod side;
mod slice;
#[cfg(test)]
mod tests;
mod walk;
mod world;

pub(crate) use bvh::ViewBvh;
pub(crate) use cover::Cover;
pub(crate) use frustum::Frustum;
pub(crate) use line::{Batches, Beside, Contact, FaceId, Line, Stretch, ViewOrigin};
pub(crate) use placement::Placement;
pub(crate) use side::{BySide, LineSide};
pub(crate) use slice::{Slicer, Want};
pub(crate) use world::{Body, World};
