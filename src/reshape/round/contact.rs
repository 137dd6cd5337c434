//! Holds a surface back where rounding would take it through another, or away from one.
//!
//! Parts that round alike, such as a pin and its bore, are left to do so. A label on a bottle's
//! facets, or a floor under a drum that lies on one, keeps that facet flat.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DVec3, Vec3A};
use rayon::prelude::*;

use super::clash::{Margins, Party, clash};
use super::fit::Fit;
use super::patch::Patch;
use crate::base::geom::Bounds;
use crate::base::geom::lanes::WIDTH;
use crate::base::geom::tree::Tree;
use crate::scene::Object;
use crate::scene::surface::Surface;

/// Holding one face back may call for holding another. After so many rounds the rest are left.
const ROUNDS: usize = 6;
/// A face with more leaves of faces than this round it is held without looking at them.
const MOST_LEAVES: usize = 1024;
/// Faces in one thread's share.
const BATCH: usize = 128;

/// A face of a fit, and the share of its bulge that it may keep.
type Hold = (usize, u32, f32);

/// `fit_of` says which fit, if any, each object has.
pub(super) fn settle(objects: &[Object], fit_of: &[Option<usize>], fits: &mut [Fit]) {
    let crowd = Crowd::new(objects, fit_of);
    let mut faces: Vec<Vec<u32>> = fits.iter().map(Fit::split_faces).collect();
    for _ in 0..ROUNDS {
        let (standing, suspects) = (&*fits, &faces);
        let holds = |(object, fit): (usize, &Option<usize>)| {
            let batches = fit.map_or(&[][..], |fit| &suspects[fit]).par_chunks(BATCH);
            let crowd = &crowd;
            batches.flat_map_iter(move |faces| crowd.holds(standing, object, faces))
        };
        let found: Vec<Hold> = fit_of.par_iter().enumerate().flat_map(holds).collect();
        if found.is_empty() {
            return;
        }
        let mut each = vec![Vec::new(); fits.len()];
        for (fit, face, share) in found {
            each[fit].push((face, share));
        }
        let apply = |(fit, holds): (&mut Fit, Vec<(u32, f32)>)| {
            let mut changed = fit.hold(holds);
            changed.extend(fit.unfold(changed.clone()));
            changed.sort_unstable();
            changed.dedup();
            changed
        };
        faces = fits.par_iter_mut().zip(each).map(apply).collect();
    }
}

/// The objects that are being rounded, and those near them.
struct Crowd<'a> {
    objects: &'a [Object],
    fit_of: &'a [Option<usize>],
    /// Boxes are about this point, which keeps them tight far from the scene's origin.
    origin: DVec3,
    tree: Tree,
    /// For each leaf.
    members: Vec<Member>,
}

struct Member {
    object: usize,
    surface: Arc<Surface>,
    to_local: DAffine3,
}

impl<'a> Crowd<'a> {
    fn new(objects: &'a [Object], fit_of: &'a [Option<usize>]) -> Self {
        let placed = |index: usize| {
            objects[index]
                .mesh
                .bounds()
                .placed(&objects[index].to_world)
        };
        let rounded = || (0..objects.len()).filter(|&index| fit_of[index].is_some());
        let origin = rounded()
            .next()
            .map_or(DVec3::ZERO, |index| placed(index).0);
        // No curve bulges by a quarter of its mesh's size.
        let around = |index: usize, room: f64| {
            let (centre, half) = placed(index);
            Bounds::holding(centre - origin, half + room * half.length())
        };
        let (reached, _) = Tree::around(
            &rounded()
                .map(|index| around(index, 0.5))
                .collect::<Vec<_>>(),
        );
        let is_near = |&index: &usize| {
            let (object, bounds, mut near) = (&objects[index], around(index, 0.0), false);
            let solid =
                !object.mesh.geometry.triangles.is_empty() && object.to_world.inverse().is_finite();
            if solid && bounds.reach().is_finite() {
                reached.overlapping(&bounds, |_| near = true);
            }
            near
        };
        let near: Vec<usize> = (0..objects.len()).into_par_iter().filter(is_near).collect();
        let (tree, order) = Tree::around(
            &near
                .iter()
                .map(|&index| around(index, 0.0))
                .collect::<Vec<_>>(),
        );
        let member = |&leaf: &u32| {
            let object = &objects[near[leaf as usize]];
            Member {
                object: near[leaf as usize],
                surface: object.mesh.surface(),
                to_local: object.to_world.inverse(),
            }
        };
        Self {
            objects,
            fit_of,
            origin,
            tree,
            members: order.par_iter().map(member).collect(),
        }
    }

