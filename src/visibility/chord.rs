//! The plane through a line and a viewpoint, and the chords that faces leave in it.
//!
//! With A and B the line's ends, d the way from A to the viewpoint and n the plane's unit normal,
//! any point is A + β(B − A) + γd + σn. Then, with m = 1 − γw, it lies on the ray through
//! t = β / m, at a depth δ = γ / m that is positive in front of the line. Along a chord, δ is linear
//! in t.

use glam::{DAffine3, DMat4, DVec3, DVec4, Vec3A, Vec4Swizzles};

use super::side::{LineSide, Sides};
use super::{Body, FaceId, Line, ViewOrigin, World};
use crate::base::geom::tolerance::{ALONG, LONGEST_STRETCH, SLIGHT, STEEPEST_GRAZE, WIDEST_GAP};
use crate::base::geom::{Span, triangle};
use crate::scene::Camera;

/// The same four affine functions, of the points that `transform` brings into their space.
#[inline(always)]
pub(super) fn after(functions: &DMat4, transform: &DAffine3) -> DMat4 {
    let m = &transform.matrix3;
    DMat4::from_cols(
        along(functions, m.x_axis),
        along(functions, m.y_axis),
        along(functions, m.z_axis),
        at(functions, transform.translation),
    )
}

#[inline(always)]
fn along(functions: &DMat4, vector: DVec3) -> DVec4 {
    functions.x_axis * vector.x + functions.y_axis * vector.y + functions.z_axis * vector.z
}

#[inline(always)]
fn at(functions: &DMat4, point: DVec3) -> DVec4 {
    along(functions, point) + functions.w_axis
}

#[derive(Clone, Copy, Default)]
pub(super) struct Plane {
    /// Takes a point to its β, γ, m and σ.
    pub axes: DMat4,
    pub ends: [DVec3; 2],
    /// The line's faces, and its tolerance against their body and against others.
    pub own: [FaceId; 2],
    tolerance: f64,
    contact: f64,
    pub w: f64,
    /// The widest gap between chords that counts as none, in t.
    pub gap: f64,
    /// The distance that a unit of γ is, at most and at least.
    reach: f64,
    pub least_reach: f64,
    /// The line's length, and the parts of d along it and across it.
    length: f64,
    along: f64,
    across: f64,
    /// The greatest and least depths that count, at the line's two ends.
    ceiling: Option<Span>,
    floor: Option<Span>,
    /// If the line lies in the near or the far plane: that plane's tilt, and whether it is the near.
    clip_plane: Option<(Tilt, bool)>,
}

/// How steeply a face climbs towards the viewpoint on the left of the line: from -1 to 1, in step
/// with the angle. It falls as steeply on the right.
#[derive(Clone, Copy, Default)]
pub(super) struct Tilt {
    slope: f32,
    doubt: f32,
}

impl Tilt {
    /// Whether this face climbs above another on one side, beyond doubt.
    #[inline]
    pub fn tops(self, other: Self, side: LineSide) -> bool {
        let lead = self.slope - other.slope;
        (if side == LineSide::Left { lead } else { -lead }) > self.doubt + other.doubt
    }
}

#[derive(Clone, Copy)]
pub(super) struct Chord {
    pub span: Span,
    pub depths: [f64; 2],
    pub face: FaceId,
    pub sides: Sides,
    /// Its face holds the line, and its depth is 0.
    pub touches: bool,
    pub tilt: Tilt,
    /// The difference in depth that its tolerance amounts to.
    pub slop: f32,
}

impl Chord {
    #[inline]
    pub fn depth_at(&self, t: f64) -> f64 {
        let u = ((t - self.span.from) / self.span.length()).clamp(0.0, 1.0);
        Span::new(self.depths[0], self.depths[1]).at(u)
    }
}

