//! An image that is decoded when a drawing first needs it, and its smaller copies.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec2;

use crate::base::diagnostic::Diagnostic;

/// No image is kept with more texels than a square of this side.
pub(crate) const LARGEST_SIDE: u32 = 4096;

/// Rows of RGBA from the top. It is never empty.
pub(crate) struct Bitmap {
    pub width: usize,
    pub height: usize,
    pub texels: Vec<[u8; 4]>,
}

/// Each level is half the size of the one before, down to one texel.
pub(crate) type Mipmap = Vec<Arc<Bitmap>>;

/// It must not wait for `rayon`, since it runs under a lock.
type Decoder = Box<dyn Fn() -> Result<Bitmap, Diagnostic> + Send + Sync>;

pub(crate) struct Image {
    /// As a note gives it: a file name in quotes, or a number.
    pub name: String,
    decoder: Decoder,
    /// The largest side that has been asked for, and what came of that.
    decoded: Mutex<Option<(u32, Result<Mipmap, Diagnostic>)>>,
}

impl Image {
    pub fn new(name: String, decoder: Decoder) -> Self {
        Self {
            name,
            decoder,
            decoded: Mutex::new(None),
        }
    }

    /// The levels that have no more texels than a square of `side`, or why there are none. Larger
    /// ones are not kept, and the answer does not depend on what was asked before.
    pub fn mipmap(&self, side: u32) -> Result<Mipmap, Diagnostic> {
        let fits = |level: &Bitmap| level.texels.len() <= (side as usize).pow(2).max(1);
        let mut decoded = self.decoded.lock().unwrap_or_else(PoisonError::into_inner);
        let mut wanted = side;
        decoded.take_if(|(kept, levels)| *kept < side && levels.is_ok());
        let (_, levels) = decoded.get_or_insert_with(|| {
            let levels = (self.decoder)().map(|whole| {
                if fits(&whole) {
                    wanted = u32::MAX;
                }
                let halve = |last: &Arc<Bitmap>| last.halved().map(Arc::new);
                let levels = std::iter::successors(Some(Arc::new(whole)), halve);
                levels.filter(|level| fits(level)).collect()
            });
            (wanted, levels)
        });
        let levels = levels.as_ref().map_err(Diagnostic::clone)?;
        Ok(levels.iter().filter(|level| fits(level)).cloned().collect())
    }
}

impl Bitmap {
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// `None` for a single texel.
    fn halved(&self) -> Option<Self> {
        let (width, height) = ((self.width / 2).max(1), (self.height / 2).max(1));
        // The two that lie about the middle of a new texel, so that an odd size shifts nothing.
        let pair = |at: usize, new: usize, old: usize| {
            let second = ((2 * at + 1) * old + new) / (2 * new);
            [second.max(1) - 1, second.min(old - 1)]
        };
        let columns: Vec<_> = (0..width).map(|x| pair(x, width, self.width)).collect();
        let mut texels = Vec::with_capacity(width * height);
        for y in 0..height {
            let [above, below] =
                pair(y, height, self.height).map(|y| &self.texels[y * self.width..][..self.width]);
            let four = |&[left, right]: &[usize; 2]| {
                mean([above[left], above[right], below[left], below[right]])
            };
            texels.extend(columns.iter().map(four));
        }
        (self.texels.len() > 1).then_some(Self {
            width,
            height,
            texels,
        })
    }
}

/// Colours count by their alpha, or the black behind a cut-out would darken its rim.
#[inline(always)]
fn mean(four: [[u8; 4]; 4]) -> [u8; 4] {
    /// Every other channel, so that two are summed at once.
    const EVEN: u32 = 0x00ff_00ff;
    let word = |k: usize| u32::from_le_bytes(four[k]);
    let (a, b, c, d) = (word(0), word(1), word(2), word(3));
    let half = |by: u32| {
        let sum = (a >> by & EVEN) + (b >> by & EVEN) + (c >> by & EVEN) + (d >> by & EVEN);
        ((sum + 0x0002_0002) >> 2 & EVEN) << by
    };
    let mut mean = (half(0) | half(8)).to_le_bytes();
    if ((a ^ b) | (a ^ c) | (a ^ d)) >> 24 != 0 {
        let weighted = |k: usize| {
            four.iter()
                .map(move |it| u32::from(it[k]) * u32::from(it[3]))
        };
        let total: u32 = four.iter().map(|it| u32::from(it[3])).sum();
        (0..3).for_each(|k| mean[k] = (weighted(k).sum::<u32>() / total) as u8);
    }
    mean
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    #[test]
    fn image_is_decoded_once_and_kept_no_larger_than_asked() {
        static DECODED: AtomicUsize = AtomicUsize::new(0);
        let decoder = || {
            DECODED.fetch_add(1, Relaxed);
            Ok(Bitmap {
                width: 64,
                height: 16,
                texels: [[200, 0, 0, 255], [0; 4]].repeat(512),
            })
        };
        let image = Image::new(String::new(), Box::new(decoder));
        assert_eq!(DECODED.load(Relaxed), 0);
        let widths = |side| -> Vec<_> {
            let levels = image.mipmap(side).unwrap();
            levels.iter().map(|level| level.width).collect()
        };
        assert_eq!(widths(8), [16, 8, 4, 2, 1]);
        assert_eq!(widths(2), [4, 2, 1]);
        assert_eq!(image.mipmap(8).unwrap()[0].texels[0], [200, 0, 0, 128]);
        assert_eq!(DECODED.load(Relaxed), 1);
    }
}
