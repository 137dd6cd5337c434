//! Which edges and intersections are lines, and where the light on a surface passes a level.

mod clipping;
mod color_edges;
mod cracks;
mod creases;
mod crossings;
mod cut;
mod facing;
mod field;
mod fitted;
mod form_lines;
mod forms;
mod meet;
mod mesh_edges;
mod pairs;
mod patch;
mod range;
mod sharp;
mod sight;
mod skew;
mod suspects;
#[cfg(test)]
mod tests;
mod trails;

pub(crate) use clipping::clip_lines;
pub(crate) use color_edges::color_edges;
pub(crate) use cracks::Cracks;
pub(crate) use creases::Creases;
pub(crate) use crossings::{Crossings, crossings_between};
pub(crate) use field::{Field, ShadingTerm};
pub(crate) use fitted::mute_fitted;
pub(crate) use form_lines::form_lines;
pub(crate) use mesh_edges::{EdgeQuery, mesh_edges};
pub(crate) use range::LampRange;
pub(crate) use trails::trail_lines;

use std::ops::Range;

use crate::base::parallel;
use crate::visibility::{Batches, Body, Line, World};

/// Faces in one thread's share of a search for lines, and so in one batch of them.
const FACES_A_BATCH: usize = 1024;

/// Gathers lines from every body: small bodies several to a batch, large ones in many batches.
/// `prepare` runs once a body, and `find` on ranges of its faces.
fn from_bodies<T: Sync>(
    world: &World,
    prepare: impl Fn(&Body) -> Option<T> + Sync,
    find: impl Fn(&Body, &T, Range<u32>, &mut Vec<Line>) + Sync,
) -> Batches<Line> {
    let (faces, mut size) = (|body: &Body| body.surface.faces().len(), 0);
    let groups = world.bodies.chunk_by(|last, next| {
        let fits = size + faces(last) + faces(next) <= FACES_A_BATCH;
        size = if fits { size + faces(last) } else { 0 };
        fits
    });
    let mut batches = parallel::flat_map(groups, |bodies| {
        let prepared = Vec::from_iter(bodies.iter().filter_map(|it| Some((it, prepare(it)?))));
        let most = prepared.iter().map(|(body, _)| faces(body)).max();
        parallel::map((0..most.unwrap_or(0)).step_by(FACES_A_BATCH), |start| {
            let mut lines = Vec::new();
            for (body, prepared) in &prepared {
                let end = faces(body).min(start + FACES_A_BATCH);
                find(body, prepared, start as u32..end as u32, &mut lines);
            }
            lines
        })
    });
    batches.retain(|lines| !lines.is_empty());
    batches
}