impl Plane {
    /// None if the viewpoint sees the line end-on, as a point. `contact` is the line's tolerance
    /// against other bodies.
    #[inline(always)]
    pub fn new(line: &Line, contact: f64, viewpoint: &ViewOrigin) -> Option<Self> {
        let [a, b] = line.ends;
        let (e, d) = (b - a, viewpoint.from(a));
        let normal = d.cross(e);
        let (from_a, from_b) = (d.length_squared(), viewpoint.from(b).length_squared());
        let (area, least_reach) = (normal.length(), from_a.min(from_b).sqrt());
        let per_area = 1.0 / area;
        let [own, between] = [line.tolerance.into(), contact].map(|t| t * least_reach * per_area);
        if !(0.0..1.0).contains(&own) {
            return None;
        }
        let gap = between.min(own.max(WIDEST_GAP));
        let n = normal * per_area;
        let (beta, gamma) = (n.cross(d) * per_area, e.cross(n) * per_area);
        let column = |k: usize| DVec4::new(beta[k], gamma[k], -viewpoint.w * gamma[k], n[k]);
        let mut axes = DMat4::from_cols(column(0), column(1), column(2), DVec4::ZERO);
        axes.w_axis = DVec4::Z - along(&axes, a);

        let length = e.length();
        let per_length = 1.0 / length;
        Some(Self {
            axes,
            ends: line.ends,
            own: line.faces,
            tolerance: line.tolerance.into(),
            contact,
            w: viewpoint.w,
            gap,
            reach: from_a.max(from_b).sqrt(),
            least_reach,
            length,
            along: d.dot(e) * per_length,
            across: area * per_length,
            ceiling: None,
            floor: None,
            clip_plane: None,
        })
    }

    /// Leaves out what lies before a camera's near plane or past its far one.
    pub fn limit(&mut self, camera: &Camera) {
        let [a, b] = [camera.depth(self.ends[0]), camera.depth(self.ends[1])];
        let level = |limit: f64| {
            if camera.perspective {
                Span::new(a / limit - 1.0, b / limit - 1.0)
            } else {
                Span::new(a - limit, b - limit)
            }
        };
        self.ceiling = Some(level(camera.near));
        self.floor = camera.far.is_finite().then(|| level(camera.far));
        let holds = |limit: f64| (a - limit).abs().max((b - limit).abs()) <= self.tolerance;
        self.clip_plane = (holds(camera.near) || holds(camera.far))
            .then(|| (self.tilt_of(camera.back), holds(camera.near)));
    }

    /// The tolerance between the line and a body.
    #[inline(always)]
    pub fn tolerance_to(&self, body: &Body) -> f64 {
        let within = (self.own[0].body == body.index) & (self.own[1].body == body.index);
        (if within { self.tolerance } else { self.contact }).min(body.place.contact)
    }

    /// The side to which the line's own faces reach, if that is just one.
    #[inline]
    pub fn own_side(&self, world: &World) -> Option<LineSide> {
        let (sigma, mut reach) = (self.axes.row(3), [false; 2]);
        for face in self.own {
            let body = face.is_some().then(|| world.body(face))?;
            let tolerance = self.tolerance_to(body);
            for corner in body.corners(face.index) {
                let left = sigma.dot(corner.extend(1.0));
                reach = [
                    reach[0] | (left > tolerance),
                    reach[1] | (left < -tolerance),
                ];
            }
        }
        (reach[0] != reach[1]).then(|| LineSide::BOTH[usize::from(reach[1])])
    }

    /// The most γ that so many tolerances can be.
    #[inline]
    pub fn gamma_of(&self, tolerances: f64) -> f64 {
        tolerances * self.contact / self.least_reach
    }

