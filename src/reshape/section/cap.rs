//! Closes the solids of a mesh where a plane has cut them.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Vec3};
use spade::{Point2, Triangulation};

use super::loops::{Segment, loops};
use super::region::Region;
use super::split::{Face, Side, Split};
use crate::base::geom::tolerance::WIDEST_CRACK;
use crate::base::geom::triangle::sides;
use crate::base::geom::{Extent, Extents};
use crate::base::order::sort_by_value;
use crate::reshape::delaunay::Delaunay;

/// The vertices in a plane, seen along the axis that is nearest its normal. That keeps their numbers
/// as they are, so those that the mesh has in line stay in line.
#[derive(Default)]
struct Chart {
    axes: [usize; 2],
    numbers: HashMap<[u32; 2], u32>,
    points: Vec<DVec2>,
    vertices: Vec<u32>,
}

impl Chart {
    fn new(normal: DVec3) -> Self {
        let along = normal.abs().max_position();
        let mut axes = [(along + 1) % 3, (along + 2) % 3];
        if normal[along] < 0.0 {
            axes.reverse();
        }
        Self {
            axes,
            ..Self::default()
        }
    }

    fn place(&self, position: Vec3) -> DVec2 {
        let place = self.axes.map(|axis| f64::from(position[axis]));
        let Point2 { x, y } = spade::mitigate_underflow(place.into());
        DVec2::new(x, y) + 0.0
    }

    fn point(&mut self, split: &Split, vertex: u32) -> u32 {
        let place = self.place(split.positions[vertex as usize]);
        *self.numbers.entry(key(place.into())).or_insert_with(|| {
            self.points.push(place);
            self.vertices.push(vertex);
            self.points.len() as u32 - 1
        })
    }
}

fn key(place: [f64; 2]) -> [u32; 2] {
    place.map(|it| (it as f32).to_bits())
}

/// Caps what the earlier planes have parted off, in the plane of this number and normal.
/// `touching` has the faces with an edge in the plane, and their sides.
///
/// A cap lies where there is material on both sides. Where a face of the mesh lies in the plane,
/// there is material on one, and the face stays or goes with that.
pub(super) fn cap(split: &mut Split, plane: usize, normal: DVec3, touching: &[(usize, Side)]) {
    let (bit, mut chart) = (1 << plane, Chart::new(normal));
    let (mut found, mut flush) = ([Vec::new(), Vec::new()], Vec::new());
    let mut faces_at = HashMap::new();
    let parted = |&&(face, _): &&(usize, Side)| split.faces[face].gone & (bit - 1) == bit - 1;
    for &(index, side) in touching.iter().filter(parted) {
        let face = split.faces[index];
        if side == Side::Flush {
            flush.push(index);
            continue;
        }
        let in_plane = |vertex: u32| split.planes[vertex as usize] & bit != 0;
        let mut sides = sides(face.corners).into_iter();
        if let Some([a, b]) = sides.find(|ends| ends.iter().copied().all(in_plane)) {
            // Turned round on one side, so that both have the same loops where the plane cuts faces.
            let is_turned = (side == Side::Gone) != (face.solids < 0);
            let ends = if is_turned { [b, a] } else { [a, b] };
            let segment = ends.map(|vertex| chart.point(split, vertex));
            faces_at.entry(segment[0]).or_insert(index);
            let copies =
                (0..face.solids.abs()).map(|copy| (segment, (split.identity(index), copy)));
            found[usize::from(side == Side::Gone)].extend(copies);
        }
    }
    let gap = WIDEST_CRACK * split.bounds.diagonal();
    let [kept, gone] = found.map(|found| loops(&chart.points, found, gap));
    split.is_open |= kept.is_open && gone.is_open;
    let alike = kept.closed == gone.closed;
    let is_closed = !kept.closed.is_empty() && !gone.closed.is_empty();
    let mut segments = kept.closed.concat();
    if !alike {
        segments.extend(gone.closed.iter().flatten());
    }
    let [kept, gone] = [kept, gone].map(|loops| {
        let is_directed = |ring: usize| {
            let face = faces_at.get(&loops.closed[ring][0][0]);
            ring < loops.wound && face.is_some_and(|&face| split.is_wound_alike(face))
        };
        Region::new(&chart.points, &loops.closed, is_directed)
    });
    for index in flush {
        let corners = split.faces[index].corners;
        let places = corners.map(|vertex| chart.place(split.positions[vertex as usize]));
        if gone.solids_at(places.iter().sum::<DVec2>() / 3.0) != 0 {
            split.faces[index].gone |= bit;
        }
    }
    if !is_closed {
        return;
    }

    let (mut triangles, crossed) = triangulate(&chart, &segments);
    if crossed {
        segments = uncrossed(split, &mut chart, &segments);
        triangles = triangulate(&chart, &segments).0;
    }
    for triangle in triangles {
        let places = triangle.map(|point| chart.points[point as usize]);
        let middle = places.iter().sum::<DVec2>() / 3.0;
        let mut solids = kept.solids_at(middle);
        if !alike {
            solids = std::cmp::min_by_key(gone.solids_at(middle), solids, |it| it.abs());
        }
        if solids != 0 {
            let corners = triangle.map(|point| chart.vertices[point as usize]);
            split.faces.push(Face::cap(corners, plane, solids));
        }
    }
}

