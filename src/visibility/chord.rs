//! The plane through a line and a viewpoint, and the chords that faces leave in it.
//!
//! With A and B the line's ends, d the way from A to the viewpoint and n the plane's unit normal,
//! any point is A + β(B − A) + γd + σn. Then, with m = 1 − γw, it lies on the ray through
//! t = β / m, at a depth δ = γ / m that is positive in front of the line. Along a chord, δ is linear
//! in t.

use glam::{DAffine3, DVec3, Vec3A};

use super::{FaceId, Line, Viewpoint};
use crate::geom::Span;
use crate::geom::tolerance::{LONGEST_STRETCH, STEEPEST_GRAZE};

/// The sides of a line, as bits. Left is where σ is positive.
pub(super) const LEFT: u8 = 1;
pub(super) const RIGHT: u8 = 2;

#[derive(Clone, Copy, Default)]
pub(super) struct Affine {
    pub gradient: DVec3,
    pub offset: f64,
}

impl Affine {
    #[inline(always)]
    fn at(&self, point: DVec3) -> f64 {
        self.gradient.dot(point) + self.offset
    }

    #[inline(always)]
    fn after(&self, transform: &DAffine3) -> Self {
        let m = &transform.matrix3;
        let gradient = DVec3::new(
            m.x_axis.dot(self.gradient),
            m.y_axis.dot(self.gradient),
            m.z_axis.dot(self.gradient),
        );
        Self {
            gradient,
            offset: self.at(transform.translation),
        }
    }
}

/// A slice's coordinates, as functions of the points of some space.
#[derive(Clone, Copy, Default)]
pub(super) struct Axes {
    pub sigma: Affine,
    pub beta: Affine,
    pub gamma: Affine,
}

