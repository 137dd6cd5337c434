//! From tracings and a style to a drawing, which is the display list that every writer reads.

mod character;
mod compose;
mod dash;
mod drawing;
mod hand;
mod inside;
mod join;
mod kerf;
mod mark;
mod motif;
mod order;
mod outline;
mod paths;
mod pens;
mod smooth;
mod swelling;
mod thinning;
mod track;

pub(crate) use compose::Figure;
pub use drawing::Drawing;
pub(crate) use drawing::{DrawnLayer, Label};
pub(crate) use inside::Pass;
pub(crate) use kerf::allow_for_kerf;
pub(crate) use paths::{Brush, Path, SEAM_WIDTH, hundredths};
pub use pens::PenReport;
