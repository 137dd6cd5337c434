//! The plane through a line and a viewpoint, and the chords that faces leave in it.
//!
//! With A and B the line's ends, d the way from A to the viewpoint and n the plane's unit normal,
//! any point is A + β(B − A) + γd + σn. Then, with m = 1 − γw, it lies on the ray through
//! t = β / m, at a depth δ = γ / m that is positive in front of the line. Along a chord, δ is linear
//! in t.

use glam::{DAffine3, DMat4, DVec3, DVec4, Vec3A};

use super::side::{LineSide, Sides};
use super::{FaceId, Line, ViewOrigin};
use crate::base::geom::tolerance::{ALONG, LONGEST_STRETCH, SLIGHT, STEEPEST_GRAZE, WIDEST_GAP};
use crate::base::geom::{Aspect, Span};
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
    ceiling: Option<[f64; 2]>,
    floor: Option<[f64; 2]>,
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
    /// Its face is an edge-on wall that runs along the line. That is no more than a line itself,
    /// and its rims stand for it.
    pub is_wall: bool,
    pub tilt: Tilt,
    /// The difference in depth that its tolerance amounts to.
    pub slop: f32,
}

impl Chord {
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
    pub fn limit(&mut self, line: &Line, camera: &Camera) {
        let [a, b] = [camera.depth(line.ends[0]), camera.depth(line.ends[1])];
        let level = |limit: f64| {
            if camera.perspective {
                [a / limit - 1.0, b / limit - 1.0]
            } else {
                [a - limit, b - limit]
            }
        };
        self.ceiling = Some(level(camera.near));
        self.floor = camera.far.is_finite().then(|| level(camera.far));
        let holds = |limit: f64| (a - limit).abs().max((b - limit).abs()) <= line.tolerance.into();
        self.clip_plane = (holds(camera.near) || holds(camera.far))
            .then(|| (self.tilt_of(camera.back), holds(camera.near)));
    }

    /// The chord of a face whose corners `axes` measure. An `own` face always touches. Unless
    /// `ranked`, its tilt and slop are not set, and there is none if it is nowhere in front.
    #[inline(always)]
    pub fn chord(
        &self,
        axes: &DMat4,
        corners: [Vec3A; 3],
        face: FaceId,
        tolerance: f64,
        own: bool,
        ranked: bool,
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
        let (p, q) = (
            crossing(&points, cut.ends[0]),
            crossing(&points, cut.ends[1]),
        );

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
        let (from, to) = (
            start.truncate().truncate() / start.z,
            end.truncate().truncate() / end.z,
        );
        let span = Span::new(from.x, if q_room < 0.0 { 1.0 } else { to.x });
        // Either end may be the one inside a wall: the other can lie behind the viewpoint, in the
        // wedge's mirror image, where it is outside both.
        let within_walls = ((p.x > 0.0) | (q.x > 0.0)) & ((p_room > 0.0) | (q_room > 0.0));
        let crosses_wedge = within_walls & (start.z > 0.0) & (end.z > 0.0);
        if !(crosses_wedge & (cut.sides != Sides::NONE) & (span.from < span.to)) {
            return None;
        }
        let passes_viewpoint = (self.w != 0.0) & (p.z.min(q.z) * self.across <= tolerance);
        if passes_viewpoint && self.holds_viewpoint(points, tolerance) {
            return None;
        }
        let mut chord = Chord {
            span,
            depths: [from.y, to.y],
            face,
            sides: cut.sides,
            touches: false,
            is_wall: self.is_wall(points, tolerance),
            tilt: Tilt::default(),
            slop: 0.0,
        };

        let is_nearby =
            |depth: f64| own | (depth.abs() * self.least_reach <= LONGEST_STRETCH * tolerance);
        let nearby = [is_nearby(from.y), is_nearby(to.y)];
        if ranked | nearby[0] | nearby[1] {
            self.measure(&mut chord, points, tolerance, nearby, own, ranked);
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

    #[inline(always)]
    fn is_wall(&self, [a, b, c]: [DVec4; 3], tolerance: f64) -> bool {
        let (a, b, c) = (self.square(a), self.square(b), self.square(c));
        let normal = (b - a).cross(c - a);
        let area = normal.length_squared();
        normal.z * normal.z > ALONG * ALONG * area && {
            let towards = DVec3::new(self.along, self.across, 0.0) - a * self.w;
            let longest = a.distance_squared(b).max(b.distance_squared(c));
            let aspect = Aspect {
                height: normal.dot(towards),
                area,
                reach: towards.length_squared(),
                longest: longest.max(c.distance_squared(a)),
            };
            aspect.clearance(tolerance, false) <= 0.0
        }
    }

    /// A lamp that lies on a ceiling is on neither side of it, whichever way it was rounded.
    #[inline(never)]
    fn holds_viewpoint(&self, points: [DVec4; 3], tolerance: f64) -> bool {
        let viewpoint = ViewOrigin {
            v: self.square(DVec4::Y),
            w: 1.0,
        };
        let corners = points.map(|point| self.square(point));
        viewpoint.normal_of(corners, tolerance).is_none()
    }

    /// Settles whether a chord touches the line, at one end or both, and how it ranks in a tie.
    #[inline(always)]
    fn measure(
        &self,
        chord: &mut Chord,
        points: [DVec4; 3],
        tolerance: f64,
        nearby: [bool; 2],
        own: bool,
        ranked: bool,
    ) {
        let [a, b, c] = points;
        let (a, b, c) = (self.square(a), self.square(b), self.square(c));
        let normal = (b - a).cross(c - a);
        let area = normal.length();
        let holds =
            |t: f64| own || (normal.x * t * self.length - normal.dot(a)).abs() <= tolerance * area;
        let held = [
            nearby[0] && holds(chord.span.from),
            nearby[1] && holds(chord.span.to),
        ];
        chord.depths = [0, 1].map(|end| if held[end] { 0.0 } else { chord.depths[end] });
        chord.touches = held[0] && held[1];
        if !ranked {
            return;
        }

        let longest = a
            .distance_squared(b)
            .max(b.distance_squared(c))
            .max(c.distance_squared(a))
            .sqrt();
        let facing = normal.x * (self.along - self.w * chord.span.from * self.length)
            + normal.y * self.across;
        chord.tilt = tilt(
            (normal.x * normal.x + normal.y * normal.y)
                .sqrt()
                .copysign(facing),
            normal.z,
            (tolerance * longest / area).min(STEEPEST_GRAZE),
        );
        let stretch = (area / facing.abs()).min(LONGEST_STRETCH / self.reach);
        chord.slop = (tolerance * stretch * (1.0 + self.w * chord.depths[0]).powi(2)) as f32;
    }

    /// The tilt of a surface that holds the line.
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
            let Some([start, end]) = limit else { continue };
            let room = |t: f64, depth: f64| (Span::new(start, end).at(t) - depth) * sign;
            let room = [
                room(chord.span.from, chord.depths[0]),
                room(chord.span.to, chord.depths[1]),
            ];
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
    let (p, q) = (
        points[usize::from(from).min(2)],
        points[usize::from(to).min(2)],
    );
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
