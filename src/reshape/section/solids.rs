//! Solids that a file has split into several objects, as it may by material or by face.

use std::collections::HashMap;

use glam::DAffine3;

use crate::base::geom::triangle::volume;
use crate::base::geom::{Extent, Extents, Partition};
use crate::base::parallel;
use crate::reshape::patches;
use crate::scene::{Geometry, Object, Scene};

/// The `chosen` objects in groups that are cut as one, in the order of their first. A group of
/// several shares one space, and its members close each other's borders or are cavities.
pub(super) fn find(scene: &Scene, chosen: impl Fn(&Object) -> bool) -> Vec<Vec<usize>> {
    let (objects, mut spaces) = (&scene.objects, HashMap::<_, Vec<u32>>::new());
    for (index, object) in (0..).zip(objects).filter(|it| chosen(it.1)) {
        let space = object.to_world.to_cols_array().map(f64::to_bits);
        spaces.entry(space).or_default().push(index);
    }
    let mut groups = Partition::new(objects.len());
    for members in spaces.values().filter(|members| members.len() > 1) {
        let is_open = parallel::map(members, |&it| patches::is_open(&objects[it as usize].mesh));
        let those = |open: bool| {
            let found = members.iter().zip(&is_open).filter(move |it| *it.1 == open);
            found.map(|it| *it.0)
        };
        join_cavities(objects, those(false), &mut groups);
        patches::join(scene, &Vec::from_iter(those(true)), &mut groups);
    }
    groups.into_members()
}

/// A closed shell that faces inwards is a cavity of the one round it.
fn join_cavities(objects: &[Object], shells: impl Iterator<Item = u32>, groups: &mut Partition) {
    let mut shells = parallel::map(shells, |index| {
        let mesh = &objects[index as usize].mesh;
        let (geometry, middle) = (&mesh.geometry, mesh.bounds().centre().as_dvec3());
        let below = |triangle| volume(geometry.corners(triangle as u32).map(|it| it - middle));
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
