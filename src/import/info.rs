//! What a model holds: the names that the options take, counts and bounds.

use std::fmt;

use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use super::accessor::BATCH;
use super::units::{self, Units, UpAxis};
use crate::base::diagnostic::printable;
use crate::scene::{Lens, LightKind, Object, Scene};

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
    /// As [`Info::bounds`], over all its instances. `None` where it is scaled to nothing.
    pub bounds: Option<[[f64; 3]; 2]>,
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
    pub(super) fn new(
        scene: &Scene,
        units: Units,
        up_axis: UpAxis,
        scenes: Vec<Entry>,
        animations: Vec<Entry>,
    ) -> Self {
        let mut draws = vec![false; scene.nodes.len()];
        scene
            .objects
            .iter()
            .for_each(|object| draws[object.node as usize] = true);
        let objects = scene
            .objects
            .par_chunk_by(|a, b| a.node == b.node)
            .map(|copies| {
                let geometry = &copies[0].mesh.geometry;
                let corners = match geometry.triangles.as_flattened() {
                    [] => geometry.lines.as_flattened(),
                    corners => corners,
                };
                ObjectInfo {
                    name: scene.nodes[copies[0].node as usize].name.clone(),
                    instances: copies.len() as u64,
                    triangles: (copies.len() * geometry.triangles.len()) as u64,
                    bounds: bounds(scene, copies, corners),
                }
            });
        let objects: Vec<_> = objects.collect();
        let around = |surfaces: bool| {
            let chosen = objects.iter().filter(|it| (it.triangles > 0) == surfaces);
            let boxes = chosen.filter_map(|it| Some(it.bounds?.map(DVec3::from)));
            boxes.reduce(union).map(|corners| corners.map(Into::into))
        };
        let groups = scene
            .nodes
            .iter()
            .zip(draws)
            .filter(|(_, draws)| !draws)
            .map(|(node, _)| &node.name);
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
            lines: scene
                .objects
                .iter()
                .map(|object| object.mesh.geometry.lines.len() as u64)
                .sum(),
            bounds: around(true).or_else(|| around(false)),
            units,
            up_axis,
            objects,
            groups: groups.filter(|name| !name.is_empty()).cloned().collect(),
            materials: materials.filter(|name| !name.is_empty()).cloned().collect(),
            scenes,
            cameras: cameras.collect(),
            lights: lights.collect(),
            animations,
            notes: scene.notes.iter().map(ToString::to_string).collect(),
        }
    }
}

fn union(a: [DVec3; 2], b: [DVec3; 2]) -> [DVec3; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Round these corners of a mesh, in each of its copies.
fn bounds(scene: &Scene, copies: &[Object], corners: &[u32]) -> Option<[[f64; 3]; 2]> {
    let none = || [DVec3::INFINITY, DVec3::NEG_INFINITY];
    let boxes = copies
        .par_iter()
        .filter(|it| !it.is_collapsed())
        .map(|object| {
            let (positions, place) = (
                &object.mesh.geometry.positions,
                units::to_file(scene, object.to_world),
            );
            let points = corners.par_iter().with_min_len(BATCH);
            let points =
                points.map(|&i| [place.transform_point3(positions[i as usize].as_dvec3()); 2]);
            points.reduce(none, union)
        });
    let [least, greatest] = boxes.reduce(none, union);
    // Adding zero turns -0 into 0, whichever of the two a thread met first.
    least
        .is_finite()
        .then(|| [least, greatest].map(|corner| (corner + 0.0).to_array()))
}

fn shown(name: &str) -> String {
    if name.is_empty() {
        "(no name)".to_owned()
    } else {
        printable(name)
    }
}

fn list(
    f: &mut fmt::Formatter,
    title: &str,
    mut rows: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    if rows.len() > 0 {
        writeln!(f, "\n{title} ({})", rows.len())?;
    }
    rows.try_for_each(|row| writeln!(f, "  {row}"))
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "triangles  {}", self.triangles)?;
        if self.lines > 0 {
            writeln!(f, "lines      {}", self.lines)?;
        }
        let size = self
            .bounds
            .map(|[least, greatest]| DVec3::from(greatest) - DVec3::from(least));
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
            row.extend(
                (object.instances > 1).then(|| format!(" in {} instances", object.instances)),
            );
            row.extend(
                object
                    .bounds
                    .map(|bounds| format!(", from {}", range(bounds))),
            );
            row
        };
        list(f, "objects", self.objects.iter().map(object))?;
        list(f, "other nodes", self.groups.iter().map(|name| shown(name)))?;
        list(
            f,
            "materials",
            self.materials.iter().map(|name| shown(name)),
        )?;
        let entry = |entry: &Entry| {
            let seconds = entry
                .duration
                .map(|seconds| format!("{} s", (seconds * 1e3).round() / 1e3));
            let detail = seconds
                .as_deref()
                .or(entry.kind)
                .map(|detail| format!(": {detail}"));
            format!(
                "{}  {}{}",
                entry.index,
                shown(&entry.name),
                detail.unwrap_or_default()
            )
        };
        list(f, "scenes", self.scenes.iter().map(entry))?;
        list(f, "cameras", self.cameras.iter().map(entry))?;
        list(f, "lights", self.lights.iter().map(entry))?;
        list(f, "animations", self.animations.iter().map(entry))
    }
}
