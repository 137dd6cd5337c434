//! Joins strokes across gaps that any pen would fill. Lengths are in the page's units.

use kurbo::Vec2;

use super::Piece;
use crate::base::geom::{Joints, Junctions, Point};
use crate::base::layer::{Kind, Layer, Layers};
use crate::base::order::Extremes;
use crate::base::parallel;
use crate::trace::tracing::Role;

const WIDEST_GAP: f64 = 2.0;
/// The length over which the heading of an end is taken.
const HEADING: f64 = 3.0;
/// The cosine of the sharpest turn across a gap (110°).
const SHARPEST: f64 = -0.35;
/// A shorter piece takes the layer of the line that it carries on.
const SHORT: f64 = 4.0;
/// An end weighs no more than so many others, which bounds the work in a clot.
const MOST_PARTNERS: usize = 8;

const OF_THE_MODEL: Layers = Layers::of_kind(Kind::Edge)
    .with(Layer::Silhouette)
    .without(Layer::Loose);

fn key(piece: &Piece) -> (Layer, Option<bool>, Option<u32>, Option<u32>) {
    let it = &piece.stroke;
    (it.layer, it.lit, it.object, it.material)
}

/// Where an end lies, and the way that the pen is going as it gets there. Those of piece `i` are
/// `2i` and `2i + 1`.
fn end(pieces: &[Piece], end: usize, unit: f64) -> (Point, Vec2) {
    let points = &pieces[end / 2].stroke.points;
    let at = |k: usize| points[[k, points.len() - 1 - k][end % 2]];
    let far = (1..points.len()).find(|&k| at(k).distance(at(0)) > HEADING * unit);
    let behind = at(far.unwrap_or(points.len() - 1));
    (at(0), (at(0) - behind).normalize())
}

pub(super) fn join(pieces: Vec<Piece>, unit: f64) -> Vec<Piece> {
    let (mut whole, open): (Vec<_>, Vec<_>) = pieces.into_iter().partition(|it| it.stroke.closed);
    let mut chains = Vec::new();
    pair_ends(&open, unit).chains(|entries, closed| {
        let chain = entries.iter().map(|end| (&open[end / 2], end % 2 == 1));
        chains.push((Vec::from_iter(chain), closed));
    });
    whole.extend(parallel::flat_map(chains.chunks_mut(256), |chains| {
        let mut made = Vec::with_capacity(chains.len());
        for (chain, closed) in chains {
            splice(chain, *closed, unit, &mut made);
        }
        made
    }));
    whole
}

/// Pairs like with like first, and the nearest and straightest first among those.
fn pair_ends(pieces: &[Piece], unit: f64) -> Joints {
    let ends: Vec<_> = (0..2 * pieces.len())
        .map(|k| end(pieces, k, unit))
        .collect();
    let mut junctions = Junctions::new(WIDEST_GAP * unit, ends.len());
    ends.iter().for_each(|end| _ = junctions.add(end.0));
    let cost = |a: usize, b: usize| {
        let (first, second) = (&pieces[a / 2], &pieces[b / 2]);
        let (gap, shorter) = (
            (ends[b].0 - ends[a].0) / unit,
            first.length.min(second.length),
        );
        let tier = if key(first) == key(second) {
            f64::from(u8::from(first.is_faint()) + u8::from(second.is_faint()))
        } else {
            let of_model = [first, second]
                .iter()
                .all(|it| OF_THE_MODEL.has(it.stroke.layer));
            (of_model && shorter < SHORT && first.stroke.lit == second.stroke.lit).then_some(3.0)?
        };
        // A speck has no heading to speak of.
        let straight = if shorter < 1.0 {
            0.0
        } else {
            -ends[a].1.dot(ends[b].1)
        };
        let doubles_back = gap.dot(ends[a].1).min(-gap.dot(ends[b].1)) < -WIDEST_GAP / 2.0;
        let is_knot = a / 2 == b / 2 && first.length < 3.0 * WIDEST_GAP;
        // Ripples lie thick, and would add up to a line that is not there.
        let is_scribble =
            (first.is_faint() || second.is_faint()) && (straight < 0.8 || gap.hypot() > 0.5);
        (straight > SHARPEST && !is_scribble && !doubles_back && !is_knot)
            .then(|| 10.0 * tier + gap.hypot() - straight + 2.0 / (1.0 + shorter))
    };
    let pairs_of = |a: usize| {
        let mut pairs = Vec::new();
        junctions.near(ends[a].0, |b| {
            if (b as usize) < a && pairs.len() < MOST_PARTNERS {
                pairs.extend(cost(a, b as usize).map(|cost| (cost, a, b as usize)));
            }
        });
        pairs
    };
    Joints::cheapest(pieces.len(), parallel::gather(ends.len(), 1024, pairs_of))
}

/// Makes strokes of a chain of pieces, each of them perhaps reversed: one for each run of a layer,
/// where short runs go with the one before.
fn splice(chain: &mut [(&Piece, bool)], closed: bool, unit: f64, whole: &mut Vec<Piece>) {
    let same = |a: &(&Piece, bool), b: &(&Piece, bool)| key(a.0) == key(b.0);
    if closed {
        let turn = chain.windows(2).position(|pair| !same(&pair[0], &pair[1]));
        chain.rotate_left(turn.map_or(0, |at| at + 1));
    }
    let length = |run: &[(&Piece, bool)]| run.iter().map(|it| it.0.length).sum::<f64>();
    let longest = chain.chunk_by(same).most_by(|run| length(run));
    let first = chain.chunk_by(same).find(|run| length(run) >= SHORT);
    let Some(mut model) = first.or(longest).map(|run| run[0].0) else {
        return;
    };
    let blank = |model: &Piece| (model.stroke.part(&[]), Role::Faint);
    let mut made = vec![blank(model)];
    for run in chain.chunk_by(same) {
        if length(run) >= SHORT && key(run[0].0) != key(model) {
            model = run[0].0;
            made.push(blank(model));
        }
        let last = made.len() - 1;
        let (stroke, role) = &mut made[last];
        for &(piece, reversed) in run {
            *role = piece.role.max(*role);
            let count = piece.stroke.points.len();
            for k in (0..count).map(|k| if reversed { count - 1 - k } else { k }) {
                if stroke.points.last() != Some(&piece.stroke.points[k]) {
                    stroke.points.push(piece.stroke.points[k]);
                    stroke.depths.push(piece.stroke.depths[k]);
                }
            }
        }
    }
    if let ([(stroke, _)], true) = (&mut made[..], closed) {
        if stroke.points.len() > 3 && stroke.points.first() == stroke.points.last() {
            stroke.points.pop();
            stroke.depths.pop();
        }
        stroke.closed = stroke.points.len() > 2;
    }
    whole.extend((made.into_iter()).map(|(stroke, role)| Piece::new(stroke, role, unit)));
}
