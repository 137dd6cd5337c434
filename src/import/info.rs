//! What a model holds: the names that the options take, counts and bounds.

use std::fmt;

use glam::DVec3;
use serde::Serialize;

use super::accessor::BATCH;
use super::units::{self, Units, UpAxis};
use crate::base::diagnostic::printable;
use crate::base::parallel;
use crate::scene::reading::Kind;
use crate::scene::{Lens, LightKind, Mesh, Object, Scene};

/// A summary of a posed model. It prints as text, and serializes as `lineart info --json` does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// Over all objects, as the file gives them, before welding.
    pub triangles: u64,
    /// Segments of line primitives, over all objects.
    pub lines: u64,
    /// The least and greatest corner, in the file's own numbers, of the vertices that triangles use; of those
    /// that lines use, where there is no triangle.
    pub bounds: Option<[[f64; 3]; 2]>,
    /// What those numbers are taken to count.
    pub units: Units,
    /// Which of their axes is taken to point up.
    pub up_axis: UpAxis,
    /// Each node that draws something.
    pub objects: Vec<ObjectInfo>,
    /// The names of the other nodes. Selecting one selects what lies below it.
    pub groups: Vec<String>,
    /// The names of the file's materials.
    pub materials: Vec<String>,
    /// The file's scenes.
    pub scenes: Vec<Entry>,
    /// The cameras of this scene.
    pub cameras: Vec<Entry>,
    /// The lights of this scene.
    pub lights: Vec<Entry>,
    /// The file's animations.
    pub animations: Vec<Entry>,
    /// What was skipped, and why.
    pub notes: Vec<String>,
}

/// A node that draws something.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ObjectInfo {
    /// The node's name, else its mesh's, else empty.
    pub name: String,
    /// More than 1 with GPU instancing.
    pub instances: u64,
    /// Over all its instances.
    pub triangles: u64,
    /// How its mesh was read.
    pub faces: FaceCounts,
    /// As [`Info::bounds`], over all its instances. `None` where it is scaled to nothing.
    pub bounds: Option<[[f64; 3]; 2]>,
}

/// How many faces of each kind one instance of a mesh has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FaceCounts {
    /// Flat.
    pub plane: u64,
    /// Such as a hole, a rod or a straight fillet.
    pub cylinder: u64,
    /// Such as a countersink.
    pub cone: u64,
    /// Such as a rounded corner.
    pub sphere: u64,
    /// Such as a fillet round a boss.
    pub torus: u64,
    /// None of those.
    pub free_form: u64,
}

impl FaceCounts {
    fn of(mesh: &Mesh) -> Self {
        let mut counts = Self::default();
        for face in mesh.rest.as_deref().unwrap_or(mesh).read().faces() {
            *match face.kind() {
                Some(Kind::Plane) => &mut counts.plane,
                Some(Kind::Cylinder) => &mut counts.cylinder,
                Some(Kind::Cone) => &mut counts.cone,
                Some(Kind::Sphere) => &mut counts.sphere,
                Some(Kind::Torus) => &mut counts.torus,
                None => &mut counts.free_form,
            } += 1;
        }
        counts
    }
}

/// A scene, camera, light or animation, which an option takes by name or by index.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// Its number in the file, from 0. Where nodes share a camera or a light, all but the first
    /// are numbered on from the end of the file's list.
    pub index: usize,
    /// Empty where it has none.
    pub name: String,
    /// `perspective` or `orthographic` for a camera; `directional`, `point` or `spot` for a light.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    /// An animation's length in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<f64>,
}

impl Entry {
    pub(super) fn new(index: usize, name: Option<&str>) -> Self {
        Self {
            index,
            name: name.unwrap_or_default().to_owned(),
            kind: None,
            duration: None,
        }
    }
}

