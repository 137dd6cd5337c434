//! Cuts areas by other shapes: by the regions of a texture's colours, and by panes of glass.

use std::collections::BTreeMap;

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use kurbo::Rect;
use rayon::prelude::*;

use super::rings::Rings;
use crate::base::geom::Point;
use crate::base::layer::Layer;
use crate::scene::Tint;
use crate::trace::tracing::{Area, Paint};

pub(super) fn bounds<'p>(points: impl IntoIterator<Item = &'p Point>) -> Rect {
    let boxes = points.into_iter().map(|&it| Rect::from_points(it, it));
    boxes.reduce(|a, b| a.union(b)).unwrap_or_default()
}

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

/// Tints what lies behind each pane, and the paper too. `brightest` is the band of a plain colour.
pub(super) fn glaze(
    mut areas: Vec<Area>,
    panes: Vec<((Option<u32>, Tint), Rings)>,
    brightest: u8,
) -> Vec<Area> {
    let mut by_tint = BTreeMap::<Tint, Rings>::new();
    let covered = Stencil::new(areas.iter().flat_map(|area| &area.rings));
    let bare = |((object, tint), rings): &((Option<u32>, Tint), Rings)| Area {
        layer: Layer::Fill,
        object: *object,
        paint: Some(Paint {
            color: None,
            tint: Some(*tint),
            band: brightest,
        }),
        rings: without_slivers(covered.outside(rings)),
    };
    let mut glazed: Vec<Area> = panes.par_iter().map(bare).collect();
    for ((_, tint), rings) in panes {
        by_tint.entry(tint).or_default().extend(rings);
    }
    for (tint, rings) in by_tint {
        let pane = Stencil::new(&rings);
        let behind = |area: &mut Area| {
            let rings = without_slivers(pane.inside(&area.rings));
            if !rings.is_empty() {
                area.rings = without_slivers(pane.outside(&area.rings));
            }
            let paint = area.paint.map(|paint| Paint {
                tint: Some(tint),
                ..paint
            });
            Area {
                rings,
                paint,
                ..*area
            }
        };
        glazed.par_extend(
            areas
                .par_iter_mut()
                .map(behind)
                .filter(|it| !it.rings.is_empty()),
        );
    }
    areas.extend(glazed);
    areas.retain(|area| !area.rings.is_empty());
    areas
}

/// Two outlines of one edge, each simplified by itself, leave threads between them.
fn without_slivers(mut rings: Rings) -> Rings {
    /// In pixels.
    const THINNEST: f64 = 0.04;
    rings.retain(|ring| {
        let sides = ring.iter().zip(ring.iter().cycle().skip(1));
        let area = sides
            .clone()
            .map(|(&a, &b)| (a - ring[0]).cross(b - ring[0]));
        area.sum::<f64>().abs() > THINNEST * sides.map(|(&a, &b)| a.distance(b)).sum::<f64>()
    });
    rings
}
