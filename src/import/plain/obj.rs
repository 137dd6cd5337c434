//! OBJ. `tobj` reads the vertices and faces. It would take a polyline for a polygon, fan a concave
//! face, and lose track of faces that have normals among faces that have none. So it is fed one
//! plain statement at a time, in runs of alike faces.

use std::collections::HashMap;
use std::io::{self, BufRead, Read};
use std::sync::Arc;

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;
use glam::{Vec2, Vec3, Vec4};
use tobj::LoadError;

use super::statements::{self, Statement};
use super::{Contents, mtl};
use crate::import::assemble::note;
use crate::import::assets::Assets;
use crate::import::error::{Result, decode, refuse};
use crate::import::limits;
use crate::scene::material::decode as to_linear;
use crate::scene::{Geometry, Part};

/// What an OBJ file can be told by, as its first statement.
pub const OPENINGS: &[&str] = &["v", "vt", "vn", "o", "g", "s", "mtllib", "usemtl"];

pub fn read(text: &str, stem: &str, assets: &Arc<Assets>, colors: bool) -> Result<Contents> {
    if text.trim_end_matches('\0').contains('\0') {
        refuse!("it is not text, as a Wavefront OBJ file is; export the model again");
    }
    let painted = |it: Statement| it.parts().0 == "v" && it.values().count() >= 6;
    let mut feed = Feed {
        statements: statements::of(text),
        pending: String::new(),
        taken: 0,
        last: None,
        outline: Outline {
            painted: colors && statements::of(text).any(painted),
            ..Outline::default()
        },
    };
    let options = tobj::LoadOptions {
        single_index: true,
        ..Default::default()
    };
    let no_library = |_: &_| Err(LoadError::OpenFileFailed);
    let load = || Ok::<_, String>(tobj::load_obj_buf(&mut feed, &options, no_library));
    let mut models = match decode("OBJ", load)? {
        Ok((models, _)) => models,
        Err(cause) => refuse!(
            "its OBJ text is damaged: {}",
            explain(cause, feed.last.as_ref())
        ),
    };
    models.retain(|model| !model.mesh.indices.is_empty());
    let outline = feed.outline;
    limits::check(outline.size, limits::TRIANGLES, "triangles and lines")?;
    limits::check(
        outline.widest,
        limits::POLYGON_CORNERS,
        "corners in one face",
    )?;

    let mut contents = Contents::default();
    let used = outline.runs.iter().map(|run| &*run.material);
    let numbers = mtl::read(&outline.libraries, used, assets, colors, &mut contents);
    let brightest = models.iter().flat_map(|model| &model.mesh.vertex_color);
    let white = if brightest.copied().fold(0.0, f32::max) > 2.0 {
        255.0
    } else {
        1.0
    };
    let mut nodes = HashMap::new();
    for (run, model) in outline.runs.iter().zip(models) {
        let mut node = |name: &str, parent| {
            let add = || contents.add_node(name, parent, Geometry::default());
            *nodes.entry((name.to_owned(), parent)).or_insert_with(add)
        };
        let node = match (&*run.object, &*run.group) {
            ("", "") => node(stem, None),
            (name, "") | ("", name) => node(name, None),
            (object, group) if object == group => node(object, None),
            (object, group) => {
                let parent = node(object, None);
                node(group, Some(parent))
            }
        };
        let material = numbers[&*run.material];
        let textured = contents.scene.materials[material as usize]
            .textures()
            .next()
            .is_some();
        let geometry = &mut contents.geometries[node as usize];
        add_faces(geometry, &model.mesh, material);
        add_vertices(geometry, &model.mesh, textured, white);
    }
    limits::check(nodes.len() as u64, limits::OBJECTS, "objects")?;
    let (scene, why) = (&mut contents.scene, "only polygons and lines are drawn");
    let loose = if outline.size == 0 {
        outline.vertices
    } else {
        outline.points
    };
    note(scene, loose, "point", "points", why);
    note(
        scene,
        outline.free_forms,
        "free-form shape",
        "free-form shapes",
        why,
    );
    note(
        scene,
        outline.unknown,
        "line",
        "lines",
        "OBJ has no such statement",
    );
    Ok(contents)
}

fn explain(cause: LoadError, last: Option<&Statement>) -> String {
    let missing = |what| {
        let place = last.map_or(String::new(), |it| format!(" before line {}", it.line));
        format!("a face{place} has a {what} that the file has not given")
    };
    let line = last.map_or("its end".to_owned(), Statement::quoted);
    match cause {
        LoadError::FaceVertexOutOfBounds => missing("vertex"),
        LoadError::FaceTexCoordOutOfBounds => missing("texture coordinate"),
        LoadError::FaceNormalOutOfBounds => missing("normal"),
        LoadError::FaceParseError => format!("{line} should list its corners, as in f 1 2 3"),
        LoadError::TexcoordParseError => format!("{line} should have two numbers"),
        LoadError::PositionParseError | LoadError::NormalParseError => {
            format!("{line} should have three numbers")
        }
        other => format!("{line} cannot be read ({other})"),
    }
}

