//! Geometry that knows nothing of scenes or drawings.

pub(crate) mod algebra;
pub(crate) mod arcs;
mod borders;
mod bounds;
mod buckets;
mod cells;
mod chain;

mod extent;
mod graze;
mod image;
mod junctions;
pub(crate) mod lanes;
mod nearby;
mod nesting;
mod noise;
mod offset;
mod overlaps;
mod partition;
pub(crate) mod polyline;
mod relax;
pub(crate) mod sides;
mod simplify;
mod spans;
pub(crate) mod tolerance;
pub(crate) mod tree;
pub(crate) mod triangle;
mod walls;
mod zone;

pub(crate) use borders::{Border, borders};
pub(crate) use bounds::Bounds;
pub(crate) use buckets::Buckets;
pub(crate) use cells::Cells;
pub(crate) use chain::{Joints, Meeting, cycles};
pub(crate) use extent::{Extent, Extents};
pub(crate) use graze::Aspect;
pub(crate) use image::Image;
pub(crate) use junctions::Junctions;
pub(crate) use nearby::Nearby;
pub(crate) use nesting::nesting;
pub(crate) use noise::Noise;
pub(crate) use offset::offset;
pub(crate) use overlaps::{Likeness, Run, uncovered};
pub(crate) use partition::Partition;
pub(crate) use relax::relax;
pub(crate) use simplify::{simplified, simplify};
pub(crate) use spans::{Span, Spans};
pub(crate) use walls::{Narrow, Waste};
pub(crate) use zone::Zone;

/// A place on the page, in pixels (1/96 inch on paper), with y running down. Places in the scene
/// are `glam` vectors, so the two cannot be mixed up.
pub(crate) type Point = kurbo::Point;
