//! The crests of a material: where the colour changes fastest, and where the normal map is most hollow.

use glam::{Vec2, Vec4};

use super::super::grid::MARGIN;
use super::super::paint::Paint;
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
/// Soft edges between hues are sought in an image so many times smaller. Colours darker than this
/// lightness have little hue to speak of.
pub const HUE_STEP: usize = 4;
const HUE_GAIN: f32 = 1.9;
const HUE_DARK: f32 = 0.25;

/// The edges of the colour, over all its channels together (Di Zenzo, 1986).
pub fn edges(paint: &Paint, detail: f32) -> Vec<Crest> {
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

/// A smaller image of the hue and its strength, which shading does not change. Sample (x, y) of it
/// lies at [`from_hues`] in the paint.
pub fn hues(paint: &Paint) -> Paint {
    let side = |size: usize| size / HUE_STEP + 2 * MARGIN;
    let (width, height) = (side(paint.spots.width), side(paint.spots.height));
    let mut hues = Paint {
        spots: Image::new(width, height),
        colors: Image::new(width, height),
        slopes: Image::new(0, 0),
        ..*paint
    };
    for (x, y) in
        (0..height - 2 * MARGIN).flat_map(|y| (0..width - 2 * MARGIN).map(move |x| (x, y)))
    {
        let (left, top) = (x * HUE_STEP, y * HUE_STEP);
        let spot = paint.spots.get(left + HUE_STEP / 2, top + HUE_STEP / 2);
        if spot.material != 0 {
            let block =
                (top..top + HUE_STEP).flat_map(|y| &paint.colors.row(y)[left..][..HUE_STEP]);
            let color = block.sum::<Vec4>() / (HUE_STEP * HUE_STEP) as f32;
            *hues.colors.get_mut(x + MARGIN, y + MARGIN) =
                color.with_x(0.0) * HUE_GAIN / (color.x + HUE_DARK);
            hues.spots.get_mut(x + MARGIN, y + MARGIN).material = spot.material;
        }
    }
    hues
}

pub fn from_hues(at: Vec2) -> Vec2 {
    (at - MARGIN as f32) * HUE_STEP as f32 + (HUE_STEP - 1) as f32 / 2.0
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
    field.crests(|crest, _, _, _| Some(Crest { ridge, ..crest }))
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
    ) -> Vec<Crest> {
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
        let crest = |x: usize, y: usize| {
            let softness = softness[usize::from(spots.get(x, y).blur[self.channel])];
            let (here, at) = (strengths.get(x, y), Vec2::new(x as f32, y as f32));
            if here * softness < FAINTEST {
                return None;
            }
            let normal = across((self.tensor)(x, y))?;
            let beside = |by: f32| [-by, by].map(|by| strengths.at(at + normal * by));
            let [before, after] = beside(1.0);
            let aside = peak([before, here, after])?;
            let [left, right] = beside((FLANK * softness).min(MARGIN as f32 - 2.0));
            let crest = Crest {
                at: at + normal * aside,
                normal,
                strength: here * softness,
                step: Vec4::ZERO,
                ridge: Vec4::ZERO,
                width: 0.0,
                softness,
            };
            // Between the two edges of a thin line the strength dips sooner.
            let [near_left, near_right] = beside(FLANK / 2.0);
            let lowest = left.min(right).min(near_left).min(near_right);
            finish(crest, x, y, lowest < FLANK_SHARE * here)
        };
        let row = |y| (MARGIN..width - MARGIN).filter_map(move |x| crest(x, y));
        parallel::flat_map(MARGIN..height - MARGIN, row)
    }
}
