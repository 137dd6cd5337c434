//! Surfaces that lie against each other, such as a pin and its bore. Only their facets cross.

use glam::DVec3;

use crate::base::geom::triangle;
use crate::base::layer::Layers;
use crate::base::parallel;
use crate::visibility::{Batches, Line, World};

/// In degrees: the most that the facets of such surfaces differ by.
const FACETS: f64 = 25.0;
/// In degrees: the most that their normals do, face to face and in patches that overlap.
const NORMALS: [f64; 2] = [4.0, 8.0];

/// Takes their kinds from the intersection lines that are there only because the facets are.
pub(crate) fn mute_fitted(world: &World, lines: &mut Batches<Line>) {
    let mut crosses = vec![false; world.bodies.len()];
    (lines.iter().flatten().flat_map(|line| line.faces))
        .for_each(|face| crosses[face.body as usize] = true);
    world.per_mesh(
        |body| crosses[body.index as usize],
        |body| _ = body.place.mesh.smooth(),
    );
    parallel::each(lines, |lines| {
        let fitted = lines.iter_mut().filter(|line| is_fitted(world, line));
        fitted.for_each(|line| line.kinds = Layers::NONE)
    });
}

fn is_fitted(world: &World, line: &Line) -> bool {
    let facet = |k: usize| {
        let body = world.body(line.faces[k]);
        let normal = triangle::normal(body.corners(line.faces[k].index));
        normal * body.place.to_world.matrix3.determinant().signum()
    };
    let degrees = |a: DVec3, b: DVec3| a.cross(b).length().atan2(a.dot(b).abs()).to_degrees();
    let (first, second) = (facet(0), facet(1));
    let facets = degrees(first, second);
    if facets > FACETS {
        return false;
    }
    let smooth = |k: usize| {
        let body = world.body(line.faces[k]);
        let point = body.to_local.transform_point3(line.at(0.5)).as_vec3a();
        let normal = body
            .place
            .mesh
            .smooth()
            .normal(line.faces[k].index, point)?;
        Some(body.to_local.matrix3.transpose() * normal.as_dvec3())
    };
    let normals = smooth(0).zip(smooth(1)).map(|(a, b)| degrees(a, b));
    let [a, b] = line.faces;
    let is_one = a.body == b.body && world.material(a) == world.material(b);
    let is_opposed = first.dot(second) < 0.0;
    match normals {
        Some(normals) if is_one => normals < NORMALS[1],
        Some(normals) if is_opposed => normals < NORMALS[0].max(0.5 * facets),
        Some(normals) => normals < 0.3 * facets,
        None => is_one || is_opposed,
    }
}
