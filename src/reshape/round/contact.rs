//! Holds a surface back where rounding would take it through another, or away from one.
//!
//! Parts that round alike, such as a pin and its bore, are left to do so. A label on a bottle's
//! facets, or a floor under a drum that lies on one, keeps that facet flat.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3A};

use super::clash::{Margins, Party, clash};
use super::fit::Fit;
use super::patch::Patch;
use crate::base::geom::Bounds;
use crate::base::geom::tree::Tree;
use crate::base::geom::triangle::sides;
use crate::base::parallel;
use crate::reshape::meshes::{ByMesh, faces_in};
use crate::scene::Object;
use crate::scene::surface::Surface;

/// Holding one face back may call for holding another. After so many rounds the rest are left.
const ROUNDS: usize = 6;
/// A face with more leaves of faces than this round it is held without looking at them.
const MOST_LEAVES: usize = 1024;
/// Faces or objects in one thread's share.
const BATCH: usize = 128;

/// A face of a fit, and the share of its bulge that it may keep.
type Hold = (usize, u32, f32);

pub(super) fn settle(objects: &[Object], fits: &mut [Fit]) {
    let mut fit_of = ByMesh::default();
    (fits.iter().zip(0..)).for_each(|(fit, number)| fit_of.insert(&fit.mesh, number));
    let each = objects.iter();
    let rounded = Vec::from_iter(each.filter_map(|it| Some((it, *fit_of.get(&it.mesh)?))));
    let crowd = Crowd::new(objects, &rounded, &fit_of);
    let mut suspects: Vec<Vec<u32>> = fits.iter().map(Fit::split_faces).collect();
    for _ in 0..ROUNDS {
        let batches = (rounded.iter())
            .flat_map(|it| suspects[it.1].chunks(BATCH).map(move |faces| (*it, faces)));
        let found = parallel::flat_map(batches, |(own, faces)| crowd.holds(fits, own, faces));
        if found.is_empty() {
            return;
        }
        let mut each = vec![Vec::new(); fits.len()];
        for (fit, face, share) in found {
            each[fit].push((face, share));
        }
        suspects = parallel::map(fits.iter_mut().zip(each), |(fit, holds)| fit.hold(holds));
    }
}

/// The objects that are being rounded, and those near them.
struct Crowd<'a> {
    /// Boxes are about this point, which keeps them tight far from the scene's origin.
    origin: DVec3,
    tree: Tree,
    /// For each leaf.
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    object: &'a Object,
    fit: Option<usize>,
    surface: Arc<Surface>,
    to_local: DAffine3,
}

