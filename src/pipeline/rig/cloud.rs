//! The vertices that a picture has to hold.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::{DAffine3, DVec3, Vec3};

use crate::base::parallel;
use crate::scene::{Geometry, Mesh, Object};

/// Enough work to be worth handing to another thread.
const POINTS_PER_TASK: usize = 1 << 14;

/// The vertices that some objects' triangles and lines use.
#[derive(Clone)]
pub(super) struct Cloud(Vec<(DAffine3, Arc<[Vec3]>)>);

/// Makes clouds, and reads each mesh once however many objects and poses share it.
#[derive(Default)]
pub(super) struct Clouds(HashMap<*const Mesh, Gathered>);

struct Gathered {
    /// Keeps the address from being reused, without keeping a deformed mesh of every pose.
    _mesh: Weak<Mesh>,
    points: Arc<[Vec3]>,
}

impl Clouds {
    pub fn of<'s>(&mut self, objects: impl IntoIterator<Item = &'s Object>) -> Cloud {
        let drawn = objects.into_iter().filter(|object| !object.is_collapsed());
        let placed = drawn.map(|object| {
            let gathered = self.0.entry(Arc::as_ptr(&object.mesh));
            let gathered = gathered.or_insert_with(|| Gathered {
                _mesh: Arc::downgrade(&object.mesh),
                points: used_positions(&object.mesh.geometry),
            });
            (object.to_world, gathered.points.clone())
        });
        Cloud(placed.collect())
    }
}

impl Cloud {
    /// The greatest value of each of `measure`'s results over the points, in world space.
    pub fn greatest<const N: usize>(&self, measure: impl Fn(DVec3) -> [f64; N] + Sync) -> [f64; N] {
        let least = [f64::NEG_INFINITY; N];
        let tasks = self.0.iter().flat_map(|(to_world, points)| {
            points.chunks(POINTS_PER_TASK).map(move |it| (to_world, it))
        });
        let each = parallel::map(tasks, |(to_world, points)| {
            let placed = points
                .iter()
                .map(|p| to_world.transform_point3(p.as_dvec3()));
            placed.map(&measure).fold(least, greater)
        });
        each.into_iter().fold(least, greater)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds(self.greatest(Bounds::measure))
    }
}

/// The greater of each pair.
pub(super) fn greater<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|i| if b[i] > a[i] { b[i] } else { a[i] })
}

/// A box, as the greatest of [`Bounds::measure`].
#[derive(Clone, Copy)]
pub(super) struct Bounds(pub [f64; 6]);

impl Bounds {
    pub const EMPTY: Self = Self([f64::NEG_INFINITY; 6]);

    pub fn measure(p: DVec3) -> [f64; 6] {
        [p.x, p.y, p.z, -p.x, -p.y, -p.z]
    }

    pub fn union(self, other: Self) -> Self {
        Self(greater(self.0, other.0))
    }

    /// This box, or one point if it is empty.
    pub fn or(self, point: DVec3) -> Self {
        if self.0[0].is_finite() {
            self
        } else {
            Self(Self::measure(point))
        }
    }

    pub fn min(self) -> DVec3 {
        -DVec3::from_slice(&self.0[3..])
    }

    pub fn max(self) -> DVec3 {
        DVec3::from_slice(&self.0)
    }

    pub fn centre(self) -> DVec3 {
        self.min().midpoint(self.max())
    }

    /// The length of its diagonal, or 1 for a single point, so that it can always give a scale.
    pub fn size(self) -> f64 {
        let diagonal = self.min().distance(self.max());
        if diagonal > 0.0 { diagonal } else { 1.0 }
    }
}

/// Primitives often share one array of vertices and use only a part of it. A joint or a morph target
/// hides a part by shrinking it to a point, which does not count either.
fn used_positions(geometry: &Geometry) -> Arc<[Vec3]> {
    let mut used = vec![false; geometry.positions.len()];
    let mut mark = |corners: &[u32]| {
        let place = |i: &u32| geometry.positions[*i as usize];
        if corners[1..].iter().any(|i| place(i) != place(&corners[0])) {
            corners.iter().for_each(|&i| used[i as usize] = true);
        }
    };
    geometry.triangles.iter().for_each(|corners| mark(corners));
    geometry.lines.iter().for_each(|corners| mark(corners));
    if !used.contains(&false) {
        return geometry.positions.as_slice().into();
    }
    let positions = geometry.positions.iter().zip(used);
    positions
        .filter_map(|(&p, used)| used.then_some(p))
        .collect()
}
