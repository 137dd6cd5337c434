//! Gathers layers by their pens, and orders what each pen draws.

use super::drawing::{Drawing, DrawnLayer};
use super::inside::inside_first;
use super::mark::Mark;
use super::order::order_for_pen;
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::draw::style::PX_PER_MM;

/// What a plotter does for one numbered layer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PenReport {
    /// The layer's id, such as `contour` or `pen-2`.
    pub id: String,
    /// What plotter software selects it by.
    pub number: u32,
    /// In millimetres, with the pen down.
    pub drawn: f64,
    /// In millimetres, with the pen up, from the first stroke to the last.
    pub travel: f64,
    /// How often the pen lifts.
    pub lifts: usize,
}

impl Drawing {
    /// For each layer, if the drawing is meant for a plotter or names its pens.
    pub fn pens(&self) -> Vec<PenReport> {
        let report = |parts: &[DrawnLayer]| {
            let marks = || parts.iter().flat_map(|it| &it.marks);
            let hop = |(a, b): (&Mark, &Mark)| a.ends()[1].distance(b.ends()[0]);
            PenReport {
                id: parts[0].id(),
                number: parts[0].number(),
                drawn: marks().map(Mark::length).sum::<f64>() / PX_PER_MM,
                travel: marks().zip(marks().skip(1)).map(hop).sum::<f64>() / PX_PER_MM,
                lifts: marks().count(),
            }
        };
        let penned = self
            .written()
            .filter(|it| self.plotted || it[0].pen.is_some());
        penned.map(report).collect()
    }
}

/// Brings the layers of each pen together, where the topmost of them was. A `plotted` pen has one
/// look, that of its topmost layer, and its strokes are joined and ordered across them all.
pub(super) fn gather(layers: Vec<DrawnLayer>, plotted: bool, grouped: bool) -> Vec<DrawnLayer> {
    let ids: Vec<String> = layers.iter().map(DrawnLayer::id).collect();
    let mut placed: Vec<_> = (ids.iter().map(|id| ids.iter().rposition(|it| it == id)))
        .zip(layers)
        .collect();
    sort_by_key(&mut placed, |it| it.0);
    let mut layers: Vec<DrawnLayer> = placed.into_iter().map(|it| it.1).collect();
    if !plotted {
        return layers;
    }
    layers.dedup_by(|upper, lower| {
        let shares = upper.pen.is_some() && upper.pen == lower.pen;
        if shares {
            std::mem::swap(upper, lower);
            lower.marks.append(&mut upper.marks);
            for mark in &mut lower.marks {
                mark.color = lower.color;
            }
        }
        shares
    });
    parallel::each(&mut layers, |drawn| {
        let marks = std::mem::take(&mut drawn.marks);
        drawn.marks = inside_first(marks, grouped, &|marks| ordered(marks, grouped));
    });
    layers
}

fn ordered(mut marks: Vec<Mark>, grouped: bool) -> Vec<Mark> {
    // A joined mark could not say which object, material or lighting it has.
    let group = |it: &Mark| it.object.filter(|_| grouped);
    let key = |it: &Mark| (group(it), it.color, it.object, it.material, it.lit);
    sort_by_key(&mut marks, key);
    let sizes: Vec<_> = marks
        .chunk_by(|a, b| key(a) == key(b))
        .map(<[_]>::len)
        .collect();
    let mut marks = marks.into_iter();
    let ordered = |size| order_for_pen(marks.by_ref().take(size).collect());
    sizes.into_iter().flat_map(ordered).collect()
}
