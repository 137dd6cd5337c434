//! The crests of a material: where the colour changes fastest, and where the normal map is most hollow.

use glam::{Vec2, Vec4};

use super::super::grid::{Grid, MARGIN};
use super::super::paint::{Paint, Spot};
use crate::base::geom::Image;
use crate::base::parallel;
use crate::raster::crest::{Crest, across, greater, peak};

/// The blurs, in samples. Small lettering needs a fine one, and a groove is broader than an edge.
const COLOR_SIGMA: f32 = 0.8;
const SLOPE_SIGMA: f32 = 1.6;
/// The contrast of an edge that has a strength of 1, and the change of slope across such a groove.
const PLAIN_EDGE: f32 = 0.11;
const PLAIN_GROOVE: f32 = 0.2;
/// A line is followed down to this strength.
pub const FAINTEST: f32 = 0.42;
/// A magnified image has soft edges, which count as sharp ones up to this many times softer.
const MOST_SOFTNESS: f32 = 6.0;
/// So many samples from the crest of a sharp edge, its strength has fallen to this share. That of
/// painted shading has not.
const FLANK: f32 = 3.0;
const FLANK_SHARE: f32 = 0.6;
/// *Unrest* is the usual strength round about, taken in blocks of so many samples and blurred over so
/// many of those. A crest counts by what it has over this many times that.
const BLOCK: usize = 8;
const NEIGHBOURHOOD: f32 = 1.4;
const STANDS_OUT: f32 = 1.1;
/// Blocks all round, for the blur.
const RIM: usize = 5;

pub struct Unrest(Image);

impl Unrest {
    /// The mean of the roots makes little of a few bold lines.
    fn of(strengths: &Image, spots: &Image<Spot>) -> Self {
        let block = |(): &mut (), x: usize, y: usize| {
            let [left, top] = [x.checked_sub(RIM)?, y.checked_sub(RIM)?].map(|it| it * BLOCK);
            let columns = left..(left + BLOCK).min(spots.width);
            let samples = (top..(top + BLOCK).min(spots.height))
                .flat_map(|y| columns.clone().map(move |x| (x, y)));
            let seen = samples.filter(|&(x, y)| spots.get(x, y).material != 0);
            Some(
                seen.map(|(x, y)| Vec2::new(strengths.get(x, y).abs().sqrt(), 1.0))
                    .sum::<Vec2>(),
            )
        };
        let size = [spots.width, spots.height].map(|it| it / BLOCK + 2 * RIM);
        let sums = Image::from_fn(size, || (), block).blurred_by(NEIGHBOURHOOD);
        let mean =
            |(): &mut (), x, y| Some(sums.get(x, y)).map(|it| (it.x / it.y.max(1.0)).powi(2));
        Self(Image::from_fn(size, || (), mean))
    }

    pub fn at(&self, at: Vec2) -> f32 {
        self.0.at(at / BLOCK as f32 + (RIM as f32 - 0.5))
    }

    pub fn most(&self) -> f32 {
        (0..self.0.height)
            .flat_map(|y| self.0.row(y))
            .copied()
            .fold(0.0, f32::max)
    }
}

/// The edges of the colour, over all its channels together (Di Zenzo, 1986).
pub fn edges(paint: &Paint, detail: f32) -> (Vec<Crest>, Unrest) {
    let colors = paint.colors.blurred_by(COLOR_SIGMA);
    let change = |x: usize, y: usize| differences(&colors, x, y);
    let field = Field {
        paint,
        channel: 0,
        sigma: COLOR_SIGMA,
        unit: PLAIN_EDGE / detail,
        tensor: |x, y| {
            let [dx, dy] = change(x, y);
            [dx.dot(dx), dx.dot(dy), dy.dot(dy)]
        },
        strength: f32::sqrt,
    };
    field.crests(|crest, x, y, is_sharp| {
        let [dx, dy] = change(x, y);
        let step = (dx * crest.normal.x + dy * crest.normal.y).normalize_or_zero();
        is_sharp.then_some(Crest { step, ..crest })
    })
}

/// The colours on a grid that is half as fine, where the grain is gone.
pub fn halved(paint: &Paint, grid: &Grid) -> Paint {
    let spot = |(): &mut (), x, y| {
        let spot = grid.finer(x, y).map(|(x, y)| paint.spots.get(x, y))?;
        Some(Spot {
            blur: spot.blur.map(|it| it / 2),
            ..spot
        })
    };
    let color = |(): &mut (), x, y| {
        let (x, y) = grid.finer(x, y)?;
        let row = |y: usize| {
            paint.colors.get(x - 1, y) + 2.0 * paint.colors.get(x, y) + paint.colors.get(x + 1, y)
        };
        Some((row(y - 1) + 2.0 * row(y) + row(y + 1)) / 16.0)
    };
    Paint {
        spots: Image::from_fn(grid.size(), || (), spot),
        colors: Image::from_fn(grid.size(), || (), color),
        slopes: Image::new(0, 0),
        ..*paint
    }
}