impl Info {
    /// Without the file's scenes and animations.
    pub(super) fn new(scene: &Scene, units: Units, up_axis: UpAxis) -> Self {
        let mut draws = vec![false; scene.nodes.len()];
        for object in &scene.objects {
            draws[object.node as usize] = true;
        }
        let by_node = scene.objects.chunk_by(|a, b| a.node == b.node);
        let objects = parallel::map(by_node, |copies| ObjectInfo {
            name: scene.nodes[copies[0].node as usize].name.clone(),
            instances: copies.len() as u64,
            triangles: (copies.len() * copies[0].mesh.geometry.triangles.len()) as u64,
            faces: FaceCounts::of(&copies[0].mesh),
            bounds: bounds(scene, copies),
        });
        let around = |surfaces: bool| {
            let chosen = objects.iter().filter(|it| (it.triangles > 0) == surfaces);
            let boxes = chosen.filter_map(|it| Some(it.bounds?.map(DVec3::from)));
            boxes.reduce(union).map(|corners| corners.map(Into::into))
        };
        let groups = scene.nodes.iter().zip(draws).filter(|(_, draws)| !draws);
        let groups = groups.map(|(node, _)| &node.name);
        let lines = scene.objects.iter().map(|it| it.mesh.geometry.lines.len());
        let materials = scene.materials.iter().map(|material| &material.name);
        let entry = |index, name: &str, kind| Entry {
            kind: Some(kind),
            ..Entry::new(index, Some(name))
        };
        let cameras = scene.cameras.iter().map(|camera| match camera.lens {
            Lens::Perspective { .. } => entry(camera.index, &camera.name, "perspective"),
            Lens::Orthographic { .. } => entry(camera.index, &camera.name, "orthographic"),
        });
        let lights = scene.lights.iter().map(|light| match light.kind {
            LightKind::Directional => entry(light.index, &light.name, "directional"),
            LightKind::Point => entry(light.index, &light.name, "point"),
            LightKind::Spot { .. } => entry(light.index, &light.name, "spot"),
        });
        Self {
            triangles: objects.iter().map(|object| object.triangles).sum(),
            lines: lines.map(|count| count as u64).sum(),
            bounds: around(true).or_else(|| around(false)),
            units,
            up_axis,
            objects,
            groups: groups.filter(|name| !name.is_empty()).cloned().collect(),
            materials: materials.filter(|name| !name.is_empty()).cloned().collect(),
            scenes: Vec::new(),
            cameras: cameras.collect(),
            lights: lights.collect(),
            animations: Vec::new(),
            notes: scene.notes.iter().map(ToString::to_string).collect(),
        }
    }
}

fn union(a: [DVec3; 2], b: [DVec3; 2]) -> [DVec3; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Round a mesh's triangles, or else its lines, in each of its copies.
fn bounds(scene: &Scene, copies: &[Object]) -> Option<[[f64; 3]; 2]> {
    const NONE: [DVec3; 2] = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    let geometry = &copies[0].mesh.geometry;
    let corners = match geometry.triangles.as_flattened() {
        [] => geometry.lines.as_flattened(),
        corners => corners,
    };
    let boxes = parallel::map(copies.iter().filter(|it| !it.is_collapsed()), |object| {
        let place = units::to_file(scene, object.to_world);
        let at = |&i: &u32| [place.transform_point3(geometry.positions[i as usize].as_dvec3()); 2];
        let of = |corners: &[u32]| corners.iter().map(at).fold(NONE, union);
        let each = parallel::map(corners.chunks(BATCH), of);
        each.into_iter().fold(NONE, union)
    });
    let ends = boxes.into_iter().fold(NONE, union);
    // Adding zero turns -0 into 0.
    let plain = ends.map(|corner| (corner + 0.0).to_array());
    ends[0].is_finite().then_some(plain)
}

fn shown(name: &str) -> String {
    if name.is_empty() {
        "(no name)".to_owned()
    } else {
        printable(name)
    }
}

fn list<T>(
    f: &mut fmt::Formatter,
    title: &str,
    items: &[T],
    row: impl Fn(&T) -> String,
) -> fmt::Result {
    if !items.is_empty() {
        writeln!(f, "\n{title} ({})", items.len())?;
    }
    items.iter().try_for_each(|it| writeln!(f, "  {}", row(it)))
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "triangles  {}", self.triangles)?;
        if self.lines > 0 {
            writeln!(f, "lines      {}", self.lines)?;
        }
        let size = self
            .bounds
            .map(|it| DVec3::from(it[1]) - DVec3::from(it[0]));
        // Four significant digits of the longest side.
        let decimals = size.map_or(0, |size| {
            (3.0 - size.max_element().log10().floor()).clamp(0.0, 12.0) as usize
        });
        let joined =
            |v: [f64; 3], between| v.map(|value| format!("{value:.decimals$}")).join(between);
        let range = |corners: [[f64; 3]; 2]| corners.map(|it| joined(it, ",")).join(" to ");
        if let Some((bounds, size)) = self.bounds.zip(size) {
            writeln!(f, "bounds     {}", range(bounds))?;
            writeln!(f, "size       {}", joined(size.into(), " x "))?;
        }
        writeln!(f, "units      {}, with {} up", self.units, self.up_axis)?;
        let object = |object: &ObjectInfo| {
            let mut row = format!("{}: {} triangles", shown(&object.name), object.triangles);
            if object.instances > 1 {
                row += &format!(" in {} instances", object.instances);
            }
            row.extend(object.bounds.map(|it| format!(", from {}", range(it))));
            row
        };
        let entry = |entry: &Entry| {
            let row = format!("{}  {}", entry.index, shown(&entry.name));
            match (entry.duration, entry.kind) {
                (Some(seconds), _) => format!("{row}: {} s", (seconds * 1e3).round() / 1e3),
                (None, Some(kind)) => format!("{row}: {kind}"),
                (None, None) => row,
            }
        };
        list(f, "objects", &self.objects, object)?;
        list(f, "other nodes", &self.groups, |name| shown(name))?;
        list(f, "materials", &self.materials, |name| shown(name))?;
        list(f, "scenes", &self.scenes, entry)?;
        list(f, "cameras", &self.cameras, entry)?;
        list(f, "lights", &self.lights, entry)?;
        list(f, "animations", &self.animations, entry)
    }
}
