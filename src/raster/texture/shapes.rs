//! Small shapes of two tones: letters, and the holes of a grille. Their edges lie too close together
//! to be followed one by one, so they are outlined where the lightness is half way between the tones.

use std::f32::consts::PI;

use glam::Vec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::super::paint::Paint;
use crate::base::geom::{Border, Image, Partition, borders};
use crate::raster::grid::as_place;

/// The two tones are the extremes over three blocks each way, of so many samples.
const BLOCK: usize = 4;
const LEAST_CONTRAST: f32 = 0.2;
/// The level is drawn this far towards the mean, so that strokes finer than a sample stay whole.
const TOWARDS_GROUND: f32 = 0.25;
/// In samples: the tallest letter, and the longest word whose letters have run together.
const TALLEST: f32 = 44.0;
const LONGEST: f32 = 240.0;
/// Letters stand on a ground that changes by less than the first share of their contrast from sample to
/// sample, over the second share of their place. Dirt does not.
const CALM: (f32, f32) = (0.025, 0.18);
/// In samples: the outline of a lower letter is a blot.
const LOWEST: f32 = 9.4;
/// Lettering with less than the first contrast is a stain. With the second, round figures such as 00 count too.
const PRINTED: [f32; 2] = [0.36, 0.7];
/// The share of a row that has to be calm, with each.
const MOSTLY: [f32; 2] = [0.9, 0.5];
/// An outline that turns back by this much in all, in radians, is no dash, dot or arc.
const INTRICATE: f32 = 0.9;
/// Lettering has this much of such turns, in all and for each of its shapes, which are no farther
/// apart than twice this share of their height.
const LETTERING: f32 = 3.5;
const PER_SHAPE: f32 = 0.6;
const SPACING: f32 = 0.45;

pub struct Shape {
    pub points: Vec<Vec2>,
    is_calm: bool,
    material: u32,
    contrast: f32,
    corners: [Vec2; 2],
}

pub fn find(paint: &Paint, detail: f32) -> Vec<Shape> {
    let (width, height) = (paint.spots.width, paint.spots.height);
    let tones = tones(paint);
    let tone = |x: usize, y: usize| tones.get(x / BLOCK, y / BLOCK);
    let above = |x: usize, y: usize| {
        let at = (Vec2::new(x as f32, y as f32) + 0.5) / BLOCK as f32 - 0.5;
        let (column, row) = (at.x as usize, at.y as usize);
        let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
        for (x, y) in [
            (column, row),
            (column + 1, row),
            (column, row + 1),
            (column + 1, row + 1),
        ] {
            let (near, tone) = (
                1.0 - (at - Vec2::new(x as f32, y as f32)).abs(),
                tones.get(x, y),
            );
            let weight = near.element_product() * tone.contrast().powi(2);
            (sum, total) = (sum + weight * tone.level(), total + weight);
        }
        paint.colors.get(x, y).x - sum / total
    };
    let mut labels = vec![0; width * height];
    for (y, row) in labels.chunks_mut(width).enumerate() {
        for (x, label) in row.iter_mut().enumerate() {
            if tone(x, y).contrast() * detail.sqrt() > LEAST_CONTRAST
                && paint.spots.get(x, y).material != 0
            {
                *label = 1 + u8::from(above(x, y) > 0.0);
            }
        }
    }
    let crossing = |from: usize, to: usize| {
        if labels[from] == 0 || labels[to] == 0 {
            return 0.5;
        }
        let [a, b] = [from, to].map(|index| above(index % width, index / width));
        f64::from(a / (a - b))
    };
    let loops = borders(&labels, width, crossing).into_iter();
    let shape = |border: Border| {
        let points = Vec::from_iter(border.points.into_iter().map(as_place));
        let corners =
            [Vec2::min, Vec2::max].map(|pick| points.iter().copied().fold(points[0], pick));
        let size = corners[1] - corners[0];
        let tones = || points.iter().map(|it| tone(it.x as usize, it.y as usize));
        if size.min_element() > TALLEST || size.max_element() > LONGEST {
            return None;
        }
        let [low, high] = corners.map(|it| [it.x as usize, it.y as usize]);
        let place = || {
            (low[1] - 3..=high[1] + 3).flat_map(|y| (low[0] - 3..=high[0] + 3).map(move |x| (x, y)))
        };
        let contrast = tones().map(Tones::contrast).sum::<f32>() / points.len() as f32;
        let (least, at) = (CALM.0 * contrast, |x, y| paint.colors.get(x, y).x);
        let is_flat =
            |&(x, y): &_| (at(x + 1, y) - at(x, y)).abs() + (at(x, y + 1) - at(x, y)).abs() < least;
        let is_calm = place().filter(is_flat).count() as f32 > CALM.1 * place().count() as f32;
        Some(Shape {
            contrast: contrast * detail.sqrt(),
            material: paint.spots.nearest(points[0]).material,
            points,
            is_calm,
            corners,
        })
    };
    loops
        .filter(|it| it.closed && !it.sides.contains(&0))
        .filter_map(shape)
        .collect()
}

#[derive(Clone, Copy, Default)]
struct Tones {
    darkest: f32,
    lightest: f32,
    sum: f32,
    count: f32,
}

impl Tones {
    fn and(self, other: Self) -> Self {
        match (self.count, other.count) {
            (0.0, _) => other,
            (_, 0.0) => self,
            _ => Self {
                darkest: self.darkest.min(other.darkest),
                lightest: self.lightest.max(other.lightest),
                sum: self.sum + other.sum,
                count: self.count + other.count,
            },
        }
    }

    fn contrast(self) -> f32 {
        self.lightest - self.darkest
    }

