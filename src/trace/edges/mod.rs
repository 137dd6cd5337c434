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
pub(crate) use fitted::is_fitted;
pub(crate) use form_lines::form_lines;
pub(crate) use mesh_edges::{EdgeQuery, mesh_edges};
pub(crate) use range::LampRange;
pub(crate) use trails::trail_lines;

use std::ops::Range;

use rayon::prelude::*;

use crate::base::geom::lanes::WIDTH;
use crate::visibility::{Batches, Line, World};

/// Faces in one thread's share of a search for lines, and so in one batch of them.
const FACES_A_BATCH: usize = 1024;

/// Gathers lines from every body: small bodies several to a batch, large ones in many batches.
/// `prepare` runs once a body, and `find` on ranges of its faces.
fn from_bodies<T: Sync>(
    world: &World,
    prepare: impl Fn(u32) -> Option<T> + Sync,
    find: impl Fn(u32, &T, Range<u32>, &mut Vec<Line>) + Sync,
) -> Batches<Line> {
    let faces = |body: usize| world.bodies[body].surface.leaves.len() * WIDTH;
    let mut groups: Vec<(Range<usize>, usize)> = Vec::new();
    for body in 0..world.bodies.len() {
        match groups.last_mut() {
            Some((bodies, size)) if *size + faces(body) <= FACES_A_BATCH => {
                (bodies.end, *size) = (body + 1, *size + faces(body))
            }
            _ => groups.push((body..body + 1, faces(body))),
        }
    }
    let search = |(bodies, size): (Range<usize>, usize)| -> Batches<Line> {
        let mut lines = Vec::new();
        for body in bodies {
            let Some(prepared) = prepare(body as u32) else {
                continue;
            };
            if size <= FACES_A_BATCH {
                find(body as u32, &prepared, 0..faces(body) as u32, &mut lines);
                continue;
            }
            let batch = |index: usize| {
                let (start, mut lines) = (index * FACES_A_BATCH, Vec::new());
                find(
                    body as u32,
                    &prepared,
                    start as u32..size.min(start + FACES_A_BATCH) as u32,
                    &mut lines,
                );
                lines
            };
            return (0..size.div_ceil(FACES_A_BATCH))
                .into_par_iter()
                .map(batch)
                .collect();
        }
        vec![lines]
    };
    let found: Vec<_> = groups.into_par_iter().map(search).collect();
    found
        .into_iter()
        .flatten()
        .filter(|lines| !lines.is_empty())
        .collect()
}