/// Anticlockwise triangles that have the segments as edges, and whether some were left out because
/// they cross others.
fn triangulate(chart: &Chart, segments: &[Segment]) -> (Vec<[u32; 3]>, bool) {
    let mut used = segments.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let corners = used.iter().map(|&it| chart.points[it as usize].to_array());
    let Ok(mut mesh) = Delaunay::bulk_load(corners.map(Point2::from).collect()) else {
        return (Vec::new(), false);
    };
    // It has put the vertices in an order of its own.
    let (mut handles, mut numbers) = (vec![None; chart.points.len()], Vec::new());
    for vertex in mesh.vertices() {
        let number = chart.numbers[&key(vertex.position().into())];
        handles[number as usize] = Some(vertex.fix());
        numbers.push(number);
    }
    let mut crossed = false;
    for &[a, b] in segments {
        if let Some((a, b)) = handles[a as usize].zip(handles[b as usize]) {
            crossed |= a != b && mesh.try_add_constraint(a, b).is_empty();
        }
    }
    let faces = mesh.inner_faces();
    let triangles = faces.map(|face| face.vertices().map(|vertex| numbers[vertex.index()]));
    (triangles.collect(), crossed)
}

/// The segments, parted wherever two cross.
fn uncrossed(split: &mut Split, chart: &mut Chart, segments: &[Segment]) -> Vec<Segment> {
    let ends = |chart: &Chart, index: usize| segments[index].map(|it| chart.points[it as usize]);
    // The tree splits along three axes, so the third repeats the first and is not wasted.
    let extent = |index: usize| Extent::around(ends(chart, index).map(|it| it.extend(it.x)));
    let extents = Vec::from_iter((0..segments.len()).map(extent));
    let tree = Extents::new(extents.iter().copied().enumerate());
    let near = |one: usize| tree.meeting(extents[one]).map(move |other| (one, other));
    let mut stops: Vec<Vec<(f64, u32)>> = (segments.iter())
        .map(|&[a, b]| vec![(0.0, a), (1.0, b)])
        .collect();
    for (one, other) in (0..segments.len()).flat_map(near) {
        let ([a, b], [c, d]) = (ends(chart, one), ends(chart, other));
        let [s, t] = [d - c, b - a].map(|it| (c - a).perp_dot(it) / (b - a).perp_dot(d - c));
        if one < other && [s, t].iter().all(|&share| 0.0 < share && share < 1.0) {
            let vertex = split.between(segments[one].map(|it| chart.vertices[it as usize]), s);
            let point = chart.point(split, vertex);
            stops[one].push((s, point));
            stops[other].push((t, point));
        }
    }
    let mut parted = Vec::new();
    for mut stops in stops {
        sort_by_value(&mut stops, |it| it.0);
        parted.extend(stops.windows(2).map(|pair| [pair[0].1, pair[1].1]));
    }
    parted
}
