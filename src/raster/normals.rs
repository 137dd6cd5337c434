//! Smooth normals at a face's corners, whatever the file gives.

use glam::{DVec3, Vec3};

use super::buffer::Sighting;

/// Normals that agree to this cosine (about 0.8°) are the same.
const SAME: f32 = 0.9999;
/// How many faces are gathered each way round a vertex, which bounds the work at a cone's tip.
const LONGEST_FAN: usize = 16;

/// In the camera's space, of unit length, and on the side from which the face winds anticlockwise.
///
/// The file's normals are used as they are, unless they are missing or flat: facets would each get
/// a dash. Those are averaged round each corner, as far as the nearest creases.
pub fn at_corners(seen: &Sighting, face: u32, crease_cosine: f64) -> [DVec3; 3] {
    let facet = facet(seen, face);
    let given = [0, 1, 2].map(|corner| given(seen, face, corner));
    let [a, b, c] = given;
    let is_curved = !given.contains(&Vec3::ZERO) && a.dot(b).min(a.dot(c)) < SAME;
    let sum = seen.turn_normals * (a + b + c).as_dvec3();
    [0, 1, 2].map(|corner| {
        let normal = if is_curved {
            seen.turn_normals * given[corner].as_dvec3() * sum.dot(facet).signum()
        } else {
            fan(seen, face, corner, crease_cosine)
        };
        normal.normalize_or_zero()
    })
}

/// As long as twice the face's area.
fn facet(seen: &Sighting, face: u32) -> DVec3 {
    let [a, b, c] = seen.surface.corners(face);
    seen.turn_normals * (b - a).as_dvec3().cross((c - a).as_dvec3())
}

/// Zero where the file has none.
fn given(seen: &Sighting, face: u32, corner: usize) -> Vec3 {
    let source = seen.surface.faces()[face as usize].source;
    let vertex = seen.geometry.triangles[source as usize][corner];
    seen.geometry
        .normals
        .get(vertex as usize)
        .copied()
        .unwrap_or_default()
}

/// A face's part in the normal at one of its corners. By area, so that a wall stays flat beside its
/// bevel; by angle, so that it does not matter how a quad was cut.
fn vote(seen: &Sighting, face: u32, corner: usize, facet: DVec3) -> DVec3 {
    let points = seen.surface.corners(face);
    let arm = |step: usize| (points[(corner + step) % 3] - points[corner]) * seen.surface.to_unit;
    let own = (seen.turn_normals * given(seen, face, corner).as_dvec3()).try_normalize();
    let normal = own.map_or(facet, |own| own * facet.length().copysign(own.dot(facet)));
    normal * f64::from(arm(1).angle_between(arm(2)).max(0.0))
}

fn fan(seen: &Sighting, start: u32, corner: usize, crease_cosine: f64) -> DVec3 {
    let surface = &seen.surface;
    let (vertex, first) = (
        surface.faces()[start as usize].vertices[corner],
        facet(seen, start),
    );
    let mut sum = vote(seen, start, corner, first);
    for mut side in [corner, (corner + 2) % 3] {
        let (mut face, mut last, mut sign) = (start, first, 1.0);
        for _ in 0..LONGEST_FAN {
            let links = &surface.links[face as usize];
            if !links.is_pair(side) {
                break;
            }
            let entry = links.next[side];
            if entry.face() == start {
                return sum;
            }
            face = entry.face();
            sign *= if links.is_flipped(side) { -1.0 } else { 1.0 };
            let next = facet(seen, face) * sign;
            if next.dot(last)
                < crease_cosine * (next.length_squared() * last.length_squared()).sqrt()
            {
                break;
            }
            let leaves_vertex = surface.faces()[face as usize].vertices[entry.side()] == vertex;
            let corner = if leaves_vertex {
                entry.side()
            } else {
                (entry.side() + 1) % 3
            };
            sum += vote(seen, face, corner, next);
            side = if leaves_vertex {
                (corner + 2) % 3
            } else {
                corner
            };
            last = if next == DVec3::ZERO { last } else { next };
        }
    }
    sum
}
