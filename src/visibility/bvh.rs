//! A world's trees, joined into one and boxed anew for one viewpoint.
//!
//! A box that is square to the view holds a surface far more tightly than one that is square to
//! its mesh, and a slice can test it without knowing which body it belongs to.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3A};
use rayon::prelude::*;

use super::chart::{Chart, DEPTH, NEGATED, Projection, ViewBounds, WideBounds};
use super::{Cover, ViewOrigin, World};
use crate::base::geom::Bounds;
use crate::base::geom::lanes::{WIDTH, wide};
use crate::base::geom::tree::{Child, Node, Tree};
use crate::scene::Camera;
use crate::scene::surface::{LEAVES_A_TASK, Surface};

const NONE: u32 = u32::MAX;

pub(crate) struct ViewBvh<'w> {
    pub world: &'w World,
    pub viewpoint: ViewOrigin,
    /// Its near and far planes limit what is seen.
    pub(super) camera: Option<&'w Camera>,
    pub cover: Option<Cover>,
    pub(super) chart: Chart,
    /// The nodes of each body in turn, and then those that gather the bodies.
    pub(super) nodes: Vec<ViewNode>,
    /// The first node of each body, and last that of the whole.
    roots: Vec<u32>,
}

/// A node of a tree, as it is seen.
#[repr(C, align(64))]
pub(super) struct ViewNode {
    pub boxes: WideBounds,
    /// Each is a [`Child`]: another node, or a leaf of the body.
    pub children: [u32; WIDTH],
    pub body: u32,
    /// As in its [`Node`].
    pub bundle: Option<u32>,
}

impl<'w> ViewBvh<'w> {
    pub fn of_light(world: &'w World, light: ViewOrigin) -> Self {
        // The origin lies among the objects.
        Self::new(world, light, light.v, None)
    }

    pub fn of_camera(world: &'w World, camera: &'w Camera) -> Self {
        let eye = ViewOrigin::of_camera(camera);
        Self::new(world, eye, camera.back, Some(camera))
    }

    fn new(
        world: &'w World,
        viewpoint: ViewOrigin,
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
        let node = |latest: &mut Option<(usize, Projection)>, index: u32| {
            let (body, projection) = match latest {
                Some(known) if (roots[known.0]..roots[known.0 + 1]).contains(&index) => known,
                _ => {
                    let body = roots.partition_point(|&root| root <= index) - 1;
                    latest.insert((body, chart.projection(&bodies[body])))
                }
            };
            let (surface, root) = (&*bodies[*body].surface, roots[*body]);
            let source = &surface.tree.nodes[(index - root) as usize];
            ViewNode {
                boxes: wide!(simd => of_leaves(simd, projection, surface, source)),
                children: children(source, root, |leaf| leaf as u32 | Child::LEAF),
                body: *body as u32,
                bundle: source.bundle,
            }
        };
        let mut nodes = Vec::with_capacity(count as usize + bodies.len() / 2 + 1);
        let all = (0..count).into_par_iter();
        let all = all.with_min_len(LEAVES_A_TASK / WIDTH);
        nodes.par_extend(all.map_init(|| None, node));
        gather(&mut nodes, 0);
        let solid = bodies.iter().filter(|body| !body.place.see_through);
        join(&mut nodes, solid.map(|body| roots[body.index as usize]));
        Self {
            world,
            viewpoint,
            camera,
            cover: Cover::new(world, &viewpoint, back, camera),
            chart,
            nodes,
            roots,
        }
    }

    #[inline]
    pub(super) fn top(&self) -> u32 {
        self.roots[self.world.bodies.len()]
    }

    #[inline]
    pub(super) fn root(&self, body: u32) -> u32 {
        self.roots[body as usize]
    }
}

/// Groups bodies by where they are seen, however far apart they lie along the view.
fn join(nodes: &mut Vec<ViewNode>, roots: impl Iterator<Item = u32>) {
    let extent = |root: u32| {
        let bounds = wide!(simd => nodes[root as usize].boxes.union(simd));
        let min = Vec3A::from_slice(&bounds);
        let max = -Vec3A::from_slice(&bounds[NEGATED..]);
        Some((root, Bounds { min, max })).filter(|(_, bounds)| !bounds.is_empty())
    };
    let (roots, boxes): (Vec<u32>, Vec<Bounds>) = roots.filter_map(extent).unzip();
    let ((tree, order), first) = (Tree::over(&boxes), nodes.len());
    nodes.extend(tree.nodes.iter().map(|node| ViewNode {
        boxes: WideBounds::EMPTY,
        children: children(node, first as u32, |leaf| roots[order[leaf] as usize]),
        body: NONE,
        bundle: None,
    }));
    gather(nodes, first);
}

fn children(node: &Node, root: u32, leaf: impl Fn(usize) -> u32) -> [u32; WIDTH] {
    std::array::from_fn(|lane| match node.child(lane) {
        _ if lane >= node.count as usize => NONE,
        child if child.is_leaf() => leaf(child.index()),
        child => root + child.index() as u32,
    })
}

#[inline(always)]
fn of_leaves<S: Simd>(
    simd: S,
    projection: &Projection,
    surface: &Surface,
    node: &Node,
) -> WideBounds {
    let mut boxes = WideBounds::EMPTY;
    for lane in 0..node.count as usize {
        if node.child(lane).is_leaf() {
            let leaf = &surface.leaves[node.child(lane).index()];
            boxes.set(lane, projection.of_leaf(simd, leaf));
        }
    }
    projection.widen(simd, &mut boxes);
    boxes
}

/// Fills in the lanes that hold other nodes, from the last node down to `first`, and puts the
/// nearest lanes last: those are searched first, and what is found there rules out the rest.
fn gather(nodes: &mut [ViewNode], first: usize) {
    wide!(simd => for index in (first..nodes.len()).rev() {
        let children = nodes[index].children;
        if children.iter().all(|&child| child >= Child::LEAF) {
            continue;
        }
        let mut lanes: [(ViewBounds, u32); WIDTH] = [([0.0; 8], NONE); WIDTH];
        for (lane, &child) in children.iter().enumerate() {
            lanes[lane] = match nodes.get(child as usize) {
                Some(below) => (below.boxes.union(simd), child),
                None => (nodes[index].boxes.get(lane), child),
            };
        }
        let node = &mut nodes[index];
        if node.bundle.is_none() {
            lanes.sort_by(|a, b| b.0[DEPTH].total_cmp(&a.0[DEPTH]));
        }
        for (lane, (bounds, child)) in lanes.into_iter().enumerate() {
            node.boxes.set(lane, bounds);
            node.children[lane] = child;
        }
    });
}
