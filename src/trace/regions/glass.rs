//! Panes of glass, and the tint that they give to what lies behind them.

use std::collections::BTreeMap;

use super::clip::Stencil;
use super::rings::{Rings, rings};
use crate::base::geom::polyline;
use crate::base::layer::{Layer, Layers};
use crate::base::parallel;
use crate::scene::{Scene, Tint, View};
use crate::trace::brief::Brief;
use crate::trace::edges::{clip_lines, mesh_edges};
use crate::trace::prepared::Store;
use crate::trace::stages::Observer;
use crate::trace::tracing::{Area, Paint};

const EDGES: Layers = Layers::of(&[
    Layer::Contour,
    Layer::Border,
    Layer::Crease,
    Layer::Material,
]);

/// A part of the page where glass is the nearest surface, with its object and its tint.
type Pane = ((Option<u32>, Tint), Rings);

/// They are found as any area is, in a scene whose glass is opaque.
pub(in crate::trace) fn panes(scene: &Scene, view: &View, brief: &Brief) -> Vec<Pane> {
    let mut opaque = scene.clone();
    for material in &mut opaque.materials {
        material.see_through &= material.tint.is_none();
    }
    let staging = Store::default().prepare(&opaque, view, false);
    let (observer, prepared) = (Observer::new(&staging, Layers::NONE), &staging.prepared);
    let (world, creases) = (observer.world, prepared.creases(brief.form_rule()));
    let mut lines = mesh_edges(world, &observer.query(EDGES, Some(&creases)));
    let crossings = prepared.crossings(observer.bodies_in_frame());
    lines.extend(crossings.lines(world, true, Some(&creases)));
    lines.extend(clip_lines(world, observer.camera));
    let (frame, mut outlines) = (observer.frame_lines(), observer.visible(&lines));
    outlines.extend(observer.frame_pass(&frame));
    rings(observer.camera, &outlines, |beside| {
        let object = world.object(beside.face)?;
        let tint = scene.materials[world.material(beside.face) as usize].tint?;
        Some((brief.by_object.then_some(object), tint))
    })
}

/// Tints what lies behind each pane, and the paper too. `brightest` is the band of a plain colour.
pub(in crate::trace) fn glaze(mut areas: Vec<Area>, panes: Vec<Pane>, brightest: u8) -> Vec<Area> {
    let mut by_tint = BTreeMap::<Tint, Rings>::new();
    let covered = Stencil::new(areas.iter().flat_map(|area| &area.rings));
    let mut glazed = parallel::map(&panes, |((object, tint), rings)| Area {
        layer: Layer::Fill,
        object: *object,
        paint: Some(Paint {
            color: None,
            tint: Some(*tint),
            band: brightest,
        }),
        rings: without_slivers(covered.outside(rings)),
    });
    for ((_, tint), rings) in panes {
        by_tint.entry(tint).or_default().extend(rings);
    }
    for (tint, rings) in by_tint {
        let (pane, tint) = (Stencil::new(&rings), Some(tint));
        glazed.extend(parallel::map(&mut areas, |area| {
            let rings = without_slivers(pane.inside(&area.rings));
            if !rings.is_empty() {
                area.rings = without_slivers(pane.outside(&area.rings));
            }
            let paint = area.paint.map(|paint| Paint { tint, ..paint });
            Area {
                rings,
                paint,
                ..*area
            }
        }));
    }
    areas.extend(glazed);
    areas.retain(|area| !area.rings.is_empty());
    areas
}

/// Two outlines of one edge, each simplified by itself, leave threads between them.
fn without_slivers(mut rings: Rings) -> Rings {
    /// In pixels.
    const THINNEST: f64 = 0.04;
    rings.retain(|it| 2.0 * polyline::area(it).abs() > THINNEST * polyline::length(it, true));
    rings
}
