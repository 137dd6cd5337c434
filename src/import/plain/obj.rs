//! The statements of an OBJ file. `tobj` would take a polyline for a polygon, fan a concave face,
//! and lose track of faces that have normals among faces that have none.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::header::Header;
use super::polygons::{ABSENT, Corner, Mesher, Vertices};
use super::statements::{self, Statement, number};
use super::{Contents, mtl};
use crate::import::assets::Assets;
use crate::import::error::{Result, refuse};
use crate::import::{Units, limits};
use crate::scene::Geometry;

/// What an OBJ file can be told by, as its first statement.
pub const OPENINGS: &[&str] = &["v", "vt", "vn", "o", "g", "s", "mtllib", "usemtl"];
/// What the three indices of a corner refer to.
const LISTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

pub fn read(text: &str, stem: &str, assets: &Arc<Assets>, colors: bool) -> Result<Contents> {
    if !statements::is_text(text) {
        refuse!("it is not text, as a Wavefront OBJ file is; export the model again");
    }
    let mut file = File {
        colors,
        ..File::default()
    };
    for statement in statements::of(text) {
        if let Err(fault) = file.take(&statement) {
            refuse!("its OBJ text is damaged: {} {fault}", statement.quoted());
        }
    }
    file.check()?;

    let header = Header::of(text);
    let mut contents = Contents::new(header.units(), (Units::Metres, header.up_axis()));
    let used = file.runs.iter().map(|run| &*run.label.material);
    let numbers = mtl::read(&file.libraries, used, assets, colors, &mut contents);
    contents.files.append(&mut file.others);
    let (mut nodes, mut mesher) = (Nodes::default(), Mesher::new(&file.vertices));
    for run in &file.runs {
        let node = nodes.of(&run.label, stem, &mut contents);
        let material = numbers[&*run.label.material];
        let textures = contents.scene.materials[material as usize].textures();
        let is_mapped = textures.count() > 0;
        let faces = (run.faces.clone()).map(|face| file.corners_of(face));
        let geometry = &mut contents.geometries[node as usize];
        mesher.add(geometry, faces, material, is_mapped);
    }
    limits::check(nodes.0.len() as u64, limits::OBJECTS, "objects")?;

    let (scene, why) = (&mut contents.scene, "only polygons and lines are drawn");
    let points = match file.size {
        0 => file.vertices.positions.len() as u64,
        _ => file.points,
    };
    scene.skip(points, ["point", "points"], why);
    let shapes = ["free-form shape", "free-form shapes"];
    scene.skip(file.free_forms, shapes, why);
    scene.skip(file.unknown, ["line", "lines"], "OBJ has no such statement");
    Ok(contents)
}

/// The names that a face stands under.
#[derive(Clone, Default)]
struct Label {
    object: Arc<str>,
    group: Arc<str>,
    material: Arc<str>,
}

/// Faces in a row that have one label.
struct Run {
    label: Label,
    faces: Range<usize>,
}

#[derive(Default)]
struct File {
    /// Whether the colours of vertices are wanted.
    colors: bool,
    vertices: Vertices,
    corners: Vec<Corner>,
    /// Where the corners of each face start. A line segment is a face of two.
    starts: Vec<usize>,
    runs: Vec<Run>,
    /// That of the next face, and whether the last run has it.
    label: Label,
    in_run: bool,
    /// For each of the [`LISTS`], the most entries that a face needs of it, and that face's line.
    needed: [(usize, usize); 3],
    libraries: Vec<String>,
    /// The other files that it names, of which none is read.
    others: Vec<String>,
    /// Triangles and line segments.
    size: u64,
    /// The most corners of a face.
    widest: u64,
    points: u64,
    free_forms: u64,
    unknown: u64,
}

/// What is wrong with a statement, in the words that follow its quotation.
type Fault = String;

