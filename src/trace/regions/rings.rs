//! The rings of areas, as plain polygons.

use crate::base::geom::tolerance::{LEAST_AREA, MOST_MOVED};
use crate::base::geom::{Point, simplified};
use crate::base::parallel;
use crate::scene::Camera;
use crate::trace::boundary::{Ring, shapes};
use crate::visibility::{Batches, Beside, Stretch};

pub(super) type Rings = Vec<Vec<Point>>;

/// For each label, in order, the rings round the part of the page where it is seen.
pub(super) fn rings<L: Copy + Ord + Send + Sync>(
    camera: &Camera,
    stretches: &Batches<Stretch>,
    label: impl Fn(&Beside) -> Option<L> + Sync,
) -> Vec<(L, Rings)> {
    polygons(shapes(camera, stretches, label, |_| Some(())))
}

/// Leaves out the rings that enclose next to nothing, and the shapes that then have none.
pub(super) fn polygons<L: Send>(shapes: Vec<(L, Vec<Ring>)>) -> Vec<(L, Rings)> {
    let polygon = |ring: &Ring| {
        let points = Vec::from_iter(ring.iter().chain(&ring[..1]).map(|step| step.ends[0]));
        let ring = simplified(&points, MOST_MOVED).split_off(1);
        let swept = |pair: &[Point]| (pair[0] - ring[0]).cross(pair[1] - ring[0]).abs();
        (ring.windows(2).map(swept).sum::<f64>() > 2.0 * LEAST_AREA).then_some(ring)
    };
    parallel::flat_map(shapes, |(label, rings)| {
        let rings: Rings = rings.iter().filter_map(polygon).collect();
        (!rings.is_empty()).then_some((label, rings))
    })
}
