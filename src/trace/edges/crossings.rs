//! Intersection lines, within bodies and between them.

use super::Creases;
use super::pairs::Search;
use super::sight::InSight;
use crate::base::geom::Bounds;
use crate::base::geom::tree::{Child, Tree};
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::scene::once;
use crate::scene::surface::Crossing;
use crate::visibility::{Batches, Body, Cover, Line, World};

/// Lines in one thread's share of the stages that follow.
const LINES_A_BATCH: usize = 256;
/// Bodies, and pairs of them, differ widely in cost, so they are shared out in this many tasks.
const TASKS: usize = 1024;

/// Where the bodies of a world meet. Unless a cover was given, it holds from every viewpoint.
pub(crate) struct Crossings {
    /// The bodies whose mesh knows where it meets itself.
    sought: Vec<bool>,
    between: Vec<([u32; 2], Vec<Crossing>)>,
}

impl Crossings {
    /// Where the `sought` bodies meet themselves and any `among` the bodies, which includes them.
    /// What the `cover` hides may be left out.
    pub fn new(world: &World, among: &[bool], sought: Vec<bool>, cover: Option<&Cover>) -> Self {
        let sights = parallel::gather(world.bodies.len(), world.bodies.len() / TASKS + 1, |k| {
            [cover
                .filter(|_| among[k])
                .map(|it| InSight::new(&world.bodies[k], it))]
        });
        let sight = |body: usize| sights[body].as_ref();
        let may_show = |body: usize| sight(body).is_none_or(|it| it.lanes(Child::ROOT) != 0);
        let is_sought = |body: &Body| sought[body.index as usize] && may_show(body.index as usize);
        // Instances share one search, and so it has to be whole.
        let lone = world.lone_bodies();
        let is_lone = |body: &Body| cover.is_some() && lone[body.index as usize];
        let within = || {
            let whole = |Body { surface, .. }: &Body| {
                _ = once(&surface.self_crossings, || Search::within(surface, None))
            };
            world.per_mesh(|it| is_sought(it) && !is_lone(it), whole);
            let partly = |it: &Body| {
                (
                    [it.index; 2],
                    Search::within(&it.surface, sight(it.index as usize)),
                )
            };
            parallel::map(
                world
                    .bodies
                    .iter()
                    .filter(|it| is_sought(it) && is_lone(it)),
                partly,
            )
        };
        let admits = |first, second: usize| {
            among[second] && may_show(second) && (first < second || !sought[second])
        };
        let (mut between, others) =
            parallel::join(within, || search(world, world, is_sought, admits, sight));
        between.extend(others);
        let sought = world
            .bodies
            .iter()
            .map(|it| is_sought(it) && !is_lone(it))
            .collect();
        Self { sought, between }
    }

    /// Leaves out contacts along edges that are lines anyway: borders if `borders`, and `creases`.
    pub fn lines(&self, world: &World, borders: bool, creases: Option<&Creases>) -> Batches<Line> {
        let is_drawn = |body: &Body, face: usize, side: u8| {
            borders && body.surface.links[face].is_border(side.into())
                || creases.is_some_and(|creases| creases.of(body)[face] >> side & 1 != 0)
        };
        let new_line = |bodies: [&Body; 2], crossing: &Crossing| {
            let Crossing { faces, along, .. } = *crossing;
            let is_old =
                |k: usize| along[k].is_some_and(|it| is_drawn(bodies[k], faces[k] as usize, it));
            (!is_old(0) && !is_old(1)).then(|| line(bodies, crossing))
        };
        let sought = (world.bodies.iter()).filter(|body| self.sought[body.index as usize]);
        let own = sought.filter_map(|it| Some(([it.index; 2], it.surface.self_crossings.get()?)));
        let mut parts = Vec::new();
        for (bodies, crossings) in own.chain(self.between.iter().map(|it| (it.0, &it.1))) {
            let bodies = bodies.map(|body| &world.bodies[body as usize]);
            parts.extend(crossings.chunks(LINES_A_BATCH).map(|part| (bodies, part)));
        }
        let mut size = 0;
        let groups = parts.chunk_by(|part, _| {
            size = (size + part.1.len()).min(LINES_A_BATCH) % LINES_A_BATCH;
            size != 0
        });
        parallel::map(groups, |group| {
            let mut lines = Vec::with_capacity(group.iter().map(|part| part.1.len()).sum());
            for &(bodies, crossings) in group {
                lines.extend(crossings.iter().filter_map(|it| new_line(bodies, it)));
            }
            lines
        })
    }
}

/// A body meets itself in its mesh's space, and another in the world's.
fn line([first, second]: [&Body; 2], &Crossing { ends, faces, .. }: &Crossing) -> Line {
    let kinds = Layers::of(&[Layer::Intersection]);
    if first.index == second.index {
        return first.line(ends.map(|end| first.placed(end)), faces, kinds);
    }
    Line {
        ends,
        faces: [first.face(faces[0]), second.face(faces[1])],
        tolerance: first.place.contact.min(second.place.contact) as f32,
        kinds,
    }
}

/// The lines on one world's faces along which another's cut through them. They are of no kind.
pub(crate) fn crossings_between(world: &World, other: &World) -> Batches<Line> {
    let mut lines = Vec::new();
    for ([first, second], crossings) in search(world, other, |_| true, |_, _| true, |_| None) {
        let contact = other.bodies[second as usize].place.contact;
        let line = |crossing: &Crossing| {
            let face = world.bodies[first as usize].face(crossing.faces[0]);
            world.line_on(face, crossing.ends, contact, Layers::NONE)
        };
        let parts = crossings.chunks(LINES_A_BATCH);
        lines.extend(parts.map(|part| part.iter().map(line).collect()));
    }
    lines
}

fn search<'s>(
    world: &World,
    other: &World,
    starts: impl Fn(&Body) -> bool + Sync,
    admits: impl Fn(usize, usize) -> bool + Sync,
    sight: impl Fn(usize) -> Option<&'s InSight> + Sync,
) -> Vec<([u32; 2], Vec<Crossing>)> {
    let bounds = |body: &Body| Bounds::holding(body.place.extent.0, body.place.extent.1);
    let boxes: Vec<Bounds> = other.bodies.iter().map(bounds).collect();
    let (tree, seconds) = Tree::around(&boxes);
    let count = world.bodies.len();
    let pairs = parallel::gather(count, count / TASKS + 1, |first| {
        let (body, mut partners) = (&world.bodies[first], Vec::new());
        if starts(body) {
            tree.overlapping(&bounds(body), |leaf| partners.push(seconds[leaf]));
        }
        partners.retain(|&second| admits(first, second as usize));
        partners.sort_unstable();
        partners.into_iter().map(move |it| [first as u32, it])
    });
    parallel::gather(pairs.len(), pairs.len() / TASKS + 1, |pair| {
        let [first, second] = pairs[pair].map(|body| body as usize);
        let crossings = Search::between(
            &world.bodies[first],
            &other.bodies[second],
            [first, second].map(&sight),
        );
        (!crossings.is_empty()).then_some((pairs[pair], crossings))
    })
}
