//! Triangulates a flat area anew, where its rounded rim has swept over the triangles inside.
//!
//! A hole in a plate grows as it rounds, and the slivers that fan out from it turn over.

use std::collections::{HashMap, HashSet};

use glam::{Vec3, Vec3A};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::fit::Fit;
use super::flats::{coplanar, sides};
use super::normals::{Kind, turned};
use super::patch::Patch;
use crate::base::geom::Bounds;
use crate::base::geom::lanes::WIDTH;
use crate::scene::surface::Edge;

/// The point after so many segments of a side.
pub(super) type Place = (Edge, u32);

pub(super) struct Area {
    /// In ascending order.
    pub faces: Vec<u32>,
    /// Each with the face that it lies on most.
    pub triangles: Vec<(u32, [Place; 3])>,
    /// Each segment of the rim, by its start, with its triangle and which side of that it is.
    pub rim: Vec<(Place, usize, usize)>,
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
            let inner = sides(face).filter(|&side| carries_on(fit, side, seed));
            let beyond = inner.map(|side| fit.surface.next(side).face());
            faces.extend(beyond.filter(|&other| seen.insert(other)));
            next += 1;
        }
        faces.sort_unstable();
        match triangulate(fit, &faces, seed) {
            Ok(area) => areas.push(area),
            Err(Some(face)) if fit.is_split(face) => culprits.push(face),
            Err(_) => culprits.extend(
                faces
                    .iter()
                    .filter(|face| folded.binary_search(face).is_ok()),
            ),
        }
    }
    if culprits.is_empty() {
        Ok(areas)
    } else {
        Err(culprits)
    }
}

/// Whether the plane of `seed` goes on across a side, with no seam in any attribute.
fn carries_on(fit: &Fit, side: Edge, seed: u32) -> bool {
    let (geometry, other) = (&fit.mesh.geometry, fit.surface.next(side));
    let source = |edge: Edge| fit.surface.faces()[edge.face() as usize].source;
    let vertex = |edge: Edge| geometry.triangles[source(edge) as usize][edge.side()];
    let shares_none = geometry.positions.len() == 3 * geometry.triangles.len();
    let shared =
        vertex(side) == vertex(turned(other, 1)) && vertex(turned(side, 1)) == vertex(other);
    fit.normals.is_smooth(side)
        && fit.normals.kind(other) == Kind::Flat
        && coplanar(fit.normals.facets[seed as usize], fit.normals.facet(other))
        && (shared
            || shares_none && geometry.material(source(side)) == geometry.material(source(other)))
}

/// Fails with the face whose rim is to blame, if that is known.
fn triangulate(fit: &Fit, faces: &[u32], seed: u32) -> Result<Area, Option<u32>> {
    let (right, up) = fit.normals.facets[seed as usize]
        .as_dvec3()
        .normalize()
        .any_orthonormal_pair();
    let mut plane = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut places: Vec<Place> = Vec::new();
    let mut insert = |place: Place| {
        let point = fit.on_side(place.0, place.1).as_dvec3();
        let point = spade::mitigate_underflow(Point2::new(point.dot(right), point.dot(up)));
        let vertex = plane.insert(point).map_err(|_| None)?;
        places.extend((vertex.index() == places.len()).then_some(place));
        Ok::<_, Option<u32>>(vertex)
    };
    let mut rim = Vec::new();
    for side in faces.iter().copied().flat_map(sides) {
        let (mut from, segments) = (insert((side, 0))?, fit.segments(side.face())[side.side()]);
        let inner = carries_on(fit, side, seed)
            && faces.binary_search(&fit.surface.next(side).face()).is_ok();
        for step in (0..segments).filter(|_| !inner) {
            let to = insert(if step + 1 < segments {
                (side, step + 1)
            } else {
                (turned(side, 1), 0)
            })?;
            rim.push((segments > 1, (side, step), from, to));
            from = to;
        }
    }
    // Straight sides go in first, so that a crossing is blamed on a curve.
    rim.sort_by_key(|&(curved, ..)| curved);
    for &(_, (side, _), from, to) in &rim {
        if from == to || !plane.can_add_constraint(from, to) {
            return Err(Some(side.face()));
        }
        plane.add_constraint(from, to);
    }
    let mut edges = Vec::with_capacity(rim.len());
    for &(_, (side, _), from, to) in &rim {
        edges.push(
            plane
                .get_edge_from_neighbors(from, to)
                .ok_or(Some(side.face()))?,
        );
    }

    // The area lies to the left of its rim, and must be all that is reached from there.
    let bounding: HashSet<_> = edges.iter().map(|edge| edge.fix()).collect();
    let (mut todo, mut numbers, mut triangles) = (edges.clone(), HashMap::new(), Vec::new());
    while let Some(edge) = todo.pop() {
        let triangle = edge.face().as_inner().ok_or(None)?;
        if *numbers.entry(triangle.fix()).or_insert(triangles.len()) < triangles.len() {
            continue;
        }
        for edge in triangle
            .adjacent_edges()
            .into_iter()
            .filter(|e| !bounding.contains(&e.fix()))
        {
            if edge.is_constraint_edge() {
                return Err(None);
            }
            todo.push(edge.rev());
        }
        let corners = triangle
            .adjacent_edges()
            .map(|edge| places[edge.from().index()]);
        triangles.push((beneath(fit, faces, corners), corners));
    }
    let pieces = rim
        .iter()
        .zip(&edges)
        .filter_map(|(&(_, place, ..), edge)| {
            let triangle = edge.face().as_inner()?;
            let side = triangle
                .adjacent_edges()
                .iter()
                .position(|own| own == edge)?;
            Some((place, *numbers.get(&triangle.fix())?, side))
        });
    Ok(Area {
        faces: faces.to_vec(),
        rim: pieces.collect(),
        triangles,
    })
}

/// The face of an area that lies under the middle of a new triangle, or else next to it.
fn beneath(fit: &Fit, faces: &[u32], corners: [Place; 3]) -> u32 {
    let surface = &fit.surface;
    let sum: Vec3 = corners
        .iter()
        .map(|&(side, step)| fit.on_side(side, step) / 3.0)
        .sum();
    let (middle, mut found) = (Vec3A::from(sum), corners[0].0.face());
    let around = Bounds::holding(middle.as_dvec3(), glam::DVec3::splat(surface.tolerance));
    surface.tree.overlapping(&around, |leaf| {
        for face in (leaf * WIDTH..(leaf + 1) * WIDTH).map(|face| face as u32) {
            let patch = || Patch {
                corners: surface
                    .corners(face)
                    .map(|corner| (corner - middle) * surface.to_unit),
                handles: Default::default(),
            };
            if faces.binary_search(&face).is_ok()
                && patch().locate(Vec3A::ZERO).min_element() >= 0.0
            {
                found = face;
            }
        }
    });
    found
}