    /// The chord of a face whose corners `axes` measure. The line's own faces always touch. Unless
    /// `ranked`, its tilt and slop are not set, and there is none if it is nowhere in front. Unless
    /// `walls` count, there is none for an edge-on face that runs along the line.
    #[inline(always)]
    pub fn chord(
        &self,
        axes: &DMat4,
        corners: [Vec3A; 3],
        face: FaceId,
        tolerance: f64,
        ranked: bool,
        walls: bool,
    ) -> Option<Chord> {
        let points = [
            at(axes, corners[0].as_dvec3()),
            at(axes, corners[1].as_dvec3()),
            at(axes, corners[2].as_dvec3()),
        ];
        // This is the one place that says which side a vertex is on.
        let side = |k: usize| {
            usize::from(points[k].w > tolerance) + 2 * usize::from(points[k].w < -tolerance)
        };
        let cut = &CUTS[side(0) + 3 * side(1) + 9 * side(2)];
        let p = crossing(&points, cut.ends[0]);
        let q = crossing(&points, cut.ends[1]);

        // Most faces that get this far only meet the line at one of its ends, or hang behind it.
        let slight = SLIGHT * self.gap;
        let is_beside = (p.x.max(q.x) <= slight) | ((p.z - p.x).max(q.z - q.x) <= slight);
        let is_behind = p.y.max(q.y) * self.reach <= SLIGHT * tolerance;
        if !ranked & (is_beside | is_behind) {
            return None;
        }

        // Cut to the wedge between the rays through the line's ends: β ≥ 0 and m − β ≥ 0. Any
        // positive multiple of (β, γ, m) stands for the same point, so this takes no division.
        let pair = [p, q];
        let first = usize::from(p.z * q.x < p.x * q.z);
        let (p, q) = (pair[first], pair[1 - first]);
        let (p_room, q_room) = (p.z - p.x, q.z - q.x);
        let start = [p, p * q.x - q * p.x][usize::from(p.x < 0.0)];
        let end = [q, q * p_room - p * q_room][usize::from(q_room < 0.0)];
        let (from, to) = (start.xy() / start.z, end.xy() / end.z);
        let span = Span::new(from.x, if q_room < 0.0 { 1.0 } else { to.x });
        // Either end may be the one inside a wall: the other can lie behind the viewpoint, in the
        // wedge's mirror image, where it is outside both.
        let within_walls = ((p.x > 0.0) | (q.x > 0.0)) & ((p_room > 0.0) | (q_room > 0.0));
        let crosses_wedge = within_walls & (start.z > 0.0) & (end.z > 0.0);
        if !(crosses_wedge & (cut.sides != Sides::NONE) & (span.from < span.to)) {
            return None;
        }
        let [a, b, c] = points;
        let corners = [self.square(a), self.square(b), self.square(c)];
        let normal = triangle::normal(corners);
        // A lamp that lies on a ceiling is on neither side of it, whichever way it was rounded.
        let passes_viewpoint = (self.w != 0.0) & (p.z.min(q.z) * self.across <= tolerance);
        let may_be_wall = !walls && normal.z * normal.z > ALONG * ALONG * normal.length_squared();
        if passes_viewpoint | may_be_wall {
            let towards = DVec3::new(self.along, self.across, 0.0) - corners[0] * self.w;
            let aspect = triangle::aspect(corners, normal, towards);
            if aspect.clearance(tolerance, passes_viewpoint) <= 0.0 {
                return None;
            }
        }
        let mut chord = Chord {
            span,
            depths: [from.y, to.y],
            face,
            sides: cut.sides,
            touches: false,
            tilt: Tilt::default(),
            slop: 0.0,
        };

        // Whether the face holds the line, at one end of the chord or both.
        let own = (face == self.own[0]) | (face == self.own[1]);
        let is_nearby =
            |depth: f64| own | (depth.abs() * self.least_reach <= LONGEST_STRETCH * tolerance);
        let nearby = [is_nearby(from.y), is_nearby(to.y)];
        if ranked | nearby[0] | nearby[1] {
            let (area, offset) = (normal.length(), normal.dot(corners[0]));
            let holds =
                |t: f64| own || (normal.x * t * self.length - offset).abs() <= tolerance * area;
            let held = [nearby[0] && holds(span.from), nearby[1] && holds(span.to)];
            chord.depths = [0, 1].map(|end| if held[end] { 0.0 } else { chord.depths[end] });
            chord.touches = held[0] && held[1];
            if ranked {
                self.rank(&mut chord, corners, normal, tolerance);
            }
        }
        if chord.touches {
            self.short_of_clip_plane(chord)
        } else {
            self.within_limits(chord)
        }
    }

    /// Along the line, across it towards the viewpoint, and to its left.
    #[inline(always)]
    fn square(&self, p: DVec4) -> DVec3 {
        DVec3::new(p.x * self.length + p.y * self.along, p.y * self.across, p.w)
    }

