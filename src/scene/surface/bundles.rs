//! Tighter bounds for bundles of long, thin faces, such as the sides of a pipe or a fan.
//!
//! Boxes that are square to the mesh or to the view hold all the faces of a bundle alike, so they
//! tell none apart. Boxes that lie along the faces do.

use std::ops::Range;

use glam::{DMat3, DVec3, Vec3A};

use super::Surface;
use crate::base::geom::Bounds;
use crate::base::geom::lanes::{Points, WIDTH};
use crate::base::geom::tolerance::{FILTER_ERROR, WAY_ERROR};
use crate::base::geom::tree::Node;
use crate::base::order::Extremes;
use crate::base::parallel;

/// A node is a bundle if its children are on average this large against it, in squared length.
const CROWDED: f32 = 0.6;
/// A bundle with fewer leaves is searched as soon without help, unless it is part of a larger one.
const LEAST_LEAVES: usize = 3 * WIDTH;
/// Leaves whose faces choose the axes.
const SAMPLES: usize = 8;

/// The children of one node of the tree.
pub(crate) struct Bundle {
    /// Turns the boxes' space into the mesh's. The faces run along its first axis.
    pub to_mesh: DMat3,
    pub centres: Points,
    pub halves: Points,
    pub fans: [Option<Fan>; WIDTH],
    pub slabs: [Option<Slab>; WIDTH],
}

/// An exact box round faces that lie in one plane, in the mesh's space. Seen edge-on or laid on
/// another, a flat fan meets everything and gives nothing, and only `f64` can prove that.
#[derive(Clone, Copy)]
pub(crate) struct Slab {
    pub centre: DVec3,
    /// From the centre to the middle of three sides. The second is across the plane.
    pub arms: DMat3,
    pub normal: DVec3,
}

impl Slab {
    fn new(corners: impl Iterator<Item = Vec3A>, axes: DMat3, tolerance: f64) -> Option<Self> {
        let (mut least, mut most) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for corner in corners {
            let at = axes.transpose() * corner.as_dvec3();
            (least, most) = (least.min(at), most.max(at));
            if most.y - least.y > tolerance {
                return None;
            }
        }
        Some(Self {
            centre: axes * least.midpoint(most),
            arms: axes * DMat3::from_diagonal((most - least) / 2.0),
            normal: axes.y_axis,
        })
    }

    /// The most that an affine function, with this gradient and offset, is off zero on it.
    pub fn farthest(&self, gradient: DVec3, offset: f64) -> f64 {
        (gradient.dot(self.centre) + offset).abs()
            + (self.arms.transpose() * gradient).abs().element_sum()
    }
}

/// Faces that all have one vertex, and lie in a narrow cone from it.
#[derive(Clone, Copy)]
pub(crate) struct Fan {
    hub: u32,
    /// A ball that holds the unit vectors from the hub.
    way: Vec3A,
    radius: f32,
}

impl Fan {
    /// Whether the two have nothing in common but their hub.
    pub fn only_touches(&self, other: &Self) -> bool {
        self.hub == other.hub && self.way.distance(other.way) > self.radius + other.radius
    }
}

/// Marks the nodes that are bundles, and bounds them.
pub(super) fn find(surface: &mut Surface) {
    let nodes = &mut surface.tree.nodes;
    let (mut chosen, mut in_bundle) = (Vec::new(), vec![false; nodes.len()]);
    for (index, node) in nodes.iter_mut().enumerate() {
        if (in_bundle[index] || node.leaves.len() >= LEAST_LEAVES) && is_crowded(node) {
            node.bundle = Some(chosen.len() as u32);
            chosen.push(index);
            let children = (0..node.count as usize).map(|lane| node.child(lane));
            for child in children.filter(|child| !child.is_leaf()) {
                in_bundle[child.index()] = true;
            }
        }
    }
    let bound = |index: usize| Bundle::new(surface, &surface.tree.nodes[index]);
    surface.bundles = parallel::map(chosen, bound);
}

