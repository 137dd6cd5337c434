//! Whether one unit is in the way of another.
//!
//! A unit can slide off just if, on every line along its way, it starts where the other has ended.
//! That needs no winding and no closed surface, and is tried on a grid of such lines.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

use super::unit::{Extent, Unit};
use crate::base::geom::Bounds;
use crate::base::geom::lanes::WIDTH;
use crate::scene::{Object, Scene};

/// Lines along each side of the grid.
const LINES: usize = 24;
/// The share of the smaller unit's outline that may be blocked by facets alone, as where those of a
/// pin and its bore are out of step.
const FACETS: f64 = 0.02;
/// The share of the smaller unit's size by which two may overlap along a line and still just touch.
const TOUCHING: f64 = 0.002;

/// A unit is free once it has gone its own length, or this share of its size if that is more. What
/// lies farther off, such as a foot below a nut, it can go round.
const STROKE: f64 = 0.5;

/// For each line, where a unit starts and ends on it.
type Heights = Vec<[f64; 2]>;

/// The share of the smaller one's outline over which `other` blocks `unit` along an axis, and
/// against it.
pub(super) fn blocking(scene: &Scene, unit: &Unit, other: &Unit, axis: DVec3) -> [f64; 2] {
    let across = axis
        .cross(DVec3::AXES[axis.abs().min_position()])
        .normalize();
    let frame = DAffine3::from_mat3(DMat3::from_cols(across, axis.cross(across), axis).transpose());
    let members = |unit: &Unit| {
        unit.members
            .iter()
            .map(|&it| &scene.objects[it])
            .collect::<Vec<_>>()
    };
    let both = [members(unit), members(other)];
    let [a, b] = both.each_ref().map(|objects| {
        objects
            .iter()
            .map(|it| extent(it, &frame))
            .fold(Extent::EMPTY, Extent::union)
    });
    let (least, most) = (a.least.max(b.least).xy(), a.most.min(b.most).xy());
    let outline = |it: Extent| (it.most - it.least).xy().element_product();
    let window = (most - least).max(DVec2::ZERO).element_product() / outline(a).min(outline(b));
    if window.is_nan() || window <= FACETS {
        return [0.0; 2];
    }
    let stroke = (a.most.z - a.least.z).max(STROKE * a.diagonal());
    let swept = Extent {
        least: least.extend(a.least.z - stroke),
        most: most.extend(a.most.z + stroke),
    };
    let [own, others] = both.map(|objects| {
        let mut heights = vec![[f64::INFINITY, f64::NEG_INFINITY]; LINES * LINES];
        objects
            .iter()
            .for_each(|it| sound(it, &frame, swept, &mut heights));
        heights
    });
    let slack = TOUCHING * a.diagonal().min(b.diagonal());
    [(&own, &others), (&others, &own)].map(|(behind, ahead)| {
        let blocked = behind
            .iter()
            .zip(ahead)
            .filter(|(a, b)| a[0] < b[1] - slack);
        let share = blocked.count() as f64 * window / (LINES * LINES) as f64;
        if share > FACETS { share } else { 0.0 }
    })
}

fn extent(object: &Object, frame: &DAffine3) -> Extent {
    let (centre, half) = object.mesh.bounds().placed(&(*frame * object.to_world));
    Extent {
        least: centre - half,
        most: centre + half,
    }
}

/// Takes in the faces of an object that the lines meet within a box.
fn sound(object: &Object, frame: &DAffine3, Extent { least, most }: Extent, heights: &mut Heights) {
    let (own, to_frame) = (extent(object, frame), *frame * object.to_world);
    let prism = Extent {
        least: own.least.max(least),
        most: own.most.min(most),
    };
    let to_local = to_frame.inverse();
    if prism.least.cmpgt(prism.most).any() || !to_local.is_finite() {
        return;
    }
    let half = to_local.matrix3.abs() * (prism.most - prism.centre());
    let bounds = Bounds::holding(to_local.transform_point3(prism.centre()), half);
    // The lines go through whole numbers.
    let scale = (LINES as f64 / (most - least)).with_z(1.0);
    let place = |point: DVec3| {
        (to_frame.transform_point3(point) - least.with_z(0.0)) * scale - DVec3::new(0.5, 0.5, 0.0)
    };
    let surface = object.mesh.surface();
    surface.tree.overlapping(&bounds, |leaf| {
        let faces = (leaf * WIDTH..(leaf + 1) * WIDTH).filter(|&it| surface.faces()[it].is_used());
        for face in faces {
            scan(
                surface.corners(face as u32).map(|it| place(it.as_dvec3())),
                least.z..most.z,
                heights,
            );
        }
    });
}

fn scan([a, b, c]: [DVec3; 3], within: Range<f64>, heights: &mut Heights) {
    let area = (b - a).xy().perp_dot((c - a).xy());
    let (from, to) = (a.min(b).min(c).ceil(), a.max(b).max(c).floor() + 1.0);
    let lines = |from: f64, to: f64| from as usize..(to as usize).min(LINES);
    for y in lines(from.y, to.y) {
        for x in lines(from.x, to.x) {
            let [p, q, r] = [a, b, c].map(|it| it.xy() - DVec2::new(x as f64, y as f64));
            let weights = DVec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) / area;
            let height = weights.dot(DVec3::new(a.z, b.z, c.z));
            if weights.min_element() >= 0.0 && within.contains(&height) {
                let [start, end] = &mut heights[y * LINES + x];
                (*start, *end) = (start.min(height), end.max(height));
            }
        }
    }
}
