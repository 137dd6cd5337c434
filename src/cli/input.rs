//! Where a model comes from: a file, a folder's files of some kinds, or standard input.

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lineart::{ImportOptions, Model, Options};

use super::{exhaustion, usage};

/// What a folder can be searched for: the extensions of a kind of model.
pub type Kind = &'static [&'static str];
/// Those that name no other file.
pub const SELF_CONTAINED: Kind = &[".stl", ".3mf"];
pub const STEP: Kind = &[".step", ".stp"];
pub const KINDS: &[(&str, Kind)] = &[
    ("gltf", &[".glb", ".gltf"]),
    ("stl", &[".stl"]),
    ("obj", &[".obj"]),
    ("3mf", &[".3mf"]),
    ("ply", &[".ply"]),
];

/// macOS leaves a `._` file of attributes beside each file that it copies to another system.
pub fn is_model(file: &Path, extensions: &[&str]) -> bool {
    let name = file.file_name().unwrap_or_default();
    let name = name.as_encoded_bytes().to_ascii_lowercase();
    !name.starts_with(b"._") && extensions.iter().any(|it| name.ends_with(it.as_bytes()))
}

pub fn is_standard(input: &Path) -> bool {
    input == Path::new("-")
}

/// A path to whatever the model is read from.
pub fn file(input: &Path) -> &Path {
    if is_standard(input) {
        Path::new("/dev/stdin")
    } else {
        input
    }
}

/// What messages call it.
pub fn name(input: &Path) -> Cow<'_, str> {
    if is_standard(input) {
        "standard input".into()
    } else {
        input.to_string_lossy()
    }
}

/// With the input's name as the default title.
pub fn titled(mut options: Options, input: &Path) -> Options {
    if let Some(name) = input.file_stem().filter(|&name| name != "-") {
        (options.sheet.title).get_or_insert_with(|| name.to_string_lossy().into());
    }
    options
}

/// With the files of `--add`.
pub fn open(input: &Path, added: &[PathBuf], options: &ImportOptions) -> Result<Model> {
    let mut model = open_one(input, options)?;
    for file in added {
        let other = open_one(file, options);
        model.add(other.with_context(|| format!("--add {}", file.display()))?);
    }
    exhaustion::blame(&name(input));
    Ok(model)
}

fn open_one(input: &Path, options: &ImportOptions) -> Result<Model> {
    exhaustion::blame(&name(input));
    if !is_standard(input) {
        return Ok(Model::open(input, options)?);
    }
    if io::stdin().is_terminal() {
        usage!("it is a terminal; send a model down a pipe, or name its file");
    }
    Ok(Model::read(io::stdin().lock(), options)?)
}
