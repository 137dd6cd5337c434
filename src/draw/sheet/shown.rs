//! Which holes, bosses and fillets a view shows true to shape, and where.

use std::f64::consts::FRAC_PI_4;

use glam::{DVec2, DVec3};
use kurbo::{Circle, Rect, Vec2};

use super::cutting_plane::Tag;
use super::room::{Mark, Room};
use crate::base::geom::Point;
use crate::reshape::CuttingPlane;
use crate::scene::Camera;
use crate::scene::reading::{Kind, Round};

/// The sine within which an axis lies along the line of sight, or square to it.
const TRUE: f64 = 1e-3;
/// In pixels: how far a line may lie from the round that it draws, besides that one's sag.
const ON_LINE: f64 = 0.4;
/// In millimetres: a smaller radius is a dot on the page.
const SMALLEST: f64 = 0.3;
/// Lines closer than this run together under a pen, and are one.
pub(super) const SAME: f64 = 0.15;
/// In degrees, in each quarter of a circle: where leaders can come in, clear of its centre lines.
const SLANTS: [f64; 3] = [45.0, 25.0, 65.0];

/// One view, as its notes know it.
pub(crate) struct Picture<'a> {
    pub camera: &'a Camera,
    /// Round the lines of the model.
    pub bounds: Rect,
    /// And round its balloons and the marks of its sections too.
    pub marked: Rect,
    pub planes: Vec<CuttingPlane>,
    /// Those of the section that it shows.
    pub cut: &'a [CuttingPlane],
    /// The letters of the sections that it marks.
    pub tags: Vec<Tag>,
    /// What a detail is cut off at.
    pub rim: Option<Circle>,
    /// The places that details show, each with its letter.
    pub places: Vec<(Circle, char)>,
    pub has_caption: bool,
}

/// A round in a picture.
pub(super) struct Shown<'a> {
    pub round: &'a Round,
    /// Its place among all the rounds.
    pub number: usize,
    pub picture: &'a Picture<'a>,
    /// It is seen along its axis, and else from the side.
    pub is_end_on: bool,
    /// At least two.
    pub tips: Vec<Tip>,
}

/// A point at which a round is drawn.
#[derive(Clone, Copy)]
pub(super) struct Tip {
    pub at: Point,
    /// Square to the line, away from the axis or the centre of the arc.
    pub out: Vec2,
    pub is_hidden: bool,
}

