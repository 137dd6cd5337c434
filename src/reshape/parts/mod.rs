//! What the parts of a model are, how they are numbered, and what rules say of them.

mod copies;
mod kinds;
mod list;
mod part;
mod rules;
mod stretch;
mod wires;

pub(super) use list::list;
pub(super) use part::{Moving, Parts};
pub(crate) use rules::PartRule;