/// Faces in a row that `tobj` makes one model of.
#[derive(Clone, Default)]
struct Run {
    object: Arc<str>,
    group: Arc<str>,
    material: Arc<str>,
    /// Whether their corners have texture coordinates, and normals.
    form: [bool; 2],
}

/// All that a file says besides its numbers.
#[derive(Default)]
struct Outline {
    /// Whether vertices have colours, which `tobj` needs of all or none.
    painted: bool,
    runs: Vec<Run>,
    next: Run,
    /// Whether the next face can join the last run.
    in_run: bool,
    libraries: Vec<String>,
    /// Triangles and line segments.
    size: u64,
    /// The most corners of a face.
    widest: u64,
    vertices: u64,
    points: u64,
    free_forms: u64,
    unknown: u64,
}

impl Outline {
    /// Takes note of a statement, and writes what `tobj` is to read in its place.
    fn take(&mut self, statement: &Statement, out: &mut String) {
        let (keyword, rest) = statement.parts();
        match &*keyword.to_ascii_lowercase() {
            "v" => {
                self.vertices += 1;
                let given = statement.values().count();
                let kept = if self.painted && given >= 6 { 6 } else { 3 };
                write(out, "v", statement.numbers().take(kept));
                if self.painted && (3..6).contains(&given) {
                    out.insert_str(out.len() - 1, " nan nan nan");
                }
            }
            "vt" => write(out, "vt", statement.numbers().chain(["0".into()]).take(2)),
            // How Windows prints the normal of a face with no area.
            "vn" if ["nan(", ".#"].iter().any(|it| rest.contains(it)) => out.push_str("vn 0 0 0\n"),
            "vn" => write(out, "vn", statement.numbers()),
            "f" | "fo" => {
                let corners = statement.values().count() as u64;
                if corners < 3 {
                    return out.push_str("f incomplete\n");
                }
                let mut first = statement
                    .values()
                    .take(1)
                    .flat_map(|it| it.split('/'))
                    .skip(1);
                let form = [(); 2].map(|()| first.next().is_some_and(|it| !it.is_empty()));
                self.start_run(form, out);
                self.widest = self.widest.max(corners);
                self.size += corners - 2;
                write(out, "f", statement.values());
            }
            "l" => {
                let ends = statement.values().flat_map(|it| it.split('/').next());
                for (from, to) in ends.clone().zip(ends.skip(1)) {
                    self.start_run([false; 2], out);
                    self.size += 1;
                    write(out, "l", [from, to].into_iter());
                }
            }
            "o" => {
                (self.next.object, self.next.group) = (statement.name().into(), "".into());
                self.in_run = false;
            }
            "g" => {
                // Both are ways to say that there is no group.
                let name = Some(statement.name()).filter(|it| !["default", "off"].contains(it));
                (self.next.group, self.in_run) = (name.unwrap_or_default().into(), false);
            }
            "usemtl" => (self.next.material, self.in_run) = (statement.name().into(), false),
            "mtllib" => self.libraries.push(statement.name().to_owned()),
            "p" => self.points += statement.values().count() as u64,
            "curv" | "surf" => self.free_forms += 1,
            "s" | "vp" | "vc" | "mg" | "cstype" | "deg" | "bmat" | "step" | "curv2" | "parm"
            | "trim" | "hole" | "scrv" | "sp" | "end" | "con" | "bevel" | "c_interp"
            | "d_interp" | "lod" | "maplib" | "usemap" | "shadow_obj" | "trace_obj" | "ctech"
            | "stech" => {}
            _ => self.unknown += 1,
        }
    }

    fn start_run(&mut self, form: [bool; 2], out: &mut String) {
        if !self.in_run || form != self.next.form {
            (self.next.form, self.in_run) = (form, true);
            self.runs.push(self.next.clone());
            out.push_str("g run\n");
        }
    }
}

fn write(out: &mut String, keyword: &str, words: impl Iterator<Item = impl AsRef<str>>) {
    out.push_str(keyword);
    words.for_each(|word| out.extend([" ", word.as_ref()]));
    out.push('\n');
}

/// The text for `tobj`. It is made as it is read, so an error is in the last statement.
struct Feed<'t, I> {
    statements: I,
    pending: String,
    taken: usize,
    /// `None` at the end of the file.
    last: Option<Statement<'t>>,
    outline: Outline,
}