    fn holds(&self, fits: &[Fit], object: usize, faces: &[u32]) -> Vec<Hold> {
        let mut holds = Vec::new();
        let Some(own) = self.fit_of[object] else {
            return holds;
        };
        let (fit, to_world) = (&fits[own], self.objects[object].to_world);
        let (unit, to_local) = (f64::from(fit.surface.to_unit), to_world.inverse());
        let mut leaves = Vec::new();
        for &face in faces {
            let corners = fit.surface.corners(face);
            let margins = Margins::new(fit.reach(face), fit.zoom(face));
            let room = Vec3A::splat(margins.reach / fit.surface.to_unit);
            let tight = Bounds::around(corners);
            let swept = Bounds::around([tight.min - room, tight.max + room]);
            let (centre, half) = swept.placed(&to_world);
            leaves.clear();
            self.tree
                .overlapping(&Bounds::holding(centre - self.origin, half), |index| {
                    let member = &self.members[index];
                    if leaves.len() <= MOST_LEAVES {
                        let (centre, half) = swept.placed(&(member.to_local * to_world));
                        let there = Bounds::holding(centre, half);
                        member
                            .surface
                            .tree
                            .overlapping(&there, |leaf| leaves.push((index, leaf)));
                    }
                });
            if leaves.len() > MOST_LEAVES {
                holds.push((own, face, 0.0));
                continue;
            }

            let first = Party::new(&fit.surface, Some(fit), face, fit.patch(face));
            let walls = walls(&first.patch, margins.reach);
            let vertices = fit.surface.faces()[face as usize].vertices;
            for leaves in leaves.chunk_by(|a, b| a.0 == b.0) {
                let member = &self.members[leaves[0].0];
                let other_fit = self.fit_of[member.object];
                // To the space of the first face's patch.
                let to_patch: Affine3A = (DAffine3::from_scale(DVec3::splat(unit))
                    * DAffine3::from_translation(-corners[0].as_dvec3())
                    * (to_local * self.objects[member.object].to_world))
                    .as_affine3a();
                let lanes = leaves
                    .iter()
                    .flat_map(|&(_, leaf)| leaf * WIDTH..(leaf + 1) * WIDTH);
                for other in lanes.map(|other| other as u32) {
                    let listed = &member.surface.faces()[other as usize];
                    let joined = member.object == object
                        && listed.vertices.iter().any(|v| vertices.contains(v));
                    if joined || !listed.is_used() {
                        continue;
                    }
                    let corners = member
                        .surface
                        .corners(other)
                        .map(|c| to_patch.transform_point3a(c));
                    let beyond =
                        |&(out, far): &(Vec3A, f32)| corners.iter().all(|c| c.dot(out) > far);
                    if walls.iter().any(beyond) {
                        continue;
                    }
                    let second = Party::seen(
                        &member.surface,
                        other_fit.map(|i| &fits[i]),
                        other,
                        corners,
                        &to_patch,
                    );
                    if let Some(share) = clash(&first, &second, &margins) {
                        holds.push((own, face, share));
                        holds.extend(other_fit.map(|fit| (fit, other, share)));
                    }
                }
            }
        }
        holds
    }
}

/// Planes that hold all within `reach` of a flat triangle, each as its outward normal and offset.
fn walls(patch: &Patch, reach: f32) -> [(Vec3A, f32); 5] {
    let (normal, [a, b, c]) = (patch.normal().normalize(), patch.corners);
    let beside = |from: Vec3A, to: Vec3A| ((to - from).cross(normal).normalize(), from);
    [
        beside(a, b),
        beside(b, c),
        beside(c, a),
        (normal, a),
        (-normal, a),
    ]
    .map(|(out, on)| (out, out.dot(on) + reach))
}
