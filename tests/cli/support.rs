//! A folder to run the command in, and readers for what it writes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kurbo::{BezPath, Rect, Shape as _};
use svg::parser::Event;
use tempfile::TempDir;

use crate::generator::{Gltf, Node, Shape};

/// A temporary folder that starts with a copy of each fixture.
pub struct Desk(TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        for name in ["cube", "lighthouse", "orrery", "still-life"] {
            desk.write(&format!("{name}.glb"), fixture(name));
        }
        desk
    }

    /// With `model.glb` too.
    pub fn with(model: &Gltf) -> Self {
        let desk = Self::new();
        desk.write("model.glb", model.glb());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn svg(&self, name: &str) -> Svg {
        Svg::new(String::from_utf8(self.read(name)).unwrap())
    }

    /// The files below a folder, hidden ones too, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
        let files = entries
            .map(Result::unwrap)
            .filter(|entry| !entry.file_type().is_dir());
        let name = |path: &Path| {
            path.strip_prefix(&root)
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/")
        };
        files.map(|entry| name(entry.path())).collect()
    }

    /// The line is parted at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lineart"));
        command.current_dir(self.0.path()).args(line.split(' '));
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        Outcome {
            code: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Outcome {
        let outcome = self.run(line);
        assert_eq!(outcome.code, Some(0), "{line}: {}", outcome.err);
        outcome
    }

    /// Expects this exit code, no result, and a message with each of these phrases.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, phrases: &[&str]) -> Outcome {
        let outcome = self.run(line);
        assert_eq!(
            (outcome.code, &*outcome.out),
            (Some(code), ""),
            "{line}: {}",
            outcome.err
        );
        outcome.says(phrases);
        outcome
    }

    /// `render`, to standard output.
    #[track_caller]
    pub fn draw(&self, line: &str) -> Svg {
        Svg::new(self.ok(&format!("render {line} -o -")).out)
    }
}

impl Outcome {
    #[track_caller]
    pub fn says(&self, phrases: &[&str]) {
        for phrase in phrases {
            assert!(self.err.contains(phrase), "no {phrase:?} in: {}", self.err);
        }
    }
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!(
        "{}/fixtures/{name}.glb",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

/// A unit cube at the origin, and a camera that stands at +z and looks at `target`.
pub fn cube_and_camera(target: [f32; 3]) -> Gltf {
    let mut file = Gltf::new();
    file.object("cube", &Shape::cuboid([1.0; 3]));
    file.add(
        Node::new("camera")
            .perspective(40.0)
            .look([0.0, 0.0, 5.0], target),
    );
    file
}

pub struct Svg {
    pub text: String,
    /// Each layer's id and paths.
    layers: Vec<(String, BezPath)>,
}

impl Svg {
    pub fn new(text: String) -> Self {
        let mut layers: Vec<(String, BezPath)> = Vec::new();
        for event in svg::read(&text).unwrap() {
            match event {
                Event::Error(error) => panic!("{error}"),
                Event::Tag("g", _, attributes) if attributes.contains_key("inkscape:groupmode") => {
                    layers.push((attributes["id"].to_string(), BezPath::new()));
                }
                Event::Tag("path", _, attributes) => {
                    let path = BezPath::from_svg(&attributes["d"]).unwrap();
                    layers.last_mut().unwrap().1.extend(path);
                }
                _ => {}
            }
        }
        Self { text, layers }
    }

    /// In alphabetical order.
    pub fn layers(&self) -> Vec<&str> {
        let mut ids: Vec<_> = self.layers.iter().map(|(id, _)| &**id).collect();
        ids.sort_unstable();
        ids
    }

    pub fn bounds(&self) -> Rect {
        let each = self.layers.iter().map(|(_, path)| path.bounding_box());
        each.reduce(|a, b| a.union(b)).expect("something is drawn")
    }

    /// Of all its lines together.
    pub fn length(&self) -> f64 {
        self.layers
            .iter()
            .map(|(_, path)| path.perimeter(1e-6))
            .sum()
    }
}

/// To within what rounding and simplifying may move a point, in pixels.
#[track_caller]
pub fn assert_bounds(svg: &Svg, expected: [f64; 4]) {
    let Rect { x0, y0, x1, y1 } = svg.bounds();
    let found = [x0, y0, x1, y1];
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.1);
    assert!(close, "{found:?} is not {expected:?}");
}
