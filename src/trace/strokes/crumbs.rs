//! Drops the stubs and tiny loops that tell of nothing. A line of the model goes only if it is
//! faint, or lies under a longer one or echoes it, so no part is lost; and no outline is opened. Lengths are
//! in the page's units.

use kurbo::Rect;

use super::Piece;
use crate::base::geom::{Cells, Point};
use crate::base::layer::Layer;
use crate::base::order::{rank, sort_by_key};
use crate::trace::tracing::Role;

/// A shorter stroke is dropped if all of it lies against one that is twice as long.
const STUB: f64 = 6.0;
/// The same for a line of the light.
const LIGHT_STUB: f64 = 12.0;
/// A line of the light is dropped wherever it lies if it is shorter than these, open and closed.
const LIGHT_SPECK: [f64; 2] = [3.0, 10.0];
/// And so is a faint contour, and any line but an outline.
const FAINT_SPECK: f64 = 16.0;
const SPECK: f64 = 1.5;
/// Among more such specks than this, a faint contour must be longer in proportion, up to this factor.
const RIPPLES: (f64, f64) = (2.0, 4.0);
/// A faint contour of any length is dropped if all of it lies this near a line that is not, or twice as far from
/// one that is far longer.
const SHOULDER: usize = 3;
/// So is a shorter, straight line that meets none at either end.
const ECHO: f64 = 80.0;

fn is_light(piece: &Piece) -> bool {
    matches!(piece.stroke.layer, Layer::LightContour | Layer::Shadow)
}

fn ends(piece: &Piece) -> impl Iterator<Item = Point> {
    let points = &piece.stroke.points;
    points.first().into_iter().chain(points.last()).copied()
}

/// Unless the drawing `has_all_edges`, one may well end at nothing.
pub(super) fn sweep(pieces: &mut Vec<Piece>, frame: Rect, unit: f64, has_all_edges: bool) {
    // Each is judged against those before it, so ink that is dropped excuses no other.
    let is_hidden = |it: &Piece| it.stroke.layer == Layer::Hidden;
    let tier = |it: &Piece| [is_hidden(it), is_light(it), it.is_faint()];
    let mut order: Vec<usize> = (0..pieces.len()).collect();
    sort_by_key(&mut order, |&it| {
        (tier(&pieces[it]), rank(-pieces[it].length))
    });
    // The length of the longest stroke through each cell.
    let (mut ink, mut kept) = (Cells::<u8>::new(frame, unit), vec![false; pieces.len()]);
    let step = ink.side();
    let mut firm_ends = Cells::<bool>::new(frame, unit);
    let mut ripples = Cells::<u8>::new(frame, FAINT_SPECK / 2.0 * unit);
    for piece in pieces
        .iter()
        .filter(|it| it.is_faint() && it.length < FAINT_SPECK)
    {
        let count = ripples.at(piece.stroke.points[0]);
        *count = count.saturating_add(1);
    }
    let roughness = |piece: &Piece| {
        let around = |&point| ripples.around(point, 1).map(f64::from).sum::<f64>();
        let most = piece.stroke.points.iter().map(around).fold(0.0, f64::max);
        (most / RIPPLES.0).clamp(1.0, RIPPLES.1)
    };
    let mut all_ends = Cells::<u8>::new(frame, unit);
    for end in pieces
        .iter()
        .filter(|it| it.length > STUB / 2.0)
        .flat_map(ends)
    {
        *all_ends.at(end) = all_ends.get(end).saturating_add(1);
    }
    for index in order {
        let piece = &pieces[index];
        let lies_by = |reach: usize, least: f64| {
            let least = least.max(1.0) as u8;
            (piece.stroke.walk(step)).all(|point| ink.around(point, reach).any(|it| it >= least))
        };
        let is_stub = |limit: f64| piece.length < limit && lies_by(1, 2.0 * piece.length);
        // As where the lip of a groove hides its crease for a while.
        let fills_gap = || ends(piece).all(|end| firm_ends.around(end, 2).any(|it| it));
        // The edges of a solid end at other edges. This is the far side of a groove, which shows now and then.
        let is_loose =
            |end| ink.get(end) == 0 && all_ends.around(end, 1).map(u32::from).sum::<u32>() < 2;
        let is_echo = || {
            let points = &piece.stroke.points;
            let is_straight =
                points[0].distance(points[points.len() - 1]) > 0.95 * piece.length * unit;
            has_all_edges
                && piece.length < ECHO
                && is_straight
                && ends(piece).all(is_loose)
                && lies_by(2 * SHOULDER, 3.0 * piece.length)
        };
        let is_crumb = match piece.stroke.layer {
            _ if piece.role == Role::Outline => piece.stroke.closed && is_stub(STUB / 2.0),
            _ if piece.is_faint()
                && piece.length > STUB / 2.0
                && fills_gap()
                && !lies_by(1, 1.0) =>
            {
                false
            }
            _ if piece.is_faint() && !piece.stroke.closed => {
                piece.length < FAINT_SPECK * roughness(piece)
                    || lies_by(SHOULDER, FAINT_SPECK)
                    || lies_by(2 * SHOULDER, 4.0 * piece.length)
            }
            _ if is_light(piece) => {
                piece.length < LIGHT_SPECK[usize::from(piece.stroke.closed)] || is_stub(LIGHT_STUB)
            }
            Layer::Loose | Layer::Hidden => is_stub(STUB / 2.0),
            _ => is_stub(STUB) || is_echo() || piece.length < SPECK && lies_by(SHOULDER, STUB),
        };
        if !is_crumb {
            kept[index] = true;
            if !piece.is_faint() && !piece.stroke.closed && piece.length > STUB {
                ends(piece).for_each(|end| *firm_ends.at(end) = true);
            }
            let length = piece.length.ceil() as u8;
            piece.stroke.walk(step).for_each(|point| {
                let cell = ink.at(point);
                *cell = length.max(*cell);
            });
        }
    }
    let mut kept = kept.into_iter();
    pieces.retain(|_| kept.next() == Some(true));
}
