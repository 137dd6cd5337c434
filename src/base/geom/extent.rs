//! Axis-aligned boxes in `f64`, and a tree that finds those near another with no rounding.

use glam::{DAffine3, DVec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::Bounds;

#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub least: DVec3,
    pub most: DVec3,
}

impl Extent {
    pub const EMPTY: Self = Self::new(DVec3::INFINITY, DVec3::NEG_INFINITY);

    pub const fn new(least: DVec3, most: DVec3) -> Self {
        Self { least, most }
    }

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let each = points.into_iter().map(|point| Self::new(point, point));
        each.fold(Self::EMPTY, Self::union)
    }

    /// From the least and the greatest along each axis.
    pub fn of_ranges(ranges: [[f64; 2]; 3]) -> Self {
        let [least, most] = [0, 1].map(|end| DVec3::from(ranges.map(|range| range[end])));
        Self::new(least, most)
    }

    /// Around the image of some bounds. Not finite if they are empty.
    pub fn placed(bounds: Bounds, transform: &DAffine3) -> Self {
        let (centre, half) = bounds.placed(transform);
        Self::new(centre - half, centre + half)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.most.max(other.most))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.least.max(other.least), self.most.min(other.most))
    }

    pub fn moved(self, by: DVec3) -> Self {
        Self::new(self.least + by, self.most + by)
    }

    pub fn grown(self, by: f64) -> Self {
        Self::new(self.least - by, self.most + by)
    }

    pub fn is_empty(self) -> bool {
        self.least.cmpgt(self.most).any()
    }

    pub fn is_finite(self) -> bool {
        self.least.is_finite() && self.most.is_finite()
    }

    pub fn centre(self) -> DVec3 {
        self.least.midpoint(self.most)
    }

    pub fn size(self) -> DVec3 {
        self.most - self.least
    }

    pub fn diagonal(self) -> f64 {
        self.size().length()
    }

    fn envelope(self) -> AABB<[f64; 3]> {
        AABB::from_corners(self.least.into(), self.most.into())
    }
}

/// Boxes, each with a number. Each kind of `RTree` compiles a copy of it, so boxes in space share this one.
#[derive(Default)]
pub(crate) struct Extents(RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>);

impl Extents {
    pub fn new(boxes: impl Iterator<Item = (usize, Extent)>) -> Self {
        let entries = boxes.map(|(number, it)| GeomWithData::new(it.envelope().into(), number));
        Self(RTree::bulk_load(entries.collect()))
    }

    pub fn insert(&mut self, number: usize, extent: Extent) {
        let entry = GeomWithData::new(extent.envelope().into(), number);
        self.0.insert(entry);
    }

    pub fn meeting(&self, extent: Extent) -> impl Iterator<Item = usize> {
        let found = self.0.locate_in_envelope_intersecting(extent.envelope());
        found.map(|it| it.data)
    }

    pub fn within(&self, extent: Extent) -> impl Iterator<Item = usize> {
        let found = self.0.locate_in_envelope(extent.envelope());
        found.map(|it| it.data)
    }
}
