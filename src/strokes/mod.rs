//! From stretches of line to the marks that a pen makes.

mod chain;
mod character;
mod dash;
mod join;
mod mark;
mod merge;
mod motif;
mod noise;
mod order;
mod outline;
mod smooth;
mod track;

pub(crate) use character::{Character, DepthRange};
pub(crate) use dash::fit_dashes;
pub(crate) use mark::Mark;
pub(crate) use merge::merge;
pub(crate) use motif::Motif;
pub(crate) use order::order_for_pen;
pub(crate) use outline::outline;
pub(crate) use smooth::smooth_rings;
