//! From what the engine found to files: the page, the style, and a writer for each format.

mod cel;
mod color;
mod compose;
mod drawing;
mod json;
mod length;
mod page;
mod path_data;
mod pdf;
mod png;
mod style;
mod svg;
#[cfg(test)]
mod tests;

pub use color::Color;
pub use drawing::{Drawing, Format};
pub use length::Length;
pub(crate) use page::Page;
pub use page::PageSize;
pub use style::{Style, StyleError};
