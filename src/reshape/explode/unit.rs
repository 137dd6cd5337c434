//! A part, or a sub-assembly that moves as one.

use glam::{DMat3, DVec3};

use super::Move;
use crate::base::geom::{Extent, algebra};
use crate::scene::Object;

/// The cosine within which two axes are one (about 1°).
const SAME_AXIS: f64 = 0.9998;
/// Of 1 for a part whose normals are spread evenly round an axis: the least that counts as that.
const SYMMETRIC: f64 = 0.99;
/// Normals that favour no direction by more than this share have no axis, as those of a cube.
const ISOTROPIC: f64 = 0.01;

#[derive(Clone)]
pub(super) struct Unit {
    /// Objects, of which the first stays in place when the others come off it.
    pub members: Vec<usize>,
    pub assembled: Extent,
    /// Once its own members have come apart.
    pub apart: Extent,
    /// Along which it might come free, either way.
    pub axes: Vec<DVec3>,
    /// Whether it is turned about the first of them, as a shaft, a bolt or a washer is.
    pub is_turned: bool,
}

impl Unit {
    pub fn of(index: usize, object: &Object) -> Option<Self> {
        let [x, y, z] = DVec3::AXES.map(|axis| object.range(axis));
        let ranges = [x?, y?, z?];
        let [least, most] = [0, 1].map(|end| DVec3::from(ranges.map(|range| range[end])));
        let (spindle, mut axes) = (spindle(object), Vec::<DVec3>::new());
        let own = [0, 1, 2].map(|k| object.to_world.matrix3.col(k).try_normalize());
        let own = || own.into_iter().flatten();
        for axis in spindle.into_iter().chain(own()).chain(DVec3::AXES) {
            let is_same = |other: &DVec3| other.dot(axis).abs() > SAME_AXIS;
            // A frame's axis is exact, and one that was worked out from facets is not.
            let mut exact = DVec3::AXES.into_iter().chain(own());
            if !axes.iter().any(is_same) {
                axes.push(exact.find(is_same).unwrap_or(axis));
            }
        }
        Some(Self {
            members: vec![index],
            assembled: Extent { least, most },
            apart: Extent { least, most },
            axes,
            is_turned: spindle.is_some(),
        })
    }

    /// Half the surface of its box, which is large for a plate and small for a rod.
    pub fn bulk(&self) -> f64 {
        let DVec3 { x, y, z } = self.assembled.size();
        x * y + y * z + z * x
    }

    /// The units of a level as one, after each has made its move from the `base`.
    pub fn joined(units: Vec<Self>, base: usize, moves: &[Move]) -> Self {
        let mut joined = units[base].clone();
        for (index, (unit, found)) in units.into_iter().zip(moves).enumerate() {
            if index != base {
                joined.members.extend(unit.members);
                joined.assembled = joined.assembled.union(unit.assembled);
                joined.apart = joined.apart.union(unit.apart.moved(found.offset));
            }
        }
        joined
    }
}

/// The axis about which an object's normals are spread evenly, if there is just one. Exporters often
/// bake a part's turn into its vertices, so its node does not tell.
fn spindle(object: &Object) -> Option<DVec3> {
    let geometry = &object.mesh.geometry;
    let trace = |m: DMat3| m.diagonal().element_sum();
    let moment = |sum: DMat3, corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|it| geometry.positions[it as usize].as_dvec3());
        let area = (object.to_world.matrix3 * (b - a)).cross(object.to_world.matrix3 * (c - a));
        sum + algebra::outer(area, area.normalize_or_zero())
    };
    let moments = geometry.triangles.iter().fold(DMat3::ZERO, moment);
    // With two equal eigenvalues, the deviation is a multiple of a aᵀ − I/3, for the axis a.
    let deviation = moments / trace(moments) - DMat3::IDENTITY / 3.0;
    let (square, determinant) = (trace(deviation * deviation), deviation.determinant());
    let is_turned =
        square.sqrt() > ISOTROPIC && 54.0 * determinant.powi(2) > SYMMETRIC * square.powi(3);
    let outer = deviation / (1.5 * square).sqrt().copysign(determinant) + DMat3::IDENTITY / 3.0;
    let outer = outer * outer;
    let column = outer.diagonal().max_position();
    outer.col(column).try_normalize().filter(|_| is_turned)
}
