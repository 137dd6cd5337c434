//! The surfaces that machines make. Each is a line or a circle, turned about an axis.

use glam::{DVec2, DVec3};

/// From the simplest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Plane,
    Cylinder,
    Cone,
    Sphere,
    Torus,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub kind: Kind,
    /// On the axis.
    pub origin: DVec3,
    pub axis: DVec3,
    /// From the origin, square to the axis, to the profile: to its line, or to its circle's centre.
    pub radius: f64,
    /// The radius of the profile's circle; 0 for a line.
    pub tube: f64,
    /// The normal of the profile's line, outwards and along the axis.
    pub slope: DVec2,
}

/// A point, in the terms of a shape.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// From the axis towards it: of unit length, or zero on the axis.
    pub outward: DVec3,
    /// From the axis, and along it.
    pub at: DVec2,
    /// The shape's normal there, in the same two directions.
    pub slope: DVec2,
    /// Above the shape, along that normal.
    pub height: f64,
}

impl Kind {
    /// Whether its profile is a line.
    pub fn is_ruled(self) -> bool {
        self < Self::Sphere
    }
}

impl Shape {
    pub(super) fn plane(origin: DVec3, normal: DVec3) -> Self {
        Self {
            kind: Kind::Plane,
            origin,
            axis: normal,
            radius: 0.0,
            tube: 0.0,
            slope: DVec2::Y,
        }
    }

    #[inline]
    pub(super) fn place(&self, point: DVec3) -> Place {
        let along = (point - self.origin).dot(self.axis);
        let aside = point - self.origin - self.axis * along;
        let (out, tiny) = (aside.length(), f64::MIN_POSITIVE);
        let offset = DVec2::new(out - self.radius, along);
        let slope = match self.kind.is_ruled() {
            true => self.slope,
            false => offset * (1.0 / (offset.length() + tiny)),
        };
        Place {
            outward: aside * (1.0 / (out + tiny)),
            at: DVec2::new(out, along),
            slope,
            height: offset.dot(slope) - self.tube,
        }
    }

    /// That of [`place`](Self::place), sooner.
    #[inline]
    pub(super) fn height(&self, point: DVec3) -> f64 {
        let along = (point - self.origin).dot(self.axis);
        let offset = DVec2::new(
            (point - self.origin - self.axis * along).length() - self.radius,
            along,
        );
        if self.kind.is_ruled() {
            offset.dot(self.slope)
        } else {
            offset.length() - self.tube
        }
    }

    #[inline]
    pub(super) fn normal(&self, place: &Place) -> DVec3 {
        place.outward * place.slope.x + self.axis * place.slope.y
    }

    /// A cone has no normal at its tip.
    #[inline]
    pub(super) fn is_tip(&self, place: &Place, tolerance: f64) -> bool {
        self.kind == Kind::Cone && place.at.x < 4.0 * tolerance
    }

    /// The radius of its tightest bend, where that is the same all over.
    pub fn bend(&self) -> Option<f64> {
        match self.kind {
            Kind::Plane | Kind::Cone => None,
            Kind::Cylinder => Some(self.radius),
            Kind::Sphere | Kind::Torus => Some(self.tube),
        }
    }

    /// Its curvature near a point and along a way, positive where it bends away from its normal.
    pub(super) fn curvature(&self, point: DVec3, way: DVec3) -> f64 {
        let place = self.place(point);
        let way = way
            .reject_from_normalized(self.normal(&place))
            .normalize_or_zero();
        let around = way.dot(self.axis.cross(place.outward)).powi(2);
        let over = if self.kind.is_ruled() {
            0.0
        } else {
            1.0 / self.tube
        };
        match self.kind {
            Kind::Sphere => over,
            _ => around * place.slope.x / place.at.x.max(f64::MIN_POSITIVE) + (1.0 - around) * over,
        }
    }

    /// A point on the way between two of its points. A ring or a meridian that holds both holds it.
    pub(super) fn between(&self, ends: [DVec3; 2], t: f64) -> DVec3 {
        // The share of a chord that is seen under that share of its angle.
        let even = |sine: f64, cosine: f64| match sine.atan2(cosine) {
            angle if angle > 1e-4 => 0.5 + (angle * (t - 0.5)).tan() / (2.0 * (angle / 2.0).tan()),
            _ => t,
        };
        let chord = |a: DVec3, b: DVec3| ends[0].lerp(ends[1], even(a.cross(b).length(), a.dot(b)));
        if self.kind == Kind::Sphere {
            let chord = chord(ends[0] - self.origin, ends[1] - self.origin);
            return self.origin + (chord - self.origin).normalize_or_zero() * self.tube;
        }
        let [a, b] = ends.map(|end| self.place(end));
        let mut at = a.at.lerp(b.at, t);
        if self.kind == Kind::Torus {
            let out = self.tube + a.height + (b.height - a.height) * t;
            let t = even(a.slope.perp_dot(b.slope).abs(), a.slope.dot(b.slope));
            at = DVec2::X * self.radius + a.slope.lerp(b.slope, t).normalize_or_zero() * out;
        }
        let chord = chord(a.outward * a.at.x, b.outward * b.at.x);
        self.origin + self.place(chord).outward * at.x + self.axis * at.y
    }

    /// Whether two of its points lie on one ring or on one meridian.
    pub(super) fn is_along_grid(&self, ends: [DVec3; 2], tolerance: f64) -> bool {
        let [a, b] = ends.map(|end| self.place(end));
        let aside = a.outward.distance(b.outward) * a.at.x.min(b.at.x);
        self.kind != Kind::Sphere && aside.min(a.at.distance(b.at)) <= tolerance
    }
}
