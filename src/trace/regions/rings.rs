//! The rings of areas, as plain polygons.

use rayon::prelude::*;

use crate::base::geom::tolerance::LEAST_AREA;
use crate::base::geom::{Point, simplify};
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
        let points = ring.iter().chain(&ring[..1]).map(|step| step.ends[0]);
        let (points, mut kept): (Vec<Point>, _) = (points.collect(), Vec::new());
        simplify(&points, &mut kept);
        let ring: Vec<Point> = kept[1..].iter().map(|&k| points[k]).collect();
        let swept = |pair: &[Point]| (pair[0] - ring[0]).cross(pair[1] - ring[0]).abs();
        (ring.windows(2).map(swept).sum::<f64>() > 2.0 * LEAST_AREA).then_some(ring)
    };
    let shapes = shapes.into_par_iter().with_max_len(1);
    shapes
        .map(|(label, rings)| (label, rings.iter().filter_map(polygon).collect::<Rings>()))
        .filter(|(_, rings)| !rings.is_empty())
        .collect()
}
