//! Lines in the scene, and what is seen beside them.

use glam::DVec3;

use super::{BySide, LineSide};
use crate::base::geom::{Span, triangle};
use crate::base::layer::Layers;
use crate::scene::{Camera, Light};

/// A list in the pieces that threads made it in. Their order never depends on the threads.
pub(crate) type Batches<T> = Vec<Vec<T>>;

/// A point (w = 1) or a direction (w = 0), so that a lamp, a sun and both cameras share one code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViewOrigin {
    pub v: DVec3,
    pub w: f64,
}

impl ViewOrigin {
    pub fn point(v: DVec3) -> Self {
        Self { v, w: 1.0 }
    }

    pub fn direction(v: DVec3) -> Self {
        Self { v, w: 0.0 }
    }

    #[inline]
    pub fn of_camera(camera: &Camera) -> Self {
        match camera.perspective {
            true => Self::point(camera.eye),
            false => Self::direction(camera.back),
        }
    }

    pub fn of_light(light: &Light) -> Self {
        match *light {
            Light::Sun { towards } => Self::direction(towards),
            Light::Lamp { at, .. } | Light::Spot { at, .. } => Self::point(at),
        }
    }

    /// The way from a point to the viewpoint; not of unit length.
    #[inline(always)]
    pub fn from(&self, point: DVec3) -> DVec3 {
        self.v - point * self.w
    }

    /// A triangle's unit normal on the viewpoint's side; none if it is seen edge-on.
    #[inline]
    pub fn normal_of(&self, corners: [DVec3; 3], tolerance: f64) -> Option<DVec3> {
        let normal = triangle::normal(corners);
        let aspect = triangle::aspect(corners, normal, self.from(corners[0]));
        let (height, area) = (aspect.height, aspect.area);
        (aspect.clearance(tolerance, self.w != 0.0) > 0.0)
            .then(|| normal * (height.signum() / area.sqrt()))
    }

    /// The point on the same ray as `point`, at a slice's `depth` from it.
    #[inline]
    pub fn at_depth(&self, point: DVec3, depth: f64) -> DVec3 {
        point + self.from(point) * (depth / (1.0 + self.w * depth))
    }
}

/// A face of a body of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FaceId {
    pub body: u32,
    pub index: u32,
}

impl Default for FaceId {
    fn default() -> Self {
        Self::NONE
    }
}

impl FaceId {
    pub const NONE: Self = Self {
        body: u32::MAX,
        index: u32::MAX,
    };

    /// No face, but of a body: for loose lines.
    pub fn none_of(body: u32) -> Self {
        Self { body, ..Self::NONE }
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self.index != u32::MAX
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub ends: [DVec3; 2],
    /// The faces that it lies on; the same one twice if there is only one.
    pub faces: [FaceId; 2],
    /// How far it may lie off those faces.
    pub tolerance: f32,
    /// Every layer that it could go in. With none, it only bounds areas.
    pub kinds: Layers,
}

impl Line {
    /// Exact at both ends, so that lines which meet still do.
    #[inline(always)]
    pub fn at(&self, t: f64) -> DVec3 {
        self.ends[0].lerp(self.ends[1], t)
    }

    #[inline]
    pub fn part(&self, span: Span) -> Self {
        Self {
            ends: [self.at(span.from), self.at(span.to)],
            ..*self
        }
    }
}

/// Where the surface that is seen beside a line lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contact {
    /// It is one of the line's own faces, or flush with one.
    Own,
    /// It is another face that holds the line.
    Touching,
    /// It is in front of the line or behind it, or there is none.
    Apart,
}

/// What is seen just to one side of a stretch.
#[derive(Clone, Copy)]
pub(crate) struct Beside {
    pub face: FaceId,
    /// At the stretch's two ends: positive in front of it, and linear along it.
    pub depths: [f64; 2],
    pub contact: Contact,
    // The later stages fill in the rest.
    pub lit: bool,
    /// Something blocks the light, whichever way the face is turned.
    pub cast: bool,
    /// How many levels of brightness the light passes.
    pub level: u8,
    /// It mirrors the light.
    pub specular: bool,
}

impl Beside {
    pub const NOTHING: Self = Self {
        face: FaceId::NONE,
        depths: [0.0; 2],
        contact: Contact::Apart,
        lit: false,
        cast: false,
        level: 0,
        specular: false,
    };

    /// Whether the line is seen against it, or against nothing.
    #[inline]
    pub fn is_behind(&self) -> bool {
        self.contact == Contact::Apart
            && (!self.face.is_some() || self.depths[0] + self.depths[1] < 0.0)
    }
}

/// A part of a line along which the same things are seen on its left and on its right.
#[derive(Clone, Copy)]
pub(crate) struct Stretch<'l> {
    pub line: &'l Line,
    pub ends: [DVec3; 2],
    pub beside: BySide<Beside>,
    /// The light falls on it. Only lines without faces are asked.
    pub reached: bool,
}

impl<'l> Stretch<'l> {
    /// A part of a line, with no word of what is beside it.
    #[inline]
    pub fn plain(line: &'l Line, ends: [DVec3; 2]) -> Self {
        Self {
            line,
            ends,
            beside: BySide([Beside::NOTHING; 2]),
            reached: false,
        }
    }

    #[inline]
    pub fn part(&self, span: Span) -> Self {
        let mut part = *self;
        part.ends = [span.from, span.to].map(|t| self.ends[0].lerp(self.ends[1], t));
        for beside in &mut part.beside.0 {
            let depths = Span::new(beside.depths[0], beside.depths[1]);
            beside.depths = [depths.at(span.from), depths.at(span.to)];
        }
        part
    }

    /// The segment of the surface that is seen on one side.
    #[inline]
    pub fn seen(&self, side: LineSide, viewpoint: &ViewOrigin) -> [DVec3; 2] {
        [0, 1].map(|end| viewpoint.at_depth(self.ends[end], self.beside[side].depths[end]))
    }

    /// The part of this stretch that lies over a part of [`seen`](Self::seen).
    #[inline]
    pub fn over(&self, side: LineSide, viewpoint: &ViewOrigin, seen: Span) -> Span {
        let [near, far] = (self.beside[side].depths).map(|depth| 1.0 + viewpoint.w * depth);
        let along = |u: f64| u * near / (u * near + (1.0 - u) * far);
        Span::new(along(seen.from), along(seen.to))
    }
}