/// The floors of the normal map's hollows. A groove has one, where it has three edges, and the
/// rounded edge that is baked onto a coarse mesh has none.
pub fn hollows(paint: &Paint, detail: f32) -> Vec<Crest> {
    let slopes = paint.slopes.blurred_by(SLOPE_SIGMA);
    let field = Field {
        paint,
        channel: 1,
        sigma: SLOPE_SIGMA,
        unit: PLAIN_GROOVE / detail,
        tensor: |x, y| {
            let [dx, dy] = differences(&slopes, x, y);
            [dx.x, (dx.y + dy.x) / 2.0, dy.y]
        },
        strength: |curvature| curvature,
    };
    let ridge = Vec4::X;
    field
        .crests(|crest, _, _, _| Some(Crest { ridge, ..crest }))
        .0
}

#[inline(always)]
fn differences<T>(image: &Image<T>, x: usize, y: usize) -> [T; 2]
where
    T: Copy + Default + Send + Sync + std::ops::Sub<Output = T>,
{
    let across = image.get(x + 1, y) - image.get(x - 1, y);
    [across, image.get(x, y + 1) - image.get(x, y - 1)]
}

/// A symmetric tensor at each sample, whose greater eigenvalue gives a strength.
struct Field<'p, T, S> {
    paint: &'p Paint,
    /// Which of a spot's blurs it has.
    channel: usize,
    sigma: f32,
    unit: f32,
    tensor: T,
    strength: S,
}

impl<T: Fn(usize, usize) -> [f32; 3] + Sync, S: Fn(f32) -> f32 + Sync> Field<'_, T, S> {
    /// `finish` is told each crest's sample, and whether it is sharp.
    fn crests(
        &self,
        finish: impl Fn(Crest, usize, usize, bool) -> Option<Crest> + Sync,
    ) -> (Vec<Crest>, Unrest) {
        let spots = &self.paint.spots;
        let (width, height) = (spots.width, spots.height);
        // Differences span two samples, and so blur a little themselves.
        let spread = self.sigma.hypot(0.65);
        let gain = spread * std::f32::consts::TAU.sqrt() / 2.0 / self.unit;
        let softness: [f32; 256] =
            std::array::from_fn(|blur| (0.5 * blur as f32 / spread).hypot(1.0).min(MOST_SOFTNESS));
        let strength = |(): &mut (), x, y| {
            let is_inner = (1..width - 1).contains(&x) && (1..height - 1).contains(&y);
            let is_seen = is_inner && spots.get(x, y).material != 0;
            is_seen.then(|| gain * (self.strength)(greater((self.tensor)(x, y))))
        };
        let strengths = Image::from_fn([width, height], || (), strength);
        let unrest = Unrest::of(&strengths, spots);
        let crest = |x: usize, y: usize| {
            let softness = softness[usize::from(spots.get(x, y).blur[self.channel])];
            let (here, at) = (strengths.get(x, y), Vec2::new(x as f32, y as f32));
            if here * softness < FAINTEST {
                return None;
            }
            let strength =
                Some((here - STANDS_OUT * unrest.at(at)) * softness).filter(|&it| it > FAINTEST)?;
            let normal = across((self.tensor)(x, y))?;
            let beside = |by: f32| [-by, by].map(|by| strengths.at(at + normal * by));
            let [before, after] = beside(1.0);
            let aside = peak([before, here, after])?;
            let [left, right] = beside((FLANK * softness).min(MARGIN as f32 - 2.0));
            let crest = Crest {
                at: at + normal * aside,
                normal,
                strength,
                step: Vec4::ZERO,
                ridge: Vec4::ZERO,
                width: 0.0,
                softness,
                unrest: unrest.at(at) * softness,
            };
            // Between the two edges of a thin line the strength dips sooner.
            let [near_left, near_right] = beside(FLANK / 2.0);
            let lowest = left.min(right).min(near_left).min(near_right);
            finish(crest, x, y, lowest < FLANK_SHARE * here)
        };
        let row = |y| (MARGIN..width - MARGIN).filter_map(move |x| crest(x, y));
        (parallel::flat_map(MARGIN..height - MARGIN, row), unrest)
    }
}
