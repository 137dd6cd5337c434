//! From stretches of line to strokes.

mod chain;
mod crowding;
mod crumbs;
mod gaps;
mod merge;
mod weight;

use kurbo::Rect;

use crate::base::geom::tolerance::{COINCIDENT, ONE_RIM, WIDEST_ANGLE};
use crate::base::layer::Layer;
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::base::stroke::Stroke;
use crate::trace::brief::{Brief, Lighting};
use crate::trace::tracing::{Role, Segment};

pub(crate) use crowding::thin_hidden;
pub(super) use weight::weigh;

const EXACTLY: (f64, f32) = (COINCIDENT, WIDEST_ANGLE);

/// The strokes that the segments form, in the order of their layers.
pub(super) fn join(segments: &[Vec<Segment>], frame: Rect, brief: &Brief) -> Vec<Stroke> {
    if !brief.exact {
        return whole(segments, frame, brief);
    }
    let keys = merge::merge(segments, frame, EXACTLY, |_| true);
    keys.into_iter().flat_map(|(_, strokes)| strokes).collect()
}

/// As a person would draw them: joined across gaps, and with no crumbs beside them. Joining comes
/// first, so that a stroke is judged by all of itself.
fn whole(segments: &[Vec<Segment>], frame: Rect, brief: &Brief) -> Vec<Stroke> {
    let unit = brief.unit;
    // If outlines were merged as freely as the rest, each sharp tip would open.
    let is_outline = |it: &&Segment| it.key.is_some_and(|key| key.role == Role::Outline);
    let outlines = segments.iter().flatten().filter(is_outline);
    let outlines = [outlines.copied().collect()];
    let freely = (ONE_RIM.0 * unit, ONE_RIM.1);
    let (outlines, rest) = parallel::join(
        || merge::merge(&outlines, frame, EXACTLY, |_| true),
        || merge::merge(segments, frame, freely, |key| key.role != Role::Outline),
    );
    let pieces = outlines.into_iter().chain(rest).flat_map(|(key, strokes)| {
        (strokes.into_iter()).map(move |stroke| Piece::new(stroke, key.role, unit))
    });
    let mut pieces = gaps::join(pieces.collect(), unit);
    let edges = [
        Layer::Contour,
        Layer::Border,
        Layer::Crease,
        Layer::Intersection,
    ];
    let has_all_edges =
        brief.lighting == Lighting::All && edges.iter().all(|&it| brief.layers.has(it));
    crumbs::sweep(&mut pieces, frame, unit, has_all_edges);
    let mut strokes: Vec<Stroke> = pieces.into_iter().map(|piece| piece.stroke).collect();
    sort_by_key(&mut strokes, |it| {
        (it.layer, it.lit, it.object, it.material)
    });
    strokes
}

/// A stroke that is yet to be judged.
struct Piece {
    stroke: Stroke,
    /// In the page's units.
    length: f64,
    /// The weightiest of its parts'.
    role: Role,
}

impl Piece {
    fn new(stroke: Stroke, role: Role, unit: f64) -> Self {
        Self {
            length: stroke.length() / unit,
            stroke,
            role,
        }
    }

    fn is_faint(&self) -> bool {
        self.role == Role::Faint
    }
}
