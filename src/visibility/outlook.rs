//! A world's trees, joined into one and boxed anew for one viewpoint.
//!
//! A box that is square to the view holds a surface far more tightly than one that is square to
//! its mesh, and a slice can test it without knowing which body it belongs to.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};
use rayon::prelude::*;

use super::chart::{Chart, DEPTH, NEGATED, Projection, Sector, Sectors};
use super::{Viewpoint, World};
use crate::geom::Bounds;
use crate::geom::lanes::{WIDTH, wide};
use crate::geom::tree::{Child, Node, Tree};
use crate::scene::surface::{LEAVES_A_TASK, Surface};
use crate::view::Camera;

const NONE: u32 = u32::MAX;

pub(crate) struct Outlook<'w> {
    pub world: &'w World,
    pub viewpoint: Viewpoint,
    /// Its near and far planes limit what is seen.
    pub(super) camera: Option<&'w Camera>,
    pub(super) chart: Chart,
    /// The nodes of each body in turn, and then those that gather the bodies.
    pub(super) forks: Vec<Fork>,
    /// The first fork of each body, and last that of the whole.
    roots: Vec<u32>,
}

/// A node of a tree, as it is seen.
#[repr(C, align(64))]
pub(super) struct Fork {
    pub sectors: Sectors,
    /// Each is a [`Child`]: another fork, or a leaf of the body.
    pub children: [u32; WIDTH],
    pub body: u32,
    /// As in its [`Node`].
    pub bundle: Option<u32>,
}

impl<'w> Outlook<'w> {
    pub fn of_light(world: &'w World, light: Viewpoint) -> Self {
        // The origin lies among the objects.
        Self::new(world, light, light.v, None)
    }

    pub fn of_camera(world: &'w World, camera: &'w Camera) -> Self {
        Self::new(
            world,
            Viewpoint::of_camera(camera),
            camera.back,
            Some(camera),
        )
    }

    fn new(
        world: &'w World,
        viewpoint: Viewpoint,
        back: DVec3,
        camera: Option<&'w Camera>,
    ) -> Self {
        let (chart, bodies) = (Chart::new(viewpoint, back), &world.bodies);
        let mut roots = vec![0];
        roots.extend(bodies.iter().scan(0, |end, body| {
            *end += body.surface.tree.nodes.len() as u32;
            Some(*end)
        }));
        let count = roots[bodies.len()];
        let fork = |latest: &mut Option<(usize, Projection)>, index: u32| {
            let (body, projection) = match latest {
                Some(known) if (roots[known.0]..roots[known.0 + 1]).contains(&index) => known,
                _ => {
                    let body = roots.partition_point(|&root| root <= index) - 1;
                    latest.insert((body, chart.projection(&bodies[body])))
                }
            };
            let (surface, root) = (&*bodies[*body].surface, roots[*body]);
            let node = &surface.tree.nodes[(index - root) as usize];
            Fork {
                sectors: wide!(simd => of_leaves(simd, projection, surface, node)),
                children: children(node, root, |leaf| leaf as u32 | Child::LEAF),
                body: *body as u32,
                bundle: node.bundle,
            }
        };
        let mut forks = Vec::with_capacity(count as usize + bodies.len() / 2 + 1);
        forks.par_extend(
            (0..count)
                .into_par_iter()
                .with_min_len(LEAVES_A_TASK / WIDTH)
                .map_init(|| None, fork),
        );
        wide!(simd => gather(simd, &mut forks, 0));

        let mut outlook = Self {
            world,
            viewpoint,
            camera,
            chart,
            forks,
            roots,
        };
        outlook.join_bodies();
        outlook
    }

    /// Groups the bodies by where they are seen, however far apart they lie along the view.
    fn join_bodies(&mut self) {
        let Self {
            forks,
            roots,
            world,
            ..
        } = self;
        let bounds = |&root: &u32| {
            let sector = wide!(simd => forks[root as usize].sectors.union(simd));
            let (min, max) = (
                Vec3A::from_slice(&sector),
                -Vec3A::from_slice(&sector[NEGATED..]),
            );
            Some((root, Bounds { min, max })).filter(|(_, bounds)| !bounds.is_empty())
        };
        let solid = roots
            .iter()
            .zip(&world.bodies)
            .filter(|(_, body)| !body.place.see_through);
        let (roots, boxes): (Vec<u32>, Vec<Bounds>) =
            solid.filter_map(|(root, _)| bounds(root)).unzip();
        let ((tree, order), first) = (Tree::over(&boxes), forks.len());
        forks.extend(tree.nodes.iter().map(|node| Fork {
            sectors: Sectors::EMPTY,
            children: children(node, first as u32, |leaf| roots[order[leaf] as usize]),
            body: NONE,
            bundle: None,
        }));
        wide!(simd => gather(simd, forks, first));
    }

    pub(super) fn top(&self) -> u32 {
        self.roots[self.world.bodies.len()]
    }

    pub(super) fn root(&self, body: u32) -> u32 {
        self.roots[body as usize]
    }
}

fn children(node: &Node, root: u32, leaf: impl Fn(usize) -> u32) -> [u32; WIDTH] {
    std::array::from_fn(|lane| match node.child(lane) {
        _ if lane >= node.count as usize => NONE,
        child if child.is_leaf() => leaf(child.index()),
        child => root + child.index() as u32,
    })
}

#[inline(always)]
fn of_leaves<S: Simd>(simd: S, projection: &Projection, surface: &Surface, node: &Node) -> Sectors {
    let mut sectors = Sectors::EMPTY;
    for lane in 0..node.count as usize {
        if node.child(lane).is_leaf() {
            sectors.set(
                lane,
                projection.of_leaf(simd, &surface.leaves[node.child(lane).index()]),
            );
        }
    }
    projection.widen(simd, &mut sectors);
    sectors
}

/// Fills in the lanes that hold other forks, from the last fork down to `first`, and puts the
/// nearest lanes last: those are searched first, and what is found there rules out the rest.
#[inline(always)]
fn gather<S: Simd>(simd: S, forks: &mut [Fork], first: usize) {
    for index in (first..forks.len()).rev() {
        let children = forks[index].children;
        if children.iter().all(|&child| child >= Child::LEAF) {
            continue;
        }
        let mut lanes: [(Sector, u32); WIDTH] = [([0.0; 8], NONE); WIDTH];
        for (lane, &child) in children.iter().enumerate() {
            lanes[lane] = match forks.get(child as usize) {
                Some(below) => (below.sectors.union(simd), child),
                None => (forks[index].sectors.get(lane), child),
            };
        }
        let fork = &mut forks[index];
        if fork.bundle.is_none() {
            lanes.sort_by(|a, b| b.0[DEPTH].total_cmp(&a.0[DEPTH]));
        }
        for (lane, (sector, child)) in lanes.into_iter().enumerate() {
            fork.sectors.set(lane, sector);
            fork.children[lane] = child;
        }
    }
}
