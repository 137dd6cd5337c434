//! Solids that a file has split into several objects, as it may by material or by face.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec2, Vec3};
use rayon::slice::ParallelSliceMut;

use crate::base::geom::tolerance::MOST_BRIDGED;
use crate::base::geom::triangle::{sides, volume};
use crate::base::geom::{Extent, Extents, Partition};
use crate::base::parallel;
use crate::reshape::meshes::{bits, corners};
use crate::scene::{Geometry, Mesh, Object};

/// The `chosen` objects in groups that are cut as one, in the order of their first. A group of
/// several shares one space, and its members close each other's borders or are cavities. Sheets
/// that meet but stay open, as the walls of a room do, remain apart.
pub(super) fn find(objects: &[Object], chosen: impl Fn(&Object) -> bool) -> Vec<Vec<usize>> {
    let mut spaces = HashMap::<_, Vec<u32>>::new();
    for (index, object) in (0..).zip(objects).filter(|it| chosen(it.1)) {
        let space = object.to_world.to_cols_array().map(f64::to_bits);
        spaces.entry(space).or_default().push(index);
    }
    let mut groups = Partition::new(objects.len());
    // For each object, how long those of its borders are that stay open, and those that are closed.
    let mut lengths = vec![DVec2::ZERO; objects.len()];
    for members in spaces.values().filter(|members| members.len() > 1) {
        let mut all = parallel::flat_map(members, |&index| {
            let borders = borders(&objects[index as usize].mesh);
            borders.into_iter().map(move |ends| (ends, index))
        });
        let open: HashSet<u32> = all.iter().map(|it| it.1).collect();
        let closed = members.iter().copied().filter(|it| !open.contains(it));
        join_cavities(objects, closed, &mut groups);
        all.par_sort_unstable();
        for uses in all.chunk_by(|a, b| a.0 == b.0) {
            let [a, b] = uses[0].0.map(|end| Vec3::from(end.map(f32::from_bits)));
            for &(_, index) in uses {
                groups.join(uses[0].1, index);
                lengths[index as usize][usize::from(uses.len() > 1)] += f64::from(a.distance(b));
            }
        }
    }
    let (groups, mut totals) = (groups.into_groups(), vec![DVec2::ZERO; objects.len()]);
    for (&group, lengths) in groups.iter().zip(lengths) {
        totals[group as usize] += lengths;
    }
    let mut solids = vec![Vec::new(); objects.len()];
    for (index, &group) in groups.iter().enumerate() {
        let [open, closed] = totals[group as usize].to_array();
        let is_solid = open <= MOST_BRIDGED * closed;
        solids[if is_solid { group as usize } else { index }].push(index);
    }
    solids.retain(|members| !members.is_empty());
    solids
}

/// A closed shell that faces inwards is a cavity of the one round it.
fn join_cavities(objects: &[Object], shells: impl Iterator<Item = u32>, groups: &mut Partition) {
    let mut shells = parallel::map(shells, |index| {
        let mesh = &objects[index as usize].mesh;
        let (geometry, middle) = (&mesh.geometry, mesh.bounds().centre().as_dvec3());
        let below = |triangle| volume(corners(geometry, triangle as u32).map(|it| it - middle));
        let faces_inwards = (0..geometry.triangles.len()).map(below).sum::<f64>() < 0.0;
        let extent = Extent::placed(mesh.bounds(), &DAffine3::IDENTITY);
        ((index as usize, extent), faces_inwards)
    });
    shells.retain(|((_, extent), _)| extent.is_finite());
    let cavities = Extents::new(shells.iter().filter(|it| it.1).map(|it| it.0));
    for ((solid, extent), _) in shells.into_iter().filter(|it| !it.1) {
        (cavities.within(extent)).for_each(|cavity| groups.join(solid as u32, cavity as u32));
    }
}

/// The ends of the edges that have one face, as the file gave them: rounding moves them.
fn borders(mesh: &Mesh) -> Vec<[[u32; 3]; 2]> {
    let (surface, mut found) = (mesh.source().surface(), Vec::new());
    for (face, links) in (0..).zip(&surface.links) {
        for side in (0..3).filter(|&side| links.is_border(side)) {
            let [a, b] = sides(surface.corners(face))[side].map(|end| bits(end.into()));
            found.push([a.min(b), a.max(b)]);
        }
    }
    found
}

/// The shapes of the pieces, one after another.
pub(super) fn joined(pieces: &[&Object]) -> Geometry {
    let mut all = Geometry::default();
    for piece in pieces.iter().map(|it| &it.mesh.geometry) {
        let first = all.positions.len() as u32;
        all.positions.extend(&piece.positions);
        (all.triangles).extend(piece.triangles.iter().map(|it| it.map(|end| first + end)));
        (all.lines).extend(piece.lines.iter().map(|it| it.map(|end| first + end)));
    }
    all
}