impl File {
    fn take(&mut self, statement: &Statement) -> std::result::Result<(), Fault> {
        let mut numbers = statement.values().map(number);
        let mut next = || numbers.next().flatten();
        let mut triple = || Some(Vec3::new(next()?, next()?, next()?));
        match &*statement.keyword() {
            "v" => {
                let position = triple().ok_or("should have three numbers")?;
                let color = self.colors.then(triple).flatten();
                self.vertices.push(position, color);
            }
            "vt" => {
                let uv = next().zip(numbers.next().unwrap_or(Some(0.0)));
                let (u, v) = uv.ok_or("should have two numbers")?;
                // Here v runs up the image.
                self.vertices.uvs.push(Vec2::new(u, 1.0 - v));
            }
            "vn" => {
                let none = || statements::is_no_number(statement.name()).then_some(Vec3::ZERO);
                let normal = triple().or_else(none);
                (self.vertices.normals).push(normal.ok_or("should have three numbers")?);
            }
            "f" | "fo" => {
                let start = self.corners.len();
                for word in statement.values() {
                    let corner = self.corner(word, statement.line)?;
                    self.corners.push(corner);
                }
                match self.corners.len() - start {
                    0 => return Err("should list its corners, as in f 1 2 3".into()),
                    1 => self.points += self.corners.drain(start..).count() as u64,
                    _ => self.end_face(start),
                }
            }
            "l" => {
                let mut last = None;
                for word in statement.values() {
                    let end = self.corner(word, statement.line)?;
                    if let Some(start) = last.replace(end) {
                        self.corners.extend([start, end]);
                        self.end_face(self.corners.len() - 2);
                    }
                }
            }
            "o" => {
                (self.label.object, self.label.group) = (statement.name().into(), "".into());
                self.in_run = false;
            }
            "g" => {
                // These are ways to say that there is no group.
                let is_name = |name: &&str| !["default", "off", "(null)"].contains(name);
                let name = Some(statement.name()).filter(is_name).unwrap_or_default();
                (self.label.group, self.in_run) = (name.into(), false);
            }
            "usemtl" => (self.label.material, self.in_run) = (statement.name().into(), false),
            "mtllib" => self.libraries.push(statement.name().to_owned()),
            "maplib" | "shadow_obj" | "trace_obj" => {
                self.others.extend(statement.values().map(str::to_owned));
            }
            "p" => self.points += statement.values().count() as u64,
            "curv" | "surf" => self.free_forms += 1,
            "s" | "vp" | "vc" | "mg" | "cstype" | "deg" | "bmat" | "step" | "curv2" | "parm"
            | "trim" | "hole" | "scrv" | "sp" | "end" | "con" | "bevel" | "c_interp"
            | "d_interp" | "lod" | "usemap" | "ctech" | "stech" => {}
            _ => self.unknown += 1,
        }
        Ok(())
    }

    /// From `v`, `v/vt`, `v//vn` or `v/vt/vn`. An index counts from 1, or back from the latest entry.
    fn corner(&mut self, word: &str, line: usize) -> std::result::Result<Corner, Fault> {
        let (mut corner, given) = ([ABSENT; 3], self.vertices.counts());
        for (list, index) in word.splitn(3, '/').enumerate() {
            let count = match index.parse::<i32>() {
                Ok(index @ 1..) => index as usize,
                Ok(index @ ..0) => (given[list] + 1).saturating_sub(index.unsigned_abs() as usize),
                _ if list > 0 && ["", "0"].contains(&index) => continue,
                Ok(0) => 0,
                Err(_) => return Err("should list its corners, as in f 1 2 3".into()),
            };
            if count > self.needed[list].0 {
                self.needed[list] = (count, line);
            }
            match count.checked_sub(1) {
                Some(index) => corner[list] = index as u32,
                None if list > 0 && given[list] == 0 => {}
                None => return Err(lacks(list)),
            }
        }
        Ok(corner)
    }

    /// Makes a face of the corners from `start` on.
    fn end_face(&mut self, start: usize) {
        let (corners, face) = ((self.corners.len() - start) as u64, self.starts.len());
        self.widest = self.widest.max(corners);
        self.size += corners.max(3) - 2;
        self.starts.push(start);
        match self.runs.last_mut().filter(|_| self.in_run) {
            Some(run) => run.faces.end += 1,
            None => self.runs.push(Run {
                label: self.label.clone(),
                faces: face..face + 1,
            }),
        }
        self.in_run = true;
    }

    fn corners_of(&self, face: usize) -> &[Corner] {
        let end = self.starts.get(face + 1).copied();
        &self.corners[self.starts[face]..end.unwrap_or(self.corners.len())]
    }

    fn check(&self) -> Result<()> {
        limits::check(self.size, limits::TRIANGLES, "triangles and lines")?;
        limits::check(self.widest, limits::POLYGON_CORNERS, "corners in one face")?;
        for (list, given) in self.vertices.counts().into_iter().enumerate() {
            let (needed, line) = self.needed[list];
            // Some writers give all three indices, even where the file has only vertices.
            if needed > given && (list == 0 || given > 0) {
                refuse!("its OBJ text is damaged: line {line} {}", lacks(list));
            }
        }
        Ok(())
    }
}

fn lacks(list: usize) -> Fault {
    format!("has a {} that the file has not given", LISTS[list])
}

/// By name and parent.
#[derive(Default)]
struct Nodes(HashMap<(String, Option<u32>), u32>);

impl Nodes {
    fn of(&mut self, label: &Label, stem: &str, contents: &mut Contents) -> u32 {
        let mut node = |name: &str, parent, is_group: bool| {
            let add = || {
                let node = contents.add_node(name, parent, Geometry::default());
                // A `g` lists every group that its faces are in, or one whose name has spaces.
                let words = name.split_whitespace().filter(|&it| is_group && it != name);
                (contents.scene.aliases).extend(words.map(|word| (node, word.to_owned())));
                node
            };
            *self.0.entry((name.to_owned(), parent)).or_insert_with(add)
        };
        match (&*label.object, &*label.group) {
            ("", "") => node(stem, None, false),
            ("", group) => node(group, None, true),
            (object, group) if group.is_empty() || group == object => {
                node(object, None, !group.is_empty())
            }
            (object, group) => {
                let parent = node(object, None, false);
                node(group, Some(parent), true)
            }
        }
    }
}
