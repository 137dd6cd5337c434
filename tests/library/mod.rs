//! The crate as a whole, and what it promises to programs.

mod diagnostics;
mod imports;
mod prepared;
