//! The one tracer of `texture`, `fold`, `tone` and `highlight`. Each finds its own *crests*, which are
//! linked into chains, and laid on a *sheet* that leaves out what would double a line.

mod chains;
mod forms;
mod lay;
mod points;
mod stress;
mod support;

pub use chains::{Chain, length, link};
pub use forms::{Level, lay_forms};
pub use lay::{Line, Pen, Sheet};
pub use points::{Crest, Crests, across, greater, peak};