    /// Settles how a chord ranks in a tie, given its face in those coordinates.
    #[inline(always)]
    fn rank(&self, chord: &mut Chord, corners: [DVec3; 3], normal: DVec3, tolerance: f64) {
        let (area, longest) = (normal.length(), triangle::longest(corners).sqrt());
        let facing = normal.x * (self.along - self.w * chord.span.from * self.length)
            + normal.y * self.across;
        let towards = normal.truncate().length().copysign(facing);
        let doubt = (tolerance * longest / area).min(STEEPEST_GRAZE);
        chord.tilt = tilt(towards, normal.z, doubt);
        let stretch = (area / facing.abs()).min(LONGEST_STRETCH / self.reach);
        chord.slop = (tolerance * stretch * (1.0 + self.w * chord.depths[0]).powi(2)) as f32;
    }

    /// The tilt of a surface that holds the line.
    #[inline]
    pub fn tilt_of(&self, normal: DVec3) -> Tilt {
        let rates = along(&self.axes, normal);
        tilt(rates.y * self.across, rates.w, 0.0)
    }

    /// A face that a limit cuts along the line is gone from the side on which it passes that limit.
    #[inline(always)]
    fn short_of_clip_plane(&self, mut chord: Chord) -> Option<Chord> {
        if let Some((limit, near)) = self.clip_plane {
            let (high, low) = if near {
                (chord.tilt, limit)
            } else {
                (limit, chord.tilt)
            };
            chord.sides = chord.sides & Sides::those(|side| !high.tops(low, side));
        }
        (chord.sides != Sides::NONE).then_some(chord)
    }

    #[inline(always)]
    fn within_limits(&self, mut chord: Chord) -> Option<Chord> {
        for (limit, sign) in [(self.ceiling, 1.0), (self.floor, -1.0)] {
            let Some(limit) = limit else { continue };
            let room = |t: f64, end: usize| (limit.at(t) - chord.depths[end]) * sign;
            let room = [room(chord.span.from, 0), room(chord.span.to, 1)];
            if room[0] < 0.0 || room[1] < 0.0 {
                let span = chord.span.where_positive(room)?.overlap(chord.span)?;
                (chord.depths, chord.span) =
                    ([chord.depth_at(span.from), chord.depth_at(span.to)], span);
            }
        }
        Some(chord)
    }
}

/// Always from the left end of an edge, so that neighbouring chords meet exactly.
#[inline(always)]
fn crossing(points: &[DVec4; 3], [from, to]: [u8; 2]) -> DVec4 {
    let p = points[usize::from(from).min(2)];
    let q = points[usize::from(to).min(2)];
    p + (q - p) * (p.w / (p.w - q.w + f64::from(u8::from(from == to))))
}

#[inline(always)]
fn tilt(towards: f64, left: f64, doubt: f64) -> Tilt {
    Tilt {
        slope: (-left * towards.signum() / (towards.abs() + left.abs())) as f32,
        doubt: doubt as f32,
    }
}

/// Where a face with its corners on given sides of the plane is cut.
#[derive(Clone, Copy)]
struct Cut {
    sides: Sides,
    /// Each end is an edge, from its left corner to its right one, or a corner named twice.
    ends: [[u8; 2]; 2],
}

/// By the corners' sides as digits of base 3: 0 in the plane, 1 left, 2 right. A face that lies in
/// the plane, or meets it in a point, leaves no chord.
const CUTS: [Cut; 27] = {
    let mut cuts = [Cut {
        sides: Sides::NONE,
        ends: [[0; 2]; 2],
    }; 27];
    let mut code = 0;
    while code < 27 {
        let side = [code % 3, code / 3 % 3, code / 9];
        let (mut ends, mut count, mut k) = ([[0; 2]; 3], 0, 0);
        while k < 3 {
            let next = (k + 1) % 3;
            let end = match (side[k], side[next]) {
                (0, _) => Some([k, k]),
                (1, 2) => Some([k, next]),
                (2, 1) => Some([next, k]),
                _ => None,
            };
            if let Some([from, to]) = end {
                ends[count] = [from as u8, to as u8];
                count += 1;
            }
            k += 1;
        }
        if count == 2 {
            let reached = side[0] | side[1] | side[2];
            cuts[code] = Cut {
                sides: Sides::new(reached & 1 != 0, reached & 2 != 0),
                ends: [ends[0], ends[1]],
            };
        }
        code += 1;
    }
    cuts
};
