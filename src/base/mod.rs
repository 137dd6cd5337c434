//! What every other folder stands on: geometry with every tolerance, strokes, the table of layers,
//! errors, and the memory that is left.

pub(crate) mod diagnostic;
pub(crate) mod geom;
pub(crate) mod layer;
pub(crate) mod memory;
pub(crate) mod stroke;
