//! Open surfaces that close each other, as a file splits a solid by material or by face.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3};

use super::meshes::faces_near;
use crate::base::geom::tolerance::{MOST_BRIDGED, WIDEST_CRACK};
use crate::base::geom::{Bounds, Extent, Extents, Partition, triangle};
use crate::base::order::rank;
use crate::base::parallel;
use crate::scene::surface::{Edge, Surface};
use crate::scene::{Mesh, Scene};

/// A patch is judged by about so many of its borders, and each looks at only so many patches. That
/// keeps the work in step with their number.
const MOST_TRIED: usize = 256;
const MOST_SEEN: usize = 32;
/// The share of a patch's size within which two borders are the very same.
const SAME: f64 = 1e-4;
/// Two meshings of one curve lie within this share of the longer step, and this cosine.
const SAG: f64 = 0.1;
const ALONG: f64 = 0.9;
/// In radians: faces at a smaller angle lie against each other, with no material between. The facets
/// of a bore and its bush lean by a part of that.
const AGAINST: f64 = 0.5;
/// A patch that only nearly meets another belongs to it if that closes this share of what its main
/// neighbour does. Less may be another part that lies flush.
const FAIR_SHARE: f64 = 0.25;

struct Patch<'s> {
    object: u32,
    /// That of its node.
    parent: Option<u32>,
    surface: &'s Surface,
    to_world: DAffine3,
    to_local: DAffine3,
    extent: Extent,
}

/// An edge with one face, in the world, as it runs when that is seen from outside.
struct Border {
    start: DVec3,
    along: DVec3,
    length: f64,
    /// Square to it, into its face.
    inwards: DVec3,
}

/// As the file gave it: rounding moves its borders.
pub(super) fn is_open(mesh: &Mesh) -> bool {
    borders(mesh.source().surface()).next().is_some()
}

fn borders(surface: &Surface) -> impl Iterator<Item = Edge> {
    let edges = (0..surface.links.len() as u32).flat_map(Edge::all);
    edges.filter(|it| surface.links[it.face() as usize].is_border(it.side()))
}

/// Joins those of the `open` objects that make a solid. Sheets that meet but stay open, as the walls
/// of a room do, remain apart.
pub(super) fn join(scene: &Scene, open: &[u32], solids: &mut Partition) {
    let patch = |&index: &u32| Patch::new(scene, index);
    let patches = Vec::from_iter(open.iter().filter_map(patch));
    if patches.len() < 2 {
        return;
    }
    let boxes = Extents::new(patches.iter().map(|it| it.extent).enumerate());
    let found = parallel::map(0..patches.len(), |own| neighbours(&patches, &boxes, own));
    let mut groups = Partition::new(patches.len());
    for (own, (others, _)) in (0..).zip(&found) {
        others.iter().for_each(|&it| groups.join(own, it as u32));
    }
    let (groups, mut totals) = (groups.into_groups(), vec![DVec2::ZERO; patches.len()]);
    for (&group, (_, lengths)) in groups.iter().zip(found) {
        totals[group as usize] += lengths;
    }
    for (patch, &group) in patches.iter().zip(&groups) {
        let [open, closed] = totals[group as usize].to_array();
        if open <= MOST_BRIDGED * closed {
            solids.join(patch.object, patches[group as usize].object);
        }
    }
}

/// The patches that carry one on, and how long those of its borders are that stay open, and those
/// that they close.
fn neighbours(patches: &[Patch], boxes: &Extents, own: usize) -> (Vec<usize>, DVec2) {
    let (patch, mut open, mut shares) = (&patches[own], 0.0, BTreeMap::<_, (f64, bool)>::new());
    let all = Vec::from_iter(borders(patch.surface));
    let step = all.len().div_ceil(MOST_TRIED).max(1);
    for &edge in all.iter().step_by(step) {
        let length = patch.border(edge).length * step as f64;
        match across(patches, boxes, own, edge) {
            Some((other, is_same)) => {
                let share = shares.entry(other).or_default();
                *share = (share.0 + length, share.1 || is_same);
            }
            None => open += length,
        }
    }
    // One that has only cracks is whole by itself.
    let cracks = shares.remove(&own).unwrap_or_default().0;
    let lengths = || shares.values().map(|it| it.0);
    let (closed, most) = (lengths().sum::<f64>(), lengths().fold(0.0, f64::max));
    shares.retain(|_, it| closed > MOST_BRIDGED * cracks && (it.1 || it.0 >= FAIR_SHARE * most));
    (shares.into_keys().collect(), DVec2::new(open, closed))
}

