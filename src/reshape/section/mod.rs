//! Cuts a scene open, and closes each solid with a cap.
//!
//! The caps are real faces, so hidden lines and shadows are right by themselves.

mod cap;
mod loops;
mod options;
mod region;
mod remains;
mod solids;
mod split;
#[cfg(test)]
mod tests;
mod ways;

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec3;

use super::select::find;
use crate::base::diagnostic::{Diagnostic, Setting, diagnostic, listed};
use crate::base::geom::{Bounds, tolerance};
use crate::base::order::sort_by_key;
use crate::base::parallel;
use crate::scene::{Geometry, Mesh, Object, Scene};
use split::{Blade, Side, Split};

pub use options::{Plane, SectionOptions};
pub(crate) use ways::{Way, ways};

/// A plane in the world.
#[derive(Clone, Copy)]
pub(crate) struct CuttingPlane {
    pub point: DVec3,
    /// Of unit length, towards the side that goes.
    pub normal: DVec3,
}

/// Cuts all frames of a drawing or sequence alike.
pub(crate) struct Section {
    pub planes: Vec<CuttingPlane>,
    /// For each node.
    uncut: Vec<bool>,
    notes: Vec<Diagnostic>,
}

/// What a section does to one object.
enum Fate {
    Whole,
    Gone,
    Cut(Box<Mesh>, Caps),
}

/// An object's caps, in the world.
#[derive(Default)]
struct Caps {
    area: f64,
    outline: Vec<[DVec3; 2]>,
    /// Some of its cut closes no solid.
    is_open: bool,
}

impl Section {
    /// `None` if there is no plane. The default place is the middle of the `assembled` model, and
    /// `is_behind` says whether the camera is on the side of a plane that its normal points from.
    pub fn new(
        options: &SectionOptions,
        scene: &Scene,
        assembled: &Scene,
        is_behind: impl Fn(&CuttingPlane) -> bool,
    ) -> Result<Option<Self>, Diagnostic> {
        if options.planes.is_empty() {
            return Ok(None);
        }
        let place = |&plane: &Plane| {
            let mut placed = plane.place(scene, assembled)?;
            if !matches!(plane, Plane::Through(..)) && is_behind(&placed) {
                placed.normal = -placed.normal;
            }
            Ok(placed)
        };
        let planes: Result<_, Diagnostic> = options.planes.iter().map(place).collect();
        let mut notes = Vec::new();
        let misses = options.lenient.then_some(&mut notes);
        let found = find(scene, Setting::Uncut, &options.uncut, misses)?;
        Ok(Some(Self {
            planes: planes?,
            uncut: found.iter().map(Option::is_some).collect(),
            notes,
        }))
    }

    /// One for each plane, if that is asked for or they face one way, and so make no corner.
    pub fn parted(self, is_asked: bool) -> Vec<Self> {
        let faces_alike = |it: &CuttingPlane| {
            it.normal.distance(self.planes[0].normal) < tolerance::PARALLEL_AXES
        };
        if !is_asked && !self.planes.iter().all(faces_alike) {
            return vec![self];
        }
        let alone = |&plane| Self {
            planes: vec![plane],
            uncut: self.uncut.clone(),
            notes: self.notes.clone(),
        };
        self.planes.iter().map(alone).collect()
    }

    /// Whether the size of what is left, along an axis of the world, is the plane's doing. A corner
    /// leaves the model's own sizes.
    pub fn shortens(&self, axis: usize) -> bool {
        matches!(self.planes[..], [plane] if plane.normal[axis].abs() > tolerance::PARALLEL_AXES)
    }

    /// An object that goes keeps its number, with an empty mesh.
    pub fn apply(&self, scene: &Scene) -> Scene {
        let solids = solids::find(scene, |it| !self.spares(it));
        let mut fates = parallel::flat_map(&solids, |members| {
            let pieces = Vec::from_iter(members.iter().map(|&it| &scene.objects[it]));
            members.iter().copied().zip(self.fates(scene, &pieces))
        });
        sort_by_key(&mut fates, |it| it.0);
        let caps = fates.iter().filter_map(|(index, fate)| match fate {
            Fate::Cut(_, caps) => Some((*index as u32, caps)),
            _ => None,
        });
        let mut neighbours = ways::neighbours(&caps.collect::<Vec<_>>()).into_iter();
        let (mut cut, mut open) = (scene.clone(), Vec::new());
        let nothing = Arc::new(Mesh::new(Geometry::default()));
        for (index, fate) in fates {
            let object = &mut cut.objects[index];
            match fate {
                Fate::Whole => {}
                Fate::Gone => object.mesh = nothing.clone(),
                Fate::Cut(mut mesh, caps) => {
                    for (cut, found) in mesh.cut.iter_mut().zip(&mut neighbours) {
                        cut.neighbours.extend(found);
                    }
                    object.mesh = mesh.into();
                    open.extend(caps.is_open.then_some(object.node));
                }
            }
        }
        cut.notes.extend_from_slice(&self.notes);
        if !open.is_empty() {
            let name = |&node: &u32| format!("{:?}", scene.nodes[node as usize].name);
            let names = listed(open.iter().map(name));
            cut.notes.push(diagnostic!(Substituted:
                "the section meets open surfaces, whose cut is drawn with no cap: {names}"
            ));
        }
        cut
    }

