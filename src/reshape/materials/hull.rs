//! Finds the toon artist's outline: a one-sided shell turned inside out, just off the surface. A
//! viewer culls its near side and shows the rim of its far side. A drawing has outlines of its own.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec3;

use super::pieces;
use crate::base::geom::triangle::{crossing, normal, volume};
use crate::base::geom::{Bounds, Extent, Extents};
use crate::base::parallel;
use crate::reshape::meshes::{faces_near, instances};
use crate::scene::{Geometry, Object, Scene};

/// About how many faces of a material are asked what lies before and behind them.
const SAMPLES: usize = 48;
/// Triangles in one thread's share.
const BATCH: usize = 1 << 14;
/// A hull lies within this share of its radius of what it outlines. A room is far wider.
const CLOSE: f64 = 0.25;
/// A piece whose radius is less than this share of its size is flat, and has no inside.
const FLAT: f64 = 1e-4;

/// Sums over faces, about a point near them.
#[derive(Clone, Copy, Default)]
struct Shell {
    area: f64,
    /// Of each face's middle, and of its normal, by area.
    middles: DVec3,
    normals: DVec3,
    /// Three times the signed volume between the faces and that point.
    volume: f64,
}

impl Shell {
    fn of(geometry: &Geometry, triangle: u32) -> Self {
        let [a, b, c] = geometry
            .corners(triangle)
            .map(|it| it - geometry.positions[0].as_dvec3());
        let normals = normal([a, b, c]) / 2.0;
        Self {
            area: normals.length(),
            middles: (a + b + c) / 3.0 * normals.length(),
            normals,
            volume: volume([a, b, c]) / 2.0,
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            area: self.area + other.area,
            middles: self.middles + other.middles,
            normals: self.normals + other.normals,
            volume: self.volume + other.volume,
        }
    }

    /// How far its faces lie from their common middle, on average, if they face it.
    fn inward_radius(&self) -> Option<f64> {
        let radius = (self.normals.dot(self.middles) / self.area - self.volume) / self.area;
        (radius > FLAT * self.area.sqrt()).then_some(radius)
    }
}

/// Which of a hull's triangles to leave out. Its paint may also serve real things, such as the
/// pupils of the eyes, and those are not inside out.
pub(super) fn triangles(geometry: &Geometry, triangles: Range<u32>) -> Vec<bool> {
    let pieces = pieces(geometry, triangles.clone(), None);
    let mut shells = vec![Shell::default(); pieces.len()];
    for (triangle, &piece) in triangles.zip(&pieces) {
        shells[piece] = shells[piece].and(Shell::of(geometry, triangle));
    }
    let is_inward = |&piece: &usize| shells[piece].inward_radius().is_some();
    pieces.iter().map(is_inward).collect()
}

/// The triangles of one material in one mesh, at its first instance.
struct Run<'s> {
    object: &'s Object,
    triangles: Range<u32>,
    /// If it faces inwards.
    radius: Option<f64>,
}

impl<'s> Run<'s> {
    fn new(object: &'s Object, triangles: Range<u32>) -> Self {
        let batch = |first: u32| {
            let some = (first..triangles.end).take(BATCH);
            let shells = some.map(|it| Shell::of(&object.mesh.geometry, it));
            shells.fold(Shell::default(), Shell::and)
        };
        // Summed in a fixed order, so that threads change nothing.
        let sums = parallel::map(triangles.clone().step_by(BATCH), batch);
        let shell = sums.into_iter().fold(Shell::default(), Shell::and);
        Self {
            object,
            triangles,
            radius: shell.inward_radius(),
        }
    }

    /// `meets_front` tells of a segment in the world.
    fn is_outline(&self, triangle: u32, meets_front: impl Fn([DVec3; 2]) -> Option<bool>) -> bool {
        let Object { mesh, to_world, .. } = self.object;
        let [a, b, c] = mesh.geometry.corners(triangle);
        let Some((normal, radius)) = normal([a, b, c]).try_normalize().zip(self.radius) else {
            return false;
        };
        let middle = (a + b + c) / 3.0;
        let ray = |by: f64| [middle, middle + normal * by].map(|it| to_world.transform_point3(it));
        meets_front(ray(CLOSE * radius)) == Some(true)
            && meets_front(ray(-mesh.bounds().diagonal())) != Some(false)
    }
}

/// The materials of hulls. Most of their faces look inwards at another surface close by, and have
/// nothing solid behind them, as the wall of a bore has.
pub(super) fn materials(scene: &Scene) -> Vec<usize> {
    let meshes = instances(&scene.objects, |_| scene.materials.len() > 1);
    let one_sided = meshes.iter().map(|it| it[0]).flat_map(|object| {
        let all = object.mesh.geometry.runs().map(move |run| (run, object));
        all.filter(|((material, _), _)| scene.materials[*material as usize].one_sided)
    });
    let mut runs = BTreeMap::<u32, Vec<Run>>::new();
    for (material, run) in parallel::map(one_sided, |(it, object)| (it.0, Run::new(object, it.1))) {
        runs.entry(material).or_default().push(run);
    }
    let count = |runs: &[Run], all: bool| -> usize {
        let counted = runs.iter().filter(|run| all || run.radius.is_some());
        counted.map(|run| run.triangles.len()).sum()
    };
    runs.retain(|_, runs| 2 * count(runs, false) > count(runs, true));
    if runs.is_empty() {
        return Vec::new();
    }
    let boxed = |(index, object): (usize, &Object)| {
        let extent = Extent::placed(object.mesh.bounds(), &object.to_world);
        (extent.is_finite() && object.to_world.inverse().is_finite()).then_some((index, extent))
    };
    let boxes = Extents::new(scene.objects.iter().enumerate().filter_map(boxed));
    parallel::flat_map(&runs, |(&material, runs)| {
        let probe = |ends| meets_front(&scene.objects, &boxes, ends, material);
        let faces = (runs.iter()).flat_map(|run| run.triangles.clone().map(move |it| (run, it)));
        let samples = Vec::from_iter(faces.step_by((count(runs, true) / SAMPLES) | 1));
        let outlining = samples.iter().filter(|it| it.0.is_outline(it.1, probe));
        (2 * outlining.count() > samples.len()).then_some(material as usize)
    })
}

/// Whether a segment meets the front or the back of its first face that is not of the `ignored`
/// material, if it meets any. The `boxes` are those of the objects.
fn meets_front(
    objects: &[Object],
    boxes: &Extents,
    ends: [DVec3; 2],
    ignored: u32,
) -> Option<bool> {
    let mut first = None::<(f64, bool)>;
    for index in boxes.meeting(Extent::around(ends)) {
        let (mesh, to_mesh) = (&objects[index].mesh, objects[index].to_world.inverse());
        let ([from, to], surface) = (ends.map(|it| to_mesh.transform_point3(it)), mesh.surface());
        for face in faces_near(surface, Bounds::around([from.as_vec3a(), to.as_vec3a()])) {
            let triangle = surface.faces()[face as usize].source;
            if let Some(hit) = crossing(mesh.geometry.corners(triangle), from, to - from)
                && (0.0..=1.0).contains(&hit.0)
                && first.is_none_or(|first| hit.0 < first.0)
                && mesh.geometry.material(triangle) != ignored
            {
                first = Some(hit);
            }
        }
    }
    first.map(|(_, is_front)| is_front)
}