impl Axes {
    /// The same functions, of the points that `transform` brings into this space.
    #[inline(always)]
    pub fn after(&self, transform: &DAffine3) -> Self {
        Self {
            sigma: self.sigma.after(transform),
            beta: self.beta.after(transform),
            gamma: self.gamma.after(transform),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Plane {
    pub axes: Axes,
    pub w: f64,
    /// The line's tolerance, in t.
    pub gap: f64,
    /// The distance that a unit of γ is, at most and at least.
    reach: f64,
    pub least_reach: f64,
    /// The line's length, and the parts of d along it and across it.
    length: f64,
    along: f64,
    across: f64,
    /// The greatest and least depths that count, at the line's two ends.
    pub ceiling: Option<[f64; 2]>,
    pub floor: Option<[f64; 2]>,
    /// If the line lies in the near or the far plane: that plane's tilt, and whether it is the near.
    pub section: Option<(Tilt, bool)>,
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
    pub fn tops(self, other: Self, side: usize) -> bool {
        let lead = self.slope - other.slope;
        (if side == 0 { lead } else { -lead }) > self.doubt + other.doubt
    }
}

#[derive(Clone, Copy)]
pub(super) struct Chord {
    pub span: Span,
    pub depths: [f64; 2],
    pub face: FaceId,
    pub sides: u8,
    /// Its face holds the line, and its depth is 0.
    pub touches: bool,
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
    /// None if the viewpoint sees the line end-on, as a point.
    #[inline(always)]
    pub fn new(line: &Line, viewpoint: &Viewpoint) -> Option<Self> {
        let [a, b] = line.ends;
        let (e, d) = (b - a, viewpoint.from(a));
        let normal = d.cross(e);
        let (from_a, from_b) = (d.length_squared(), viewpoint.from(b).length_squared());
        let (area, least_reach) = (normal.length(), from_a.min(from_b).sqrt());
        let per_area = 1.0 / area;
        let gap = f64::from(line.tolerance) * least_reach * per_area;
        if !(0.0..1.0).contains(&gap) {
            return None;
        }
        let n = normal * per_area;
        let through_a = |gradient: DVec3| Affine {
            gradient,
            offset: -gradient.dot(a),
        };
        let axes = Axes {
            sigma: through_a(n),
            beta: through_a(n.cross(d) * per_area),
            gamma: through_a(e.cross(n) * per_area),
        };
        let length = e.length();
        let per_length = 1.0 / length;
        Some(Self {
            axes,
            w: viewpoint.w,
            gap,
            reach: from_a.max(from_b).sqrt(),
            least_reach,
            length,
            along: d.dot(e) * per_length,
            across: area * per_length,
            ceiling: None,
            floor: None,
            section: None,
        })
    }

    /// The chord of a face whose corners `axes` measure. Its tilt and slop are set if it touches
    /// the line, or if `ranked`. An `own` face always touches.
    #[inline(always)]
    pub fn chord(
        &self,
        axes: &Axes,
        corners: [Vec3A; 3],
        face: FaceId,
        tolerance: f64,
        own: bool,
        ranked: bool,
    ) -> Option<Chord> {
        let corners = [
            corners[0].as_dvec3(),
            corners[1].as_dvec3(),
            corners[2].as_dvec3(),
        ];
        let sigma = [
            axes.sigma.at(corners[0]),
            axes.sigma.at(corners[1]),
            axes.sigma.at(corners[2]),
        ];
        // This is the one place that says which side a vertex is on.
        let side = |s: f64| usize::from(s > tolerance) + 2 * usize::from(s < -tolerance);
        let cut = &CUTS[side(sigma[0]) + 3 * side(sigma[1]) + 9 * side(sigma[2])];
        if cut.sides == 0 {
            return None;
        }
        let place = |k: usize| {
            DVec3::new(
                axes.beta.at(corners[k]),
                axes.gamma.at(corners[k]),
                sigma[k],
            )
        };
        let points = [place(0), place(1), place(2)];
        // Always from the left end of an edge, so that neighbouring chords meet exactly.
        let crossing = |[from, to]: [u8; 2]| {
            let (p, q) = (points[usize::from(from) % 3], points[usize::from(to) % 3]);
            let run = if from == to { 1.0 } else { p.z - q.z };
            (p + (q - p) * (p.z / run)).truncate()
        };
        let (mut p, mut q) = (crossing(cut.ends[0]), crossing(cut.ends[1]));

        // Cut to the wedge between the rays through the line's ends: β ≥ 0 and m − β ≥ 0.
        let room = |p: glam::DVec2| 1.0 - self.w * p.y - p.x;
        let mut kept = Span::WHOLE;
        for values in [[p.x, q.x], [room(p), room(q)]] {
            kept = kept.overlap(Span::WHOLE.where_positive(values)?)?;
        }
        (p, q) = (
            p * (1.0 - kept.from) + q * kept.from,
            p * (1.0 - kept.to) + q * kept.to,
        );
        let (m, n) = (1.0 - self.w * p.y, 1.0 - self.w * q.y);
        if m <= 0.0 || n <= 0.0 {
            return None;
        }
        let (p, q) = (p / m, q / n);
        let (p, q) = if p.x < q.x { (p, q) } else { (q, p) };
        let span = Span::new(p.x, q.x).overlap(Span::WHOLE)?;
        let mut chord = Chord {
            span,
            depths: [p.y, q.y],
            face,
            sides: cut.sides,
            touches: false,
            tilt: Tilt::default(),
            slop: 0.0,
        };

        let nearby = chord
            .depths
            .map(|depth| own || depth.abs() * self.least_reach <= LONGEST_STRETCH * tolerance);
        if ranked || nearby[0] || nearby[1] {
            self.measure(&mut chord, points, tolerance, nearby, own);
        }
        if chord.touches {
            self.short_of_section(chord)
        } else {
            self.within_limits(chord)
        }
    }

    /// Settles whether a chord touches the line, at one end or both, and how it ranks in a tie.
    #[inline(always)]
    fn measure(
        &self,
        chord: &mut Chord,
        points: [DVec3; 3],
        tolerance: f64,
        nearby: [bool; 2],
        own: bool,
    ) {
        // Along the line, across it towards the viewpoint, and to its left.
        let square =
            |p: DVec3| DVec3::new(p.x * self.length + p.y * self.along, p.y * self.across, p.z);
        let (a, b, c) = (square(points[0]), square(points[1]), square(points[2]));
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

        let longest = a
            .distance_squared(b)
            .max(b.distance_squared(c))
            .max(c.distance_squared(a))
            .sqrt();
        let facing = normal.x * (self.along - self.w * chord.span.from * self.length)
            + normal.y * self.across;
        chord.tilt = tilt( (normal.x * normal.x + normal.y * normal.y).sqrt().copysign(facing),
            normal.z,
            (tolerance * longest / area).min(STEEPEST_GRAZE),
        );
        let stretch = (area / facing.abs()).min(LONGEST_STRETCH / self.reach);
        chord.slop = (tolerance * stretch * (1.0 + self.w * chord.depths[0]).powi(2)) as f32;
    }

    /// The tilt of a surface that holds the line.
    pub fn tilt_of(&self, normal: DVec3) -> Tilt {
        tilt(
            normal.dot(self.axes.gamma.gradient) * self.across,
            normal.dot(self.axes.sigma.gradient),
            0.0,
        )
    }

    /// A face that a limit cuts along the line is gone from the side on which it passes that limit.
    #[inline(always)]
    fn short_of_section(&self, mut chord: Chord) -> Option<Chord> {
        if let Some((limit, near)) = self.section {
            let (high, low) = if near {
                (chord.tilt, limit)
            } else {
                (limit, chord.tilt)
            };
            chord.sides &= !(u8::from(high.tops(low, 0)) | u8::from(high.tops(low, 1)) << 1);
        }
        (chord.sides != 0).then_some(chord)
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
    sides: u8,
    /// Each end is an edge, from its left corner to its right one, or a corner named twice.
    ends: [[u8; 2]; 2],
}

/// By the corners' sides as digits of base 3: 0 in the plane, 1 left, 2 right. A face that lies in
/// the plane, or meets it in a point, leaves no chord.
const CUTS: [Cut; 27] = {
    let mut cuts = [Cut {
        sides: 0,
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
            cuts[code] = Cut {
                sides: (side[0] | side[1] | side[2]) as u8,
                ends: [ends[0], ends[1]],
            };
        }
        code += 1;
    }
    cuts
};
