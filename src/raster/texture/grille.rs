//! Small holes in even rows. They are too close for their rims to be drawn, so each gets a dot.

use glam::Vec2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::choose::{Kind, Mark};
use crate::raster::crest::length;

/// In samples: the sizes of a hole.
const SIZES: std::ops::Range<f32> = 1.5..15.0;
/// A loop is a hole if so many like it lie within this reach, and most of those stand in rows.
const FEWEST: usize = 11;
const REACH: f32 = 42.0;
/// In a row, the next lies opposite the last to within this share of their distance.
const EVEN: f32 = 0.22;

#[derive(Clone, Copy)]
struct Loop {
    centre: Vec2,
    size: f32,
    /// Half of the tick that stands for it.
    arm: Vec2,
    /// Its lesser size.
    width: f32,
}

/// For each outline, closed or not, its dot if it is a hole.
pub fn holes<P: ExactSizeIterator<Item = Vec2> + Clone>(
    outlines: impl Iterator<Item = (P, bool)>,
) -> Vec<Option<Mark>> {
    let round = |(points, closed): (P, bool)| {
        let places = || points.clone();
        let centre = places().sum::<Vec2>() / points.len() as f32;
        let size = 2.0 * places().map(|at| at.distance(centre)).fold(0.0, f32::max);
        let length = length(places());
        let is_round = (closed || length > 1.8 * size) && length < 3.2 * size;
        (is_round && SIZES.contains(&size)).then(|| {
            // Twice the angle, so that opposite offsets add up.
            let axis: Vec2 = places().map(|at| (at - centre).rotate(at - centre)).sum();
            let oblong =
                axis.length() / places().map(|at| at.distance_squared(centre)).sum::<f32>();
            let arm = Vec2::from_angle(axis.to_angle() / 2.0) * (0.3 + 0.15 * oblong * size);
            Loop {
                centre,
                size,
                arm,
                width: size * ((1.0 - oblong) / (1.0 + oblong)).max(0.0).sqrt(),
            }
        })
    };
    let loops = Vec::from_iter(outlines.map(round));
    let place = |(k, it): (usize, &Option<Loop>)| {
        it.map(|it| GeomWithData::new(it.centre.to_array(), (k, it.size)))
    };
    let tree = RTree::bulk_load(loops.iter().enumerate().filter_map(place).collect());
    let nearest = |at: Vec2| tree.nearest_neighbor_iter(at.to_array());
    let is_in_row = |own: Loop| {
        nearest(own.centre).skip(1).take(2).all(|last| {
            let step = own.centre - Vec2::from(*last.geom());
            let next = nearest(own.centre + step)
                .next()
                .map(|it| Vec2::from(*it.geom()));
            next.is_some_and(|it| it.distance(own.centre + step) < EVEN * step.length())
        })
    };
    let in_rows = Vec::from_iter(loops.iter().map(|it| it.is_some_and(is_in_row)));
    let is_hole = |own: &Loop| {
        let near = tree.locate_within_distance(own.centre.to_array(), REACH * REACH);
        let alike = near.filter(|it| it.data.1.max(own.size) < 1.5 * it.data.1.min(own.size));
        let (all, even) = alike.fold((0, 0), |(all, even), it| {
            (all + 1, even + usize::from(in_rows[it.data.0]))
        });
        all >= FEWEST && 3 * even >= all
    };
    let dot = |own: Loop| Mark {
        points: vec![own.centre - own.arm, own.centre + own.arm],
        closed: false,
        kind: Kind::Dot(own.width),
        scale: 1.0,
        weight: 0.0,
    };
    loops.iter().map(|it| it.filter(is_hole).map(dot)).collect()
}
