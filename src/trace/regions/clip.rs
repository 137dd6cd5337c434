//! Cuts areas by other shapes: by the regions of a texture's colours, and by panes of glass.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use kurbo::Rect;

use super::rings::Rings;
use crate::base::geom::Point;
use crate::base::geom::polyline::bounds;

/// Rings by the even-odd rule, each with its bounds.
pub(super) struct Stencil(Vec<(Rect, Vec<[f64; 2]>)>);

impl Stencil {
    pub fn new<'r>(rings: impl IntoIterator<Item = &'r Vec<Point>>) -> Self {
        let ring = |ring: &Vec<Point>| (bounds(ring), ring.iter().map(|it| [it.x, it.y]).collect());
        Self(rings.into_iter().map(ring).collect())
    }

    /// The part of an area that lies inside it.
    pub fn inside(&self, area: &Rings) -> Rings {
        self.overlay(area, OverlayRule::Intersect)
            .unwrap_or_default()
    }

    pub fn outside(&self, area: &Rings) -> Rings {
        (self.overlay(area, OverlayRule::Difference)).unwrap_or_else(|| area.clone())
    }

    /// `None` if none of its rings comes near the area.
    fn overlay(&self, area: &Rings, rule: OverlayRule) -> Option<Rings> {
        let within = bounds(area.iter().flatten());
        let near = self.0.iter().filter(|ring| ring.0.overlaps(within));
        let near: Vec<_> = near.map(|ring| ring.1.clone()).collect();
        let own: Vec<_> = Self::new(area).0.into_iter().map(|ring| ring.1).collect();
        let shapes = (!near.is_empty()).then(|| own.overlay(&near, rule, FillRule::EvenOdd))?;
        let ring = |ring: Vec<[f64; 2]>| ring.into_iter().map(|[x, y]| Point::new(x, y)).collect();
        Some(shapes.into_iter().flatten().map(ring).collect())
    }
}
