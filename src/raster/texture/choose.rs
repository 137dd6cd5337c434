//! Which chains are worth a line: those that stand out from what lies round them.

use glam::Vec2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::base::geom::{Cells, Image};
use crate::raster::crest::{Chain, Crests, length};
use crate::raster::grid::{as_point, cells};

/// Clutter is measured in cells of so many samples, and blurred over so many cells.
const CELL: f32 = 8.0;
const NEIGHBOURHOOD: f32 = 1.6;
/// No crest counts for more clutter than this.
const LOUDEST: f32 = 3.5;
/// Among lines of its own strength this many samples apart, a line has no strength left.
const CROWDED: f32 = 3.6;
/// A chain of this length has to be twice as strong as an endless one.
const SHORT: f32 = 26.0;
const SHORTEST: f32 = 7.0;
const SHORTEST_IN_HUE: f32 = 45.0;
/// A loop up to this size is a hole of a grille, if so many like it lie within this reach.
const SMALLEST_HOLE: f32 = 1.5;
const LARGEST_HOLE: f32 = 15.0;
const FEWEST_HOLES: usize = 11;
const GRILLE_REACH: f32 = 42.0;
/// Holes to a cell, from which a place lies among them.
const AMONG_HOLES: f32 = 0.04;
/// What is shorter than this, and lies this near the holes, is more of the grille.
const GRILLE_LINE: f32 = 160.0;
const GRILLE_CLUTTER: f32 = 0.9;

pub struct Mark {
    pub points: Vec<Vec2>,
    pub closed: bool,
    pub kind: Kind,
    /// Which of two marks keeps a place that both want.
    pub weight: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Edge,
    /// A painted line, with its width.
    Line(f32),
    Groove(f32),
    /// An edge whose place is known only roughly.
    Soft,
    /// The outline of a letter.
    Letter,
    /// One hole of a grille.
    Dot,
}

/// Where chains were found.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Paint,
    /// In a coarser image of the hue alone.
    Hue,
    Relief,
}

/// `holes` are those that are known already. The grille that they make gets no other mark.
pub fn marks(crests: &Crests, chains: Vec<Chain>, known: &[Hole], source: Source) -> Vec<Mark> {
    let (size, all) = (crests.size(), crests.all.iter());
    let clutter = density(size, all.map(|it| (it.at, it.strength.min(LOUDEST))));
    let outlines = (chains.iter()).map(|it| (it.crests.iter().map(|it| it.at), it.closed));
    let holes = holes(outlines);
    let counted = |hole: &Hole| (hole.centre, CELL * CELL);
    let mut grille = density(size, holes.iter().flatten().chain(known).map(counted));
    grille.values = spread(&grille.values, &clutter.values);
    let known = density(size, known.iter().map(counted));
    let mark = |(chain, hole): (Chain, Option<Hole>)| {
        let (strength, length) = (chain.mean(|it| it.strength), chain.length());
        let width = chain.mean(|it| it.width);
        if let Some(hole) = hole {
            let is_new =
                known.between(as_point(hole.centre)) < AMONG_HOLES && source != Source::Hue;
            return (strength > 1.5 && is_new).then(|| hole.mark());
        }
        // Its own crests are no clutter, and a middle has two rows of them.
        let rows = if width > 0.0 { 2.0 } else { 1.0 };
        let own = rows * strength.min(LOUDEST) / (CELL * NEIGHBOURHOOD * 2.5);
        let around = chain.mean(|it| (clutter.between(as_point(it.at)) - own).max(0.0));
        let softness = chain.mean(|it| it.softness);
        let length = length / softness.sqrt() * if chain.closed { 1.5 } else { 1.0 };
        let in_grille = chain.mean(|it| grille.between(as_point(it.at)));
        let is_grille = length < GRILLE_LINE && in_grille > 0.5;
        let stands_out = strength - CROWDED * around > 1.0 + SHORT / length;
        let shortest = if source == Source::Hue {
            SHORTEST_IN_HUE
        } else {
            SHORTEST
        };
        let points: Vec<_> = chain.crests.iter().map(|it| it.at).collect();
        let kind = match source {
            Source::Relief => Kind::Groove(width),
            Source::Hue => Kind::Soft,
            Source::Paint if in_grille > 0.3 && is_scalloped(&points) => Kind::Soft,
            Source::Paint if width > 0.0 => Kind::Line(width),
            Source::Paint => Kind::Edge,
        };
        let claim = match kind {
            Kind::Groove(_) => 0.5,
            Kind::Soft if source == Source::Paint => 0.1,
            _ => 1.0,
        };
        (stands_out && length > shortest && !is_grille).then(|| Mark {
            points,
            closed: chain.closed,
            kind,
            weight: length * strength.min(LOUDEST) * rows * claim,
        })
    };
    chains.into_iter().zip(holes).filter_map(mark).collect()
}

