//! A part, or a sub-assembly that moves as one.

use glam::{DMat3, DVec3};

use crate::base::geom::tolerance::{PARALLEL_AXES, SLIGHT};
use crate::base::geom::{Extent, Extents, algebra};
use crate::base::order::Extremes;
use crate::reshape::parts::Moving;
use crate::scene::{Object, Scene};

/// The cosine within which two axes are one (about 1°).
pub(super) const SAME_AXIS: f64 = 0.9998;
/// Of 1 for a part whose normals are spread evenly round an axis: the least that counts as that.
const SYMMETRIC: f64 = 0.95;
/// Normals that favour no direction by more than this share have no axis, as those of a cube.
const ISOTROPIC: f64 = 0.01;
/// A unit is free once it has gone its own length, or this share of its size if that is more. What
/// lies farther off, such as a foot below a nut, it can go round.
const STROKE: f64 = 0.5;

#[derive(Clone, Copy, Default)]
pub(in crate::reshape) struct Move {
    pub offset: DVec3,
    /// The part of that along its own way, and not with what it sits on.
    pub own: DVec3,
}

pub(super) struct Unit {
    /// A part has objects, and a sub-assembly has units.
    pub members: Vec<usize>,
    pub inner: Vec<Self>,
    /// Those of its units, until they are laid out, which may open some.
    boxes: Option<Extents>,
    /// An object that gives its place in the file.
    pub first: usize,
    pub assembled: Extent,
    /// Once its own units have come apart.
    pub apart: Extent,
    /// Along which it might come free, either way.
    pub axes: Vec<DVec3>,
    /// Whether it is turned about the first of them, as a shaft, a bolt or a washer is.
    pub is_turned: bool,
    /// Its move, where a rule gives that.
    pub shift: Option<DVec3>,
    /// Within its level, in a whole explosion.
    pub moved: Move,
}

impl Unit {
    pub fn of(scene: &Scene, Moving { members, shift, .. }: Moving) -> Option<Self> {
        let objects = || members.iter().map(|&it| &scene.objects[it]);
        let extent = objects().filter_map(extent).reduce(Extent::union)?;
        let ruled = shift.and_then(DVec3::try_normalize);
        let (spindle, mut axes) = (spindle(objects()), Vec::from_iter(ruled));
        let frame = scene.objects[members[0]].to_world.matrix3;
        let own = || (0..3).filter_map(|k| frame.col(k).try_normalize());
        let tried = spindle.into_iter().chain(own()).chain(DVec3::AXES);
        for axis in tried.filter(|_| ruled.is_none()) {
            let is_same = |other: &DVec3| other.dot(axis).abs() > SAME_AXIS;
            // A frame's axis is exact, and one that was worked out from facets is not.
            let mut exact = DVec3::AXES.into_iter().chain(own());
            if !axes.iter().any(is_same) {
                axes.push(exact.find(is_same).unwrap_or(axis));
            }
        }
        Some(Self {
            first: members[0],
            members,
            inner: Vec::new(),
            boxes: None,
            assembled: extent,
            apart: extent,
            axes,
            is_turned: spindle.is_some(),
            shift,
            moved: Move::default(),
        })
    }

    /// The units of a level as one, which comes off as the largest of them would.
    pub fn joined(inner: Vec<Self>) -> Option<Self> {
        let base = &inner[base(&inner)?];
        let extent = inner.iter().map(|it| it.assembled).reduce(Extent::union)?;
        Some(Self {
            members: Vec::new(),
            boxes: Some(Self::boxes(&inner)),
            assembled: extent,
            apart: extent,
            axes: base.axes.clone(),
            first: base.first,
            is_turned: base.is_turned,
            shift: None,
            moved: Move::default(),
            inner,
        })
    }

    /// Takes its rule's move, if it has one, as seen from a unit that goes by `drift`.
    pub fn rebase(&mut self, drift: DVec3) {
        self.shift = self.shift.map(|it| it - drift);
        if let Some(way) = self.shift.and_then(DVec3::try_normalize) {
            self.axes = vec![way];
        }
    }

    pub fn boxes(units: &[Self]) -> Extents {
        Extents::new(units.iter().map(|it| it.assembled).enumerate())
    }

    /// Itself if it is a part, and else those of its parts whose boxes meet this one.
    pub fn parts_in(&self, extent: Extent) -> Vec<&Self> {
        let Some(boxes) = &self.boxes else {
            return vec![self];
        };
        let near = boxes.meeting(extent);
        near.flat_map(|it| self.inner[it].parts_in(extent))
            .collect()
    }

    /// Half the surface of its box, which is large for a plate and small for a rod. It is rounded, so
    /// that equal parts are equal.
    pub fn bulk(&self) -> f32 {
        self.outline(DVec3::ONE) as f32
    }

    pub fn way(&self, way: usize) -> DVec3 {
        self.axes[way / 2] * [1.0, -1.0][way % 2]
    }

    /// The area of its box, seen along an axis.
    pub fn outline(&self, axis: DVec3) -> f64 {
        let DVec3 { x, y, z } = self.assembled.size();
        DVec3::new(y * z, z * x, x * y).dot(axis.abs())
    }

    /// How far it has to go along an axis to be free.
    pub fn stroke(&self, axis: DVec3) -> f64 {
        let size = self.assembled.size();
        size.dot(axis.abs()).max(STROKE * size.length())
    }
}

/// The unit that stays: the largest that no rule moves.
pub(super) fn base(units: &[Unit]) -> Option<usize> {
    let still = (0..units.len()).filter(|&it| units[it].shift.is_none_or(|it| it == DVec3::ZERO));
    still.least_by(|&it| -units[it].bulk())
}

/// The move of the largest unit, if a rule gives it one and none as large is left to stay.
pub(super) fn drift(units: &[Unit]) -> Option<DVec3> {
    let largest = units.iter().least_by(|it| -it.bulk())?;
    let is_alone = base(units).is_some_and(|it| units[it].bulk() < largest.bulk());
    largest.shift.filter(|_| is_alone)
}

/// How far along its way a box leaves another behind, if it ever meets it.
pub(super) fn exit(moving: Extent, way: DVec3, other: Extent) -> Option<f64> {
    let (mut enter, mut leave) = (f64::NEG_INFINITY, f64::INFINITY);
    for axis in 0..3 {
        let from = other.least[axis] - moving.most[axis];
        let to = other.most[axis] - moving.least[axis];
        if way[axis].abs() > PARALLEL_AXES {
            let (a, b) = (from / way[axis], to / way[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if from.max(-to) > -SLIGHT * (to - from) {
            return None;
        }
    }
    (enter < leave).then_some(leave)
}

fn extent(object: &Object) -> Option<Extent> {
    let [x, y, z] = DVec3::AXES.map(|axis| object.range(axis));
    Some(Extent::of_ranges([x?, y?, z?]))
}

/// The axis about which a part's normals are spread evenly, if there is just one. Exporters often
/// bake a part's turn into its vertices, so its node does not tell.
fn spindle<'o>(objects: impl Iterator<Item = &'o Object>) -> Option<DVec3> {
    let trace = |m: DMat3| m.diagonal().element_sum();
    let mut moments = DMat3::ZERO;
    for Object { mesh, to_world, .. } in objects {
        for triangle in 0..mesh.geometry.triangles.len() as u32 {
            let [a, b, c] = mesh.geometry.corners(triangle);
            let area = (to_world.matrix3 * (b - a)).cross(to_world.matrix3 * (c - a));
            moments += algebra::outer(area, area.normalize_or_zero());
        }
    }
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
