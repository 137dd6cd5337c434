//! Intersection lines, within bodies and between them.

use std::sync::Arc;

use rayon::prelude::*;

use super::Creases;
use super::pairs::Search;
use crate::base::geom::Bounds;
use crate::base::geom::tree::Tree;
use crate::base::layer::{Layer, Layers};
use crate::scene::surface::{Crossing, Surface};
use crate::visibility::{Batches, Body, FaceId, Line, World};

/// Lines in one thread's share of the stages that follow.
const LINES_A_BATCH: usize = 256;
/// Pairs of bodies differ widely in cost, so threads take them a few at a time.
const PAIRS_A_TASK: usize = 4;

/// Where the bodies of a world meet. It holds from every viewpoint.
pub(crate) struct Crossings {
    sought: Vec<bool>,
    between: Vec<([u32; 2], Vec<Crossing>)>,
}

impl Crossings {
    /// Where the `sought` bodies meet themselves and any `among` the bodies, which includes them.
    pub fn new(world: &World, among: &[bool], sought: Vec<bool>) -> Self {
        let chosen = || {
            world
                .bodies
                .iter()
                .zip(&sought)
                .filter(|(_, chosen)| **chosen)
                .map(|(body, _)| &body.surface)
        };
        let mut surfaces: Vec<&Arc<Surface>> = chosen()
            .filter(|surface| surface.self_crossings.get().is_none())
            .collect();
        surfaces.sort_unstable_by_key(|surface| Arc::as_ptr(surface));
        surfaces.dedup_by_key(|surface| Arc::as_ptr(surface));
        let within = || {
            surfaces
                .par_iter()
                .with_max_len(1)
                .for_each(|surface| drop(surface.self_crossings.set(Search::within(surface))))
        };
        let between = || {
            search(
                world,
                world,
                |first| sought[first],
                |first, second| among[second] && (first < second || !sought[second]),
            )
        };
        let ((), between) = rayon::join(within, between);
        Self { sought, between }
    }

    /// Leaves out contacts along edges that are lines anyway: borders if `borders`, and `creases`.
    pub fn lines(&self, world: &World, borders: bool, creases: Option<&Creases>) -> Batches<Line> {
        let is_new = |bodies: [u32; 2], crossing: &Crossing| {
            !(0..2).any(|k| {
                crossing.along[k].is_some_and(|side| {
                    let face = crossing.faces[k] as usize;
                    borders
                        && world.bodies[bodies[k] as usize].surface.links[face]
                            .is_border(side.into())
                        || creases
                            .is_some_and(|creases| creases.of(bodies[k])[face] >> side & 1 != 0)
                })
            })
        };
        let own = world
            .bodies
            .iter()
            .zip(0..)
            .filter(|&(_, index)| self.sought[index as usize]);
        let own =
            own.filter_map(|(body, index)| Some(([index; 2], body.surface.self_crossings.get()?)));
        let all = own.chain(
            self.between
                .iter()
                .map(|(bodies, crossings)| (*bodies, crossings)),
        );
        let parts: Vec<_> = all
            .flat_map(|(bodies, crossings)| {
                crossings
                    .chunks(LINES_A_BATCH)
                    .map(move |part| (bodies, part))
            })
            .collect();
        let mut size = 0;
        let groups: Vec<_> = parts
            .chunk_by(|part, _| {
                size = (size + part.1.len()).min(LINES_A_BATCH) % LINES_A_BATCH;
                size != 0
            })
            .collect();
        let lines_of = |group: &[([u32; 2], &[Crossing])]| {
            let mut lines = Vec::with_capacity(group.iter().map(|part| part.1.len()).sum());
            for &(bodies, crossings) in group {
                let [first, second] = bodies.map(|body| &world.bodies[body as usize].place);
                let tolerance = if bodies[0] == bodies[1] {
                    first.tolerance
                } else {
                    first.contact.min(second.contact)
                };
                let place = |end| {
                    if bodies[0] == bodies[1] {
                        first.to_world.transform_point3(end)
                    } else {
                        end
                    }
                };
                lines.extend(
                    crossings
                        .iter()
                        .filter(|crossing| is_new(bodies, crossing))
                        .map(|crossing| Line {
                            ends: crossing.ends.map(place),
                            faces: [0, 1].map(|k| FaceId {
                                body: bodies[k],
                                index: crossing.faces[k],
                            }),
                            tolerance: tolerance as f32,
                            kinds: Layers::of(&[Layer::Intersection]),
                        }),
                );
            }
            lines
        };
        groups.into_par_iter().map(lines_of).collect()
    }
}

/// The lines on one world's faces along which another's cut through them. They are of no kind.
pub(crate) fn crossings_between(world: &World, other: &World) -> Batches<Line> {
    let mut lines = Vec::new();
    for ([first, second], crossings) in search(world, other, |_| true, |_, _| true) {
        let contact = other.bodies[second as usize].place.contact;
        let line = |crossing: &Crossing| {
            let face = FaceId {
                body: first,
                index: crossing.faces[0],
            };
            world.line_on(face, crossing.ends, contact, Layers::NONE)
        };
        lines.extend(
            crossings
                .chunks(LINES_A_BATCH)
                .map(|part| part.iter().map(line).collect()),
        );
    }
    lines
}

fn search(
    world: &World,
    other: &World,
    starts: impl Fn(usize) -> bool + Sync,
    admits: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<([u32; 2], Vec<Crossing>)> {
    let bounds = |body: &Body| Bounds::holding(body.place.extent.0, body.place.extent.1);
    let boxes: Vec<Bounds> = other.bodies.iter().map(bounds).collect();
    let (tree, seconds) = Tree::around(&boxes);
    let partners = |(first, body): (usize, &Body)| {
        let mut partners = Vec::new();
        tree.overlapping(&bounds(body), |leaf| {
            let second = seconds[leaf];
            if admits(first, second as usize) {
                partners.push([first as u32, second]);
            }
        });
        partners.sort_unstable();
        partners
    };
    let pairs: Vec<[u32; 2]> = world
        .bodies
        .par_iter()
        .enumerate()
        .filter(|&(first, _)| starts(first))
        .flat_map_iter(partners)
        .collect();
    let meet = |bodies: [u32; 2]| {
        let crossings = Search::between(
            &world.bodies[bodies[0] as usize],
            &other.bodies[bodies[1] as usize],
        );
        (!crossings.is_empty()).then_some((bodies, crossings))
    };
    pairs
        .into_par_iter()
        .with_max_len(PAIRS_A_TASK)
        .filter_map(meet)
        .collect()
}
