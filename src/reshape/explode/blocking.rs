//! Whether one unit is in the way of another.
//!
//! A unit can slide off just if, on every line along its way, it starts where the other has ended.
//! That needs no winding and no closed surface, and is tried on a grid of such lines.

use std::ops::Range;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

use super::unit::{Unit, exit};
use crate::base::geom::{Bounds, Extent};
use crate::reshape::meshes::faces_near;
use crate::scene::{Mesh, Object, Scene};

/// Lines along each side of the grid.
const LINES: usize = 24;
/// The share of the smaller unit's outline that may be blocked by facets alone, as where those of a
/// pin and its bore are out of step.
pub(super) const FACETS: f64 = 0.02;
/// The share of the smaller unit's size by which two may overlap along a line and still just touch.
const TOUCHING: f64 = 0.002;
/// The same for one that is only sunk into the other, as a spring into its seat, and backs out of it.
const SUNK: f64 = 0.05;

/// For each line, where a unit starts and ends on it.
type Heights = Vec<[f64; 2]>;

/// How much `other` blocks `unit` along each of some axes, and against it.
pub(super) fn shares(scene: &Scene, unit: &Unit, other: &Unit, axes: &[DVec3]) -> Vec<f64> {
    let within = |by, axis, stroke| blocking(scene, (unit, by), other, axis, stroke);
    let near = |&axis: &DVec3| within(DVec3::ZERO, axis, unit.stroke(axis));
    let mut shares = Vec::from_iter(axes.iter().flat_map(near));
    // On a stem or in a bore it cannot go round what lies farther on.
    let free = Vec::from_iter((0..shares.len()).filter(|&way| shares[way] == 0.0));
    for &way in free.iter().filter(|_| free.len() <= 2) {
        let (along, stroke) = (unit.way(way), unit.stroke(unit.way(way)));
        let length = exit(unit.assembled, along, other.assembled).unwrap_or(0.0);
        let is_confined = || {
            let sides = <[DVec3; 2]>::from(along.any_orthonormal_pair()).into_iter();
            let mut each = sides.flat_map(|it| within(along * stroke, it, unit.stroke(it)));
            each.all(|it| it > 0.0)
        };
        if length > stroke && is_confined() {
            shares[way] = within(DVec3::ZERO, along, length)[0];
        }
    }
    shares
}

/// How much two units block each other in the way that they do so least. Unless one is free, that
/// is along the spindle of a `unit` that has one.
pub(super) fn locking(scene: &Scene, unit: &Unit, other: &Unit) -> f64 {
    let further = other.axes.iter().filter(|it| !unit.axes.contains(it));
    let mut least = f64::INFINITY;
    for (index, &axis) in unit.axes.iter().chain(further).enumerate() {
        let stroke = unit.stroke(axis).max(other.stroke(axis));
        let [along, against] = blocking(scene, (unit, DVec3::ZERO), other, axis, stroke);
        match along.min(against) {
            0.0 => return 0.0,
            share if index == 0 || !unit.is_turned => least = least.min(share),
            _ => {}
        }
    }
    least
}

/// The share of the smaller one's outline over which `other` blocks a unit, once that has moved `by`
/// so much, within a `stroke` along an axis and against it.
pub(super) fn blocking(
    scene: &Scene,
    (unit, by): (&Unit, DVec3),
    other: &Unit,
    axis: DVec3,
    stroke: f64,
) -> [f64; 2] {
    let across = axis.cross(DVec3::AXES[axis.abs().min_position()]);
    let across = across.normalize();
    let frame = DAffine3::from_mat3(DMat3::from_cols(across, axis.cross(across), axis).transpose());
    let both = [
        (unit, by, other.assembled),
        (other, DVec3::ZERO, unit.assembled.moved(by)),
    ];
    let both = both.map(|(own, by, opposite)| {
        let place = |&member: &usize| {
            let Object { mesh, to_world, .. } = &scene.objects[member];
            (&**mesh, frame * DAffine3::from_translation(by) * *to_world)
        };
        let [ahead, behind] = [stroke, -stroke].map(|it| opposite.moved(axis * it - by));
        let parts = own.parts_in(ahead.union(behind)).into_iter();
        Vec::from_iter(parts.flat_map(|it| &it.members).map(place))
    });
    let [a, b] = both.each_ref().map(|members| {
        let each = members
            .iter()
            .map(|it| Extent::placed(it.0.bounds(), &it.1));
        each.fold(Extent::EMPTY, Extent::union)
    });
    let mut swept = a.intersection(b);
    let outline = |it: Extent| it.size().xy().max(DVec2::ZERO).element_product();
    let window = outline(swept) / outline(a).min(outline(b));
    if window.is_nan() || window <= FACETS {
        return [0.0; 2];
    }
    (swept.least.z, swept.most.z) = (a.least.z - stroke, a.most.z + stroke);
    let [own, others] = both.map(|members| {
        let mut heights = vec![[f64::INFINITY, f64::NEG_INFINITY]; LINES * LINES];
        for (mesh, to_frame) in members {
            sound(mesh, to_frame, swept, &mut heights);
        }
        heights
    });
    let size = a.diagonal().min(b.diagonal());
    let slack = |backs_out: bool| size * if backs_out { SUNK } else { TOUCHING };
    [(&own, &others), (&others, &own)].map(|(behind, ahead)| {
        let lines = behind.iter().zip(ahead);
        let blocked = lines.filter(|(a, b)| a[0] < b[1] - slack(a[1] > b[1]));
        let share = blocked.count() as f64 * window / (LINES * LINES) as f64;
        if share > FACETS { share } else { 0.0 }
    })
}

/// Takes in the faces of a mesh that the lines meet within a box.
fn sound(mesh: &Mesh, to_frame: DAffine3, swept: Extent, heights: &mut Heights) {
    let prism = Extent::placed(mesh.bounds(), &to_frame).intersection(swept);
    let (Extent { least, most }, to_local) = (swept, to_frame.inverse());
    if prism.is_empty() || !to_local.is_finite() {
        return;
    }
    let half = to_local.matrix3.abs() * (prism.most - prism.centre());
    let bounds = Bounds::holding(to_local.transform_point3(prism.centre()), half);
    // The lines go through whole numbers.
    let scale = (LINES as f64 / (most - least)).with_z(1.0);
    let place = |point: DVec3| {
        (to_frame.transform_point3(point) - least.with_z(0.0)) * scale - DVec3::new(0.5, 0.5, 0.0)
    };
    let surface = mesh.surface();
    for face in faces_near(surface, bounds) {
        let corners = surface.corners(face).map(|it| place(it.as_dvec3()));
        scan(corners, least.z..most.z, heights);
    }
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