/// The patch beyond a border, and whether it has the very same one. Where parts lie flush there are
/// several, and it is the first sibling that a turn through the material meets.
fn across(patches: &[Patch], boxes: &Extents, own: usize, edge: Edge) -> Option<(usize, bool)> {
    let (border, size) = (patches[own].border(edge), patches[own].extent.diagonal());
    let middle = border.start + border.along * border.length / 2.0;
    let (same, reach) = (SAME * size, WIDEST_CRACK * size);
    let mut found = Vec::new();
    for index in (boxes.meeting(Extent::around([middle]).grown(reach))).take(MOST_SEEN) {
        let near = patches[index].borders_near(middle, reach);
        for other in near.filter(|&it| (index, it) != (own, edge)) {
            let other = patches[index].border(other);
            let way = (middle - other.start).dot(other.along);
            let gap = middle.distance(other.start + other.along * way);
            if gap <= reach.min(SAG * border.length.max(other.length))
                && (way - other.length / 2.0).abs() <= other.length * (0.5 + SAME) + gap
                && border.along.dot(other.along).abs() > ALONG
            {
                found.push((index, gap, other));
            }
        }
    }
    let is_sibling = |index: usize| patches[index].parent == patches[own].parent;
    if found.iter().any(|it| is_sibling(it.0)) {
        found.retain(|it| is_sibling(it.0));
    }
    let behind = border.inwards.cross(border.along);
    let turn = |other: &Border| {
        let angle = (other.inwards.dot(behind)).atan2(other.inwards.dot(border.inwards));
        let is_wound_against = border.along.dot(other.along) > 0.0;
        (
            is_wound_against,
            ((angle - AGAINST).rem_euclid(TAU) / AGAINST) as u32,
        )
    };
    let &(index, gap, _) = (found.iter()).min_by_key(|it| (turn(&it.2), rank(it.1), it.0))?;
    Some((index, gap <= same))
}

impl<'s> Patch<'s> {
    fn new(scene: &'s Scene, index: u32) -> Option<Self> {
        let object = &scene.objects[index as usize];
        let (mesh, to_world) = (object.mesh.source(), object.to_world);
        let (to_local, extent) = (to_world.inverse(), Extent::placed(mesh.bounds(), &to_world));
        (to_local.is_finite() && extent.is_finite()).then(|| Self {
            object: index,
            parent: scene.nodes[object.node as usize].parent,
            surface: mesh.surface(),
            to_world,
            to_local,
            extent,
        })
    }

    fn border(&self, edge: Edge) -> Border {
        let mut corners = triangle::placed(self.surface.corners(edge.face()), &self.to_world);
        corners.rotate_left(edge.side());
        if self.to_world.matrix3.determinant() < 0.0 {
            corners.swap(0, 1);
        }
        let [start, end, tip] = corners;
        let (along, length) = (end - start).normalize_and_length();
        Border {
            start,
            along,
            length,
            inwards: (tip - start)
                .reject_from_normalized(along)
                .normalize_or_zero(),
        }
    }

    fn borders_near(&self, point: DVec3, reach: f64) -> impl Iterator<Item = Edge> {
        let half = self.to_local.matrix3.abs() * DVec3::splat(reach);
        let bounds = Bounds::holding(self.to_local.transform_point3(point), half);
        let edges = faces_near(self.surface, bounds).flat_map(Edge::all);
        edges.filter(|it| self.surface.links[it.face() as usize].is_border(it.side()))
    }
}
