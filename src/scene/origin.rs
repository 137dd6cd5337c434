//! Where the triangles of a refined mesh came from.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::Geometry;
use crate::base::order::sort_by_value;

/// A barycentric coordinate below this is on the side of its triangle.
const ON_SIDE: f32 = 1e-6;
/// A gap of this share of a segment, between two of its legs, is not rounding: a section took it out.
const CUT_AWAY: f32 = 1e-3;

/// Ties a refined mesh to its source, so that what is found on the source can be drawn on it.
/// Triangles are numbered as in their [`Geometry`], and points of one are barycentric.
pub(crate) struct Origin {
    /// The refined mesh has the source's vertices, and then one for each of these points, of the
    /// source of the triangles that use it.
    pub blends: Vec<Vec3>,
    /// For each refined triangle, its source. They ascend.
    pub sources: Vec<u32>,
    /// The source triangles of flat areas that were triangulated anew.
    pub recut: BTreeMap<u32, Recut>,
    /// Empty, or for each of the source's vertices: where it was rounded, the sine by which the
    /// triangles round it stray from their normals.
    pub strays: Vec<Option<f32>>,
}

/// What is left of a triangle whose flat area was triangulated anew.
pub(crate) struct Recut {
    /// A refined triangle in its plane.
    pub stand_in: u32,
    /// The pieces of those of its sides that bound the area.
    pub rim: Vec<Rim>,
}

/// A side of a refined triangle, and where its ends lie on the source triangle.
#[derive(Clone, Copy)]
pub(crate) struct Rim {
    pub triangle: u32,
    pub side: usize,
    pub at: [Vec3; 2],
}

/// A straight piece of a line, on one refined triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Leg {
    pub triangle: u32,
    pub ends: [DVec3; 2],
    /// The side of the triangle that it runs along, if any.
    pub side: Option<usize>,
}

/// A leg, and the stretch of the source segment that it stands for.
type Stretch = ([f32; 2], Leg);

impl Origin {
    /// The source of a triangle that has none, such as the cap of a section.
    pub const NEW: u32 = u32::MAX;

    pub fn source(&self, triangle: u32) -> u32 {
        self.sources[triangle as usize]
    }

    /// What a segment on a triangle of `coarse` has become on `refined`, from its start to its end.
    pub fn follow(
        &self,
        coarse: &Geometry,
        refined: &Geometry,
        source: u32,
        ends: [Vec3; 2],
    ) -> Vec<Leg> {
        let along = (0..3).find(|&k| ends.iter().all(|end| end[k].abs() <= ON_SIDE));
        let pieces = self.sources.partition_point(|&s| s < source) as u32
            ..self.sources.partition_point(|&s| s <= source) as u32;
        let recut = self.recut.get(&source);
        let mut found: Vec<Stretch> = match (along, recut) {
            (None, None) => pieces
                .filter_map(|piece| {
                    across(refined, piece, self.corners(coarse, refined, piece), ends)
                })
                .collect(),
            (Some(k), None) => pieces
                .flat_map(|triangle| {
                    let at = self.corners(coarse, refined, triangle);
                    (0..3).map(move |side| Rim {
                        triangle,
                        side,
                        at: [at[side], at[(side + 1) % 3]],
                    })
                })
                .filter_map(|rim| beside(refined, rim, k, ends))
                .collect(),
            (Some(k), Some(recut)) => (recut.rim.iter())
                .filter_map(|&rim| beside(refined, rim, k, ends))
                .collect(),
            (None, Some(_)) => Vec::new(),
        };
        if let Some(recut) = recut.filter(|_| found.is_empty()) {
            return vec![Leg {
                triangle: recut.stand_in,
                ends: ends.map(|at| point(coarse, source, at)),
                side: None,
            }];
        }
        sort_by_value(&mut found, |([start, _], _)| *start);
        // Along a side between two pieces, both hold the segment.
        let mut reached = f32::NEG_INFINITY;
        let mut legs: Vec<Leg> = Vec::with_capacity(found.len());
        for ([start, end], mut leg) in found {
            if end > reached + ON_SIDE {
                let last = legs.last().filter(|_| start < reached + CUT_AWAY);
                leg.ends[0] = last.map_or(leg.ends[0], |last| last.ends[1]);
                legs.push(leg);
                reached = end;
            }
        }
        legs
    }

    /// Where a refined triangle's corners lie on its source.
    pub fn corners(&self, source: &Geometry, refined: &Geometry, triangle: u32) -> [Vec3; 3] {
        let own = source.triangles[self.source(triangle) as usize];
        refined.triangles[triangle as usize].map(|vertex| {
            match (vertex as usize).checked_sub(source.positions.len()) {
                Some(added) => self.blends[added],
                None => Vec3::from(own.map(|corner| f32::from(corner == vertex))),
            }
        })
    }
}

fn point(geometry: &Geometry, triangle: u32, at: Vec3) -> DVec3 {
    let corners = geometry.triangles[triangle as usize];
    let at = at.as_dvec3() / at.as_dvec3().element_sum();
    (0..3)
        .map(|k| geometry.positions[corners[k] as usize].as_dvec3() * at[k])
        .sum()
}

/// The part of a segment that crosses a refined triangle with these `corners`.
fn across(
    refined: &Geometry,
    triangle: u32,
    corners: [Vec3; 3],
    ends: [Vec3; 2],
) -> Option<Stretch> {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    let within = glam::DMat3::from_cols(a, b, c).inverse();
    let [from, to] = ends.map(|end| within * end.as_dvec3());
    let (mut start, mut end) = (0.0_f64, 1.0_f64);
    for k in 0..3 {
        let crossing = from[k] / (from[k] - to[k]);
        match [from[k], to[k]].map(|weight| weight < -f64::from(ON_SIDE)) {
            [true, true] => return None,
            [true, false] => start = start.max(crossing),
            [false, true] => end = end.min(crossing),
            [false, false] => {}
        }
    }
    let leg = Leg {
        triangle,
        ends: [start, end].map(|t| point(refined, triangle, from.lerp(to, t).as_vec3())),
        side: None,
    };
    (end > start).then_some(([start as f32, end as f32], leg))
}

/// The part of a segment that runs along `rim`, if that too lies opposite corner `k`.
fn beside(refined: &Geometry, rim: Rim, k: usize, [from, to]: [Vec3; 2]) -> Option<Stretch> {
    let next = (k + 1) % 3;
    let [a, b] = rim
        .at
        .map(|at| (at[next] - from[next]) / (to[next] - from[next]));
    let stretch = [a.min(b).max(0.0), a.max(b).min(1.0)];
    if !(rim.at.iter().all(|at| at[k] == 0.0) && a.is_finite() && stretch[1] > stretch[0]) {
        return None;
    }
    let on_rim = |t: f32| {
        let at = Vec3::AXES[rim.side].lerp(Vec3::AXES[(rim.side + 1) % 3], (t - a) / (b - a));
        point(refined, rim.triangle, at)
    };
    let leg = Leg {
        triangle: rim.triangle,
        ends: stretch.map(on_rim),
        side: Some(rim.side),
    };
    Some((stretch, leg))
}