    fn spares(&self, object: &Object) -> bool {
        self.uncut.get(object.node as usize) == Some(&true)
    }

    /// What becomes of each piece of one solid, or nothing if it stays whole. Most have just one.
    fn fates(&self, scene: &Scene, pieces: &[&Object]) -> Vec<Fate> {
        let bounds = (pieces.iter().map(|it| it.mesh.bounds())).fold(Bounds::EMPTY, Bounds::union);
        if bounds.is_empty() {
            return Vec::new();
        }
        let geometry = match pieces {
            [only] => Cow::Borrowed(&only.mesh.geometry),
            _ => Cow::Owned(solids::joined(pieces)),
        };
        let blades = Vec::from_iter(self.planes.iter().map(|it| blade(it, pieces[0], bounds)));
        let (centre, half) = (bounds.centre().as_dvec3(), bounds.half().as_dvec3());
        let is_below = |it: &Blade| it.height(centre) + it.slope.abs().dot(half) < -it.tolerance;
        let reaches = |blade: &Blade, side: Side| {
            let mut corners =
                (geometry.triangles.as_flattened().iter()).chain(geometry.lines.as_flattened());
            corners.any(|&vertex| blade.side(geometry.positions[vertex as usize]) == side)
        };
        let misses = |it: &Blade| is_below(it) || !reaches(it, Side::Gone);
        if blades.iter().any(misses) {
            return Vec::new();
        }
        if !blades.iter().any(|it| reaches(it, Side::Kept)) {
            return pieces.iter().map(|_| Fate::Gone).collect();
        }
        if self.spares(pieces[0]) {
            return Vec::new();
        }
        let mut split = Split::new(&geometry, bounds);
        for (plane, blade) in blades.iter().enumerate() {
            let touching = split.part(plane, blade);
            cap::cap(&mut split, plane, blade.slope, &touching);
        }
        remains::remains(&split, &blades, pieces, &scene.materials)
    }
}

/// The plane in an object's own space, for a solid of these `bounds` there.
fn blade(plane: &CuttingPlane, object: &Object, bounds: Bounds) -> Blade {
    let to_world = &object.to_world;
    let size = 2.0 * bounds.placed(to_world).1.length();
    let magnitude = (to_world.matrix3.abs() * bounds.reach().as_dvec3()).length();
    Blade {
        slope: to_world.matrix3.transpose() * plane.normal,
        offset: (to_world.translation - plane.point).dot(plane.normal),
        tolerance: tolerance::of_object(size, size.max(magnitude) + object.own_offset),
    }
}

impl Plane {
    fn place(self, scene: &Scene, assembled: &Scene) -> Result<CuttingPlane, Diagnostic> {
        let (way, at, name) = match self {
            Self::X(at) => (DVec3::X, at, "x"),
            Self::Y(at) => (DVec3::Y, at, "y"),
            Self::Z(at) => (DVec3::Z, at, "z"),
            Self::Through(point, normal) => {
                let way = DVec3::from(normal).normalize();
                (way, Some(way.dot(point.into())), "along the normal, it")
            }
        };
        // A point of the world is at `slope · point + offset` along the way, in the file's numbers.
        let to_file = scene.file_to_world.inverse();
        let slope = to_file.matrix3.transpose() * way;
        let offset = to_file.translation.dot(way);
        let range = |scene: &Scene| scene.range(slope).map(|it| it.map(|end| end + offset));
        let at = match (at, at.and_then(|_| range(scene))) {
            (Some(at), Some([least, most])) => {
                let slack = tolerance::of(least.abs().max(most.abs()));
                if at < least - slack || at > most + slack {
                    let [at, least, most] = [at, least, most].map(|it| it as f32 + 0.0);
                    return Err(diagnostic!(Unsuited:
                        Section " at {at} misses the model: {name} runs from {least} to {most}"
                    ));
                }
                at
            }
            (Some(at), None) => at,
            (None, _) => range(assembled).map_or(0.0, |[least, most]| least.midpoint(most)),
        };
        Ok(CuttingPlane {
            point: scene.file_to_world.transform_point3(way * at),
            normal: slope.normalize(),
        })
    }
}
