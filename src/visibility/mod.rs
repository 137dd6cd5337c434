//! The one question that every stage asks: what does a viewpoint see along a line?

mod chart;
mod chord;
mod descent;
mod envelope;
mod findings;
mod frustum;
mod line;
mod bvh;
#[cfg(test)]
pub(crate) mod samples;
mod filter;
mod slice;
#[cfg(test)]
mod tests;
mod walk;
mod world;

pub(crate) use frustum::Frustum;
pub(crate) use line::{Batches, Beside, Contact, FaceId, Line, Stretch, ViewOrigin};
pub(crate) use bvh::ViewBvh;
pub(crate) use slice::{Slicer, Want};
pub(crate) use world::{Body, Placement, World};
