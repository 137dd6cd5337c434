//! From tracings to bytes. A `style` says how they are to look, `marks` draws them so, `sheet` adds
//! what a draughtsman puts round them, and `write` has the five formats.

pub(crate) mod marks;
pub(crate) mod sheet;
pub(crate) mod style;
pub(crate) mod write;
