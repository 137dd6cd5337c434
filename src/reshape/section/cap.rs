//! Closes the solids of a mesh where a plane has cut them.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Vec3};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::loops::{Segment, loops};
use super::region::Region;
use super::split::{Face, Side, Split};
use crate::base::geom::tolerance::WIDEST_CRACK;

/// The vertices in a plane, seen along the axis that is nearest its normal. That keeps their numbers
/// as they are, so those that the mesh has in line stay in line.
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
        let (numbers, points, vertices) = Default::default();
        Self {
            axes,
            numbers,
            points,
            vertices,
        }
    }

    fn place(&self, position: Vec3) -> DVec2 {
        let [x, y] = self
            .axes
            .map(|axis| spade::mitigate_underflow(Point2::new(position[axis].into(), 0.0)).x);
        DVec2::new(x, y) + 0.0
    }

    fn point(&mut self, split: &Split, vertex: u32) -> u32 {
        let place = self.place(split.positions[vertex as usize]);
        let key = place.as_vec2().to_array().map(f32::to_bits);
        *self.numbers.entry(key).or_insert_with(|| {
            self.points.push(place);
            self.vertices.push(vertex);
            self.points.len() as u32 - 1
        })
    }
}

struct Corner(DVec2, u32);

impl HasPosition for Corner {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.0.x, self.0.y)
    }
}

/// Caps what the earlier planes have parted off, in the plane of this number and normal, and says
/// whether a line stays open. `touching` has the faces with an edge in the plane, and their sides.
///
/// A cap lies where there is material on both sides. Where a face of the mesh lies in the plane,
/// there is material on one, and the face stays or goes with that.
pub(super) fn cap(
    split: &mut Split,
    plane: usize,
    normal: DVec3,
    touching: &[(usize, Side)],
) -> bool {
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
        let mut sides = (0..3).map(|k| [face.corners[k], face.corners[(k + 1) % 3]]);
        if let Some([a, b]) = sides.find(|ends| ends.iter().copied().all(in_plane)) {
            // Turned round on one side, so that both have the same loops where the plane cuts faces.
            let ends = if (side == Side::Gone) != (face.solids < 0) {
                [b, a]
            } else {
                [a, b]
            };
            let segment = ends.map(|vertex| chart.point(split, vertex));
            faces_at.entry(segment[0]).or_insert(index);
            let copies =
                (0..face.solids.abs()).map(|copy| (segment, (split.identity(index), copy)));
            found[usize::from(side == Side::Gone)].extend(copies);
        }
    }
    let gap = WIDEST_CRACK * split.bounds.diagonal();
    let [kept, gone] = found.map(|found| loops(&chart.points, found, gap));
    let is_open = kept.is_open && gone.is_open;
    let alike = kept.closed == gone.closed;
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
    if kept.segments.is_empty() || gone.segments.is_empty() {
        return is_open;
    }

    let mut segments = [&kept.segments[..], if alike { &[] } else { &gone.segments }].concat();
    let (mut triangles, crossed) = triangulate(&chart.points, &segments);
    if crossed {
        segments = uncrossed(split, &mut chart, &segments);
        triangles = triangulate(&chart.points, &segments).0;
    }
    for triangle in triangles {
        let middle = triangle
            .map(|it| chart.points[it as usize])
            .iter()
            .sum::<DVec2>()
            / 3.0;
        let mut solids = kept.solids_at(middle);
        if !alike {
            solids = std::cmp::min_by_key(gone.solids_at(middle), solids, |it| it.abs());
        }
        if solids != 0 {
            let corners = triangle.map(|point| chart.vertices[point as usize]);
            split.faces.push(Face::cap(corners, plane, solids));
        }
    }
    is_open
}

/// Anticlockwise triangles that have the segments as edges, and whether some were left out because
/// they cross others.
fn triangulate(points: &[DVec2], segments: &[Segment]) -> (Vec<[u32; 3]>, bool) {
    let mut used = segments.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let corners = used.into_iter().map(|it| Corner(points[it as usize], it));
    let Ok(mut mesh) = ConstrainedDelaunayTriangulation::<Corner>::bulk_load(corners.collect())
    else {
        return (Vec::new(), false);
    };
    let mut handles = vec![None; points.len()];
    (mesh.vertices()).for_each(|vertex| handles[vertex.data().1 as usize] = Some(vertex.fix()));
    let mut crossed = false;
    for &[a, b] in segments {
        if let Some((a, b)) = handles[a as usize].zip(handles[b as usize]) {
            crossed |= a != b && mesh.try_add_constraint(a, b).is_empty();
        }
    }
    let faces = mesh.inner_faces();
    let triangles = faces.map(|face| face.vertices().map(|vertex| vertex.data().1));
    (triangles.collect(), crossed)
}

/// The segments, parted wherever two cross.
fn uncrossed(split: &mut Split, chart: &mut Chart, segments: &[Segment]) -> Vec<Segment> {
    let ends = |chart: &Chart, index: usize| segments[index].map(|it| chart.points[it as usize]);
    let line = |index: usize| {
        let [a, b] = ends(chart, index);
        GeomWithData::new(Line::new(a.to_array(), b.to_array()), index)
    };
    let tree = RTree::bulk_load((0..segments.len()).map(line).collect());
    let mut stops: Vec<Vec<(f64, u32)>> = (segments.iter())
        .map(|&[a, b]| vec![(0.0, a), (1.0, b)])
        .collect();
    for (one, other) in tree.intersection_candidates_with_other_tree(&tree) {
        let (one, other) = (one.data, other.data);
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
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        parted.extend(stops.windows(2).map(|pair| [pair[0].1, pair[1].1]));
    }
    parted
}