/// As the rim of a grille is, where it cuts through holes.
fn is_scalloped(points: &[Vec2]) -> bool {
    let length = |step: usize| length(points.iter().step_by(step).chain(points.last()).copied());
    length(1) > 1.1 * length(16)
}

#[derive(Clone, Copy)]
pub struct Hole {
    pub centre: Vec2,
    /// Half of the tick that stands for it.
    arm: Vec2,
}

impl Hole {
    pub fn mark(self) -> Mark {
        Mark {
            points: vec![self.centre - self.arm, self.centre + self.arm],
            closed: false,
            kind: Kind::Dot,
            weight: 0.0,
        }
    }
}

/// For each outline, closed or not, the hole that it is, if it is one of many.
pub fn holes<P: ExactSizeIterator<Item = Vec2> + Clone>(
    outlines: impl Iterator<Item = (P, bool)>,
) -> Vec<Option<Hole>> {
    let hole = |(points, closed): (P, bool)| {
        let places = || points.clone();
        let centre = places().sum::<Vec2>() / points.len() as f32;
        let size = 2.0 * places().map(|at| at.distance(centre)).fold(0.0, f32::max);
        let length = length(places());
        let is_round = (closed || length > 1.8 * size) && length < 3.2 * size;
        (is_round && (SMALLEST_HOLE..LARGEST_HOLE).contains(&size)).then(|| {
            // Twice the angle, so that opposite offsets add up.
            let axis: Vec2 = places().map(|at| (at - centre).rotate(at - centre)).sum();
            let oblong =
                axis.length() / places().map(|at| at.distance_squared(centre)).sum::<f32>();
            let arm = Vec2::from_angle(axis.to_angle() / 2.0) * (0.3 + 0.15 * oblong * size);
            (Hole { centre, arm }, size)
        })
    };
    let loops: Vec<_> = outlines.map(hole).collect();
    let place = |&(hole, size): &(Hole, f32)| GeomWithData::new(hole.centre.to_array(), size);
    let tree = RTree::bulk_load(loops.iter().flatten().map(place).collect());
    let among_many = |&(hole, size): &(Hole, f32)| {
        let near = tree.locate_within_distance(hole.centre.to_array(), GRILLE_REACH.powi(2));
        let alike = near.filter(|other| other.data.max(size) < 1.5 * other.data.min(size));
        alike.take(FEWEST_HOLES).count() == FEWEST_HOLES
    };
    let each = loops.iter().map(|it| it.filter(among_many));
    each.map(|it| Some(it?.0)).collect()
}

/// An amount for each sample, on a coarse grid.
fn density(size: [usize; 2], amounts: impl Iterator<Item = (Vec2, f32)>) -> Cells<f32> {
    /// Room for the blur.
    const RIM: f64 = 8.0;
    let mut cells = cells::<f32>(size, CELL.into(), RIM);
    amounts.for_each(|(at, amount)| *cells.at(as_point(at)) += amount / (CELL * CELL));
    cells.values = cells.values.blurred_by(NEIGHBOURHOOD);
    cells
}

/// 1 among the holes, and in the clutter that joins them: there the grille turns away, and its holes
/// run together.
fn spread(holes: &Image, clutter: &Image) -> Image {
    let mut reached = Image::new(holes.width, holes.height);
    let cells = (0..holes.height).flat_map(|y| (0..holes.width).map(move |x| (x, y)));
    let mut next = Vec::from_iter(cells.filter(|&(x, y)| holes.get(x, y) > AMONG_HOLES));
    while let Some((x, y)) = next.pop() {
        let is_new = std::mem::replace(reached.get_mut(x, y), 1.0) == 0.0;
        if is_new && clutter.get(x, y) * CROWDED > GRILLE_CLUTTER {
            next.extend([(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]);
        }
    }
    reached
}
