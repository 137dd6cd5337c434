//! Axis-aligned boxes.

use glam::{DAffine3, DVec3, Vec3A};

use super::tolerance::FILTER_ERROR;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        min: Vec3A::INFINITY,
        max: Vec3A::NEG_INFINITY,
    };

    pub fn around(points: impl IntoIterator<Item = Vec3A>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, p| Self {
            min: bounds.min.min(p),
            max: bounds.max.max(p),
        })
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    pub fn centre(&self) -> Vec3A {
        self.min * 0.5 + self.max * 0.5
    }

    /// Rounded up, so that centre and half together hold the box.
    pub fn half(&self) -> Vec3A {
        (self.max * 0.5 - self.min * 0.5) + self.reach() * f32::EPSILON
    }

    /// The largest magnitude of each coordinate.
    pub fn reach(&self) -> Vec3A {
        self.min.abs().max(self.max.abs())
    }

    pub fn diagonal(&self) -> f64 {
        (self.max.as_dvec3() - self.min.as_dvec3()).length()
    }

    /// The centre and half extents of the box around this one's image.
    pub fn placed(&self, transform: &DAffine3) -> (DVec3, DVec3) {
        let half = transform.matrix3.abs() * self.half().as_dvec3();
        (transform.transform_point3(self.centre().as_dvec3()), half)
    }

    /// A box that holds the given one with room for the rounding of tests in `f32`.
    pub fn holding(centre: DVec3, half: DVec3) -> Self {
        let half = half + (centre.abs() + half) * f64::from(2.0 * FILTER_ERROR);
        Self {
            min: (centre - half).as_vec3a(),
            max: (centre + half).as_vec3a(),
        }
    }
}
