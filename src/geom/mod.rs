//! Geometry that knows nothing of scenes or drawings.

/// A place on the page, in pixels (1/96 inch on paper), with y running down. Places in the scene
/// are `glam` vectors, so the two cannot be mixed up.
pub(crate) type Point = kurbo::Point;