fn is_crowded(node: &Node) -> bool {
    let (mut whole, mut sizes) = (Bounds::EMPTY, 0.0);
    for lane in 0..node.count as usize {
        let (centre, half) = (node.centres.get(lane), node.halves.get(lane));
        if half.is_finite() {
            whole = whole.union(Bounds {
                min: centre - half,
                max: centre + half,
            });
            sizes += 4.0 * half.as_dvec3().length_squared();
        }
    }
    sizes > f64::from(CROWDED * node.count as f32) * whole.diagonal().powi(2)
}

impl Bundle {
    fn new(surface: &Surface, node: &Node) -> Self {
        let to_mesh = axes(surface, &node.leaves);
        let from_mesh = to_mesh.transpose().as_mat3();
        let slack = 2.0 * FILTER_ERROR * surface.bounds.reach().element_sum();
        let mut bundle = Self {
            to_mesh,
            centres: Points::UNUSED,
            halves: Points::UNUSED,
            fans: [None; WIDTH],
            slabs: [None; WIDTH],
        };
        for lane in 0..node.count as usize {
            let faces = faces_in(surface, surface.tree.leaves(node.child(lane)));
            let corners = faces.clone().flat_map(|face| surface.corners(face));
            let bounds = Bounds::around(corners.clone().map(|corner| from_mesh * corner));
            if !bounds.is_empty() {
                bundle.centres.set(lane, bounds.centre());
                bundle.halves.set(lane, bounds.half() + slack);
                bundle.slabs[lane] = Slab::new(corners, to_mesh, surface.tolerance);
                bundle.fans[lane] = fan(surface, faces);
            }
        }
        bundle
    }
}

fn faces_in(surface: &Surface, leaves: Range<usize>) -> impl Iterator<Item = u32> + Clone {
    let faces =
        (leaves.start * WIDTH..leaves.end * WIDTH).filter(|&face| surface.faces()[face].is_used());
    faces.map(|face| face as u32)
}

/// Along the faces' longest edges, along their normals, and across.
fn axes(surface: &Surface, leaves: &Range<u32>) -> DMat3 {
    let (mut along, mut normal) = (DVec3::ZERO, DVec3::ZERO);
    let add = |sum: &mut DVec3, way: DVec3| *sum += way * sum.dot(way).signum();
    let stride = leaves.len().div_ceil(SAMPLES);
    let samples = (leaves.start as usize..leaves.end as usize).step_by(stride);
    for face in samples.filter_map(|leaf| faces_in(surface, leaf..leaf + 1).next()) {
        let [a, b, c] = surface.corners(face).map(|corner| corner.as_dvec3());
        let sides = [a - c, c - b, b - a].into_iter();
        let longest = sides.most_by(|side| side.length_squared());
        add(&mut along, longest.unwrap_or_default());
        add(&mut normal, (b - a).cross(c - a));
    }
    let along = along.normalize_or(DVec3::X);
    let across = along.cross(normal.normalize_or_zero());
    let across = if across.length() > 0.1 {
        across.normalize()
    } else {
        along.any_orthonormal_vector()
    };
    DMat3::from_cols(along, across.cross(along), across)
}

fn fan(surface: &Surface, faces: impl Iterator<Item = u32> + Clone) -> Option<Fan> {
    let vertices = |face: u32| surface.faces()[face as usize].vertices;
    let mut candidates = vertices(faces.clone().next()?).into_iter();
    let hub = candidates.find(|hub| faces.clone().all(|face| vertices(face).contains(hub)))?;
    let ways = faces.flat_map(|face| {
        let at = vertices(face).iter().position(|&it| it == hub).unwrap_or(0);
        let corners = surface.corners(face);
        let spokes = [1, 2].map(|step| corners[(at + step) % 3] - corners[at]);
        spokes.map(|spoke| (spoke * surface.to_unit).normalize_or_zero())
    });
    let way = Bounds::around(ways.clone()).centre().try_normalize()?;
    let radius = ways.map(|other| other.distance(way)).fold(0.0, f32::max) + WAY_ERROR;
    // A wider cone would not hold all that lies between its edges.
    (radius < 1.0).then_some(Fan { hub, way, radius })
}