impl Picture<'_> {
    /// Whether its section has taken all of a round away.
    pub(super) fn has_lost(&self, round: &Round) -> bool {
        let takes = |plane: &CuttingPlane| {
            let inwards = -plane
                .normal
                .reject_from_normalized(round.axis)
                .normalize_or_zero();
            round
                .profile
                .iter()
                .all(|&it| (round.point(it, inwards) - plane.point).dot(plane.normal) > -round.sag)
        };
        !self.cut.is_empty() && self.cut.iter().all(takes)
    }

    /// Whether a line lies along the mark of a section.
    pub(super) fn is_cut_along(&self, ends: [Point; 2], mm: f64) -> bool {
        self.planes.iter().any(|plane| {
            let (point, normal) = (
                self.camera.project(plane.point),
                self.camera.on_page(plane.normal),
            );
            ends.iter()
                .all(|&end| (end - point).dot(normal).abs() < SAME * mm)
        })
    }

    /// Where a slanting hole opens as an ellipse: its centre, and its two half axes.
    pub(super) fn mouth(&self, round: &Round, room: &Room) -> Option<(Point, [Vec2; 2])> {
        let (camera, aside) = (self.camera, round.axis.cross(self.camera.back));
        let is_slanting = aside.length().min(round.axis.dot(camera.back).abs()) > TRUE;
        let ways = [aside, aside.cross(round.axis)]
            .map(|it| camera.on_page(it.normalize()) * camera.focal);
        let mouth = |end: DVec2| {
            let (centre, [major, minor]) = (
                camera.project(round.origin + round.axis * end.y),
                ways.map(|it| it * end.x),
            );
            let is_seen = |k: &u8| {
                let (sin, cos) = (f64::from(*k) * FRAC_PI_4).sin_cos();
                let (at, way) = (
                    centre + major * cos + minor * sin,
                    minor * cos - major * sin,
                );
                room.edge_at(at, way.normalize(), ON_LINE + round.sag * camera.focal)
                    == Some(Mark::Edge)
            };
            ((0..8).filter(is_seen).count() > 5).then_some((centre, [major, minor]))
        };
        let ends = [round.profile[0], round.profile[round.profile.len() - 1]];
        (round.is_hole() && is_slanting && camera.is_square_on())
            .then(|| ends.into_iter().find_map(mouth))?
    }

    pub(super) fn show<'a>(
        &'a self,
        number: usize,
        round: &'a Round,
        room: &Room,
        mm: f64,
    ) -> Option<Shown<'a>> {
        let (camera, aside) = (self.camera, round.axis.cross(self.camera.back));
        let is_end_on = aside.length() < TRUE;
        let is_true =
            is_end_on && round.kind.is_ruled() || round.axis.dot(camera.back).abs() < TRUE;
        if camera.perspective
            || !is_true
            || self.has_lost(round)
            || round.widest() * camera.focal < SMALLEST * mm
        {
            return None;
        }
        let mut tips = Vec::new();
        let mut try_at = |profile: DVec2, outward: DVec3, normal: DVec2| {
            let at = camera.project(round.point(profile, outward));
            let out = camera
                .on_page(outward * normal.x + round.axis * normal.y)
                .normalize();
            if round.faces(outward) && self.bounds.inset(ON_LINE).contains(at) {
                let mark = room.edge_at(at, out.turn_90(), ON_LINE + round.sag * camera.focal);
                tips.extend(mark.map(|it| Tip {
                    at,
                    out,
                    is_hidden: it == Mark::Hidden,
                }));
            }
        };
        if is_end_on {
            let widest = DVec2::X * round.widest();
            let quarters = SLANTS
                .iter()
                .flat_map(|it| [0.0, 90.0, 180.0, 270.0].map(|start| (start + it).to_radians()));
            let along =
                [0.0, -0.2, 0.2, -0.4, 0.4, -0.6, 0.6, -0.8, 0.8].map(|it| it * round.reach);
            let (angles, [right, up]) = match round.is_whole {
                true => (Vec::from_iter(quarters), [camera.right, camera.up]),
                false => (along.into(), [round.middle, round.axis.cross(round.middle)]),
            };
            angles
                .iter()
                .for_each(|it| try_at(widest, right * it.cos() + up * it.sin(), DVec2::X));
        } else {
            for outward in [aside, -aside].map(DVec3::normalize) {
                for near in round.profile.windows(3) {
                    let normal = -(near[2] - near[0]).perp();
                    try_at(near[1], outward, normal);
                }
            }
        }
        // Another edge may happen to lie along one side of a hole, but hardly along both.
        let lacks = |outward: &DVec3| {
            let at = camera.project(round.point(round.profile[round.profile.len() / 2], *outward));
            let is_due = round.faces(*outward)
                && self.bounds.contains(at)
                && self.rim.is_none_or(|it| it.center.distance(at) < it.radius);
            let side = camera.on_page(*outward);
            is_due
                && !tips
                    .iter()
                    .any(|it| (it.at - camera.project(round.origin)).dot(side) > 0.0)
        };
        if !is_end_on && round.is_hole() && [aside, -aside].map(DVec3::normalize).iter().any(lacks)
        {
            return None;
        }
        // Any line may cross it at one point.
        let least = if round.kind == Kind::Torus || !round.is_whole {
            3
        } else {
            2
        };
        (tips.len() >= least).then_some(Shown {
            round,
            number,
            picture: self,
            is_end_on,
            tips,
        })
    }
}

impl Shown<'_> {
    /// Of one that is seen end-on.
    pub fn circle(&self) -> Circle {
        let camera = self.picture.camera;
        Circle::new(
            camera.project(self.round.origin),
            self.round.widest() * camera.focal,
        )
    }

    pub fn is_hidden(&self) -> bool {
        self.tips.iter().all(|it| it.is_hidden)
    }
}
