//! Triangulates a flat area anew, where its rounded rim has swept over the triangles inside.
//!
//! A hole in a plate grows as it rounds, and the slivers that fan out from it turn over.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, Vec3, Vec3A};
use spade::{Point2, Triangulation};

use super::fit::Fit;
use super::normals::{Kind, turned};
use super::patch::locate;
use crate::base::geom::Bounds;
use crate::base::order::sort_by_key;
use crate::reshape::delaunay::{Delaunay, flood};
use crate::reshape::meshes::faces_near;
use crate::scene::surface::Edge;

/// The point after so many segments of a side.
pub(super) type Place = (Edge, u32);

pub(super) struct Area {
    /// In ascending order.
    pub faces: Vec<u32>,
    /// Each with the face that it lies on most.
    pub triangles: Vec<(u32, [Place; 3])>,
    /// Each segment of the rim, by its start, with its triangle and which side of that it is.
    pub rim: Vec<(Place, (usize, usize))>,
}

/// The areas of the flat faces that fold; or, where rims cross each other, the faces to hold back.
pub(super) fn areas(fit: &Fit) -> Result<Vec<Area>, Vec<u32>> {
    let folded = fit.folded(&fit.split_faces(), Kind::Flat);
    let (mut seen, mut areas, mut culprits) = (HashSet::new(), Vec::new(), Vec::new());
    for &seed in &folded {
        if !seen.insert(seed) {
            continue;
        }
        let (mut faces, mut next) = (vec![seed], 0);
        while let Some(&face) = faces.get(next) {
            let inner = Edge::all(face)
                .into_iter()
                .filter(|&side| carries_on(fit, side, seed));
            let beyond = inner.map(|side| fit.surface.next(side).face());
            faces.extend(beyond.filter(|&other| seen.insert(other)));
            next += 1;
        }
        faces.sort_unstable();
        match triangulate(fit, &faces, seed) {
            Ok(area) => areas.push(area),
            Err(Some(face)) if fit.is_split(face) => culprits.push(face),
            Err(_) => culprits.extend(faces.iter().filter(|it| folded.binary_search(it).is_ok())),
        }
    }
    culprits.is_empty().then_some(areas).ok_or(culprits)
}

/// Whether the plane of `seed` goes on across a side, with no seam in any attribute.
fn carries_on(fit: &Fit, side: Edge, seed: u32) -> bool {
    let (geometry, other) = (&fit.mesh.geometry, fit.surface.next(side));
    let material = |edge: Edge| geometry.material(fit.source(edge.face()));
    let shares_none =
        geometry.attributes.is_empty() || geometry.positions.len() == 3 * geometry.triangles.len();
    let same = |a, b| fit.vertex(a) == fit.vertex(b);
    let shared = same(side, turned(other, 1)) && same(turned(side, 1), other);
    fit.normals.is_smooth(side)
        && fit.mesh.read().number(other.face()) == fit.mesh.read().number(seed)
        && (shared || shares_none && material(side) == material(other))
}

/// Fails with the face whose rim is to blame, if that is known.
fn triangulate(fit: &Fit, faces: &[u32], seed: u32) -> Result<Area, Option<u32>> {
    let normal = fit.normals.facets[seed as usize].as_dvec3().normalize();
    let (right, up) = normal.any_orthonormal_pair();
    let (mut plane, mut places) = (Delaunay::new(), Vec::<Place>::new());
    let mut insert = |place: Place| {
        let point = fit.on_side(place.0, place.1).as_dvec3();
        let point = spade::mitigate_underflow(Point2::new(point.dot(right), point.dot(up)));
        let vertex = plane.insert(point).map_err(|_| None)?;
        places.extend((vertex.index() == places.len()).then_some(place));
        Ok::<_, Option<u32>>(vertex)
    };
    let mut rim = Vec::new();
    for side in faces.iter().copied().flat_map(Edge::all) {
        let (mut from, segments) = (insert((side, 0))?, fit.segments(side.face())[side.side()]);
        let inner = carries_on(fit, side, seed)
            && faces.binary_search(&fit.surface.next(side).face()).is_ok();
        for step in (0..segments).filter(|_| !inner) {
            let to = match step + 1 < segments {
                true => insert((side, step + 1))?,
                false => insert((turned(side, 1), 0))?,
            };
            rim.push((segments > 1, (side, step), from, to));
            from = to;
        }
    }
    // Straight sides go in first, so that a crossing is blamed on a curve.
    sort_by_key(&mut rim, |&(curved, ..)| u32::from(curved));
    for &(_, (side, _), from, to) in &rim {
        if from == to || !plane.can_add_constraint(from, to) {
            return Err(Some(side.face()));
        }
        plane.add_constraint(from, to);
    }
    let mut edges = Vec::with_capacity(rim.len());
    for &(_, (side, _), from, to) in &rim {
        let edge = plane.get_edge_from_neighbors(from, to);
        edges.push(edge.ok_or(Some(side.face()))?);
    }

    // The area lies to the left of its rim, and must be all that is reached from there.
    let seeds: Option<Vec<_>> = edges.iter().map(|edge| edge.face().as_inner()).collect();
    let inside = flood(seeds.ok_or(None)?, &mut vec![false; plane.num_all_faces()]);
    let mut uses: HashMap<_, _> = edges.iter().map(|edge| (edge.fix(), (0, 0))).collect();
    let mut triangles = Vec::new();
    for own in inside.iter().map(|triangle| triangle.adjacent_edges()) {
        for (side, edge) in own.iter().enumerate() {
            if let Some(used) = uses.get_mut(&edge.fix()) {
                *used = (triangles.len(), side);
            } else if edge.is_constraint_edge() || edge.rev().is_outer_edge() {
                return Err(None);
            }
        }
        let corners = own.map(|edge| places[edge.from().index()]);
        triangles.push((beneath(fit, faces, corners), corners));
    }
    let rim = (rim.iter().zip(edges)).map(|(&(_, place, ..), edge)| (place, uses[&edge.fix()]));
    Ok(Area {
        faces: faces.to_vec(),
        rim: rim.collect(),
        triangles,
    })
}

/// The face of an area that lies under the middle of a new triangle, or else next to it.
fn beneath(fit: &Fit, faces: &[u32], corners: [Place; 3]) -> u32 {
    let surface = &fit.surface;
    let thirds = corners.map(|(side, step)| fit.on_side(side, step) / 3.0);
    let middle = Vec3A::from(thirds.iter().sum::<Vec3>());
    let around = Bounds::holding(middle.as_dvec3(), DVec3::splat(surface.tolerance));
    let place = |corner: Vec3A| (corner - middle) * surface.to_unit;
    let under = faces_near(surface, around).filter(|&face| {
        faces.binary_search(&face).is_ok()
            && locate(surface.corners(face).map(place), Vec3A::ZERO).min_element() >= 0.0
    });
    under.last().unwrap_or(corners[0].0.face())
}
