//! The lightness of the materials, without what is too small for hatching or dots to show. Lettering and
//! grain would only be smudges, and the `texture` layer draws what can be read.

use crate::base::geom::Image;
use crate::base::order::Extremes;
use crate::raster::grid::MARGIN;
use crate::raster::paint::Paint;

/// It is taken at every so many samples, from every so many of those within this reach.
const STEP: usize = 6;
const SPARSE: usize = 3;
const REACH: usize = 12;
/// How far round a sample its median is taken, where the usual ones differ from it by this much.
const CLOSE: usize = 5;
const UNLIKE: f32 = 0.1;
/// A lesser difference does not show.
const EVEN: f32 = 0.03;
const _: () = assert!(REACH < MARGIN);
const TAKEN: usize = (2 * REACH / SPARSE + 1).pow(2);

pub(super) struct Local<'p> {
    paint: &'p Paint,
    /// The material at each place, and the mean of the middle third of its lightnesses round about.
    usual: Image<(u32, f32)>,
    /// Whether those next to a place are all but the same as its own.
    is_even: Image<bool>,
}

impl<'p> Local<'p> {
    pub fn new(paint: &'p Paint) -> Self {
        let (width, height) = (paint.spots.width, paint.spots.height);
        let usual = |(): &mut (), x: usize, y: usize| {
            let (x, y) = (x * STEP, y * STEP);
            let is_inner =
                (REACH..width - REACH).contains(&x) && (REACH..height - REACH).contains(&y);
            let material = (paint.has_paint && is_inner)
                .then(|| paint.spots.get(x, y).material)
                .filter(|&it| it != 0)?;
            let across = |at: usize| (at - REACH..=at + REACH).step_by(SPARSE);
            let (mut values, mut count) = ([0; TAKEN], 0);
            for (x, y) in across(y).flat_map(|y| across(x).map(move |x| (x, y))) {
                values[count] = (paint.colors.get(x, y).x * 255.0) as u8;
                count += usize::from(paint.spots.get(x, y).material == material);
            }
            values[..count].sort_unstable();
            let middle = &values[count / 3..count - count / 3];
            Some((
                material,
                middle.iter().map(|&it| f32::from(it)).sum::<f32>() / 255.0 / middle.len() as f32,
            ))
        };
        let size = [width, height].map(|it| it / STEP + 2);
        let usual = Image::from_fn(size.map(|it| it + 1), || (), usual);
        let is_even = |(): &mut (), x: usize, y: usize| {
            let (own, left, top) = (usual.get(x, y), x.checked_sub(1)?, y.checked_sub(1)?);
            let mut near = (top..top + 3).flat_map(|y| &usual.row(y)[left..left + 3]);
            Some(near.all(|it| it.0 != own.0 || (it.1 - own.1).abs() < EVEN))
        };
        Self {
            paint,
            is_even: Image::from_fn(size, || (), is_even),
            usual,
        }
    }

    /// Of the usual ones near a sample, that which is most like the median close round it. So a broad
    /// shape keeps its edge, and a small one beside it does not cling to it.
    #[inline]
    pub fn at(&self, x: usize, y: usize) -> f32 {
        if !self.paint.has_paint {
            return self.paint.colors.get(x, y).x;
        }
        let (colors, material) = (&self.paint.colors, self.paint.spots.get(x, y).material);
        let [left, top] = [x, y].map(|it| (it + STEP / 2).max(STEP) / STEP - 1);
        let middle = self.usual.get(left + 1, top + 1);
        if middle.0 == material && self.is_even.get(left + 1, top + 1) {
            return middle.1;
        }
        let near = (top..top + 3).flat_map(|y| &self.usual.row(y)[left..left + 3]);
        let alike = near.filter(|it| it.0 == material).map(|it| it.1);
        let (mut own, is_inner) = (
            colors.get(x, y).x,
            x.min(y) >= CLOSE && x + CLOSE < colors.width && y + CLOSE < colors.height,
        );
        if is_inner && alike.clone().any(|it| (it - own).abs() > UNLIKE) {
            let mut close: [f32; 9] = std::array::from_fn(|k| {
                let (x, y) = (x + k % 3 * CLOSE - CLOSE, y + k / 3 * CLOSE - CLOSE);
                if self.paint.spots.get(x, y).material == material {
                    colors.get(x, y).x
                } else {
                    own
                }
            });
            own = *close.select_nth_unstable_by(4, f32::total_cmp).1;
        }
        alike.least_by(|it| (it - own).abs()).unwrap_or(own)
    }
}