impl<'a> Crowd<'a> {
    fn new(objects: &'a [Object], rounded: &[(&Object, usize)], fit_of: &ByMesh<usize>) -> Self {
        let placed = |object: &Object| object.mesh.bounds().placed(&object.to_world);
        let origin = placed(rounded[0].0).0;
        let around = |object: &Object, room: f64| {
            let (centre, half) = placed(object);
            Bounds::holding(centre - origin, half + room * half.length())
        };
        // No curve bulges by a quarter of its mesh's size.
        let reaches = Vec::from_iter(rounded.iter().map(|it| around(it.0, 0.5)));
        let (reached, _) = Tree::around(&reaches);
        let near = parallel::gather(objects.len(), BATCH, |index| {
            let (object, bounds, mut near) = (&objects[index], around(&objects[index], 0.0), false);
            let solid =
                !object.mesh.geometry.triangles.is_empty() && object.to_world.inverse().is_finite();
            if solid && bounds.reach().is_finite() {
                reached.overlapping(&bounds, |_| near = true);
            }
            near.then_some((object, bounds))
        });
        let (tree, order) = Tree::around(&Vec::from_iter(near.iter().map(|it| it.1)));
        let member = |object: &'a Object| Member {
            object,
            fit: fit_of.get(&object.mesh).copied(),
            surface: object.mesh.surface().clone(),
            to_local: object.to_world.inverse(),
        };
        Self {
            origin,
            tree,
            members: parallel::map(order.iter().map(|&it| near[it as usize].0), member),
        }
    }

    /// Lists the leaves of faces near a box in an object's space, each after its member. It stops
    /// once they are too many.
    fn near(&self, bounds: Bounds, to_world: DAffine3, leaves: &mut Vec<(usize, usize)>) {
        let (centre, half) = bounds.placed(&to_world);
        let around = Bounds::holding(centre - self.origin, half);
        leaves.clear();
        self.tree.overlapping(&around, |index| {
            let member = &self.members[index];
            if leaves.len() <= MOST_LEAVES {
                let (centre, half) = bounds.placed(&(member.to_local * to_world));
                let (there, tree) = (Bounds::holding(centre, half), &member.surface.tree);
                tree.overlapping(&there, |leaf| leaves.push((index, leaf)));
            }
        });
    }

    /// For some faces of an object, whose fit has the number `own`.
    fn holds(&self, fits: &[Fit], (object, own): (&Object, usize), faces: &[u32]) -> Vec<Hold> {
        let (fit, to_local) = (&fits[own], object.to_world.inverse());
        let to_unit = DAffine3::from_scale(DVec3::splat(fit.surface.to_unit.into()));
        let (mut holds, mut leaves) = (Vec::new(), Vec::new());
        for &face in faces {
            let corners = fit.surface.corners(face);
            let margins = Margins::new(fit.reach(face), fit.zoom(face));
            let (tight, room) = (Bounds::around(corners), margins.reach / fit.surface.to_unit);
            let swept = Bounds::around([tight.min - room, tight.max + room]);
            self.near(swept, object.to_world, &mut leaves);
            if leaves.len() > MOST_LEAVES {
                holds.push((own, face, 0.0));
                continue;
            }

            let first = Party::new(&fit.surface, Some(fit), face, fit.patch(face));
            let walls = walls(&first.patch, margins.reach);
            let vertices = fit.surface.faces()[face as usize].vertices;
            // To the space of the first face's patch.
            let to_patch = to_unit * DAffine3::from_translation(-corners[0].as_dvec3());
            for leaves in leaves.chunk_by(|a, b| a.0 == b.0) {
                let member = &self.members[leaves[0].0];
                let (surface, other_fit) = (&*member.surface, member.fit.map(|it| &fits[it]));
                let to_patch = (to_patch * (to_local * member.object.to_world)).as_affine3a();
                let place = |corner| to_patch.transform_point3a(corner);
                for other in leaves.iter().flat_map(|it| faces_in(surface, it.1)) {
                    let mut listed = surface.faces()[other as usize].vertices.iter();
                    if std::ptr::eq(member.object, object) && listed.any(|v| vertices.contains(v)) {
                        continue;
                    }
                    let corners = surface.corners(other).map(place);
                    let is_beyond =
                        |(out, far): (Vec3A, f32)| corners.iter().all(|c| c.dot(out) > far);
                    if walls.into_iter().any(is_beyond) {
                        continue;
                    }
                    let second = Party::seen(surface, other_fit, other, corners, &to_patch);
                    if let Some(share) = clash(&first, &second, &margins) {
                        holds.push((own, face, share));
                        holds.extend(member.fit.map(|fit| (fit, other, share)));
                    }
                }
            }
        }
        holds
    }
}

/// Planes that hold all within `reach` of a flat triangle, each as its outward normal and offset.
fn walls(patch: &Patch, reach: f32) -> [(Vec3A, f32); 5] {
    let (normal, first) = (patch.normal().normalize(), patch.corners[0]);
    let beside = |[from, to]: [Vec3A; 2]| ((to - from).cross(normal).normalize(), from);
    let [a, b, c] = sides(patch.corners).map(beside);
    [a, b, c, (normal, first), (-normal, first)].map(|(out, on)| (out, out.dot(on) + reach))
}