    fn level(self) -> f32 {
        let middle = self.darkest.midpoint(self.lightest);
        middle + TOWARDS_GROUND * (self.sum / self.count.max(1.0) - middle)
    }
}

/// Round each block. The rim has none.
fn tones(paint: &Paint) -> Image<Tones> {
    let (width, height) = (
        paint.spots.width / BLOCK + 2,
        paint.spots.height / BLOCK + 2,
    );
    let (mut own, mut around) = (
        Image::<Tones>::new(width, height),
        Image::new(width, height),
    );
    for y in 0..paint.spots.height {
        let row = paint
            .spots
            .row(y)
            .iter()
            .zip(paint.colors.row(y))
            .enumerate();
        for (x, (_, color)) in row.filter(|(_, (spot, _))| spot.material != 0) {
            let (block, luma) = (own.get_mut(x / BLOCK, y / BLOCK), color.x);
            *block = block.and(Tones {
                darkest: luma,
                lightest: luma,
                sum: luma,
                count: 1.0,
            });
        }
    }
    for (x, y) in (1..height - 2).flat_map(|y| (1..width - 2).map(move |x| (x, y))) {
        let blocks = (y - 1..=y + 1).flat_map(|y| &own.row(y)[x - 1..=x + 1]);
        *around.get_mut(x, y) = blocks.copied().fold(Tones::default(), Tones::and);
    }
    around
}

/// Those that stand in a row of intricate shapes on a calm ground, each with whether it can be read.
pub fn lettering(shapes: Vec<Shape>) -> Vec<(Shape, bool)> {
    let reach = |shape: &Shape| {
        let [low, high] = shape.corners;
        let gap = SPACING
            * (high - low)
                .max_element()
                .min(1.5 * (high - low).min_element() + 6.0);
        AABB::from_corners((low - gap).to_array(), (high + gap).to_array())
    };
    let boxed = |(k, shape)| GeomWithData::new(Rectangle::from_aabb(reach(shape)), k);
    let tree = RTree::bulk_load(shapes.iter().enumerate().map(boxed).collect());
    let mut rows = Partition::new(shapes.len());
    for (shape, index) in shapes.iter().zip(0..) {
        let near = tree.locate_in_envelope_intersecting(reach(shape));
        let alike = near.filter(|other| shapes[other.data].material == shape.material);
        alike.for_each(|other| rows.join(index, other.data as u32));
    }
    let (rows, mut totals) = (rows.into_groups(), vec![Row::default(); shapes.len()]);
    for (shape, &row) in shapes.iter().zip(&rows) {
        totals[row as usize].add(shape);
    }
    let judged = |(shape, row): (Shape, u32)| {
        let Row {
            turns,
            count,
            calm,
            all,
            tallness,
            contrasts,
        } = totals[row as usize];
        // Loud grain has a few calm shapes by chance, and a small picture has many.
        let is_bold = contrasts > PRINTED[1] * calm;
        let is_plain = calm > all * MOSTLY[usize::from(is_bold)] && contrasts > PRINTED[0] * calm;
        let is_legible = is_plain && tallness.x > LOWEST * tallness.y;
        let is_lettering =
            turns > LETTERING.max(PER_SHAPE * count) || is_legible && is_bold && count > 1.0;
        ((shape.is_calm || is_legible) && is_lettering).then_some((shape, is_legible))
    };
    shapes.into_iter().zip(rows).filter_map(judged).collect()
}

#[derive(Clone, Copy, Default)]
struct Row {
    /// How much its calm shapes turn back, and how many they are.
    turns: f32,
    count: f32,
    /// The roots of the lengths of their outlines, and of all. The rest are weighed so, since stops and counters say little.
    calm: f32,
    all: f32,
    contrasts: f32,
    /// The sum of their heights, each times its square, and of those squares.
    tallness: Vec2,
}

impl Row {
    fn add(&mut self, shape: &Shape) {
        let length = (shape.points.len() as f32).sqrt();
        self.all += length;
        if shape.is_calm {
            self.turns += Some(turning_back(&shape.points))
                .filter(|&it| it > INTRICATE)
                .unwrap_or(0.0);
            self.count += 1.0;
            self.calm += length;
            self.contrasts += length * shape.contrast;
            let height = height(&shape.points);
            self.tallness += Vec2::new(height, 1.0) * height * height;
        }
    }
}

/// That of a letter, or of a word whose letters have run together, however it is turned.
fn height(points: &[Vec2]) -> f32 {
    let extents = (0..8).map(|k| {
        let along = points
            .iter()
            .map(|it| it.dot(Vec2::from_angle(k as f32 * PI / 8.0)));
        along.clone().fold(f32::MIN, f32::max) - along.fold(f32::MAX, f32::min)
    });
    let (least, most) = extents.fold((f32::MAX, 0.0_f32), |(a, b), it| (a.min(it), b.max(it)));
    if most > 2.2 * least { least } else { most }
}

/// How far a loop turns against its own way round, in all. The steps of the grid do not count.
fn turning_back(points: &[Vec2]) -> f32 {
    let corners: Vec<_> = points
        .chunks_exact(2)
        .map(|it| it[0].midpoint(it[1]))
        .collect();
    let at = |k: usize| corners[k % corners.len()];
    let turns = (0..corners.len()).map(|k| (at(k + 1) - at(k)).angle_to(at(k + 2) - at(k + 1)));
    let real = |turn: f32| (turn.abs() - 0.15).max(0.0);
    let [left, right] = turns.fold([0.0; 2], |mut sums, turn| {
        sums[usize::from(turn > 0.0)] += real(turn);
        sums
    });
    f32::min(left, right)
}
