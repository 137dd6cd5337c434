//! Finds the toon artist's outline: a one-sided shell turned inside out, just off the surface. A
//! viewer culls its near side and shows the rim of its far side. A drawing has outlines of its own.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use glam::{DVec3, Vec3A};
use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{address, pieces};
use crate::base::geom::Bounds;
use crate::base::geom::lanes::WIDTH;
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
        let [a, b, c] = corners(geometry, triangle).map(|it| it - geometry.positions[0].as_dvec3());
        let normals = (b - a).cross(c - a) / 2.0;
        Self {
            area: normals.length(),
            middles: (a + b + c) / 3.0 * normals.length(),
            normals,
            volume: normals.dot(a),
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

fn corners(geometry: &Geometry, triangle: u32) -> [DVec3; 3] {
    geometry.triangles[triangle as usize].map(|it| geometry.positions[it as usize].as_dvec3())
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

/// The materials of hulls. Most of their faces look inwards at another surface close by, and have
/// nothing solid behind them, as the wall of a bore has.
pub(super) fn materials(scene: &Scene) -> Vec<usize> {
    let (mut runs, mut met) = (BTreeMap::<u32, Vec<Run>>::new(), HashSet::new());
    let objects = scene.objects.iter().filter(|_| scene.materials.len() > 1);
    for object in objects.filter(|it| met.insert(address(&it.mesh))) {
        let all = object.mesh.geometry.runs();
        for (material, triangles) in all.filter(|it| scene.materials[it.0 as usize].one_sided) {
            runs.entry(material).or_default().push(Run {
                object,
                triangles,
                radius: None,
            });
        }
    }
    let each = runs.par_iter_mut().flat_map(|(_, runs)| runs);
    each.for_each(|run| {
        let (geometry, all) = (&run.object.mesh.geometry, run.triangles.clone());
        let shells = all.into_par_iter().map(|it| Shell::of(geometry, it));
        // Summed in a fixed order, so that threads change nothing.
        let sums: Vec<_> = shells
            .fold_chunks(BATCH, Shell::default, Shell::and)
            .collect();
        run.radius = sums
            .into_iter()
            .fold(Shell::default(), Shell::and)
            .inward_radius();
    });
    let count = |runs: &[Run], all: bool| -> usize {
        let counted = runs.iter().filter(|run| all || run.radius.is_some());
        counted.map(|run| run.triangles.len()).sum()
    };
    runs.retain(|_, runs| 2 * count(runs, false) > count(runs, true));
    if runs.is_empty() {
        return Vec::new();
    }
    let rays = Rays::new(&scene.objects);
    let is_hull = |(material, runs): &(u32, Vec<Run>)| {
        let faces = runs
            .iter()
            .flat_map(|run| run.triangles.clone().map(move |it| (run, it)));
        let samples = Vec::from_iter(faces.step_by((count(runs, true) / SAMPLES) | 1));
        let outlining = samples
            .iter()
            .filter(|it| rays.is_outline(it.0, it.1, *material));
        2 * outlining.count() > samples.len()
    };
    let hulls = runs.into_par_iter().filter(is_hull);
    hulls.map(|(material, _)| material as usize).collect()
}

struct Rays<'s> {
    objects: RTree<GeomWithData<Rectangle<[f64; 3]>, &'s Object>>,
}

impl<'s> Rays<'s> {
    fn new(objects: &'s [Object]) -> Self {
        let boxed = |object: &'s Object| {
            let (centre, half) = object.mesh.bounds().placed(&object.to_world);
            let corners = [centre - half, centre + half];
            let is_real =
                corners.iter().all(|it| it.is_finite()) && object.to_world.inverse().is_finite();
            let [least, most] = corners.map(Into::into);
            is_real.then(|| GeomWithData::new(Rectangle::from_corners(least, most), object))
        };
        Self {
            objects: RTree::bulk_load(objects.iter().filter_map(boxed).collect()),
        }
    }

    fn is_outline(&self, run: &Run, triangle: u32, material: u32) -> bool {
        let Object { mesh, to_world, .. } = run.object;
        let [a, b, c] = corners(&mesh.geometry, triangle);
        let Some((normal, radius)) = (b - a).cross(c - a).try_normalize().zip(run.radius) else {
            return false;
        };
        let middle = (a + b + c) / 3.0;
        let meets = |reach: f64| {
            let ends = [middle, middle + normal * reach].map(|it| to_world.transform_point3(it));
            self.first_side(ends, material)
        };
        meets(CLOSE * radius) == Some(Side::Front)
            && meets(-mesh.bounds().diagonal()) != Some(Side::Back)
    }

    /// From which side a segment first meets a face that is not of the `ignored` material.
    fn first_side(&self, ends: [DVec3; 2], ignored: u32) -> Option<Side> {
        let around = AABB::from_corners(ends[0].to_array(), ends[1].to_array());
        let mut first = None::<(f64, Side)>;
        for entry in self.objects.locate_in_envelope_intersecting(around) {
            let (mesh, to_mesh) = (&entry.data.mesh, entry.data.to_world.inverse());
            let (ends, surface) = (ends.map(|it| to_mesh.transform_point3(it)), mesh.surface());
            let bounds = Bounds::around(ends.map(|it| Vec3A::from(it.as_vec3())));
            surface.tree.overlapping(&bounds, |leaf| {
                let faces = surface.faces()[leaf * WIDTH..][..WIDTH].iter();
                for face in faces.filter(|it| it.is_used()) {
                    if let Some(hit) = crossing(corners(&mesh.geometry, face.source), ends)
                        && first.is_none_or(|first| hit.0 < first.0)
                        && mesh.geometry.material(face.source) != ignored
                    {
                        first = Some(hit);
                    }
                }
            });
        }
        first.map(|(_, side)| side)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Front,
    Back,
}

/// How far along a segment it passes through a triangle, and from which side (Möller and Trumbore,
/// 1997).
fn crossing([a, b, c]: [DVec3; 3], [from, to]: [DVec3; 2]) -> Option<(f64, Side)> {
    let (way, normal) = (to - from, (b - a).cross(c - a));
    let (facing, turn) = (-way.dot(normal), (from - a).cross(way));
    let [u, v, t] = [
        (c - a).dot(turn),
        -(b - a).dot(turn),
        (from - a).dot(normal),
    ]
    .map(|it| it / facing);
    let side = if facing > 0.0 {
        Side::Front
    } else {
        Side::Back
    };
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && (0.0..=1.0).contains(&t)).then_some((t, side))
}
