//! What is found in one buffer of what each pixel sees: lines, colours and darkness. Lengths here are
//! in samples of the [`Grid`], so the work is the same on a page of any size.

mod buffer;
pub(crate) mod cel;
mod crest;
pub(crate) mod darkness;
mod fold;
pub(crate) mod foliage;
mod grid;
mod lines;
mod paint;
mod relief;
mod samples;
mod scan;
#[cfg(test)]
mod tests;
mod texture;
mod tone;
mod valley;

pub(crate) use lines::{Finder, RasterQuery};
pub(crate) use paint::to_contrast;
pub(crate) use samples::Buffer;