impl<'t, I: Iterator<Item = Statement<'t>>> BufRead for Feed<'t, I> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.taken == self.pending.len() {
            self.pending.clear();
            (self.taken, self.last) = (0, self.statements.next());
            let Some(statement) = &self.last else { break };
            self.outline.take(statement, &mut self.pending);
        }
        Ok(&self.pending.as_bytes()[self.taken..])
    }

    fn consume(&mut self, amount: usize) {
        self.taken += amount;
    }
}

impl<'t, I: Iterator<Item = Statement<'t>>> Read for Feed<'t, I> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(out)?;
        self.consume(amount);
        Ok(amount)
    }
}

/// Call before the mesh's vertices are added.
fn add_faces(geometry: &mut Geometry, mesh: &tobj::Mesh, material: u32) {
    let (first, first_triangle) = (
        geometry.positions.len() as u32,
        geometry.triangles.len() as u32,
    );
    let positions = mesh.positions.as_chunks::<3>().0;
    let (mut earcut, mut flat, mut ears) = (Earcut::new(), Vec::new(), Vec::<u32>::new());
    // It lists none where all are triangles.
    let mut arities = mesh.face_arities.iter().map(|&arity| arity as usize);
    let mut rest = &mesh.indices[..];
    while let Some(face) = rest.split_off(..arities.next().unwrap_or(3)) {
        match *face {
            [a, b] => geometry.lines.push([first + a, first + b]),
            [a, b, c] => geometry.triangles.push([first + a, first + b, first + c]),
            _ => {
                let corners = face.iter().map(|&it| positions[it as usize].map(f64::from));
                let corners: Vec<_> = corners.collect();
                ears.clear();
                let is_finite = corners.as_flattened().iter().all(|it| it.is_finite());
                if is_finite
                    && project3d_to_2d(&corners, face.len(), &mut flat)
                    && !is_convex_quad(&flat)
                {
                    earcut.earcut(flat.iter().copied(), &[], &mut ears);
                } else {
                    ears.extend((2..face.len() as u32).flat_map(|k| [0, k - 1, k]));
                }
                let ears = ears.as_chunks::<3>().0.iter();
                geometry
                    .triangles
                    .extend(ears.map(|ear| ear.map(|k| first + face[k as usize])));
            }
        }
    }
    let is_new = geometry
        .parts
        .last()
        .is_none_or(|last| last.material != material);
    if is_new && geometry.triangles.len() as u32 > first_triangle {
        geometry.parts.push(Part {
            first_triangle,
            material,
        });
    }
}

/// Such a face is parted from its first corner, as modellers show it. It runs anticlockwise.
fn is_convex_quad(flat: &[[f64; 2]]) -> bool {
    let corner = |k: usize| glam::DVec2::from(flat[k % 4]);
    let turn = |k| (corner(k + 1) - corner(k)).perp_dot(corner(k + 2) - corner(k + 1));
    flat.len() == 4 && (0..4).all(|k| turn(k) > 0.0)
}

fn add_vertices(geometry: &mut Geometry, mesh: &tobj::Mesh, textured: bool, white: f32) {
    fn triples(numbers: &[f32]) -> impl ExactSizeIterator<Item = Vec3> {
        numbers.as_chunks().0.iter().map(|&it| Vec3::from(it))
    }
    let first = geometry.positions.len();
    geometry.positions.extend(triples(&mesh.positions));
    let added = first..geometry.positions.len();
    extend(
        &mut geometry.normals,
        added.clone(),
        triples(&mesh.normals),
        Vec3::ZERO,
    );
    let color = |srgb: Vec3| match srgb.is_finite() {
        true => to_linear((srgb / white).clamp(Vec3::ZERO, Vec3::ONE)).extend(1.0),
        false => Vec4::ONE,
    };
    let attributes = &mut geometry.attributes;
    extend(
        &mut attributes.colors,
        added.clone(),
        triples(&mesh.vertex_color).map(color),
        Vec4::ONE,
    );
    let mut uvs = attributes.uvs.pop().unwrap_or_default().1;
    // Here v runs up the image.
    let given = mesh
        .texcoords
        .as_chunks()
        .0
        .iter()
        .map(|&[u, v]| Vec2::new(u, 1.0 - v));
    extend(
        &mut uvs,
        added,
        given.take(if textured { usize::MAX } else { 0 }),
        Vec2::NAN,
    );
    attributes.uvs.extend((!uvs.is_empty()).then_some((0, uvs)));
}

/// Keeps a list empty, or with an entry for each vertex, as those of `added` join.
fn extend<T: Copy>(
    list: &mut Vec<T>,
    added: std::ops::Range<usize>,
    given: impl ExactSizeIterator<Item = T>,
    absent: T,
) {
    if given.len() == added.len() {
        list.resize(added.start, absent);
        list.extend(given);
    } else if !list.is_empty() {
        list.resize(added.end, absent);
    }
}
